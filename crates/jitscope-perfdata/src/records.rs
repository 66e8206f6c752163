//! Sorts perf's records by process. Processes take turns in the file, and an analysis takes them one
//! after another.

use std::io::{BufReader, Read};
use std::sync::Arc;
use std::time::Duration;

use jitscope::event::CodeAddr;
use jitscope::reading::{FilePosition, Tally};
use linux_perf_data::linux_perf_event_reader::constants::PERF_RECORD_MISC_MMAP_BUILD_ID;
use linux_perf_data::linux_perf_event_reader::{
    ClockId, CpuMode, EventRecord, HardwareEventId, PerfClock, PerfEventAttr, PerfEventType,
    RawData, SampleFormat, SampleRecord, SamplingPolicy, SoftwareCounterType,
};
use linux_perf_data::{PerfFileReader, PerfFileRecord};
use rustc_hash::FxHashMap;

use crate::error::{MAX_HELD_BYTES, ReadError};
use crate::header::Stream;
use crate::process::{Process, Step};

/// Stands for all of the kernel. It lies where no program's code does.
pub(crate) const KERNEL: CodeAddr = CodeAddr(1 << 60);
/// From here up, a word of a call chain says whose frames follow.
const FIRST_MARK: u64 = -4095_i64 as u64;
const USER_MARK: u64 = -512_i64 as u64;
const EXECUTABLE: u32 = 4;

/// A recording of perf.
#[derive(Default)]
pub struct PerfData {
    /// Those that have samples.
    pub processes: Vec<Process>,
    /// The account of its samples and of its damaged records.
    pub records: Tally,
    /// Sentences on what the way of recording leaves out.
    pub notes: Vec<String>,
    pub(crate) interval: Option<Duration>,
    /// Whether its times are on the clock of a jitdump's.
    pub(crate) is_monotonic: bool,
    pub(crate) start_nanos: u64,
}

#[derive(Default)]
struct Sorter {
    data: PerfData,
    /// An index into the processes.
    running: FxHashMap<u32, usize>,
    thread_names: FxHashMap<u32, Arc<str>>,
    held_bytes: usize,
}

impl PerfData {
    /// Reads a file or a stream. One that is cut short keeps what it has.
    pub fn read(input: impl Read) -> Result<Self, ReadError> {
        let mut stream = Stream::new(BufReader::with_capacity(1 << 16, input))?;
        let PerfFileReader { mut perf_file, mut record_iter } =
            PerfFileReader::parse_pipe(&mut stream).map_err(|_| ReadError::DamagedHeader)?;
        let events: Vec<_> = perf_file.event_attributes().iter().map(|it| it.attr).collect();
        let is_dummy = |it: &&PerfEventAttr| {
            matches!(it.type_, PerfEventType::Software(SoftwareCounterType::Dummy))
        };
        let first = events.iter().find(|it| !is_dummy(it)).ok_or(ReadError::NoSamples)?;
        let counts: Vec<_> = events.iter().map(|it| event_name(it) == event_name(first)).collect();
        let mut sorter = Sorter { data: Self::for_event(first), ..Sorter::default() };
        let damage = loop {
            match record_iter.next_record(&mut perf_file) {
                Ok(Some(PerfFileRecord::EventRecord { attr_index, mut record })) => {
                    // No build id is needed, and the parser panics at one with a damaged length.
                    record.misc &= !PERF_RECORD_MISC_MMAP_BUILD_ID;
                    match record.parse() {
                        Ok(EventRecord::Sample(_)) if !counts[attr_index] => {
                            sorter.skip("sample of another event")
                        }
                        Ok(record) => sorter.add(record),
                        Err(_) => sorter.skip("broken record"),
                    }
                }
                Ok(Some(PerfFileRecord::UserRecord(_))) => {}
                Ok(None) => break None,
                Err(error) => break Some(format!("a record is damaged: {error}")),
            }
            if sorter.held_bytes > MAX_HELD_BYTES {
                return Err(ReadError::TooLong);
            }
        };
        let mut data = sorter.data;
        data.records.cut_short = damage.or(stream.cut_short().map(String::from));
        let lost = data.processes.iter().map(|it| it.lost).fold(0, u64::saturating_add);
        data.processes.retain(|process| !process.frames.is_empty());
        data.processes.iter_mut().for_each(|process| process.lost = 0);
        let none = || {
            data.records.cut_short.clone().map_or(ReadError::NoSamples, ReadError::NoSamplesBefore)
        };
        data.processes.first_mut().ok_or_else(none)?.lost = lost;
        Ok(data)
    }

