//! Prints the status that each way to a driver leads to, on each platform of two_platforms.c.

use opencl_sys::*;
use std::{
    alloc::{GlobalAlloc, Layout, System},
    ptr::{null, null_mut},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

/// A global allocator that counts allocations.
struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        System.alloc(layout)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        System.dealloc(pointer, layout)
    }
}

unsafe fn statuses(object: cl_platform_id, semaphore: cl_semaphore_khr) -> [cl_int; 8] {
    [
        clGetSVMPointerInfoKHR(object, null_mut(), null(), 0, 0, null_mut(), null_mut()),
        clEnqueueSignalSemaphoresKHR(object, 0, null(), null(), 0, null(), null_mut()),
        clSetContentSizeBufferPoCL(object, null_mut()),
        clSetKernelArgMemPointerINTEL(object, 0, null()),
        clCancelCommandsIMG(&object, 1),
        clIcdSetPlatformDispatchDataKHR(object, null_mut()),
        clRetainSemaphoreKHR(semaphore),
        clReleaseSemaphoreKHR(semaphore),
    ]
}

fn main() {
    unsafe {
        let (mut platforms, mut count) = ([null_mut(); 4], 0);
        assert_eq!(clGetPlatformIDs(4, platforms.as_mut_ptr(), &mut count), CL_SUCCESS);
        let mut own = [0; 4];
        let semaphores: Vec<_> = (0..count as usize)
            .map(|at| clCreateSemaphoreWithPropertiesKHR(platforms[at], null(), &mut own[at]))
            .collect();
        // Threads meet in the first call.
        let shared: Vec<[usize; 2]> = platforms
            .iter()
            .zip(&semaphores)
            .map(|(one, other)| [*one as usize, *other as usize])
            .collect();
        std::thread::scope(|scope| {
            for ([object, semaphore], own) in shared.iter().zip(own).cycle().take(16) {
                scope.spawn(move || assert_eq!(statuses(*object as _, *semaphore as _), [own; 8]));
            }
        });
        let before = ALLOCATIONS.load(Relaxed);
        for (at, semaphore) in semaphores.iter().enumerate() {
            assert_eq!(statuses(platforms[at], *semaphore), [own[at]; 8]);
        }
        assert_eq!(ALLOCATIONS.load(Relaxed), before);

        assert_eq!(clTerminateContextKHR(null_mut()), CL_INVALID_CONTEXT);
        assert_eq!(clRetainSemaphoreKHR(null_mut()), CL_INVALID_SEMAPHORE_KHR);
        assert_eq!(clCancelCommandsIMG(null(), 0), CL_INVALID_VALUE);
        for (platform, own) in platforms.iter().zip(&own[..count as usize]) {
            let mut status = 0;
            // The driver's function writes no status.
            clCreateCommandBufferKHR(1, platform, null(), &mut status);
            println!(
                "{own}: command buffers {}",
                if status == CL_INVALID_OPERATION { "refused" } else { "reached" }
            );
        }
    }
}
