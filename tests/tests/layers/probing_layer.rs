//! A layer for tests. It says when it is called and when it ends, and calls what comes next as it ends.

use clbind::{
    layer::{Layer, Next},
    sys::*,
};
use std::{env, hint::black_box, ptr::null_mut};

/// A layer that prints a line when it is called and when it ends.
struct Probing;

impl Layer for Probing {
    unsafe fn get_platform_ids(
        &self,
        next: &Next,
        room: cl_uint,
        platforms: *mut cl_platform_id,
        count: *mut cl_uint,
    ) -> cl_int {
        println!("called");
        if env::var_os("PLANT_A_LEAK").is_some() {
            black_box(vec![1u8; 100].leak());
        }
        unsafe { next.get_platform_ids(room, platforms, count) }
    }

    fn end(&self, next: &Next) {
        let mut count = 0;
        unsafe { next.get_platform_ids(0, null_mut(), &mut count) };
        println!("ended with {count}");
    }
}

clbind::export_layer!("probing", Probing, |_| Probing);