    fn for_event(event: &PerfEventAttr) -> Self {
        use SoftwareCounterType::{CpuClock, TaskClock};
        let is_clock = matches!(event.type_, PerfEventType::Software(CpuClock | TaskClock));
        let is_time = is_clock
            || matches!(event.type_, PerfEventType::Hardware(HardwareEventId::CpuCycles, _));
        let interval = match event.sampling_policy {
            SamplingPolicy::Frequency(hertz @ 1..) if is_time => Some(1_000_000_000 / hertz),
            SamplingPolicy::Period(nanos) if is_clock => Some(nanos.get()),
            _ => None,
        };
        let has = |field| event.sample_format.contains(field);
        let notes = [
            (!is_time).then(|| format!("perf sampled the event {}, so the shares are of that and not of time.", event_name(event))),
            (!has(SampleFormat::CALLCHAIN)).then(|| "perf recorded no callers. `perf record -g` does.".into()),
            has(SampleFormat::STACK_USER).then(|| "The stacks of --call-graph dwarf are not unwound, so there are no callers. Record with -g.".into()),
        ];
        Self {
            interval: interval.map(Duration::from_nanos),
            is_monotonic: matches!(event.clock, PerfClock::ClockId(ClockId::Monotonic)),
            notes: notes.into_iter().flatten().collect(),
            start_nanos: u64::MAX,
            ..Self::default()
        }
    }
}

impl Sorter {
    fn add(&mut self, record: EventRecord<'_>) {
        self.held_bytes += size_of::<Step>();
        match record {
            EventRecord::Sample(sample) => self.add_sample(&sample),
            EventRecord::Mmap(it) if it.is_executable && it.cpu_mode == CpuMode::User => {
                self.process(it.pid).map(it.address, it.length, it.page_offset, &text(it.path));
            }
            EventRecord::Mmap2(it)
                if it.protection & EXECUTABLE != 0 && it.cpu_mode == CpuMode::User =>
            {
                self.process(it.pid).map(it.address, it.length, it.page_offset, &text(it.path));
            }
            EventRecord::Comm(it) => {
                if it.is_execve {
                    self.running.remove(&(it.pid as u32));
                }
                let (name, process) = (Arc::<str>::from(text(it.name)), self.process(it.pid));
                if process.name.is_empty() {
                    process.name = name.clone();
                }
                self.name_thread(it.pid, it.tid, name);
            }
            EventRecord::Fork(it) => {
                if it.pid != it.ppid && it.pid == it.tid {
                    let child = self.process(it.ppid).forked(it.pid as u32);
                    self.held_bytes += child.mappings.len() * size_of::<Step>();
                    self.running.insert(child.pid, self.data.processes.len());
                    self.data.processes.push(child);
                }
                if let Some(name) = self.thread_names.get(&(it.ptid as u32)) {
                    self.name_thread(it.pid, it.tid, name.clone());
                }
            }
            EventRecord::Lost(it) => {
                let any = self.process(0);
                any.lost = any.lost.saturating_add(it.count);
            }
            _ => {}
        }
    }

    fn add_sample(&mut self, sample: &SampleRecord<'_>) {
        let (Some(pid), Some(thread), Some(ip)) = (sample.pid, sample.tid, sample.ip) else {
            return self.skip("sample with no address or thread");
        };
        if pid <= 0 {
            return self.skip("sample of an idle CPU");
        }
        let nanos = sample.timestamp.unwrap_or(0);
        self.data.records.total += 1;
        self.data.start_nanos = self.data.start_nanos.min(nanos);
        let chain =
            sample.callchain.iter().flat_map(|it| (0..it.len()).filter_map(|index| it.get(index)));
        // The program's part starts with its own running instruction.
        let own = chain
            .skip_while(|&word| word != USER_MARK)
            .skip(1)
            .take_while(|&word| word < FIRST_MARK);
        let (top, repeated) =
            if sample.cpu_mode == CpuMode::User { (CodeAddr(ip), 1) } else { (KERNEL, 0) };
        let process = self.process(pid);
        let before = process.frames.len();
        process.frames.extend([top].into_iter().chain(own.skip(repeated).map(CodeAddr)));
        let depth = process.frames.len() - before;
        process.steps.push(Step::Sampled { thread: thread as u32, nanos, depth: depth as u32 });
        self.held_bytes += depth * size_of::<CodeAddr>();
    }

    fn name_thread(&mut self, pid: i32, thread: i32, name: Arc<str>) {
        self.thread_names.insert(thread as u32, name.clone());
        self.process(pid).steps.push(Step::Named { thread: thread as u32, name });
    }

    fn process(&mut self, pid: i32) -> &mut Process {
        let processes = &mut self.data.processes;
        let index = *self.running.entry(pid as u32).or_insert_with(|| {
            processes.push(Process::new(pid as u32));
            processes.len() - 1
        });
        &mut processes[index]
    }

    fn skip(&mut self, reason: &str) {
        self.data.records.total += 1;
        self.data.records.skip(reason, 1, FilePosition::Unknown);
    }
}

/// A CPU with two kinds of core has one event twice, so the unit that counts it is left out.
fn event_name(event: &PerfEventAttr) -> String {
    match event.type_ {
        PerfEventType::Hardware(id, _) => format!("{id:?}"),
        PerfEventType::Software(id) => format!("{id:?}"),
        other => format!("{other:?}"),
    }
}

fn text(bytes: RawData<'_>) -> String {
    String::from_utf8_lossy(&bytes.as_slice()).into_owned()
}
