//! Copies the tables that each tier has, and decodes them.

use jitscope::event::Tier;

use super::baseline::Baseline;
use super::bytecode::Layout;
use super::code_object::CodeObject;
use super::decoded::{InlinedCall, Positions};
use super::maglev::{self, Exits};
use super::{inlining, table};
use crate::heap::Object;
use crate::v8::{Added, CodeKind};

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
            return layout.reported_table(code).map(Self::Bytecode);
        }
        let object = (tier >= Tier::Baseline).then(|| CodeObject::of(code))??;
        if tier == Tier::Baseline {
            return Some(Self::Baseline(Baseline::read(&object, layout, code)?.into()));
        }
        let table = object.table.bytes()?;
        let function = Object::at(code.function?)?;
        let entries = table::decode(&table, layout.dialect, code.bytes.len())?;
        let count = inlining::count(entries.iter().map(|it| it.source));
        let exits =
            (tier == Tier::MidTier).then(|| Exits::read(code, &object, &function, layout, count));
        let positions = match exits.flatten() {
            Some(exits) if entries.is_empty() => maglev::recover(exits),
            Some(exits) => exits.correct(entries),
            None => {
                Positions { entries, inlinings: inlining::calls(&object.data, count, &function)? }
            }
        };
        Some(Self::Optimized(positions.into()))
    }

    pub fn inlinings(&self) -> &[InlinedCall] {
        if let Self::Optimized(positions) = self { &positions.inlinings } else { &[] }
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
