//! The text report. Scripts read it, so every space is where Node puts it.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use super::rows::{RowIdx, Section};
use super::tally::{Counts, Tally};
use super::{Hidden, Originals};
use crate::terminal::printable;

const MIN_CALLER_PERCENT: f64 = 1.0;

/// What the text report shows.
pub struct Layout {
    /// The frames that it leaves out.
    pub hidden: Hidden,
    /// How many callers the bottom-up profile shows.
    pub caller_levels: usize,
    /// Percentages are of the ticks in known code.
    pub ignore_unknown: bool,
    /// It has no section but the summary.
    pub only_summary: bool,
    /// Puts a place in the original source before a function's name.
    pub originals: Option<Originals>,
}

/// The top of a stack, innermost first, and its ticks.
type Path<'a> = (&'a [RowIdx], u64);

/// The paths that agree down to one depth.
struct Node<'a> {
    row: RowIdx,
    depth: usize,
    ticks: u64,
    paths: &'a [Path<'a>],
}

struct Printer<'a, W> {
    tally: &'a Tally,
    layout: &'a Layout,
    /// What percentages are of.
    total: u64,
    out: W,
}

/// Prints as JavaScript's `toFixed(1)` does, in five columns.
struct Percent(f64);

pub(super) fn write(
    tally: &Tally,
    layout: &Layout,
    log_name: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let Counts { total, unaccounted, excluded, .. } = tally.counts;
    writeln!(
        out,
        "Statistical profiling result from {}, ({total} ticks, {unaccounted} unaccounted, \
         {excluded} excluded).",
        printable(log_name)
    )?;
    if total == 0 {
        return Ok(());
    }
    let mut paths: Vec<Path<'_>> =
        tally.counts.paths.iter().map(|(path, &ticks)| (&**path, ticks)).collect();
    paths.sort_unstable();
    let total = if layout.ignore_unknown { total - unaccounted } else { total };
    let mut printer = Printer { tally, layout, total, out };
    let roots = printer.nodes(&paths, 0);
    printer.flat_profile(&roots)?;
    if !layout.only_summary {
        printer.entry_points()?;
        printer.bottom_up(roots)?;
    }
    Ok(())
}

impl<'a, W: Write> Printer<'a, W> {
    fn flat_profile(&mut self, roots: &[Node<'_>]) -> io::Result<()> {
        let Tally { rows, counts, .. } = self.tally;
        let nodes_in = |section| roots.iter().filter(move |node| rows.get(node.row).1 == section);
        let ticks_in = |section| nodes_in(section).map(|node| node.ticks).sum::<u64>();
        let non_library = Some(self.total - ticks_in(Section::Libraries));
        let sections = [
            ("Shared libraries", Section::Libraries, None),
            ("JavaScript", Section::JavaScript, non_library),
            ("C++", Section::Cpp, non_library),
        ];
        if !self.layout.only_summary {
            for (title, section, second_whole) in sections {
                self.heading(title)?;
                for node in nodes_in(section) {
                    self.line(&self.name(node.row), node.ticks, self.total, second_whole)?;
                }
            }
        }
        self.heading("Summary")?;
        self.line("JavaScript", ticks_in(Section::JavaScript), self.total, non_library)?;
        self.line("C++", ticks_in(Section::Cpp), self.total, non_library)?;
        self.line("GC", counts.gc, self.total, non_library)?;
        self.line("Shared libraries", ticks_in(Section::Libraries), self.total, None)?;
        if !self.layout.ignore_unknown && counts.unaccounted > 0 {
            self.line("Unaccounted", counts.unaccounted, counts.total, None)?;
        }
        Ok(())
    }

    fn entry_points(&mut self) -> io::Result<()> {
        writeln!(self.out, "\n [C++ entry points]:\n   ticks    cpp   total   name")?;
        let mut nodes: Vec<_> = (self.tally.counts.entry_points.iter())
            .map(|(&row, &ticks)| Node { row, depth: 0, ticks, paths: &[] })
            .collect();
        self.sort(&mut nodes);
        let all = nodes.iter().map(|node| node.ticks).sum();
        (nodes.iter())
            .try_for_each(|node| self.line(&self.name(node.row), node.ticks, all, Some(self.total)))
    }

    fn bottom_up(&mut self, roots: Vec<Node<'_>>) -> io::Result<()> {
        writeln!(
            self.out,
            "\n [Bottom up (heavy) profile]:\n  \
             Note: percentage shows a share of a particular caller in the total\n  \
             amount of its parent calls.\n  \
             Callers occupying less than {MIN_CALLER_PERCENT:.1}% are not shown.\n\n   \
             ticks parent  name"
        )?;
        let share = |node: &Node<'_>, parent: u64| node.ticks as f64 / parent as f64 * 100.0;
        for root in roots {
            if share(&root, self.total) < MIN_CALLER_PERCENT {
                break;
            }
            let mut to_print = vec![(share(&root, self.total), root)];
            while let Some((percent, node)) = to_print.pop() {
                let Node { ticks, depth, .. } = node;
                let (name, indent) = (self.name(node.row), "  ".repeat(depth));
                writeln!(self.out, "  {ticks:5}  {}  {indent}{name}", Percent(percent))?;
                let callers = self.nodes(node.paths, depth + 1).into_iter().rev();
                let callers = callers.map(|caller| (share(&caller, ticks), caller));
                to_print.extend(callers.filter(|&(percent, _)| percent >= MIN_CALLER_PERCENT));
            }
            writeln!(self.out)?;
        }
        Ok(())
    }

    /// `paths` are sorted, and agree above `depth`.
    fn nodes<'p>(&self, paths: &'p [Path<'p>], depth: usize) -> Vec<Node<'p>> {
        let groups = paths.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth));
        let mut nodes: Vec<_> = groups
            .filter_map(|paths| {
                let ticks = paths.iter().map(|&(_, ticks)| ticks).sum();
                Some(Node { row: *paths[0].0.get(depth)?, depth, ticks, paths })
            })
            .collect();
        self.sort(&mut nodes);
        nodes
    }

    /// Sorts by ticks and then by name, both descending. JavaScript compares UTF-16 units.
    fn sort(&self, nodes: &mut [Node<'_>]) {
        let name = |node: &Node<'_>| self.tally.rows.get(node.row).0.encode_utf16();
        nodes.sort_unstable_by(|a, b| b.ticks.cmp(&a.ticks).then_with(|| name(b).cmp(name(a))));
    }

    fn name(&self, row: RowIdx) -> Cow<'a, str> {
        let (name, _) = self.tally.rows.get(row);
        match self.layout.originals.as_ref().and_then(|originals| originals.place_of(name)) {
            Some(place) => printable(&format!("{place} -> {name}")).into_owned().into(),
            None => printable(name),
        }
    }

    fn heading(&mut self, title: &str) -> io::Result<()> {
        writeln!(self.out, "\n [{title}]:\n   ticks  total  nonlib   name")
    }

    fn line(&mut self, name: &str, ticks: u64, whole: u64, second: Option<u64>) -> io::Result<()> {
        let share = |whole: u64| Percent(ticks as f64 * 100.0 / whole as f64);
        let second = second.map(|whole| share(whole).to_string()).unwrap_or_default();
        writeln!(self.out, "  {ticks:5}  {}  {second:6}  {name}", share(whole))
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            f64::INFINITY => f.write_str("Infinity%"),
            // Only quarters can be exact ties, which Rust rounds to even and JavaScript up.
            tie if tie.fract() == 0.25 => write!(f, "{:5.1}%", tie + 0.05),
            percent => write!(f, "{percent:5.1}%"),
        }
    }
}
