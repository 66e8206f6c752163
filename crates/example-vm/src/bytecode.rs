//! What the compiler hands to the VM.

use jitscope::event::CodeAddr;
use jitscope::feedback::{
    CallSlot, FeedbackMetadata, OperationSlot, PropertySlot, TypeProfileSlot,
};

use crate::operators::Operator;
use crate::value::{Name, Value};

pub type Register = u8;
/// An index into [`Function::ops`].
pub type Pc = usize;

/// An instruction that learns something at run time carries the handle of its feedback slot.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Constant {
        to: Register,
        value: Value,
    },
    Move {
        to: Register,
        from: Register,
    },
    Not {
        to: Register,
        from: Register,
    },
    Binary {
        operator: Operator,
        to: Register,
        left: Register,
        right: Register,
        slot: OperationSlot,
    },
    NewObject {
        to: Register,
    },
    Load {
        to: Register,
        object: Register,
        name: Name,
        slot: PropertySlot,
    },
    Store {
        object: Register,
        name: Name,
        value: Register,
        slot: PropertySlot,
    },
    /// The elements are in the registers after `to`.
    NewList {
        to: Register,
        count: u8,
    },
    LoadElement {
        to: Register,
        list: Register,
        index: Register,
    },
    StoreElement {
        list: Register,
        index: Register,
        value: Register,
    },
    /// The arguments are in the registers after `callee`, which the result replaces.
    Call {
        callee: Register,
        count: u8,
        slot: CallSlot,
    },
    Jump {
        target: Pc,
    },
    JumpIf {
        test: Register,
        is: bool,
        target: Pc,
    },
    /// A jump backwards.
    Loop {
        target: Pc,
    },
    Return {
        value: Register,
    },
}

/// Tools count columns and offsets in UTF-16 units, and lines and columns from 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub line: u32,
    pub column: u32,
    pub offset: u32,
}

#[derive(Debug, Default)]
pub struct Program {
    /// The first is the top level.
    pub functions: Vec<Function>,
    pub names: Vec<String>,
    /// The literals, which are the heap's first texts.
    pub texts: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub start: Place,
    pub end: Place,
    pub parameters: Vec<Parameter>,
    pub result_slot: Option<TypeProfileSlot>,
    pub ops: Vec<Op>,
    /// One for each instruction.
    pub places: Vec<Place>,
    pub metadata: FeedbackMetadata,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub place: Place,
    pub slot: TypeProfileSlot,
}

/// Events speak of bytecode as of machine code: by address, and by offset in bytes.
pub fn byte_offset(pc: Pc) -> u32 {
    (pc * size_of::<Op>()) as u32
}

impl Function {
    pub fn address_of(&self, pc: Pc) -> CodeAddr {
        self.ops.as_ptr().wrapping_add(pc).into()
    }

    pub fn place_at(&self, address: CodeAddr) -> Option<Place> {
        let offset = address.0.checked_sub(self.address_of(0).0)?;
        self.places.get(offset as usize / size_of::<Op>()).copied()
    }
}
