//! Replaces a function of the C library for Node and V8 alone, in the table through which they call it.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::loader;

const WORD: usize = size_of::<usize>();

#[derive(Default)]
struct Image {
    known_address: usize,
    /// The parts that the loader writes addresses into.
    data: Vec<Range<usize>>,
    /// The pages of those that it has since made read-only.
    protected: Range<usize>,
}

/// V8 must have called the function already, so that the loader has filled in its address.
///
/// # Safety
///
/// `replacement` must be a function of the same type, which stays loaded.
pub(crate) unsafe fn replace(name: &CStr, replacement: *const ()) -> Result<(), String> {
    let original = loader::find(&[name])?.addr();
    let mut image = Image { known_address: loader::address_in_v8()?, ..Image::default() };
    // SAFETY: `visit` takes this pointer as an `Image`, and only during the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut image).cast()) };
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

fn page_of(address: usize) -> usize {
    // SAFETY: it only reads a constant.
    address - address % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize
}

unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, image: *mut c_void) -> c_int {
    // SAFETY: the loader passes a valid record with that many headers.
    let (image, base, segments) = unsafe {
        let segments = std::slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
        (&mut *image.cast::<Image>(), (*info).dlpi_addr as usize, segments)
    };
    let range = |segment: &libc::Elf64_Phdr| {
        let start = base + segment.p_vaddr as usize;
        start.next_multiple_of(WORD)..(start + segment.p_filesz as usize) / WORD * WORD
    };
    let of_type = |kind| segments.iter().filter(move |segment| segment.p_type == kind);
    if !of_type(libc::PT_LOAD).any(|segment| range(segment).contains(&image.known_address)) {
        return 0;
    }
    let writable = of_type(libc::PT_LOAD).filter(|segment| segment.p_flags & libc::PF_W != 0);
    image.data = writable.map(range).collect();
    if let Some(segment) = of_type(libc::PT_GNU_RELRO).next() {
        let start = base + segment.p_vaddr as usize;
        image.protected = page_of(start)..page_of(start + segment.p_memsz as usize);
    }
    1
}
