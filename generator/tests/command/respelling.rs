//! The same registry, saved in other ways, gives the same bytes.

use crate::scratch::*;
use quick_xml::{
    Reader, Writer,
    events::{BytesStart, Event},
};

/// As an XML library would write it: reindented, without comments, with the attributes in another
/// order and with end tags for empty elements.
fn reserialised(xml: &str) -> String {
    let (mut reader, mut writer) =
        (Reader::from_str(xml), Writer::new_with_indent(Vec::new(), '\t', 1));
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return String::from_utf8(writer.into_inner()).unwrap(),
            Event::Comment(_) | Event::Decl(_) => {}
            Event::Text(text) if text.trim().is_empty() => {}
            Event::Start(start) => {
                let attributes: Vec<_> = start.attributes().map(Result::unwrap).collect();
                let reversed =
                    BytesStart::new(start.name().0).with_attributes(attributes.into_iter().rev());
                writer.write_event(Event::Start(reversed)).unwrap();
            }
            event => writer.write_event(event).unwrap(),
        }
    }
}

#[test]
fn the_whole_output_is_identical() {
    let scratch = need!(Scratch::new());
    let xml = scratch.read("cl.xml");
    scratch.generate("--all --out out").succeeded();
    for (what, text) in [
        ("a byte-order mark and CRLF", format!("\u{feff}{}", xml.replace('\n', "\r\n"))),
        ("no indentation", xml.lines().map(str::trim_start).collect::<Vec<_>>().join("\n")),
        (
            "character references",
            xml.replace('_', "&#95;").replace('*', "&#x2A;").replace("&lt;", "&#60;"),
        ),
        ("CDATA", xml.replace("</type>*", "</type><![CDATA[*]]>")),
        ("re-serialised", reserialised(&xml)),
    ] {
        println!("{what}");
        assert_ne!(text, xml);
        scratch.write("cl.xml", &text);
        scratch.generate("--all --check --out out").succeeded();
    }
}
