//! `cargo xtask released`, on this checkout and on copies with one change each.

use crate::checkout::*;
use clbind_testkit::copy_folder;
use std::process::Command;
use tempfile::TempDir;

fn released(folder: &std::path::Path, flags: &[&str]) -> Ran {
    run(Command::new(env!("CARGO_BIN_EXE_xtask"))
        .arg("released")
        .args(flags)
        .arg("--root")
        .arg(folder))
}

fn copy() -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for folder in ["generated", "generator", "registry", "xtask/released"] {
        copy_folder(&root().join(folder), &copy.path().join(folder));
    }
    fs::copy(root().join("Cargo.toml"), copy.path().join("Cargo.toml")).unwrap();
    copy
}

fn edit(copy: &TempDir, file: &str, old: &str, new: &str) {
    let path = copy.path().join(file);
    fs::write(&path, edited(&fs::read_to_string(&path).unwrap().replace('\r', ""), old, new))
        .unwrap();
}

#[test]
fn the_crates_keep_their_released_interface() {
    let report = released(root(), &[]).succeeded().stdout;
    assert_mentions(&report, &["clbind: all", "clbind-gen: all"]);
}

/// Each is a file, an edit, and the start of the line that it must lose.
const BREAKS: &[[&str; 4]] = &[
    // A parameter's type.
    [
        "generated/src/khr_semaphore.rs",
        "context: sys::cl_context,",
        "context: sys::cl_mem,",
        "khr_semaphore::Functions::create_semaphore_with_properties: unsafe fn(&self, crate::sys::cl_context,",
    ],
    [
        "generator/src/input.rs",
        "pub fn model(&self)",
        "pub fn model(&mut self)",
        "Input::model: fn(&self)",
    ],
    // A constant's type, and its value.
    [
        "generated/src/sys/constants.rs",
        "CL_DEVICE_NAME: cl_device_info",
        "CL_DEVICE_NAME: cl_ulong",
        "sys::CL_DEVICE_NAME: const u32",
    ],
    [
        "generated/src/sys/constants.rs",
        "cl_device_info = 0x102C;",
        "cl_device_info = 0x102D;",
        "sys::CL_DEVICE_VENDOR: const u32 = 4140",
    ],
    // A derive, and an implementation.
    ["generated/src/support/error.rs", "Ord, Hash)]", "Ord)]", "Version: impl Hash for"],
    [
        "generated/src/support/query.rs",
        "unsafe impl Plain for f64 {}",
        "",
        "(private)::Plain: impl crate::(private)::Plain for f64",
    ],
    // Behind a feature: an item, a method, and what a private file holds.
    [
        "generated/src/sys/constants.rs",
        "pub const CL_SUCCESS",
        "#[cfg(feature = \"link\")] pub const CL_SUCCESS",
        "sys::CL_SUCCESS: const i32 = 0",
    ],
    [
        "generated/src/support/library.rs",
        "pub fn symbol",
        "#[cfg(feature = \"link\")] pub fn symbol",
        "Library::symbol: fn",
    ],
    [
        "generated/src/core_api/v2_2.rs",
        "use super::Functions;",
        "#![cfg(feature = \"link\")] use super::Functions;",
        "core_api::Functions::set_program_release_callback: ",
    ],
    // Features.
    ["generated/Cargo.toml", "link = []", "", "link: feature"],
    [
        "generated/Cargo.toml",
        "default = [\"khr_semaphore\", ",
        "default = [",
        "default: feature that enables khr_semaphore",
    ],
    // A bound, a field's type, safety and a re-export.
    [
        "generated/src/core_api/v1_0.rs",
        "fn enqueue_write_buffer<T: NoUninit>",
        "fn enqueue_write_buffer<T: Pod>",
        "core_api::Functions::enqueue_write_buffer: unsafe fn<T: bytemuck::NoUninit>",
    ],
    [
        "generator/src/summary.rs",
        "pub wrapped: usize",
        "pub wrapped: u32",
        "Summary::wrapped: field usize",
    ],
    [
        "generated/src/core_api/v1_0.rs",
        "pub fn unload_compiler",
        "pub unsafe fn unload_compiler",
        "core_api::Functions::unload_compiler: fn",
    ],
    [
        "generator/src/lib.rs",
        "pub use clbind_registry as registry;",
        "",
        "registry: use clbind_registry",
    ],
    // Additions that stop a `match`, a literal or an `impl` from compiling.
    [
        "generated/src/support/site.rs",
        "pub trait Site",
        "pub trait Site { fn more(&self); } trait Former",
        "layer::Site: trait",
    ],
    // One of the two bodies of a type that a feature changes.
    [
        "generated/src/sys/dispatch.rs",
        "#[repr(C)]",
        "",
        "sys::cl_icd_dispatch: repr(C) struct {..}",
    ],
    // Two parameters of one type that change places: in a wrapper, a pointer type and a layer's method.
    [
        "generated/src/core_api/v1_0.rs",
        "src_buffer: sys::cl_mem,\n        dst_buffer: sys::cl_mem,",
        "dst_buffer: sys::cl_mem,\n        src_buffer: sys::cl_mem,",
        "core_api::Functions::enqueue_copy_buffer: order command_queue, src_buffer, dst_buffer,",
    ],
    [
        "generated/src/sys/commands.rs",
        "src_offset: usize,\n    dst_offset: usize,",
        "dst_offset: usize,\n    from_offset: usize,",
        "sys::clCommandCopyBufferKHR_fn: order ",
    ],
    [
        "generated/src/layer/mod.rs",
        "image_depth: usize,\n        image_row_pitch: usize,",
        "image_row_pitch: usize,\n        image_depth: usize,",
        "layer::Layer::create_image_3d: order ",
    ],
    // A condition on a trait's method, and on a variant's field.
    [
        "generated/src/layer/mod.rs",
        "fn changes(&self)",
        "#[cfg(unix)] fn changes(&self)",
        "layer::Layer::changes: fn(&self)",
    ],
    [
        "generated/src/support/error.rs",
        "found: Option<Version>,",
        "#[cfg(unix)] found: Option<Version>,",
        "Error::Revision: variant",
    ],
    // What the second release added.
    [
        "generated/src/support/answer.rs",
        "fn list<T: Copy>",
        "fn list<T: Copy + Send>",
        "implement::list: ",
    ],
    ["generated/src/names.rs", "pub fn cl_bool(", "fn cl_bool(", "names::cl_bool: "],
    ["generated/src/capabilities.rs", "pub fn has(", "fn has(", "Capabilities::has: "],
    // Objects that own, and typed kernels.
    ["generated/src/support/owned/buffer.rs", "pub fn len(", "fn len(", "owned::Buffer::len: "],
    [
        "generated/src/support/owned/launch.rs",
        "pub fn local<",
        "fn local<",
        "owned::Launch::local: ",
    ],
    ["generator/src/kernels/options.rs", "pub fn build(", "fn build(", "Kernels::build: "],
    // A newer Rust, and another major version of a crate whose types users see.
    ["generated/Cargo.toml", "version = \"1.85\"", "version = \"1.100\"", "(Rust): from 1.85"],
    ["generated/Cargo.toml", "version = \"1.14\"", "version = \"2\"", "(bytemuck): version 1"],
    ["generated/Cargo.toml", "version = \"2.4\"", "version = \"3.0\"", "(half): version 2"],
    ["Cargo.toml", "serde = { version = \"1\"", "serde = { version = \"2\"", "(serde): version 1"],
    [
        "Cargo.toml",
        "\"registry\", version = \"0.1.0\"",
        "\"registry\", version = \"0.2.0\"",
        "(clbind-registry): version 0.1",
    ],
    // The same word for another type.
    [
        "generator/src/lib.rs",
        "use clbind_registry::{Diagnostic, Result};",
        "use clbind_registry::Diagnostic; use std::io::Result;",
        "generate: fn(",
    ],
];

