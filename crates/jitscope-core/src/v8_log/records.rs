//! The records of each event.

use std::time::Duration;

use super::line::Records;
use crate::event::*;

impl Records {
    pub(super) fn add_event(&mut self, event: &Event<'_>) {
        match event {
            Event::Engine(engine) => {
                _ = self.start("jitscope-engine").text(engine.name).text(engine.version)
            }
            Event::Platform(platform) => {
                _ = self.start("v8-platform").text(platform.os).text(platform.target_os)
            }
            Event::ClockOrigin(origin) => {
                _ = self.start("jitscope-clock").plain(origin.monotonic_nanos)
            }
            Event::Library(Library { path, start, end, slide }) => {
                self.start("shared-library")
                    .bytes(path)
                    .address(start.0)
                    .address(end.0)
                    .plain(slide);
            }
            Event::LibrariesListed => _ = self.start("shared-library-end"),
            Event::ThreadNamed(ThreadName { name, thread }) => {
                self.start("jitscope-thread-name").index(*thread).text(name);
            }
            Event::KindsDeclared(kinds) => self.add_kinds(*kinds),
            Event::AuthorDeclared(scripts) => self.add_author(*scripts),
            Event::CauseDeclared(cause) => self.add_cause(*cause),

            Event::CodeCreated(code) => self.add_code(code),
            Event::CallbackCreated(callback) => self.add_callback(callback),
            Event::CodeMoved(moved) => {
                _ = self.start("code-move").address(moved.from.0).address(moved.to.0)
            }
            Event::CodeDeleted(deleted) => _ = self.start("code-delete").address(deleted.addr.0),
            Event::FunctionMoved(moved) => {
                _ = self.start("sfi-move").address(moved.from.0).address(moved.to.0)
            }
            Event::MovingGcStarted => _ = self.start("code-moving-gc"),
            Event::SnapshotCodeNamed(named) => {
                _ = self.start("snapshot-code-name").plain(named.position).text(named.name)
            }
            Event::Disassembled(Disassembly { addr, kind, text }) => {
                self.start("code-disassemble").address(addr.0).text(kind).text(text);
            }
            Event::OptimizationDisabled(OptimizationDisabled { function, reason }) => {
                self.start("code-disable-optimization").text(function).text(reason);
            }
            Event::Deoptimized(deopt) => self.add_deopt(deopt),
            Event::CompileAborted(abort) => self.add_abort(*abort),
            Event::SideExited(exits) => self.add_exits(*exits),

            Event::Script(Script { id, name, source }) => {
                self.start("script-source")
                    .plain(id.0)
                    .text(if name.is_empty() { "<unknown>" } else { name })
                    .text(source);
            }
            Event::ScriptDetails(ScriptDetails {
                id,
                name,
                line_offset,
                column_offset,
                source_map_url,
            }) => {
                let mut line = self.start("script-details");
                line.plain(id.0)
                    .text(name)
                    .plain(line_offset)
                    .plain(column_offset)
                    .text(source_map_url);
            }
            Event::ScriptStep(ScriptStep { step, id, time }) => {
                _ = self.start("script").text(step).plain(id.0).time(*time)
            }
            &Event::FunctionStep(FunctionStep {
                step,
                name,
                duration,
                time,
                script,
                start,
                end,
            }) => {
                let mut line = self.start("function");
                line.text(step).index(script.map(|id| id.0)).index(start).index(end);
                line.plain(duration.as_nanos() as f64 / 1e6).time(time).text(name);
            }
            &Event::CompilationCache(CompilationCache {
                action,
                cache,
                time,
                script,
                start,
                end,
            }) => {
                let mut line = self.start("compilation-cache");
                line.text(action)
                    .text(cache)
                    .index(script.map(|id| id.0))
                    .index(start)
                    .index(end)
                    .time(time);
            }

            Event::SamplingStarted(sampling) => {
                if sampling.call_sites {
                    self.start("jitscope-call-sites");
                }
                if sampling.wait_stacks {
                    self.start("jitscope-wait-stacks");
                }
                self.start("profiler").plain("begin").plain(sampling.interval.as_micros());
            }
            Event::Tick(tick) => self.add_tick(tick, None),
            Event::WaitSampled(sample) => self.add_tick(&sample.tick, Some(sample.duration)),
            Event::HeapSampled(HeapSample { stack, allocated, survived, time }) => {
                let mut line = self.start("jitscope-heap");
                line.time(*time).plain(allocated).plain(survived);
                stack
                    .iter()
                    .for_each(|it| _ = line.plain(it.script.0).plain(it.line).plain(it.column));
            }
            Event::Waited(wait) => {
                self.switch_to(wait.thread);
                self.start("jitscope-wait").plain(wait.start.0).plain(wait.duration.as_micros());
            }
            Event::TicksLost(lost) => _ = self.start("jitscope-lost").plain(lost.count),
            Event::LogPosition(position) => _ = self.start("jitscope-position").plain(position),
            Event::SamplingStopped => _ = self.start("profiler").plain("end"),

            Event::LoopWatched(watch) => self.add_loop_watch(watch),
            Event::LoopTurned(turn) => self.add_turn(turn),
            Event::RequestReceived(request) => self.add_request(request),
            Event::RequestServed(work) => self.add_request_work(work),
            Event::RequestAnswered(response) => self.add_response(response),
            Event::ModuleCompiled(mark) => self.add_mark("jitscope-module", mark),
            Event::JobQueued(mark) => self.add_mark("jitscope-job", mark),
            Event::CpuUsed(used) => self.add_cpu_use(used),
            Event::StormBegan(storm) => _ = self.start("jitscope-storm").text(storm.as_str()),

            Event::Ic(ic) => self.add_ic(ic),
            &Event::FeedbackDumped(FeedbackDump { addr, length, code, calls, text, time }) => {
                let mut line = self.start("feedback-vector");
                line.time(time)
                    .address(addr)
                    .plain(length)
                    .address(code.0)
                    .plain(",0")
                    .plain(calls)
                    .plain(0)
                    .text(text);
            }
            Event::ShapeCreated(created) => {
                _ = self.start("map-create").time(created.time).address(created.shape.0)
            }
            Event::ShapeChanged(change) => self.add_shape_change(change),
            Event::ShapeDetails(details) => self.add_shape_details(details),
            Event::ShapeMoved(ShapeMove { from, to, time }) => {
                self.start("map-move").time(*time).address(from.0).address(to.0);
            }

            Event::Timer(span) => {
                _ = self.start(spellings(span.phase).0).text(span.name).time(span.time)
            }
            Event::Gc(span) => {
                _ = self
                    .start("jitscope-gc")
                    .text(span.name)
                    .plain(spellings(span.phase).1)
                    .time(span.time)
            }
            Event::ClockRead(time) => _ = self.start("current-time").plain(time.0),
            Event::RuntimeTimer(name) => _ = self.start("active-runtime-timer").text(name),
            Event::Allocated(block) => {
                _ = self.start("new").text(block.what).address(block.addr).plain(block.size)
            }
            Event::Freed(block) => {
                _ = self.start("delete").text(block.what).address(block.addr).plain(block.size)
            }
            Event::HeapCapacity(bytes) => _ = self.start("heap-capacity").plain(bytes),
            Event::HeapAvailable(bytes) => _ = self.start("heap-available").plain(bytes),
        }
    }

