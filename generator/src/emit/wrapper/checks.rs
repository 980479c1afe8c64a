//! What a wrapper does before it calls: it checks its arguments, and computes the C function's.

use crate::{
    emit::tokens::ident,
    plan::wrapper::{
        Bound, Count, Creation, Form, Handle, HostMemory, Id, Param, Pass, Purpose, Unit,
    },
};
use clbind_registry::api::ImageShape;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// They leave the pointer from the table's `field` in `function`.
pub fn statements(form: &Form<'_>, field: &Ident) -> TokenStream {
    let (creation, host) = match &form.purpose {
        Purpose::HostPointer(creation) => (Some(creation), Some(host_pointer(form, creation))),
        Purpose::Host { creation, memory, from_slice, from_ptr } => {
            (Some(creation), Some(host_memory(form, creation, memory, [from_slice, from_ptr])))
        }
        _ => (None, None),
    };
    let listed = creation.and_then(|creation| creation.list).map(|(list, kind)| {
        let (list, kind) = (&form[list], ident(kind));
        quote!(let listed = listed_flags::<properties::#kind>(#list);)
    });
    let (function, others) = match form.params.split_first() {
        Some((first @ Param { pass: Pass::Handle(Handle::Required), name, .. }, others)) => {
            (quote!(call.function_for(self.raw.#field, #name, #first.as_raw())), others)
        }
        _ => (quote!(call.function(self.raw.#field)), &form.params[..]),
    };
    let preparations = others.iter().map(|param| preparation(form, param));
    quote! { let function = #function?; #listed #(#preparations)* #host }
}

fn preparation(form: &Form<'_>, param: &Param<'_>) -> Option<TokenStream> {
    let label = &param.name;
    Some(match &param.pass {
        Pass::Handle(Handle::Required) => quote!(call.non_null(#label, #param.as_raw())?;),
        Pass::Pointer { optional: false } => quote!(call.non_null(#label, #param)?;),
        Pass::Out { is_bool: true, .. } => quote!(let mut #param = false;),
        Pass::Out { .. } => quote!(let mut #param = zeroed();),
        Pass::Status => quote!(let mut #param = 0;),
        Pass::Padded { min, max, .. } => {
            let [min, max] = [*min, *max].map(Literal::usize_unsuffixed);
            quote!(let #param: [_; #max] = call.padded(#label, #param, #min)?;)
        }
        Pass::PaddedData { lengths } => {
            let mut shorter: Vec<Literal> =
                lengths.iter().copied().map(Literal::usize_unsuffixed).collect();
            let size = shorter.pop();
            quote!(let #param = call.padded_value::<#size>(#label, #param, &[#(#shorter),*])?;)
        }
        Pass::Count(count) => {
            let (value, others) = (count_value(form, param, count), same_lengths(form, count));
            quote!(#value #others)
        }
        Pass::Strings => quote!(let mut #param = pointers::strings(#param);),
        Pass::Buffers { lengths } => {
            let lengths = &form[*lengths];
            quote!(let (mut #param, #lengths) = pointers::buffers(#param);)
        }
        Pass::Offsets { into } => {
            let into = &form[*into];
            quote!(let mut #param = pointers::offsets(call, #label, #into, #param)?;)
        }
        Pass::Data { length: Some(length) } => {
            let length = Literal::usize_unsuffixed(*length);
            quote!(call.length_within(#label, size_of_val(#param), #length, #length)?;)
        }
        Pass::Bytes { bound: Some(bound), .. } => covers(form, param, bound),
        Pass::SizeOf(data) => match &form[*data] {
            data @ Param { pass: Pass::Input, .. } => {
                quote!(let #param = size_of_val(#data.words());)
            }
            data => quote!(let #param = size_of_val(#data);),
        },
        Pass::Properties { nonempty: false, .. } => {
            quote!(let #param = call.properties(#label, #param)?;)
        }
        Pass::Properties { .. } => quote!(let #param = call.nonempty_properties(#label, #param)?;),
        _ => return None,
    })
}

/// The first of several `u32` counts computes them all.
fn count_value(form: &Form<'_>, param: &Param<'_>, count: &Count<'_>) -> Option<TokenStream> {
    let joint: Vec<_> = form
        .params
        .iter()
        .filter_map(|param| match &param.pass {
            Pass::Count(count) if count.is_u32 => Some((param, count)),
            _ => None,
        })
        .collect();
    if !count.is_u32 || joint.len() == 1 {
        let (first, label) = (&form[count.of[0]], &form[count.of[0]].name);
        let method = if count.nonzero { quote!(nonzero_count) } else { quote!(count) };
        return Some(quote!(let #param = call.#method(#label, #first.len())?;));
    }
    let names = joint.iter().map(|(param, _)| param);
    let lists = joint.iter().map(|(_, count)| {
        let (first, label) = (&form[count.of[0]], &form[count.of[0]].name);
        let least = Literal::usize_unsuffixed(count.nonzero.into());
        quote!((#label, #first.len(), #least))
    });
    (joint[0].0.id == param.id).then(|| quote!(let [#(#names),*] = call.counts([#(#lists),*])?;))
}

fn same_lengths(form: &Form<'_>, Count { of, .. }: &Count<'_>) -> TokenStream {
    let (first, first_label) = (&form[of[0]], &form[of[0]].name);
    let others = of[1..].iter().map(|id| {
        let (other, label) = (&form[*id], &form[*id].name);
        let length = match other.pass {
            Pass::Slice { optional: true, written: true, .. } => {
                quote!(#other.as_deref().map(<[_]>::len))
            }
            Pass::Slice { optional: true, .. } => quote!(#other.map(<[_]>::len)),
            _ => quote!(Some(#other.len())),
        };
        quote!(call.same_length(#label, #length, #first_label, #first.len())?;)
    });
    others.collect()
}

fn covers(form: &Form<'_>, memory: &Param<'_>, Bound { layout, unit }: &Bound<'_>) -> TokenStream {
    let field = |field: &str, id: Id<'_>| match (ident(field), &form[id]) {
        (field, value) if field == value.name => quote!(#field),
        (field, value) => quote!(#field: #value),
    };
    let (region, row, slice) = (
        &form[layout.region],
        field("row_pitch", layout.row_pitch),
        field("slice_pitch", layout.slice_pitch),
    );
    let (needed, spans) = match *unit {
        Unit::Bytes { origin } => {
            let (origin, pitches) =
                (&form[origin], [layout.row_pitch, layout.slice_pitch].map(|id| &form[id].name));
            (quote!(extent.end(#origin)), Some(quote!(call.spans([#(#pitches),*], extent)?;)))
        }
        Unit::Pixels { image, query } => {
            let (image, field) = (&form[image], ident(query));
            (quote!(unsafe { Call(#query).image_bytes(self.raw.#field, #image, extent) }?), None)
        }
    };
    let label = &memory.name;
    quote! {
        let extent = Extent { region: *#region, #row, #slice };
        let needed = #needed;
        call.covers(#label, size_of_val(#memory), needed)?;
        #spans
    }
}

fn host_pointer(form: &Form<'_>, creation: &Creation<'_>) -> TokenStream {
    let (pointer, flags) = (&form[creation.pointer], &form[creation.flags]);
    let (label, listed) = (&pointer.name, creation.list.map(|_| quote!(| listed)));
    quote!(call.host_pointer(#label, #pointer, #flags #listed)?;)
}

fn host_memory(
    form: &Form<'_>,
    creation: &Creation<'_>,
    memory: &HostMemory<'_>,
    [from_slice, from_ptr]: [&String; 2],
) -> TokenStream {
    let (pointer, flags) = (&form[creation.pointer], &form[creation.flags]);
    let (label, flags_label) = (&pointer.name, &flags.name);
    let listed = creation.list.map(|(list, _)| {
        let list = &form[list].name;
        quote!(call.not_retained(listed, HostForms { flags: #list, ..forms })?;)
    });
    let forms = quote! {
        let forms = HostForms { flags: #flags_label, from_slice: #from_slice, from_ptr: #from_ptr };
        #listed
    };
    let copying = quote! { #forms let #flags = call.copying(#flags, forms)?; };
    match *memory {
        HostMemory::None => quote! { #forms call.without_host_memory(#flags, forms)?; },
        HostMemory::Buffer => {
            quote! { #copying call.nonzero_count::<usize>(#label, size_of_val(#pointer))?; }
        }
        HostMemory::Image { format, shape } => {
            let (constructor, ids) = match shape {
                ImageShape::Described { descriptor } => (quote!(described), vec![descriptor]),
                ImageShape::Flat { width, height, row_pitch } => {
                    (quote!(flat), vec![width, height, row_pitch])
                }
                ImageShape::Solid { width, height, depth, row_pitch, slice_pitch } => {
                    (quote!(solid), vec![width, height, depth, row_pitch, slice_pitch])
                }
            };
            let (format, dimensions) = (&form[format], ids.into_iter().map(|id| &form[id]));
            quote! {
                #copying
                let shape = Shape::#constructor(#(#dimensions),*);
                call.fills_image(#label, size_of_val(#pointer), #format, shape, forms.from_ptr)?;
            }
        }
    }
}
