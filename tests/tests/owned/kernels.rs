//! Programs, and the arguments of kernels.

use crate::{
    images::counting,
    rig::{Rig, assert_fails_with, assert_refused, on_each_device},
};
use clbind::{owned::*, sys};
use clbind_testkit::{assert_mentions, need};
use clbind_tests::drivers::devices;
use std::{sync::mpsc, time::Duration};

const EVERY_KIND: &str = "
typedef sampler_t filter;
typedef struct { int first, second; } pair;
kernel void every(global uint4 *out, float scale, int3 steps, local uint *scratch, read_only image2d_t picture,
                  sampler_t sampler, pair both, ulong wide, filter aliased) {
    scratch[0] = scale + steps.z + both.second + wide;
    out[0] = read_imageui(picture, sampler, (int2)(1, 0)) + scratch[0];
}";

fn sampler(rig: &Rig) -> Sampler {
    Sampler::create(&rig.context, false, AddressingMode::NONE, FilterMode::NEAREST).unwrap()
}

#[track_caller]
fn assert_misfit(result: Result<&mut Kernel>, parts: &[&str]) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Argument { .. }), "{error}");
    assert_mentions(&error.to_string(), parts);
}

#[test]
fn a_failed_build_has_its_log() {
    need!(on_each_device(|rig| {
        let broken = "kernel void broken() { misspelt = 1; }";
        let error = Program::from_source(&rig.context, broken, "").unwrap_err();
        assert_eq!(error.status(), Some(sys::CL_BUILD_PROGRAM_FAILURE));
        assert!(matches!(&error, Error::Build { log, .. } if log.contains("misspelt")), "{error}");
        assert_mentions(&format!("{error:?}"), &["CL_BUILD_PROGRAM_FAILURE (-11)", "misspelt"]);

        let compiled = |source| {
            let program = Program::create_with_source(&rig.context, &[source]).unwrap();
            program.compile(&[], None, &[], &[]).map(|()| program)
        };
        assert_fails_with(compiled(broken), &["misspelt"]);
        let caller =
            compiled("int absent(void); kernel void call(global int *out) { *out = absent(); }")
                .unwrap();
        let unlinked = Program::link(&rig.context, &[], None, &[&caller]).unwrap_err();
        assert!(matches!(unlinked, Error::Build { .. }), "{unlinked}");
        let callee = compiled("int absent(void) { return 4; }").unwrap();
        let linked = Program::link(&rig.context, &[], None, &[&caller, &callee]).unwrap();
        assert!(!linked.info(info::ProgramBinaries).unwrap()[0].is_empty());
        assert_eq!(linked.kernel("call").unwrap().info(info::KernelProgram).unwrap(), linked);
        assert_refused(linked.kernel("call\0ed"), Reason::HasNul);
    }));
}

#[test]
fn a_program_may_have_a_kernel_without_parameters() {
    let source = "kernel void idle() {} kernel void store(global uint *out) { *out = VALUE; }";
    need!(on_each_device(|rig| {
        let program = Program::from_source(&rig.context, source, "-DVALUE=7").unwrap();
        let (mut store, out) = (program.kernel("store").unwrap(), rig.buffer(&[0u32]));
        unsafe { program.kernel("idle").unwrap().launch(&rig.queue, [1]) }.unwrap();
        unsafe { store.set_arg(0, &out).unwrap().launch(&rig.queue, [1]) }.unwrap();
        assert_eq!(rig.read(&out), [7]);
    }));
}

#[test]
fn each_kind_of_argument_arrives() {
    let test = |rig: &Rig| -> Result<()> {
        let mut kernel = rig.kernel(&EVERY_KIND.replace(", filter aliased", ""));
        let out = rig.buffer(&[0u32; 4]);
        kernel.set_arg(0, &out)?.set_arg(1, 100f32)?;
        kernel.set_arg(2, sys::cl_int3::from([0, 0, 200, 0]))?;
        kernel.set_arg(3, Local::<u32>::new(1))?;
        kernel.set_arg(4, &counting(rig, ImageShape::new_2d(2, 1)).0)?;
        kernel.set_arg(5, &sampler(rig))?.set_arg(6, [0, 300])?.set_arg(7, 400u64)?;
        unsafe { kernel.launch(&rig.queue, [1]) }?;
        assert_eq!(rig.read(&out), [1004, 1005, 1006, 1007]);
        Ok(())
    };
    need!(on_each_device(|rig| test(&rig).unwrap()));
}

