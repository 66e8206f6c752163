//! Counts that live in a file, so that they outlast the process however it ends.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::ptr::{NonNull, null_mut};

/// The mapped parts of one file, in order.
#[derive(Default)]
pub(super) struct Cells(Vec<NonNull<[f64]>>);

/// A count and the number after it, good for as long as the [`Cells`] that gave it.
#[derive(Clone, Copy)]
pub(super) struct Pair(pub NonNull<[f64; 2]>);

impl Cells {
    /// Adds `count` zeroes, which must fill whole pages.
    pub(super) fn grow(&mut self, path: &Path, count: usize) -> io::Result<NonNull<[f64]>> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let start = (self.0.iter().map(|part| part.len()).sum::<usize>() * size_of::<f64>()) as i64;
        let (descriptor, bytes) = (file.as_raw_fd(), count * size_of::<f64>());
        // A page with no room on the disk would end the program with SIGBUS.
        // SAFETY: the descriptor is open.
        match unsafe { libc::posix_fallocate(descriptor, start, bytes as i64) } {
            0 => {}
            code => return Err(io::Error::from_raw_os_error(code)),
        }
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel chooses the address, and the file reaches to the end of the range.
        let address =
            unsafe { libc::mmap(null_mut(), bytes, access, libc::MAP_SHARED, descriptor, start) };
        let first = NonNull::new(address.cast()).filter(|_| address != libc::MAP_FAILED);
        let part =
            NonNull::slice_from_raw_parts(first.ok_or_else(io::Error::last_os_error)?, count);
        self.0.push(part);
        Ok(part)
    }

    pub(super) fn pair(&self, mut number: usize) -> Option<Pair> {
        for part in &self.0 {
            if number + 1 < part.len() {
                // SAFETY: both cells lie within the part.
                return Some(Pair(unsafe { part.cast::<f64>().add(number) }.cast()));
            }
            number = number.checked_sub(part.len())?;
        }
        None
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        for part in &self.0 {
            // SAFETY: `grow` mapped it, and the thread's JavaScript has ended.
            unsafe { libc::munmap(part.as_ptr().cast(), part.len() * size_of::<f64>()) };
        }
    }
}
