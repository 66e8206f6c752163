//! Numbers that must not be mistaken for one another.

use std::fmt;

macro_rules! address {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u64);

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:#x}", self.0)
            }
        }

        impl<T> From<*const T> for $name {
            fn from(pointer: *const T) -> Self {
                Self(pointer.addr() as u64)
            }
        }
    };
}

address! {
    /// An address in machine code or bytecode.
    CodeAddr
}

address! {
    /// Identifies a function across its compiled versions. In V8 it is the address of the
    /// `SharedFunctionInfo`, so it can move and be reused.
    FunctionId
}

address! {
    /// Identifies a shape: a hidden class, which V8 calls a map. It can move and be reused.
    ShapeId
}

/// Identifies a script within one VM instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScriptId(pub u32);
