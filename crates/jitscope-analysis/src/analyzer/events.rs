//! Hands each event to the part that it concerns.

use std::time::Duration;

use jitscope::Event;
use jitscope::event::{Code, CodeAddr, Tier, WaitSample};

use super::{Analyzer, Isolate, IsolateStart};
use crate::costs::Bytes;
use crate::deopts::Deopts;
use crate::isolate::{AddrKind, Resolved, Tables};
use crate::program::Place;
use crate::role::Role;
use crate::storm_kind::StormKind;

/// Only damage gives a longer one. Ticks are multiplied by it.
const MAX_INTERVAL: Duration = Duration::from_secs(60);
/// Only damage gives a time past a century. Reports add times up as numbers of nanoseconds.
const MAX_ELAPSED: Duration = Duration::from_hours(100 * 366 * 24);

impl Analyzer {
    /// Takes the next event.
    pub fn handle(&mut self, event: &Event<'_>) {
        let Some(isolate) = &mut self.isolate else {
            self.start_isolate(IsolateStart::default());
            return self.handle(event);
        };
        // Release 0.1.0 gave the shapes that its addon describes the time of another clock.
        let time = event.time().filter(|_| !matches!(event, Event::ShapeDetails(_)));
        isolate.clock = time.unwrap_or(isolate.clock);
        let elapsed = Duration::from_micros(isolate.clock.0).min(MAX_ELAPSED);
        isolate.info.duration = isolate.info.duration.max(elapsed);
        let now = isolate.info.start + elapsed;
        let past_range = self.range.to.is_some_and(|to| now > to);
        let thread = thread_of(event).map(|id| isolate.threads.seen(id, now));
        if let (Event::Tick(_), Some(thread)) = (event, thread) {
            isolate.pauses.note_running(thread, now);
        }
        let is_chosen = isolate.threads.counts(thread);
        let time_in_range =
            (is_chosen && !past_range && self.range.from.is_none_or(|from| now >= from))
                .then_some(now);
        let thread = thread.unwrap_or(0);
        let (info, program) = (&mut isolate.info, &mut self.tables.program);
        match event {
            Event::Tick(tick) if time_in_range.is_some() => self.tick(tick, thread, now),
            Event::WaitSampled(sample) if time_in_range.is_some() => self.wait(sample, thread, now),
            Event::HeapSampled(sample) if time_in_range.is_some() => {
                let stack =
                    sample.stack.iter().filter_map(|it| isolate.catalog.function_at(it, program));
                let bytes = Bytes { allocated: sample.allocated, survived: sample.survived };
                self.heap.add(stack, bytes, program);
            }
            Event::Engine(engine) => {
                info.engine = Some((engine.name.into(), engine.version.into()));
                program.notation = (self.knowledge_of)(Some(engine.name));
            }
            Event::ThreadNamed(named) => isolate.threads.add_name(named),
            Event::KindsDeclared(kinds) => info.kinds = *kinds,
            Event::AuthorDeclared(scripts) => program.add_author(scripts),
            Event::CauseDeclared(cause) => self.own_causes.add(cause),
            Event::CompileAborted(abort) if !past_range => {
                info.has_deopts = true;
                self.bailouts.add_abort(abort, time_in_range, &mut isolate.catalog, program);
            }
            Event::SideExited(exits) if !past_range => {
                info.has_deopts = true;
                self.bailouts.add_exits(exits, time_in_range, &mut isolate.catalog, program);
            }
            Event::Gc(span) if !program.notation.explains_collections() => {
                info.kinds.collections = true;
                isolate.pauses.add(span.phase, now);
            }
            Event::Library(library) => isolate.space.add_library(library),
            Event::Script(script) => {
                info.has_sources = true;
                isolate.catalog.add_script(script, program);
            }
            Event::CodeCreated(code) => self.code(code, now),
            Event::CallbackCreated(callback) => self.code(&callback.as_code(), now),
            Event::CodeMoved(moved) => isolate.space.relocate(moved),
            Event::CodeDeleted(deleted) => isolate.space.remove(deleted.addr),
            Event::FunctionMoved(moved) => isolate.catalog.move_function(moved),
            Event::OptimizationDisabled(disabled) => {
                self.deopts.disable(disabled.function, disabled.reason, &isolate.catalog, program);
            }
            Event::Deoptimized(deopt) => {
                info.has_deopts = true;
                if !past_range {
                    let code = isolate.space.code_mut(deopt.code);
                    let version = code.as_ref().map(|code| code.version);
                    let site =
                        self.deopts.add(deopt, time_in_range, code, &mut isolate.catalog, program);
                    if let Some((history, now)) = self.history.as_mut().zip(time_in_range) {
                        history.add_deopt(site, version, now);
                    }
                }
            }
            Event::SamplingStarted(sampling) => {
                info.interval = Some(sampling.interval).filter(|it| *it <= MAX_INTERVAL);
                (info.call_sites, info.wait_stacks) = (sampling.call_sites, sampling.wait_stacks);
                isolate.pauses.is_sampling = true;
            }
            Event::SamplingStopped => isolate.pauses.is_sampling = false,
            Event::Waited(wait) => {
                let end = now.saturating_add(wait.duration);
                let (from, to) = (self.range.from.unwrap_or(now), self.range.to.unwrap_or(end));
                let waiter = isolate.threads.get(thread);
                waiter.waited =
                    waiter.waited.saturating_add(end.min(to).saturating_sub(now.max(from)));
                waiter.last_seen = waiter.last_seen.max(end);
                info.duration = info.duration.max(end - info.start);
                self.host.ledger.add_idle_time(now, wait.duration);
            }
            Event::TicksLost(lost) => info.lost_ticks = info.lost_ticks.saturating_add(lost.count),
            Event::Ic(ic) => {
                info.has_ics = true;
                if !past_range {
                    let code = isolate.program_code_at(ic.pc, &mut self.tables);
                    self.storms.note(StormKind::Misses, code, ic.line);
                    if self.deopts.awaits_change() && ic.kind.as_str().contains("Store") {
                        let place =
                            code.and_then(|it| it.place(ic.line, ic.column, &self.tables.program));
                        isolate.report_change(Some(ic.pc), place, now, &mut self.deopts);
                    }
                    let shape = ic.shape.map(|shape| isolate.shapes.get(shape));
                    self.ics.add(
                        ic,
                        now,
                        time_in_range.is_some(),
                        code,
                        shape,
                        &self.tables.program,
                    );
                }
            }
            Event::ShapeCreated(created) => {
                info.has_shapes = true;
                isolate.shapes.create(created.shape, info.has_sources);
            }
            Event::ShapeChanged(change) => {
                info.has_shapes = true;
                let code = change.pc.and_then(|pc| isolate.program_code_at(pc, &mut self.tables));
                self.storms.note(StormKind::Shapes, code, change.line);
                let place =
                    code.and_then(|it| it.place(change.line, change.column, &self.tables.program));
                if self.deopts.awaits_change() {
                    isolate.report_change(change.pc, place, now, &mut self.deopts);
                }
                isolate.shapes.change(change, place, self.tables.program.notation);
            }
            Event::ShapeDetails(details) => isolate.shapes.describe(details, program.notation),
            Event::ShapeMoved(moved) => isolate.shapes.relocate(moved),
            _ if is_chosen => self.handle_host(event),
            _ => {}
        }
        if let Some((history, isolate)) = self.history.as_mut().zip(self.isolate.as_mut()) {
            isolate.space.gone.drain(..).for_each(|version| history.end_code(version, now));
        }
    }

