//! Runs the modules of the folder `sources`.

mod each;
mod joined;
mod latin1;
mod portable;
mod rounded;
mod set;
mod tuned;

use clbind::owned::*;
use set::AxpyProgram;

fn main() {
    each::device(|device, context, queue| {
        macros(context, queue)?;
        branches(device, context, queue)?;
        assert_eq!(of_ten(queue, |p| latin1::Program::build(context)?.run(p))?, 3000 + 0xF6);
        joined_files(context, queue)?;
        cached(device)?;
        modules(device, context, queue)
    });
}

/// What a kernel makes of the number 10.
fn of_ten(
    queue: &Queue,
    kernel: impl FnOnce(&Buffer<i32>) -> Result<Launch<'static>>,
) -> Result<i32> {
    let value = Buffer::from_slice(&queue.context(), &[10])?;
    unsafe { kernel(&value)?.launch(queue, [1]) }?;
    Ok(queue.read_to_vec(&value)?[0])
}

/// The second program comes from the cache, and so has no source.
fn cached(device: &Device) -> Result<()> {
    let (context, folder) = (
        Context::new(&[device])?,
        std::env::temp_dir().join(format!("typed-{}", std::process::id())),
    );
    ProgramCache::in_folder(&folder).attach(&context);
    for is_stored in [false, true] {
        let mut program = joined::Program::build(&context)?;
        assert_eq!(
            program.program().info(info::ProgramSource).unwrap_or_default().is_empty(),
            is_stored
        );
        assert_eq!(of_ten(&Queue::new(&context, device)?, |p| program.run(p))?, 21);
    }
    std::fs::remove_dir_all(folder).unwrap();
    Ok(())
}

/// The buffer also ends while the program lives.
fn joined_files(context: &Context, queue: &Queue) -> Result<()> {
    let (mut program, (sender, ended)) =
        (joined::Program::build(context)?, std::sync::mpsc::channel());
    let value = of_ten(queue, |p| {
        unsafe { p.set_destructor_callback_closure(move |_| sender.send(()).unwrap()) }?;
        program.run(p)
    });
    assert_eq!(value?, 21);
    ended.recv_timeout(std::time::Duration::from_secs(20)).unwrap();
    Ok(())
}

fn macros(context: &Context, queue: &Queue) -> Result<()> {
    let with =
        |options| of_ten(queue, |p| tuned::Program::build_with_options(context, options)?.run(p));
    assert_eq!(with("-Werror")?, 1123);
    assert_eq!(with("-cl-single-precision-constant")?, 1123);
    assert_eq!(with("-D SCALE=5 -UBONUS -cl-std=CL1.2")?, 153);
    assert_eq!(with("-UBONUS -DBONUS=0 -DROWS=4 -DSCALE=7 -DSCALE=2")?, 1123);
    assert_eq!(with("-U").unwrap_err().reason(), Some(Reason::BadOptions));
    for (options, subject) in [
        ("-DROWS=5", "the layout of `Column`"),
        ("-DWITH_TRACE", "the values of `enum Mode`"),
        ("-DBODY=<negate.h>", "the file that a macro names"),
    ] {
        let error = with(options).unwrap_err();
        assert!(
            matches!(&error, Error::Mismatch { subject: own, .. } if own == subject),
            "{error}"
        );
    }
    assert_eq!(
        (tuned::LANES, tuned::MASK, tuned::SECOND, tuned::LEAST),
        (16, u32::MAX, 6, i64::MIN)
    );
    assert_eq!((tuned::HALF_TURN, tuned::TENTH), (std::f32::consts::PI, 0.1f64));
    assert_eq!((tuned::VAST, tuned::THIRD), (1e300, -1. / 3.));
    let error = rounded::Program::build_with_options(context, "-cl-single-precision-constant")
        .err()
        .unwrap();
    assert!(error.to_string().contains("the value of `GAP`"), "{error}");
    Ok(())
}

fn branches(device: &Device, context: &Context, queue: &Queue) -> Result<()> {
    let mut program = portable::Program::build(context)?;
    let page = Buffer::from_slice(context, &[portable::Page { is_last: 1, ..Default::default() }])?;
    let mut node = portable::Node { length: 20, ..Default::default() };
    node.anonymous_1.set_value(300);
    let (node, hit) =
        (Buffer::from_slice(context, &[node])?, portable::Hit { depth: 4000, step: 50000 });
    assert_eq!(of_ten(queue, |p| program.run(p, &page, &node, hit))?, 2 * 54321);
    assert_eq!(program.has_kernel("width"), device.info(info::DeviceImageSupport)?);
    assert_eq!(program.has_kernel("halves"), device.capabilities().has("cl_khr_fp16"));
    if !program.has_kernel("halves") {
        let error = program.halves(Default::default(), Null).unwrap_err();
        assert!(error.to_string().contains("whether there is a kernel `halves`"), "{error}");
        println!("a kernel is lacking");
    }
    Ok(())
}

fn axpy<P: AxpyProgram<REAL: From<u8>>>(
    queue: &Queue,
    line: P::Line,
    tally: &Buffer<set::other::Tally>,
) -> Result<P::REAL> {
    let values = Buffer::from_slice(&queue.context(), &[P::REAL::from(3)])?;
    unsafe {
        P::build(&queue.context())?.axpy(line, &values, 100.into(), 1, tally)?.launch(queue, [1])
    }?;
    Ok(queue.read_to_vec(&values)?[0])
}

fn modules(device: &Device, context: &Context, queue: &Queue) -> Result<()> {
    let tally = Buffer::<set::f32::Tally>::zeroed(context, 1)?;
    unsafe { set::other::Program::build(context)?.count(&tally)?.launch(queue, [1]) }?;
    assert_eq!(
        axpy::<set::f32::Program>(queue, set::f32::Line { by: 2., add: 0.5 }, &tally)?,
        106.5
    );
    assert_eq!(queue.read_to_vec(&tally)?[0].counts.calls, 11);
    if device.capabilities().has("cl_khr_fp64") {
        let line = set::f64::Line { by: 2., add: 1e-12 };
        assert_eq!(axpy::<set::f64::Program>(queue, line, &tally)?, 6. + 1e-12 + 100.);
        println!("the variant for f64 is right");
    }
    Ok(())
}
