//! A profile has no addresses, so each function is given made-up code, with one byte for its calls
//! and one for each line that has ticks.

use std::time::Duration;

use jitscope::Event;
use jitscope::clock::Timestamp;
use jitscope::event::*;
use jitscope::reading::{FilePosition, MAX_FRAMES, Tally};
use rustc_hash::FxHashMap;

use crate::error::{MAX_UNTIMED_SAMPLES, ReadError};
use crate::file::{CallFrame, File, Node};

const FIRST_LINE_OFFSET: u32 = 2;

/// What became of a profile's samples.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Each sample counts as a record, even an idle one.
    pub samples: Tally,
    /// Whether the samples' order and times had to be made up, for lack of their list.
    pub untimed: bool,
}

struct Call<'f> {
    node: &'f Node,
    parent: Option<usize>,
    function: usize,
    samples_seen: u64,
}

struct MadeUpCode<'f> {
    frame: &'f CallFrame,
    lines: Vec<i32>,
}

pub(crate) fn replay(file: &File, mut sink: impl FnMut(&Event<'_>)) -> Result<Outcome, ReadError> {
    let index_of: FxHashMap<_, _> = file.nodes.iter().map(|node| node.id).zip(0..).collect();
    let (mut calls, functions) = link(file, &index_of);
    functions.iter().enumerate().for_each(|(index, code)| code.report(index, &mut sink));

    let untimed = file.samples.is_empty() || (file.cut_short && file.time_deltas.is_empty());
    let samples = if untimed { &by_hit_count(&file.nodes)? } else { &file.samples };
    let interval = usual_interval(file, samples.len());
    sink(&Sampling::new(Duration::from_micros(interval)).into());

    let cut_short = file.cut_short.then(|| "it ends inside its JSON".into());
    let mut tally = Tally { total: samples.len() as u64, cut_short, ..Tally::default() };
    let delta = |sample: usize| file.time_deltas.get(sample).copied().unwrap_or(interval as f64);
    let (mut micros, mut frames) = (file.offset, Vec::new());
    for (sample, id) in samples.iter().enumerate() {
        micros += delta(sample);
        let time = Timestamp(micros as u64);
        let Some(&index) = index_of.get(id) else {
            tally.skip("sample of no node", 1, FilePosition::Unknown);
            continue;
        };
        let state = match &*calls[index].node.call_frame.function_name {
            "(idle)" => {
                sink(&Wait::new(time, Duration::from_micros(delta(sample + 1) as u64)).into());
                continue;
            }
            "(garbage collector)" => VmState::Gc,
            "(program)" => VmState::Other,
            _ => VmState::Js,
        };
        let callers = std::iter::successors(calls[index].parent, |&caller| calls[caller].parent);
        frames.clear();
        frames
            .extend(callers.take(MAX_FRAMES + 1).map(|caller| address(calls[caller].function, 1)));
        if frames.len() > MAX_FRAMES {
            return Err(ReadError::TooDeep);
        }
        let call = &mut calls[index];
        let line = file.lines.get(sample).copied().or_else(|| call.next_line());
        let offset = line.and_then(|line| functions[call.function].offset_of(line));
        sink(
            &Tick::new(address(call.function, offset.unwrap_or(0)), state)
                .time(time)
                .frames(&frames)
                .into(),
        );
    }
    Ok(Outcome { samples: tally, untimed })
}

fn by_hit_count(nodes: &[Node]) -> Result<Vec<i64>, ReadError> {
    if nodes.iter().map(|node| u64::from(node.hit_count)).sum::<u64>() > MAX_UNTIMED_SAMPLES {
        return Err(ReadError::TooManyHits);
    }
    Ok(nodes
        .iter()
        .flat_map(|node| std::iter::repeat_n(node.id, node.hit_count as usize))
        .collect())
}

fn link<'f>(
    file: &'f File,
    index_of: &FxHashMap<i64, usize>,
) -> (Vec<Call<'f>>, Vec<MadeUpCode<'f>>) {
    let (mut functions, mut function_of) = (Vec::new(), FxHashMap::default());
    let mut calls = Vec::new();
    for node in &file.nodes {
        let function = *function_of.entry(&node.call_frame).or_insert_with(|| {
            functions.push(MadeUpCode { frame: &node.call_frame, lines: Vec::new() });
            functions.len() - 1
        });
        functions[function].lines.extend(node.position_ticks.iter().map(|it| it.line));
        calls.push(Call { node, parent: None, function, samples_seen: 0 });
    }
    for (id, &line) in file.samples.iter().zip(&file.lines).filter(|(_, line)| **line > 0) {
        index_of
            .get(id)
            .into_iter()
            .for_each(|&call| functions[calls[call].function].lines.push(line));
    }
    for code in &mut functions {
        code.lines.sort_unstable();
        code.lines.dedup();
    }
    let upwards = file.nodes.iter().filter_map(|node| Some((node.parent?, node.id)));
    let downwards =
        file.nodes.iter().flat_map(|node| node.children.iter().map(|&child| (node.id, child)));
    for (parent, child) in upwards.chain(downwards) {
        if let Some((&parent, &child)) = index_of.get(&parent).zip(index_of.get(&child))
            && file.nodes[parent].call_frame.function_name != "(root)"
        {
            calls[child].parent = Some(parent);
        }
    }
    (calls, functions)
}

