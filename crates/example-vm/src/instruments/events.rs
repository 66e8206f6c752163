//! Code, deopts, shapes and collections, each reported once for every tool.

use jitscope::event::*;
use jitscope_cranelift::CodeInfo;

use super::{COMPILED_IN, Instruments, types};
use crate::bytecode::{self, Place, byte_offset};
use crate::jit::MachineCode;
use crate::routine::Routine;
use crate::shapes::{self, Shape};

/// A program is one file.
const SCRIPT_ID: ScriptId = ScriptId(1);

pub fn point_of(place: Place) -> SourcePoint {
    SourcePoint::at_line(place.line).column(place.column).offset(place.offset)
}

impl Instruments {
    pub fn program_loaded(&self, source: &str, routines: &[Routine]) {
        if !COMPILED_IN {
            return;
        }
        let script = Script::new(SCRIPT_ID, &self.script, source);
        self.emit(|| Engine::new("example-vm", env!("CARGO_PKG_VERSION")));
        self.emit(|| script);
        self.empty_shape_created();
        let typed_script = self.types.add_script(script);
        for Routine { function, feedback, .. } in routines {
            self.bytecode_created(function);
            let feedback = &mut feedback.borrow_mut();
            // From here on, the vector turns each miss into an event.
            feedback.report_to(self.dispatcher.clone(), function.address_of(0));
            types::describe(function, feedback, &typed_script);
        }
    }

    /// Bytecode is code too: samples and misses point into it.
    fn bytecode_created(&self, function: &bytecode::Function) {
        if !self.is_active() {
            return;
        }
        let position = |(pc, &place)| Position::new(byte_offset(pc), point_of(place));
        let positions: Vec<_> = function.places.iter().enumerate().map(position).collect();
        let (address, size) = (function.address_of(0), byte_offset(function.ops.len()));
        self.emit(|| self.code(function, address, size, &positions).tier(Tier::Interpreted));
    }

    /// Call this before the code first runs. Given its bytes and unwind data, perf and GDB can walk
    /// the stack through it.
    pub fn machine_code_created(
        &self,
        function: &bytecode::Function,
        address: CodeAddr,
        bytes: &[u8],
        info: &CodeInfo,
        padding: u32,
    ) {
        self.emit(|| {
            self.code(function, address, bytes.len() as u32, info.positions())
                .tier(Tier::Optimized)
                .bytes(bytes)
                .unwind(info.unwind().map(|unwind| unwind.padding(padding)))
        });
    }

    pub fn machine_code_moved(&self, from: CodeAddr, to: CodeAddr) {
        self.emit(|| CodeMove::new(from, to));
    }

    /// Call this while the code is still in memory.
    pub fn machine_code_freed(&self, address: CodeAddr) {
        self.emit(|| CodeDelete::new(address));
    }

    pub fn deoptimized(&self, code: &MachineCode, place: Place, kind: DeoptKind<'_>, reason: &str) {
        let locations = [Location::new(&self.script, place.line, place.column)];
        let deopt = Deopt::new(code.address(), kind, reason).size(code.size);
        self.emit(|| deopt.source(point_of(place)).locations(&locations));
    }

    pub fn not_optimizable(&self, function: &bytecode::Function, reason: &str) {
        self.emit(|| OptimizationDisabled::new(&function.name, reason));
    }

    fn empty_shape_created(&self) {
        let shape = ShapeId(shapes::EMPTY.into());
        self.emit(|| ShapeCreate::new(shape));
        self.emit(|| ShapeChange::new(ShapeChangeKind::Literal).to(shape));
    }

    /// With the step and its place, a report can say how two shapes came to differ.
    pub fn shape_derived<'a>(
        &self,
        from: Shape,
        to: Shape,
        names: impl Iterator<Item = &'a str>,
        (function, instruction): (&bytecode::Function, CodeAddr),
    ) {
        if !self.is_active() {
            return;
        }
        let (from, to) = (ShapeId(from.into()), ShapeId(to.into()));
        let properties: Vec<_> = names.map(Property::new).collect();
        let added = properties.last().map_or("", |property| property.name);
        let place = function.place_at(instruction).unwrap_or_default();
        let step = ShapeChange::new(ShapeChangeKind::Transition).from(from).to(to).name(added);
        let count = properties.len() as u32;
        self.emit(|| ShapeCreate::new(to));
        self.emit(|| step.pc(instruction).line(place.line).column(place.column));
        self.emit(|| ShapeDetails::new(to).properties(&properties).property_count(count));
    }

    pub fn collecting(&self, collect: impl FnOnce()) {
        self.emit(|| Event::Gc(Span::new("mark-sweep", SpanPhase::Begin)));
        self.emit(|| Event::MovingGcStarted);
        collect();
        self.emit(|| Event::Gc(Span::new("mark-sweep", SpanPhase::End)));
    }

    /// Each tier's code names the same function, so that tools add their time up.
    fn code<'a>(
        &'a self,
        function: &'a bytecode::Function,
        address: CodeAddr,
        size: u32,
        positions: &'a [Position],
    ) -> Code<'a> {
        let bytecode::Function { name, start, end, .. } = function;
        let described = Function::new(FunctionId(function.address_of(0).0), name);
        let described = described.script(&self.script).line(start.line).column(start.column);
        let source = SourceInfo::new().script(SCRIPT_ID).start(start.offset).end(end.offset);
        Code::new(address, size, CodeTag::Function, Description::Function(described))
            .source(source.positions(positions))
    }
}
