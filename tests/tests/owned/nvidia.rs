//! The workarounds for NVIDIA's driver. They run on PoCL, to which a layer gives NVIDIA's name, or with `CLBIND_CHILD=1` on
//! the GPU.

#![forbid(unsafe_code)]

use crate::{
    executors::block_on,
    images::{RGBA, counting},
    rig::{Rig, assert_refused, open_soon},
};
use clbind::{owned::*, sys::*};
use clbind_testkit::{Need, child, installed, is_child, need, pretender, run_traced, tracer};
use std::{thread, time::Duration};

/// Runs `test` in a child, and returns the calls that this has made. In the child itself there are none.
fn traced(test: impl Fn(Rig)) -> Need<Option<String>> {
    if is_child() {
        test(Rig::new(&Device::preferred().unwrap()));
        return Ok(None);
    }
    let mut child = child();
    child
        .env("OCL_ICD_VENDORS", installed("vendors/pocl.icd")?)
        .env(format!("PRETEND_{CL_PLATFORM_NAME:x}"), "NVIDIA CUDA")
        .env(format!("PRETEND_{CL_DEVICE_IMAGE2D_MAX_WIDTH:x}"), "64");
    let (ran, log) = run_traced(&mut child, &[&pretender()?, &tracer()]);
    ran.succeeded();
    Ok(Some(log))
}

#[test]
fn futures_and_dropped_transfers_need_no_callback() {
    let calls = need!(traced(|rig| {
        let (buffer, gate) = (rig.buffer(&[0u32]), rig.user_event());
        let transfer = rig.queue.start_write(&buffer, 0, vec![7], &gate).unwrap();
        let written = transfer.event().clone();
        drop(transfer);
        open_soon(gate);
        block_on(written).unwrap();
        assert_eq!(rig.read(&buffer), [7]);
    }));
    if let Some(calls) = calls {
        assert!(calls.contains("clFlush") && !calls.contains("clSetEventCallback"));
    }
}

#[test]
fn no_sub_buffer_is_made_while_a_user_event_holds_a_map_up() {
    need!(traced(|rig| {
        let (whole, gate) = (rig.buffer(&[3u32; 64]), rig.user_event());
        let part = |length| whole.sub_buffer(MemFlags::empty(), ..length);
        part(1).unwrap();
        rig.queue.enqueue_marker_with_wait_list(&gate).unwrap();
        thread::scope(|scope| {
            let mapping = scope.spawn(|| rig.queue.map(&whole, ..).unwrap()[0]);
            // They succeed until the other thread has begun.
            let pause = |_: &usize| thread::sleep(Duration::from_millis(100));
            let refused = (2..60).inspect(pause).map(part).find(Result::is_err);
            gate.complete().unwrap();
            assert_refused(refused.unwrap(), Reason::HeldUp);
            assert_eq!(mapping.join().unwrap(), 3);
        });
        assert_eq!(rig.read(&part(64).unwrap()), [3; 64]);
    }));
}

#[test]
fn no_sub_buffer_is_made_while_a_user_event_holds_a_fill_up() {
    need!(traced(|rig| {
        let (whole, gate) = (rig.buffer(&[0u32; 64]), rig.user_event());
        rig.queue.enqueue_fill_buffer(&whole, &5, 0, 64, &gate).unwrap();
        assert_refused(whole.sub_buffer(MemFlags::empty(), ..2), Reason::HeldUp);
        gate.complete().unwrap();
        assert_eq!(rig.read(&whole.sub_buffer(MemFlags::empty(), ..2).unwrap()), [5; 2]);
    }));
}

#[test]
fn no_address_is_mapped_twice() {
    let calls = need!(traced(|rig| {
        let (queue, buffer) = (&rig.queue, rig.buffer(&[1u32, 2, 3, 4]));
        let (short, long) = (queue.map(&buffer, 1..2).unwrap(), queue.map(&buffer, 1..).unwrap());
        assert_eq!((&short[..], &long[..]), (&[2][..], &[2, 3, 4][..]));
        drop(short);
        assert_refused(queue.fill(&buffer, 0), Reason::Mapped);

        let (image, channels) = counting(&rig, ImageShape::array_2d(1, 2, 2));
        let guards = [(); 2].map(|()| queue.map_image_read_only::<u32>(&image).unwrap());
        for guard in &guards {
            assert_eq!([guard.row(1, 0), guard.row(0, 1)].concat(), channels[4..12]);
        }
    }));
    for map in ["> clEnqueueMapBuffer", "> clEnqueueMapImage"] {
        assert!(calls.as_ref().is_none_or(|calls| calls.matches(map).count() == 1), "{calls:?}");
    }
}

#[test]
fn a_parent_is_used_before_its_sub_buffers_are_released() {
    let calls = need!(traced(|rig| {
        let part = rig.buffer(&[0u32; 64]).sub_buffer(MemFlags::empty(), ..2).unwrap();
        rig.queue.fill(&part, 1).unwrap();
    }));
    assert!(calls.is_none_or(|calls| {
        let (before, _) = calls.split_once("> clReleaseMemObject").unwrap();
        before.contains("src_buffer=buffer#1,")
    }));
}

/// The layer lowers the limit, so that PoCL makes an image beyond it too.
#[test]
fn an_image_that_is_too_wide_is_refused() {
    need!(traced(|Rig { device, context, .. }| {
        let width = device.info(info::DeviceImage2dMaxWidth).unwrap() + 1;
        let (flags, shape) = (MemFlags::empty(), ImageShape::new_2d(width, 1));
        let pixels = vec![[0u32; 4]; width];
        for made in [
            Image::zeroed(&context, flags, RGBA, shape),
            Image::from_slice(&context, flags, RGBA, shape, &pixels),
            Image::create_2d_from_slice(&context, flags, &RGBA, width, 1, 0, &pixels),
        ] {
            let error = made.unwrap_err();
            let is_refused = error.reason() == Some(Reason::TooLarge);
            assert!(is_refused || error.status() == Some(CL_INVALID_IMAGE_SIZE), "{error}");
        }
    }));
}
