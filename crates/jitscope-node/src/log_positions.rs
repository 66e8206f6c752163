//! Adds to V8's log the positions that it leaves out or gets wrong, beside each code's record.
//!
//! V8 writes each of its own records whole before it goes on, so ours can go in between.

use std::fmt::Write;
use std::sync::Arc;

use jitscope::event::{SourcePoint, Tier};

use crate::code_name;
use crate::engine_log::EngineLog;
use crate::isolate::Observer;
use crate::positions::{Positions, Tables};
use crate::v8::{CodeEvent, CodeKind};

pub(crate) struct LogPositions {
    pub log: Arc<EngineLog>,
    /// Whether V8 leaves out those of baseline code too.
    pub of_baseline: bool,
}

impl Observer for LogPositions {
    fn observe(&self, event: &CodeEvent<'_>) {
        if let CodeEvent::Added(code) = event
            && code.kind == CodeKind::Machine
            && !EngineLog::is_off()
            && let tier @ (Tier::Baseline | Tier::MidTier) = code_name::tier_of(code.name)
            && (self.of_baseline || tier == Tier::MidTier)
            && let Some(positions) = Tables::of(code, tier).and_then(|tables| tables.decode())
        {
            self.log.append(record(code.addr.0, &positions).as_bytes());
        }
    }
}

/// With the last three fields of V8's `code-source-info`.
fn record(address: u64, Positions { entries, inlinings }: &Positions) -> String {
    let mut text = format!("jitscope-recovered,{address:#x},");
    for entry in entries {
        _ = write!(text, "C{}", entry.code_offset);
        add_point(&mut text, entry.source);
    }
    text.push(',');
    for (index, call) in inlinings.iter().enumerate() {
        _ = write!(text, "F{index}");
        add_point(&mut text, call.site);
    }
    text.push(',');
    inlinings.iter().for_each(|call| _ = write!(text, "S{:#x}", call.callee));
    text + "\n"
}

fn add_point(text: &mut String, point: SourcePoint) {
    _ = write!(text, "O{}", point.offset.map_or(-1, i64::from));
    point.inlining.iter().for_each(|inlining| _ = write!(text, "I{inlining}"));
}
