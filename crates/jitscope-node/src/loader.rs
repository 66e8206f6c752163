//! Finds the host's functions at run time, so that the addon links without Node.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;

use crate::system;

/// Declares a struct of function pointers, and `get`, which looks them all up once. A function
/// may have several names, for each version and compiler, of which the first that exists is used.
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
    let mut found = names.iter().copied().map(system::find_export);
    let missing = || format!("this Node does not export {}", names[0].to_string_lossy());
    found.find(|address| !address.is_null()).ok_or_else(missing)
}

/// Any function of V8's shows which of the loaded files holds V8.
pub(crate) fn address_in_v8() -> Result<usize, String> {
    Ok(find(&[c"_ZN2v87Isolate10GetCurrentEv", c"?GetCurrent@Isolate@v8@@SAPEAV12@XZ"])?.addr())
}

/// Node unloads a worker's addons when it ends, but files and debugger entries are the process's.
pub(crate) fn stay_loaded() {
    system::stay_loaded();
}

/// A method with no arguments that returns a `Local`. Microsoft's compiler has that written to a
/// second argument, which other compilers' code ignores.
pub(crate) type LocalMethod<T, L> = unsafe extern "C" fn(T, *mut MaybeUninit<L>) -> L;

/// # Safety
///
/// As for calling the method. `L` must be one word.
pub(crate) unsafe fn returning_local<T, L>(method: LocalMethod<T, L>, this: T) -> L {
    let mut written = MaybeUninit::uninit();
    // SAFETY: the caller vouches for the call, which on Windows fills in the result.
    unsafe {
        let returned = method(this, &mut written);
        if cfg!(windows) { written.assume_init() } else { returned }
    }
}
