//! Turns a code's positions into ranges that a line table can hold.

use std::iter;

use jitscope_core::event::{Code, Description, Function, Inlining, Position, SourcePoint};

/// The instructions from `start` up to `end` come from `source`.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) source: SourcePoint,
}

/// The instructions from `start` on come from this line. Line 0 is unknown.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) start: u32,
    pub(crate) file: &'a str,
    pub(crate) line: u32,
}

/// The function whose file the code's lines count in, if there are such lines.
pub(crate) fn function_with_lines<'a>(code: &Code<'a>) -> Option<Function<'a>> {
    let Description::Function(function) = code.description else { return None };
    let has_line = |position: &Position| position.source.line != 0;
    (!function.script.is_empty() && code.source.positions.iter().any(has_line)).then_some(function)
}

/// Spans that cover the code without gap or overlap, whatever order its positions are in. What
/// precedes the first position is the prologue, which belongs to the function's own line.
pub(crate) fn spans<'a>(
    code: &Code<'a>,
    function: Function<'_>,
) -> impl Iterator<Item = Span> + use<'a> {
    let size = code.size;
    let mut open = Position::new(0, SourcePoint::at_line(function.line));
    let within = code.source.positions.iter().copied().filter(move |next| next.code_offset < size);
    within.chain([Position::new(size, SourcePoint::new())]).filter_map(move |next| {
        let span = Span { start: open.code_offset, end: next.code_offset, source: open.source };
        if span.start <= span.end {
            open = next;
        }
        (span.start < span.end).then_some(span)
    })
}

/// `point`, then the calls that it was inlined at, outwards. Each comes with the inlining that
/// holds it. A call site must lie in an earlier inlining, so a damaged table cannot loop.
pub(crate) fn inline_stack<'a>(
    point: SourcePoint,
    inlinings: &'a [Inlining<'a>],
) -> impl Iterator<Item = (SourcePoint, Option<&'a Inlining<'a>>)> {
    let resolve = move |point: SourcePoint, below: usize| match point.inlining {
        None => (point, None),
        Some(index) => match inlinings[..below].get(index as usize) {
            Some(inlining) => (point, Some(inlining)),
            None => (SourcePoint::new(), None),
        },
    };
    iter::successors(Some(resolve(point, inlinings.len())), move |&(point, inlining)| {
        Some(resolve(inlining?.call_site, point.inlining? as usize))
    })
}

/// A flat table with a row wherever the line changes. Inlined code gets its own file and line, or
/// its caller's if those are unknown.
pub(crate) fn rows<'a>(code: &Code<'a>) -> impl Iterator<Item = Row<'a>> + use<'a> {
    let code = *code;
    let mut previous = None;
    function_with_lines(&code).into_iter().flat_map(move |function| {
        spans(&code, function).filter_map(move |span| {
            let place = inline_stack(span.source, code.source.inlinings)
                .map(|(point, inlining)| {
                    (inlining.map_or(function, |inlining| inlining.function).script, point.line)
                })
                .find(|&(file, line)| !file.is_empty() && line != 0);
            let (file, line) = place.unwrap_or((function.script, 0));
            let changed = previous.replace((file, line)) != Some((file, line));
            changed.then_some(Row { start: span.start, file, line })
        })
    })
}
