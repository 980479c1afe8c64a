//! The checks that every generated method makes of its objects, and how it takes ownership of new ones.

extern crate std;

use super::{
    error::{Reason, Result},
    numbers::{Flags, Group},
    object::{Category, HandleType, KeptAlive, Object},
};
use crate::{Problem, support::call::Call, sys};
use core::{ffi::c_void, iter, ops::Deref, ptr};
use std::{ffi::CString, sync::Arc, vec::Vec};

/// The handles that an array holds without allocating.
const INLINE_HANDLES: usize = 16;

/// An owning type that a method takes an array of.
pub(crate) trait Owning {
    fn object(&self) -> &Object;
}

/// The objects of an array.
pub(crate) fn objects<'a>(
    array: &'a [&'a impl Owning],
) -> impl ExactSizeIterator<Item = &'a Object> + Clone {
    array.iter().map(|owning| owning.object())
}

/// One call of a C function by a method of an owning type. Its methods check the arguments, and wrap new handles.
#[derive(Clone)]
pub(crate) struct Checked<'a> {
    pub command: &'static str,
    /// The object whose function tables serve the call. All others must be of its platform and its context.
    pub source: &'a Object,
    /// The objects that each new object must keep alive.
    pub kept: KeptAlive,
    /// Whether new objects are shared with another API.
    pub is_foreign: bool,
}

/// The handles of some objects, as the array that C takes. A short array does not allocate.
pub(crate) struct Handles {
    inline: [*mut c_void; INLINE_HANDLES],
    spilled: Vec<*mut c_void>,
    length: usize,
}

impl Deref for Handles {
    type Target = [*mut c_void];

    #[inline]
    fn deref(&self) -> &[*mut c_void] {
        self.inline.get(..self.length).unwrap_or(&self.spilled)
    }
}

impl<'a> Checked<'a> {
    #[inline]
    pub fn new(command: &'static str, source: &'a Object) -> Self {
        Self { command, source, kept: KeptAlive::default(), is_foreign: false }
    }

    /// A call whose only objects are in `argument`, which must then have one.
    #[inline]
    pub fn of_first(
        command: &'static str,
        argument: &'static str,
        first: Option<&'a Object>,
    ) -> Result<Self> {
        match first {
            Some(source) => Ok(Self::new(command, source)),
            None => Ok(Call(command).refuse(argument, Problem::Empty)?),
        }
    }

    #[inline]
    pub fn require(&self, holds: bool, argument: &'static str, reason: Reason) -> Result<()> {
        if holds { Ok(()) } else { reason.refuse(self.command, argument) }
    }

    /// Refuses an object of another platform or context.
    #[inline]
    pub fn admit(&self, argument: &'static str, object: &Object) -> Result<()> {
        let (own, other) = (&self.source.shared, &object.shared);
        if Arc::ptr_eq(own, other) {
            return Ok(());
        }
        let is_same_platform = own.capabilities.platform() == other.capabilities.platform();
        self.require(is_same_platform, argument, Reason::OtherPlatform)?;
        let belongs = match object.handle_type.category {
            _ if own.context.is_null() => true,
            Category::Device => {
                iter::successors(Some(object), |device| device.kept.origin.as_deref())
                    .any(|device| own.devices.contains(&sys::cl_device_id::from_raw(device.raw)))
            }
            _ => other.context.is_null() || other.context == own.context,
        };
        self.require(belongs, argument, Reason::OtherContext)
    }

    /// Calls `admit` for each of `objects`, and returns their handles.
    pub fn admit_all<'o>(
        &self,
        argument: &'static str,
        objects: impl ExactSizeIterator<Item = &'o Object>,
    ) -> Result<Handles> {
        let (inline, length) = ([ptr::null_mut(); INLINE_HANDLES], objects.len());
        let mut handles = Handles { inline, spilled: Vec::new(), length };
        for (position, object) in objects.enumerate() {
            self.admit(argument, object)?;
            match length <= INLINE_HANDLES {
                true => handles.inline[position] = object.raw,
                false => handles.spilled.push(object.raw),
            }
        }
        Ok(handles)
    }

    /// Refuses flags that have no name. A vendor's may bring a duty that nothing here checks.
    pub fn known_flags<G: Group>(&self, argument: &'static str, flags: Flags<G>) -> Result<()> {
        self.require(G::name(flags.as_raw()).is_known(), argument, Reason::UnknownFlags)
    }

    #[inline]
    pub fn text(&self, argument: &'static str, text: &str) -> Result<CString> {
        CString::new(text).or_else(|_| Reason::HasNul.refuse(self.command, argument))
    }

    #[inline]
    pub fn optional_text(
        &self,
        argument: &'static str,
        text: Option<&str>,
    ) -> Result<Option<CString>> {
        text.map(|text| self.text(argument, text)).transpose()
    }

    #[inline]
    pub fn texts(&self, argument: &'static str, texts: &[&str]) -> Result<Vec<CString>> {
        texts.iter().map(|text| self.text(argument, text)).collect()
    }

    /// Takes ownership of a new handle that belongs to the source's context.
    #[inline]
    pub fn adopt(self, handle_type: &'static HandleType, raw: *mut c_void) -> Object {
        let mut object = Object::new(handle_type, &self.source.shared, raw, self.kept);
        object.is_foreign = self.is_foreign;
        object
    }

    /// Takes ownership of a new handle of any type, which may need a `ContextState` of its own.
    ///
    /// The caller must ensure that `raw` is a live handle of this type from the source's library, and hands one
    /// reference over.
    #[inline]
    pub unsafe fn own(&self, handle_type: &'static HandleType, raw: *mut c_void) -> Result<Object> {
        let object = self.clone().adopt(handle_type, raw);
        // SAFETY: the caller ensures that the handle is live and of this type.
        unsafe { object.with_own_state() }
    }
}
