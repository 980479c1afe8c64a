//! A vendor's summaries reach the docs, the errors and the export, and stay text there.

use crate::scratch::*;

/// It would end a comment, open a block of code, and make HTML, a link and a heading.
const ODD: &str = "*/ \"]\n```\ncompile_error!();\n# <b>x</b> [y] {z} \\ \u{202E}";

#[test]
fn a_summary_stays_text_in_every_output() {
    let scratch = need!(Scratch::new());
    let spin = "cl_int clSpinACME(cl_command_queue command_queue, cl_uint turns)";
    let odd = serde_json::Value::from(ODD);
    let overlay = format!(
            "[commands.clSpinACME]\n[summaries]\ncl_acme_x = {odd}\nclSpinACME = {odd}\n'clSpinACME.turns' = {odd}
            [errors.clSpinACME]\nusual = ['CL_INVALID_COMMAND_QUEUE']\nCL_INVALID_VALUE = [{odd}, 'it is stuck']"
    );
    scratch.write_acme("", &[spin], &overlay);
    scratch.generate(ACME).succeeded();
    assert_mentions(
        &scratch.read("acme/src/acme_x.rs"),
        &[
            "/// # Parameters",
            "/// - `command_queue`: The queue that gets",
            "/// # Errors",
            "/// - `CL_INVALID_VALUE`: ",
        ],
    );
    scratch.cargo("acme", "doc --no-deps --all-features").succeeded();
    let page = clbind_testkit::scratch_target().join("doc/acme/acme_x/struct.Functions.html");
    let html = std::fs::read_to_string(page).unwrap();
    assert_mentions(&html, &["compile_error!(); # &lt;b&gt;x&lt;/b&gt; [y] {z} \\"]);

    let program =
        r#"fn main() { print!("{}", acme::Error::Driver { command: "clSpinACME", status: -30 }) }"#;
    scratch.check_program("acme", "").succeeded();
    scratch.write("program/src/main.rs", program);
    let plain = "clSpinACME failed: CL_INVALID_VALUE (-30)";
    let printed = |features| {
        scratch.cargo("program", &format!("run --features acme/{features}")).succeeded().stdout
    };
    assert_eq!(printed("names"), format!("{plain}, which can mean: {ODD}; it is stuck"));

    let vendor = "--extra-registry acme.xml --overlay acme.toml --extension acme_x";
    let export = scratch.json(&format!("--registry cl.xml export {vendor}"));
    let command = &export["commands"]["clSpinACME"];
    for text in [
        &export["extensions"]["cl_acme_x"]["summary"],
        &command["summary"],
        &command["parameters"][1]["summary"],
        &command["statuses"][0]["causes"][0],
    ] {
        assert_eq!(text, ODD);
    }
    assert_eq!(command["statuses"][1]["value"], -36);
}
