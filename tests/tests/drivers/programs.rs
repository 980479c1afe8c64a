//! Programs and kernels.

use crate::rig::*;
use clbind::{khr_il_program, khr_subgroups, khr_suggested_local_work_size};
use clbind_testkit::{installed, run};
use std::process::Command;

unsafe fn assert_adds(cl: &Rig, kernel: cl_kernel) -> Outcome {
    let buffer = cl.buffer(&[1, 2, 3])?;
    unsafe { cl.add(kernel, buffer, 2, 10) }?;
    assert_eq!(unsafe { cl.contents(buffer) }?, [11, 12, 3]);
    Ok(())
}

pub unsafe fn sources_and_binaries(cl: &Rig) -> Outcome {
    unsafe {
        let program = cl.create_program_with_source(cl.context, &[&ADD[..9], "", &ADD[9..]])?;
        let built = CallCounter::new();
        assert_eq!(cl.get_program_info(program, info::ProgramSource)?, ADD);
        counts_references!(
            cl.get_program_info(program, info::ProgramReferenceCount),
            cl.retain_program(program),
            cl.release_program(program)
        );
        cl.build_program(program, &[cl.device], None, Some(CallCounter::count), built.user_data())?;
        built.await_one();
        let kernel = cl.create_kernel(program, c"add")?;
        counts_references!(
            cl.get_kernel_info(kernel, info::KernelReferenceCount),
            cl.retain_kernel(kernel),
            cl.release_kernel(kernel)
        );
        assert_adds(cl, kernel)?;

        let (binaries, mut status) = (cl.get_program_info(program, info::ProgramBinaries)?, [1]);
        let again =
            cl.create_program_with_binary(cl.context, &[cl.device], &binaries, Some(&mut status))?;
        assert_eq!(status, [CL_SUCCESS]);
        cl.build_program(again, &[], None, None, null_mut())?;
        assert_adds(cl, cl.create_kernel(again, c"add")?)
    }
}

pub unsafe fn separate_compilation(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let [header, main, library] = [
            "int sum(int, int);",
            "#include \"sum.h\"\nkernel void add(global int *v, int t) { v[get_global_id(0)] = sum(v[get_global_id(0)], t); }",
            "int sum(int a, int b) { return a OPERATOR b; }",
        ]
        .map(|source| cl.create_program_with_source(cl.context, &[source]).unwrap());
        cl.compile_program(main, &[], None, &[header], &[c"sum.h"], None, null_mut())?;
        cl.compile_program(
            library,
            &[cl.device],
            Some(c"-DOPERATOR=+"),
            &[],
            &[],
            None,
            null_mut(),
        )?;
        let linked =
            cl.link_program(cl.context, &[], None, &[main, library], None, null_mut()).unwrap();
        assert_eq!(
            cl.get_program_build_info(library, cl.device, info::ProgramBinaryType)?,
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
        );
        // Both are hints, after which programs go on working.
        cl.unload_platform_compiler(cl.platform)?;
        cl.unload_compiler()?;
        assert_adds(cl, cl.create_kernel(linked, c"add")?)
    }
}

/// `kernel void store(global int *target) { *target = 1; }`, where the 1 can be specialised.
const STORE: &str = r#"
OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %store "store"
OpDecorate %value SpecId 7
%void = OpTypeVoid
%int = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %int
%signature = OpTypeFunction %void %pointer
%value = OpSpecConstant %int 1
%store = OpFunction %void None %signature
%target = OpFunctionParameter %pointer
%start = OpLabel
OpStore %target %value
OpReturn
OpFunctionEnd
"#;

pub unsafe fn spirv(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    let assembler =
        installed("pocl/bin/spirv-as").map_err(|_| Stop::Lacks("spirv-as beside it".into()))?;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("store.txt"), STORE).unwrap();
    run(Command::new(assembler).current_dir(&folder).args(["--target-env", "spv1.0", "store.txt"]))
        .succeeded();
    let il = std::fs::read(folder.path().join("out.spv")).unwrap();
    unsafe {
        let specialised = cl.create_program_with_il(cl.context, &il)?;
        assert_eq!(cl.get_program_info(specialised, info::ProgramIl)?, il);
        cl.set_program_specialization_constant(specialised, 7, &42)?;
        let plain = khr_il_program::Functions::for_device(&cl.library, cl.device)?
            .create_program_with_il(cl.context, &il)?;
        for (program, expected) in [(specialised, 42), (plain, 1)] {
            let (kernel, buffer) = (cl.kernel_of(program)?, cl.buffer(&[0])?);
            cl.set_kernel_arg(kernel, 0, &buffer)?;
            cl.enqueue_nd_range_kernel(cl.queue, kernel, None, &[1], None, &[], None)?;
            assert_eq!(cl.contents(buffer)?, [expected]);
        }
    }
    Ok(())
}

