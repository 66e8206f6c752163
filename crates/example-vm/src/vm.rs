//! A loaded program, and all that its functions share.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use jitscope::event::VmState;

use crate::bytecode::Program;
use crate::call_stack::CallStack;
use crate::compiler::{SyntaxError, compile};
use crate::heap::Heap;
use crate::instruments::{Instruments, counter, span};
use crate::jit::Jit;
use crate::routine::{Access, Handler, Routine};
use crate::shapes::{Shape, Shapes};
use crate::value::Value;

const REGISTERS: usize = 1 << 15;

/// Machine code calls back into the VM, so all of it is reached by shared reference.
pub struct Vm {
    pub routines: Vec<Routine>,
    pub names: Vec<String>,
    pub heap: Heap,
    pub shapes: RefCell<Shapes>,
    pub shared_cache: RefCell<HashMap<(Shape, Access), Handler>>,
    /// Each call has a window of these, which starts at its arguments.
    pub registers: Box<[Cell<Value>]>,
    pub calls: Arc<CallStack>,
    pub jit: Option<Jit>,
    pub instruments: Instruments,
}

impl Vm {
    pub fn load(
        source: &str,
        mut instruments: Instruments,
        with_jit: bool,
    ) -> Result<Self, String> {
        let Program { functions, names, texts } = {
            span!("vm.compiler", "parse", bytes = source.len());
            compile(source).map_err(|SyntaxError(place, message)| {
                format!("{}:{}:{}: {message}", instruments.script, place.line, place.column)
            })?
        };
        let routines: Vec<_> = functions.into_iter().map(Routine::new).collect();
        let (calls, jit) = (Arc::new(CallStack::new()), with_jit.then(Jit::new).transpose()?);
        instruments.program_loaded(source, &routines);
        instruments.sample_this_thread(calls.clone(), jit.as_ref().map_or(0..0, Jit::addresses))?;
        Ok(Self {
            routines,
            names,
            heap: Heap::new(texts),
            shapes: RefCell::new(Shapes::new()),
            shared_cache: RefCell::default(),
            registers: vec![Cell::default(); REGISTERS].into(),
            calls,
            jit,
            instruments,
        })
    }

    /// Call this only while every live value is in a register.
    #[inline]
    pub fn collect_if_due(&self) {
        if self.heap.is_due() {
            self.collect();
        }
    }

    #[cold]
    fn collect(&self) {
        let _state = self.instruments.enter(VmState::Gc);
        self.instruments.collecting(|| {
            span!("vm.gc", "collect");
            let survivors = self.heap.collect(self.registers.iter().map(Cell::get));
            counter!("vm.gc", "heap", survivors = survivors);
            self.jit.iter().for_each(|jit| jit.compact(&self.instruments));
        });
    }
}
