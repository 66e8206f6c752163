//! The smallest JIT: ten bytes of x86-64, reported with lines and unwind data. On Linux:
//!
//! ```sh
//! cargo build -p jitscope --features gdb --example countdown
//! JITSCOPE_LISTEN=gdb gdb -ex 'set breakpoint pending on' -ex 'break countdown.toy:3' -ex run \
//!     target/debug/examples/countdown
//! ```

#![allow(unsafe_code)]

use jitscope::event::*;

pub(crate) const INSTRUCTIONS: &[u8] = &[
    0x55, // push rbp
    0x31, 0xed, // xor ebp, ebp: now only unwind data can find the caller
    0x48, 0xff, 0xcf, // dec rdi
    0x75, 0xfb, // jnz to the dec
    0x5d, // pop rbp
    0xc3, // ret
];

const FRAME_RULES: &[u8] = &[
    0x41, 0x0e, 16, 0x86, 2, // after the push: CFA = rsp + 16, with rbp at CFA - 16
    0x48, 0x0e, 8, 0xc6, // after the pop: as on entry
];

pub(crate) fn report(dispatcher: &jitscope::Dispatcher, name: &str, start: *const u8) {
    let function = Function::new(FunctionId(1), name).script("countdown.toy").line(1);
    let positions =
        [(1, 2), (3, 3), (8, 4)].map(|(at, line)| Position::new(at, SourcePoint::at_line(line)));
    let unwind = UnwindInfo::new(FRAME_RULES);
    dispatcher.emit(|| {
        Code::new(
            start.into(),
            INSTRUCTIONS.len() as u32,
            CodeTag::Function,
            Description::Function(function),
        )
        .source(SourceInfo::new().positions(&positions))
        .unwind(unwind.padding(unwind.padding_needed()))
    });
}

/// Copies the code to a page of its own.
pub(crate) fn install(code: &[u8]) -> *const u8 {
    let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the mapping is new, and large enough.
    unsafe {
        let page = libc::mmap(std::ptr::null_mut(), code.len(), protection, flags, -1, 0);
        assert_ne!(page, libc::MAP_FAILED);
        page.cast::<u8>().copy_from(code.as_ptr(), code.len());
        page.cast()
    }
}

/// # Safety
///
/// `start` must hold [`INSTRUCTIONS`].
#[inline(never)]
pub(crate) unsafe fn call_countdown(start: *const u8, from: u64) {
    // SAFETY: the instructions take one integer, by the C convention.
    unsafe { std::mem::transmute::<*const u8, extern "C" fn(u64)>(start)(from) }
}

pub(crate) fn main() {
    let dispatcher = jitscope::Dispatcher::new();
    if let Err(error) = jitscope::listeners::add_from_env(&dispatcher) {
        println!("{error}");
    }
    let start = install(INSTRUCTIONS);
    report(&dispatcher, "countdown", start);
    // SAFETY: they were just installed there.
    unsafe { call_countdown(start, 1_000_000_000) };
}
