//! Reads what C passes, and makes what C is passed.

use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{ptr, slice};

use jitscope::event::CodeAddr;

use crate::status::{Error, JITSCOPE_BAD_LENGTH, JITSCOPE_BAD_VALUE, Result, c_string};

/// Above any real array or code, and far below a negative number.
const MAX_BYTES: usize = i32::MAX as usize;
/// A struct that claims more was not initialised.
const MAX_STRUCT_BYTES: usize = 4096;

/// UTF-8 that ends in a zero byte. Other bytes become U+FFFD. Where text is optional, null is empty.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct JitscopeText(*const c_char);

/// Owns the texts of a struct that C is given.
#[derive(Default)]
pub(crate) struct Texts(Vec<CString>);

/// What callbacks are given, and how to let go of it.
pub(crate) struct Context {
    pub pointer: *mut c_void,
    pub release: Option<extern "C" fn(*mut c_void)>,
}

/// A struct that starts with its size.
///
/// # Safety
///
/// It is `repr(C)`, its first field is a `usize`, and all zeros is a value of it.
pub(crate) unsafe trait Growable: Copy {
    const NAME: &str;
    /// In the release that introduced it.
    const FIRST_SIZE: usize;

    fn empty() -> Self {
        let mut empty = MaybeUninit::<Self>::zeroed();
        // SAFETY: as the trait says.
        unsafe {
            empty.as_mut_ptr().cast::<usize>().write(size_of::<Self>());
            empty.assume_init()
        }
    }
}

macro_rules! growable {
    ($name:ident, first size $size:literal) => {
        // SAFETY: it holds only numbers, raw pointers and optional functions.
        unsafe impl $crate::foreign::Growable for $name {
            const NAME: &str = stringify!($name);
            const FIRST_SIZE: usize = $size;
        }
        const _: () =
            assert!(std::mem::offset_of!($name, size) == 0 && size_of::<$name>() >= $size);
    };
}
pub(crate) use growable;

/// Copies a struct of any release. Fields that the caller's lacks are zero.
///
/// # Safety
///
/// `pointer` is null, or points to as many bytes as its size says.
pub(crate) unsafe fn read<T: Growable>(pointer: *const T) -> Result<T> {
    // SAFETY: the same promise.
    unsafe { copy(pointer, size_at(pointer)?) }
}

/// # Safety
///
/// As for [`read`], with `count` structs.
pub(crate) unsafe fn read_all<T: Growable>(first: *const T, count: usize) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    // SAFETY: the same promise.
    unsafe {
        let size = size_at(first)?;
        check_length(count.saturating_mul(size), T::NAME)?;
        (0..count).map(|index| copy(first.byte_add(index * size), size)).collect()
    }
}

/// # Safety
///
/// `first` is null, or points to `count` items that outlive the result.
pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize, what: &str) -> Result<&'a [T]> {
    check_length(count.saturating_mul(size_of::<T>()), what)?;
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(Error::null(what)),
        // SAFETY: the same promise.
        _ => Ok(unsafe { slice::from_raw_parts(first, count) }),
    }
}

pub(crate) fn check_length(bytes: usize, what: &str) -> Result<u32> {
    let refuse = || Error::new(JITSCOPE_BAD_LENGTH, format_args!("{what} would be over 2 GiB"));
    (bytes <= MAX_BYTES).then_some(bytes as u32).ok_or_else(refuse)
}

pub(crate) fn required<T>(argument: Option<T>, what: &str) -> Result<T> {
    argument.ok_or_else(|| Error::null(what))
}

/// Puts a new handle in `place`, or null after a failure.
pub(crate) fn give<T>(
    place: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result {
    let place = required(place, "the place for the result")?.write(ptr::null_mut());
    *place = Box::into_raw(Box::new(make()?));
    Ok(())
}

pub(crate) fn address(pointer: *const c_void, what: &str) -> Result<CodeAddr> {
    required((!pointer.is_null()).then(|| pointer.into()), what)
}

pub(crate) fn pointer(address: CodeAddr) -> *const c_void {
    ptr::with_exposed_provenance(address.0 as usize)
}

unsafe fn size_at<T: Growable>(pointer: *const T) -> Result<usize> {
    // SAFETY: as for `read`.
    let size = *required(unsafe { pointer.cast::<usize>().as_ref() }, T::NAME)?;
    if !(T::FIRST_SIZE..=MAX_STRUCT_BYTES).contains(&size) {
        let message = format!("a {} has the size {size}; set it to its sizeof", T::NAME);
        return Err(Error::new(JITSCOPE_BAD_LENGTH, message));
    }
    Ok(size)
}

unsafe fn copy<T: Growable>(pointer: *const T, size: usize) -> Result<T> {
    let (mut value, known) = (T::empty(), size.min(size_of::<T>()));
    // SAFETY: as for `read`, and no more is written than `value` holds.
    let unknown = unsafe {
        ptr::copy_nonoverlapping(pointer.cast::<u8>(), (&raw mut value).cast(), known);
        slice::from_raw_parts(pointer.cast::<u8>().add(known), size - known)
    };
    if unknown.iter().any(|&byte| byte != 0) {
        let message = format!("a {} sets a field that only a later release knows", T::NAME);
        return Err(Error::new(JITSCOPE_BAD_VALUE, message));
    }
    Ok(value)
}

impl JitscopeText {
    pub(crate) fn optional(&self) -> Option<Cow<'_, str>> {
        self.as_c_str().map(CStr::to_string_lossy)
    }

    pub(crate) fn or_empty(&self) -> Cow<'_, str> {
        self.optional().unwrap_or_default()
    }

    pub(crate) fn required(&self, what: &str) -> Result<Cow<'_, str>> {
        required(self.optional(), what)
    }

    /// Keeps every byte.
    pub(crate) fn path(&self, what: &str) -> Result<&Path> {
        required(self.as_c_str(), what).map(|text| OsStr::from_bytes(text.to_bytes()).as_ref())
    }

    fn as_c_str(&self) -> Option<&CStr> {
        // SAFETY: one that is read has come from C during this call, so it is null or a C string.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }
}

impl Texts {
    pub(crate) fn keep(&mut self, text: &str) -> JitscopeText {
        JitscopeText(self.0.push_mut(c_string(text)).as_ptr())
    }
}

// SAFETY: the header says that callbacks are called on any thread, and on several at once.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            release(self.pointer);
        }
    }
}
