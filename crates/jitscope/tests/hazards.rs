//! Ways in which the library could harm its host. Each test has a process to itself.

#![cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
#![allow(unsafe_code)]

use std::hint::black_box;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, mem, ptr, thread};

use jitscope::event::*;
use jitscope::listeners::V8Log;
use jitscope::recording::{self, Recording};
use jitscope::sampler::{Hook, Options, Sample, Sampler, Stack};
use jitscope::{Dispatcher, Listener, ListenerError, trace};
use test_support::process::{guest, in_fork, run};

/// A disk that takes no tick until it is let go.
#[derive(Clone, Default)]
struct Disk {
    text: Arc<Mutex<String>>,
    is_stuck: Arc<AtomicBool>,
    is_let_go: Arc<AtomicBool>,
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        while text.contains("tick,") && !self.is_let_go.load(SeqCst) {
            self.is_stuck.store(true, SeqCst);
            thread::sleep(Duration::from_millis(1));
        }
        self.text.lock().unwrap().push_str(&text);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives one frame, and counts its calls.
struct At(u64, Arc<AtomicU64>);

// SAFETY: it only uses an atomic and its argument.
unsafe impl Hook for At {
    fn fill(&self, _: &Stack, sample: &mut Sample<'_>) {
        sample.push(CodeAddr(self.0));
        self.1.fetch_add(1, SeqCst);
    }
}

/// A deadlock becomes a failure.
fn alone(test: impl FnOnce()) {
    run(&mut guest(|| {
        // SAFETY: it only sets a timer.
        unsafe { libc::alarm(60) };
        test();
    }));
}

fn spin_until(is_done: impl Fn() -> bool) {
    while !is_done() {
        (0..1000).for_each(|step| _ = black_box(step));
    }
}

fn stub(addr: u64, name: &str) -> Code<'_> {
    Code::new(CodeAddr(addr), 64, CodeTag::Stub, Description::Name(name))
}

#[test]
fn a_stuck_disk_holds_up_no_change_to_code_and_falsifies_no_tick() {
    alone(|| {
        let (disk, dispatcher) = (Disk::default(), Arc::new(Dispatcher::new()));
        dispatcher.add(Arc::new(V8Log::new(disk.clone()).unwrap()));
        let (sampler, samples) = (
            Sampler::start(dispatcher.clone(), Options::new()).unwrap(),
            Arc::<AtomicU64>::default(),
        );
        dispatcher.emit(|| stub(0x1000, "old"));
        let thread = sampler.sample_this_thread_with(At(0x1010, samples.clone())).unwrap();
        spin_until(|| disk.is_stuck.load(SeqCst));
        let before = samples.load(SeqCst);
        spin_until(|| samples.load(SeqCst) > before + 10);
        drop(thread);

        // The disk is let go only after these, so a wait for it would never end.
        (0..1000).for_each(|index| dispatcher.emit(|| stub(0x1000 + 64 * index, "new")));
        disk.is_let_go.store(true, SeqCst);
        drop(sampler);

        let text = disk.text.lock().unwrap();
        assert_eq!(text.matches(",64,new\n").count(), 1000);
        let later = text.split_once(",0x1000,64,new\n").unwrap().1.lines();
        let late_ticks: Vec<_> = later.filter(|line| line.starts_with("tick,")).collect();
        // Only the sample that was being written can be late, and it may stand for several ticks.
        let mut places: Vec<_> = late_ticks.iter().map(|line| line.split(',').nth(1)).collect();
        places.dedup();
        assert!(places.len() <= 1 && late_ticks.len() < 10, "{late_ticks:?}");
        assert!(text.contains("jitscope-lost,"));
    });
}

#[test]
fn a_forked_child_neither_waits_for_its_parents_log_nor_writes_to_it() {
    alone(|| {
        let (file, disk) = (tempfile::NamedTempFile::new().unwrap(), Disk::default());
        let buffered = Arc::new(V8Log::new(BufWriter::new(file.reopen().unwrap())).unwrap());
        let locked = Arc::new(V8Log::new(disk.clone()).unwrap());
        let mut dispatcher = Some(Dispatcher::new());
        let hub = dispatcher.as_ref().unwrap();
        hub.add(buffered);
        hub.emit(|| stub(0x1000, "parent"));
        hub.add(locked.clone());
        let tick = Event::from(Tick::new(CodeAddr(1), VmState::Js));
        let writing = thread::spawn(move || locked.on_event(&tick).unwrap());
        spin_until(|| disk.is_stuck.load(SeqCst));

        in_fork(|| {
            // SAFETY: it only sets a timer.
            unsafe { libc::alarm(20) };
            let hub = dispatcher.take().unwrap();
            hub.emit(|| stub(0x2000, "child"));
            let failures = hub.take_failures();
            assert!(failures.len() == 2 && failures[0].to_string().contains("forked child"));
        });
        disk.is_let_go.store(true, SeqCst);
        writing.join().unwrap();
        drop(dispatcher);
        let text = fs::read_to_string(file.path()).unwrap();
        assert_eq!((text.matches(",64,parent").count(), text.contains("child")), (1, false));
    });
}