    fn add_deopt(&mut self, deopt: &Deopt<'_>) {
        let Deopt { pc, fp_to_sp, source, .. } = *deopt;
        if (pc, fp_to_sp, source.line, source.column) != (None, None, 0, 0) {
            let distance = fp_to_sp.map_or(String::new(), |bytes| bytes.to_string());
            let mut line = self.start("jitscope-deopt");
            line.address(pc.unwrap_or_default().0)
                .plain(distance)
                .plain(source.line)
                .plain(source.column);
        }
        let mut line = self.start("code-deopt");
        line.time(deopt.time)
            .plain(deopt.size)
            .address(deopt.code.0)
            .index(source.inlining)
            .index(source.offset);
        line.text(deopt.kind.as_str()).plain(if deopt.locations.is_empty() {
            "<unknown>"
        } else {
            ""
        });
        for (index, Location { script, line: row, column }) in deopt.locations.iter().enumerate() {
            line.append(if index == 0 { "<" } else { " inlined at <" });
            line.append_bracketed(script).append(format_args!(":{row}:{column}>"));
        }
        line.text(deopt.reason);
    }

    fn add_tick(&mut self, tick: &Tick<'_>, waited: Option<Duration>) {
        self.switch_to(tick.thread);
        if let (Some(_), Some(word)) = (tick.callback, tick.top_of_stack) {
            self.start("jitscope-top-of-stack").address(word.0);
        }
        let mut line = self.start(if waited.is_some() { "jitscope-blocked" } else { "tick" });
        waited.inspect(|duration| _ = line.plain(duration.as_micros()));
        line.address(tick.pc.0).time(tick.time).plain(u8::from(tick.callback.is_some()));
        line.address(tick.callback.or(tick.top_of_stack).unwrap_or_default().0)
            .plain(tick.state.number());
        if tick.overflow {
            line.plain("overflow");
        }
        tick.frames.iter().for_each(|frame| _ = line.address(frame.0));
    }

    fn switch_to(&mut self, thread: Option<u32>) {
        if std::mem::replace(&mut self.thread, thread) != thread {
            self.start("jitscope-thread").index(thread);
        }
    }

    fn add_ic(&mut self, ic: &IcTransition<'_>) {
        let is_v8s = ic.kind.to_static().is_ok();
        let mut line = self.start(if is_v8s { ic.kind.as_str() } else { "jitscope-ic" });
        if !is_v8s {
            line.text(ic.kind.as_str());
        }
        line.address(ic.pc.0).time(ic.time).plain(ic.line).plain(ic.column);
        for state in [ic.old_state, ic.new_state] {
            line.text(state.marker().encode_utf8(&mut [0; 4]));
        }
        line.address(ic.shape.unwrap_or_default().0)
            .text(ic.key)
            .text(ic.modifier)
            .text(ic.slow_reason);
    }

    fn add_shape_change(&mut self, change: &ShapeChange<'_>) {
        let mut line = self.start("map");
        line.text(change.kind.as_str()).time(change.time);
        line.address(change.from.unwrap_or_default().0).address(change.to.unwrap_or_default().0);
        line.address(change.pc.unwrap_or_default().0).plain(change.line).plain(change.column);
        line.text(change.reason).text(change.name);
    }

    fn add_shape_details(&mut self, details: &ShapeDetails<'_>) {
        let mut line = self.start("jitscope-shape");
        line.time(details.time).address(details.shape.0).plain(u8::from(details.dictionary));
        line.plain(details.property_count).text(details.instance_type).text(details.elements_kind);
        line.text(details.constructor);
        for property in details.properties {
            line.text(property.name).plain(property.representation.as_str());
        }
    }
}

/// The kind of a timer's record, and the word in a collection's.
fn spellings(phase: SpanPhase) -> (&'static str, &'static str) {
    match phase {
        SpanPhase::Begin => ("timer-event-start", "begin"),
        SpanPhase::End => ("timer-event-end", "end"),
        SpanPhase::Instant => ("timer-event", "instant"),
    }
}
