//! The sampler on real threads. Tests wait for a number of ticks, never for a time, so that a busy
//! machine only makes them slower.
#![allow(unsafe_code)]

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use jitscope::event::*;
use jitscope::sampler::{Hook, Options, Sample, Sampler, Stack};
use jitscope::{Dispatcher, Listener, ListenerError};
use test_support::allocations::{self, Counting};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[derive(Debug, PartialEq)]
enum Seen {
    Tick { state: VmState, frames: Vec<CodeAddr>, thread: u32 },
    Code(CodeAddr),
    Library(String),
    Started(Duration),
    Stopped,
}

#[derive(Default)]
struct Log {
    seen: Mutex<Vec<Seen>>,
    ticks: AtomicU64,
    lost: AtomicU64,
    waited_micros: AtomicU64,
    stalled: AtomicBool,
}

impl Listener for Log {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        while self.stalled.load(SeqCst) {
            thread::sleep(Duration::from_millis(1));
        }
        let note = |seen| self.seen.lock().unwrap().push(seen);
        match event {
            Event::Tick(tick) => {
                note(Seen::Tick {
                    state: tick.state,
                    frames: tick.frames.into(),
                    thread: tick.thread.unwrap(),
                });
                self.ticks.fetch_add(1, SeqCst);
            }
            Event::CodeCreated(code) => note(Seen::Code(code.addr)),
            Event::Library(library) => note(Seen::Library(library.path.into())),
            Event::SamplingStarted(sampling) => note(Seen::Started(sampling.interval)),
            Event::SamplingStopped => note(Seen::Stopped),
            Event::TicksLost(lost) => _ = self.lost.fetch_add(lost.count, SeqCst),
            Event::Waited(wait) => {
                _ = self.waited_micros.fetch_add(wait.duration.as_micros() as u64, SeqCst)
            }
            _ => {}
        }
        Ok(())
    }
}

struct Fill<F>(F);

// SAFETY: each closure below only uses atomics and its arguments.
unsafe impl<F: Fn(&Stack, &mut Sample<'_>) + Send + Sync + 'static> Hook for Fill<F> {
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
        (self.0)(stack, sample);
    }
}

fn start(interval_micros: u64) -> (Arc<Dispatcher>, Arc<Log>, Sampler) {
    start_with(Options::new().interval(Duration::from_micros(interval_micros)))
}

fn start_with(options: Options) -> (Arc<Dispatcher>, Arc<Log>, Sampler) {
    let (dispatcher, log) = (Arc::new(Dispatcher::new()), Arc::new(Log::default()));
    dispatcher.add(log.clone());
    (dispatcher.clone(), log, Sampler::start(dispatcher, options).unwrap())
}

fn spin_until(counter: &AtomicU64, more: u64) {
    let (target, started) = (counter.load(SeqCst) + more, Instant::now());
    while counter.load(SeqCst) < target {
        assert!(started.elapsed() < Duration::from_secs(120), "no samples came");
        (0..1000).for_each(|step| _ = black_box(step));
    }
}

/// A hook that counts its calls and then does `fill`.
fn counting(
    fill: impl Fn(&Stack, &mut Sample<'_>) + Send + Sync + 'static,
) -> (Arc<AtomicU64>, impl Hook) {
    let calls = Arc::new(AtomicU64::new(0));
    let counter = calls.clone();
    (
        calls,
        Fill(move |stack: &Stack, sample: &mut Sample<'_>| {
            fill(stack, sample);
            counter.fetch_add(1, SeqCst);
        }),
    )
}

#[test]
fn ticks_carry_the_state_follow_the_libraries_and_allocate_nothing() {
    let (_, log, sampler) = start(1000);
    let thread = sampler.sample_this_thread().unwrap();
    thread.set_state(VmState::Gc);
    assert_eq!(allocations::during(|| spin_until(&log.ticks, 50)), 0);
    drop((thread, sampler));

    let seen = log.seen.lock().unwrap();
    let program = std::env::current_exe().unwrap().to_str().unwrap().to_owned();
    assert_eq!(seen[..2], [Seen::Started(Duration::from_millis(1)), Seen::Library(program)]);
    assert!(
        seen.iter().filter(|seen| matches!(seen, Seen::Tick { state: VmState::Gc, .. })).count()
            >= 45
    );
    assert_eq!(seen.last(), Some(&Seen::Stopped));
}

#[test]
fn a_tick_comes_after_the_code_that_it_ran_in_and_before_the_next() {
    let (dispatcher, log, sampler) = start(200);
    let running = Arc::new(AtomicU64::new(0));
    let current = running.clone();
    let (samples, hook) = counting(move |_, sample| sample.push(CodeAddr(current.load(SeqCst))));
    let thread = sampler.sample_this_thread_with(hook).unwrap();
    for addr in 1..=100 {
        dispatcher.emit(|| Code::new(CodeAddr(addr), 1, CodeTag::Stub, Description::Name("")));
        running.store(addr, SeqCst);
        spin_until(&samples, 2);
        running.store(0, SeqCst);
    }
    drop((thread, sampler));

    let (mut latest, mut checked) = (CodeAddr(0), 0);
    for seen in log.seen.lock().unwrap().iter() {
        match seen {
            Seen::Code(addr) => latest = *addr,
            Seen::Tick { frames, .. } if frames[0] != CodeAddr(0) => {
                assert_eq!(frames[0], latest);
                checked += 1;
            }
            _ => {}
        }
    }
    assert!(checked >= 200);
}

