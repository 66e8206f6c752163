//! What the sampler adds to a program, beside an empty signal handler at the same rate.
#![allow(unsafe_code)]

use std::hint::black_box;
use std::io::BufWriter;
use std::sync::Arc;
use std::time::Instant;

use jitscope::event::CodeAddr;
use jitscope::sampler::{Hook, Options, Sample, Sampler, Stack};
use jitscope::{Dispatcher, listeners::V8Log};

const ROUNDS: usize = 41;
const DEPTH: u64 = 100;

/// Reads as many words and stores as many frames as a deep stack takes, whatever the build flags.
struct DeepStack;

// SAFETY: it only calls the methods of its arguments.
unsafe impl Hook for DeepStack {
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
        (0..DEPTH).for_each(|word| {
            sample.push(CodeAddr(stack.read(stack.sp() + 16 * word).unwrap_or(0)))
        });
    }
}

fn work() -> f64 {
    let started = Instant::now();
    black_box(
        (0..100_000_000u64).fold(1u64, |state, step| black_box(state.wrapping_mul(31) ^ step)),
    );
    started.elapsed().as_secs_f64()
}

fn with_empty_handler() -> f64 {
    extern "C" fn nothing(_: libc::c_int) {}
    let every = |micros| {
        let period = libc::timeval { tv_sec: 0, tv_usec: micros };
        let setting = libc::itimerval { it_interval: period, it_value: period };
        // SAFETY: the handler does nothing, and the setting is valid.
        unsafe {
            libc::signal(libc::SIGALRM, nothing as *const () as usize);
            libc::syscall(libc::SYS_setitimer, libc::ITIMER_REAL, &setting, 0);
        }
    };
    every(1000);
    let seconds = work();
    every(0);
    seconds
}

fn with_sampler() -> f64 {
    let dispatcher = Arc::new(Dispatcher::new());
    dispatcher.add(Arc::new(V8Log::new(BufWriter::new(tempfile::tempfile().unwrap())).unwrap()));
    let sampler = Sampler::start(dispatcher, Options::new()).unwrap();
    let _thread = sampler.sample_this_thread_with(DeepStack).unwrap();
    work()
}

fn main() {
    let rounds: Vec<_> =
        (0..ROUNDS).map(|_| (work(), with_empty_handler(), with_sampler())).collect();
    let median = |ratio: fn(&(f64, f64, f64)) -> f64| {
        let mut ratios: Vec<_> = rounds.iter().map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        ratios[ROUNDS / 2]
    };
    println!("empty handler at 1 kHz / no signals: {:.3}", median(|round| round.1 / round.0));
    println!("sampler at 1 kHz / empty handler:    {:.3}", median(|round| round.2 / round.1));
}
