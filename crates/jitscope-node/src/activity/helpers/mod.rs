//! Reads the CPU time of the process, and of each thread that runs no JavaScript.

mod probe;

use std::fs;
use std::sync::Mutex;
use std::time::Duration;

use jitscope::clock::monotonic_nanos;
use jitscope::event::{CpuUse, CpuUser};
use jitscope::{Event, ListenerError};
use jitscope_core::internal::lock;
use probe::Probe;

use super::Clock;

const MILLISECOND: u64 = 1_000_000;
/// Listing the threads takes a descriptor, so it is done only when this much time is nobody's.
const UNLISTED: u64 = 2 * MILLISECOND;
/// By this age a thread has given itself its name.
const YOUTH: u64 = 400 * MILLISECOND;
/// A thread that has used this much without being caught at it is reported all the same.
const UNSEEN: u64 = 100 * MILLISECOND;
const OWN_NAME: &str = "jitscope";

/// The threads whose ticks tell their time.
static SAMPLED: Mutex<Vec<u32>> = Mutex::new(Vec::new());

pub(super) struct Helpers {
    threads: Vec<Thread>,
    /// The process's clock at the last look.
    process: u64,
    unlisted: u64,
    /// Whether the time that was used up to the next look is part of the recording.
    counts: bool,
}

struct Thread {
    id: u32,
    name: String,
    /// When it was found, while it is young.
    found_at: Option<u64>,
    clock: u64,
    unreported: u64,
    is_sampled: bool,
    has_ended: bool,
    probe: Option<Probe>,
}

pub(super) fn leave_this_thread_out() {
    lock(&SAMPLED).push(probe::this_thread());
}

impl Helpers {
    /// With `from_birth`, the time that the process has used so far counts too.
    pub fn new(from_birth: bool) -> Self {
        Self { threads: Vec::new(), process: 0, unlisted: 0, counts: from_birth }
    }

    pub fn look(
        &mut self,
        clock: &Clock,
        is_last: bool,
        write: impl Fn(Event<'_>) -> Result<(), ListenerError>,
    ) -> Result<(), ListenerError> {
        let (now, process) = (monotonic_nanos(), probe::process_cpu_nanos());
        let used = process.saturating_sub(self.process);
        if (used < UNLISTED && !is_last) || now < clock.window.start {
            return Ok(());
        }
        self.process = process;
        let known: u64 = self.threads.iter_mut().map(Thread::read_clock).sum();
        self.unlisted = (self.unlisted + used).saturating_sub(known);
        if self.unlisted >= UNLISTED {
            self.unlisted = 0;
            self.find_new_threads(now);
        }
        let mut sampled = lock(&SAMPLED);
        self.threads.iter_mut().for_each(|it| it.is_sampled |= sampled.contains(&it.id));
        sampled.retain(|id| !self.threads.iter().any(|it| it.id == *id && it.has_ended));
        drop(sampled);

        let cpu_use =
            |user, nanos| CpuUse::new(user, clock.timestamp(now), Duration::from_nanos(nanos));
        if std::mem::replace(&mut self.counts, true) {
            write(cpu_use(CpuUser::Process, used).into())?;
            for thread in &mut self.threads {
                thread.report(now, is_last, cpu_use(CpuUser::Helper, 0), &write)?;
            }
        } else {
            self.threads.iter_mut().for_each(|thread| thread.unreported = 0);
        }
        self.threads.retain(|thread| !thread.has_ended);
        Ok(())
    }

    fn find_new_threads(&mut self, now: u64) {
        let listed = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        for id in listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
            if self.threads.iter().all(|known| known.id != id) {
                self.threads.push(Thread::new(id, now));
            }
        }
    }
}

impl Thread {
    fn new(id: u32, now: u64) -> Self {
        let (name, is_sampled) = (name_of(id).unwrap_or_default(), lock(&SAMPLED).contains(&id));
        let probe = (!is_sampled && name != OWN_NAME).then(|| Probe::start(id)).flatten();
        let clock = probe::thread_cpu_nanos(id).unwrap_or(0);
        Self {
            id,
            name,
            found_at: Some(now),
            clock,
            unreported: clock,
            is_sampled,
            has_ended: false,
            probe,
        }
    }

    /// Returns the time that it has used since the last reading.
    fn read_clock(&mut self) -> u64 {
        let reading = probe::thread_cpu_nanos(self.id).filter(|&it| it >= self.clock);
        self.has_ended = reading.is_none();
        let used = reading.map_or(0, |it| it - std::mem::replace(&mut self.clock, it));
        self.unreported += used;
        used
    }

    fn report(
        &mut self,
        now: u64,
        is_last: bool,
        mut used: CpuUse<'_>,
        write: impl Fn(Event<'_>) -> Result<(), ListenerError>,
    ) -> Result<(), ListenerError> {
        if self.is_sampled {
            self.probe = None;
            return Ok(());
        }
        let is_due = is_last || self.has_ended;
        if self.found_at.take_if(|&mut found| now - found >= YOUTH).is_some() {
            self.name = name_of(self.id).unwrap_or_else(|| self.name.clone());
        }
        let frames = self.probe.as_ref().and_then(Probe::take_frames).unwrap_or_default();
        if self.unreported == 0 || (frames.is_empty() && self.unreported < UNSEEN && !is_due) {
            return Ok(());
        }
        used.duration = Duration::from_nanos(std::mem::take(&mut self.unreported));
        if self.name == OWN_NAME {
            used.user = CpuUser::Recorder;
        }
        write(used.thread(self.id).thread_name(&self.name).frames(&frames).into())
    }
}

fn name_of(thread: u32) -> Option<String> {
    Some(fs::read_to_string(format!("/proc/self/task/{thread}/comm")).ok()?.trim_end().into())
}
