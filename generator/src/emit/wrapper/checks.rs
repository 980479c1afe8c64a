//! What a wrapper does before it calls: it checks its arguments, and computes the C function's.

use crate::emit::tokens::commas;
use crate::plan::wrapper::{
    Bound, Count, Creation, Form, Handle, HostMemory, Id, Param, Pass, Purpose, Unit,
};
use clbind_registry::api::ImageShape;

/// They leave the pointer from the table's `field` in `function`.
pub fn statements(form: &Form<'_>, field: &str) -> Vec<String> {
    let (creation, host) = match &form.purpose {
        Purpose::HostPointer(creation) => (Some(creation), vec![host_pointer(form, creation)]),
        Purpose::Host { creation, memory, from_slice, from_ptr } => {
            (Some(creation), host_memory(form, creation, memory, [from_slice, from_ptr]))
        }
        _ => (None, Vec::new()),
    };
    let listed = creation.and_then(|creation| creation.list).map(|(list, kind)| {
        format!("let listed = listed_flags::<properties::{kind}>({});", form[list])
    });
    let (function, others) = match form.params.split_first() {
        Some((first @ Param { pass: Pass::Handle(Handle::Required), name, .. }, others)) => {
            (format!("function_for(self.raw.{field}, {name:?}, {first}.as_raw())"), others)
        }
        _ => (format!("function(self.raw.{field})"), &form.params[..]),
    };
    let preparations = others.iter().flat_map(|param| preparation(form, param));
    [format!("let function = call.{function}?;")]
        .into_iter()
        .chain(listed)
        .chain(preparations)
        .chain(host)
        .collect()
}

fn preparation(form: &Form<'_>, param: &Param<'_>) -> Vec<String> {
    let label = &param.name;
    vec![match &param.pass {
        Pass::Handle(Handle::Required) => format!("call.non_null({label:?}, {param}.as_raw())?;"),
        Pass::Pointer { optional: false } => format!("call.non_null({label:?}, {param})?;"),
        Pass::Out { is_bool: true, .. } => format!("let mut {param} = false;"),
        Pass::Out { .. } => format!("let mut {param} = zeroed();"),
        Pass::Status => format!("let mut {param} = 0;"),
        Pass::Padded { min, max, .. } => {
            format!("let {param}: [_; {max}] = call.padded({label:?}, {param}, {min})?;")
        }
        Pass::PaddedData { lengths } => {
            let (shorter, size) = lengths.split_at(lengths.len().saturating_sub(1));
            let [shorter, size] = [shorter, size].map(commas);
            format!("let {param} = call.padded_value::<{size}>({label:?}, {param}, &[{shorter}])?;")
        }
        Pass::Count(count) => {
            return count_value(form, param, count)
                .into_iter()
                .chain(same_lengths(form, count))
                .collect();
        }
        Pass::Strings => format!("let mut {param} = pointers::strings({param});"),
        Pass::Buffers { lengths } => {
            format!("let (mut {param}, {}) = pointers::buffers({param});", form[*lengths])
        }
        Pass::Offsets { into } => {
            format!(
                "let mut {param} = pointers::offsets(call, {label:?}, {}, {param})?;",
                form[*into]
            )
        }
        Pass::Data { length: Some(length) } => {
            format!("call.length_within({label:?}, size_of_val({param}), {length}, {length})?;")
        }
        Pass::Bytes { bound: Some(bound), .. } => return covers(form, param, bound),
        Pass::SizeOf(data) => match &form[*data] {
            data @ Param { pass: Pass::Input, .. } => {
                format!("let {param} = size_of_val({data}.words());")
            }
            data => format!("let {param} = size_of_val({data});"),
        },
        Pass::Properties { nonempty: false, .. } => {
            format!("let {param} = call.properties({label:?}, {param})?;")
        }
        Pass::Properties { .. } => {
            format!("let {param} = call.nonempty_properties({label:?}, {param})?;")
        }
        _ => return Vec::new(),
    }]
}

/// The first of several `u32` counts computes them all.
fn count_value(form: &Form<'_>, param: &Param<'_>, count: &Count<'_>) -> Option<String> {
    let joint: Vec<_> = form
        .params
        .iter()
        .filter_map(|param| match &param.pass {
            Pass::Count(count) if count.is_u32 => Some((param, count)),
            _ => None,
        })
        .collect();
    if !count.is_u32 || joint.len() == 1 {
        let (first, method) =
            (&form[count.of[0]].name, if count.nonzero { "nonzero_count" } else { "count" });
        return Some(format!("let {param} = call.{method}({first:?}, {first}.len())?;"));
    }
    let names = joint.iter().map(|(param, _)| param);
    let lists = joint.iter().map(|(_, count)| {
        let first = &form[count.of[0]].name;
        format!("({first:?}, {first}.len(), {})", u8::from(count.nonzero))
    });
    (joint[0].0.id == param.id)
        .then(|| format!("let [{}] = call.counts([{}])?;", commas(names), commas(lists)))
}

