//! The Firefox Profiler's processed format, for <https://profiler.firefox.com>.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use fxprof_processed_profile::*;
use jitscope_analysis::{CallTree, Origin};
use rustc_hash::FxHashMap;

use super::USUAL_INTERVAL;
use crate::Report;

struct Stacks<'a> {
    report: &'a Report,
    tree: &'a CallTree,
    thread: ThreadHandle,
    /// There is one each for the user's code, packages, the runtime and the engine.
    categories: [CategoryHandle; 4],
    /// The stack of each node so far. Each thread has a table of its own.
    known: FxHashMap<usize, StackHandle>,
}

/// Writes one thread for each isolate, coloured by whose code it ran.
pub fn write(report: &Report, out: impl Write) -> io::Result<()> {
    let (tree, threads) = (report.call_tree(), report.threads());
    let interval = threads.first().map_or(USUAL_INTERVAL, |thread| thread.interval);
    let mut profile = Profile::new(&report.input.title, SystemTime::now().into(), interval.into());
    profile.set_symbolicated(true);
    let categories = [
        ("Your code", CategoryColor::Yellow),
        (report.analysis.knowledge.vocabulary().packages, CategoryColor::Green),
        ("Runtime", CategoryColor::Blue),
        ("Engine", CategoryColor::Orange),
    ]
    .map(|(name, colour)| profile.add_category(name, colour));
    let at = |time: Duration| Timestamp::from_nanos_since_reference(time.as_nanos() as u64);
    let mut processes = FxHashMap::default();
    for thread in threads {
        let (pid, start) = (thread.info.pid.unwrap_or(0), at(thread.info.start));
        let is_main = !processes.contains_key(&pid);
        let process = *processes
            .entry(pid)
            .or_insert_with(|| profile.add_process(&report.input.title, pid, start));
        let handle = profile.add_thread(process, thread.number as u32, start, is_main);
        profile.set_thread_name(handle, &thread.name);
        let mut stacks =
            Stacks { report, tree: &tree, thread: handle, categories, known: FxHashMap::default() };
        for sample in thread.samples {
            let stack = stacks.of(tree.node_of(sample.stack), &mut profile);
            let time = at(Duration::from_micros(sample.micros));
            profile.add_sample(handle, time, stack, thread.interval.into(), 1);
        }
    }
    Ok(serde_json::to_writer(out, &profile)?)
}

impl Stacks<'_> {
    fn of(&mut self, node: usize, profile: &mut Profile) -> Option<StackHandle> {
        let path = std::iter::successors(Some(node), |&node| self.tree.nodes[node].parent);
        let new: Vec<_> = path.take_while(|node| !self.known.contains_key(node)).collect();
        for &index in new.iter().rev() {
            let (function, parent) =
                (self.tree.nodes[index].function, self.tree.nodes[index].parent);
            let (category, flags) = match self.report.analysis.program.origin_of(function) {
                Origin::User => (0, FrameFlags::IS_JS),
                Origin::Package(_) => (1, FrameFlags::IS_JS),
                Origin::Runtime => (2, FrameFlags::IS_JS),
                Origin::Engine => (3, FrameFlags::empty()),
            };
            let frame = Frame::Label(profile.intern_string(&self.report.full_name(function)));
            let info = FrameInfo { frame, category_pair: self.categories[category].into(), flags };
            let frame = profile.intern_frame(self.thread, info);
            let stack = profile.intern_stack(self.thread, parent.map(|it| self.known[&it]), frame);
            self.known.insert(index, stack);
        }
        self.known.get(&node).copied()
    }
}