    fn code(&mut self, code: &Code<'_>, now: Duration) {
        let isolate = self.isolate.get_or_insert_default();
        isolate.info.has_code = true;
        let mut compiled = isolate.catalog.compile(code, &mut self.tables.program);
        if let Some(history) = &mut self.history {
            compiled.version = history.add_code(code, compiled.function, now);
        }
        self.deopts.code_created(&compiled);
        if code.tier == Tier::Interpreted {
            self.deopts.bytecode_created(compiled.function, code.size, &self.tables.program);
            self.host.ledger.add_first_call(self.tables.program[compiled.function].script, now);
        }
        self.ics.time.code_created(&compiled);
        isolate.space.add(code.addr, code.size, compiled);
    }
}

impl Isolate {
    fn report_change(
        &mut self,
        pc: Option<CodeAddr>,
        place: Option<Place>,
        now: Duration,
        deopts: &mut Deopts,
    ) {
        if !pc.and_then(|pc| self.space.code_mut(pc)).is_some_and(|code| code.deoptimized) {
            deopts.note_change(place, now);
        }
    }

    fn program_code_at(&mut self, pc: CodeAddr, tables: &mut Tables) -> Option<Resolved> {
        self.space.resolve(pc, AddrKind::Return, tables).filter(|code| code.role == Role::Program)
    }
}

/// For an event of a sampled thread, that thread's id if it is given.
fn thread_of(event: &Event<'_>) -> Option<Option<u32>> {
    match event {
        Event::Tick(tick) | Event::WaitSampled(WaitSample { tick, .. }) => Some(tick.thread),
        Event::Waited(wait) => Some(wait.thread),
        _ => None,
    }
}
