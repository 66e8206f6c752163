//! The image of each module that is loaded.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::windows::ffi::OsStringExt;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::GetModuleFileNameW;
use windows_sys::Win32::System::ProcessStatus::{
    K32EnumProcessModules, K32GetModuleInformation, MODULEINFO,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use crate::system::Mapping;

const MOST_MODULES: usize = 1024;
const LONGEST_PATH: usize = 32 << 10;

/// Empty if nothing has been loaded since the call that set `loads`.
pub(crate) fn loaded_libraries(loads: &mut u64) -> Vec<Mapping> {
    let (mut modules, mut bytes) = ([null_mut(); MOST_MODULES], 0);
    let room = size_of_val(&modules) as u32;
    // SAFETY: the list has the size that is passed.
    unsafe { K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), room, &mut bytes) };
    let modules = &modules[..bytes.min(room) as usize / size_of::<HMODULE>()];
    let mut hasher = DefaultHasher::new();
    modules.hash(&mut hasher);
    let is_new = std::mem::replace(loads, hasher.finish()) != *loads;
    modules.iter().take_while(|_| is_new).filter_map(|&module| mapping(module)).collect()
}

fn mapping(module: HMODULE) -> Option<Mapping> {
    let (mut info, mut path) = (MODULEINFO::default(), vec![0; LONGEST_PATH]);
    // SAFETY: both calls check that the module is still loaded, and write within the sizes passed.
    let length = unsafe {
        K32GetModuleInformation(GetCurrentProcess(), module, &mut info, size_of_val(&info) as u32);
        GetModuleFileNameW(module, path.as_mut_ptr(), LONGEST_PATH as u32) as usize
    };
    let (start, path) = (module.addr() as u64, OsString::from_wide(&path[..length]).into());
    (length > 0).then_some(Mapping { start, end: start + u64::from(info.SizeOfImage), path })
}
