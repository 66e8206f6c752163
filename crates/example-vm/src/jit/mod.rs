//! The second tier: hot functions become machine code that speculates on their feedback.
//!
//! Machine code keeps the VM's registers in memory, just as the interpreter does. So either can
//! take over at any instruction: entering at a loop and deoptimising each pass only a
//! [`Pc`](crate::bytecode::Pc).

mod code_space;
mod entry;
mod machine_code;
mod translate;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use code_space::CodeSpace;
use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use jitscope::event::VmState;
use jitscope_cranelift::CodeInfo;
pub use machine_code::MachineCode;

use crate::instruments::{Instruments, point_of, span};
use crate::routine::Routine;

pub struct Jit {
    isa: OwnedTargetIsa,
    space: RefCell<CodeSpace>,
    /// This holds a failed instruction's error while the machine code returns to the interpreter.
    error: Cell<String>,
}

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
        slow_path: *const (),
        instruments: &Instruments,
    ) -> Result<Rc<MachineCode>, String> {
        let (function, isa) = (&routine.function, &*self.isa);
        let _state = instruments.enter(VmState::Compiler);
        span!("vm.compiler", "optimize", function = &function.name);
        let mut context = Context::for_function(translate::translate(routine, slow_path, isa));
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
