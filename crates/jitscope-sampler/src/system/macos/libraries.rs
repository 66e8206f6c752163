//! The code of each image that dyld has loaded.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_char, c_ulong, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::system::Mapping;

unsafe extern "C" {
    safe fn _dyld_image_count() -> u32;
    safe fn _dyld_get_image_header(index: u32) -> *const c_void;
    safe fn _dyld_get_image_name(index: u32) -> *const c_char;
    fn getsectiondata(
        header: *const c_void,
        segment: *const c_char,
        section: *const c_char,
        size: *mut c_ulong,
    ) -> *const u8;
}

/// Empty if nothing has been loaded since the call that set `loads`.
pub(crate) fn loaded_libraries(loads: &mut u64) -> Vec<Mapping> {
    let count = _dyld_image_count();
    let latest = _dyld_get_image_header(count.saturating_sub(1)).addr() as u64 + u64::from(count);
    let is_new = std::mem::replace(loads, latest) != latest;
    (0..count).take_while(|_| is_new).filter_map(image).collect()
}

fn image(index: u32) -> Option<Mapping> {
    let (header, name) = (_dyld_get_image_header(index), _dyld_get_image_name(index));
    if header.is_null() || name.is_null() {
        return None;
    }
    let mut size = 0;
    // SAFETY: dyld gave the header of a loaded image, and its name as a C string.
    let (start, name) = unsafe {
        let start = getsectiondata(header, c"__TEXT".as_ptr(), c"__text".as_ptr(), &mut size);
        (start.addr() as u64, Path::new(OsStr::from_bytes(CStr::from_ptr(name).to_bytes())))
    };
    // The system's own libraries are in dyld's cache, and are no files.
    let in_cache = format!("[{}]", name.file_name()?.display());
    let path = name.canonicalize().unwrap_or_else(|_| in_cache.into());
    (start != 0).then_some(Mapping { start, end: start + size, path })
}
