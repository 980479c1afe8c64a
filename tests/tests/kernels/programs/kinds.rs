//! Each kind of parameter, and each way to launch.

mod each;
mod kinds;

use clbind::{half::f16, owned::*, sys};
use kinds::{operation, particle};

fn main() {
    each::device(|device, context, queue| {
        let mut program = kinds::Program::build_with_options(context, "-Werror")?;
        values(&mut program, context, queue)?;
        launches(&mut program, context, queue)?;
        prepared(&mut program, device, context, queue)?;
        pointers(&mut program, context, queue)?;
        images(&mut program, context, queue)?;
        other_memory(&mut program, device, context, queue)?;
        threads(&program, context, queue)
    });
}

fn values(program: &mut kinds::Program, context: &Context, queue: &Queue) -> Result<()> {
    let (from, to) = (Buffer::from_slice(context, &[1, 2])?, Buffer::zeroed(context, 2)?);
    let at = |s, kind| particle { position: sys::cl_float3 { s }, kind, ..Default::default() };
    let (by, steps) = (at([0., 0., 10., 77.], 20), sys::cl_int2 { s: [0, 300] });
    for (chosen, expected) in [(operation::ADD, [331, 332]), (operation::NEGATE, [-1, -2])] {
        unsafe { program.apply(chosen, by, steps, &from, &to)?.launch(queue, [2]) }?;
        assert_eq!(queue.read_to_vec(&to)?, expected);
    }
    let all = Buffer::from_slice(context, &[by])?;
    unsafe { program.advance(&all)?.launch(queue, [1]) }?;
    // The fourth lane of a 3-vector is padding.
    assert_eq!(queue.read_to_vec(&all)?, [at([1., 1., 11., -5.], 21)]);
    assert_ne!(queue.read_to_vec(&all)?, [at([1., 1., 12., -5.], 21)]);

    let (mut from, rows) = (kinds::nested::default(), Buffer::zeroed(context, 2)?);
    (from.tag, from.far, from.ranges[1].high) = (1, 20, 300);
    from.anonymous_2.set_whole(4000);
    unsafe { program.gather(from, &rows)?.launch(queue, [1]) }?;
    assert_eq!(queue.read_to_vec(&rows)?, [[0; 4], [0, 0, 4321, 0]]);

    let bytes = Buffer::<u8>::zeroed(context, 4)?;
    unsafe { program.untyped(&bytes, Null)?.launch(queue, [1]) }?;
    assert_eq!(queue.read_to_vec(&bytes)?, 2i32.to_ne_bytes());
    let (halves, wide) = (
        Buffer::from_slice(context, &[f16::ZERO, f16::from_f32(1.5)])?,
        Buffer::zeroed(context, 1)?,
    );
    unsafe { program.widen(&halves, &wide)?.launch(queue, [1]) }?;
    assert_eq!(queue.read_to_vec(&wide)?, [1.5]);
    Ok(())
}

fn launches(program: &mut kinds::Program, context: &Context, queue: &Queue) -> Result<()> {
    let values = Buffer::from_slice(context, &[0, 1, 2, 3, 4, 5, 6, 7])?;
    let reverse = program.reverse(&values, 4)?;
    unsafe { reverse.launch(queue, [8]) }?;
    assert_eq!(queue.read_to_vec(&values)?, [3, 2, 1, 0, 7, 6, 5, 4]);
    let refused = unsafe { reverse.local([2]).launch(queue, [8]) }.unwrap_err();
    assert_eq!(refused.status(), Some(sys::CL_INVALID_WORK_GROUP_SIZE));

    let (out, gate) = (Buffer::<sys::cl_uint4>::zeroed(context, 1)?, UserEvent::new(context)?);
    let waits = [&*gate];
    let launch = program.place(&out)?.offset([0, 5, 0]).local([1, 2, 1]).after(&waits);
    let event = unsafe { launch.launch(queue, [2, 4, 3]) }?;
    queue.flush()?;
    std::thread::sleep(std::time::Duration::from_millis(200));
    assert_ne!(event.status()?, ExecutionStatus::COMPLETE);
    assert!(unsafe { launch.launch(queue, [2, 4]) }.is_err(), "the offset has three dimensions");
    gate.complete()?;
    assert_eq!(queue.read_to_vec(&out)?[0].s, [3, 5, 2, 3]);
    Ok(())
}

fn prepared(
    program: &mut kinds::Program,
    device: &Device,
    context: &Context,
    queue: &Queue,
) -> Result<()> {
    let [first, second] = [Buffer::from_slice(context, &[1])?, Buffer::from_slice(context, &[5])?];
    let launches = [program.twice(&first)?, program.increment(&first)?, program.twice(&second)?];
    for launch in launches.iter().cycle().take(9) {
        unsafe { launch.launch(queue, [1]) }?;
    }
    assert_eq!([queue.read_to_vec(&first)?, queue.read_to_vec(&second)?], [[15], [40]]);

    let count = program.count(&first)?;
    let by_hand = program.program().kernel("count")?;
    assert_eq!(
        count.max_work_group_size(device)?,
        by_hand.work_group_info(Some(device), info::KernelWorkGroupSize)?
    );
    let count = count.local([8]).round_up();
    for (size, rounded) in [(1, 8), (16, 16), (17, 24)] {
        unsafe { count.launch(queue, [size]) }?;
        assert_eq!(queue.read_to_vec(&first)?, [rounded]);
    }
    assert_eq!(
        unsafe { count.launch(queue, [usize::MAX]) }.unwrap_err().reason(),
        Some(Reason::TooLarge)
    );
    Ok(())
}

