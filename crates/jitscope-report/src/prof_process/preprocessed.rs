//! The JSON of `--preprocess`. An id is an index into the list of its kind.
//!
//! ```text
//! {"code": [{name, type, …}], "functions": [{name, codes}],
//!  "ticks": [{tm, vm, s: [code id, offset, …]}], "scripts": [null | {id, url, name, source}]}
//! ```

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use indexmap::IndexSet;
use jitscope::Event;
use jitscope::event::{Deopt, FunctionId, SourceInfo, SourcePoint, VmState};
use jitscope_analysis::Lookup;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::code::{CodeTable, Entry, Frame};
use super::json;
use super::stack::Stack;

/// The list of scripts has a place for every lower id, so a damaged one could fill a disk.
const MAX_SCRIPT_ID: u32 = 10_000_000;

#[derive(Default)]
pub(super) struct Preprocessed {
    /// V8 10 and earlier.
    says_baseline: bool,
    sources: FxHashMap<u32, Source>,
    deopts: FxHashMap<u32, FirstDeopt>,
    scripts: BTreeMap<u32, (String, String)>,
    scripts_left_out: u64,
    ticks: Vec<StoredTick>,
    kept_ticks: usize,
    /// For each tick, the frames that the one before did not have, outermost first.
    frames: Vec<Frame>,
}

struct StoredTick {
    micros: f64,
    state: VmState,
    shared_frames: usize,
    own_frames: usize,
}

#[derive(Serialize)]
struct Code<'a> {
    name: &'a str,
    #[serde(flatten)]
    kind: CodeKind<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deopt: Option<&'a FirstDeopt>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE")]
enum CodeKind<'a> {
    SharedLib,
    Cpp,
    Code { timestamp: u64, kind: &'a str },
    Js { kind: &'a str, func: usize, tm: u64 },
}

#[derive(Serialize)]
struct Source {
    script: i64,
    start: u32,
    end: u32,
    positions: String,
    inlined: String,
    fns: Vec<Option<usize>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FirstDeopt {
    tm: u64,
    inlining_id: i64,
    script_offset: i64,
    pos_text: String,
    reason: String,
    bailout_type: String,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    codes: &'a [u32],
}

#[derive(Serialize)]
struct Tick {
    tm: f64,
    vm: u8,
    s: Vec<i128>,
}

#[derive(Serialize)]
struct Script<'a> {
    id: u32,
    url: &'a str,
    name: &'a str,
    source: &'a str,
}

impl Preprocessed {
    /// `code` has taken the event already.
    pub fn follow(&mut self, event: &Event<'_>, code: &CodeTable, lookup: Lookup<'_>) {
        match event {
            Event::Engine(engine) if engine.name == "V8" => {
                let major = engine.version.split('.').next().and_then(|major| major.parse().ok());
                self.says_baseline = major.is_some_and(|major: u32| major <= 10);
            }
            Event::CodeCreated(new) if new.source.script.is_some() => {
                self.sources.insert(code.entries.len() as u32 - 1, Source::new(&new.source, code));
            }
            Event::Deoptimized(deopt) => {
                if let Some(entry) = code.starting_at(deopt.code, lookup) {
                    self.deopts.entry(entry).or_insert_with(|| FirstDeopt::new(deopt));
                }
            }
            Event::Script(script) if script.id.0 > MAX_SCRIPT_ID => self.scripts_left_out += 1,
            Event::Script(script) => {
                let url = if script.name.is_empty() { "<unknown>" } else { script.name };
                self.scripts.insert(script.id.0, (url.into(), script.source.into()));
            }
            _ => {}
        }
    }

    pub fn add_tick(&mut self, micros: f64, state: VmState, stack: &Stack) {
        let own = &stack.frames[stack.shared..];
        self.frames.extend_from_slice(own);
        let (shared_frames, own_frames) = (stack.shared, own.len());
        self.ticks.push(StoredTick { micros, state, shared_frames, own_frames });
    }

    pub fn keep_ticks(&mut self) {
        self.kept_ticks = self.ticks.len();
    }

    pub fn write(&self, code: &CodeTable, out: &mut impl Write) -> io::Result<()> {
        let functions = (code.functions.iter())
            .map(|function| Function { name: &function.name, codes: &function.entries });
        write_list("{\n  \"code\"", (0..).zip(&code.entries).map(|e| self.code(e, code)), out)?;
        write_list(",\n  \"functions\"", functions, out)?;
        write_list(",\n  \"ticks\"", self.ticks(), out)?;
        write_list(",\n  \"scripts\"", self.scripts(), out)?;
        writeln!(out, "\n}}")
    }

    pub fn note(&self) -> Option<String> {
        let count = self.scripts_left_out;
        (count > 0).then(|| format!("Scripts left out for an id over {MAX_SCRIPT_ID}: {count}."))
    }

    fn code<'a>(&'a self, (id, entry): (u32, &'a Entry), table: &'a CodeTable) -> Code<'a> {
        let (name, kind): (&str, _) = match entry {
            Entry::Library(path) => (path, CodeKind::SharedLib),
            Entry::Symbol(name) => (name, CodeKind::Cpp),
            Entry::Other { tag, name, time, .. } => {
                (name, CodeKind::Code { timestamp: time.0, kind: tag })
            }
            Entry::Function(code) => {
                let kind = match code.marker {
                    "~" => "Unopt",
                    "^" if self.says_baseline => "Baseline",
                    "^" => "Sparkplug",
                    "+" => "Maglev",
                    "*" => "Opt",
                    _ => "Builtin",
                };
                let (func, tm) = (code.function, code.time.0);
                (&table.functions[func].name, CodeKind::Js { kind, func, tm })
            }
        };
        Code { name, kind, source: self.sources.get(&id), deopt: self.deopts.get(&id) }
    }

    fn ticks(&self) -> impl Iterator<Item = Tick> {
        let (mut stack, mut frames) = (Vec::new(), self.frames.iter());
        self.ticks[..self.kept_ticks].iter().map(move |tick| {
            stack.truncate(tick.shared_frames);
            stack.extend(frames.by_ref().take(tick.own_frames));
            let pair = |frame: &&Frame| [frame.entry.map_or(-1, i128::from), frame.offset.into()];
            let s = stack.iter().rev().flat_map(pair).collect();
            Tick { tm: tick.micros, vm: tick.state.number(), s }
        })
    }

    /// A script is named by its file name, unless another has the same.
    fn scripts(&self) -> impl Iterator<Item = Option<Script<'_>>> {
        let mut uses = FxHashMap::<_, usize>::default();
        self.scripts.values().for_each(|(url, _)| *uses.entry(file_name(url)).or_default() += 1);
        let count = self.scripts.last_key_value().map_or(0, |(id, _)| id + 1);
        (0..count).map(move |id| {
            let (url, source) = self.scripts.get(&id)?;
            let name = if uses[file_name(url)] == 1 { file_name(url) } else { url };
            Some(Script { id, url, name, source })
        })
    }
}

