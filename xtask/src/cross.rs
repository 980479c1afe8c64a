//! `cargo xtask cross`: runs the driver tests for 32-bit Linux or for Windows. They are linked and run inside an
//! unpacked Debian system of that architecture, which has PoCL and, for Windows, Wine.

use crate::{
    console::complain,
    project::{self, Project, Result, output},
    tools::{self, Tool},
};
use std::{fs, path::Path, process::Command};

const SUITE: &str = "trixie";
const PACKAGES: &str = "base-files,dash,gcc,libc6-dev,pocl-opencl-icd,ocl-icd-libopencl1";
/// A compiler with the standard library's source, since conda-forge has no built library for these targets.
const RUST: Tool = Tool("cross", &["rust=1.95", "rust-src=1.95", "bubblewrap"]);
/// The tests that no target runs, because they start the host's compilers.
const SKIPPED: [&str; 5] = ["examples::", "coverage::", "old_driver::", "spirv", "valgrind"];
/// The programs of `tests/no-sdk`, and what each prints.
const WITHOUT_SDK: [&str; 2] = ["no-sdk-ocl", "no-sdk-opencl3"];
const SQUARES: &str = "[0, 1, 4, 9]";

/// A platform to test on, with the Debian packages and the programs that link and run its tests.
struct Target {
    name: &'static str,
    triple: &'static str,
    architecture: &'static str,
    packages: &'static str,
    linker: &'static str,
    runner: &'static str,
    /// Tests that cannot run there.
    skipped: &'static [&'static str],
}

const TARGETS: [Target; 2] = [
    Target {
        name: "i686",
        triple: "i686-unknown-linux-gnu",
        architecture: "i386",
        packages: "",
        linker: "gcc",
        runner: "",
        skipped: &[],
    },
    Target {
        name: "windows",
        triple: "x86_64-pc-windows-gnu",
        architecture: "amd64",
        packages: ",wine,wine64,gcc-mingw-w64-x86-64-win32",
        linker: "x86_64-w64-mingw32-gcc-win32",
        runner: "/usr/lib/wine/wine64",
        // Wine does not pass these callbacks on.
        skipped: &["closure", "buffer_lifetimes", "sources_and_binaries", "user_events"],
    },
];

pub fn run(project: &Project, name: &str, arguments: &[String]) -> Result<()> {
    let target = TARGETS
        .iter()
        .find(|target| target.name == name)
        .ok_or(format!("`{name}` is not i686 or windows"))?;
    RUST.install(project)?;
    let rust = RUST.prefix(project).join("bin");
    let folder = tools::folder(project).join(format!("debian-{}", target.architecture));
    install_tree(target, &folder)?;

    let programs = [
        // rustc may ask for its own lld, which is a program of the host's architecture.
        ("linker", target.linker, "-fuse-ld=bfd"),
        ("runner", target.runner, ""),
        ("dlltool", "x86_64-w64-mingw32-dlltool", ""),
    ];
    for (name, program, last) in programs {
        // The checkout keeps its path, so that the arguments are right inside too.
        let script = format!(
            "#!/bin/sh\nexec \"$CROSS_BWRAP\" --bind \"$CROSS_TREE\" / --dev /dev --proc /proc \
             --ro-bind /sys /sys --bind /tmp /tmp \\\n    \
             --bind \"$CROSS_ROOT\" \"$CROSS_ROOT\" --setenv PATH /usr/bin --setenv HOME /home \
             {program} \"$@\" {last}\n"
        );
        fs::write(folder.join(name), script)?;
        output(Command::new("chmod").arg("+x").arg(folder.join(name)))?;
    }
    let cargo = |arguments: &[&str]| cargo(project, target, [&rust, &folder], arguments);
    for program in WITHOUT_SDK {
        let manifest = "--manifest-path=tests/no-sdk/Cargo.toml";
        let printed = output(&mut cargo(&["run", manifest, "--bin", program]))?;
        if printed.trim() != SQUARES {
            return Err(format!("{program} printed `{printed}`, and not `{SQUARES}`").into());
        }
        complain!("{program} ran a kernel as {}", target.triple);
    }
    let mut tests = cargo(&["test", "--package", "clbind-tests", "--test", "drivers"]);
    tests.arg("--");
    for name in SKIPPED.iter().chain(target.skipped) {
        complain!(
            "SKIPPED tests with `{name}` in their names: they cannot run as {}",
            target.triple
        );
        tests.args(["--skip", name]);
    }
    project::run(tests.args(arguments))
}

/// A cargo command for `target`. `rust` has the compiler, and `folder` the Debian system and the scripts that enter it.
fn cargo(
    project: &Project,
    target: &Target,
    [rust, folder]: [&Path; 2],
    arguments: &[&str],
) -> Command {
    let mut cargo = Command::new(rust.join("cargo"));
    cargo.current_dir(&project.root).env("RUSTC", rust.join("rustc")).env("RUSTC_BOOTSTRAP", "1");
    cargo
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env_remove("LD_LIBRARY_PATH")
        .env_remove("OCL_ICD_VENDORS");
    let variable = |name: &str| {
        format!("CARGO_TARGET_{}_{name}", target.triple.to_uppercase().replace('-', "_"))
    };
    cargo
        .env(variable("LINKER"), folder.join("linker"))
        .env(variable("RUNNER"), folder.join("runner"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("-Cdlltool={}", folder.join("dlltool").display()));
    cargo
        .env("CROSS_BWRAP", rust.join("bwrap"))
        .env("CROSS_TREE", folder.join("tree"))
        .env("CROSS_ROOT", &project.root);
    cargo.env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", "mscoree,mshtml=");
    cargo.args(arguments);
    cargo.args(["-Zbuild-std", "--target-dir=target/cross", "--target", target.triple]);
    cargo
}

/// Unpacks the Debian system into `folder`. No package's script runs on the host, and it needs no root.
fn install_tree(target: &Target, folder: &Path) -> Result<()> {
    let (stamp, packages) =
        (folder.join("installed.txt"), format!("{PACKAGES}{}", target.packages));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == packages) {
        return Ok(());
    }
    complain!("Installing Debian {SUITE} for {} with {packages}", target.architecture);
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let unpack = "apt-get download mmdebstrap && dpkg --extract mmdebstrap_*.deb installer";
    output(Command::new("sh").current_dir(folder).args(["-c", unpack]))
        .map_err(|error| format!("it needs a Debian host with apt's lists: {error}"))?;
    let mut installer = Command::new(folder.join("installer/usr/bin/mmdebstrap"));
    installer.args(["--variant=extract", "--architectures", target.architecture]);
    output(installer.args(["--include", &packages, SUITE]).arg(folder.join("tree")))?;
    if target.packages.contains("wine") {
        give_wine_zlib(&folder.join("tree/usr"))?;
    }
    Ok(fs::write(stamp, packages)?)
}

/// Gives Wine its zlib1.dll, as its package's script would. Wine knows its own libraries by a mark after the DOS
/// header.
fn give_wine_zlib(usr: &Path) -> Result<()> {
    const MARK: &[u8] = b"Wine builtin DLL\0";
    let mut library = fs::read(usr.join("x86_64-w64-mingw32/lib/zlib1.dll"))?;
    library[64..][..MARK.len()].copy_from_slice(MARK);
    Ok(fs::write(usr.join("lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll"), library)?)
}
