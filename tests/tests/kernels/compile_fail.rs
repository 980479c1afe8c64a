//! A call with a wrong argument does not compile.

use crate::project::Project;
use clbind_testkit::{edited, need};

const SOURCE: &str = "typedef enum { A } mode;
    kernel void f(float scale, global float *x, mode how, read_only image2d_t from, write_only image2d_t to) {}";
const MAIN: &str = "#![allow(unused)]
    mod typed;
    use clbind::owned::{image_type::*, *};
    fn call(
        mut program: typed::Program, queue: Queue, floats: Buffer<f32>, integers: Buffer<i32>,
        readable: TypedImage<Image2d, ReadOnly>, writable: TypedImage<Image2d, WriteOnly>, volume: TypedImage<Image3d, ReadOnly>,
    ) {
        let launch = program.f(2f32, &floats, typed::mode::A, &readable, &writable).unwrap();
        unsafe { launch.launch(&queue, [1]) };
    }
    fn main() { std::hint::black_box(call as fn(_, _, _, _, _, _, _)); }";

#[test]
fn a_wrong_type_count_or_access_is_refused() {
    let project = need!(Project::new("kernel_mistakes"));
    project.generate("typed", SOURCE, &[]).succeeded();
    project.cargo("build", MAIN).succeeded();
    for (right, wrong, message) in [
        ("2f32", "2i32", "expected `f32`, found `i32`"),
        ("&floats", "&integers", "the kernel takes elements of `f32`, not of `i32`"),
        ("&floats", "1f32", "the kernel takes memory of `f32`"),
        ("typed::mode::A", "0", "expected `mode`"),
        ("2f32, ", "", "takes 5 arguments but 4 arguments were supplied"),
        ("&readable", "&writable", "the kernel reads this image"),
        ("&writable", "&readable", "the kernel writes this image"),
        ("&readable", "&volume", "Image3d"),
        ("[1]", "[1; 4]", "one to three dimensions"),
        ("unsafe", "", "call to unsafe function"),
        ("&floats", "Some(&integers)", "the kernel takes elements of `f32`, not of `i32`"),
    ] {
        project.cargo("build", &edited(MAIN, right, wrong)).failed_with(&[message]);
    }
}
