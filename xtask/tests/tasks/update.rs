//! `cargo xtask update`, to releases that are made from the pinned one.

use crate::{checkout::*, server::serve};
use clbind_gen::registry::Source;
use clbind_testkit::{cargo, manifest, system};
use std::process::Command;

const UPDATE: &str = "update v9.0.0 --commit 1234abcd";

/// Runs `cargo check` on a user's crate that has `source` and depends on the checkout's bindings.
fn check_program(checkout: &Checkout, source: &str) -> Ran {
    let manifest = manifest("released", "clbind = { path = '../generated' }");
    checkout.write("program/Cargo.toml", &manifest);
    checkout.write("program/src/lib.rs", source);
    run(cargo(&checkout.path("program")).arg("check"))
}

#[test]
fn a_failed_download_changes_nothing() {
    let (checkout, _) = (need!(Checkout::new()), need!(system("curl")));
    let xml = &checkout.xml;
    for (server, cause) in [
        (serve("503 Busy", xml, 0), "503"),
        (serve("200 OK", &xml[..1000], 1), "cannot download"),
        (serve("200 OK", &xml[..xml.len() / 2], 0), "cl.xml:"),
        (serve("200 OK", "<html></html>", 0), "not an OpenCL registry"),
    ] {
        checkout.set_server(&server);
        checkout.refuses(UPDATE, &[cause]);
    }
    checkout.set_server(&serve("200 OK", xml, 0));
    checkout.refuses(&format!("{UPDATE} --sha256 {}", "0".repeat(64)), &["SHA-256"]);
    checkout.refuses("update ../v9", &["not a tag"]);
}

#[test]
fn it_moves_the_pin_reports_and_regenerates() {
    let (checkout, git, _) = (need!(Checkout::new()), need!(system("git")), need!(system("curl")));
    let command = "<command><proto><type>cl_int</type> <name>clPokeSemaphoreKHR</name></proto><param><type>void</type>* <name>what</name></param></command>";
    let next = edited(&checkout.xml, "</commands>", &format!("{command}</commands>"));
    let next = edited(
        &next,
        "<command name=\"clRetainSemaphoreKHR\"/>",
        "<command name=\"clRetainSemaphoreKHR\"/><command name=\"clPokeSemaphoreKHR\"/>",
    );
    let next = edited(&next, "value=\"0x2053\"", "value=\"0x2FFF\"");
    checkout.set_server(&serve("200 OK", &next, 0));
    fs::create_dir(checkout.path("upstream")).unwrap();
    let git = |arguments: &str| {
        let mut git = Command::new(&git);
        git.current_dir(checkout.path("upstream"));
        git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
        run(git.args(arguments.split(' '))).succeeded().stdout
    };
    let [.., commit] = [
        "init",
        "commit --no-gpg-sign --allow-empty -m test",
        "tag --no-sign -a -m test v9.0.0",
        "rev-parse HEAD",
    ]
    .map(git);

    checkout.write("registry/releases.toml", "");
    let renumbered = "sys::CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR: const u32 =";
    checkout.write("xtask/released/clbind.txt", &format!("link: feature\n{renumbered} 8275\n"));
    checkout.refuses("update v9.0.0", &[&format!("lost {renumbered} 8275"), "--accept"]);
    let report = checkout
        .xtask("update v9.0.0 --accept CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR")
        .succeeded()
        .stdout;
    assert_eq!(
        checkout.read("xtask/released/clbind.txt"),
        format!("link: feature\n{renumbered} 12287\n")
    );
    let (diff, gaps) = report.split_once("The overlay needs work").unwrap();
    assert_mentions(
        diff,
        &["added   clPokeSemaphoreKHR", "changed CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR", "0x2FFF"],
    );
    assert_mentions(gaps, &["clPokeSemaphoreKHR"]);
    assert_mentions(
        &checkout.read("registry/pin.toml"),
        &["\"v9.0.0\"", commit.trim(), &Source::new("", next).sha256()],
    );
    assert_mentions(&checkout.read("generated/src/sys/constants.rs"), &["0x2FFF"]);
    assert_mentions(&checkout.read("generated/src/lib.rs"), &["cl.xml v9.0.0"]);
    assert!(checkout.read("registry/releases.toml").starts_with("\"v9.0.0\" = { sha256"));
    checkout.xtask("regen --check --offline").succeeded();
}

