//! The vendors' names that cl.xml lacks.

use crate::scratch::*;

#[test]
fn they_are_marked_and_name_their_source() {
    let scratch = need!(Scratch::new());
    scratch
        .generate("--extension nv_create_buffer,nv_device_attribute_query --out out")
        .succeeded();
    assert_mentions(
        &scratch.read("out/src/nv_create_buffer.rs"),
        &["It is not in the Khronos registry", "NVIDIA's specification"],
    );
    let constants = scratch.read("out/src/sys/constants.rs").replace("\n///", "");
    assert_mentions(
        &constants,
        &[
            "not in the Khronos registry.\npub const CL_DEVICE_PCI_BUS_ID_NV",
            "_query`.\npub const CL_DEVICE_WARP_SIZE_NV",
        ],
    );

    let export = scratch.json("export --registry cl.xml");
    let extensions = export["extensions"].as_object().unwrap();
    let of_khronos = extensions.values().filter(|extension| extension["from_khronos"] == true);
    assert_eq!(of_khronos.count(), 146);
    for (name, extension) in extensions {
        let has_vendors_names = extension["from_vendor"] != serde_json::json!([]);
        assert_eq!(extension["vendor_source"].is_string(), has_vendors_names, "{name}");
    }
}

#[test]
fn they_give_way_to_a_registry_that_has_them() {
    let scratch = need!(Scratch::new());
    let own = r#"<enums name="nv"><enum name="CL_MEM_PINNED_NV" bitpos="9"/></enums>
        <extensions><extension name="cl_nv_create_buffer" revision="1.0.0"><require comment="cl_bitfield"><enum name="CL_MEM_PINNED_NV"/></require></extension>"#;
    scratch.edit_registry("<extensions>", own);
    assert_eq!(scratch.generate("--extension nv_create_buffer --out out").succeeded().stderr, "");
    let source = "use out::nv_create_buffer::*; const _: () = assert!(CL_MEM_PINNED_NV == 1 << 9 && CL_MEM_LOCATION_HOST_NV == 1 && REVISION.major == 1);";
    scratch.check_program("out", source).succeeded();
}