fn same_lengths(form: &Form<'_>, Count { of, .. }: &Count<'_>) -> Vec<String> {
    let first = &form[of[0]].name;
    let others = of[1..].iter().map(|id| {
        let other = &form[*id].name;
        let length = match form[*id].pass {
            Pass::Slice { optional: true, written: true, .. } => {
                format!("{other}.as_deref().map(<[_]>::len)")
            }
            Pass::Slice { optional: true, .. } => format!("{other}.map(<[_]>::len)"),
            _ => format!("Some({other}.len())"),
        };
        format!("call.same_length({other:?}, {length}, {first:?}, {first}.len())?;")
    });
    others.collect()
}

fn covers(form: &Form<'_>, memory: &Param<'_>, Bound { layout, unit }: &Bound<'_>) -> Vec<String> {
    let field = |field: &str, id: Id<'_>| match &form[id] {
        value if field == value.name => field.to_owned(),
        value => format!("{field}: {value}"),
    };
    let (region, row, slice) = (
        &form[layout.region],
        field("row_pitch", layout.row_pitch),
        field("slice_pitch", layout.slice_pitch),
    );
    let (needed, spans) = match *unit {
        Unit::Bytes { origin } => {
            let pitches = [layout.row_pitch, layout.slice_pitch].map(|id| &form[id].name);
            (
                format!("extent.end({})", form[origin]),
                Some(format!("call.spans({pitches:?}, extent)?;")),
            )
        }
        Unit::Pixels { image, query } => {
            let image = &form[image];
            (
                format!(
                    "unsafe {{ Call({query:?}).image_bytes(self.raw.{query}, {image}, extent) }}?"
                ),
                None,
            )
        }
    };
    let statements = [
        format!("let extent = Extent {{ region: *{region}, {row}, {slice} }};"),
        format!("let needed = {needed};"),
        format!("call.covers({:?}, size_of_val({memory}), needed)?;", memory.name),
    ];
    statements.into_iter().chain(spans).collect()
}

fn host_pointer(form: &Form<'_>, creation: &Creation<'_>) -> String {
    let (pointer, flags) = (&form[creation.pointer].name, &form[creation.flags]);
    let listed = creation.list.map_or("", |_| " | listed");
    format!("call.host_pointer({pointer:?}, {pointer}, {flags}{listed})?;")
}

fn host_memory(
    form: &Form<'_>,
    creation: &Creation<'_>,
    memory: &HostMemory<'_>,
    [from_slice, from_ptr]: [&String; 2],
) -> Vec<String> {
    let (pointer, flags) = (&form[creation.pointer].name, &form[creation.flags].name);
    let forms = format!("flags: {flags:?}, from_slice: {from_slice:?}, from_ptr: {from_ptr:?}");
    let listed = creation.list.map(|(list, _)| {
        format!(
            "call.not_retained(listed, HostForms {{ flags: {:?}, ..forms }})?;",
            form[list].name
        )
    });
    let copying = format!("let {flags} = call.copying({flags}, forms)?;");
    let checks = match *memory {
        HostMemory::None => vec![format!("call.without_host_memory({flags}, forms)?;")],
        HostMemory::Buffer => {
            vec![
                copying,
                format!("call.nonzero_count::<usize>({pointer:?}, size_of_val({pointer}))?;"),
            ]
        }
        HostMemory::Image { format, shape } => {
            let (constructor, ids) = match shape {
                ImageShape::Described { descriptor } => ("described", vec![descriptor]),
                ImageShape::Flat { width, height, row_pitch } => {
                    ("flat", vec![width, height, row_pitch])
                }
                ImageShape::Solid { width, height, depth, row_pitch, slice_pitch } => {
                    ("solid", vec![width, height, depth, row_pitch, slice_pitch])
                }
            };
            let (format, dimensions) = (&form[format], commas(ids.into_iter().map(|id| &form[id])));
            let pixels = format!("{pointer:?}, size_of_val({pointer}), {format}, shape");
            vec![
                copying,
                format!("let shape = Shape::{constructor}({dimensions});"),
                format!("call.fills_image({pixels}, forms.from_ptr)?;"),
            ]
        }
    };
    [format!("let forms = HostForms {{ {forms} }};")]
        .into_iter()
        .chain(listed)
        .chain(checks)
        .collect()
}
