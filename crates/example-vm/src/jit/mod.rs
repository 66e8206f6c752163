//! The second tier: hot functions become machine code that speculates on their feedback.
//!
//! Machine code keeps the VM's registers in memory, just as the interpreter does. So either can
//! take over at any instruction: entering at a loop and deoptimising each pass only a [`Pc`].

mod code_space;
mod translate;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use code_space::CodeSpace;
pub use code_space::MachineCode;
use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use jitscope::event::{DeoptKind, VmState};
use jitscope_cranelift::CodeInfo;

use crate::bytecode::Pc;
use crate::instruments::{COMPILED_IN, Instruments, point_of, span};
use crate::interpreter::Activation;
use crate::value::Value;
use crate::vm::Routine;

const HOT: u32 = 1000;

pub struct Jit {
    isa: OwnedTargetIsa,
    space: RefCell<CodeSpace>,
    /// What an instruction failed with, while machine code returns.
    error: Cell<String>,
}

/// Why machine code has stopped. It returns this in the low byte, and the [`Pc`] above it.
#[derive(Clone, Copy)]
enum Exit {
    AtReturn,
    Failed,
    NoFeedback,
    NotAnInteger,
    OutOfRange,
    WrongShape,
}

/// The last two are the address of the heap's `objects_start`, and of the frame's `machine_sp`.
type Entry =
    extern "C" fn(&Activation<'_>, *const Cell<Value>, Pc, &Cell<usize>, &AtomicU64) -> usize;

impl Jit {
    pub fn new() -> Result<Self, String> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").map_err(|error| error.to_string())?;
        let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags));
        Ok(Self {
            isa: isa.map_err(|error| error.to_string())?,
            space: CodeSpace::new().map_err(|error| error.to_string())?.into(),
            error: Cell::default(),
        })
    }

    pub fn addresses(&self) -> Range<u64> {
        self.space.borrow().addresses()
    }

    pub fn compact(&self, instruments: &Instruments) {
        self.space.borrow_mut().compact(instruments);
    }

    #[cold]
    fn compile(
        &self,
        routine: &Routine,
        instruments: &Instruments,
    ) -> Result<Rc<MachineCode>, String> {
        let (function, isa) = (&routine.function, &*self.isa);
        let _state = instruments.enter(VmState::Compiler);
        span!("vm.compiler", "optimize", function = &function.name);
        let mut context = Context::for_function(translate::translate(routine, isa));
        let compiled = context
            .compile(isa, &mut Default::default())
            .map_err(|error| error.inner.to_string())?;
        let info = CodeInfo::new(compiled, isa, |at| point_of(function.places[at.bits() as usize]));
        // perf lays its unwind tables over what follows the code.
        let padding = info.unwind().map_or(0, |unwind| unwind.padding_needed());
        let bytes = compiled.code_buffer();
        let code = self.space.borrow_mut().add(bytes, padding).ok_or("the code space is full")?;
        instruments.machine_code_created(function, code.address(), bytes, &info, padding);
        Ok(code)
    }
}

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
            match jit.compile(routine, &self.vm.instruments) {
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

impl Exit {
    const ALL: [Self; 6] = [
        Self::AtReturn,
        Self::Failed,
        Self::NoFeedback,
        Self::NotAnInteger,
        Self::OutOfRange,
        Self::WrongShape,
    ];
}

/// What machine code calls for an instruction that it has no fast way for.
extern "C" fn execute(activation: &Activation<'_>, pc: Pc) -> bool {
    let keep = |error| activation.vm.jit.as_ref().map(|jit| jit.error.set(error));
    activation.execute(pc).map_err(keep).is_ok()
}
