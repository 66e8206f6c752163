//! One process as events: its samples, merged by time with the changes to its generated code.

use std::path::Path;

use jitscope::clock::Timestamp;
use jitscope::event::*;
use jitscope::{CodeMap, Event};

use crate::generated::{Change, Generated, Load, open};
use crate::names::{NO_SCRIPT, Named, Writer};
use crate::process::{Mapping, Process, Step};
use crate::records::{KERNEL, PerfData};
use crate::{jitdump, perf_map};

/// V8 adds the size of an ELF header to the address of each line, which an old perf needed.
const V8_LINE_BIAS: u64 = 0x40;
/// The file gives the lines of inlined code, but not whose they are.
const INLINED: &str = "(inlined)";

impl PerfData {
    /// Passes one of the processes to `sink`. Returns sentences on what is missing or in doubt.
    /// Jitdumps and perf maps are looked for in `folder`, and then where they were written.
    pub fn replay(
        &self,
        process: &Process,
        folder: &Path,
        sink: &mut dyn FnMut(&Event<'_>),
    ) -> Vec<String> {
        let mut notes = Vec::new();
        let generated = self.generated_code(process, folder, &mut notes);
        let writer = Writer::of(generated.loads().map(|load| &*load.name));
        let is_node =
            writer == Writer::Jitscope && generated.loads().any(|it| it.name.contains(" node:"));
        let is_v8 = writer == Writer::V8 || is_node;
        sink(&Engine::new(if is_v8 { "V8" } else { &process.name }, "").into());
        sink(&Code::new(KERNEL, 1, CodeTag::Callback, Description::Name("[kernel]")).into());
        self.interval.into_iter().for_each(|interval| sink(&Sampling::new(interval).into()));
        if process.lost > 0 {
            sink(&LostTicks::new(process.lost).into());
        }

        let (mut changes, mut frames) = (generated.changes.iter().peekable(), &process.frames[..]);
        let mut without_lines = 0;
        for step in &process.steps {
            match *step {
                Step::Mapped(index) => report_mapping(&process.mappings[index], sink),
                Step::Named { thread, ref name } => {
                    sink(&ThreadName::new(name).thread(thread).into())
                }
                Step::Sampled { thread, nanos, depth } => {
                    while let Some((_, change)) =
                        changes.next_if(|it| !generated.is_timed || it.0 <= nanos)
                    {
                        match *change {
                            Change::Load(ref load) => {
                                without_lines += u64::from(!report_load(load, writer, sink))
                            }
                            Change::Move { from, to } => {
                                sink(&CodeMove::new(CodeAddr(from), CodeAddr(to)).into())
                            }
                        }
                    }
                    let stack;
                    (stack, frames) = frames.split_at(depth as usize);
                    let tick = Tick::new(stack[0], VmState::Js).frames(&stack[1..]).thread(thread);
                    sink(&tick.time(Timestamp((nanos - self.start_nanos) / 1000)).into());
                }
            }
        }
        if without_lines > 0 {
            notes.push(format!(
                "The jitdump of process {} has damaged lines for {without_lines} pieces of code.",
                process.pid
            ));
        }
        notes
    }

    fn generated_code(
        &self,
        process: &Process,
        folder: &Path,
        notes: &mut Vec<String>,
    ) -> Generated {
        let Process { pid, name, .. } = process;
        let mut all = Generated { is_timed: self.is_monotonic, ..Generated::default() };
        for path in &process.dumps {
            match open(path, folder).and_then(|file| file.map(jitdump::read).transpose()) {
                Some(Err(sentence)) => notes.push(sentence),
                Some(Ok(dump)) => {
                    all.changes.extend(dump.changes);
                    all.is_timed &= dump.is_timed;
                    all.broken += dump.broken;
                }
                None => notes.push(format!(
                    "The jitdump {path} is missing or damaged. A copy can lie beside the recording."
                )),
            }
        }
        all.changes.sort_by_key(|(nanos, _)| *nanos);
        let has_dump = !all.changes.is_empty();
        let map = format!("/tmp/perf-{pid}.map");
        // An old map with the same id may be lying about, so only a process that can have one gets it.
        if !has_dump && has_run_generated_code(process) {
            match open(&map, folder) {
                Some(Ok(file)) => all = perf_map::read(file),
Some(Err(sentence)) => notes.push(sentence),
                None if process.dumps.is_empty() => notes.push(format!(
                    "{name} ran generated code, but there is no jitdump and no {map} to name it. Have the VM write one."
                )),
                None => {}
            }
        }
        if !all.is_timed && reuses_addresses(&all) {
            let cure =
                if has_dump { "Record with `perf record -k mono`" } else { "A jitdump has times" };
            notes.push(format!(
                "{name} used some addresses for more than one function, and all their samples go to the last. {cure}."
            ));
        }
        if all.broken > 0 {
            notes.push(format!(
                "The list of the generated code of process {pid} has {} damaged entries.",
                all.broken
            ));
        }
        if process
            .mappings
            .iter()
            .any(|it| it.file.as_ref().is_some_and(|it| it.contains("/jitted-")))
        {
            notes.push("This is the output of `perf inject`. Its input has better names for generated code.".into());
        }
        all
    }
}

fn report_mapping(
    Mapping { start, end, offset, file }: &Mapping,
    sink: &mut dyn FnMut(&Event<'_>),
) {
    if let Some(path) = file {
        sink(&Library::new(path, CodeAddr(start.wrapping_sub(*offset)), CodeAddr(*end)).into());
    }
}

/// Returns `false` if its lines could not be read.
fn report_load(load: &Load, writer: Writer, sink: &mut dyn FnMut(&Event<'_>)) -> bool {
    let Named { tag, description, tier } = writer.read(&load.name);
    let code = Code::new(CodeAddr(load.start), load.size, tag, description).tier(tier);
    let Description::Function(mut function) = description else {
        sink(&code.into());
        return true;
    };
    let read = load.lines(function.script, if writer == Writer::V8 { V8_LINE_BIAS } else { 0 });
    let lines = read.as_deref().unwrap_or_default();
    let is_wasm = writer == Writer::Wasmtime;
    if function.script.is_empty() {
        function.script =
            lines.first().map_or(if is_wasm { "" } else { NO_SCRIPT }, |first| first.file);
        function.line = lines.first().map_or(0, |first| first.line);
    }
    let mut inlinings = Vec::<Inlining<'_>>::new();
    let position = |it: &jitdump::Line<'_>, inlining: Option<usize>| {
        let point = SourcePoint::at_line(it.line).column(it.column);
        Position::new(it.offset, point.inlining(inlining.map(|index| index as u32)))
    };
    let mut positions = Vec::new();
    for it in lines {
        let inlining = (it.file != function.script).then(|| {
            inlinings.iter().position(|known| known.function.script == it.file).unwrap_or_else(
                || {
                    // The id must be that of no function.
                    let callee = Function::new(FunctionId(u64::MAX), INLINED).script(it.file);
                    inlinings.push(Inlining::new(callee, SourcePoint::new()));
                    inlinings.len() - 1
                },
            )
        });
        positions.push(position(it, inlining));
    }
    let mut code =
        code.wasm(is_wasm).source(SourceInfo::new().positions(&positions).inlinings(&inlinings));
    code.description = Description::Function(function);
    sink(&code.into());
    read.is_some()
}

fn has_run_generated_code(process: &Process) -> bool {
    let mut ranges: Vec<_> = process
        .mappings
        .iter()
        .filter(|it| it.file.is_none())
        .map(|it| (it.start, it.end))
        .collect();
    ranges.sort_unstable();
    // Each end becomes the furthest so far, so that one search decides.
    for index in 1..ranges.len() {
        ranges[index].1 = ranges[index].1.max(ranges[index - 1].1);
    }
    process.frames.iter().any(|&CodeAddr(address)| {
        ranges[..ranges.partition_point(|it| it.0 <= address)]
            .last()
            .is_some_and(|it| address < it.1)
    })
}

fn reuses_addresses(generated: &Generated) -> bool {
    let mut map = CodeMap::new();
    generated.loads().any(|it| {
        map.insert(CodeAddr(it.start), it.size, &it.name).iter().any(|old| **old != it.name)
    })
}
