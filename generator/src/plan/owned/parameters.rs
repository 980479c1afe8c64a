//! Plans how a method takes each of its wrapper's parameters.

use super::{
    method::{MethodParameter, WaitList},
    types::{OwningType, TypeCatalog},
};
use crate::{
    plan::{
        closures::ClosureForm,
        types::{RustCode, TypeMapper},
        wrapper::{
            Form, FormKind, Handle, HostMemory, Id, Param, Pass, RegionUnit, TransferRegion,
        },
    },
    support::owned::{EVENT, IMAGE_FORMAT, MEMORY, SEMAPHORE},
};
use clbind_registry::{
    Model,
    api::{Call, Effects, Extent, OwnedParameter, Range, Role},
};

/// One wrapper and all that is known of its command, from which a method is planned.
pub struct WrapperFacts<'p, 'a> {
    pub model: &'a Model,
    pub catalog: &'p TypeCatalog<'a>,
    pub command: &'a str,
    pub call: &'p Call<'a>,
    pub effects: &'p Effects<'a>,
    pub form: &'p Form<'a>,
    pub closure: Option<&'p ClosureForm<'a>>,
}

impl<'p, 'a> WrapperFacts<'p, 'a> {
    /// The owning type of a parameter, or of its elements.
    pub fn owning(&self, id: Id<'_>) -> Option<&'p OwningType<'a>> {
        let parameter = &self.call[id];
        match self.form[id].pass {
            Pass::Handle(_) => self.catalog.owning(self.model, parameter.ty),
            Pass::Slice { written: false, optional: false, .. } => {
                self.catalog.owning(self.model, parameter.element.as_ref()?)
            }
            _ => None,
        }
    }

    /// Whether the overlay's `[owned.parameters]` gives the parameter `id` this mark.
    pub fn is_marked(&self, id: Id<'_>, mark: OwnedParameter) -> bool {
        self.model.owned_parameter(self.command, id.position) == Some(mark)
    }

    pub fn makes_pipe(&self) -> bool {
        self.model.owned_command(self.command).is_some_and(|special| special.makes_pipe)
    }

    /// Whether the parameter points to image formats.
    pub fn has_image_formats(&self, id: Id<'_>) -> bool {
        self.call[id].element.as_ref().and_then(|ty| ty.name()) == Some(IMAGE_FORMAT)
    }

    pub fn is_memory(&self, id: Id<'_>) -> bool {
        self.owning(id).is_some_and(|owning| owning.handle == MEMORY)
    }

    /// Whether it is one object of an owning type that must be given.
    pub fn is_one_object(&self, id: Id<'_>) -> bool {
        self.owning(id).is_some() && matches!(self.form[id].pass, Pass::Handle(Handle::Required))
    }

    pub fn is_one_memory(&self, id: Id<'_>) -> bool {
        self.is_memory(id) && self.is_one_object(id)
    }

    /// All memory that the command reads, writes, moves or maps.
    pub fn ranges(&self) -> impl Iterator<Item = &'p Range<'a>> + use<'p, 'a> {
        let Effects { reads, writes, uses, maps, .. } = self.effects;
        reads.iter().chain(writes).chain(uses).chain(maps.iter().map(|mapping| &mapping.range))
    }

