//! The way from the interpreter into machine code, and back.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use jitscope::event::DeoptKind;

use super::translate::Exit;
use super::{Jit, MachineCode};
use crate::bytecode::Pc;
use crate::instruments::COMPILED_IN;
use crate::interpreter::Activation;
use crate::value::Value;

const HOT: u32 = 1000;

/// The last two are the address of the heap's `objects_start`, and of the frame's `machine_sp`.
type Entry =
    extern "C" fn(&Activation<'_>, *const Cell<Value>, Pc, &Cell<usize>, &AtomicU64) -> usize;

impl Activation<'_> {
    /// Called at the start of a function and of each loop. Returns where to interpret on.
    pub fn run_machine_code_if_hot(&self, pc: Pc) -> Result<Pc, String> {
        let (Some(jit), routine) = (&self.vm.jit, self.routine) else { return Ok(pc) };
        let code = routine.machine_code.borrow().clone();
        if let Some(code) = code {
            return self.run_machine_code(jit, &code, pc);
        }
        routine.heat.set(routine.heat.get().saturating_add(1));
        if routine.heat.get() == HOT {
            match jit.compile(routine, execute as *const (), &self.vm.instruments) {
                Ok(code) => _ = routine.machine_code.replace(Some(code)),
                Err(reason) => self.vm.instruments.not_optimizable(&routine.function, &reason),
            }
        }
        Ok(pc)
    }

    fn run_machine_code(&self, jit: &Jit, code: &Rc<MachineCode>, pc: Pc) -> Result<Pc, String> {
        #[allow(unsafe_code)]
        // SAFETY: it was compiled with this signature, and does not move while it is running.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(code.start()) };
        let (objects, sp) = (&self.vm.heap.objects_start, &self.frame.machine_sp);
        let outcome = code.while_running(|| entry(self, self.registers.as_ptr(), pc, objects, sp));
        if COMPILED_IN {
            sp.store(0, Ordering::Relaxed);
        }
        let pc = outcome >> u8::BITS;
        let (kind, reason) = match Exit::ALL[usize::from(outcome as u8)] {
            Exit::AtReturn => return Ok(pc),
            Exit::Failed => return Err(jit.error.take()),
            Exit::NoFeedback => (DeoptKind::Soft, "this had never run"),
            Exit::NotAnInteger => (DeoptKind::Eager, "not an integer"),
            Exit::OutOfRange => (DeoptKind::Eager, "the result is no integer"),
            Exit::WrongShape => (DeoptKind::Eager, "wrong shape"),
        };
        // The interpreter will do the instruction again, and so learn what the code did not know.
        self.vm.instruments.deoptimized(code, self.routine.function.places[pc], kind, reason);
        if self.routine.machine_code.borrow_mut().take_if(|it| Rc::ptr_eq(it, code)).is_some() {
            self.routine.heat.set(0);
        }
        Ok(pc)
    }
}

/// What machine code calls for an instruction that it has no fast way for.
extern "C" fn execute(activation: &Activation<'_>, pc: Pc) -> bool {
    let keep = |error| activation.vm.jit.as_ref().map(|jit| jit.error.set(error));
    activation.execute(pc).map_err(keep).is_ok()
}
