//! Turns the driver's reply to a query into what an owning type returns, with owning types in the place of handles.

use super::{error::Result, object::Object};
use crate::query::Reply;

/// What a query of an owning type can return: any [`Reply`], or owning types in the place of handles.
pub trait Answer: FromReply {}

impl<T: FromReply> Answer for T {}

/// The private half of `Answer`: how the value is made from the reply that the plain wrapper reads.
#[doc(hidden)]
pub trait FromReply: Sized {
    type Raw: Reply;

    /// The caller must ensure that `raw` is what the driver has answered to a query of `source`.
    unsafe fn from_reply(raw: Self::Raw, source: &Object) -> Result<Self>;
}

impl<T: Reply> FromReply for T {
    type Raw = T;

    /// The caller need not ensure anything, since the reply is passed on as it is.
    unsafe fn from_reply(raw: T, _: &Object) -> Result<T> {
        Ok(raw)
    }
}