#[test]
fn each_planted_break_is_named() {
    let copy = copy();
    BREAKS.iter().for_each(|[file, old, new, _]| edit(&copy, file, old, new));
    let before = clbind_testkit::snapshot(&copy.path().join("xtask/released"));
    for flags in [&[][..], &["--record"]] {
        let report = released(copy.path(), flags)
            .failed_with(&["now sys::CL_DEVICE_NAME: const u64 = 4139"])
            .stderr;
        for [.., line] in BREAKS {
            assert_mentions(&report, &[&format!("lost {line}")]);
        }
    }
    assert!(clbind_testkit::snapshot(&copy.path().join("xtask/released")) == before);
}

#[test]
fn additions_and_private_changes_pass_and_are_guarded_once_recorded() {
    let copy = copy();
    for [file, old, new] in [
        [
            "generated/src/khr_semaphore.rs",
            "context: sys::cl_context,",
            "renamed: crate::sys::cl_context,",
        ],
        [
            "generated/src/sys/constants.rs",
            "CL_DEVICE_NAME: cl_device_info = 0x102B",
            "CL_DEVICE_NAME: cl_uint = 4139",
        ],
        ["generated/src/support/error.rs", "pub enum Problem {", "pub enum Problem { Further,"],
        ["generated/src/support/error.rs", "Ord, Hash)]", "Ord)]"],
        [
            "generated/src/support/error.rs",
            "impl Error {",
            "impl core::hash::Hash for Version {} impl Error {",
        ],
        [
            "generated/src/lib.rs",
            "pub mod sys;",
            "pub mod sys; pub use sys::cl_mem; pub fn added() {}",
        ],
        ["generated/src/core_api/v1_0.rs", "src_buffer: sys::cl_mem,", "source: sys::cl_mem,"],
        ["generated/Cargo.toml", "version = \"1.85\"", "version = \"1.9\""],
        ["generated/Cargo.toml", "version = \"1.14\"", "version = \"1.20\""],
        ["generated/Cargo.toml", "version = \"0.8\"", "version = \"0.9\""],
        [
            "generated/src/support/description.rs",
            "impl Command {",
            "pub fn unshown() {} impl Command {",
        ],
        // An import of the name of `Iterator`'s associated type.
        [
            "generator/src/kernels/options.rs",
            "use clbind_registry::{",
            "use clbind_registry::{Item, ",
        ],
        ["generator/src/lib.rs", "mod input;", "mod moved;"],
        ["generator/src/lib.rs", "pub use input::", "pub use moved::"],
    ] {
        edit(&copy, file, old, new);
    }
    let sources = copy.path().join("generator/src");
    fs::rename(sources.join("input.rs"), sources.join("moved.rs")).unwrap();
    released(copy.path(), &["--record"]).succeeded();
    let listing = fs::read_to_string(copy.path().join("xtask/released/clbind.txt")).unwrap();
    assert!(!listing.contains("unshown"), "what the manual does not show is not recorded");
    edit(&copy, "generated/src/lib.rs", "pub fn added() {}", "");
    edit(&copy, "generated/src/support/entry_points.rs", "$name:expr", "$name:literal");
    released(copy.path(), &[]).failed_with(&["lost added: fn()", "lost export_layer!: macro"]);
}

#[test]
fn an_item_that_a_macro_makes_cannot_go_unseen() {
    let copy = copy();
    edit(&copy, "generator/src/lib.rs", "mod input;", "mod input; items!();");
    released(copy.path(), &[]).failed_with(&["items", "cannot be read"]);
}
