//! Tells which system call a thread is in. Each has a stub of one size in ntdll, where the thread
//! seems to stand until the kernel returns.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::ops::Range;
use std::sync::LazyLock;

use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};

const STUB_BYTES: u64 = 32;
/// `mov r10, rcx` and `mov eax, NUMBER`.
const STUB_START: [u8; 4] = [0x4c, 0x8b, 0xd1, 0xb8];
/// The stubs lie in a row, and there are about 500.
const FURTHEST_STUB: u64 = 1024 * STUB_BYTES;

const WAITS: [&CStr; 11] = [
    c"NtAlpcSendWaitReceivePort",
    c"NtDelayExecution",
    c"NtRemoveIoCompletion",
    c"NtRemoveIoCompletionEx",
    c"NtSignalAndWaitForSingleObject",
    c"NtWaitForAlertByThreadId",
    c"NtWaitForKeyedEvent",
    c"NtWaitForMultipleObjects",
    c"NtWaitForSingleObject",
    c"NtWaitForWorkViaWorkerFactory",
    c"NtFlushBuffersFile",
];

pub(super) enum Call {
    /// One that does nothing but wait.
    Wait,
    Other,
}

pub(super) struct SystemCalls {
    waits: Vec<u64>,
    /// All stubs lie within this.
    around: Range<u64>,
}

impl SystemCalls {
    pub fn get() -> &'static Self {
        static CALLS: LazyLock<SystemCalls> = LazyLock::new(|| {
            // SAFETY: each name is a C string, and ntdll is always loaded.
            let find = |name: &CStr| unsafe {
                let ntdll = GetModuleHandleA(c"ntdll.dll".as_ptr().cast());
                Some(GetProcAddress(ntdll, name.as_ptr().cast())? as usize as u64)
            };
            let waits: Vec<_> = WAITS.into_iter().filter_map(find).collect();
            let around = waits.first().map_or(0..0, |it| it - FURTHEST_STUB..it + FURTHEST_STUB);
            SystemCalls { waits, around }
        });
        &CALLS
    }

    pub fn at(&self, pc: u64) -> Option<Call> {
        if self.waits.iter().any(|&stub| (stub + 1..stub + STUB_BYTES).contains(&pc)) {
            return Some(Call::Wait);
        }
        // A stub starts on a boundary of 16 bytes, and returns from the kernel in its second half.
        let start = (pc & !15).wrapping_sub(STUB_BYTES / 2);
        let image = super::unwind::image_at(Some(pc).filter(|pc| self.around.contains(pc))?)?;
        let code = image.from(start.checked_sub(image.base)?.try_into().ok()?)?;
        code.starts_with(&STUB_START).then_some(Call::Other)
    }
}
