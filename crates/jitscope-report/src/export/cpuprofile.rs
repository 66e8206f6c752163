//! The DevTools protocol's `Profiler.Profile`, which Chrome and VS Code open.

use std::io::{self, Write};
use std::sync::Arc;

use jitscope::event::ScriptId;
use jitscope::trace::internal::{CpuProfile, Frame};
use jitscope_analysis::{FunctionInfo, Program};

use crate::Report;

/// The format has one thread, so isolates follow one another. Returns a sentence if they do.
pub fn write(report: &Report, out: impl Write) -> io::Result<Option<String>> {
    let (tree, threads, program) = (report.call_tree(), report.threads(), &report.analysis.program);
    let frames: Vec<_> = program.functions().map(|it| call_frame(&program[it], program)).collect();
    let mut profile = CpuProfile::starting_at(0);
    let idle = profile.child(CpuProfile::ROOT, &Frame::idle());
    let mut ids = Vec::new();
    for node in &tree.nodes {
        let parent = node.parent.map_or(CpuProfile::ROOT, |parent| ids[parent]);
        ids.push(profile.child(parent, &frames[node.function.as_usize()]));
    }
    for thread in &threads {
        let (interval, first) = (thread.interval.as_micros() as u64, profile.latest);
        for (index, sample) in thread.samples.iter().enumerate() {
            let time = first.saturating_add(sample.micros.saturating_sub(thread.samples[0].micros));
            profile.add_sample(ids[tree.node_of(sample.stack)], time);
            // Viewers stretch a sample until the next one.
            let next = thread.samples.get(index + 1);
            if next.is_none_or(|next| next.micros.saturating_sub(sample.micros) > 2 * interval) {
                profile.add_sample(idle, time.saturating_add(interval));
            }
        }
    }
    profile.write(profile.latest, out)?;
    let count = threads.len();
    Ok((count > 1).then(|| {
        format!(
            "A .cpuprofile has one thread, so the {count} {}s follow one another.",
            report.thread_noun()
        )
    }))
}

/// A function as a CPU profile shows it, whether that is a file or part of a timeline.
pub fn call_frame(function: &FunctionInfo, program: &Program) -> Arc<Frame> {
    Arc::new(Frame {
        name: function.display_name().into(),
        script: function.script.map_or(String::new(), |script| program[script].name.to_string()),
        script_id: function.script.map(|script| ScriptId(script.as_usize() as u32 + 1)),
        line: function.line,
        column: function.column,
        is_function: function.kind.is_program(),
    })
}
