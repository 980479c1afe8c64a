//! Checks the effects that the overlay states for a command against its signature, and resolves the parameters that
//! they name.

use super::{call::Parameter, fitting::Fitting, ranges};
use crate::{
    Model,
    c::{Signature, StringResult},
    facts::{
        calling::Direction,
        effects::{
            Allocation, Blocking, Effects, Freeing, Mapping, Range, ReturnedHandle, Unmapping,
        },
        references::ParameterId,
        role::Role,
    },
    overlay::{EffectsEntry, RangeEntry, Shorthand},
};

/// The parameters that list what a command waits for, as Khronos always names them.
const WAIT_LISTS: [&str; 2] = ["event_wait_list", "sync_point_wait_list"];

impl Model {
    /// What the command `name` does to objects and memory, or `None` if there is no such command. An overlay entry that
    /// does not fit the command is ignored here, and listed by [`Self::all_unmatched`].
    pub fn effects(&self, name: &str) -> Option<Effects<'_>> {
        let (signature, roles) = (self.signature(name)?, self.roles(name));
        let is_query = roles.iter().any(|own| matches!(own.role, Role::Key { .. }));
        let (retains, releases) = self.counted_by(name, signature);
        let stated = match self.overlay.effects.get(name) {
            Some(entry) => self.fit_effects(name, &entry.value, &roles).ok(),
            None if retains.or(releases).is_some() || is_query => {
                let none = is_query.then_some("It only answers a query.");
                Some(Effects { is_stated: true, none, ..Effects::default() })
            }
            None => None,
        };
        let own = stated.unwrap_or_default();
        Some(Effects {
            retains: retains.or(own.retains),
            releases: releases.or(own.releases),
            ..own
        })
    }

    /// The object that `command` retains and the one that it releases, if the overlay names it as the `retain` or the
    /// `release` of a type of handle.
    fn counted_by<'a>(
        &self,
        command: &str,
        signature: &'a Signature,
    ) -> (Option<ParameterId<'a>>, Option<ParameterId<'a>>) {
        let Some(entry) =
            self.sole_handle(command).and_then(|handle| self.overlay.handles.get(handle))
        else {
            return (None, None);
        };
        let object = Some(ParameterId { position: 0, name: &signature.params[0].name });
        if entry.value.retain.as_deref() == Some(command) {
            (object, None)
        } else {
            (None, object.filter(|_| entry.value.release.as_deref() == Some(command)))
        }
    }

    /// Resolves `entry` against the signature of `command`. With `roles` it also checks that the entry says who owns
    /// each handle that the command writes.
    pub(crate) fn fit_effects<'a>(
        &'a self,
        command: &str,
        entry: &'a EffectsEntry,
        roles: &[Parameter<'a>],
    ) -> StringResult<Effects<'a>> {
        let signature = self.check_command(command)?;
        let fitter =
            EffectsFitter { fitting: Fitting::new(self, &signature.params), signature, roles };
        fitter.effects(entry)
    }
}

/// Resolves the parameter names in one command's effects, and checks their C types.
struct EffectsFitter<'a, 'r> {
    fitting: Fitting<'a>,
    signature: &'a Signature,
    roles: &'r [Parameter<'a>],
}

/// A parameter, or why the overlay's name for it does not fit.
type Id<'a> = StringResult<ParameterId<'a>>;

