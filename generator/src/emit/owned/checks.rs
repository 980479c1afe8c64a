//! Writes the first half of a method: the checks and the conversions of its arguments.

use super::{body, method_and_form::MethodAndForm};
use crate::plan::{
    owned::method::{Check, Keep, Method, MethodParameter, Size, TableSource, WaitList},
    wrapper::{Id, Param},
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn statements(planned: &MethodAndForm<'_, '_>) -> TokenStream {
    let method = planned.method;
    let admitted =
        planned.params().filter_map(|(param, method_param)| admit(planned, param, method_param));
    let has_uses = method.checks.iter().any(|check| matches!(check, Check::Uses { .. }));
    let uses = has_uses
        .then(|| planned.local("uses"))
        .map(|uses| quote!(let mut #uses = Uses::default();));
    let checks = method.checks.iter().map(|own| check(planned, own));
    let kept = method.kept.iter().map(|own| keep(planned, own));
    let converted =
        planned.params().filter_map(|(param, method_param)| convert(planned, param, method_param));
    let has_list = method.parameters.iter().any(|taken| matches!(taken, MethodParameter::List(_)));
    let mutable = (!method.kept.is_empty() || has_list).then(|| quote!(mut));
    let start = start(planned);
    let interception = method.interceptor.as_ref().map(|function| {
        let (arguments, events) = (planned.plain_arguments(), body::wait_list(planned));
        quote!(if let Some(event) = #function(#(#arguments,)* &#events)? { return Ok(event); })
    });
    quote! {
        let #mutable call = #start;
        #(#admitted)*
        #uses
        #(#checks)*
        #interception
        #(#kept)*
        #(#converted)*
    }
}

fn start(planned: &MethodAndForm<'_, '_>) -> TokenStream {
    let command = planned.command.name;
    let named = |id: Id<'_>| (planned.label(id), planned.variable(id));
    match planned.method.source {
        TableSource::Receiver { .. } | TableSource::Parent => {
            quote!(Checked::new(#command, &self.0))
        }
        TableSource::Object(id) => {
            let object = planned.variable(id);
            quote!(Checked::new(#command, &#object.0))
        }
        TableSource::FirstOf(id) => {
            let (label, objects) = named(id);
            quote!(Checked::of_first(#command, #label, checked::objects(#objects).next())?)
        }
        TableSource::Listed(id) => {
            let (label, list) = named(id);
            quote!(Checked::of_first(#command, #label, #list.first())?)
        }
    }
}

/// The statement that checks that an object or a list belongs with the call's other objects. An array is checked later,
/// when it is turned into handles, unless a hook needs it first.
fn admit(
    planned: &MethodAndForm<'_, '_>,
    param: &Param<'_>,
    method_param: &MethodParameter,
) -> Option<TokenStream> {
    let (id, label) = (param.id, &param.name);
    let Method { source, checks, .. } = planned.method;
    let is_source = planned.method.is_receiver(id) || *source == TableSource::Object(id);
    let is_hooked = checks
        .iter()
        .any(|check| matches!(check, Check::Hook { objects, .. } if objects.contains(&id)));
    match method_param {
        MethodParameter::Objects { .. } if !is_hooked => None,
        MethodParameter::Object { .. } | MethodParameter::Objects { .. } if !is_source => {
            Some(planned.for_each(id, |object| quote!(call.admit(#label, &#object.0)?;)))
        }
        MethodParameter::List(_) => Some(quote!(call.admit_list(#label, #param)?;)),
        _ => None,
    }
}

fn check(planned: &MethodAndForm<'_, '_>, check: &Check<'_>) -> TokenStream {
    let named = |id: Id<'_>| (planned.label(id), planned.variable(id));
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
            let ((label, buffer), size) = (named(buffer), planned.bytes(size));
            let packed = is_of_pixels.then(|| quote!(call.image_copy_buffer(#label, &#buffer.0)?;));
            let end = match offset.map(|offset| planned.variable(offset)) {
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
            let label = planned.label(queue);
            planned.for_each(queue, |queue| quote!(call.on_host(#label, &#queue.0)?;))
        }
        Check::Disjoint { source, target } => {
            let [(_, source), (label, target)] = [source, target].map(named);
            quote!(call.disjoint(#source, #label, #target)?;)
        }
        Check::Uses { memory, is_written } => {
            let (label, uses) = (planned.label(memory), planned.local("uses"));
            let access = if is_written { quote!(Write) } else { quote!(Read) };
            let bytes = planned.method.checks.iter().find_map(|check| match *check {
                Check::Bytes { buffer, offset: Some(offset), size } if buffer == memory => {
                    let (offset, size) = (planned.variable(offset), planned.bytes(size));
                    Some(quote!(#offset..#offset + #size))
                }
                _ => None,
            });
            let bytes = bytes.unwrap_or(quote!(usage::WHOLE));
            planned.for_each(
                memory,
                |object| quote!(#uses.add(&call, #label, &#object.0, #bytes, Access::#access)?;),
            )
        }
        Check::Runs(launched) => {
            let (launching, (label, launched)) = (planned.launching(launched), named(launched));
            quote!(let #launching = Launching::new(&call, #label, &#launched.0)?;)
        }
        Check::Hook { ref function, ref objects, .. } => {
            let each = objects.iter().map(|&id| {
                let objects = planned.variable(id);
                match planned.method.parameter(id) {
                    MethodParameter::Object { is_optional: false, .. } => {
                        quote!([&*#objects.0].into_iter())
                    }
                    MethodParameter::Object { .. } => quote!(checked::objects(#objects.as_slice())),
                    _ => quote!(checked::objects(#objects)),
                }
            });
            let (label, hook) = (planned.label(objects[0]), planned.local("hook"));
            let all = each.reduce(|all, next| quote!(#all.chain(#next)));
            quote!(let #hook = #function(&call, #label, #all)?;)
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
            let flags = planned.variable(id);
            quote!(let #flags = call.queue_flags(#flags);)
        }
        Check::QueueProperties(id) => {
            let list = planned.variable(id);
            quote!(let #list = call.queue_properties(#list);)
        }
    }
}

fn keep(planned: &MethodAndForm<'_, '_>, keep: &Keep<'_>) -> TokenStream {
    match *keep {
        Keep::Objects(id) => planned.for_each(id, |object| quote!(call.kept.push(&#object.0);)),
        Keep::SameAs(id) => planned.for_each(id, |object| quote!(call.kept.extend(&#object.0.kept);)),
        Keep::OriginOf(id) => planned.for_each(id, |object| {
            quote!(#object.0.kept.origin.iter().for_each(|origin| call.kept.push(origin));)
        }),
    }
}

/// The statement that shadows a parameter with the value that the wrapper takes for it.
fn convert(
    planned: &MethodAndForm<'_, '_>,
    param: &Param<'_>,
    method_param: &MethodParameter,
) -> Option<TokenStream> {
    let label = planned.label(param.id);
    Some(match method_param {
        MethodParameter::Objects { wait_list: Some(WaitList::OfCommand), .. } => {
            quote!(let #param = call.wait_list(#label, &#param)?;)
        }
        MethodParameter::Objects { wait_list: Some(WaitList::OfSemaphores), .. } => {
            quote!(let #param = call.semaphore_wait_list(#label, &#param)?;)
        }
        MethodParameter::Objects { .. } => {
            let handles = planned.handles(param.id);
            quote!(let #handles = call.admit_all(#label, checked::objects(#param))?;)
        }
        MethodParameter::Text { is_optional: false } => {
            quote!(let #param = call.text(#label, #param)?;)
        }
        MethodParameter::Text { .. } => {
            quote!(let #param = call.optional_text(#label, #param)?;)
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
