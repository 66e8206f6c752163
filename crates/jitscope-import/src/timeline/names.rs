//! Gives a timeline the stacks, names and places that the analysis finds, event by event.

use std::io;
use std::sync::Arc;

use jitscope::Event;
use jitscope::event::{Description, Function, Location, Tick};
use jitscope::trace::internal::Frame;
use jitscope_analysis::{Analyzer, FunctionIdx, ScriptIdx};
use jitscope_report::export::cpuprofile::call_frame;
use rustc_hash::FxHashMap;

/// The frame of each function that has been sampled, after source maps.
#[derive(Default)]
pub struct Frames(FxHashMap<FunctionIdx, Arc<Frame>>);

impl Frames {
    /// The stack of a tick, outermost first.
    pub fn stack_of(&mut self, tick: &Tick<'_>, analyzer: &mut Analyzer) -> Vec<Arc<Frame>> {
        analyzer.handle(&Event::Tick(*tick));
        let functions: Vec<_> = analyzer.latest_stack().collect();
        let frame = |&function: &FunctionIdx| {
            let frame = self.0.entry(function).or_insert_with(|| {
                let (original, program) =
                    (analyzer.original_function(function), analyzer.program());
                call_frame(original.as_ref().unwrap_or(&program[function]), program)
            });
            frame.clone()
        };
        functions.iter().rev().map(frame).collect()
    }
}

/// Passes an event to `sink` with its original names and places. The analyzer must have seen it.
pub fn with_originals(
    event: &Event<'_>,
    analyzer: &mut Analyzer,
    sink: impl FnOnce(&Event<'_>) -> io::Result<()>,
) -> io::Result<()> {
    match *event {
        Event::CodeCreated(mut code)
            if let Description::Function(generated) = code.description
                && let Some(function) = analyzer.function_at(code.addr)
                && let Some(original) = analyzer.original_function(function)
                && let Some(script) = original.script =>
        {
            let function = Function::new(generated.id, &original.name)
                .script(&analyzer.program()[script].name);
            code.description =
                Description::Function(function.line(original.line).column(original.column));
            sink(&code.into())
        }
        Event::Deoptimized(deopt) => {
            let originals: Vec<_> =
                deopt.locations.iter().map(|it| analyzer.original_location(it)).collect();
            let located = |(script, line, column): (ScriptIdx, u32, u32)| {
                Location::new(&analyzer.program()[script].name, line, column)
            };
            let pairs = deopt.locations.iter().zip(originals);
            let locations: Vec<_> =
                pairs.map(|(it, original)| original.map_or(*it, located)).collect();
            sink(&deopt.locations(&locations).into())
        }
        _ => sink(event),
    }
}