fn pointers(program: &mut kinds::Program, context: &Context, queue: &Queue) -> Result<()> {
    let (lanes, ten) =
        (Buffer::from_slice(context, &[[1., 2., 3., 4.]])?, Buffer::from_slice(context, &[10.])?);
    unsafe { program.add_lanes(&lanes, None)?.launch(queue, [1]) }?;
    unsafe { program.add_lanes(Some(&lanes), Some(&ten))?.launch(queue, [1]) }?;
    assert_eq!(queue.read_to_vec(&lanes)?, [[12f32, 13., 14., 15.]]);

    let host = Box::leak(Box::new([sys::cl_float4::default(); 2]));
    let start = host[0].s[1..].as_mut_ptr().cast();
    let askew =
        unsafe { Buffer::<[f32; 4]>::create_from_ptr(context, MemFlags::USE_HOST_PTR, 1, start) }?;
    assert_eq!(program.add_lanes(&askew, Null).unwrap_err().reason(), Some(Reason::Misaligned));
    Ok(())
}

fn images(program: &mut kinds::Program, context: &Context, queue: &Queue) -> Result<()> {
    use image_type::*;
    let format = ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::UNSIGNED_INT32 };
    let channels = Vec::from_iter(0..32u32);
    let volume = Image::from_slice(
        context,
        MemFlags::READ_ONLY,
        format,
        ImageShape::new_3d(2, 2, 2),
        &channels,
    )?;
    let picture = Image::zeroed(context, MemFlags::empty(), format, ImageShape::new_2d(1, 1))?;
    assert!(TypedImage::<Image2d, ReadOnly>::try_from(volume.clone()).is_err());
    assert!(TypedImage::<Image3d, ReadWrite>::try_from(volume.clone()).is_err());
    let (volume, picture) = (
        TypedImage::<_, ReadOnly>::try_from(volume)?,
        TypedImage::<_, ReadWrite>::try_from(picture)?,
    );
    let sampler =
        Sampler::create(context, false, AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    unsafe { program.slice(&volume, &sampler, &picture)?.launch(queue, [1]) }?;
    assert_eq!(queue.read_image_to_vec::<u32>(&picture)?, [28, 29, 30, 31]);
    Ok(())
}

fn other_memory(
    program: &mut kinds::Program,
    device: &Device,
    context: &Context,
    queue: &Queue,
) -> Result<()> {
    let svm = Svm::from_slice(queue, SvmMemFlags::empty(), &[1, 2])?;
    unsafe { program.twice(&svm)?.launch(queue, [2]) }?;
    assert_eq!(*svm.map(queue)?, [2, 4]);
    let after_svm = Buffer::from_slice(context, &[3])?;
    unsafe { program.twice(&after_svm)?.launch(queue, [1]) }?;
    assert_eq!(queue.read_to_vec(&after_svm)?, [6]);
    if device.capabilities().has("cl_intel_unified_shared_memory") {
        let usm = Usm::shared(context, device, &[3, 4])?;
        unsafe { program.twice(&usm)?.launch(queue, [2]) }?;
        assert_eq!(usm.to_vec(queue)?, [6, 8]);
        println!("USM is right");
    }
    if device.capabilities().has("cl_khr_command_buffer") {
        let [first, second] =
            [Buffer::from_slice(context, &[1])?, Buffer::from_slice(context, &[5])?];
        let mut commands = CommandBuffer::create(&[queue], &CommandBufferProperties::new())?;
        let point = unsafe { program.twice(&first)?.record(&mut commands, [1], &[]) }?;
        unsafe { program.twice(&second)?.record(&mut commands, [1], &[point]) }?;
        let event = queue.enqueue_marker_with_wait_list(&[])?;
        let refused =
            unsafe { program.twice(&first)?.after(&[&event]).record(&mut commands, [1], &[]) };
        assert_eq!(refused.unwrap_err().reason(), Some(Reason::NotRecordable));
        commands.finalize()?;
        for _ in 0..3 {
            unsafe { commands.enqueue(&[], &[]) }?;
            queue.finish()?;
        }
        assert_eq!([queue.read_to_vec(&first)?, queue.read_to_vec(&second)?], [[8], [40]]);
        println!("the recording is right");
    }
    Ok(())
}

fn threads(program: &kinds::Program, context: &Context, queue: &Queue) -> Result<()> {
    let work = |mut program: kinds::Program, start: u32| -> Result<()> {
        let value = Buffer::from_slice(context, &[start])?;
        (0..20).try_for_each(|_| unsafe { program.twice(&value)?.launch(queue, [1]) }.map(drop))?;
        assert_eq!(queue.read_to_vec(&value)?, [start << 20]);
        Ok(())
    };
    std::thread::scope(|scope| {
        for start in 1..5 {
            let own = program.try_clone()?;
            scope.spawn(move || work(own, start).unwrap());
        }
        Ok(())
    })
}