#[test]
fn a_released_name_must_be_kept_as_a_deprecated_alias() {
    let checkout = need!(Checkout::new());
    let renames = [
        ("CL_SEMAPHORE_PAYLOAD_KHR", "CL_SEMAPHORE_VALUE_KHR"),
        ("clRetainSemaphoreKHR", "clShareSemaphoreKHR"),
        ("cl_semaphore_payload_khr", "cl_semaphore_value_khr"),
    ];
    let next = renames.iter().fold(checkout.xml.clone(), |xml, (old, new)| xml.replace(old, new));
    checkout.write("mirror/v9.0.0/cl.xml", &next);
    let refusal = checkout.refuses(
        UPDATE,
        &[
            "[deprecated]",
            "sys::CL_SEMAPHORE_PAYLOAD_KHR",
            "info::Payload",
            "Functions::retain_semaphore",
            "sys::cl_semaphore_payload_khr",
        ],
    );
    assert_mentions(&refusal.stdout, &["removed CL_SEMAPHORE_PAYLOAD_KHR"]);

    let aliases: String = renames
        .iter()
        .map(|(old, new)| format!("[deprecated.{old}]\nreplacement = '{new}'\n"))
        .collect();
    checkout.write("registry/overlay/deprecated.toml", &aliases);
    checkout.xtask(UPDATE).succeeded();
    checkout.xtask("regen --check").succeeded();

    let released = "use clbind::{khr_semaphore::*, sys};
        pub unsafe fn old(khr: Functions, semaphore: sys::cl_semaphore_khr) -> clbind::Result<sys::cl_semaphore_payload_khr> {
            const _: () = assert!(CL_SEMAPHORE_PAYLOAD_KHR == 0x203C);
            khr.retain_semaphore(semaphore)?;
            khr.get_semaphore_info(semaphore, info::Payload)
        }";
    check_program(&checkout, released).failed_with(&[
        "deprecated",
        "the registry now has `CL_SEMAPHORE_VALUE_KHR`",
        "could not compile `released`",
    ]);
    check_program(&checkout, &format!("#![allow(deprecated)] {released}")).succeeded();
}

#[test]
fn withdrawn_names_are_kept_by_their_declarations() {
    let checkout = need!(Checkout::new());
    checkout.write("xtask/selection.toml", "extensions = ['khr_terminate_context']");
    checkout.xtask("regen").succeeded();
    let mut next = checkout
        .xml
        .replace("clTerminateContextKHR", "clUnrelatedKHR")
        .replace("CL_CONTEXT_TERMINATED_KHR", "CL_UNRELATED_KHR");
    next = next
        .replace("<command name=\"clUnrelatedKHR\"/>", "")
        .replace("<enum name=\"CL_UNRELATED_KHR\"/>", "");
    checkout.write("mirror/v9.0.0/cl.xml", &next);
    checkout.refuses(UPDATE, &["Functions::terminate_context", "CL_CONTEXT_TERMINATED_KHR"]);
    let kept = "
        constants.status = ['CL_CONTEXT_TERMINATED_KHR']
        [deprecated.clTerminateContextKHR]
        declaration = 'cl_int clTerminateContextKHR(cl_context context)'
        owners = ['cl_khr_terminate_context']
        [deprecated.CL_CONTEXT_TERMINATED_KHR]
        declaration = '#define CL_CONTEXT_TERMINATED_KHR -1121'
        owners = ['cl_khr_terminate_context']";
    checkout.write("registry/overlay/deprecated.toml", kept);
    checkout.xtask(UPDATE).succeeded();
    let constants = checkout.read("generated/src/sys/constants.rs");
    assert_mentions(&constants, &["pub const CL_CONTEXT_TERMINATED_KHR: cl_int = -1121;"]);
    run(cargo(&checkout.path("generated")).arg("check")).succeeded();
}

#[test]
fn a_type_that_changes_under_its_name_is_refused() {
    let checkout = need!(Checkout::new());
    let payload = "</type>         <name>cl_semaphore_payload_khr";
    let next = edited(&checkout.xml, &format!("cl_ulong{payload}"), &format!("cl_uint{payload}"));
    checkout.write("mirror/v9.0.0/cl.xml", &next);
    checkout.refuses(
        UPDATE,
        &["lost khr_semaphore::Functions::enqueue_wait_semaphores", "Option<&[u32]>"],
    );
}

/// As the registry after v3.1.1 does with Arm's import constants.
#[test]
fn constants_that_move_to_a_new_extension_are_reported_and_can_be_kept() {
    let checkout = need!(Checkout::new());
    checkout.write(
        "xtask/selection.toml",
        "extensions = ['arm_import_memory']\npackage.name = 'clbind'",
    );
    checkout.xtask("regen").succeeded();
    let moved = ["CL_IMPORT_TYPE_DMA_BUF_ARM", "CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM"];
    let entries = moved.map(|name| format!("<enum name=\"{name}\"/>"));
    let part = format!(
        "<extension name='cl_arm_import_memory_dma_buf' revision='1.0.0' depends='cl_arm_import_memory'>
        <require comment='cl_import_properties_arm'>{}</require></extension></extensions>",
        entries.concat()
    );
    let next = entries.iter().fold(checkout.xml.clone(), |xml, entry| edited(&xml, entry, ""));
    let next =
        edited(&next, "import_memory\" revision=\"0.0.0", "import_memory\" revision=\"1.1.0");
    checkout.write("mirror/v9.0.0/cl.xml", &edited(&next, "</extensions>", &part));
    checkout.refuses(
        UPDATE,
        &[
            "lost arm_import_memory::CL_IMPORT_TYPE_DMA_BUF_ARM: use",
            "::dma_buf_data_consistency_with_host_arm: fn",
        ],
    );

    let kept = moved.map(|name| format!("deprecated.{name}.owners = ['cl_arm_import_memory']\n"));
    checkout.write("registry/overlay/deprecated.toml", &kept.concat());
    let ran = checkout.xtask(UPDATE).succeeded();
    assert_mentions(&ran.stdout, &["now arm_import_memory::REVISION"]);
    let released =
        "const _: () = assert!(clbind::arm_import_memory::CL_IMPORT_TYPE_DMA_BUF_ARM == 0x40B4);";
    check_program(&checkout, released).succeeded();
}
