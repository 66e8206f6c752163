//! Where an ELF file keeps the addresses of its imports.

use std::ffi::{c_int, c_void};

use super::image::{Image, WORD, page_of};

pub(super) fn image_around(address: usize) -> Image {
    let mut search = (address, Image::default());
    // SAFETY: `visit` takes this pointer as such a pair, and only during the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}

unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
    // SAFETY: the loader passes a valid record with that many headers.
    let ((address, image), base, segments) = unsafe {
        let segments = std::slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
        (&mut *search.cast::<(usize, Image)>(), (*info).dlpi_addr as usize, segments)
    };
    let range = |segment: &libc::Elf64_Phdr| {
        let start = base + segment.p_vaddr as usize;
        start.next_multiple_of(WORD)..(start + segment.p_filesz as usize) / WORD * WORD
    };
    let of_type = |kind| segments.iter().filter(move |segment| segment.p_type == kind);
    if !of_type(libc::PT_LOAD).any(|segment| range(segment).contains(address)) {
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