impl<'a> EffectsFitter<'a, '_> {
    fn effects(&self, entry: &'a EffectsEntry) -> StringResult<Effects<'a>> {
        let object =
            |name: &Option<String>| name.as_ref().map(|name| self.object(name)).transpose();
        let objects =
            |name: &Option<String>| name.as_ref().map(|name| self.objects(name)).transpose();
        let ranges = |entries: &[Shorthand<RangeEntry>]| -> StringResult<_> {
            entries.iter().map(|entry| self.range(&entry.0)).collect()
        };
        let (gives, copies) = (self.returned_handles(entry)?, object(&entry.copies)?);
        let is_creating = (!gives.is_empty() || entry.allocates.is_some()) && copies.is_none();
        let is_input = |id: &ParameterId<'a>| {
            self.objects(id.name).is_ok() && gives.iter().all(|given| given.output != Some(*id))
        };
        let first_object = self.fitting.ids().find(is_input).filter(|_| is_creating);
        let wait_list = self.fitting.ids().find(|id| WAIT_LISTS.contains(&id.name));
        let effects = Effects {
            is_stated: true,
            none: entry.none.as_deref(),
            retains: object(&entry.retains)?,
            releases: object(&entry.releases)?,
            origin: objects(&entry.origin)?.or(first_object),
            keeps: entry
                .keeps
                .iter()
                .map(|name| self.objects(name))
                .collect::<StringResult<_>>()?,
            exclusive: object(&entry.exclusive)?,
            allocates: self.allocation(entry)?,
            frees: self.freeing(entry)?,
            maps: self.mapping(entry)?,
            unmaps: self.unmapping(entry)?,
            enqueues: objects(&entry.enqueues)?,
            records: object(&entry.records)?,
            waits_for: objects(&entry.waits_for)?.or(wait_list),
            fence: entry.fence,
            flushes: entry.flushes,
            blocks: self.blocking(entry.blocks.as_deref())?,
            reads: ranges(&entry.reads)?,
            writes: ranges(&entry.writes)?,
            uses: ranges(&entry.uses)?,
            gives,
            copies,
        };
        let has_ranges = [&effects.reads, &effects.writes, &effects.uses].map(Vec::len) != [0; 3];
        match (effects.enqueues, effects.records) {
            (Some(_), Some(_)) => Err("a command either `enqueues` or `records`".into()),
            (None, None) if has_ranges || effects.fence.is_some() => {
                Err("ranges and `fence` are for a command that `enqueues` or `records`".into())
            }
            _ => Ok(effects),
        }
    }

    fn object(&self, name: &str) -> Id<'a> {
        let id = self.fitting.find(name)?;
        self.fitting.expect(id, self.fitting.model.is_handle(self.fitting.ty(id)), "a handle")
    }

    /// The type of the handles that a parameter points to.
    fn pointed_handle(&self, id: ParameterId<'a>) -> Option<&'a str> {
        self.fitting.model.handle_name(self.fitting.ty(id).pointee()?.0)
    }

    fn objects(&self, name: &str) -> Id<'a> {
        let id = self.fitting.find(name)?;
        let fits = self.pointed_handle(id).is_some() || self.object(name).is_ok();
        self.fitting.expect(id, fits, "a handle or an array of them")
    }

    fn address(&self, name: &str) -> Id<'a> {
        let id = self.fitting.find(name)?;
        self.fitting.pointer(id).map(|_| id)
    }

    fn callback(&self, name: &str) -> Id<'a> {
        let id = self.fitting.find(name)?;
        self.fitting.expect(id, self.fitting.model.is_callback(self.fitting.ty(id)), "a callback")
    }

    fn range(&self, entry: &RangeEntry) -> StringResult<Range<'a>> {
        ranges::fit(&self.fitting, self.roles, entry)
    }

    fn returned_handles(&self, entry: &EffectsEntry) -> StringResult<Vec<ReturnedHandle<'a>>> {
        let model = self.fitting.model;
        let result = model.handle_name(&self.signature.result);
        let mut handles: Vec<ReturnedHandle<'a>> = Vec::new();
        let owned = entry.owned.iter().map(|name| (name, true));
        for (name, is_owned) in owned.chain(entry.borrowed.iter().map(|name| (name, false))) {
            let output = (name != "result").then(|| self.fitting.find(name)).transpose()?;
            let handle = output.map_or(result, |id| {
                self.pointed_handle(id).filter(|_| self.fitting.filled(id).is_ok())
            });
            let handle = handle.ok_or_else(|| format!("`{name}` gives no handle"))?;
            if handles.iter().any(|given| given.output == output) {
                return Err(format!("`{name}` is listed twice"));
            } else if is_owned && model.retain_and_release(handle).is_none() {
                return Err(format!("`{name}` cannot be owned, since a `{handle}` has no release"));
            }
            handles.push(ReturnedHandle { output, handle, is_owned });
        }
        let outputs = self.roles.iter().filter(|own| own.direction == Direction::Out);
        let outputs = outputs.filter_map(|own| Some((Some(own.id), self.pointed_handle(own.id)?)));
        for (output, handle) in result.map(|handle| (None, handle)).into_iter().chain(outputs) {
            let name = output.map_or("result", |id| id.name);
            let is_owned = match name {
                _ if handles.iter().any(|given| given.output == output) => continue,
                _ if model.retain_and_release(handle).is_none() => false,
                // The specification says so once for all commands.
                "event" if entry.enqueues.is_some() => true,
                _ => return Err(format!("`{name}` must be listed as `owned` or as `borrowed`")),
            };
            handles.push(ReturnedHandle { output, handle, is_owned });
        }
        Ok(handles)
    }

    /// Checks that `command` has effects with the `field` that undoes ours, such as `frees` for an allocation.
    fn counterpart(
        &self,
        command: &str,
        field: &str,
        has: fn(&EffectsEntry) -> bool,
    ) -> StringResult<()> {
        let model = self.fitting.model;
        model.check_command(command)?;
        let entry = model.overlay.effects.get(command).filter(|entry| has(&entry.value));
        entry.map(drop).ok_or_else(|| format!("the effects of `{command}` have no `{field}`"))
    }

    fn allocation(&self, entry: &'a EffectsEntry) -> StringResult<Option<Allocation<'a>>> {
        let Some(stated) = &entry.allocates else { return Ok(None) };
        let result = self.fitting.model.registry().underlying(&self.signature.result);
        if result.pointee().is_none() || stated.freed_by.is_empty() {
            return Err(
                "`allocates` needs a pointer as the result, and a command in `freed_by`".into()
            );
        }
        for command in &stated.freed_by {
            self.counterpart(command, "frees", |other| other.frees.is_some())?;
        }
        let size = self.fitting.typed(&stated.size, "size_t")?;
        Ok(Some(Allocation {
            size,
            freed_by: stated.freed_by.iter().map(String::as_str).collect(),
        }))
    }

    fn freeing(&self, entry: &EffectsEntry) -> StringResult<Option<Freeing<'a>>> {
        let Some(stated) = &entry.frees else { return Ok(None) };
        let unless = stated.unless.as_ref().map(|name| self.callback(name)).transpose()?;
        let waits_for_users = stated.waits_for_users;
        Ok(Some(Freeing { pointer: self.address(&stated.pointer)?, unless, waits_for_users }))
    }

    fn mapping(&self, entry: &'a EffectsEntry) -> StringResult<Option<Mapping<'a>>> {
        let Some(stated) = &entry.maps else { return Ok(None) };
        self.counterpart(&stated.unmapped_by, "unmaps", |other| other.unmaps.is_some())?;
        Ok(Some(Mapping {
            range: self.range(&stated.range)?,
            flags: self.fitting.typed(&stated.flags, "uint64_t")?,
            unmapped_by: &stated.unmapped_by,
        }))
    }

    fn unmapping(&self, entry: &EffectsEntry) -> StringResult<Option<Unmapping<'a>>> {
        let Some(stated) = &entry.unmaps else { return Ok(None) };
        let memory = stated.memory.as_ref().map(|name| self.object(name)).transpose()?;
        Ok(Some(Unmapping { pointer: self.address(&stated.pointer)?, memory }))
    }

    fn blocking(&self, stated: Option<&str>) -> StringResult<Blocking<'a>> {
        let of_role = |own: &Parameter<'a>| match own.role {
            Role::Bytes { blocking, .. } => blocking,
            Role::Rectangle { blocking, .. } | Role::Pixels { blocking, .. } => Some(blocking),
            _ => None,
        };
        Ok(match stated {
            None => self
                .roles
                .iter()
                .find_map(of_role)
                .map_or(Blocking::Never, |flag| Blocking::If { flag }),
            Some("always") => Blocking::Always,
            Some("maybe") => Blocking::Maybe,
            Some(name) => match self.callback(name) {
                Ok(callback) => Blocking::Without { callback },
                Err(_) => Blocking::If { flag: self.fitting.typed(name, "cl_bool")? },
            },
        })
    }
}
