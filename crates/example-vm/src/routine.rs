//! A function of the program, with the feedback and the machine code that running it has made.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use jitscope::feedback::{self, FeedbackVector};

use crate::bytecode::Function;
use crate::jit::MachineCode;
use crate::shapes::Shape;
use crate::value::{Name, Value};

pub struct Routine {
    pub function: Function,
    pub feedback: RefCell<FeedbackVector<Toy>>,
    /// The calls and turns of loops since it was last compiled.
    pub heat: Cell<u32>,
    pub machine_code: RefCell<Option<Rc<MachineCode>>>,
}

impl Routine {
    pub fn new(function: Function) -> Self {
        let feedback = FeedbackVector::new(Arc::new(function.metadata.clone())).into();
        Self { function, feedback, heat: Cell::new(0), machine_code: RefCell::default() }
    }
}

/// Names the types that this VM keeps in its feedback vectors.
pub struct Toy;

impl feedback::Vm for Toy {
    type Shape = Shape;
    type Handler = Handler;
    type Value = Value;
}

/// How to carry out an access on one shape.
#[derive(Clone, Copy, Default)]
pub struct Handler {
    pub field: u8,
    /// A store that adds a property changes the shape.
    pub shape_after: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Access {
    Load(Name),
    Store(Name),
}
