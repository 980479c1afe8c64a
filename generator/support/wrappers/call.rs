//! The checks that wrappers make before and after they call the driver.

use super::error::{Error, Failure, Problem, Result};
use core::ffi::c_void;

/// One call of a C function, whose name goes into any error.
#[derive(Clone, Copy)]
pub struct Call(pub &'static str);

/// Cold, so that the compiler keeps the error's code out of the path of a successful call.
#[cold]
#[inline]
fn fail<T>(error: Error) -> Result<T> {
    Err(error)
}

impl Call {
    #[inline]
    pub fn refuse<T>(self, argument: &'static str, problem: Problem) -> Result<T> {
        fail(Error::InvalidArgument { command: self.0, argument, problem })
    }

    #[inline]
    pub fn bad_reply<T>(self, size: usize, expected: usize) -> Result<T> {
        fail(Error::ReplySize { command: self.0, size, expected })
    }

    #[inline]
    pub fn function<F>(self, function: Option<F>) -> Result<F> {
        match function {
            Some(function) => Ok(function),
            None => fail(Error::Missing { command: self.0 }),
        }
    }

    /// Returns the function if the table has it and none of the named `handles` is null.
    #[inline]
    pub fn function_for<F>(
        self,
        function: Option<F>,
        handles: &[(&'static str, *mut c_void)],
    ) -> Result<F> {
        let function = self.function(function)?;
        for (argument, handle) in handles {
            self.non_null(argument, *handle)?;
        }
        Ok(function)
    }

    #[inline]
    pub fn non_null<T>(self, argument: &'static str, pointer: *const T) -> Result<()> {
        if pointer.is_null() { self.refuse(argument, Problem::Null) } else { Ok(()) }
    }

    #[inline]
    pub fn count<N: TryFrom<usize>>(self, argument: &'static str, length: usize) -> Result<N> {
        match N::try_from(length) {
            Ok(count) => Ok(count),
            Err(_) => self.refuse(argument, Problem::TooLong),
        }
    }

    #[inline]
    pub fn nonzero_count<N: TryFrom<usize>>(
        self,
        argument: &'static str,
        length: usize,
    ) -> Result<N> {
        if length == 0 {
            self.refuse(argument, Problem::Empty)
        } else {
            self.count(argument, length)
        }
    }

    /// Checks an argument that shares its count with `other`, unless it is absent.
    #[inline]
    pub fn same_length(
        self,
        argument: &'static str,
        length: Option<usize>,
        other: &'static str,
        expected: usize,
    ) -> Result<()> {
        match length {
            Some(length) if length != expected => {
                self.refuse(argument, Problem::LengthMismatch { length, other, expected })
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn length_within(
        self,
        argument: &'static str,
        length: usize,
        min: usize,
        max: usize,
    ) -> Result<()> {
        if (min..=max).contains(&length) {
            Ok(())
        } else {
            self.refuse(argument, Problem::WrongLength { length, min, max })
        }
    }

    /// Checks that `size` bytes hold the `needed` ones, whose sum may have overflowed.
    #[inline]
    pub fn covers(self, argument: &'static str, size: usize, needed: Option<usize>) -> Result<()> {
        match needed {
            Some(needed) if needed <= size => Ok(()),
            _ => {
                let needed = needed.unwrap_or(usize::MAX);
                self.refuse(argument, Problem::TooSmall { size, needed })
            }
        }
    }

    #[inline]
    pub fn status(self, status: i32) -> Result<()> {
        if status == 0 { Ok(()) } else { fail(Error::Driver { command: self.0, status }) }
    }

    /// Checks a result for which null means failure.
    #[inline]
    pub fn created<T>(self, pointer: *mut T) -> Result<()> {
        if pointer.is_null() { fail(Error::NullResult { command: self.0 }) } else { Ok(()) }
    }

    /// Checks a call that returns a new `object`, which is `pointer`.
    #[inline]
    pub fn object<T>(self, status: i32, object: T, pointer: *mut c_void) -> Result<T> {
        self.status(status)?;
        self.created(pointer)?;
        Ok(object)
    }

    /// Checks a call that may return an `object` although it fails, as `clLinkProgram` does.
    #[inline]
    pub fn salvage<T: Copy>(
        self,
        status: i32,
        object: T,
        pointer: *mut c_void,
    ) -> Result<T, Failure<T>> {
        match self.object(status, object, pointer) {
            Ok(object) => Ok(object),
            Err(error) => Err(Failure { error, object: (!pointer.is_null()).then_some(object) }),
        }
    }
}
