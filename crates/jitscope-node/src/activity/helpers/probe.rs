//! Catches another thread at its work.
//!
//! A timer on that thread's own CPU clock sends it a signal, so a thread that waits is never woken. The
//! handler only has the kernel copy the top of the stack, and the frames are found in that copy later.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use jitscope::event::CodeAddr;

use crate::heap::WORD;
use crate::system;

const MOST_PROBES: usize = 256;
const STACK_WORDS: usize = 2048;
const MOST_FRAMES: usize = 24;
const PERIOD_NANOS: i64 = 8_000_000;
/// A chain of frame pointers with fewer links may be chance.
const CONVINCING_LINKS: usize = 3;

const FREE: u8 = 0;
const WAITING: u8 = 1;
const BUSY: u8 = 2;
const FILLED: u8 = 3;

static SLOTS: [Slot; MOST_PROBES] = [const { Slot::new() }; MOST_PROBES];

struct Slot {
    /// Whoever changes this to `BUSY`, or owns the slot and finds it `FILLED`, may use the snapshot.
    state: AtomicU8,
    snapshot: UnsafeCell<Snapshot>,
}

// SAFETY: `state` hands the snapshot from one thread to the other.
unsafe impl Sync for Slot {}

struct Snapshot {
    pc: u64,
    sp: u64,
    fp: u64,
    length: usize,
    stack: [[u8; WORD]; STACK_WORDS],
}

pub(super) struct Probe {
    slot: &'static Slot,
    timer: usize,
}

impl Slot {
    const fn new() -> Self {
        let snapshot = Snapshot { pc: 0, sp: 0, fp: 0, length: 0, stack: [[0; WORD]; STACK_WORDS] };
        Self { state: AtomicU8::new(FREE), snapshot: UnsafeCell::new(snapshot) }
    }

    fn moves(&self, from: u8, to: u8) -> bool {
        self.state.compare_exchange(from, to, Acquire, Relaxed).is_ok()
    }
}

impl Probe {
    pub fn start(thread: u32) -> Option<Self> {
        let signal = installed_signal()?;
        let index = SLOTS.iter().position(|slot| slot.moves(FREE, WAITING))?;
        let period = libc::timespec { tv_sec: 0, tv_nsec: PERIOD_NANOS };
        let mut timer = null_mut();
        // SAFETY: all zeros is a valid `sigevent`, and each pointer is good for its call.
        unsafe {
            let mut event: libc::sigevent = zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, signal);
            event.sigev_notify_thread_id = thread as c_int;
            event.sigev_value.sival_ptr = std::ptr::without_provenance_mut(index);
            if libc::timer_create(clock_of(thread), &mut event, &mut timer) != 0 {
                SLOTS[index].state.store(FREE, Release);
                return None;
            }
            let setting = libc::itimerspec { it_interval: period, it_value: period };
            libc::timer_settime(timer, 0, &setting, null_mut());
        }
        Some(Self { slot: &SLOTS[index], timer: timer.expose_provenance() })
    }

    /// The pc and the return addresses of the first sample since the last call, if there is one.
    pub fn take_frames(&self) -> Option<Vec<CodeAddr>> {
        (self.slot.state.load(Acquire) == FILLED).then(|| {
            // SAFETY: the handler leaves a filled slot alone.
            let frames = unsafe { &*self.slot.snapshot.get() }.frames();
            self.slot.state.store(WAITING, Release);
            frames
        })
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        // SAFETY: the timer exists, and is not used again.
        unsafe { libc::timer_delete(std::ptr::with_exposed_provenance_mut(self.timer)) };
        // A slot that a handler is just filling is never used again.
        _ = self.slot.moves(WAITING, FREE) || self.slot.moves(FILLED, FREE);
    }
}

