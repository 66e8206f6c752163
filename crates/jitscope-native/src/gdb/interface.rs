//! The two symbols that GDB looks for, and the list that hangs from them.

#![allow(unsafe_code)]

use std::arch::global_asm;
use std::ptr::{self, NonNull};
use std::sync::Mutex;

use jitscope_core::internal::lock;

// Both are weak, so that a program can also link another engine that defines them. Stable Rust
// can say that only in assembly, where the optimiser cannot remove the empty function either.
global_asm!(
    ".pushsection .text.__jit_debug_register_code, \"ax\", %progbits",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, %function",
    ".balign 4",
    "__jit_debug_register_code:",
    "ret",
    ".size __jit_debug_register_code, . - __jit_debug_register_code",
    ".popsection",
    ".pushsection .data.__jit_debug_descriptor, \"aw\", %progbits",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, %object",
    ".balign 8",
    "__jit_debug_descriptor:",
    ".long 1",
    ".zero 20",
    ".size __jit_debug_descriptor, 24",
    ".popsection",
);

// rustc exports from a shared library only the names that Rust code defines, and GDB ignores a
// descriptor that is not exported. The linker reads those names as patterns, so this one covers
// the two above.
#[unsafe(export_name = "__jit_debug_*")]
static EXPORT_PATTERN: u8 = 0;

unsafe extern "C" {
    static mut __jit_debug_descriptor: Descriptor;
    fn __jit_debug_register_code();
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

/// Guards the descriptor and the links of every entry.
static LIST: Mutex<()> = Mutex::new(());

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    affected: *mut Entry,
    first: *mut Entry,
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    image: *const u8,
    image_size: u64,
}

/// Keeps an image in GDB's list until it is dropped.
pub(super) struct Registration {
    entry: NonNull<Entry>,
    _image: Vec<u8>,
}

// SAFETY: the entry is touched only under `LIST`.
unsafe impl Send for Registration {}

impl Registration {
    pub(super) fn new(image: Vec<u8>) -> Self {
        let (next, previous, image_size) = (ptr::null_mut(), ptr::null_mut(), image.len() as u64);
        let entry = Box::new(Entry { next, previous, image: image.as_ptr(), image_size });
        let entry = NonNull::from(Box::leak(entry));
        let _list = lock(&LIST);
        // SAFETY: the lock is held, and every entry in the list lives until it is unlinked.
        unsafe {
            let (entry, first) = (entry.as_ptr(), __jit_debug_descriptor.first);
            (*entry).next = first;
            if !first.is_null() {
                (*first).previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            tell_debugger(REGISTER, entry);
        }
        Self { entry, _image: image }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _list = lock(&LIST);
        let entry = self.entry.as_ptr();
        // SAFETY: as in `new`, whose box this frees once nothing points to it.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            if previous.is_null() {
                __jit_debug_descriptor.first = next;
            } else {
                (*previous).next = next;
            }
            if !next.is_null() {
                (*next).previous = previous;
            }
            tell_debugger(UNREGISTER, entry);
            drop(Box::from_raw(entry));
        }
    }
}

/// # Safety
///
/// `LIST` must be locked.
unsafe fn tell_debugger(action: u32, entry: *mut Entry) {
    // SAFETY: the caller holds the lock, and the function does nothing but bear GDB's breakpoint.
    unsafe {
        __jit_debug_descriptor.action = action;
        __jit_debug_descriptor.affected = entry;
        __jit_debug_register_code();
    }
}
