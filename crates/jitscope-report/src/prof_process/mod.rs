//! The layout of `node --prof-process`: its text report and its `--preprocess` JSON.
//! `docs/prof-process.md` says where the two differ.
//!
//! The [`Analyzer`] serves only as the map of what lies at each address, so it needs no knowledge
//! of an engine. Names and stacks follow Node's rules here, since the output must be Node's.

mod code;
mod json;
mod originals;
mod preprocessed;
mod rows;
mod selection;
mod stack;
mod tally;
mod text;

use std::io::{self, Write};

use code::CodeTable;
pub use code::NativeFunctions;
use jitscope::Event;
use jitscope::event::{Code, SourceInfo, Tick};
use jitscope_analysis::Analyzer;
pub use originals::Originals;
use preprocessed::Preprocessed;
pub use rows::Hidden;
use selection::Selector;
pub use selection::{Filter, Selection, Timed};
use stack::Stack;
use tally::Tally;
pub use text::Layout;

/// What to make of a log.
pub enum Output {
    /// The report.
    Text(Box<Layout>),
    /// Every piece of code and every stack, as JSON.
    Preprocessed,
    /// The name, start and end of every native function, as JSON.
    NativeSymbols,
}

/// Takes the events of one isolate, and writes what Node's tick processor would.
pub struct TickProcessor<'n> {
    analyzer: Analyzer,
    natives: &'n mut dyn NativeFunctions,
    code: CodeTable,
    stack: Stack,
    selector: Selector,
    collector: Collector,
}

enum Collector {
    Text(Box<Tally>, Box<Layout>),
    Preprocessed(Preprocessed),
    NativeSymbols,
}

impl<'n> TickProcessor<'n> {
    /// A processor that has seen no event.
    pub fn new(output: Output, selection: Selection, natives: &'n mut dyn NativeFunctions) -> Self {
        // The history is what numbers the pieces of code.
        let analyzer = Analyzer::default().with_history(true);
        let collector = match output {
            Output::Text(layout) => {
                Collector::Text(Tally::new(layout.hidden, layout.caller_levels).into(), layout)
            }
            Output::Preprocessed => Collector::Preprocessed(Preprocessed::default()),
            Output::NativeSymbols => Collector::NativeSymbols,
        };
        let (code, stack) = (CodeTable::default(), Stack::default());
        Self { analyzer, natives, code, stack, selector: Selector::new(selection), collector }
    }

    /// Takes the next event.
    pub fn handle(&mut self, event: &Event<'_>) {
        if self.selector.follow(event) {
            self.keep_ticks();
        }
        match event {
            Event::Tick(tick) => return self.tick(tick),
            Event::CodeCreated(code) => self.add_code(code, ""),
            Event::CallbackCreated(callback) => {
                self.add_code(&callback.as_code(), callback.kind.prefix());
            }
            Event::FunctionMoved(moved) => self.code.move_function(moved),
            Event::Library(library) => {
                self.code.add_library(library.path);
                self.place(event);
            }
            Event::CodeMoved(_) | Event::CodeDeleted(_) => self.place(event),
            _ => {}
        }
        if let Collector::Preprocessed(preprocessed) = &mut self.collector {
            preprocessed.follow(event, &self.code, self.analyzer.lookup());
        }
    }

    /// Writes the output. Returns what the reader should know of it, in whole sentences.
    pub fn finish(mut self, log_name: &str, out: &mut impl Write) -> io::Result<Vec<String>> {
        if self.selector.keeps_the_last_ticks() {
            self.keep_ticks();
        }
        let mut notes = Vec::from_iter(self.selector.note());
        match &self.collector {
            Collector::Text(tally, layout) => {
                text::write(tally, layout, log_name, out)?;
                notes.extend(layout.originals.as_ref().and_then(Originals::note));
            }
            Collector::Preprocessed(preprocessed) => {
                preprocessed.write(&self.code, out)?;
                notes.extend(preprocessed.note());
            }
            Collector::NativeSymbols => {
                self.write_native_symbols(out)?;
                notes.clear();
            }
        }
        Ok(notes)
    }

    fn add_code(&mut self, code: &Code<'_>, prefix: &str) {
        self.code.add(code, prefix, self.analyzer.lookup());
        // Node's layout has no lines and no inlining.
        self.place(&code.source(SourceInfo::new()).into());
    }

    fn place(&mut self, event: &Event<'_>) {
        self.analyzer.handle(event);
        self.stack.forget();
    }

    fn tick(&mut self, tick: &Tick<'_>) {
        let Some(micros) = self.selector.time_in_range(tick) else { return };
        let is_included = self.selector.includes(tick.state);
        if is_included && !matches!(self.collector, Collector::NativeSymbols) {
            let lookup = self.analyzer.lookup();
            self.stack.resolve(tick, |addr| self.code.frame_at(addr, lookup, self.natives));
        }
        let stack = is_included.then_some(&self.stack);
        match (&mut self.collector, stack) {
            (Collector::Text(tally, _), _) => tally.add(tick.state, stack, &self.code),
            (Collector::Preprocessed(all), Some(stack)) => all.add_tick(micros, tick.state, stack),
            _ => {}
        }
    }

    fn keep_ticks(&mut self) {
        match &mut self.collector {
            Collector::Text(tally, _) => tally.keep_ticks(),
            Collector::Preprocessed(preprocessed) => preprocessed.keep_ticks(),
            Collector::NativeSymbols => {}
        }
    }

    fn write_native_symbols(&mut self, out: &mut impl Write) -> io::Result<()> {
        let mut symbols = Vec::new();
        for (start, library) in self.analyzer.lookup().libraries() {
            let addr = |offset| start.0.saturating_add(offset);
            let functions = self.natives.all(library).into_iter();
            symbols.extend(functions.map(|(at, name)| (name, addr(at.start), addr(at.end))));
        }
        symbols.sort_by_key(|&(_, start, _)| start);
        json::write(&symbols, out)?;
        writeln!(out)
    }
}