impl Snapshot {
    /// OpenSSL and zlib keep no frame pointer, but have saved their caller's somewhere on the stack.
    fn frames(&self) -> Vec<CodeAddr> {
        let saved = (0..self.length as u64).map(|slot| self.sp + slot * WORD as u64);
        let is_convincing = |&fp: &u64| self.chain(fp).nth(CONVINCING_LINKS - 1).is_some();
        let start = [self.fp].into_iter().chain(saved).find(is_convincing);
        let returns = start.into_iter().flat_map(|fp| self.chain(fp));
        [self.pc].into_iter().chain(returns).take(MOST_FRAMES).map(CodeAddr).collect()
    }

    fn chain(&self, fp: u64) -> impl Iterator<Item = u64> {
        let frames =
            std::iter::successors(Some(fp), |&fp| self.read(fp).filter(|&outer| outer > fp));
        let is_code =
            |&address: &u64| address > u64::from(u16::MAX) && self.read(address).is_none();
        frames.map_while(move |fp| self.read(fp.checked_add(WORD as u64)?).filter(is_code))
    }

    fn read(&self, address: u64) -> Option<u64> {
        let slot = address.checked_sub(self.sp)? as usize / WORD;
        Some(u64::from_ne_bytes(*self.stack[..self.length].get(slot)?))
    }
}

pub(super) fn this_thread() -> u32 {
    // SAFETY: it only returns a number.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

pub(super) fn process_cpu_nanos() -> u64 {
    read_clock(libc::CLOCK_PROCESS_CPUTIME_ID).unwrap_or(0)
}

/// `None` once the thread has ended.
pub(super) fn thread_cpu_nanos(thread: u32) -> Option<u64> {
    read_clock(clock_of(thread))
}

/// As the kernel's `MAKE_THREAD_CPUCLOCK` with `CPUCLOCK_SCHED`.
fn clock_of(thread: u32) -> libc::clockid_t {
    (!thread << 3 | 6) as libc::clockid_t
}

fn read_clock(clock: libc::clockid_t) -> Option<u64> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only fills in `time`.
    let is_read = unsafe { libc::clock_gettime(clock, &mut time) } == 0;
    is_read.then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
}

/// Takes a free real-time signal for good, after the sampler has taken its own.
fn installed_signal() -> Option<c_int> {
    static SIGNAL: OnceLock<Option<c_int>> = OnceLock::new();
    let install = |&signal: &c_int| {
        // SAFETY: all zeros is a valid `sigaction`, and `handle` has the type that SA_SIGINFO asks for.
        unsafe {
            let (mut old, mut new): (libc::sigaction, libc::sigaction) = (zeroed(), zeroed());
            new.sa_sigaction = handle as *const () as usize;
            // The threads of an addon in Go have stacks that are too small for a handler.
            new.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(signal, std::ptr::null(), &mut old) == 0
                && old.sa_sigaction == libc::SIG_DFL
                && libc::sigaction(signal, &new, null_mut()) == 0
        }
    };
    *SIGNAL.get_or_init(|| (libc::SIGRTMIN() + 5..libc::SIGRTMAX()).find(install))
}

unsafe extern "C" fn handle(_: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` and `ucontext_t`. A busy slot is this handler's
    // alone, and errno is this thread's own.
    unsafe {
        if (*info).si_code == libc::SI_TIMER
            && let Some(slot) = SLOTS.get((*info).si_value().sival_ptr.addr())
            && slot.moves(WAITING, BUSY)
        {
            let (errno, snapshot) = (*libc::__errno_location(), &mut *slot.snapshot.get());
            [snapshot.pc, snapshot.sp, snapshot.fp] =
                registers(&(*context.cast::<libc::ucontext_t>()).uc_mcontext);
            snapshot.length =
                system::read_memory(snapshot.sp, snapshot.stack.as_flattened_mut()) / WORD;
            slot.state.store(FILLED, Release);
            *libc::__errno_location() = errno;
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn registers(context: &libc::mcontext_t) -> [u64; 3] {
    [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(|index| context.gregs[index as usize] as u64)
}

#[cfg(target_arch = "aarch64")]
fn registers(context: &libc::mcontext_t) -> [u64; 3] {
    [context.pc, context.sp, context.regs[29]]
}
