//! The manual's programs and the example, as they stand.

use crate::project::Project;
use clbind_testkit::{
    CodeBlock, assert_mentions, built, cargo, code_blocks, edited, first_code_block, installed,
    need, root, run, write_files,
};
use clbind_tests::drivers::devices;
use std::{fs, process::Command};

/// The script goes into the tutorial's package, since another package would compile the generator again.
#[test]
#[cfg(unix)]
fn the_tutorials_steps_and_the_manuals_build_script_work() {
    let (libclang, _) = (need!(installed("clang/lib")), need!(devices()));
    let start = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(root(), start.path().join("clbind")).unwrap();
    let (mut folder, mut printed) = (start.path().to_owned(), String::new());
    let mut mistake = String::new();
    let cargo = |folder: &_, line: &str| {
        run(cargo(folder).env("LIBCLANG_PATH", &libclang).args(line.split(' ')))
    };
    for CodeBlock { file, language, code } in code_blocks("docs/tutorial.md") {
        match &*language {
            "sh" => code.lines().for_each(|line| match line.split_once(' ').unwrap() {
                ("cd", inner) => folder.push(inner),
                ("cargo", arguments) => printed = cargo(&folder, arguments).succeeded().stdout,
                _ => panic!("{line}"),
            }),
            "text" => assert_eq!(printed, code),
            "console" => mistake = code,
            _ => write_files(&folder, &[(&file, &code)]),
        }
    }
    assert_mentions(&printed, &["after 1 step"]);
    assert!(!cargo(&folder, "build").succeeded().stderr.contains("Compiling"));
    for (file, old, new, message) in [
        (
            "src/particle.h",
            "float3 velocity",
            "float3 velocity, speed; nothing",
            "\n  Error: src/particle.h:3:",
        ),
        // Cargo indents what a build script prints.
        ("src/motion.cl", "own->steps", "own->step", &mistake.replace('\n', "\n  ")),
        ("src/motion.cl", "float seconds", "int seconds", "expected `i32`"),
    ] {
        let before = fs::read_to_string(folder.join(file)).unwrap();
        write_files(&folder, &[(file, &edited(&before, old, new))]);
        cargo(&folder, "build").failed_with(&[message]);
        write_files(&folder, &[(file, &before)]);
    }

    // The manual's script takes files, folders and macros.
    let script = first_code_block("docs/kernels.md", "rust");
    let main = "include!(concat!(env!(\"OUT_DIR\"), \"/blur.rs\")); fn main() { print!(\"{}\", size_of::<window>()) }";
    let files = [
        ("build.rs", &*script),
        ("headers/pixel.h", "typedef uchar pixel;"),
        ("kernels/common.cl", "#include <pixel.h>"),
        ("kernels/blur.cl", "typedef struct { pixel row[RADIUS]; } window;"),
        ("src/main.rs", main),
    ];
    write_files(&folder, &files);
    assert_eq!(cargo(&folder, "run").succeeded().stdout, "2");
}

#[test]
fn the_readmes_application_runs() {
    let (project, _) = (need!(Project::new("kernel_readme")), need!(devices()));
    project.generate("saxpy", &first_code_block("README.md", "c"), &[]).succeeded();
    let ran = project.cargo("run", &first_code_block("README.md", "rust,ignore")).succeeded();
    assert_eq!(ran.stdout, "[12.0, 24.0, 36.0]\n");
}

#[test]
fn the_matrix_product_is_up_to_date_short_and_right() {
    let folder = root().join("tests/examples/matrix_product");
    let mut check = Command::new(built("clbind-gen"));
    check.current_dir(&folder).env("LIBCLANG_PATH", need!(installed("clang/lib")));
    run(check.args(["kernels", "product.cl", "--out", "product.rs", "--check"])).succeeded();
    let main = fs::read_to_string(folder.join("main.rs")).unwrap();
    assert!(main.lines().count() <= 50 && main.matches("unsafe").count() == 1);
    let devices = need!(devices());
    let printed = run(&mut Command::new(built("examples/matrix_product"))).succeeded().stdout;
    assert_eq!(printed.matches("4096 products are right").count(), devices.len(), "{printed}");
}