#[test]
fn a_blocked_thread_waits_and_is_sampled_again_when_it_runs() {
    let (_, log, sampler) = start(1000);
    let thread = sampler.sample_this_thread().unwrap();
    thread.set_state(VmState::External);
    thread::sleep(Duration::from_millis(500));
    thread.set_state(VmState::Js);
    spin_until(&log.ticks, 30);
    drop((thread, sampler));

    let seen = log.seen.lock().unwrap();
    assert!(
        seen.iter()
            .filter(|seen| matches!(seen, Seen::Tick { state: VmState::External, .. }))
            .count()
            <= 5
    );
    assert!(log.waited_micros.load(SeqCst) >= 400_000);
}

#[test]
fn a_slow_listener_costs_samples_but_never_holds_the_thread_up() {
    let (_, log, sampler) = start(200);
    log.stalled.store(true, SeqCst);
    let (samples, hook) =
        counting(|_, sample| (0..1000).for_each(|frame| sample.push(CodeAddr(frame))));
    let thread = sampler.sample_this_thread_with(hook).unwrap();
    // The hook is not called once the ring is full.
    let mut taken = u64::MAX;
    while std::mem::replace(&mut taken, samples.load(SeqCst)) != taken {
        (0..20_000_000).for_each(|step| _ = black_box(step));
    }
    log.stalled.store(false, SeqCst);
    drop((thread, sampler));

    assert!(log.lost.load(SeqCst) > 0);
    assert!(log.ticks.load(SeqCst) >= taken);
    let seen = log.seen.lock().unwrap();
    assert!(seen.iter().all(
        |seen| !matches!(seen, Seen::Tick { frames, .. } if frames.len() != Sample::MAX_FRAMES)
    ));
}

#[test]
fn a_frame_chain_is_followed_outwards_and_never_off_the_stack() {
    let (_, log, sampler) = start(500);
    let on_heap = Box::new([0u64, 0xbad]);
    let heap = on_heap.as_ptr().addr() as u64;
    // Three frames: the second links to the third, which links off the stack. Then a cycle.
    let mut chain = [0u64; 8];
    let at = |index: usize| chain.as_ptr().addr() as u64 + 8 * index as u64;
    let (first, cycle) = (at(0), at(6));
    chain = [at(2), 0xa, at(4), 0xb, heap, 0xc, at(6), 0xd];
    black_box(&chain);
    let (samples, hook) = counting(move |stack, sample| {
        for start in [first, cycle, heap, first + 1, 0, u64::MAX - 7, stack.sp() - 8] {
            stack.frames_from(start).for_each(|frame| sample.push(frame.return_address));
        }
    });
    let thread = sampler.sample_this_thread_with(hook).unwrap();
    spin_until(&samples, 5);
    drop((thread, sampler));
    black_box(&chain);

    let seen = log.seen.lock().unwrap();
    let stacks: Vec<_> = seen
        .iter()
        .filter_map(|seen| if let Seen::Tick { frames, .. } = seen { Some(frames) } else { None })
        .collect();
    assert!(
        stacks.len() >= 5
            && stacks.iter().all(|frames| **frames == [0xa, 0xb, 0xc, 0xd].map(CodeAddr)),
        "{stacks:?}"
    );
}

#[test]
fn threads_may_come_and_go_and_outlive_the_sampler() {
    let (_, log, sampler) = start(100);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..25 {
                    thread::scope(|scope| {
                        scope.spawn(|| {
                            let (samples, hook) = counting(|_, _| ());
                            let _sampled = sampler.sample_this_thread_with(hook).unwrap();
                            spin_until(&samples, 2);
                        });
                    });
                }
            });
        }
    });
    let survivor = sampler.sample_this_thread().unwrap();
    drop(sampler);
    thread::sleep(Duration::from_millis(5));
    drop(survivor);

    let seen = log.seen.lock().unwrap();
    let threads: std::collections::BTreeSet<_> = seen
        .iter()
        .filter_map(|seen| if let Seen::Tick { thread, .. } = seen { Some(thread) } else { None })
        .collect();
    assert!(threads.len() >= 100);
    assert_eq!(seen.last(), Some(&Seen::Stopped));
}

