//! Reports one piece of code as a method and the methods inlined into it.
//!
//! A method has one source file, so its table shows inlined instructions at the line of the call,
//! and each unbroken range of them is a child with a table of its own.

use jitscope_core::event::{Code, CodeAddr, Description, Function};

use super::{LineEnd, Method, MethodId};
use crate::common::{lines, names};

/// A span of instructions, seen from every level of inlining, innermost first.
struct InlineRange {
    start: u32,
    end: u32,
    frames: Vec<Frame>,
}

#[derive(Clone, Copy)]
struct Frame {
    inlining: Option<u32>,
    line: u32,
}

pub(super) fn load(code: &Code<'_>, id: MethodId, module: Option<&str>) {
    let name = label(code);
    let method = Method::new(id, &name, code.addr, code.size).module(module);
    let Some(function) = lines::function_with_lines(code) else {
        super::load(&method.source_file(script(code.description)));
        return;
    };
    let ranges = ranges(code, function);
    super::load(&method.source_file(function.script).lines(&table(&ranges, 0)));

    let mut parents = vec![(id, &ranges[..], 0)];
    while let Some((parent, within, parent_depth)) = parents.pop() {
        let depth = parent_depth + 1;
        for run in within.chunk_by(|a, b| a.inlining(depth) == b.inlining(depth)) {
            let Some(index) = run[0].inlining(depth) else { continue };
            let callee = Description::Function(code.source.inlinings[index as usize].function);
            let (start, end) = (run[0].start, run[run.len() - 1].end);
            let addr = CodeAddr(code.addr.0 + u64::from(start));
            let mut inlined = *code;
            inlined.description = callee;
            let name = label(&inlined);
            let child = Method::new(MethodId::fresh(), &name, addr, end - start).parent(parent);
            super::load(&child.source_file(script(callee)).lines(&table(run, depth)));
            parents.push((child.id, run, depth));
        }
    }
}

pub(super) fn label(code: &Code<'_>) -> String {
    let mut label = Vec::new();
    names::push_label(&mut label, code);
    String::from_utf8_lossy(&label).into_owned()
}

fn script(description: Description<'_>) -> Option<&str> {
    let Description::Function(function) = description else { return None };
    Some(function.script).filter(|script| !script.is_empty())
}

fn ranges(code: &Code<'_>, function: Function<'_>) -> Vec<InlineRange> {
    let range = |span: lines::Span| {
        let stack = lines::inline_stack(span.source, code.source.inlinings);
        let frames = stack.map(|(point, _)| Frame { inlining: point.inlining, line: point.line });
        InlineRange { start: span.start, end: span.end, frames: frames.collect() }
    };
    lines::spans(code, function).map(range).collect()
}

fn table(run: &[InlineRange], depth: usize) -> Vec<LineEnd> {
    let line = |range: &InlineRange| range.frame(depth).map_or(0, |frame| frame.line);
    let same_line = run.chunk_by(|a, b| line(a) == line(b)).filter_map(<[_]>::last);
    same_line.map(|last| LineEnd { end: last.end - run[0].start, line: line(last) }).collect()
}

impl InlineRange {
    /// The outermost function is at depth 0.
    fn frame(&self, depth: usize) -> Option<Frame> {
        self.frames.iter().rev().nth(depth).copied()
    }

    fn inlining(&self, depth: usize) -> Option<u32> {
        self.frame(depth)?.inlining
    }
}
