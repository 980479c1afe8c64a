//! One source with two sets of macros, and what only later versions of OpenCL C have.

mod each;
mod halves;
mod pipes;
mod singles;
mod third;

use clbind::{half::f16, owned::*};

fn main() {
    each::device(|device, context, queue| {
        let values = Buffer::from_slice(context, &[3.])?;
        unsafe { singles::Program::build(context)?.scale(2., &values)?.launch(queue, [1]) }?;
        assert_eq!(queue.read_to_vec(&values)?, [7.]);
        if device.capabilities().has("cl_khr_fp16") {
            let values = Buffer::from_slice(context, &[f16::from_f32(3.)])?;
            unsafe {
                halves::Program::build(context)?
                    .scale(f16::from_f32(2.), &values)?
                    .launch(queue, [1])
            }?;
            assert_eq!(queue.read_to_vec(&values)?, [f16::from_f32(11.)]);
            println!("half is right");
        }

        let counter = Buffer::from_slice(context, &[third::counter::default()])?;
        unsafe { third::Program::build(context)?.count(&counter)?.launch(queue, [9]) }?;
        assert_eq!(queue.read_to_vec(&counter)?[0].hits, 9);

        if device.info(info::DevicePipeSupport)? {
            let (mut program, out) = (pipes::Program::build(context)?, Buffer::zeroed(context, 1)?);
            let pipe = Pipe::create(context, MemFlags::empty(), 4, 8, &Default::default())?;
            unsafe { program.send(&pipe, 42)?.launch(queue, [1]) }?;
            unsafe { program.receive(&pipe, &out)?.launch(queue, [1]) }?;
            assert_eq!(queue.read_to_vec(&out)?, [42]);
            println!("the pipe is right");
        }
        Ok(())
    });
}