impl Source {
    /// The tables are spelled as in the log.
    fn new(source: &SourceInfo<'_>, code: &CodeTable) -> Self {
        let (mut positions, mut inlined) = (String::new(), String::new());
        for position in source.positions {
            let _ = write!(positions, "C{}", position.code_offset);
            spell(position.source, &mut positions);
        }
        let mut functions = IndexSet::new();
        for inlining in source.inlinings {
            inlined.push('F');
            if inlining.function.id != FunctionId(0) {
                let _ = write!(inlined, "{}", functions.insert_full(inlining.function.id).0);
            }
            spell(inlining.call_site, &mut inlined);
        }
        let fns = functions.into_iter().map(|id| code.function_with_id(id)).collect();
        let script = or_minus_one(source.script.map(|script| script.0));
        Self { script, start: source.start, end: source.end, positions, inlined, fns }
    }
}

impl FirstDeopt {
    fn new(deopt: &Deopt<'_>) -> Self {
        let places: Vec<_> = (deopt.locations.iter())
            .map(|place| {
                let script = if place.script.is_empty() { "unknown" } else { place.script };
                format!("<{script}:{}:{}>", place.line, place.column)
            })
            .collect();
        Self {
            tm: deopt.time.unwrap_or_default().0,
            inlining_id: or_minus_one(deopt.source.inlining),
            script_offset: or_minus_one(deopt.source.offset),
            pos_text: if places.is_empty() {
                "<unknown>".into()
            } else {
                places.join(" inlined at ")
            },
            reason: deopt.reason.into(),
            bailout_type: deopt.kind.to_string(),
        }
    }
}

/// One item a line, so that no list is ever whole in memory.
fn write_list(
    key: &str,
    items: impl Iterator<Item = impl Serialize>,
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, "{key}: [")?;
    for (index, item) in items.enumerate() {
        out.write_all(if index == 0 { b"\n    " } else { b",\n    " })?;
        json::write(&item, out)?;
    }
    write!(out, "\n  ]")
}

fn spell(point: SourcePoint, text: &mut String) {
    let _ = write!(text, "O{}", or_minus_one(point.offset));
    if let Some(inlining) = point.inlining {
        let _ = write!(text, "I{inlining}");
    }
}

fn or_minus_one(number: Option<u32>) -> i64 {
    number.map_or(-1, i64::from)
}

fn file_name(url: &str) -> &str {
    url.rsplit('/').next().unwrap_or(url)
}
