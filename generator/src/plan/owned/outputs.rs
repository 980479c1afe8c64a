//! Plans what a method makes of each value that its wrapper returns.

use super::{
    method::{Output, ReturnedObject},
    parameters::WrapperFacts,
    types::Ownership,
};
use crate::{
    plan::{
        module::Command,
        types::RustCode,
        wrapper::{Handle, Id, Pass, Returned},
    },
    support::owned::{CONTEXT, MEMORY, has_own_state},
};
use clbind_registry::{api::Role, c::Type};

impl<'a> WrapperFacts<'_, 'a> {
    /// An output for each value that the wrapper returns. `commands` are those of its module.
    pub fn outputs(&self, commands: &[Command<'a>]) -> Vec<Output<'a>> {
        let result = match self.form.outcome {
            Returned::Status | Returned::Nothing => None,
            Returned::Query { .. } => Some(Output::Answer),
            Returned::List { items, .. } if self.has_image_formats(items.memory) => {
                Some(Output::ImageFormats)
            }
            Returned::List { items, .. } => {
                Some(self.returned_object(Some(items.memory)).map_or(Output::Same, Output::Objects))
            }
            Returned::Reply(_) | Returned::Address => Some(Output::Same),
            Returned::Created { .. } | Returned::AlsoOnFailure { .. } | Returned::Allocation => {
                let object =
                    || self.memory().or_else(|| self.returned_object(None).map(Output::Object));
                Some(self.allocation(commands).or_else(object).unwrap_or(Output::Same))
            }
        };
        let written = self.form.outputs().map(|(param, _)| {
            let element = self.call[param.id].element.as_ref();
            let number = || self.catalog.number(self.model, param.id.name, element?);
            let is_one = element.is_some_and(|ty| self.model.is_handle(ty));
            let object =
                self.returned_object(Some(param.id)).filter(|_| is_one).map(Output::Object);
            object
                .or_else(|| Some(Output::Number(RustCode(number()?.name.clone()))))
                .unwrap_or(Output::Same)
        });
        result.into_iter().chain(written).collect()
    }

    /// The objects that come through the parameter `output`, or else as the result.
    fn returned_object(&self, output: Option<Id<'a>>) -> Option<ReturnedObject> {
        let returned = self.effects.gives.iter().find(|returned| returned.output == output)?;
        let owning = self.catalog.types.get(returned.handle)?;
        // An object that has one owner cannot be borrowed by a second.
        (returned.is_owned || owning.ownership == Ownership::Shared).then(|| ReturnedObject {
            ty: RustCode(owning.name.clone()),
            is_owned: returned.is_owned,
            has_own_state: has_own_state(owning.handle),
        })
    }

    pub fn makes_memory(&self) -> bool {
        self.effects.gives.iter().any(|returned| returned.handle == MEMORY && returned.is_owned)
    }

    /// The result, if it is a new memory object of a known kind.
    fn memory(&self) -> Option<Output<'a>> {
        let result = self.effects.gives.iter().find(|returned| returned.output.is_none());
        result.filter(|returned| returned.is_owned && returned.handle == MEMORY)?;
        let is_image =
            self.call.parameters.iter().any(|it| matches!(it.role, Role::HostImage { .. }));
        match self.new_buffer() {
            Some([_, size]) => self.size(size).map(Output::Buffer),
            None if is_image => Some(Output::Memory(RustCode("Image".into()))),
            None => self.makes_pipe().then(|| Output::Memory(RustCode("Pipe".into()))),
        }
    }

    /// The result, if it is memory of a context that a command of the same table frees at once.
    fn allocation(&self, commands: &[Command<'a>]) -> Option<Output<'a>> {
        let allocation = self.effects.allocates.as_ref()?;
        let first = self.owning(self.form.params.first()?.id)?;
        if !matches!(self.form[allocation.size].pass, Pass::Value) || first.handle != CONTEXT {
            return None;
        }
        let frees =
            |name: &str| commands.iter().position(|it| it.name == name && self.frees_at_once(it));
        let free = allocation.freed_by.iter().copied().find_map(frees)?;
        Some(Output::Allocation { size: allocation.size, free })
    }

    /// Whether `command` can free an allocation on drop: it takes a context and one pointer, and all else can be zero
    /// or empty.
    fn frees_at_once(&self, command: &Command<'a>) -> bool {
        let Some(form) = command.forms.iter().flatten().next() else { return false };
        let is_number =
            |ty: &Type| ty.name().and_then(|name| self.model.registry().primitive(name)).is_some();
        let mut pointers = 0;
        let mut params = form.params.iter().zip(&command.signature.params);
        let is_plain = params.all(|(param, declared)| match param.pass {
            Pass::Handle(Handle::Required) => self.model.handle_name(&declared.ty) == Some(CONTEXT),
            Pass::Pointer { .. } => {
                pointers += 1;
                true
            }
            Pass::Value => is_number(&declared.ty),
            _ => matches!(param.pass, Pass::Properties { nonempty: false, .. }),
        });
        is_plain && pointers == 1 && matches!(form.outcome, Returned::Status | Returned::Nothing)
    }
}