#[test]
fn an_argument_of_the_wrong_type_is_named() {
    need!(on_each_device(|rig| {
        let (mut kernel, floats) = (rig.kernel(EVERY_KIND), rig.buffer(&[0f32; 4]));
        let (volume, sampler) = (counting(&rig, ImageShape::new_3d(2, 2, 2)).0, sampler(&rig));
        let scale = "argument 1, `float scale`, of kernel \"every\"";
        assert_misfit(kernel.set_arg(1, 2i32), &[scale, "`i32`"]);
        assert_misfit(kernel.set_arg(1, 2f64), &["`float scale`", "`f64`"]);
        assert_misfit(kernel.set_arg(0, &floats), &["`global uint4 *out`", "Buffer<f32>"]);
        assert_misfit(kernel.set_arg(2, sys::cl_float4::default()), &["`int3 steps`"]);
        assert_misfit(kernel.set_arg(2, [0i32; 3]), &["`int3 steps`"]);
        assert_misfit(kernel.set_arg(3, Local::<f32>::new(1)), &["`local uint *scratch`"]);
        assert_misfit(kernel.set_arg(4, &volume), &["`image2d_t picture`"]);
        assert_misfit(kernel.set_arg(9, 0), &["has no argument 9"]);
        assert_misfit(kernel.set_arg(u32::MAX, 0), &["has no argument"]);
        // A driver would follow each of these as a handle of the parameter's kind.
        for index in [0, 3, 4, 5] {
            assert_misfit(kernel.set_arg(index, 0xBAD_usize), &["`usize`"]);
        }
        for index in [1, 3, 4, 5, 6, 7, 8] {
            assert_misfit(kernel.set_arg(index, &floats), &["Buffer<f32>"]);
        }
        for index in [0, 4, 7] {
            assert_misfit(kernel.set_arg(index, &sampler), &["Sampler"]);
        }
        // PoCL takes a typedef of a sampler for a number, and so does not follow it.
        if let Err(error) = kernel.set_arg(8, 0xBAD_usize) {
            assert_mentions(&error.to_string(), &["`filter aliased`"]);
        }
        kernel.set_arg(0, Null).unwrap();
    }));
}

#[test]
fn without_the_types_nothing_is_passed_that_the_driver_would_follow() {
    need!(on_each_device(|rig| {
        let built = Program::create_with_source(&rig.context, &[EVERY_KIND]).unwrap();
        built.build(&[], None).unwrap();
        let binaries = built.info(info::ProgramBinaries).unwrap();
        let loaded =
            unsafe { Program::create_with_binary(&rig.context, &[&rig.device], &binaries, None) }
                .unwrap();
        loaded.build(&[], None).unwrap();
        let buffer = rig.buffer(&[0u32; 4]);
        for mut kernel in [built, loaded].map(|program| program.kernel("every").unwrap()) {
            for index in [0, 3, 4, 5] {
                assert_misfit(kernel.set_arg(index, 0xBAD_usize), &["`usize`"]);
            }
            for index in [5, 7, 8] {
                assert_misfit(kernel.set_arg(index, &buffer), &["Buffer<u32>"]);
            }
            kernel.set_arg(0, &buffer).unwrap().set_arg(1, 1f32).unwrap().set_arg(7, 1u64).unwrap();
            if kernel.arg_info(5, info::KernelArgName).is_err() {
                println!("the driver tells no types");
                assert_refused(kernel.set_arg(5, &sampler(&rig)), Reason::Unchecked);
            }
            unsafe { kernel.set_arg_unchecked(5, &sampler(&rig)) }.unwrap();
        }
    }));
}

#[test]
fn a_kernel_and_its_copy_keep_their_arguments() {
    need!(on_each_device(|rig| {
        let mut kernel = rig.kernel(
            "kernel void copy(int unused, global int *from, global int *to) { *to = *from; }",
        );
        let (from, to, (ended, has_ended)) = (rig.buffer(&[42]), rig.buffer(&[0]), mpsc::channel());
        unsafe { from.set_destructor_callback_closure(move |_| ended.send(()).unwrap()) }.unwrap();
        kernel.set_arg(0, 0).unwrap().set_arg(1, &from).unwrap();
        let mut copy = kernel.clone_kernel().unwrap();
        drop((from, kernel));
        unsafe { copy.set_arg(2, &to).unwrap().launch(&rig.queue, [1]) }.unwrap();
        assert_eq!(rig.read(&to), [42]);
        has_ended.try_recv().unwrap_err();
        copy.set_arg(1, &to).unwrap();
        unsafe { copy.launch(&rig.queue, [1]) }.unwrap().wait().unwrap();
        has_ended.recv_timeout(Duration::from_secs(20)).unwrap();
    }));
}

#[test]
fn a_pipe_must_have_the_packets_of_its_parameter() {
    let source = "
typedef struct { int first, second, third; } triple;
kernel void take(read_only pipe int numbers, read_only pipe triple triples) {}";
    let has_pipes = |device: &Device| device.info(info::DevicePipeSupport).unwrap_or(false);
    let device = need!(devices()).into_iter().find(has_pipes);
    let rig = Rig::new(&need!(device.ok_or("no driver has pipes".to_owned())));
    let program = Program::from_source(&rig.context, source, "-cl-std=CL3.0").unwrap();
    let mut kernel = program.kernel("take").unwrap();
    let [small, large] = [4, 12].map(|size| {
        Pipe::create(&rig.context, MemFlags::empty(), size, 8, &PipeProperties::new()).unwrap()
    });
    assert_misfit(kernel.set_arg(0, &large), &["`pipe int numbers`"]);
    assert_misfit(kernel.set_arg(1, &small), &["triples`"]);
    kernel.set_arg(0, &small).unwrap().set_arg(1, &large).unwrap();
}
