//! The input of the emitters of methods, and the names of the variables that they share.

use crate::emit::{tokens::ident, wrapper::signature::is_taken};
use crate::plan::{
    closures::ClosureForm,
    module::{Command, Module},
    owned::method::{Method, MethodParameter, Size, Wrapper},
    wrapper::{Form, Id, Param},
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// A planned method of an owning type, with the wrapper that it calls.
pub struct MethodAndForm<'p, 'a> {
    pub module: &'p Module<'a>,
    pub command: &'p Command<'a>,
    pub method: &'p Method<'a>,
    pub form: &'p Form<'a>,
    pub closure: Option<&'p ClosureForm<'a>>,
}

impl<'p, 'a> MethodAndForm<'p, 'a> {
    pub fn new(module: &'p Module<'a>, command: &'p Command<'a>, method: &'p Method<'a>) -> Self {
        let (form, closure) = match method.wrapper {
            Wrapper::Form(place) => {
                (&command.forms.as_ref().expect("it has wrappers")[place], None)
            }
            Wrapper::Closure(place) => {
                (&command.closures[place].base, Some(&command.closures[place]))
            }
        };
        Self { module, command, method, form, closure }
    }

    pub fn wrapper_name(&self) -> &'p str {
        self.closure.map_or(&self.form.name, |closure| &closure.name)
    }

    /// Each of the wrapper's parameters, with the way in which the method takes it.
    pub fn params(&self) -> impl Iterator<Item = (&'p Param<'a>, &'p MethodParameter)> {
        self.form.params.iter().zip(&self.method.parameters)
    }

    /// What an error calls a parameter.
    pub fn label(&self, id: Id<'_>) -> &'p str {
        &self.form[id].name
    }

    /// The method's variable for a parameter.
    pub fn variable(&self, id: Id<'_>) -> TokenStream {
        let param = &self.form[id];
        if self.method.is_receiver(id) { quote!(self) } else { quote!(#param) }
    }

    /// The variable for the handles of an array of objects.
    pub fn handles(&self, id: Id<'_>) -> Ident {
        self.local(&format!("{}_handles", self.label(id)))
    }

    /// The variable for the launch of a kernel or a command buffer.
    pub fn launching(&self, id: Id<'_>) -> Ident {
        self.local(&format!("{}_launching", self.label(id)))
    }

    /// A variable with a name like `wish` that no parameter has.
    pub fn local(&self, wish: &str) -> Ident {
        ident(&self.form.free_name(wish.to_owned()))
    }

    /// Code that runs `statement` for each object in a parameter, whether that is one object, an `Option` or a slice.
    pub fn for_each(
        &self,
        id: Id<'_>,
        statement: impl Fn(&TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (variable, each) = (self.variable(id), statement(&quote!(object)));
        match self.method.parameter(id) {
            MethodParameter::Objects { .. } => quote!(for object in #variable { #each }),
            MethodParameter::Object { is_optional: true, .. } => {
                quote!(if let Some(object) = #variable { #each })
            }
            _ => statement(&variable),
        }
    }

    /// The objects, sizes, slices and texts among its arguments, which an interceptor or an explainer is given.
    pub fn plain_arguments(&self) -> Vec<TokenStream> {
        let argument = |(param, taken): (&Param<'_>, &MethodParameter)| match taken {
            MethodParameter::Object { .. } | MethodParameter::Elements => {
                Some(self.variable(param.id))
            }
            MethodParameter::Same if is_taken(param) => Some(quote!(#param)),
            MethodParameter::Text { .. } => Some(quote!(&#param)),
            _ => None,
        };
        self.params().filter_map(argument).collect()
    }

    /// The expression for a size in bytes. Counts of elements must have been converted to bytes before it.
    pub fn bytes(&self, size: Size<'_>) -> TokenStream {
        match size {
            Size::Value(id) => self.variable(id),
            Size::OfSlice(id) => {
                let slice = self.variable(id);
                quote!(size_of_val(#slice))
            }
            Size::OfPixels { image, region } => {
                let (image, region) = (self.variable(image), self.variable(region));
                quote!(#image.packed_size(#region).unwrap_or(usize::MAX))
            }
        }
    }
}

/// The expression for the table of `module` that serves `object`. Only an extension's can be missing.
pub fn table_of(module: &Module<'_>, object: TokenStream) -> TokenStream {
    let question_mark = module.extension().map(|_| quote!(?));
    quote!(table(#object) #question_mark)
}
