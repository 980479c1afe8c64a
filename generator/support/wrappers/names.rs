//! Prints a number as the names of its constants, and reads those back.

use core::fmt::{self, Write};

/// The constants that one kind of number can be. Of two with one value, the first is printed.
pub struct Group {
    pub is_bits: bool,
    pub is_signed: bool,
    pub members: &'static [(i128, &'static str)],
}

/// A value that prints by name, without allocating.
///
/// Bits are joined by ` | `. What has no name prints as a number: in decimal if its type is signed, and
/// otherwise in hexadecimal.
#[derive(Clone, Copy)]
pub struct Name {
    pub(crate) group: &'static Group,
    pub(crate) value: i128,
}

impl Name {
    /// The name of the one constant that has the whole value, if there is one.
    #[inline]
    pub fn as_str(self) -> Option<&'static str> {
        self.group.members.iter().find(|member| member.0 == self.value).map(|member| member.1)
    }

    /// Whether the value has a name or, if it is made of bits, whether each of them has.
    #[inline]
    pub fn is_known(self) -> bool {
        let named_bits =
            || self.group.members.iter().map(|member| member.0).filter(|bit| bit.count_ones() == 1);
        self.as_str().is_some()
            || (self.group.is_bits && named_bits().fold(self.value, |rest, bit| rest & !bit) == 0)
    }

    #[inline]
    fn write(self, out: &mut dyn Write) -> fmt::Result {
        if let Some(name) = self.as_str() {
            return out.write_str(name);
        }
        let (mut rest, mut separator) = (self.value, "");
        let is_set = |bit: &i128| self.group.is_bits && self.value > 0 && self.value & bit != 0;
        for bit in (0..64).map(|position| 1 << position).filter(is_set) {
            if let Some(name) = (Self { value: bit, ..self }).as_str() {
                write!(out, "{separator}{name}")?;
                (rest, separator) = (rest ^ bit, " | ");
            }
        }
        match rest {
            0 if self.value != 0 => Ok(()),
            _ if rest == 0 || self.group.is_signed => write!(out, "{separator}{rest}"),
            _ => write!(out, "{separator}{rest:#x}"),
        }
    }
}

/// A writer that only counts bytes, so that a `Name` can be padded without allocating.
struct ByteCounter(usize);

impl Write for ByteCounter {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

impl fmt::Display for Name {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut length = ByteCounter(0);
        self.write(&mut length)?;
        let (room, fill) = (f.width().unwrap_or(0).saturating_sub(length.0), f.fill());
        let before = match f.align() {
            Some(fmt::Alignment::Right) => room,
            Some(fmt::Alignment::Center) => room / 2,
            _ => 0,
        };
        (0..before).try_for_each(|_| f.write_char(fill))?;
        self.write(f)?;
        (before..room).try_for_each(|_| f.write_char(fill))
    }
}

impl fmt::Debug for Name {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Group {
    pub fn parse<T: TryFrom<i128>>(&self, text: &str) -> Option<T> {
        let part = |text: &str| {
            let text = text.trim();
            let named = self.members.iter().find(|member| member.1 == text).map(|member| member.0);
            named.or_else(|| match text.strip_prefix("0x") {
                Some(digits) => i128::from_str_radix(digits, 16).ok(),
                None => text.parse().ok(),
            })
        };
        let value = match self.is_bits {
            true => text.split('|').try_fold(0, |all, text| Some(all | part(text)?)),
            false => part(text),
        };
        value?.try_into().ok()
    }
}
