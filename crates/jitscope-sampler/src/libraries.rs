//! The executable and its shared libraries, so that samples in native code can be named.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use jitscope_core::event::{CodeAddr, Library};
use jitscope_core::internal::lock;
use jitscope_core::{Dispatcher, Event};

const PAGE: u64 = 4096;

#[derive(Debug, Default)]
pub(super) struct LibraryWatch {
    /// The loader's count of the libraries that it has ever loaded.
    loads: AtomicU64,
    reported: Mutex<BTreeSet<Mapping>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Mapping {
    start: u64,
    end: u64,
    path: PathBuf,
}

struct Scan {
    loads: u64,
    found: Vec<Mapping>,
}

impl LibraryWatch {
    /// Cheap when nothing has been loaded since the last call.
    pub fn report_new(&self, dispatcher: &Dispatcher) {
        let mut scan = Scan { loads: self.loads.load(Ordering::Relaxed), found: Vec::new() };
        // SAFETY: `visit` takes this pointer as a `Scan`, and only during the call.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut scan).cast()) };
        self.loads.store(scan.loads, Ordering::Relaxed);
        scan.found.retain(|mapping| lock(&self.reported).insert(mapping.clone()));
        for mapping in scan.found {
            mapping.report(&mut |event| dispatcher.emit(|| *event));
        }
    }

    pub fn repeat(&self, tell: &mut dyn FnMut(&Event<'_>)) {
        let reported = lock(&self.reported).clone();
        reported.into_iter().for_each(|mapping| mapping.report(tell));
    }
}

impl Mapping {
    fn report(self, tell: &mut dyn FnMut(&Event<'_>)) {
        let path = match self.path.to_str() {
            Some("") => std::env::current_exe().unwrap_or_default(),
            Some("linux-vdso.so.1") => "[vdso]".into(),
            _ => self.path.canonicalize().unwrap_or(self.path),
        };
        let path = path.to_string_lossy();
        tell(&Library::new(&path, CodeAddr(self.start), CodeAddr(self.end)).into());
    }
}

unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, scan: *mut c_void) -> c_int {
    const STOP: c_int = 1;
    // SAFETY: the loader passes a valid record, with a C string and that many headers.
    let (scan, info, name, segments) = unsafe {
        let info = &*info;
        let segments = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
        (&mut *scan.cast::<Scan>(), info, CStr::from_ptr(info.dlpi_name), segments)
    };
    if std::mem::replace(&mut scan.loads, info.dlpi_adds) == info.dlpi_adds && scan.found.is_empty()
    {
        return STOP;
    }
    for segment in
        segments.iter().filter(|s| s.p_type == libc::PT_LOAD && s.p_flags & libc::PF_X != 0)
    {
        let address = info.dlpi_addr.wrapping_add(segment.p_vaddr);
        scan.found.push(Mapping {
            start: address.wrapping_sub(segment.p_offset),
            end: address.wrapping_add(segment.p_memsz).next_multiple_of(PAGE),
            path: OsStr::from_bytes(name.to_bytes()).into(),
        });
    }
    0
}
