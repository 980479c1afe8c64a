//! Finds the size of a struct or a typedef, without a launch.
//!
//! A copy of the program gets a kernel whose required work-group size is `sizeof` of the type, which a query then tells.

use super::source::Source;
use clbind::sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
use std::collections::{BTreeMap, BTreeSet};

/// The types that have been asked of one build, by their names.
#[derive(Default)]
pub struct TypeSizes(BTreeMap<String, Option<u64>>);

impl TypeSizes {
    /// Asks the compiler for those of `types` that are new. With several devices it does not, since they may differ.
    pub fn find<'a>(&mut self, source: &Source<'_>, types: impl Iterator<Item = &'a str>) {
        let is_name = |ty: &&str| ty.chars().all(|c| c.is_ascii_alphanumeric() || "_ ".contains(c));
        let new = BTreeSet::from_iter(types.filter(is_name).filter(|ty| !self.0.contains_key(*ty)));
        if new.is_empty() || source.devices.len() != 1 {
            return;
        }
        let probes = String::from_iter(new.iter().enumerate().map(|(index, ty)| probe(index, ty)));
        let sizes = source.build_copy(&probes, |kernel| {
            let key = CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
            source.driver.work_group(kernel, source.devices[0], key).words().first().copied()
        });
        for (index, ty) in new.into_iter().enumerate() {
            self.0.insert(
                ty.to_owned(),
                sizes.get(&probe_name(index)).copied().filter(|size| *size != 0),
            );
        }
    }

    /// The size of `ty`, if the compiler has told it.
    pub fn of(&self, ty: &str) -> Option<u64> {
        *self.0.get(ty)?
    }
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
