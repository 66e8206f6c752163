//! Finds the host's functions at run time, so that the addon links without Node.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;

/// Declares a struct of function pointers, and `get`, which looks them all up once. A function
/// may have several names, of which the first that exists is used.
macro_rules! host_functions {
    (struct $table:ident { $($field:ident = $($name:literal)|+: fn($($argument:ty),*) $(-> $result:ty)?;)* }) => {
        struct $table {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl $table {
            fn get() -> Result<&'static Self, String> {
                static TABLE: std::sync::OnceLock<Result<$table, String>> = std::sync::OnceLock::new();
                let table = TABLE.get_or_init(|| Ok(Self {$(
                    $field: {
                        type Function = unsafe extern "C" fn($($argument),*) $(-> $result)?;
                        let address = $crate::loader::find(&[$($name),+])?;
                        // SAFETY: the declaration gives the type that the name has in its header.
                        unsafe { std::mem::transmute::<*mut std::ffi::c_void, Function>(address) }
                    },
                )*}));
                table.as_ref().map_err(String::clone)
            }
        }
    };
}

pub(crate) use host_functions;

pub(crate) fn find(names: &[&CStr]) -> Result<*mut c_void, String> {
    // SAFETY: each name is a C string.
    let mut found =
        names.iter().map(|name| unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) });
    let missing = || format!("this Node does not export {}", names[0].to_string_lossy());
    found.find(|address| !address.is_null()).ok_or_else(missing)
}

/// Any function of V8's shows which of the loaded files holds V8.
pub(crate) fn address_in_v8() -> Result<usize, String> {
    Ok(find(&[c"_ZN2v87Isolate10GetCurrentEv"])?.addr())
}

/// Node unloads a worker's addons when it ends, but files and debugger entries are the process's.
pub(crate) fn stay_loaded() {
    let mut library = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `library` when it succeeds, and `RTLD_NOLOAD` runs no code.
    unsafe {
        if libc::dladdr(stay_loaded as *const c_void, library.as_mut_ptr()) != 0 {
            let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
            libc::dlopen(library.assume_init().dli_fname, flags);
        }
    }
}