#[test]
fn the_librarys_threads_block_the_hosts_signals() {
    alone(|| {
        let (folder, dispatcher) = (tempfile::tempdir().unwrap(), Arc::new(Dispatcher::new()));
        let threads = || {
            Vec::from_iter(fs::read_dir("/proc/self/task").unwrap().map(|it| it.unwrap().path()))
        };
        let hosts = threads();
        let options = recording::Options::new().trace("vm");
        let _recording = Recording::start(&dispatcher, &folder, options).unwrap();
        let blocks_term = |task: &std::path::Path| {
            // A thread that is starting has all signals blocked, until it takes its name.
            spin_until(|| {
                hosts.iter().any(|it| it == task)
                    || fs::read_to_string(task.join("comm")).unwrap().starts_with("jitscope")
            });
            let status = fs::read_to_string(task.join("status")).unwrap();
            let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:\t")).unwrap();
            u64::from_str_radix(mask, 16).unwrap() >> (libc::SIGTERM - 1) & 1 == 1
        };
        assert!(threads().len() >= hosts.len() + 2);
        threads()
            .iter()
            .for_each(|task| assert_eq!(blocks_term(task), !hosts.contains(task), "{task:?}"));
    });
}

#[test]
fn traced_recordings_can_overlap_and_follow_one_another() {
    alone(|| {
        let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let start = |index: usize, filter| {
            Recording::start(
                &Arc::default(),
                &folders[index],
                recording::Options::new().trace(filter),
            )
            .unwrap()
        };
        let say = |name: &'static str| {
            trace::instant!("a", name);
            trace::instant!("b", name);
        };
        trace::set_process_name("two VMs");
        let first = start(0, "*,-b");
        say("one");
        let second = start(1, "b");
        say("two");
        first.finish().unwrap();
        say("three");
        second.finish().unwrap();
        let third = start(2, "a,b");
        say("four");
        third.finish().unwrap();

        let heard = folders.each_ref().map(|folder| {
            let mut files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
            let file = files.find(|it| it.to_str().unwrap().contains("/trace-")).unwrap();
            let events: Vec<serde_json::Value> =
                serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
            assert!(events.iter().any(|it| it["name"] == "process_name"));
            let said = events.iter().filter(|it| it["ph"] != "M");
            said.map(|it| format!("{}:{} ", it["cat"], it["name"]).replace('"', ""))
                .collect::<String>()
        });
        assert_eq!(heard, ["a:one a:two ", "b:two b:three ", "a:four b:four "]);
    });
}

/// Keeps the state and the depth of each tick.
#[derive(Default)]
struct Ticks(Mutex<Vec<(VmState, usize)>>);

impl Listener for Ticks {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match event {
            Event::Tick(tick) => self.0.lock().unwrap().push((tick.state, tick.frames.len())),
            // This stands for a listener that has much to write.
            Event::HeapCapacity(_) => {
                let start = Instant::now();
                spin_until(|| start.elapsed() > Duration::from_millis(20));
            }
            _ => {}
        }
        Ok(())
    }
}

fn sampled(work: impl Fn(&Dispatcher)) -> Vec<(VmState, usize)> {
    let (ticks, dispatcher) = (Arc::new(Ticks::default()), Arc::new(Dispatcher::new()));
    dispatcher.add(ticks.clone());
    let sampler = Sampler::start(dispatcher.clone(), Options::new()).unwrap();
    let _thread = sampler.sample_this_thread().unwrap();
    while ticks.0.lock().unwrap().len() < 50 {
        work(&dispatcher);
    }
    ticks.0.lock().unwrap().clone()
}

#[test]
fn the_time_of_listeners_is_not_the_programs() {
    let ticks = sampled(|dispatcher| dispatcher.emit(|| Event::HeapCapacity(0)));
    assert!(
        ticks.iter().filter(|it| it.0 == VmState::Logging).count() * 10 > ticks.len() * 8,
        "{ticks:?}"
    );
}

#[test]
fn a_fibers_frames_are_kept() {
    /// Spins with two frames of its own making in the chain, since tests keep no frame pointers.
    extern "C" fn fiber() {
        let mut chain = [0, 0xa, 0, 0xb_u64];
        chain[0] = (&raw const chain[2]).addr() as u64;
        // SAFETY: it restores the frame pointer, and changes only the registers that it names.
        unsafe {
            std::arch::asm!(
                "xchg rbp, rsi", "2: dec rcx", "jnz 2b", "mov rbp, rsi",
                inout("rsi") chain.as_ptr() => _,
                inout("rcx") 20_000_000_u64 => _,
            );
        }
    }
    let ticks = sampled(|_| {
        let mut stack = vec![0_u8; 256 << 10];
        // SAFETY: both contexts and the stack outlive the switch, and the fiber returns to `back`.
        unsafe {
            let (mut there, mut back): (libc::ucontext_t, libc::ucontext_t) =
                (mem::zeroed(), mem::zeroed());
            libc::getcontext(&mut there);
            there.uc_stack = libc::stack_t {
                ss_sp: stack.as_mut_ptr().cast(),
                ss_flags: 0,
                ss_size: stack.len(),
            };
            there.uc_link = ptr::from_mut(&mut back);
            libc::makecontext(&mut there, fiber, 0);
            libc::swapcontext(&mut back, &there);
        }
    });
    assert!(ticks.iter().filter(|it| it.1 == 2).count() * 10 > ticks.len() * 8, "{ticks:?}");
}
