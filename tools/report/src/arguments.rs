//! A call's arguments as text or as JSON, by their roles.

use crate::{Form, Printer};
use clbind::layer::description::{Answer, Role};
use clbind_observe::{Call, Contents, Text, answer};

impl Printer<'_> {
    /// Each argument with its name, but for the place of the status.
    pub fn arguments(&mut self, call: &Call<'_>, mut write: impl FnMut(&mut Self, usize)) {
        let parameters = call.command.parameters.iter().enumerate();
        let shown = parameters.filter(|(_, parameter)| !matches!(parameter.role, Role::Status));
        for (count, (position, parameter)) in shown.enumerate() {
            self.key(parameter.name, count == 0, "=");
            write(self, position);
        }
    }

    pub fn argument(&mut self, call: &Call<'_>, position: usize) {
        let (parameter, word) = (&call.command.parameters[position], call.words[position]);
        let shape = parameter.shape;
        match (&call.contents[position], &parameter.role) {
            _ if !parameter.is_followed => self.scalar(shape, word),
            (Contents::Untaken, _) => self.address(word),
            (Contents::Text(own), _) => self.text(own),
            (Contents::Texts { first, count }, _) => {
                self.sequence(first, *count, |printer, (address, own)| match own {
                    Some(own) => printer.text(own),
                    None => printer.address(*address),
                });
            }
            (Contents::Elements { bytes, count }, role) => match role {
                Role::Reference { .. } | Role::Out { .. } | Role::CountRet { .. } => {
                    self.stored(shape, bytes)
                }
                Role::Data { .. } => self.untyped(bytes, *count),
                Role::Properties { .. } => self.properties(parameter.properties, shape, bytes),
                Role::Reply { .. } => self.reply(answer(parameter, call.words), bytes, *count),
                _ => self.array(shape, bytes, *count),
            },
        }
    }

    fn text(&mut self, text: &Text) {
        self.quoted(&text.bytes);
        if text.is_cut && self.form != Form::Json && self.out.ends_with('"') {
            self.out.push_str("..");
        }
    }

    /// A reply whose size does not fit its type is shown as bytes.
    fn reply(&mut self, answer: Option<&Answer>, bytes: &[u8], size: u64) {
        let Some(&Answer { shape, is_array, properties, .. }) = answer else {
            return self.untyped(bytes, size);
        };
        let one = shape.size as u64;
        match properties {
            _ if !is_array && size == one => self.stored(shape, bytes),
            _ if !is_array || size.checked_rem(one) != Some(0) => self.untyped(bytes, size),
            Some(keys) => self.properties(keys, shape, bytes),
            None => self.array(shape, bytes, size / one),
        }
    }
}
