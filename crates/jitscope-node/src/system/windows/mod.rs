//! Windows. Node has its own copy of the C library there, whose descriptors mean nothing to ours.

#![allow(unsafe_code)]

mod engine_files;

use std::ffi::{CStr, OsString, c_int, c_void};
use std::fs::File;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::path::PathBuf;
use std::process::Command;
use std::ptr::{null, null_mut, without_provenance, without_provenance_mut};

pub(crate) use engine_files::{guard_files, show_deopts};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_TYPE_DISK, GetFileSizeEx, GetFileType, GetFinalPathNameByHandleW,
};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleA,
    GetModuleHandleExA, GetProcAddress,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use crate::loader::host_functions;
use crate::napi::{Call, Value};

/// A handle.
pub(crate) type Descriptor = isize;

/// The C library has no more.
const MOST_DESCRIPTORS: c_int = 8192;
const LONGEST_PATH: usize = 32 << 10;

host_functions! {
    struct Api {
        handle = c"uv_get_osfhandle": fn(c_int) -> Descriptor;
    }
}

pub(crate) fn find_export(name: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string, and no name means the program itself.
    let function = unsafe { GetProcAddress(GetModuleHandleA(null()), name.as_ptr().cast()) };
    function.map_or(null_mut(), |function| function as *mut c_void)
}

pub(crate) fn stay_loaded() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: with these flags, the name is any address in the library.
    unsafe { GetModuleHandleExA(flags, stay_loaded as *const u8, &mut null_mut()) };
}

pub(crate) fn read_memory(address: u64, buffer: &mut [u8]) -> usize {
    super::read_whole_pages(address, buffer, |from, to| {
        let (from, length) = (without_provenance(from as usize), to.len());
        // SAFETY: the kernel writes only within the buffer, and checks the other address itself.
        unsafe {
            ReadProcessMemory(GetCurrentProcess(), from, to.as_mut_ptr().cast(), length, null_mut())
                != 0
        }
    })
}

pub(crate) fn descriptor_of(file: &File) -> Descriptor {
    file.as_raw_handle().addr() as Descriptor
}

/// # Safety
///
/// The handle must stay open for as long as the result is used.
pub(crate) unsafe fn borrow_file(descriptor: Descriptor) -> ManuallyDrop<File> {
    // V8 lets children inherit its log, which nobody could then read until they had all ended.
    // SAFETY: the handle is open.
    unsafe { SetHandleInformation(raw(descriptor), HANDLE_FLAG_INHERIT, 0) };
    // SAFETY: it is open, and is never closed from here.
    ManuallyDrop::new(unsafe { File::from_raw_handle(raw(descriptor)) })
}

pub(crate) fn open_files() -> impl Iterator<Item = (Descriptor, PathBuf)> {
    let mut path = vec![0; LONGEST_PATH];
    (0..MOST_DESCRIPTORS).filter_map(handle_of).filter_map(move |handle| {
        // SAFETY: both calls check the handle, and the buffer has the size that is passed. Asking a
        // pipe for its name could block.
        let length = unsafe {
            (GetFileType(raw(handle)) == FILE_TYPE_DISK).then(|| {
                GetFinalPathNameByHandleW(raw(handle), path.as_mut_ptr(), LONGEST_PATH as u32, 0)
            })
        };
        Some((handle, OsString::from_wide(path.get(..length? as usize)?).into()))
    })
}

pub(crate) fn written_length(descriptor: Descriptor) -> Option<u64> {
    let mut length = 0;
    // SAFETY: it checks the handle, and only writes the number.
    (unsafe { GetFileSizeEx(raw(descriptor), &mut length) } != 0).then_some(length as u64)
}

/// Every read would move the position, and V8 lets nobody open the file again.
pub(crate) fn read_part(file: &File, part: Range<u64>) -> Option<Vec<u8>> {
    let length = part.end.checked_sub(part.start).filter(|&length| length > 0)? as usize;
    // SAFETY: V8 only appends, and nothing can cut a file that is mapped.
    let view = unsafe { memmap2::MmapOptions::new().offset(part.start).len(length).map(file) };
    Some(view.ok()?.to_vec())
}

/// This process stays, to stand in for the new one.
pub(crate) fn restart(call: &Call) -> Result<Value, String> {
    let [program, option, node] =
        [0, 1, 2].map(|index| call.string_argument(index).unwrap_or_default());
    let mut command = Command::new(program);
    command.args([option, node]).args(std::env::args_os().skip(1));
    Err(jitscope_os::exec(&mut command).to_string())
}

/// `None` unless this descriptor of Node's is open.
fn handle_of(descriptor: c_int) -> Option<Descriptor> {
    // SAFETY: libuv has told the C library to answer a wrong descriptor with an error.
    Some(unsafe { (Api::get().ok()?.handle)(descriptor) }).filter(|&handle| handle > 0)
}

fn raw(descriptor: Descriptor) -> *mut c_void {
    without_provenance_mut(descriptor as usize)
}

/// The sampler suspends a thread, which interrupts no wait.
pub(crate) fn keep_idle_time_true() -> bool {
    true
}
