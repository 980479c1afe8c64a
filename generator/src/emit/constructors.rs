//! The constructors that fill a table from a `Library`.

use super::{file::File, tokens::ident};
use crate::plan::module::{Command, Constructors, Module};
use proc_macro2::Literal;
use quote::quote;

pub fn constructors(file: &mut File, module: &Module<'_>, first: &Command<'_>) {
    file.verbatim(&match module.constructors {
        Constructors::Core if module.cuts.is_empty() => for_core("_", ""),
        Constructors::Core => for_core("version", ".up_to(version)"),
        Constructors::InLibrary => for_library(first.name),
        Constructors::Listed { .. } => for_extension(!module.cuts.is_empty()),
    });
    if !module.cuts.is_empty() {
        up_to(file, module);
    }
}

fn up_to(file: &mut File, module: &Module<'_>) {
    let cuts = module.cuts.iter().map(|(version, names)| {
        let names = names.iter().map(|name| ident(name));
        let [major, minor] = [version.major, version.minor].map(Literal::u16_unsuffixed);
        quote! { if version < [#major, #minor] { #(self.raw.#names = None;)* } }
    });
    file.code(quote! {
        /// Leaves out what `version` lacks. A loader exports it all the same.
        #[inline]
        pub(crate) fn up_to(mut self, version: [u32; 2]) -> Self { #(#cuts)* self }
    });
}

fn for_core(version: &str, cut: &str) -> String {
    format!(
        "\
/// Fills the table for `platform`, without the functions that are newer than the version
/// that it reports.
///
/// # Safety
///
/// `platform` must be a platform of `library`.
#[inline]
pub unsafe fn for_platform(
    library: &Library,
    platform: sys::cl_platform_id,
) -> Result<Self> {{
    let {version} = unsafe {{ Owner::Platform(platform).version(library) }}?;
    Ok(Self::new(library){cut})
}}
/// Fills the table for the platform of `device`, without the functions that are newer than
/// the version of either.
///
/// # Safety
///
/// `device` must be a live device of `library`.
#[inline]
pub unsafe fn for_device(
    library: &Library,
    device: sys::cl_device_id,
) -> Result<Self> {{
    let {version} = unsafe {{ Owner::Device(device).version(library) }}?;
    let platform = unsafe {{ platform_of(library, device) }}?;
    Ok(unsafe {{ Self::for_platform(library, platform) }}?{cut})
}}
/// Fills the table with all that `library` exports, whatever its drivers have.
///
/// Use it to list platforms and devices, and then take a table from
/// [`for_platform`](Self::for_platform) or [`for_device`](Self::for_device).
#[inline]
pub fn new(library: &Library) -> Self {{
    unsafe {{ Self::load(|name| library.symbol(name)) }}
}}"
    )
}

fn for_library(first: &str) -> String {
    format!(
        "\
/// Fills the table, if `library` itself implements the extension. No platform lists it.
#[inline]
pub fn for_library(library: &Library) -> Result<Self> {{
    let functions = unsafe {{ Self::load(|name| library.own_symbol(name)) }};
    let call = Call({first:?});
    call.function(functions.raw.{first})?;
    Ok(functions)
}}"
    )
}

fn for_extension(is_cut: bool) -> String {
    let [on_device, on_platform] = ["device", "platform"].map(|owner| match is_cut {
        true => format!(
            "let platform = unsafe {{ EXTENSION.of_{owner}(library, {owner}) }}?;
    Ok(Self::up_to(unsafe {{ platform.table(Raw::NAMES) }}, platform.version))"
        ),
        false => format!("unsafe {{ EXTENSION.{owner}_table(library, {owner}, Raw::NAMES) }}"),
    });
    format!(
        "\
/// Fills the table for the platform of `device`, after [`Extension::check_device`].
///
/// # Safety
///
/// `device` must be a live device of `library`.
#[inline]
pub unsafe fn for_device(
    library: &Library,
    device: sys::cl_device_id,
) -> Result<Self> {{
    {on_device}
}}
/// Fills the table for `platform`, after [`Extension::check_platform`].
///
/// # Safety
///
/// `platform` must be a platform of `library`.
#[inline]
pub unsafe fn for_platform(
    library: &Library,
    platform: sys::cl_platform_id,
) -> Result<Self> {{
    {on_platform}
}}"
    )
}
