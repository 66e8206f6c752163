use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use jitscope_core::event::IcState;

use super::MAX_POLYMORPHISM;

/// The kinds of value that an operation has seen. Join them with `|`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Operands(u32);

const NAMES: [&str; 8] =
    ["small-integer", "number", "big-integer", "string", "boolean", "nullish", "symbol", "object"];

impl Operands {
    /// Nothing yet.
    pub const NONE: Self = Self(0);
    /// An integer that needs no allocation.
    pub const SMALL_INTEGER: Self = Self(1);
    /// Any number. It contains [`Operands::SMALL_INTEGER`].
    pub const NUMBER: Self = Self(1 << 1 | 1);
    /// An integer of any size.
    pub const BIG_INTEGER: Self = Self(1 << 2);
    /// A string.
    pub const STRING: Self = Self(1 << 3);
    /// True or false.
    pub const BOOLEAN: Self = Self(1 << 4);
    /// The language's null, nil or undefined.
    pub const NULLISH: Self = Self(1 << 5);
    /// A symbol.
    pub const SYMBOL: Self = Self(1 << 6);
    /// An object or function.
    pub const OBJECT: Self = Self(1 << 7);
    /// Every kind.
    pub const ANY: Self = Self(u32::MAX);

    /// Up to 16 kinds that only the VM knows, one for each bit.
    pub const fn custom(bits: u16) -> Self {
        Self((bits as u32) << 16)
    }

    /// Whether every kind in `other` is in this.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// By the number of kinds, as for shapes. Numbers of both sizes are one kind.
    pub fn state(self) -> IcState {
        match self.kinds().count_ones() as usize {
            0 => IcState::Uninitialized,
            1 => IcState::Monomorphic,
            2..=MAX_POLYMORPHISM => IcState::Polymorphic,
            _ => IcState::Megamorphic,
        }
    }

    fn kinds(self) -> u32 {
        if self.contains(Self::NUMBER) { self.0 & !Self::SMALL_INTEGER.0 } else { self.0 }
    }
}

impl BitOr for Operands {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Operands {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// `number | string`.
impl fmt::Display for Operands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NONE => return f.write_str("none"),
            Self::ANY => return f.write_str("any"),
            _ => {}
        }
        for (index, bit) in (0..32).filter(|bit| self.kinds() >> bit & 1 == 1).enumerate() {
            f.write_str(if index == 0 { "" } else { " | " })?;
            match NAMES.get(bit) {
                Some(name) => f.write_str(name)?,
                None => write!(f, "custom-{}", bit.saturating_sub(16))?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Operands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operands({self})")
    }
}
