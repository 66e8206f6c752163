use std::fmt;

use jitscope_core::event::IcKind;

/// The operation that a slot serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlotKind {
    /// A call.
    Call,
    /// An access to a property whose name is in the source.
    Property(PropertyAccess),
    /// An access with a computed key.
    Keyed(KeyedAccess),
    /// Reading a global.
    LoadGlobal,
    /// An operator.
    Operation(Operation),
    /// A place for a value of the VM's.
    Storage(Storage),
    /// The types of a parameter or return value.
    TypeProfile,
}

/// What a [`PropertySlot`](super::PropertySlot) serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PropertyAccess {
    /// `o.name`.
    Load,
    /// `o.name = v`, where failure is silent.
    StoreSloppy,
    /// `o.name = v`, where failure is an error.
    StoreStrict,
    /// `{name: v}`, which ignores what the object inherits.
    StoreOwn,
}

/// What a [`KeyedSlot`](super::KeyedSlot) serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeyedAccess {
    /// `o[k]`.
    Load,
    /// `o[k] = v`, where failure is silent.
    StoreSloppy,
    /// `o[k] = v`, where failure is an error.
    StoreStrict,
    /// `{[k]: v}`: a data property in a literal.
    StoreInLiteral,
}

/// What an [`OperationSlot`](super::OperationSlot) serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// Arithmetic, such as `a + b`.
    Binary,
    /// A comparison, such as `a < b`.
    Compare,
    /// A test, such as `if (a)`.
    ToBoolean,
}

/// What a [`StorageSlot`](super::StorageSlot) serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// The slot holds what all closures that are made at this site share.
    CreateClosure,
    /// The pattern or allocation site of a literal.
    Literal,
    /// Anything else.
    General,
}

impl SlotKind {
    /// Its printable name.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Call => "Call",
            Self::Property(PropertyAccess::Load) => "LoadProperty",
            Self::Property(PropertyAccess::StoreSloppy) => "StoreNamedSloppy",
            Self::Property(PropertyAccess::StoreStrict) => "StoreNamedStrict",
            Self::Property(PropertyAccess::StoreOwn) => "StoreOwnNamed",
            Self::Keyed(KeyedAccess::Load) => "LoadKeyed",
            Self::Keyed(KeyedAccess::StoreSloppy) => "StoreKeyedSloppy",
            Self::Keyed(KeyedAccess::StoreStrict) => "StoreKeyedStrict",
            Self::Keyed(KeyedAccess::StoreInLiteral) => "StoreDataPropertyInLiteral",
            Self::LoadGlobal => "LoadGlobal",
            Self::Operation(Operation::Binary) => "BinaryOp",
            Self::Operation(Operation::Compare) => "CompareOp",
            Self::Operation(Operation::ToBoolean) => "ToBoolean",
            Self::Storage(Storage::CreateClosure) => "CreateClosure",
            Self::Storage(Storage::Literal) => "Literal",
            Self::Storage(Storage::General) => "General",
            Self::TypeProfile => "TypeProfile",
        }
    }

    /// What events call a miss in such a slot. `None` for the slots that cannot miss.
    pub fn ic_kind(self) -> Option<IcKind<'static>> {
        Some(match self {
            Self::Call => IcKind::Other("CallIC"),
            Self::Property(PropertyAccess::Load) => IcKind::Load,
            Self::Property(_) => IcKind::Store,
            Self::Keyed(KeyedAccess::Load) => IcKind::KeyedLoad,
            Self::Keyed(_) => IcKind::KeyedStore,
            Self::LoadGlobal => IcKind::LoadGlobal,
            Self::Operation(Operation::Binary) => IcKind::Other("BinaryOpIC"),
            Self::Operation(Operation::Compare) => IcKind::Other("CompareIC"),
            Self::Operation(Operation::ToBoolean) => IcKind::Other("ToBooleanIC"),
            Self::Storage(_) | Self::TypeProfile => return None,
        })
    }
}

impl fmt::Display for SlotKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
