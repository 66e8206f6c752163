//! From bytecode and feedback to Cranelift's IR.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, InstBuilder, MemFlagsData, Signature, SourceLoc,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use jitscope::event::IcState;
use jitscope::feedback::{FeedbackVector, Operands, PropertySlot};

use crate::bytecode::{Op, Pc, Register};
use crate::heap::Object;
use crate::instruments::COMPILED_IN;
use crate::operators::Operator;
use crate::routine::Routine;
use crate::routine::Toy;
use crate::value::{Value, tag};

const VALUE_BYTES: i32 = size_of::<Value>() as i32;
const PAYLOAD: i32 = size_of::<u64>() as i32;

/// Why machine code has stopped. It returns this in the low byte, and the [`Pc`] above it.
#[derive(Clone, Copy)]
pub enum Exit {
    AtReturn,
    Failed,
    NoFeedback,
    NotAnInteger,
    OutOfRange,
    WrongShape,
}

impl Exit {
    pub const ALL: [Self; 6] = [
        Self::AtReturn,
        Self::Failed,
        Self::NoFeedback,
        Self::NotAnInteger,
        Self::OutOfRange,
        Self::WrongShape,
    ];
}

struct Translator<'t> {
    builder: FunctionBuilder<'t>,
    feedback: &'t FeedbackVector<Toy>,
    /// One for each instruction.
    blocks: Vec<Block>,
    pc: Pc,
    slow_path: *const (),
    execute: ir::SigRef,
    activation: ir::Value,
    registers: ir::Value,
    objects_start: ir::Value,
}

/// The result has the signature that `entry.rs` calls it with, and its source locations are
/// [`Pc`]s. It calls `slow_path` for each instruction that it has no fast way for.
pub fn translate(routine: &Routine, slow_path: *const (), isa: &dyn TargetIsa) -> ir::Function {
    let signature = |parameters, result| Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(result)],
        call_conv: isa.default_call_conv(),
    };
    let mut function = ir::Function::with_name_signature(Default::default(), signature(5, I64));
    let (mut scratch, ops) = (FunctionBuilderContext::new(), &routine.function.ops);
    let mut builder = FunctionBuilder::new(&mut function, &mut scratch);

    let entry = builder.create_block();
    let [activation, registers, first_pc, objects_start, machine_sp] =
        [(); 5].map(|()| builder.append_block_param(entry, I64));
    builder.switch_to_block(entry);
    builder.set_srcloc(SourceLoc::new(0));
    if COMPILED_IN {
        let sp = builder.ins().get_stack_pointer(I64);
        builder.ins().store(MemFlagsData::trusted(), sp, machine_sp, 0);
    }
    let blocks: Vec<_> = ops.iter().map(|_| builder.create_block()).collect();
    let mut loops = Switch::new();
    for op in ops {
        if let Op::Loop { target } = *op {
            loops.set_entry(target as u128, blocks[target]);
        }
    }
    loops.emit(&mut builder, first_pc, blocks[0]);

    let (execute, feedback) =
        (builder.import_signature(signature(2, I8)), &routine.feedback.borrow());
    let mut translator = Translator {
        builder,
        feedback,
        blocks,
        pc: 0,
        slow_path,
        execute,
        activation,
        registers,
        objects_start,
    };
    ops.iter().enumerate().for_each(|(pc, &op)| translator.instruction(pc, op));
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
    function
}

