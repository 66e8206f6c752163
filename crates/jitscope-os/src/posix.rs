//! Linux and macOS.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::fs::Metadata;
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// How much this user may still write to the folder's disk.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let (path, mut disk) =
        (CString::new(folder.as_os_str().as_bytes()).ok()?, MaybeUninit::uninit());
    // SAFETY: the path is a C string, and the call fills `disk` when it succeeds.
    let disk = unsafe {
        (libc::statvfs(path.as_ptr(), disk.as_mut_ptr()) == 0).then(|| disk.assume_init())
    }?;
    (u128::from(disk.f_bavail) * u128::from(disk.f_frsize)).try_into().ok()
}

/// The file's inode.
pub fn file_number(path: &Path) -> Option<u64> {
    Some(path.metadata().ok()?.ino())
}

/// Whether an open file no longer has a name.
pub fn was_removed(file: &Metadata) -> bool {
    file.nlink() == 0
}

/// Keeps the command from the terminal's Ctrl-C.
pub fn set_apart(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Becomes the command, and returns only if that cannot be started.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}
