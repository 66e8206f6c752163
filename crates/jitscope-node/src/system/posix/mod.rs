//! What Linux and macOS share.

#![allow(unsafe_code)]

mod engine_files;

use std::ffi::{CStr, c_void};
use std::fs::{self, File};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

pub(crate) use engine_files::{guard_files, show_deopts};

pub(crate) type Descriptor = RawFd;

pub(crate) fn find_export(name: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

pub(crate) fn stay_loaded() {
    let mut library = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `library` when it succeeds, and `RTLD_NOLOAD` runs no code.
    unsafe {
        if libc::dladdr(stay_loaded as *const c_void, library.as_mut_ptr()) != 0 {
            let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
            libc::dlopen(library.assume_init().dli_fname, flags);
        }
    }
}

pub(crate) fn descriptor_of(file: &File) -> Descriptor {
    file.as_raw_fd()
}

/// # Safety
///
/// The descriptor must stay open for as long as the result is used.
pub(crate) unsafe fn borrow_file(descriptor: Descriptor) -> ManuallyDrop<File> {
    // SAFETY: it is open, and is never closed from here.
    ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) })
}

pub(crate) fn open_files() -> impl Iterator<Item = (Descriptor, PathBuf)> {
    fs::read_dir(super::DESCRIPTORS).into_iter().flatten().flatten().filter_map(|entry| {
        let descriptor = entry.file_name().to_str()?.parse().ok()?;
        Some((descriptor, super::path_of(descriptor)?))
    })
}

pub(crate) fn written_length(descriptor: Descriptor) -> Option<u64> {
    // SAFETY: asking for the position changes nothing, whatever the descriptor has become.
    unsafe { libc::lseek(descriptor, 0, libc::SEEK_CUR) }.try_into().ok()
}

pub(crate) fn read_part(file: &File, part: Range<u64>) -> Option<Vec<u8>> {
    let mut bytes = vec![0; part.end.checked_sub(part.start)? as usize];
    file.read_exact_at(&mut bytes, part.start).ok().map(|()| bytes)
}
