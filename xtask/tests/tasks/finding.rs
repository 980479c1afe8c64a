//! Where cl.xml comes from.

use crate::{checkout::*, server::serve};
use clbind_gen::registry::Pin;
use clbind_testkit::system;

#[test]
fn without_it_the_error_names_all_four_ways() {
    let checkout = need!(Checkout::bare());
    checkout.refuses(
        "regen --offline",
        &["CL_XML", "registry/cl.xml", "mirror/v", "127.0.0.1", "--offline"],
    );
    run(checkout.command("regen").env("CARGO_NET_OFFLINE", "true")).failed_with(&["forbids"]);
}

#[test]
fn the_named_file_comes_first_and_must_have_the_hash() {
    let checkout = need!(Checkout::new());
    checkout.write("other.xml", &(checkout.xml.clone() + " "));
    run(checkout.command("regen").env("CL_XML", checkout.path("other.xml")))
        .failed_with(&["CL_XML", "SHA-256"]);
    fs::rename(checkout.path("registry/cl.xml"), checkout.path("other.xml")).unwrap();
    run(checkout.command("regen --check").env("CL_XML", checkout.path("other.xml"))).succeeded();
}

#[test]
fn a_mirror_mends_a_damaged_cache() {
    let checkout = need!(Checkout::bare());
    checkout.write("registry/cl.xml", &checkout.xml[..1000]);
    checkout.write(&format!("mirror/{}/cl.xml", Pin::builtin().unwrap().tag), &checkout.xml);
    checkout.xtask("regen --offline").succeeded();
    assert!(checkout.read("registry/cl.xml") == checkout.xml);
}

#[test]
fn only_a_whole_download_with_the_hash_is_kept() {
    let (checkout, _) = (need!(Checkout::bare()), need!(system("curl")));
    let xml = &checkout.xml;
    for (server, cause) in [
        (serve("404 Not Found", xml, 0), "404"),
        (serve("200 OK", &xml[..1000], xml.len() - 1000), "cannot download"),
        (serve("200 OK", &xml.replace("0x2053", "0x2051"), 0), "SHA-256"),
    ] {
        checkout.set_server(&server);
        checkout.refuses("regen", &[cause]);
    }
    checkout.set_server(&serve("200 OK", xml, 0));
    checkout.xtask("regen").succeeded();
    assert!(checkout.read("registry/cl.xml") == *xml);
}
