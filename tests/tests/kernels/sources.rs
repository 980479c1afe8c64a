//! Sources as real programs have them: with macros that a build chooses, a branch for each device, and several files.

use crate::project::Project;
use clbind_testkit::{assert_mentions, need, on_rusticl, root, run};
use std::{fs, process::Command};

/// Each module with the arguments that generate it, in the folder `programs/sources`.
const MODULES: [(&str, &str); 6] = [
    ("tuned", "tuned.cl -DSCALE=2 -DBONUS -Dstep=3 -DBODY=\"add.h\" -Ucl_khr_fp64"),
    ("portable", "portable.cl"),
    ("rounded", "rounded.cl"),
    ("latin1", "latin1.cl"),
    ("joined", "first.cl second.cl"),
    (
        "set",
        "-Ishared --module f32 axpy.cl -DREAL=float --module f64 axpy.cl -DREAL=double --module other counter.cl",
    ),
];

#[test]
fn macros_branches_and_several_files() {
    let project = need!(Project::new("kernel_sources"));
    let sources = root().join("tests/tests/kernels/programs/sources");
    clbind_testkit::copy_folder(&sources, &project.path(""));
    let latin1 = b"// Gr\xF6\xDFe\nkernel void run(global int *p) { *p = sizeof(\"\xF61\") * 1000 + (uchar)\"\xF61\"[0]; }";
    fs::write(project.path("latin1.cl"), latin1).unwrap();
    for (module, arguments) in MODULES {
        let out = format!("src/{module}.rs");
        project.kernels(&Vec::from_iter(arguments.split(' ').chain(["--out", &out]))).succeeded();
    }
    let printed = need!(project.on_each_device(include_str!("programs/sources.rs")));
    assert_mentions(&printed, &["a kernel is lacking", "the variant for f64 is right"]);
    let mut program = Command::new(clbind_testkit::scratch_target().join("debug/kernel_sources"));
    if let Some(program) = on_rusticl(&mut program) {
        assert_mentions(&run(program).succeeded().stdout, &["passed on rusticl"]);
    }
}
