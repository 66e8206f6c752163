//! One line for each stack, as `outer;inner ticks`, for flamegraph.pl and its kin.

use std::io::{self, Write};

use crate::Report;
use crate::terminal::printable;

/// Writes every isolate's stacks together.
pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let tree = report.call_tree();
    // The format has no way to escape its separator.
    let name = |function| printable(&report.full_name(function)).replace(';', "\u{ff1b}");
    let names: Vec<_> = report.analysis.program.functions().map(name).collect();
    for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.self_ticks > 0) {
        let mut path: Vec<_> = tree.path(index).map(|it| &*names[it.as_usize()]).collect();
        path.reverse();
        writeln!(out, "{} {}", path.join(";"), node.self_ticks)?;
    }
    Ok(())
}
