//! Tells perf where the dump is.

#![allow(unsafe_code)]

use std::fs::File;
use std::os::fd::AsRawFd;
use std::{io, ptr};

/// Maps the file as executable, which is all that `perf record` notices. The mapping stays, for a
/// perf that attaches later.
pub(super) fn announce(file: &File) -> io::Result<()> {
    let protection = libc::PROT_READ | libc::PROT_EXEC;
    // SAFETY: the kernel chooses a free address, and nothing ever reads the mapping.
    let address = unsafe {
        libc::mmap(ptr::null_mut(), 1, protection, libc::MAP_PRIVATE, file.as_raw_fd(), 0)
    };
    if address == libc::MAP_FAILED {
        let error = io::Error::last_os_error();
        let reason = format!("perf needs it mapped as executable, which failed: {error}");
        return Err(io::Error::new(error.kind(), reason));
    }
    Ok(())
}
