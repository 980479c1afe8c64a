//! What a wrapper takes.

use crate::emit::tokens::commas;
use crate::plan::wrapper::{Form, Handle, Param, Pass};
use std::fmt::Display;

/// The generic parameters, and the others in their parentheses.
pub fn parameters(form: &Form<'_>) -> String {
    let mut generics = Vec::new();
    let params = form.params.iter().filter_map(|param| parameter(param, &mut generics));
    let params = commas(["&self".to_owned()].into_iter().chain(params));
    if generics.is_empty() {
        format!("({params})")
    } else {
        format!("<{}>({params})", generics.join(", "))
    }
}

/// Whether the wrapper has a parameter of its own for `param`.
pub fn is_taken(param: &Param<'_>) -> bool {
    parameter(param, &mut Vec::new()).is_some()
}

fn optional_if(optional: bool, ty: impl Display) -> String {
    if optional { format!("Option<{ty}>") } else { ty.to_string() }
}

fn slice(written: bool, element: impl Display) -> String {
    if written { format!("&mut [{element}]") } else { format!("&[{element}]") }
}

/// The wrapper's own parameter, if it has one for `param`.
fn parameter(param: &Param<'_>, generics: &mut Vec<String>) -> Option<String> {
    let mut generic = |bound: &str| {
        let name =
            if generics.is_empty() { "T".to_owned() } else { format!("T{}", generics.len() + 1) };
        generics.push(format!("{name}: {bound}"));
        name
    };
    let ty = match &param.pass {
        Pass::Callback { required: Some(ty), .. } => ty.to_string(),
        Pass::Value | Pass::Pointer { .. } | Pass::Callback { .. } => param.ty.to_string(),
        Pass::Closure(bound) => {
            generics.push(format!("F: {bound}"));
            "F".to_owned()
        }
        Pass::Bool => "bool".to_owned(),
        Pass::Handle(kind) => optional_if(*kind == Handle::Optional, &param.ty),
        Pass::Reference { element, optional } => {
            let ty = &element.ty;
            optional_if(*optional, format!("&{ty}"))
        }
        Pass::OptionalOut { element, .. } => format!("Option<&mut {element}>"),
        Pass::Array { element, length, optional } => {
            optional_if(*optional, format!("&[{element}; {length}]"))
        }
        Pass::Padded { element, .. } => slice(false, element),
        Pass::Slice { element, optional, written, .. } => {
            optional_if(*optional, slice(*written, &element.ty))
        }
        Pass::String { optional } => optional_if(*optional, "&CStr".to_owned()),
        Pass::Strings => "&[&CStr]".to_owned(),
        Pass::Buffers { .. } => "&[impl AsRef<[u8]>]".to_owned(),
        Pass::Offsets { .. } | Pass::InputWords => "&[usize]".to_owned(),
        Pass::Data { .. } | Pass::PaddedData { .. } => {
            let name = generic("Data + ?Sized");
            format!("&{name}")
        }
        Pass::Bytes { written: false, .. } => slice(false, generic("NoUninit")),
        Pass::Bytes { .. } | Pass::Room => slice(true, generic("Pod")),
        Pass::Properties { list, .. } => {
            format!("&(impl PropertyList<properties::{list}> + ?Sized)")
        }
        Pass::Input => "&I".to_owned(),
        Pass::Key { object, takes_input } => {
            generics.push("R: Reply".to_owned());
            generics.extend(takes_input.then(|| "I: Input + ?Sized".to_owned()));
            let input = if *takes_input { ", I" } else { "" };
            return Some(format!("key: Key<query::{object}, R{input}>"));
        }
        Pass::Constant { .. }
        | Pass::True
        | Pass::Null
        | Pass::Zero
        | Pass::Out { .. }
        | Pass::Count(_)
        | Pass::Lengths
        | Pass::SizeOf(_)
        | Pass::Supplied
        | Pass::Status => return None,
    };
    Some(format!("{param}: {ty}"))
}
