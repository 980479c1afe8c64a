//! Plans what a method checks before its call, and which objects it keeps alive. Both follow from the command's
//! effects.

use super::{
    method::{Check, Keep, MethodParameter, Size},
    parameters::WrapperFacts,
    types::Ownership,
};
use crate::{
    plan::{
        types::RustCode,
        wrapper::{Id, Param, Pass},
    },
    support::owned::{CONTEXT, PROGRAM, QUEUE, hook_function},
};
use clbind_registry::api::{Extent, Hook, Layout, OwnedParameter, Range, Role};

/// The checks that a method's offsets and sizes lie within its memory objects.
pub struct Ranges<'a> {
    pub checks: Vec<Check<'a>>,
    /// Whether the command has a range in a memory object, and every such range is checked.
    pub are_complete: bool,
}

impl<'a> WrapperFacts<'_, 'a> {
    fn is_size(&self, id: Id<'_>) -> bool {
        matches!(self.form[id].pass, Pass::Value) && self.call[id].ty.name() == Some("size_t")
    }

    fn is_triple(&self, id: Id<'_>) -> bool {
        matches!(self.form[id].pass, Pass::Array { length: 3, optional: false, .. })
    }

    fn is_origin(&self, id: Id<'_>) -> bool {
        self.is_triple(id) || matches!(self.form[id].pass, Pass::Padded { min: 3, .. })
    }

    fn is_layout(
        &self,
        origin: Id<'_>,
        Layout { region, row_pitch, slice_pitch, .. }: Layout<'_>,
    ) -> bool {
        self.is_triple(origin)
            && self.is_triple(region)
            && self.is_size(row_pitch)
            && self.is_size(slice_pitch)
    }

    /// Where the byte count in the parameter `id` comes from, if the method can tell.
    pub fn size(&self, id: Id<'a>) -> Option<Size<'a>> {
        match self.form[id].pass {
            Pass::SizeOf(slice) if matches!(self.form[slice].pass, Pass::Bytes { .. }) => {
                Some(Size::OfSlice(slice))
            }
            _ => self.is_size(id).then_some(Size::Value(id)),
        }
    }

    fn range(&self, &Range { memory, extent, .. }: &Range<'a>) -> Option<Check<'a>> {
        match extent {
            Extent::Bytes { offset, size, .. } if self.is_buffer(memory) => {
                let is_plain = offset.is_none_or(|offset| self.is_size(offset));
                is_plain.then_some(Check::Bytes { buffer: memory, offset, size: self.size(size)? })
            }
            Extent::Rectangle { origin, layout, .. } if self.is_buffer(memory) => self
                .is_layout(origin, layout)
                .then_some(Check::Rectangle { buffer: memory, origin, layout }),
            Extent::PackedPixels { image, offset, region, .. } if self.is_buffer(memory) => {
                let is_plain =
                    self.is_image(image) && self.is_size(offset) && self.is_triple(region);
                let size = Size::OfPixels { image, region };
                is_plain.then_some(Check::Bytes { buffer: memory, offset: Some(offset), size })
            }
            Extent::Pixels { origin, region, .. } if self.is_image(memory) => {
                let is_plain = self.is_origin(origin) && self.is_triple(region);
                is_plain.then_some(Check::Pixels { image: memory, origin, region })
            }
            Extent::Bytes { .. }
            | Extent::Rectangle { .. }
            | Extent::PackedPixels { .. }
            | Extent::Pixels { .. }
            | Extent::Whole
            | Extent::Indirect
            | Extent::Each { .. }
            | Extent::HostPixels { .. } => None,
        }
    }

    pub fn range_checks(&self, parameters: &[MethodParameter]) -> Ranges<'a> {
        let counted = || {
            self.ranges()
                .filter(|range| self.is_memory(range.memory) && range.extent != Extent::Whole)
        };
        let ranges: Vec<Check<'a>> = counted().filter_map(|range| self.range(range)).collect();
        let are_complete = !ranges.is_empty() && ranges.len() == counted().count();
        let mut checks = self.scalings(&ranges, parameters);
        checks.extend(ranges);
        let of_pixels = self.call.parameters.iter().filter_map(|parameter| match parameter.role {
            Role::Pixels { image, .. }
                if parameters[parameter.id.position] != MethodParameter::Same =>
            {
                Some(image)
            }
            _ => None,
        });
        checks.extend(of_pixels.filter(|image| self.is_image(*image)).map(Check::PlainPixels));
        let single = |ranges: &[Range<'a>]| -> Vec<Id<'a>> {
            let memory = ranges.iter().map(|range| range.memory);
            memory.filter(|memory| self.is_one_memory(*memory)).collect()
        };
        for source in single(&self.effects.reads) {
            let targets =
                single(&self.effects.writes).into_iter().filter(|target| *target != source);
            checks.extend(targets.map(|target| Check::Disjoint { source, target }));
        }
        Ranges { checks, are_complete }
    }

    /// The conversions from elements to bytes, one for each parameter that measures a buffer.
    fn scalings(&self, ranges: &[Check<'a>], parameters: &[MethodParameter]) -> Vec<Check<'a>> {
        let mut counting: Vec<Id<'a>> = Vec::new();
        let of_layout = |origin, layout: Layout<'a>| {
            [origin, layout.region, layout.row_pitch, layout.slice_pitch]
        };
        for check in ranges {
            match *check {
                Check::Bytes { offset, size: Size::Value(size), .. } => {
                    counting.extend(offset.into_iter().chain([size]))
                }
                Check::Bytes { offset, .. } => counting.extend(offset),
                Check::Rectangle { origin, layout, .. } => {
                    counting.extend(of_layout(origin, layout))
                }
                _ => {}
            }
        }
        for parameter in &self.call.parameters {
            if let Role::Rectangle { origin, layout, .. } = parameter.role
                && parameters[parameter.id.position] == MethodParameter::Elements
            {
                counting.extend(of_layout(origin, layout));
            }
        }
        counting.extend(self.new_buffer().map(|[_, size]| size).filter(|size| self.is_size(*size)));
        counting.sort();
        counting.dedup();
        let scaling =
            |id| if self.is_size(id) { Check::InBytes(id) } else { Check::RowInBytes(id) };
        counting.into_iter().map(scaling).collect()
    }

    /// The kernels and command buffers that the command runs or records.
    pub fn launched_objects(&self) -> Vec<Id<'a>> {
        let indirect = self.ranges().filter(|range| range.extent == Extent::Indirect);
        let ids = indirect.map(|range| range.memory);
        let mut launched: Vec<_> = ids.filter(|id| self.is_one_object(*id)).collect();
        launched.dedup();
        launched
    }

    /// The memory objects that an enqueued command may use, each with whether it may be written. Anything not stated to
    /// be only read counts as written. A map or an unmap has none, since that is the host's own use.
    pub fn used_memory(&self, parameters: &[MethodParameter]) -> Vec<(Id<'a>, bool)> {
        let effects = self.effects;
        let is_queued = effects.enqueues.is_some() || parameters.contains(&MethodParameter::Event);
        let is_in = |ranges: &[Range<'a>], id| ranges.iter().any(|range| range.memory == id);
        let memory = self.form.params.iter().map(|param| param.id).filter(|id| self.is_memory(*id));
        let used =
            memory.filter(|_| is_queued && effects.maps.is_none() && effects.unmaps.is_none());
        used.map(|id| (id, !is_in(&effects.reads, id) || is_in(&effects.writes, id))).collect()
    }

    /// The command's hook, with the parameters whose objects are passed to it.
    pub fn hook(&self) -> Option<(Hook, Vec<Id<'a>>)> {
        let stated = self.model.owned_command(self.command).and_then(|special| special.hook);
        let makes_program = self.effects.gives.iter().any(|returned| returned.handle == PROGRAM);
        let stated = stated.filter(|hook| *hook != Hook::CreatesFromSource || makes_program);
        let hooks = stated.into_iter().chain([Hook::UsesProgram]);
        hooks
            .map(|hook| (hook, self.objects_of(hook_function(hook).0)))
            .find(|(_, ids)| !ids.is_empty())
    }

    /// Whether it runs the compiler. Its options are then checked, and its errors get the compiler's log.
    pub fn is_building(&self) -> bool {
        let stated = self.model.owned_command(self.command).and_then(|special| special.hook);
        matches!(stated, Some(Hook::BuildsProgram | Hook::CompilesProgram | Hook::LinksProgram))
    }

    /// The checks of argument values that Rust's types do not rule out, such as malformed compiler options.
    pub fn value_checks(&self, parameters: &[MethodParameter]) -> Vec<Check<'a>> {
        let makes_queue = self.effects.gives.iter().any(|returned| returned.handle == QUEUE);
        let is_of_queue = |id| makes_queue && self.is_marked(id, OwnedParameter::QueueProperties);
        let is_building = self.is_building();
        let filled = self.effects.writes.first().map(|range| range.memory);
        let check = |(param, method_param): (&Param<'a>, &MethodParameter)| match method_param {
            MethodParameter::Number(_) if is_of_queue(param.id) => {
                Some(Check::QueueFlags(param.id))
            }
            MethodParameter::List(_) if is_of_queue(param.id) => {
                Some(Check::QueueProperties(param.id))
            }
            MethodParameter::Text { is_optional: true } if is_building => {
                Some(Check::Options(param.id))
            }
            MethodParameter::Texts if is_building => Some(Check::HeaderNames(param.id)),
            MethodParameter::Same if matches!(param.pass, Pass::PaddedData { .. }) => {
                let image = filled.filter(|id| self.is_image(*id))?;
                Some(Check::FillColor { image, color: param.id })
            }
            _ => None,
        };
        self.form.params.iter().zip(parameters).filter_map(check).collect()
    }

    /// The checks that the flags for new memory have only known bits. Only a safe method makes them.
    pub fn flag_checks(&self, parameters: &[MethodParameter]) -> Vec<Check<'a>> {
        let is_flags = |method_param: &MethodParameter| {
            let mut numbers = self.catalog.numbers.values();
            matches!(method_param, MethodParameter::Number(ty) if numbers.any(|it| it.is_bits && it.name == ty.0))
        };
        let makes_memory = self.makes_memory() || self.effects.allocates.is_some();
        let params = self.form.params.iter().zip(parameters);
        let flags = params.filter(|(_, method_param)| makes_memory && is_flags(method_param));
        flags.map(|(param, _)| Check::KnownFlags(param.id)).collect()
    }

    /// The checks of the state that its objects are in.
    pub fn usage_checks(&self, parameters: &[MethodParameter]) -> Vec<Check<'a>> {
        let is_query = self.call.parameters.iter().any(|it| matches!(it.role, Role::Key { .. }));
        let queues = self.objects_of(QUEUE).into_iter();
        let mut checks: Vec<_> = queues
            .filter(|id| !is_query && !self.is_marked(*id, OwnedParameter::DeviceQueue))
            .map(Check::OnHost)
            .collect();
        if parameters.contains(&MethodParameter::Event) {
            let used = self.used_memory(parameters).into_iter();
            checks.extend(used.map(|(memory, is_written)| Check::Uses { memory, is_written }));
            checks.extend(self.launched_objects().into_iter().map(Check::Runs));
        }
        let hook = self.hook().filter(|_| self.closure.is_none());
        let locks_program = matches!(hook, Some((Hook::LocksProgram, _)));
        if let Some((hook, objects)) = hook {
            let function = RustCode(hook_function(hook).1.into());
            let takes_result = hook == Hook::CreatesFromSource;
            checks.push(Check::Hook { function, takes_result, objects });
        }
        if locks_program && parameters.contains(&MethodParameter::Key) {
            checks.push(Check::ProgramKey);
        }
        checks
    }

    /// The objects that the command's event or new object must keep alive. An event keeps its queue, since a query of
    /// the event returns that. The context is not listed, since every object keeps it.
    pub fn kept(&self) -> Vec<Keep<'a>> {
        let effects = self.effects;
        let is_keepable = |id: &Id<'a>| {
            self.owning(*id)
                .is_some_and(|it| it.ownership == Ownership::Shared && it.handle != CONTEXT)
        };
        let is_one = |id: &Id<'a>| self.is_one_object(*id);
        let objects = effects.enqueues.iter().chain(&effects.keeps).copied().filter(is_keepable);
        let mut kept: Vec<_> = objects.map(Keep::Objects).collect();
        // A command buffer runs on its own queues unless it is given others.
        if effects.enqueues.is_some_and(|queues| !is_one(&queues)) {
            kept.extend(effects.origin.filter(is_one).map(Keep::OriginOf));
        }
        let recorded = self.launched_objects().into_iter().filter(|_| effects.records.is_some());
        kept.extend(effects.copies.filter(is_one).into_iter().chain(recorded).map(Keep::SameAs));
        kept
    }
}
