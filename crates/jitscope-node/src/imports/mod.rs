//! Replaces a function of the C library for one loaded file alone, in the table through which they call it.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod elf;
mod image;
#[cfg(target_os = "macos")]
mod mach_o;

use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicUsize, Ordering};

#[cfg(target_os = "linux")]
use elf::image_around;
use image::{WORD, page_of};
#[cfg(target_os = "macos")]
use mach_o::image_around;

use crate::loader;

/// `within` is any address in the file. That must have called the function already, so that the loader has filled in its address.
///
/// # Safety
///
/// `replacement` must be a function of the same type, which stays loaded.
pub(crate) unsafe fn replace(
    name: &CStr,
    replacement: *const (),
    within: usize,
) -> Result<(), String> {
    let original = loader::find(&[name])?.addr();
    let image = image_around(within);
    let addresses = image.data.iter().flat_map(|part| part.clone().step_by(WORD));
    let mut count = 0;
    for address in addresses {
        // SAFETY: the word is aligned, and lies in a loaded segment that can be read.
        let entry = unsafe { &*std::ptr::with_exposed_provenance::<AtomicUsize>(address) };
        if entry.load(Ordering::Relaxed) == original {
            let is_protected = image.protected.contains(&address);
            if !is_protected || protect(address, libc::PROT_READ | libc::PROT_WRITE) {
                entry.store(replacement.expose_provenance(), Ordering::Release);
                count += 1;
            }
            _ = is_protected && protect(address, libc::PROT_READ);
        }
    }
    if count > 0 { Ok(()) } else { Err(format!("Node does not import {}", name.to_string_lossy())) }
}

fn protect(address: usize, access: c_int) -> bool {
    let page = std::ptr::with_exposed_provenance_mut(page_of(address));
    // SAFETY: the page holds only the loader's data, and can be read before and after.
    unsafe { libc::mprotect(page, 1, access) == 0 }
}
