//! A method's statements before its call.

use super::method_and_form::MethodAndForm;
use crate::plan::{
    owned::method::{Check, Keep, MethodParameter, Size, Source, WaitList},
    wrapper::{Id, Param},
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn statements(site: &MethodAndForm<'_, '_>) -> TokenStream {
    let method = site.method;
    let params = || site.form.params.iter().zip(&method.takes);
    let admitted = params().filter_map(|(param, take)| admit(site, param, take));
    let has_uses = method.checks.iter().any(|check| matches!(check, Check::Uses { .. }));
    let uses = has_uses.then(|| quote!(let mut watched = Uses::default();));
    let (checks, kept) = (
        method.checks.iter().map(|own| check(site, own)),
        method.kept.iter().map(|own| keep(site, own)),
    );
    let converted = params().filter_map(|(param, take)| convert(site, param, take));
    let (mutable, start) =
        ((!method.kept.is_empty() || takes_list(site)).then(|| quote!(mut)), start(site));
    quote! {
        let #mutable call = #start;
        #(#admitted)*
        #uses
        #(#checks)*
        #(#kept)*
        #(#converted)*
    }
}

fn takes_list(site: &MethodAndForm<'_, '_>) -> bool {
    site.method.takes.iter().any(|take| matches!(take, MethodParameter::List(_)))
}

fn start(site: &MethodAndForm<'_, '_>) -> TokenStream {
    let command = site.command.name;
    let named = |id: Id<'_>| (site.label(id), site.variable(id));
    match site.method.source {
        Source::Receiver { .. } | Source::Parent => quote!(Checked::new(#command, &self.0)),
        Source::Object(id) => {
            let object = site.variable(id);
            quote!(Checked::new(#command, &#object.0))
        }
        Source::FirstOf(id) => {
            let (label, objects) = named(id);
            quote!(Checked::of_first(#command, #label, #objects.first().map(|object| &*object.0))?)
        }
        Source::Listed(id) => {
            let (label, list) = named(id);
            quote!(Checked::of_first(#command, #label, #list.first())?)
        }
    }
}

/// Arrays of objects are admitted last, when they turn into handles, unless a check looks at them before.
fn admit(
    site: &MethodAndForm<'_, '_>,
    param: &Param<'_>,
    take: &MethodParameter,
) -> Option<TokenStream> {
    let (id, label) = (param.id, &param.name);
    let is_source = site.method.is_receiver(id) || site.method.source == Source::Object(id);
    let is_hooked = site
        .method
        .checks
        .iter()
        .any(|check| matches!(check, Check::Hook { objects, .. } if objects.contains(&id)));
    match take {
        MethodParameter::Objects { .. } if !is_hooked => None,
        MethodParameter::Object { .. } | MethodParameter::Objects { .. } if !is_source => {
            Some(site.for_each(id, |object| quote!(call.admit(#label, &#object.0)?;)))
        }
        MethodParameter::List(_) => Some(quote!(call.admit_list(#label, #param)?;)),
        _ => None,
    }
}

fn check(site: &MethodAndForm<'_, '_>, check: &Check<'_>) -> TokenStream {
    let named = |id: Id<'_>| (site.label(id), site.variable(id));
    match *check {
        Check::InBytes(id) => {
            let (label, number) = named(id);
            quote!(let #number = call.bytes::<T>(#label, #number)?;)
        }
        Check::RowInBytes(id) => {
            let (label, numbers) = named(id);
            quote!(let #numbers = &call.row_in_bytes::<T>(#label, #numbers)?;)
        }
        Check::Bytes { buffer, offset, size } => {
            let is_of_pixels = matches!(size, Size::OfPixels { .. });
            let ((label, buffer), size) = (named(buffer), site.bytes(size));
            let packed = is_of_pixels.then(|| quote!(call.image_copy_buffer(#label, &#buffer.0)?;));
            let end = match offset.map(|offset| site.variable(offset)) {
                Some(offset) => quote!(#offset.checked_add(#size)),
                None => quote!(Some(#size)),
            };
            quote!(#packed call.within(#label, #buffer, #end)?;)
        }
        Check::Rectangle { buffer, origin, layout } => {
            let [(label, buffer), (_, origin), (_, region), (row_label, row), (slice_label, slice)] =
                [buffer, origin, layout.region, layout.row_pitch, layout.slice_pitch].map(named);
            quote! {
                let needed = call.end(#origin, #region, [(#row_label, #row), (#slice_label, #slice)])?;
                call.within(#label, #buffer, needed)?;
            }
        }
        Check::Pixels { image, origin, region } => {
            let [(label, image), (_, origin), (_, region)] = [image, origin, region].map(named);
            quote!(call.inside(#label, #image, #origin, #region)?;)
        }
        Check::PlainPixels(image) => {
            let (label, image) = named(image);
            quote!(call.plain_pixels(#label, #image)?;)
        }
        Check::OnHost(queue) => {
            let label = site.label(queue);
            site.for_each(queue, |queue| quote!(call.on_host(#label, #queue)?;))
        }
        Check::Disjoint { source, target } => {
            let [(_, source), (label, target)] = [source, target].map(named);
            quote!(call.disjoint(#source, #label, #target)?;)
        }
        Check::Uses { memory, is_written } => {
            let (label, access) =
                (site.label(memory), if is_written { quote!(Write) } else { quote!(Read) });
            site.for_each(
                memory,
                |object| quote!(watched.add(&call, #label, &#object.0, Access::#access)?;),
            )
        }
        Check::Runs(runner) => {
            let (launching, (label, runner)) = (site.launching(runner), named(runner));
            quote!(let #launching = Launching::new(&call, #label, &#runner.0)?;)
        }
        Check::Hook { ref function, ref objects } => {
            let each = objects.iter().map(|&id| {
                let objects = site.variable(id);
                match site.method.take(id) {
                    MethodParameter::Object { is_optional: false, .. } => {
                        quote!([&*#objects.0].into_iter())
                    }
                    _ => quote!(#objects.iter().map(|object| &*object.0)),
                }
            });
            let (label, all) =
                (site.label(objects[0]), each.reduce(|all, next| quote!(#all.chain(#next))));
            quote!(let kept = #function(&call, #label, #all)?;)
        }
        Check::FillColor { image, color } => {
            let [(_, image), (label, color)] = [image, color].map(named);
            quote!(call.fill_color(#label, #image, #color)?;)
        }
        Check::KnownFlags(id) => {
            let (label, flags) = named(id);
            quote!(call.known_flags(#label, #flags)?;)
        }
        Check::Options(id) => {
            let (label, options) = named(id);
            quote!(call.options(#label, #options)?;)
        }
        Check::HeaderNames(id) => {
            let (label, names) = named(id);
            quote!(call.header_names(#label, #names)?;)
        }
        Check::ProgramKey => quote!(call.program_key("key", key.as_raw())?;),
        Check::QueueFlags(id) => {
            let flags = site.variable(id);
            quote!(let #flags = call.queue_flags(#flags);)
        }
        Check::QueueProperties(id) => {
            let list = site.variable(id);
            quote!(let #list = call.queue_properties(#list);)
        }
    }
}

fn keep(site: &MethodAndForm<'_, '_>, keep: &Keep<'_>) -> TokenStream {
    match *keep {
        Keep::Objects(id) => site.for_each(id, |object| quote!(call.kept.push(&#object.0);)),
        Keep::SameAs(id) => site.for_each(id, |object| quote!(call.kept.extend(&#object.0.kept);)),
        Keep::OriginOf(id) => {
            site.for_each(id, |object| quote!(#object.0.kept.origin.iter().for_each(|origin| call.kept.push(origin));))
        }
    }
}

/// Gives a parameter's name to what the wrapper takes in its place.
fn convert(
    site: &MethodAndForm<'_, '_>,
    param: &Param<'_>,
    take: &MethodParameter,
) -> Option<TokenStream> {
    let label = site.label(param.id);
    Some(match take {
        MethodParameter::Objects { wait_list: Some(WaitList::OfCommand), .. } => {
            quote!(let #param = call.wait_list(#label, #param)?;)
        }
        MethodParameter::Objects { wait_list: Some(WaitList::OfSemaphores), .. } => {
            quote!(let #param = call.semaphore_wait_list(#label, #param)?;)
        }
        MethodParameter::Objects { .. } => {
            let handles = site.handles(param.id);
            quote!(let #handles = call.admit_all(#label, #param.iter().map(|object| &*object.0))?;)
        }
        MethodParameter::Text { is_optional: false } => {
            quote!(let #param = call.text(#label, #param)?;)
        }
        MethodParameter::Text { .. } => {
            quote!(let #param = #param.map(|text| call.text(#label, text)).transpose()?;)
        }
        MethodParameter::Texts => quote!(let #param = call.texts(#label, #param)?;),
        MethodParameter::Pixels { is_written: true } => {
            quote!(let mut #param = Aligned::of_mut(#param);)
        }
        MethodParameter::Pixels { .. } => quote!(let #param = Aligned::of(#param);),
        MethodParameter::Event => quote!(let mut #param = sys::cl_event::NULL;),
        MethodParameter::Returned => quote!(let mut #param = Default::default();),
        _ => return None,
    })
}
