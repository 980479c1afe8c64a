//! Works out which duties are left to the caller of a method. The method is safe exactly if there is none.

use super::{
    method::{Check, Method, MethodDuty, MethodParameter, Output, TableSource},
    missing_effects,
    parameters::WrapperFacts,
};
use crate::{
    plan::wrapper::{self, FormKind, HostMemory, Pass},
    support::owned::{PROGRAM, UNHOOKED_DUTY},
};
use clbind_registry::api::{Hook, Proof};

impl<'a> WrapperFacts<'_, 'a> {
    pub fn duties(&self, method: &Method<'a>, are_ranges_checked: bool) -> Vec<MethodDuty<'a>> {
        let of_wrapper = self.form.duties.iter();
        let mut duties: Vec<_> = of_wrapper
            .filter_map(|duty| self.remaining(duty, method, are_ranges_checked))
            .collect();
        let has_contents = matches!(
            self.form.kind,
            FormKind::Host { memory: HostMemory::Buffer | HostMemory::Image { .. }, .. }
        );
        if self.makes_memory() && !has_contents && !self.makes_pipe() {
            duties.push(MethodDuty::Unwritten);
        }
        let is_tracked = |id| {
            let mut checks = method.checks.iter();
            checks.any(|check| matches!(check, Check::Uses { memory, .. } if *memory == id))
        };
        let used = self.used_memory(&method.parameters).into_iter().map(|(id, _)| id);
        let untracked = used.filter(|id| !is_tracked(*id));
        duties
            .extend(self.launched_objects().into_iter().chain(untracked).map(MethodDuty::Unmapped));
        if self.closure.is_some() && !self.objects_of(PROGRAM).is_empty() {
            duties.push(MethodDuty::Stated(UNHOOKED_DUTY));
        }
        if missing_effects::restriction(self.model, self.command, self.call).is_some() {
            duties.push(MethodDuty::Stated(missing_effects::DUTY));
        }
        duties
    }

    /// What is left of one of the wrapper's duties after the method's types and checks.
    fn remaining(
        &self,
        duty: &wrapper::Duty<'a>,
        method: &Method<'a>,
        are_ranges_checked: bool,
    ) -> Option<MethodDuty<'a>> {
        use wrapper::Duty as Of;
        let is_discharged = |name: &str| {
            self.model
                .proof(name)
                .is_some_and(|proof| self.proves(proof, method, are_ranges_checked))
        };
        match duty {
            Of::LiveHandles(ids) => {
                let raw: Vec<_> =
                    ids.iter().copied().filter(|id| self.owning(*id).is_none()).collect();
                (!raw.is_empty()).then_some(MethodDuty::RawHandles(raw))
            }
            // The tables of an object have only what all its devices have, and a setter has the duties of its key.
            Of::Version(_) | Of::DeviceHasExtension | Of::Properties(_) => None,
            Of::Callback { function, .. } => match method.parameter(*function) {
                MethodParameter::NoCallback => None,
                MethodParameter::Closure => Some(MethodDuty::Closure),
                _ => Some(MethodDuty::OfWrapper(duty.clone())),
            },
            &Of::Transfer { pointer, blocking, .. }
                if *method.parameter(pointer) == MethodParameter::Elements =>
            {
                Some(MethodDuty::Elements { pointer, blocking })
            }
            Of::Stated(stated) if stated.name.is_some_and(is_discharged) => None,
            Of::With { constants, texts } => {
                let is_listed = |name: &str| {
                    let mut keys = self.model.property_lists().iter().flat_map(|list| &list.keys);
                    keys.any(|property| property.key == name) && !self.is_query_key(name)
                };
                let left = constants.iter().filter(|name| !is_discharged(name) && !is_listed(name));
                let constants: Vec<&str> = left.copied().collect();
                (!constants.is_empty())
                    .then(|| MethodDuty::OfWrapper(Of::With { constants, texts: texts.clone() }))
            }
            _ => Some(MethodDuty::OfWrapper(duty.clone())),
        }
    }

    /// Whether this command is a query that takes the constant.
    fn is_query_key(&self, name: &str) -> bool {
        let mut key_types = self.call.parameters.iter().filter_map(|parameter| parameter.ty.name());
        key_types.any(|ty| self.catalog.query_keys.contains(&(name, ty)))
    }

    fn proves(&self, proof: Proof, method: &Method<'a>, are_ranges_checked: bool) -> bool {
        match proof {
            Proof::Always => true,
            Proof::Exclusive => matches!(method.source,
                TableSource::Receiver { id, is_mutable: true } if self.effects.exclusive == Some(id)),
            Proof::RunsKernel => !self.launched_objects().is_empty(),
            Proof::Ranges => are_ranges_checked,
            Proof::NoPointers => {
                let is_held =
                    |id| self.is_memory(id) || matches!(self.form[id].pass, Pass::Bytes { .. });
                self.ranges().next().is_some() && self.ranges().all(|range| is_held(range.memory))
            }
            Proof::NoHostPointer => {
                matches!(self.form.kind, FormKind::Blocking { .. } | FormKind::Host { .. })
            }
            Proof::HostSlice => self.makes_image_of_slice(),
            Proof::Allocation => matches!(method.outputs[..], [Output::Allocation { .. }]),
            Proof::SemaphoreState => {
                self.closure.is_none()
                    && matches!(
                        self.hook(),
                        Some((Hook::SignalsSemaphores | Hook::WaitsForSemaphores, _))
                    )
            }
        }
    }
}
