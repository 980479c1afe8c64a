//! Finds the size of a struct or a typedef, without a launch.
//!
//! A copy of the program gets a kernel whose required work-group size is `sizeof` of the type, which a query then tells.

use super::{
    attachments::{Attachment, Slot},
    locks::locked,
    source::Source,
};
use clbind::sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
};

/// The types that have been asked of a program, by the build's options and the type's name.
#[derive(Default)]
struct TypeSizes(Mutex<BTreeMap<(String, String), Option<u64>>>);

impl Attachment for TypeSizes {
    const SLOT: Slot = Slot::Shared;
}

/// The size of each of `types` that the compiler tells. With several devices there is none, since they may differ.
pub fn find<'a>(
    source: &Source<'_>,
    types: impl Iterator<Item = &'a str>,
) -> BTreeMap<String, u64> {
    let is_name = |ty: &&str| ty.chars().all(|c| c.is_ascii_alphanumeric() || "_ ".contains(c));
    let types = BTreeSet::from_iter(types.filter(is_name).filter(|_| source.devices.len() == 1));
    let mut known = locked(&TypeSizes::get_or_attach(source.program, TypeSizes::default).0);
    let key = |ty: &str| (source.options.clone(), ty.to_owned());
    let new = Vec::from_iter(types.iter().filter(|ty| !known.contains_key(&key(ty))));
    if !new.is_empty() {
        let probes = String::from_iter(new.iter().enumerate().map(|(index, ty)| probe(index, ty)));
        let sizes = source.build_copy(&probes, |kernel| {
            let key = CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
            source.driver.work_group(kernel, source.devices[0], key).words().first().copied()
        });
        for (index, ty) in new.into_iter().enumerate() {
            known.insert(key(ty), sizes.get(&probe_name(index)).copied().filter(|size| *size != 0));
        }
    }
    types.into_iter().filter_map(|ty| Some((ty.to_owned(), known[&key(ty)]?))).collect()
}

fn probe_name(index: usize) -> String {
    format!("clbind_size_{index}")
}

/// The kernel that tells the size of `ty`. A macro that the source defines later must not hide the type's name.
fn probe(index: usize, ty: &str) -> String {
    let (word, name) = (ty.rsplit(' ').next().unwrap_or(ty), probe_name(index));
    format!(
        "\n\n#undef {word}\n__kernel __attribute__((reqd_work_group_size(sizeof({ty}), 1, 1))) \
         void {name}(int clbind_unused) {{}}\n"
    )
}
