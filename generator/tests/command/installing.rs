//! The three crates work from their packages and from git, outside the checkout.

use crate::scratch::*;
use clbind_testkit::{copy_folder, system};
use std::{fs, path::Path, process::Command};

/// A copy of the workspace in `checkout`.
fn with_checkout() -> clbind_testkit::Need<Scratch> {
    let scratch = Scratch::new()?;
    for folder in ["generated", "generator", "registry", "tests", "tools", "xtask"] {
        copy_folder(&root().join(folder), &scratch.path("checkout").join(folder));
    }
    for file in ["Cargo.toml", "Cargo.lock", ".gitignore"] {
        fs::copy(root().join(file), scratch.path("checkout").join(file)).unwrap();
    }
    Ok(scratch)
}

/// Installs the generator, and runs it without the checkout.
fn install(scratch: &Scratch, target: &Path, source: &str) {
    let options = format!("--debug --root installed --target-dir {}", target.display());
    scratch.cargo("", &format!("install {options} {source}")).succeeded();
    fs::remove_dir_all(scratch.path("checkout")).unwrap();
    let mut generator = Command::new(scratch.path("installed/bin/clbind-gen"));
    let arguments = "--registry cl.xml --extension khr_semaphore --out out";
    generator.current_dir(scratch.path("")).args(arguments.split(' '));
    assert_mentions(&run(&mut generator).succeeded().stdout, &["commands: 6 (6 wrapped)"]);
}

/// Both ways share one build of the dependencies. In the tests' common target folder, cargo would take the build of
/// another commit for this one's.
#[test]
fn from_a_git_url_and_from_packages() {
    let target = tempfile::tempdir().unwrap();
    from_a_git_url(target.path());
    from_packages(target.path());
}

fn from_a_git_url(target: &Path) {
    let (scratch, git) = (need!(with_checkout()), need!(system("git")));
    for arguments in [
        "init",
        "add .",
        "-c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -m test",
    ] {
        run(Command::new(&git).current_dir(scratch.path("checkout")).args(arguments.split(' ')))
            .succeeded();
    }
    let url = format!("file://{}", scratch.path("checkout").display());
    install(&scratch, target, &format!("--locked --git {url} clbind-gen"));
}

fn from_packages(target: &Path) {
    let (scratch, tar) = (need!(with_checkout()), need!(system("tar")));
    // Verifying would build each package, which the steps below do anyway.
    let packaging =
        "package --no-verify --target-dir ../packaged -p clbind -p clbind-registry -p clbind-gen";
    scratch.cargo("checkout", packaging).succeeded();
    for name in ["clbind", "clbind-registry", "clbind-gen"] {
        let package = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = format!("packaged/package/{package}.crate");
        run(Command::new(&tar).current_dir(scratch.path("")).args(["-xf", &archive])).succeeded();
        fs::rename(scratch.path(&package), scratch.path(name)).unwrap();
        let files = scratch.files(name);
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE", "NOTICE"] {
            assert!(files[file].len() > 100, "{name}");
        }
        assert!(!files.contains_key("cl.xml"));
    }
    let source = "fn list() { let _ = clbind::khr_semaphore::Properties::binary(); }";
    scratch.check_program("clbind", source).succeeded();
    let patch = "patch.crates-io.clbind-registry.path='clbind-registry'";
    install(&scratch, target, &format!("--path clbind-gen --config {patch}"));
}