#[test]
fn a_sampler_on_demand_runs_only_while_asked_and_at_the_first_rate_asked_for() {
    let (_, log, sampler) = start_with(Options::new().on_demand(true));
    let (samples, hook) = counting(|_, _| ());
    let _thread = sampler.sample_this_thread_with(hook).unwrap();
    let assert_idle = || {
        let before = samples.load(SeqCst);
        (0..5_000_000).for_each(|step| _ = black_box(step));
        assert_eq!(samples.load(SeqCst), before);
    };
    let (fast, usual) = (Duration::from_micros(200), Duration::from_millis(1));

    assert_idle();
    let (first, second) = (sampler.demand(fast).unwrap(), sampler.demand(usual).unwrap());
    assert_eq!(second.interval(), fast);
    drop(first);
    spin_until(&log.ticks, 20);
    drop(second);
    assert_idle();
    let third = sampler.demand(None).unwrap();
    spin_until(&log.ticks, 20);
    drop(third);

    let mut seen = log.seen.lock().unwrap();
    assert_eq!((&seen[0], seen.last()), (&Seen::Started(fast), Some(&Seen::Stopped)));
    seen.retain(|seen| matches!(seen, Seen::Started(_) | Seen::Stopped));
    assert_eq!(*seen, [Seen::Started(fast), Seen::Stopped, Seen::Started(usual), Seen::Stopped]);
}

#[test]
fn a_demand_leaves_a_sampler_that_always_runs_as_it_is() {
    let (_, log, sampler) = start(500);
    let _thread = sampler.sample_this_thread().unwrap();
    let interval = sampler.demand(Duration::from_micros(100)).unwrap().interval();
    assert_eq!(interval, Duration::from_micros(500));
    spin_until(&log.ticks, 20);
    assert!(!log.seen.lock().unwrap().contains(&Seen::Stopped));
}

#[test]
fn a_thread_is_sampled_again_however_often_another_pauses_it() {
    let (_, _, sampler) = start_with(Options::new().on_demand(true));
    let (samples, hook) = counting(|_, _| ());
    let _thread = sampler.sample_this_thread_with(hook).unwrap();
    thread::scope(|scope| {
        let switcher = scope.spawn(|| {
            for _ in 0..100 {
                drop(sampler.demand(Duration::from_micros(50)).unwrap());
                let _demand = sampler.demand(Duration::from_micros(100)).unwrap();
                spin_until(&samples, 1);
            }
        });
        while !switcher.is_finished() {
            std::hint::spin_loop();
        }
    });
}

#[test]
fn a_late_listener_hears_of_the_interval_and_the_libraries() {
    let (dispatcher, early, sampler) = start(500);
    let _thread = sampler.sample_this_thread().unwrap();
    spin_until(&early.ticks, 1);
    let late = Arc::new(Log::default());
    dispatcher.add(late.clone());
    let program = std::env::current_exe().unwrap().to_str().unwrap().to_owned();
    let seen = late.seen.lock().unwrap();
    assert!(seen.contains(&Seen::Started(Duration::from_micros(500))));
    assert!(seen.contains(&Seen::Library(program)));
}

#[test]
fn an_impossible_rate_is_refused() {
    let error =
        Sampler::start(Arc::default(), Options::new().interval(Duration::ZERO)).unwrap_err();
    assert!(error.to_string().contains("50 µs"));
    let (_, _, sampler) = start(1000);
    assert!(sampler.demand(Duration::ZERO).unwrap_err().to_string().contains("50 µs"));
}

#[test]
fn a_hook_can_give_functions_that_take_the_place_of_the_pc() {
    /// Each tick as the names and lines of its stack.
    #[derive(Default)]
    struct Stacks(Mutex<(jitscope::CodeMap<String>, Vec<String>)>);
    impl Listener for Stacks {
        fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
            let (code, stacks) = &mut *self.0.lock().unwrap();
            match event {
                Event::CodeCreated(new) => {
                    let name = format!(
                        "{} {} {:?};",
                        new.description, new.source.positions[0].source.line, new.tier
                    );
                    code.insert(new.addr, new.size, name);
                }
                Event::Tick(tick) if tick.state == VmState::Js => {
                    let name = |&addr| code.find(addr).map_or("address;", |it| it.value);
                    stacks.push([tick.pc].iter().chain(tick.frames).map(name).collect());
                }
                _ => {}
            }
            Ok(())
        }
    }
    let (dispatcher, _, sampler) = start(500);
    let lines = [(8, 21), (0, 20)].map(|(at, line)| Position::new(at, SourcePoint::at_line(line)));
    dispatcher.declare_function(Function::new(FunctionId(u64::MAX), "by offset"), &lines);
    dispatcher.declare_function(Function::new(FunctionId(2), "by line"), &[]);
    let (samples, hook) = counting(|stack, sample| {
        sample.push_function(FunctionId(u64::MAX), 9, Tier::Optimized);
        sample.push(CodeAddr(0x10));
        sample.push_function(FunctionId(2), 9, Tier::Interpreted);
        sample.push_function(FunctionId(3), 9, Tier::Unknown);
        sample.is_complete = stack.signal_context().is_null() == cfg!(windows);
    });
    let _thread = sampler.sample_this_thread_with(hook).unwrap();
    // The second listener joins after the frames were first reported.
    for stacks in [(); 2].map(|()| Arc::new(Stacks::default())) {
        sampler.flush();
        dispatcher.add(stacks.clone());
        spin_until(&samples, 20);
        sampler.flush();
        let expected = "by offset 21 Optimized;address;by line 9 Interpreted;(undeclared function 0x3) 0 Unknown;";
        assert_eq!(stacks.0.lock().unwrap().1.last().unwrap(), expected);
    }
}
