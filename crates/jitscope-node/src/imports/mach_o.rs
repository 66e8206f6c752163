//! Where a Mach-O file keeps the addresses of its imports.

use std::ffi::{CStr, c_char, c_ulong, c_void};
use std::mem::zeroed;

use super::image::Image;

unsafe extern "C" {
    fn getsectiondata(
        header: *const c_void,
        segment: *const c_char,
        section: *const c_char,
        size: *mut c_ulong,
    ) -> *const u8;
}

pub(super) fn image_around(address: usize) -> Image {
    // SAFETY: all zeros is a valid record, and `dladdr` only fills it in.
    let header = unsafe {
        let mut file: libc::Dl_info = zeroed();
        libc::dladdr(std::ptr::without_provenance(address), &mut file);
        file.dli_fbase
    };
    if header.is_null() {
        return Image::default();
    }
    let section = |segment: &CStr, name: &CStr| {
        let mut size = 0;
        // SAFETY: the header is that of a loaded file. A section that it lacks has the size zero.
        let start = unsafe { getsectiondata(header, segment.as_ptr(), name.as_ptr(), &mut size) };
        start.expose_provenance()..start.addr() + size as usize
    };
    let protected = section(c"__DATA_CONST", c"__got");
    let writable = [c"__la_symbol_ptr", c"__got"].map(|name| section(c"__DATA", name));
    Image { data: writable.into_iter().chain([protected.clone()]).collect(), protected }
}
