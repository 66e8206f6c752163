//! The executable segments that the loader has mapped.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::system::Mapping;

const PAGE: u64 = 4096;

struct Scan<'s> {
    loads: &'s mut u64,
    found: Vec<Mapping>,
}

/// Empty if nothing has been loaded since the call that set `loads`.
pub(crate) fn loaded_libraries(loads: &mut u64) -> Vec<Mapping> {
    let mut scan = Scan { loads, found: Vec::new() };
    // SAFETY: `visit` takes this pointer as a `Scan`, and only during the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut scan).cast()) };
    scan.found
}

unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, scan: *mut c_void) -> c_int {
    const STOP: c_int = 1;
    // SAFETY: the loader passes a valid record, with a C string and that many headers.
    let (scan, info, name, segments) = unsafe {
        let info = &*info;
        let segments = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
        (&mut *scan.cast::<Scan<'_>>(), info, CStr::from_ptr(info.dlpi_name), segments)
    };
    // A static program counts no loads.
    let (loads, is_first) = (info.dlpi_adds + 1, scan.found.is_empty());
    if std::mem::replace(scan.loads, loads) == loads && is_first {
        return STOP;
    }
    // The program comes first, and each C library calls it and the vDSO something else.
    let path: PathBuf = match name.to_bytes() {
        _ if is_first => std::env::current_exe().unwrap_or_default(),
        b"" | b"linux-vdso.so.1" | b"linux-gate.so.1" => "[vdso]".into(),
        name => {
            let path = Path::new(OsStr::from_bytes(name));
            path.canonicalize().unwrap_or_else(|_| path.into())
        }
    };
    for segment in
        segments.iter().filter(|s| s.p_type == libc::PT_LOAD && s.p_flags & libc::PF_X != 0)
    {
        let address = info.dlpi_addr.wrapping_add(segment.p_vaddr);
        scan.found.push(Mapping {
            start: address.wrapping_sub(segment.p_offset),
            end: address.wrapping_add(segment.p_memsz).next_multiple_of(PAGE),
            path: path.clone(),
        });
    }
    0
}
