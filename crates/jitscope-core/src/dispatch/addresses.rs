//! How a VM gets an address for a frame that it knows only by function and line.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use super::Dispatcher;
use super::source_frames::{CODE_BYTES, Declared, FIRST_ADDRESS, Known};
use crate::event::{
    Code, CodeAddr, CodeTag, Description, Function, FunctionId, Position, SourceFrame, SourceInfo,
    SourcePoint, Tier,
};
use crate::own_work::OwnWork;
use crate::sync::lock;

impl Dispatcher {
    /// An address that stands for `frame` in a tick, as its `pc` or among its `frames`. The first
    /// call for a frame reports [made-up](Code::made_up) code. It locks, so a hook cannot call it.
    ///
    /// ```
    /// use jitscope::event::*;
    ///
    /// let dispatcher = jitscope::Dispatcher::new();
    /// let at = |id, name, line| {
    ///     let function = Function::new(FunctionId(id), name).script("main.lua");
    ///     dispatcher.address_of(SourceFrame::new(function).line(line).tier(Tier::Interpreted))
    /// };
    /// let (running, callers) = (at(2, "add", 4), [at(1, "main", 9)]);
    /// dispatcher.emit(|| Tick::new(running, VmState::Js).frames(&callers));
    /// assert_eq!(at(2, "add", 4), running);
    /// assert_ne!(at(2, "add", 5), running);
    /// ```
    pub fn address_of(&self, frame: SourceFrame<'_>) -> CodeAddr {
        let _own_work = OwnWork::begin();
        let SourceFrame { function, line, column, tier } = frame;
        let start = (function.id, function.name, function.script, function.line, function.column);
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((start, line, column, tier));
        let (known, joins) = {
            let frames = &mut *lock(&self.source_frames);
            let start = CodeAddr(FIRST_ADDRESS + frames.known.len() as u64 * u64::from(CODE_BYTES));
            (*frames.known.entry(key).or_insert(Known { start, reported_at: None }), frames.joins)
        };
        // Two threads may both report it. Neither can then get a tick in before the code.
        if known.reported_at != Some(joins) {
            let positions = [Position::new(0, SourcePoint::at_line(line).column(column))];
            let description = Description::Function(function);
            let code = Code::new(known.start, CODE_BYTES, CodeTag::Function, description);
            let source = SourceInfo::new().positions(&positions);
            self.emit(|| code.made_up(true).tier(tier).source(source));
            lock(&self.source_frames)
                .known
                .insert(key, Known { reported_at: Some(joins), ..known });
        }
        CodeAddr(known.start.0 + 1)
    }

    /// Describes a function that a sampler's hook will give by its id. Nothing is reported until
    /// it is sampled.
    ///
    /// With `positions`, a hook gives an offset into the function's bytecode. Without, it gives a
    /// line.
    pub fn declare_function(&self, function: Function<'_>, positions: &[Position]) {
        let _own_work = OwnWork::begin();
        let Function { id, name, script, line, column } = function;
        let mut positions: Box<[_]> = positions.into();
        positions.sort_by_key(|position| position.code_offset);
        let declared =
            Declared { name: name.into(), script: script.into(), line, column, positions };
        lock(&self.source_frames).declared.insert(id, Arc::new(declared));
    }

    /// The address for a frame that a hook gave, for the sampler.
    #[doc(hidden)]
    pub fn address_in_declared(&self, id: FunctionId, position: u32, tier: Tier) -> CodeAddr {
        let Some(declared) = lock(&self.source_frames).declared.get(&id).cloned() else {
            let name = format!("(undeclared function {id:?})");
            return self.address_of(SourceFrame::new(Function::new(id, &name)).tier(tier));
        };
        let Declared { name, script, line, column, positions } = &*declared;
        let function = Function::new(id, name).script(script).line(*line).column(*column);
        let passed = positions.partition_point(|it| it.code_offset <= position);
        let point = match positions[..passed].last() {
            Some(found) => found.source,
            None => SourcePoint::at_line(if positions.is_empty() { position } else { *line }),
        };
        self.address_of(SourceFrame::new(function).line(point.line).column(point.column).tier(tier))
    }
}