pub unsafe fn built_in_kernels(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Pocl])?;
    unsafe {
        let program =
            cl.create_program_with_built_in_kernels(cl.context, &[cl.device], c"pocl.add.i8")?;
        // The package lacks the kernel's source, so the program cannot be built.
        assert_eq!(cl.get_program_info(program, info::ProgramDevices)?, [cl.device]);
        let unknown = cl.create_program_with_built_in_kernels(cl.context, &[cl.device], c"absent");
        assert_eq!(unknown.unwrap_err().status(), Some(CL_INVALID_VALUE));
    }
    Ok(())
}

pub unsafe fn native_kernels(cl: &Rig) -> Outcome {
    unsafe extern "system" fn store(args: *mut c_void) {
        unsafe {
            let [value, target] = args.cast::<[usize; 2]>().read();
            *(target as *mut i32) = value as i32;
        }
    }
    unsafe {
        let abilities = cl.get_device_info(cl.device, info::DeviceExecutionCapabilities)?;
        require(abilities & CL_EXEC_NATIVE_KERNEL != 0, "native kernels")?;
        let buffer = cl.buffer(&[0])?;
        cl.enqueue_native_kernel(
            cl.queue,
            store,
            &[42, buffer.as_raw() as usize],
            &[buffer],
            &[size_of::<usize>()],
            &[],
            None,
        )?;
        assert_eq!(cl.contents(buffer)?, [42]);
    }
    Ok(())
}

pub unsafe fn kernel_shapes(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let kernel = cl.kernel(
            "kernel void shape(global int *out, float3 v, local int *scratch) {
                scratch[0] = v.z; out[0] = scratch[0]; out[1] = get_global_offset(1); out[2] = get_local_size(0);
            }",
        )?;
        assert_eq!(cl.get_kernel_arg_info(kernel, 1, info::KernelArgTypeName)?, "float3");
        let buffer = cl.buffer(&[0; 3])?;
        cl.set_kernel_arg(kernel, 0, &buffer)?;
        cl.set_kernel_arg(kernel, 1, &cl_float3 { s: [1., 2., 3., 0.] })?;
        cl.set_kernel_arg_local(kernel, 2, 1024)?;
        let local = cl.get_kernel_work_group_info(kernel, None, info::KernelLocalMemSize)?;
        // PoCL 6.0 leaves arguments out of it.
        assert!(local >= 1024 || cl.driver == Driver::DebianPocl);
        cl.enqueue_nd_range_kernel(
            cl.queue,
            cl.clone_kernel(kernel)?,
            Some(&[0, 5]),
            &[4, 1],
            Some(&[2, 1]),
            &[],
            None,
        )?;
        assert_eq!(cl.contents(buffer)?, [3, 5, 2]);

        let (device, key) = (Some(cl.device), info::KernelSubGroupCountForNdrange);
        let count = cl.get_kernel_sub_group_info(kernel, device, key, &[8, 2])?;
        assert!((1..=16).contains(&count));
        if cl.driver == Driver::Intel {
            // It serves the function without listing the extension.
            let khr = khr_subgroups::Functions::load(cl.resolver());
            assert_eq!(khr.get_kernel_sub_group_info(kernel, device, key, &[8, 2])?, count);
            let khr = khr_suggested_local_work_size::Functions::for_device(&cl.library, cl.device)?;
            let mut local = [0; 2];
            khr.get_kernel_suggested_local_work_size(cl.queue, kernel, None, &[64, 6], &mut local)?;
            assert_eq!([64 % local[0], 6 % local[1]], [0, 0]);
        }
    }
    Ok(())
}
