//! Runs bytecode, and notes in each function's feedback vector what it meets.

use std::cell::Cell;

use jitscope::feedback::{CallSlot, Operands};

use crate::builtins::BUILTINS;
use crate::bytecode::{Op, Pc, Register};
use crate::call_stack::Frame;
use crate::instruments::span;
use crate::routine::Routine;
use crate::value::Value;
use crate::vm::Vm;

const WINDOW: usize = 1 << Register::BITS;
const FRAMES_IN_AN_ERROR: usize = 10;

/// One call that is under way.
pub struct Activation<'v> {
    pub vm: &'v Vm,
    pub routine: &'v Routine,
    pub frame: &'v Frame,
    pub registers: &'v [Cell<Value>; WINDOW],
    /// Where its window starts.
    base: usize,
}

impl Vm {
    pub fn run(&self) -> Result<(), String> {
        span!("vm.run", "run");
        // An error leaves the frames as they were.
        Activation::run(self, &self.routines[0], 0).map(drop).map_err(|message| {
            self.calls.frames().take(FRAMES_IN_AN_ERROR).fold(message, |message, frame| {
                let mut functions = self.routines.iter().map(|routine| &routine.function);
                let found = functions.find_map(|it| Some((it, it.place_at(frame.instruction())?)));
                let (function, place) = found.expect("a frame is in some function");
                let (name, script) = (&function.name, &self.instruments.script);
                format!("{message}\n  in {name} at {script}:{}:{}", place.line, place.column)
            })
        })
    }
}

impl<'v> Activation<'v> {
    /// Calls a function whose arguments are in the registers from `base` on.
    pub fn run(vm: &'v Vm, routine: &'v Routine, base: usize) -> Result<Value, String> {
        let too_deep = "the calls are nested too deeply";
        let registers = vm.registers[base..].first_chunk().ok_or(too_deep)?;
        let frame = vm.calls.push(routine.function.address_of(0)).ok_or(too_deep)?;
        let result = Self { vm, routine, frame, registers, base }.interpret()?;
        vm.calls.pop();
        Ok(result)
    }

    fn interpret(&self) -> Result<Value, String> {
        let mut pc = self.run_machine_code_if_hot(0)?;
        loop {
            pc = match self.routine.function.ops[pc] {
                Op::Return { value } => return Ok(self.get(value)),
                Op::Jump { target } => target,
                Op::JumpIf { test, is, target } if self.get(test).is_truthy() == is => target,
                Op::Loop { target } => self.run_machine_code_if_hot(target)?,
                _ => self.execute(pc).map(|()| pc + 1)?,
            };
        }
    }

    /// Carries out an instruction that does not jump. Machine code also comes here, for those that
    /// it has no fast way for.
    #[inline(always)]
    pub fn execute(&self, pc: Pc) -> Result<(), String> {
        let (function, heap) = (&self.routine.function, &self.vm.heap);
        self.frame.set_instruction(function.address_of(pc));
        match function.ops[pc] {
            Op::Constant { to, value } => self.set(to, value),
            Op::Move { to, from } => self.set(to, self.get(from)),
            Op::Not { to, from } => self.set(to, Value::Bool(!self.get(from).is_truthy())),
            Op::Binary { operator, to, left, right, slot } => {
                let (left, right) = (self.get(left), self.get(right));
                let result = operator.apply(left, right, heap)?;
                // The result counts too, so that an overflow is not speculated against again.
                let of_result = if operator.compares() { Operands::NONE } else { result.kind() };
                let seen = left.kind() | right.kind() | of_result;
                self.routine.feedback.borrow_mut().record_operands(slot, seen);
                self.set_new(to, result);
            }
            Op::NewObject { to } => self.set_new(to, heap.new_object()),
            Op::Load { to, object, name, slot } => {
                self.set(to, self.load(self.get(object), name, slot)?);
            }
            Op::Store { object, name, value, slot } => {
                self.store(self.get(object), name, self.get(value), slot)?;
            }
            Op::NewList { to, count } => {
                self.set_new(
                    to,
                    heap.new_list(self.after(to, count).iter().map(Cell::get).collect()),
                );
            }
            Op::LoadElement { to, list, index } => {
                self.with_element(list, index, |element| self.set(to, *element))?;
            }
            Op::StoreElement { list, index, value } => {
                self.with_element(list, index, |element| *element = self.get(value))?;
            }
            Op::Call { callee, count, slot } => self.set(callee, self.call(callee, count, slot)?),
            Op::Jump { .. } | Op::JumpIf { .. } | Op::Loop { .. } | Op::Return { .. } => {}
        }
        Ok(())
    }

    fn call(&self, callee: Register, count: u8, slot: CallSlot) -> Result<Value, String> {
        let (vm, target, arguments) = (self.vm, self.get(callee), self.after(callee, count));
        self.routine.feedback.borrow_mut().record_call(slot, &target);
        let routine = match target {
            Value::Function(index) => &vm.routines[index],
            Value::Builtin(index) => return BUILTINS[index].1(&vm.heap, arguments),
            other => return Err(format!("cannot call {}", other.type_name())),
        };
        let (name, wanted) = (&routine.function.name, routine.function.parameters.len());
        if wanted != arguments.len() {
            return Err(format!("`{name}` takes {wanted}, and was given {count} arguments"));
        }
        let base = self.base + usize::from(callee) + 1;
        vm.instruments.watching_types(routine, arguments, || Self::run(vm, routine, base))
    }

    fn with_element(
        &self,
        list: Register,
        index: Register,
        access: impl FnOnce(&mut Value),
    ) -> Result<(), String> {
        let (list, index) = (self.get(list), self.get(index));
        let (Value::List(list), Value::Int(index)) = (list, index) else {
            return Err(format!("cannot index {} by {}", list.type_name(), index.type_name()));
        };
        let list = &mut self.vm.heap.lists.borrow_mut()[list];
        let element = usize::try_from(index).ok().and_then(|index| list.get_mut(index));
        element.map(access).ok_or_else(|| format!("the list has no element {index}"))
    }

    fn get(&self, register: Register) -> Value {
        self.registers[usize::from(register)].get()
    }

    fn set(&self, register: Register, value: Value) {
        self.registers[usize::from(register)].set(value);
    }

    /// Stores a value that may just have been allocated, and then collects garbage if that is due.
    fn set_new(&self, register: Register, value: Value) {
        self.set(register, value);
        self.vm.collect_if_due();
    }

    fn after(&self, register: Register, count: u8) -> &'v [Cell<Value>] {
        &self.registers[usize::from(register) + 1..][..count.into()]
    }
}