/// The usual time between two samples, in microseconds.
fn usual_interval(file: &File, samples: usize) -> u64 {
    let mut deltas = file.time_deltas.clone();
    deltas.sort_unstable_by(f64::total_cmp);
    let mean = (file.end_time - file.start_time) / samples.max(1) as f64;
    Some(deltas.get(deltas.len() / 2).copied().unwrap_or(mean) as u64)
        .filter(|&it| it > 0)
        .unwrap_or(1000)
}

fn address(function: usize, offset: u32) -> CodeAddr {
    CodeAddr((function as u64 + 1) << 32 | u64::from(offset))
}

impl Call<'_> {
    /// The file has only each line's sum, so a node's samples take its lines in turn.
    fn next_line(&mut self) -> Option<i32> {
        self.samples_seen += 1;
        let mut passed = 0;
        let line = self.node.position_ticks.iter().find(|line| {
            passed += u64::from(line.ticks);
            passed >= self.samples_seen
        });
        line.map(|line| line.line)
    }
}

impl MadeUpCode<'_> {
    fn offset_of(&self, line: i32) -> Option<u32> {
        Some(FIRST_LINE_OFFSET + self.lines.binary_search(&line).ok()? as u32)
    }

    fn report(&self, index: usize, sink: &mut impl FnMut(&Event<'_>)) {
        let CallFrame { function_name: name, url, line_number, column_number } = self.frame;
        let from_one =
            |number: &Option<i32>| number.map_or(0, |it| it.saturating_add(1).max(0) as u32);
        let function = Function::new(FunctionId(index as u64 + 1), name).script(url);
        let (tag, description) = match (from_one(line_number), name.strip_prefix("RegExp: ")) {
            (0, Some(pattern)) => (CodeTag::RegExp, Description::RegExp(pattern)),
            (0, None) if url.is_empty() => (CodeTag::Callback, Description::Name(name)),
            (line, _) => (
                CodeTag::Js,
                Description::Function(function.line(line).column(from_one(column_number))),
            ),
        };
        let position = |(offset, &line): (u32, &i32)| {
            Position::new(offset, SourcePoint::new().line(line.max(0) as u32))
        };
        let positions: Vec<_> = (FIRST_LINE_OFFSET..).zip(&self.lines).map(position).collect();
        let code = Code::new(
            address(index, 0),
            FIRST_LINE_OFFSET + positions.len() as u32,
            tag,
            description,
        );
        sink(&code.source(SourceInfo::new().positions(&positions)).into());
    }
}
