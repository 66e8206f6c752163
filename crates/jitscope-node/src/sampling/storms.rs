//! Notices when a few places in the source flood V8's log.
//!
//! A large program logs just as fast while it starts, but from thousands of places, and then calms
//! down. In a storm the same records come again and again, and logging them takes most of the time.

use rustc_hash::FxHashMap;

/// How much of the log's end is looked at. It must have grown by at least this since the last look.
pub(super) const TAIL_BYTES: u64 = 16 << 10;
/// A storm has written this much with no calm look between.
const STORM_BYTES: u64 = 2 << 20;
const FEW_PLACES: usize = 8;
/// Fewer fill too little of the tail.
const FEWEST_RECORDS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Shapes,
    Misses,
    Code,
}

#[derive(Default)]
pub(super) struct Storms {
    /// For each kind, what has been written since it was last calm.
    written: [u64; Kind::ALL.len()],
    is_over: [bool; Kind::ALL.len()],
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Shapes, Self::Misses, Self::Code];

    /// For V8's log.
    pub fn record(self) -> &'static str {
        ["jitscope-storm,shapes\n", "jitscope-storm,misses\n", "jitscope-storm,code\n"]
            [self as usize]
    }

    pub fn note(self) -> &'static str {
        match self {
            Self::Shapes => {
                "A few places made new shapes without end, so that process stopped logging shapes. \
                 Its later misses have none."
            }
            Self::Misses => {
                "A few inline caches missed without end, so that process stopped logging misses. \
                 Their time was still measured, but counts of misses are too low."
            }
            Self::Code => {
                "A few places compiled new code without end, so that process went on as under \
                 --light. Its later misses, shapes and deopts are missing."
            }
        }
    }

    /// Code has none, since the rest of the log is of no use without it.
    pub fn off_flag(self) -> Option<&'static str> {
        [Some("--no-log-maps"), Some("--no-log-ic"), None][self as usize]
    }

    /// The address, line and column in a record of this kind. A shape that a builtin made has no line,
    /// so the reason and the property stand in.
    fn place_in(self, record: &str) -> Option<[&str; 3]> {
        let fields: Vec<_> = record.splitn(10, ',').collect();
        match (self, &fields[..]) {
            (Self::Shapes, &["map", _, _, _, _, pc, "0" | "-1", _, reason, name]) => {
                Some([pc, reason, name])
            }
            (Self::Shapes, &["map", _, _, _, _, pc, line, column, ..]) => Some([pc, line, column]),
            (Self::Misses, &[kind, pc, _, line, column, ..]) if kind.ends_with("IC") => {
                Some([pc, line, column])
            }
            (Self::Code, &["code-creation", tag @ "RegExp", ..]) => Some([tag, "", ""]),
            // A function that is compiled again and again starts at the same place of each script.
            (Self::Code, &["code-creation", tag, _, _, _, _, name, ..]) => {
                let mut position = name.rsplit(':');
                let (column, line) = (position.next()?, position.next()?);
                let is_file = name.contains(['/', '\\']) || name.contains(" node:");
                Some(if is_file { [name, "", ""] } else { [tag, line, column] })
            }
            _ => None,
        }
    }

    /// Whether a few places wrote most records of this kind, and those are much of the tail.
    fn floods(self, tail: &str) -> bool {
        let mut counts = FxHashMap::<_, usize>::default();
        tail.lines()
            .filter_map(|it| self.place_in(it))
            .for_each(|it| *counts.entry(it).or_default() += 1);
        let all: usize = counts.values().sum();
        let mut counts: Vec<_> = counts.into_values().collect();
        counts.sort_unstable_by(|a, b| b.cmp(a));
        let by_few: usize = counts.iter().take(FEW_PLACES).sum();
        match self {
            // Each record of code comes with its positions and its source.
            Self::Code => all >= FEWEST_RECORDS / 4 && all >= 4 * counts.len(),
            _ => by_few * 2 > all && by_few >= FEWEST_RECORDS,
        }
    }
}

impl Storms {
    pub fn rearm(&mut self, kind: Kind) {
        self.is_over[kind as usize] = false;
    }

    /// Returns each kind once, when it has become a storm. `tail` is empty if the log has hardly grown.
    pub fn look(&mut self, growth: u64, tail: &str) -> Vec<Kind> {
        let mut begun = Vec::from(Kind::ALL);
        begun.retain(|&kind| {
            let (written, is_over) =
                (&mut self.written[kind as usize], &mut self.is_over[kind as usize]);
            // One look alone may have followed a script's long text.
            let growth = growth.min(STORM_BYTES / if kind == Kind::Code { 4 } else { 2 });
            *written = if !*is_over && kind.floods(tail) { *written + growth } else { 0 };
            let has_begun = *written >= STORM_BYTES;
            *is_over |= has_begun;
            has_begun
        });
        begun
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn misses(places: u32) -> String {
        (0..200)
            .map(|n| format!("LoadIC,0x10,{n},{},7,N,N,0x{n:x},x,,\n", 1 + n % places))
            .collect()
    }

    #[test]
    fn only_a_lasting_flood_from_few_places_is_a_storm() {
        let (mut storms, growth) = (Storms::default(), STORM_BYTES / 2);
        let looks = [(100, 0), (100, 0), (3, 0), (100, 0), (3, 0), (3, 1), (3, 0), (3, 0)];
        for (places, begun) in looks {
            assert_eq!(storms.look(growth, &misses(places)), [Kind::Misses][..begun]);
        }
    }
}