impl Translator<'_> {
    fn instruction(&mut self, pc: Pc, op: Op) {
        self.pc = pc;
        self.builder.switch_to_block(self.blocks[pc]);
        self.builder.set_srcloc(SourceLoc::new(pc as u32));
        let state = match op {
            Op::Binary { slot, .. } => self.feedback.state(slot),
            Op::Load { slot, .. } => self.feedback.state(slot),
            _ => IcState::NoFeedback,
        };
        match op {
            _ if state == IcState::Uninitialized => return self.exit(Exit::NoFeedback),
            Op::Return { .. } => return self.exit(Exit::AtReturn),
            Op::Jump { target } | Op::Loop { target } => return self.jump(target),
            Op::JumpIf { test, is, target } => return self.jump_if(test, is, target),
            Op::Move { to, from } => self.copy(to, self.registers, offset_of_register(from)),
            Op::Constant { to, value: Value::Int(int) } => {
                let int = self.builder.ins().iconst(I64, int);
                self.set(to, tag::INT, int);
            }
            Op::Binary { operator, to, left, right, slot }
                if self.feedback.get(slot) == Some(&Operands::SMALL_INTEGER) =>
            {
                self.on_integers(operator, to, [left, right]);
            }
            Op::Load { to, object, slot, .. } if state != IcState::Megamorphic => {
                return self.load_from_known_shapes(to, object, slot);
            }
            _ => self.call_interpreter(),
        }
        self.jump(pc + 1);
    }

    fn on_integers(&mut self, operator: Operator, to: Register, operands: [Register; 2]) {
        let [a, b] = operands.map(|register| self.payload(register, tag::INT, Exit::NotAnInteger));
        let (int, overflowed) = match operator {
            Operator::Add => self.builder.ins().sadd_overflow(a, b),
            Operator::Subtract => self.builder.ins().ssub_overflow(a, b),
            Operator::Multiply => self.builder.ins().smul_overflow(a, b),
            Operator::Remainder => {
                let is_unfit = self.builder.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, b, 0);
                self.exit_if(is_unfit, Exit::OutOfRange);
                let remainder = self.builder.ins().srem(a, b);
                return self.set(to, tag::INT, remainder);
            }
            Operator::Divide => unreachable!("a quotient is a float, and so is its feedback"),
            Operator::Equal => return self.compare(to, IntCC::Equal, a, b),
            Operator::NotEqual => return self.compare(to, IntCC::NotEqual, a, b),
            Operator::Less => return self.compare(to, IntCC::SignedLessThan, a, b),
            Operator::LessOrEqual => return self.compare(to, IntCC::SignedLessThanOrEqual, a, b),
            Operator::Greater => return self.compare(to, IntCC::SignedLessThan, b, a),
            Operator::GreaterOrEqual => {
                return self.compare(to, IntCC::SignedLessThanOrEqual, b, a);
            }
        };
        self.exit_if(overflowed, Exit::OutOfRange);
        self.set(to, tag::INT, int);
    }

    fn compare(&mut self, to: Register, condition: IntCC, a: ir::Value, b: ir::Value) {
        let truth = self.builder.ins().icmp(condition, a, b);
        let truth = self.builder.ins().uextend(I64, truth);
        self.set(to, tag::BOOL, truth);
    }

    /// Tests for each shape that the site's inline cache lists.
    fn load_from_known_shapes(&mut self, to: Register, object: Register, slot: PropertySlot) {
        let index = self.payload(object, tag::OBJECT, Exit::WrongShape);
        let start = self.load(I64, self.objects_start, 0);
        let offset = self.builder.ins().imul_imm_u(index, size_of::<Object>() as i64);
        let object = self.builder.ins().iadd(start, offset);
        let shape = self.load(I32, object, offset_of!(Object, shape) as i32);
        for (&known, handler) in self.feedback.get(slot).into_iter().flat_map(|it| it.entries()) {
            let [hit, next] = [(); 2].map(|()| self.builder.create_block());
            let matches = self.builder.ins().icmp_imm_u(IntCC::Equal, shape, i64::from(known));
            self.builder.ins().brif(matches, hit, &[], next, &[]);
            self.builder.switch_to_block(hit);
            let field = offset_of!(Object, fields) as i32 + i32::from(handler.field) * VALUE_BYTES;
            self.copy(to, object, field);
            self.jump(self.pc + 1);
            self.builder.switch_to_block(next);
        }
        self.exit(Exit::WrongShape);
    }

    fn call_interpreter(&mut self) {
        let address = self.slow_path.expose_provenance();
        let [callee, pc] = [address, self.pc].map(|it| self.builder.ins().iconst(I64, it as i64));
        let call = self.builder.ins().call_indirect(self.execute, callee, &[self.activation, pc]);
        let succeeded = self.builder.inst_results(call)[0];
        let failed = self.builder.ins().icmp_imm_u(IntCC::Equal, succeeded, 0);
        self.exit_if(failed, Exit::Failed);
    }

    fn jump(&mut self, target: Pc) {
        self.builder.ins().jump(self.blocks[target], &[]);
    }

    fn jump_if(&mut self, test: Register, is: bool, target: Pc) {
        let (jumped, stayed) = (self.blocks[target], self.blocks[self.pc + 1]);
        let (truthy, falsy) = if is { (jumped, stayed) } else { (stayed, jumped) };
        let found = self.load(I64, self.registers, offset_of_register(test));
        let boolean = self.builder.create_block();
        let mut by_tag = Switch::new();
        by_tag.set_entry(tag::NIL.into(), falsy);
        by_tag.set_entry(tag::BOOL.into(), boolean);
        by_tag.emit(&mut self.builder, found, truthy);
        self.builder.switch_to_block(boolean);
        let truth = self.load(I8, self.registers, offset_of_register(test) + PAYLOAD);
        self.builder.ins().brif(truth, truthy, &[], falsy, &[]);
    }

    fn exit(&mut self, exit: Exit) {
        let outcome = self.builder.ins().iconst(I64, (self.pc << u8::BITS | exit as usize) as i64);
        self.builder.ins().return_(&[outcome]);
    }

    fn exit_if(&mut self, condition: ir::Value, exit: Exit) {
        let [leave, stay] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, leave, &[], stay, &[]);
        self.builder.set_cold_block(leave);
        self.builder.switch_to_block(leave);
        self.exit(exit);
        self.builder.switch_to_block(stay);
    }

    /// A register's payload, on the guess that it has this tag.
    fn payload(&mut self, register: Register, guess: u64, otherwise: Exit) -> ir::Value {
        let found = self.load(I64, self.registers, offset_of_register(register));
        let is_wrong = self.builder.ins().icmp_imm_u(IntCC::NotEqual, found, guess as i64);
        self.exit_if(is_wrong, otherwise);
        self.load(I64, self.registers, offset_of_register(register) + PAYLOAD)
    }

    fn set(&mut self, to: Register, tag: u64, payload: ir::Value) {
        let tag = self.builder.ins().iconst(I64, tag as i64);
        self.store(to, [tag, payload]);
    }

    fn copy(&mut self, to: Register, base: ir::Value, offset: i32) {
        let words = [0, PAYLOAD].map(|word| self.load(I64, base, offset + word));
        self.store(to, words);
    }

    fn load(&mut self, kind: ir::Type, base: ir::Value, offset: i32) -> ir::Value {
        self.builder.ins().load(kind, MemFlagsData::trusted(), base, offset)
    }

    fn store(&mut self, to: Register, [tag, payload]: [ir::Value; 2]) {
        let offset = offset_of_register(to);
        self.builder.ins().store(MemFlagsData::trusted(), tag, self.registers, offset);
        self.builder.ins().store(
            MemFlagsData::trusted(),
            payload,
            self.registers,
            offset + PAYLOAD,
        );
    }
}

fn offset_of_register(register: Register) -> i32 {
    i32::from(register) * VALUE_BYTES
}
