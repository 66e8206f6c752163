//! Reads from V8's heap which place in the source each instruction comes from.
//!
//! V8 keeps more than it tells. Its log has no positions for baseline and Maglev code before
//! Node 26. Its code events have none for those tiers or for older code, and never say what was
//! inlined. No layout is trusted here: each is found by its form, and a table counts only if it
//! agrees with the code and with the other tables. If it does not, the code has no positions.

mod baseline;
mod bytecode;
mod code_object;
mod decoded;
mod inlining;
mod maglev;
mod peeled_loops;
mod table;

use jitscope::event::Tier;

use crate::heap::Object;
use crate::v8::{Added, CodeKind};
use baseline::Baseline;
pub(crate) use bytecode::{Layout, Lesson};
use code_object::CodeObject;
pub(crate) use decoded::Positions;

/// What was copied from the heap. Most code is never sampled, so decoding is left for later.
pub(crate) enum Tables {
    Bytecode(Box<[u8]>),
    Baseline(Box<Baseline>),
    Optimized(Box<Positions>),
}

impl Tables {
    /// Call it during the event, while nothing moves.
    pub fn of(code: &Added<'_>, tier: Tier) -> Option<Self> {
        let layout = Layout::get()?;
        if code.kind == CodeKind::Bytecode {
            let array = layout.array_of(code.addr)?;
            return Some(Self::Bytecode(layout.position_table(&array)?.into()));
        }
        let object = CodeObject::of(code)?;
        if tier == Tier::Baseline {
            return Some(Self::Baseline(Baseline::read(&object, layout, code)?.into()));
        }
        let table = object.table.bytes()?;
        let function = Object::at(code.script?.function_address())?;
        let positions = match tier {
            Tier::MidTier if table.is_empty() => maglev::recover(code, &object, &function, layout)?,
            Tier::MidTier | Tier::Optimized => {
                let entries = table::decode(&table, layout.dialect, code.bytes.len())?;
                let count = inlining::count(entries.iter().map(|it| it.source));
                let inlinings = inlining::calls(&object.data, count, &function)?;
                Positions { entries, inlinings }
            }
            _ => return None,
        };
        Some(Self::Optimized(positions.into()))
    }

    pub fn decode(&self) -> Option<Positions> {
        let dialect = Layout::get()?.dialect;
        let entries = match self {
            Self::Bytecode(table) => table::decode(table, dialect, usize::MAX)?,
            Self::Baseline(baseline) => baseline.decode(dialect)?,
            Self::Optimized(positions) => return Some(Positions::clone(positions)),
        };
        Some(Positions { entries, inlinings: Vec::new() })
    }
}
