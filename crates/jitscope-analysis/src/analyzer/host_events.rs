//! Takes the events of the runtime around the VM: its event loop, modules and other threads.

use std::ops::Range;
use std::time::Duration;

use jitscope::Event;
use jitscope::clock::Timestamp;
use jitscope::event::{CodeAddr, CpuUse, CpuUser, Mark, Storm, Tick, VmState};

use super::Analyzer;
use crate::isolate::{AddrKind, ThreadChoice};

impl Analyzer {
    /// These come a little after their time, so they leave the isolate's clock alone.
    pub(super) fn handle_host(&mut self, event: &Event<'_>) {
        let (counted, index) = (self.counted(), self.finished_isolates.len());
        let Some(isolate) = &mut self.isolate else { return };
        let start = isolate.info.start;
        let at = |time: Timestamp| start.saturating_add(Duration::from_micros(time.0));
        let span = |time, length| at(time)..at(time).saturating_add(length);
        let loops = &mut self.host.loops;
        match *event {
            Event::LoopWatched(watch) => loops.watch(at(watch.time), watch.is_starting),
            Event::LoopTurned(turn) => {
                let time = span(turn.start, turn.duration);
                isolate.info.duration = isolate.info.duration.max(time.end - start);
                loops.add_turn(time, turn.count, &counted, index);
            }
            Event::RequestReceived(request) if counted.contains(&at(request.time)) => {
                loops.add_request(&request, at(request.time));
            }
            Event::RequestServed(work) => {
                loops.add_work(work.id, span(work.start, work.duration), work.backlog)
            }
            Event::RequestAnswered(it) => {
                loops.add_response(it.id, at(it.time), counted.contains(&at(it.time)))
            }
            Event::ModuleCompiled(mark) if counted.contains(&at(mark.time)) => {
                self.module(&mark, at(mark.time))
            }
            Event::JobQueued(mark) if counted.contains(&at(mark.time)) => self.job(&mark),
            Event::CpuUsed(used)
                if self.threads == ThreadChoice::All && counted.contains(&at(used.time)) =>
            {
                self.cpu_use(&used)
            }
            Event::StormBegan(storm) => {
                isolate.info.has_lost_misses |= matches!(storm, Storm::Misses | Storm::Code);
                if counted.contains(&at(isolate.clock)) {
                    self.storms.begin(storm, &self.tables.program);
                }
            }
            _ => {}
        }
    }

    pub(super) fn end_host_isolate(&mut self) {
        let (counted, index) = (self.counted(), self.finished_isolates.len());
        let Some(isolate) = &mut self.isolate else { return };
        isolate.info.loaded_at = self.host.loops.end_thread(&counted, index);
        let mut ledger = std::mem::take(&mut self.host.ledger);
        ledger.find_scripts(|name| isolate.catalog.known_script(name));
        self.host.finished_ledgers.push((index, ledger));
    }

    fn counted(&self) -> Range<Duration> {
        self.range.from.unwrap_or_default()..self.range.to.unwrap_or(Duration::MAX)
    }

    fn module(&mut self, mark: &Mark<'_>, now: Duration) {
        let space = &mut self.isolate.get_or_insert_default().space;
        let top = self.profile.locate(&sample_of(mark), space, &mut self.tables);
        let (stack, program) = (self.profile.stack(top), &self.tables.program);
        let compiler = stack.frames().find_map(|it| Some((program.script_of(it.outer)?, it.outer)));
        let is_es_module = compiler.is_some_and(|(script, it)| {
            program.notation.compiles_es_modules(&script.name, &program[it].name)
        });
        self.host.ledger.add_module(mark.name, now, is_es_module, stack.loading());
        if is_es_module {
            self.host.loops.add_es_module(now);
        }
    }

    fn job(&mut self, mark: &Mark<'_>) {
        let space = &mut self.isolate.get_or_insert_default().space;
        let top = self.profile.locate(&sample_of(mark), space, &mut self.tables);
        let (stack, program) = (self.profile.stack(top), &self.tables.program);
        let is_editable = |function| program.origin_of(function).is_editable();
        let calls = || stack.frames().flat_map(|frame| self.tables.positions.chain(frame.position));
        let nearest = calls().find(|(_, at)| is_editable(at.function));
        let mut callees = calls().take_while(|(_, at)| !is_editable(at.function));
        // A call that blocks makes a job too, but does it on its own thread.
        if !callees.any(|(_, at)| program.notation.is_blocking_call(&program[at.function].name))
            && let Some(call) = stack.users_call().or(nearest.map(|(call, _)| call))
        {
            self.host.cpu.add_job(mark.name, call);
        }
    }

    fn cpu_use(&mut self, used: &CpuUse<'_>) {
        let isolate = self.isolate.get_or_insert_default();
        match used.user {
            CpuUser::Process => self.host.cpu.add_process(used.duration),
            CpuUser::Recorder => self.host.cpu.add_recorder(used.duration),
            _ => {
                let kinds =
                    std::iter::once(AddrKind::Running).chain(std::iter::repeat(AddrKind::Return));
                let frames = used.frames.iter().zip(kinds);
                let frames: Vec<_> = frames
                    .filter_map(|(&at, kind)| isolate.space.resolve(at, kind, &mut self.tables))
                    .collect();
                let program = &self.tables.program;
                let names: Vec<_> =
                    frames.iter().map(|frame| &*program[frame.function].name).collect();
                let work = program.notation.helper_work(used.thread_name, &names);
                self.host.cpu.add_helper(isolate.info.pid, used.thread, work, used.duration);
            }
        }
    }
}

fn sample_of<'m>(mark: &Mark<'m>) -> Tick<'m> {
    Tick::new(CodeAddr(0), VmState::External).frames(mark.frames)
}
