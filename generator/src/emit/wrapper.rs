//! The methods of a function table.

use super::{docs, ident, types::Types, wrapper_docs};
use crate::{
    names,
    plan::{
        Command,
        wrapper::{Bound, Form, Handle, HostMemory, Outcome, Param, Pass, Purpose, Unit},
    },
};
use clbind_registry::{
    Model,
    c::{Native, Type},
};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

pub fn methods(model: &Model, command: &Command<'_>) -> Vec<TokenStream> {
    command
        .forms
        .iter()
        .flatten()
        .map(|form| Method { model, types: Types::outside_sys(model), command, form }.emit())
        .collect()
}

struct Method<'a> {
    model: &'a Model,
    types: Types<'a>,
    command: &'a Command<'a>,
    form: &'a Form<'a>,
}

fn optional_if(optional: bool, ty: TokenStream) -> TokenStream {
    if optional { quote!(Option<#ty>) } else { ty }
}

impl Method<'_> {
    fn emit(&self) -> TokenStream {
        let (command, form) = (self.command, self.form);
        let (c_name, field, name) = (command.name, ident(command.name), ident(&form.name));
        let docs = wrapper_docs::describe(command, form);
        let alias = (c_name != form.name).then(|| quote!(#[doc(alias = #c_name)]));
        let deprecated = docs::deprecated(self.model, c_name);
        let unsafety = form.is_unsafe().then(|| quote!(unsafe));
        let mut generics = Vec::new();
        let params: Vec<TokenStream> =
            form.params.iter().filter_map(|param| self.parameter(param, &mut generics)).collect();
        let generics = (!generics.is_empty()).then(|| quote!(<#(#generics),*>));
        let checks = form.params.iter().map(|param| self.preparation(param));
        let (listed_flags, host_checks) = (self.listed_flags(), self.host_checks());
        let (result, ending) = self.ending();
        quote! {
            #docs #alias #deprecated
            #[inline]
            pub #unsafety fn #name #generics(&self, #(#params),*) -> #result {
                let call = Call(#c_name);
                let function = call.function(self.raw.#field)?;
                #listed_flags
                #(#checks)*
                #host_checks
                #ending
            }
        }
    }

    fn name(&self, at: usize) -> Ident {
        ident(&self.form.params[at].name)
    }

    /// What a pointer parameter points to, and whether that is `const`.
    fn pointee<'t>(&'t self, param: &'t Param<'_>) -> (&'t Type, bool) {
        self.model.registry().underlying(param.ty).pointee().expect("the plan checks types")
    }

    /// The wrapper's own parameter, if it has one for `param`.
    fn parameter(&self, param: &Param<'_>, generics: &mut Vec<TokenStream>) -> Option<TokenStream> {
        let mut generic = |bound: TokenStream| {
            let name = ident(&if generics.is_empty() {
                "T".to_owned()
            } else {
                format!("T{}", generics.len() + 1)
            });
            generics.push(quote!(#name: #bound));
            name
        };
        let pointee = || self.types.of(self.pointee(param).0);
        let borrow =
            |written: bool, ty: TokenStream| if written { quote!(&mut #ty) } else { quote!(&#ty) };
        let slice_of = |element: &dyn ToTokens| quote!([#element]);
        let ty = match &param.pass {
            Pass::Value
            | Pass::Flags
            | Pass::Pointer { .. }
            | Pass::Callback { optional: true, .. } => self.types.of(param.ty),
            Pass::Callback { .. } => self.types.required_callback(param.ty),
            Pass::Bool => quote!(bool),
            Pass::Handle(kind) => optional_if(*kind == Handle::Optional, self.types.of(param.ty)),
            Pass::Reference { element, optional } => {
                optional_if(*optional, borrow(false, self.types.of(element)))
            }
            Pass::Out { optional: true } => optional_if(true, borrow(true, pointee())),
            Pass::Array { length, optional } => {
                let (element, length) = (pointee(), Literal::usize_unsuffixed(*length));
                optional_if(*optional, quote!(&[#element; #length]))
            }
            Pass::Padded { .. } => borrow(false, slice_of(&pointee())),
            Pass::Slice { element, optional, written, .. } => {
                optional_if(*optional, borrow(*written, slice_of(&self.types.of(element))))
            }
            Pass::String { optional } => optional_if(*optional, quote!(&CStr)),
            Pass::Strings => quote!(&[&CStr]),
            Pass::Buffers { .. } => quote!(&[impl AsRef<[u8]>]),
            Pass::Offsets { .. } | Pass::InputWords => quote!(&[usize]),
            Pass::Data { .. } | Pass::PaddedData { .. } => {
                borrow(false, generic(quote!(Data + ?Sized)).into_token_stream())
            }
            Pass::Bytes { written: false, .. } => {
                borrow(false, slice_of(&generic(quote!(NoUninit))))
            }
            Pass::Bytes { .. } | Pass::Room => borrow(true, slice_of(&generic(quote!(Pod)))),
            Pass::Properties { list, .. } => {
                let list = ident(list);
                quote!(&(impl PropertyList<properties::#list> + ?Sized))
            }
            Pass::Input => quote!(&I),
            Pass::Key => return Some(self.key(param, generics)),
            Pass::Constant(_)
            | Pass::True
            | Pass::Null
            | Pass::Zero
            | Pass::Out { .. }
            | Pass::Count { .. }
            | Pass::Lengths
            | Pass::SizeOf(_)
            | Pass::Supplied
            | Pass::Status => return None,
        };
        let name = ident(&param.name);
        Some(quote!(#name: #ty))
    }

    fn key(&self, param: &Param<'_>, generics: &mut Vec<TokenStream>) -> TokenStream {
        let object = ident(&names::query_object(param.ty.name().unwrap_or_default()));
        generics.push(quote!(R: Reply));
        let takes_input = self.form.params.iter().any(|param| matches!(param.pass, Pass::Input));
        generics.extend(takes_input.then(|| quote!(I: Input + ?Sized)));
        let input = takes_input.then(|| quote!(, I));
        quote!(key: Key<query::#object, R #input>)
    }

    /// The statements that check `param` or compute its value.
    fn preparation(&self, param: &Param<'_>) -> Option<TokenStream> {
        let (label, name) = (&param.name, ident(&param.name));
        Some(match &param.pass {
            Pass::Handle(Handle::Required | Handle::Foreign) => {
                quote!(call.non_null(#label, #name.as_raw())?;)
            }
            Pass::Pointer { optional: false } => quote!(call.non_null(#label, #name)?;),
            Pass::Out { optional: false }
                if self.model.registry().native(self.pointee(param).0) == Some(Native::Bool) =>
            {
                quote!(let mut #name = false;)
            }
            Pass::Out { optional: false } => quote!(let mut #name = zeroed();),
            Pass::Status => quote!(let mut #name = 0;),
            Pass::Padded { min, max } => {
                let [min, max] = [*min, *max].map(Literal::usize_unsuffixed);
                quote!(let #name: [_; #max] = call.padded(#label, #name, #min)?;)
            }
            Pass::PaddedData { lengths } => {
                let mut shorter: Vec<Literal> =
                    lengths.iter().copied().map(Literal::usize_unsuffixed).collect();
                let size = shorter.pop();
                quote!(let #name = call.padded_value::<#size>(#label, #name, &[#(#shorter),*])?;)
            }
            Pass::Count { of, nonzero } => self.count(&name, of, *nonzero),
            Pass::Strings => quote!(let mut #name = marshal::strings(#name);),
            Pass::Buffers { lengths } => {
                let lengths = self.name(*lengths);
                quote!(let (mut #name, #lengths) = marshal::buffers(#name);)
            }
            Pass::Offsets { into } => {
                let into = self.name(*into);
                quote!(let mut #name = marshal::offsets(call, #label, #into, #name)?;)
            }
            Pass::Data { length: Some(length) } => {
                let length = Literal::usize_unsuffixed(*length);
                quote!(call.length_within(#label, size_of_val(#name), #length, #length)?;)
            }
            Pass::Bytes { bound: Some(bound), .. } => self.bound(param, bound),
            Pass::SizeOf(data) => match (self.name(*data), &self.form.params[*data].pass) {
                (data, Pass::Input) => quote!(let #name = size_of_val(#data.words());),
                (data, _) => quote!(let #name = size_of_val(#data);),
            },
            Pass::Properties { nonempty: false, .. } => {
                quote!(let #name = call.properties(#label, #name)?;)
            }
            Pass::Properties { .. } => {
                quote!(let #name = call.nonempty_properties(#label, #name)?;)
            }
            _ => return None,
        })
    }

    fn count(&self, name: &Ident, of: &[usize], nonzero: bool) -> TokenStream {
        let (first_label, first) = (&self.form.params[of[0]].name, self.name(of[0]));
        let method = if nonzero { quote!(nonzero_count) } else { quote!(count) };
        let others = of[1..].iter().map(|at| {
            let (other, name) = (&self.form.params[*at], self.name(*at));
            let length = match other.pass {
                Pass::Slice { optional: true, written: true, .. } => {
                    quote!(#name.as_deref().map(<[_]>::len))
                }
                Pass::Slice { optional: true, .. } => quote!(#name.map(<[_]>::len)),
                _ => quote!(Some(#name.len())),
            };
            let label = &other.name;
            quote!(call.same_length(#label, #length, #first_label, #first.len())?;)
        });
        quote! {
            let #name = call.#method(#first_label, #first.len())?;
            #(#others)*
        }
    }

    fn bound(&self, param: &Param<'_>, bound: &Bound<'_>) -> TokenStream {
        let field = |field: &str, at: usize| match (ident(field), self.name(at)) {
            (field, value) if field == value => quote!(#field),
            (field, value) => quote!(#field: #value),
        };
        let (region, row, slice) = (
            self.name(bound.region),
            field("row_pitch", bound.row_pitch),
            field("slice_pitch", bound.slice_pitch),
        );
        let extent = quote!(Extent { region: *#region, #row, #slice });
        let needed = match bound.unit {
            Unit::Bytes { origin } => {
                let origin = self.name(origin);
                quote!(extent.end(#origin))
            }
            Unit::Pixels { image, query } => {
                let (image, field) = (self.name(image), ident(query));
                quote!(unsafe { Call(#query).image_bytes(self.raw.#field, #image, extent) }?)
            }
        };
        let (label, name) = (&param.name, ident(&param.name));
        let pitches = [bound.row_pitch, bound.slice_pitch].map(|at| &self.form.params[at].name);
        let spans = matches!(bound.unit, Unit::Bytes { .. })
            .then(|| quote!(call.spans([#(#pitches),*], extent)?;));
        quote! {
            let extent = #extent;
            let needed = #needed;
            call.covers(#label, size_of_val(#name), needed)?;
            #spans
        }
    }

    /// The property list of a new memory object, which may hold flags too.
    fn flags_list(&self) -> Option<(&str, &str)> {
        let is_creation =
            matches!(self.form.purpose, Purpose::Host { .. } | Purpose::HostPointer { .. });
        self.form.params.iter().filter(|_| is_creation).find_map(|param| match param.pass {
            Pass::Properties { list, .. } => Some((param.name.as_str(), list)),
            _ => None,
        })
    }

    fn listed_flags(&self) -> Option<TokenStream> {
        let (name, list) = self.flags_list().map(|(name, list)| (ident(name), ident(list)))?;
        Some(quote!(let listed = listed_flags::<properties::#list>(#name);))
    }

    fn host_checks(&self) -> Option<TokenStream> {
        let list = self.flags_list().map(|(name, _)| name);
        if let Purpose::HostPointer { pointer, flags } = self.form.purpose {
            let (label, listed) = (&self.form.params[pointer].name, list.map(|_| quote!(| listed)));
            let (pointer, flags) = (self.name(pointer), self.name(flags));
            return Some(quote!(call.host_pointer(#label, #pointer, #flags #listed)?;));
        }
        let Purpose::Host { memory, pointer, flags, from_slice, from_ptr } = &self.form.purpose
        else {
            return None;
        };
        let (label, flags_label) =
            (&self.form.params[*pointer].name, &self.form.params[*flags].name);
        let (pointer, flags) = (self.name(*pointer), self.name(*flags));
        let listed = list
            .map(|list| quote!(call.not_retained(listed, HostForms { flags: #list, ..forms })?;));
        let forms = quote! {
            let forms = HostForms { flags: #flags_label, from_slice: #from_slice, from_ptr: #from_ptr };
            #listed
        };
        let copying = quote! { #forms let #flags = call.copying(#flags, forms)?; };
        Some(match memory {
            HostMemory::None => quote! { #forms call.without_host_memory(#flags, forms)?; },
            HostMemory::Buffer => {
                quote! { #copying call.nonzero_count::<usize>(#label, size_of_val(#pointer))?; }
            }
            HostMemory::Image { format, shape, constructor } => {
                let (format, constructor, shape) =
                    (self.name(*format), ident(constructor), shape.iter().map(|at| self.name(*at)));
                quote! {
                    #copying
                    let shape = Shape::#constructor(#(#shape),*);
                    call.fills_image(#label, size_of_val(#pointer), #format, shape, forms.from_ptr)?;
                }
            }
        })
    }

    /// Casts a pointer to `element`, which is `const` unless `written`, to the C parameter's type.
    fn adapted(
        &self,
        param: &Param<'_>,
        pointer: TokenStream,
        element: Option<&Type>,
        written: bool,
    ) -> TokenStream {
        let (to, read_only) = self.pointee(param);
        let cast = (element != Some(to)).then(|| quote!(.cast()));
        let cast_mut = (!read_only && !written).then(|| quote!(.cast_mut()));
        quote!(#pointer #cast_mut #cast)
    }

    /// What the C function is given for `param`.
    fn argument(&self, param: &Param<'_>) -> TokenStream {
        let name = ident(&param.name);
        let marshalled = |function: &str, written: bool| {
            let function = ident(&format!("{function}{}", if written { "_mut" } else { "" }));
            quote!(marshal::#function(#name))
        };
        let same = || Some(self.pointee(param).0);
        match &param.pass {
            Pass::Bool => quote!(#name.into()),
            Pass::Handle(Handle::Optional) => quote!(#name.unwrap_or_default()),
            Pass::Constant(constant) => self.types.named(constant),
            Pass::True => quote!(true.into()),
            Pass::Zero => quote!(0),
            Pass::PaddedData { .. } => quote!(#name.0.as_ptr().cast()),
            // A transfer of nothing is legal, but not with a null pointer.
            Pass::Bytes { written, .. }
                if matches!(self.form.purpose, Purpose::Blocking { .. }) =>
            {
                if *written {
                    quote!(#name.as_mut_ptr().cast())
                } else {
                    quote!(#name.as_ptr().cast())
                }
            }
            Pass::Null if self.pointee(param).1 => quote!(ptr::null()),
            Pass::Null => quote!(ptr::null_mut()),
            Pass::Reference { element, optional: true } => {
                self.adapted(param, marshalled("optional", false), Some(element), false)
            }
            Pass::Reference { element, .. } => {
                self.adapted(param, quote!(ptr::from_ref(#name)), Some(element), false)
            }
            Pass::Out { optional: true } => marshalled("optional", true),
            Pass::Out { .. } | Pass::Status => quote!(&mut #name),
            Pass::Array { optional: true, .. } => {
                self.adapted(param, marshalled("optional", false), None, false)
            }
            Pass::Array { .. }
            | Pass::Padded { .. }
            | Pass::Lengths
            | Pass::String { optional: false } => quote!(#name.as_ptr()),
            Pass::Slice { element, optional, written, .. } => self.adapted(
                param,
                marshalled(if *optional { "optional_slice" } else { "slice" }, *written),
                Some(element),
                *written,
            ),
            Pass::String { .. } => marshalled("optional_string", false),
            Pass::Strings | Pass::Buffers { .. } | Pass::Offsets { .. } => {
                quote!(marshal::slice_mut(&mut #name))
            }
            Pass::Data { .. } | Pass::InputWords | Pass::Bytes { written: false, .. } => {
                self.adapted(param, marshalled("data", false), same(), false)
            }
            Pass::Bytes { .. } => self.adapted(param, marshalled("slice", true), None, true),
            Pass::Input => quote!(marshal::data(#name.words())),
            Pass::Properties { .. } => self.adapted(param, quote!(#name), same(), false),
            Pass::Callback { optional: false, .. } => quote!(Some(#name)),
            _ => quote!(#name),
        }
    }

    /// The wrapper's result type, and the statements from the call on.
    fn ending(&self) -> (TokenStream, TokenStream) {
        let arguments = self.form.params.iter().map(|param| self.argument(param));
        let invoke = quote!(unsafe { function(#(#arguments),*) });
        let closure = |supplied: &[usize]| {
            let names = supplied.iter().map(|at| self.name(*at));
            quote!(|#(#names),*| #invoke)
        };
        let returned = || self.types.of(&self.command.signature.result);
        let (value, statements) = match &self.form.outcome {
            Outcome::Query { supplied, .. } => {
                let closure = closure(supplied);
                return (quote!(Result<R>), quote!(call.query(key, #closure)));
            }
            Outcome::Reply { supplied } => {
                let (room, closure) = (self.name(supplied[1]), closure(supplied));
                return (quote!(Result<usize>), quote!(call.reply(#room, #closure)));
            }
            Outcome::List { element, supplied } => {
                let (element, closure) = (self.types.of(element), closure(supplied));
                return (quote!(Result<Vec<#element>>), quote!(call.list(#closure)));
            }
            Outcome::AlsoOnFailure { status } => {
                let (status, ty) = (self.name(*status), returned());
                return (
                    quote!(Result<#ty, Failure<#ty>>),
                    quote! { let result = #invoke; call.salvage(#status, result, result.as_raw()) },
                );
            }
            Outcome::Status if self.outputs().next().is_none() => {
                return (quote!(Result<()>), quote! { let status = #invoke; call.status(status) });
            }
            Outcome::Status => (None, quote! { let status = #invoke; call.status(status)?; }),
            Outcome::Nothing => (None, quote!(#invoke;)),
            Outcome::Address => (Some(returned()), quote!(let result = #invoke;)),
            Outcome::Allocation => {
                (Some(returned()), quote! { let result = #invoke; call.created(result)?; })
            }
            Outcome::Created { status, is_handle } => {
                let (status, created) = (
                    self.name(*status),
                    is_handle.then(|| quote!(call.created(result.as_raw())?;)),
                );
                (Some(returned()), quote! { let result = #invoke; call.status(#status)?; #created })
            }
        };
        let outputs =
            self.outputs().map(|param| (ident(&param.name), self.types.of(self.pointee(param).0)));
        let (names, types): (Vec<Ident>, Vec<TokenStream>) =
            value.map(|ty| (ident("result"), ty)).into_iter().chain(outputs).unzip();
        match names.len() {
            1 => (quote!(Result<#(#types)*>), quote! { #statements Ok(#(#names)*) }),
            _ => (quote!(Result<(#(#types),*)>), quote! { #statements Ok((#(#names),*)) }),
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &Param<'_>> {
        self.form.params.iter().filter(|param| matches!(param.pass, Pass::Out { optional: false }))
    }
}
