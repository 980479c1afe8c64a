//! Writes the first half of a wrapper, which checks its arguments and computes those of the C function.

use crate::{
    emit::tokens::{decimal, ident},
    plan::wrapper::{
        Count, Creation, Form, FormKind, Handle, HostMemory, Id, Param, Pass, RegionUnit,
        TransferRegion,
    },
};
use clbind_registry::api::ImageShape;
use proc_macro2::TokenStream;
use quote::quote;

pub fn statements(command: &str, form: &Form<'_>) -> TokenStream {
    let (creation, host) = match &form.kind {
        FormKind::HostPointer(creation) => (Some(creation), Some(host_pointer(form, creation))),
        FormKind::Host { creation, memory, from_slice, from_ptr } => {
            (Some(creation), Some(host_memory(form, creation, memory, [from_slice, from_ptr])))
        }
        FormKind::Only
        | FormKind::Blocking { .. }
        | FormKind::Transfer { .. }
        | FormKind::NullData(_) => (None, None),
    };
    let listed = creation.and_then(|creation| creation.list).map(|(list, kind)| {
        let (list, kind) = (&form[list], ident(kind));
        quote!(let listed = listed_flags::<properties::#kind>(#list);)
    });
    let (handles, others) = form.split_at_handles();
    let function = function(command, handles);
    let preparations = others.iter().map(|param| preparation(form, param));
    quote!(#function #listed #(#preparations)* #host)
}

/// Takes the C function from the table, and checks the `handles` that its parameters start with.
fn function(command: &str, handles: &[Param<'_>]) -> TokenStream {
    let (field, labels) = (ident(command), handles.iter().map(|handle| &handle.name));
    if handles.is_empty() {
        return quote!(let function = call.function(self.raw.#field)?;);
    }
    quote! {
        let function = call.function_for(self.raw.#field, &[#((#labels, #handles.as_raw())),*])?;
    }
}

/// The statements that check or compute one argument. The match has no wildcard, so that a new `Pass` cannot go
/// unchecked by oversight.
fn preparation(form: &Form<'_>, param: &Param<'_>) -> TokenStream {
    let label = &param.name;
    match &param.pass {
        Pass::Handle(Handle::Required) => quote!(call.non_null(#label, #param.as_raw())?;),
        Pass::Pointer { optional: false } => quote!(call.non_null(#label, #param)?;),
        Pass::Out { is_bool: true, .. } => quote!(let mut #param = false;),
        Pass::Out { is_bool: false, .. } => quote!(let mut #param = zeroed();),
        Pass::Status => quote!(let mut #param = 0;),
        Pass::Padded { min, max, .. } => {
            let [min, max] = [min, max].map(decimal);
            quote!(let #param: [_; #max] = call.padded(#label, #param, #min)?;)
        }
        Pass::PaddedData { lengths } => {
            let mut shorter = lengths.iter().map(decimal);
            let size = shorter.next_back();
            quote!(let #param = call.padded_value::<#size>(#label, #param, &[#(#shorter),*])?;)
        }
        Pass::Count(count) => counted(form, param, count),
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
            let length = decimal(length);
            quote!(call.length_within(#label, size_of_val(#param), #length, #length)?;)
        }
        Pass::Bytes { bound: Some(bound), .. } => covers(form, param, bound),
        Pass::SizeOf(data) => match &form[*data] {
            data @ Param { pass: Pass::Input, .. } => quote!(let #param = size_of_val(#data.words());),
            data => quote!(let #param = size_of_val(#data);),
        },
        Pass::Properties { nonempty: false, .. } => {
            quote!(let #param = call.properties(#label, #param)?;)
        }
        Pass::Properties { nonempty: true, .. } => {
            quote!(let #param = call.nonempty_properties(#label, #param)?;)
        }
        // Every value of their Rust types is legal.
        Pass::Value
        | Pass::Bool
        | Pass::Handle(Handle::Optional | Handle::Nullable)
        | Pass::Pointer { optional: true }
        | Pass::Reference { .. }
        | Pass::OptionalOut { .. }
        | Pass::Array { .. }
        | Pass::String { .. }
        | Pass::Callback { .. }
        | Pass::Key { .. }
        // Another parameter gives their length, and makes the check.
        | Pass::Slice { .. }
        | Pass::Data { length: None }
        | Pass::Bytes { bound: None, .. }
        | Pass::Input
        | Pass::InputWords
        | Pass::ReplyMemory
        // The caller does not give them.
        | Pass::Constant { .. }
        | Pass::True
        | Pass::Null
        | Pass::Zero
        | Pass::Lengths
        | Pass::Supplied => quote!(),
    }
}

/// Computes a count from the first of its arrays, and checks that the others are as long.
fn counted(form: &Form<'_>, param: &Param<'_>, Count { of, nonzero }: &Count<'_>) -> TokenStream {
    let first = &form[of[0]];
    let method = if *nonzero { quote!(nonzero_count) } else { quote!(count) };
    let first_label = &first.name;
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
    quote!(let #param = call.#method(#first_label, #first.len())?; #(#others)*)
}

/// The statements that check that a slice is long enough for the region that is transferred.
fn covers(
    form: &Form<'_>,
    memory: &Param<'_>,
    TransferRegion { layout, unit }: &TransferRegion<'_>,
) -> TokenStream {
    let field = |field: &str, id: Id<'_>| match (ident(field), &form[id]) {
        (field, value) if field == value.name => quote!(#field),
        (field, value) => quote!(#field: #value),
    };
    let (region, label) = (&form[layout.region], &memory.name);
    let pitches = [field("row_pitch", layout.row_pitch), field("slice_pitch", layout.slice_pitch)];
    let (needed, spans) = match *unit {
        RegionUnit::Bytes { origin } => {
            let origin = &form[origin];
            let labels = [layout.row_pitch, layout.slice_pitch].map(|id| &form[id].name);
            (quote!(extent.end(#origin)), Some(quote!(call.spans([#(#labels),*], extent)?;)))
        }
        RegionUnit::Pixels { image, query } => {
            let (image, field) = (&form[image], ident(query));
            (quote!(unsafe { Call(#query).image_bytes(self.raw.#field, #image, extent) }?), None)
        }
    };
    quote! {
        let extent = Extent { region: *#region, #(#pitches),* };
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
        let label = &form[list].name;
        quote!(call.not_retained(listed, HostForms { flags: #label, ..forms })?;)
    });
    let copying = quote!(let #flags = call.copying(#flags, forms)?;);
    let checks = match *memory {
        HostMemory::None => quote!(call.without_host_memory(#flags, forms)?;),
        HostMemory::Buffer => {
            quote!(#copying call.nonzero_count::<usize>(#label, size_of_val(#pointer))?;)
        }
        HostMemory::Image { format, shape } => {
            let (format, shape) = (&form[format], image_shape(form, shape));
            quote! {
                #copying
                let shape = #shape;
                call.fills_image(#label, size_of_val(#pointer), #format, shape, forms.from_ptr)?;
            }
        }
    };
    quote! {
        let forms = HostForms { flags: #flags_label, from_slice: #from_slice, from_ptr: #from_ptr };
        #listed
        #checks
    }
}

fn image_shape(form: &Form<'_>, shape: ImageShape<'_>) -> TokenStream {
    let (constructor, ids) = match shape {
        ImageShape::Described { descriptor } => (quote!(described), vec![descriptor]),
        ImageShape::Flat { width, height, row_pitch } => {
            (quote!(flat), vec![width, height, row_pitch])
        }
        ImageShape::Solid { width, height, depth, row_pitch, slice_pitch } => {
            (quote!(solid), vec![width, height, depth, row_pitch, slice_pitch])
        }
    };
    let dimensions = ids.into_iter().map(|id| &form[id]);
    quote!(ImageSize::#constructor(#(#dimensions),*))
}