    /// How the command counts within the memory object `id`, which tells a buffer from an image.
    fn extent(&self, id: Id<'_>) -> Option<Extent<'a>> {
        let range = self.ranges().find(|range| range.memory.position == id.position);
        Some(range.filter(|_| self.is_one_memory(id))?.extent)
    }

    pub fn is_buffer(&self, id: Id<'_>) -> bool {
        matches!(
            self.extent(id),
            Some(Extent::Bytes { .. } | Extent::Rectangle { .. } | Extent::PackedPixels { .. })
        )
    }

    pub fn is_image(&self, id: Id<'_>) -> bool {
        matches!(self.extent(id), Some(Extent::Pixels { .. }))
    }

    /// The host memory of the buffer that it creates, and the parameter for its size.
    pub fn new_buffer(&self) -> Option<[Id<'a>; 2]> {
        self.call.parameters.iter().find_map(|parameter| match parameter.role {
            Role::HostBuffer { count, .. } => Some([parameter.id, count]),
            _ => None,
        })
    }

    pub fn is_typed(&self) -> bool {
        self.new_buffer().is_some() || self.form.params.iter().any(|param| self.is_buffer(param.id))
    }

    /// How the method takes `param`, or `None` if that is a kind of property list that has no builder.
    pub fn method_parameter(&self, param: &Param<'a>) -> Option<MethodParameter> {
        let (id, parameter) = (param.id, &self.call[param.id]);
        if let Some(method_param) = self.closure.and_then(|closure| of_closure(closure, id)) {
            return Some(method_param);
        }
        let is_transferred = self.ranges().any(|range| range.memory == id);
        let is_host_memory = self.new_buffer().is_some_and(|[host, _]| host == id)
            || (is_transferred
                && matches!(parameter.role, Role::Bytes { .. } | Role::Rectangle { .. }));
        Some(match (&param.pass, self.owning(id)) {
            (Pass::Handle(handle), Some(owning)) => {
                let name = match () {
                    () if self.is_buffer(id) => "Buffer<T>",
                    () if self.is_image(id) => "Image",
                    () => &owning.name,
                };
                let is_optional = *handle == Handle::Optional;
                MethodParameter::Object { ty: RustCode(name.to_owned()), is_optional }
            }
            (_, Some(owning)) => MethodParameter::Objects {
                ty: RustCode(owning.name.clone()),
                handle: TypeMapper::outside_sys(self.model).named(owning.handle),
                wait_list: self.wait_list().filter(|_| owning.handle == EVENT),
            },
            (Pass::Value, _) if !matches!(parameter.role, Role::Key { .. }) => {
                let number = self.catalog.number(self.model, id.name, parameter.ty);
                number.map_or(MethodParameter::Same, |number| {
                    MethodParameter::Number(RustCode(number.name.clone()))
                })
            }
            (Pass::Reference { optional, .. }, _) if self.has_image_formats(id) => {
                MethodParameter::ImageFormat { is_optional: *optional }
            }
            (Pass::String { optional }, _) => MethodParameter::Text { is_optional: *optional },
            (Pass::Strings, _) => MethodParameter::Texts,
            (Pass::Properties { list, .. }, _) => {
                MethodParameter::List(RustCode(self.catalog.lists.get(list)?.clone()))
            }
            (Pass::Key { .. }, _) => MethodParameter::Key,
            (Pass::Bytes { .. } | Pass::Pointer { .. }, _) if is_host_memory && self.is_typed() => {
                MethodParameter::Elements
            }
            (Pass::Data { length: None }, _)
                if self.is_marked(id, OwnedParameter::Element) && self.is_typed() =>
            {
                MethodParameter::Elements
            }
            (
                Pass::Bytes {
                    written,
                    bound: Some(TransferRegion { unit: RegionUnit::Pixels { .. }, .. }),
                    ..
                },
                _,
            ) => MethodParameter::Pixels { is_written: *written },
            (Pass::Bytes { .. }, _) if self.makes_image_of_slice() => {
                MethodParameter::Pixels { is_written: false }
            }
            (Pass::Callback { required: None }, _) => MethodParameter::NoCallback,
            (Pass::Pointer { .. }, _) if self.is_data_of_optional_callback(id) => {
                MethodParameter::NoUserData
            }
            (Pass::OptionalOut { is_event: true, .. }, _) => MethodParameter::Event,
            (Pass::OptionalOut { .. }, _) if self.is_number_of_recording(id) => {
                MethodParameter::Returned
            }
            _ => MethodParameter::Same,
        })
    }

    /// The parameters with objects of the type `handle`.
    pub fn objects_of(&self, handle: &str) -> Vec<Id<'a>> {
        let is_it = |id: &Id<'a>| self.owning(*id).is_some_and(|owning| owning.handle == handle);
        self.form.params.iter().map(|param| param.id).filter(is_it).collect()
    }

    fn wait_list(&self) -> Option<WaitList> {
        let has_semaphores = !self.objects_of(SEMAPHORE).is_empty();
        self.effects.enqueues?;
        Some(if has_semaphores { WaitList::OfSemaphores } else { WaitList::OfCommand })
    }

    pub fn makes_image_of_slice(&self) -> bool {
        matches!(self.form.kind, FormKind::Host { memory: HostMemory::Image { .. }, .. })
    }

    fn is_data_of_optional_callback(&self, id: Id<'_>) -> bool {
        let Role::UserData { of, .. } = self.call[id].role else { return false };
        matches!(self.form[of].pass, Pass::Callback { required: None })
    }

    /// Whether it is the synchronisation point of a recorded command.
    fn is_number_of_recording(&self, id: Id<'_>) -> bool {
        let name = self.call[id].element.as_ref().and_then(|ty| ty.name());
        self.effects.records.is_some()
            && name.and_then(|name| self.model.registry().primitive(name)).is_some()
    }
}

fn of_closure(closure: &ClosureForm<'_>, id: Id<'_>) -> Option<MethodParameter> {
    if id == closure.callback {
        Some(MethodParameter::Closure)
    } else {
        closure.carries(id).then_some(MethodParameter::Omitted)
    }
}
