//! How a call tells of its failure.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// JITSCOPE_OK, or why a call failed. Later releases may add reasons.
pub type JitscopeStatus = i32;

/// The call did its work.
pub const JITSCOPE_OK: JitscopeStatus = 0;
/// A pointer that is needed is null.
pub const JITSCOPE_NULL_POINTER: JitscopeStatus = 1;
/// A struct's size, a count or a length cannot be right.
pub const JITSCOPE_BAD_LENGTH: JitscopeStatus = 2;
/// A value is not one that this release knows, or not fit for this call.
pub const JITSCOPE_BAD_VALUE: JitscopeStatus = 3;
/// A file, a listener or the system failed.
pub const JITSCOPE_FAILED: JitscopeStatus = 4;
/// jitscope has a bug. The call may have done part of its work.
pub const JITSCOPE_PANICKED: JitscopeStatus = 5;

pub(crate) struct Error {
    status: JitscopeStatus,
    message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Says why this thread's last failed call failed. The text lasts until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> JitscopeStatus {
    let _own_work = jitscope_core::internal::OwnWork::begin();
    let Err(error) = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref().copied()).unwrap_or_default();
        Err(Error::new(JITSCOPE_PANICKED, format_args!("jitscope panicked: {message}")))
    }) else {
        return JITSCOPE_OK;
    };
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&error.message)));
    error.status
}

/// The body of a function that frees a handle.
pub(crate) fn free<T>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// Text as C wants it. A NUL would end it early, so each becomes a space.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

impl Error {
    pub(crate) fn new(status: JitscopeStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn null(what: &str) -> Self {
        Self::new(JITSCOPE_NULL_POINTER, format_args!("{what} is null"))
    }

    pub(crate) fn unknown(what: &str, value: impl Display) -> Self {
        Self::new(JITSCOPE_BAD_VALUE, format_args!("{value} is no known {what}"))
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::new(JITSCOPE_FAILED, cause)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let is_callers = error.kind() == io::ErrorKind::InvalidInput;
        Self::new(if is_callers { JITSCOPE_BAD_VALUE } else { JITSCOPE_FAILED }, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("at {}", line!() > 0)), JITSCOPE_PANICKED);
        LAST_ERROR.with_borrow(|message| assert_eq!(&**message, c"jitscope panicked: at true"));
    }
}
