//! The names of the native functions that a recording has sampled. They are saved with it, since a
//! VM's author rebuilds the VM all the time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jitscope_symbols::ObjectFile;
use serde::{Deserialize, Serialize};

use crate::Event;
use crate::event::{Tick, WaitSample};

/// One library of `symbols.json`.
#[derive(Serialize, Deserialize)]
pub struct SavedLibrary {
    /// Its file.
    pub path: String,
    /// Those of its functions that were sampled.
    pub symbols: Vec<SavedSymbol>,
}

/// One function.
#[derive(Serialize, Deserialize)]
pub struct SavedSymbol {
    /// The offset of its first byte in the library.
    pub start: u64,
    /// The offset after its last.
    pub end: u64,
    /// Its demangled name.
    pub name: String,
}

/// The places in each library that ticks have held.
#[derive(Default)]
pub(super) struct SampledCode {
    /// The start and path of each mapping, by its end.
    mappings: BTreeMap<u64, (u64, String)>,
    /// Each with the end of its mapping.
    addresses: BTreeSet<(u64, u64)>,
}

impl SampledCode {
    /// Whether an event has anything for [`add`](Self::add), which needs a lock.
    pub fn wants(event: &Event<'_>) -> bool {
        matches!(event, Event::Library(_) | Event::Tick(_) | Event::WaitSampled(_))
    }

    pub fn add(&mut self, event: &Event<'_>) {
        match event {
            Event::Library(it) => {
                drop(self.mappings.insert(it.end.0, (it.start.0, it.path.into())))
            }
            Event::Tick(tick) | Event::WaitSampled(WaitSample { tick, .. }) => self.add_tick(tick),
            _ => {}
        }
    }

    /// A library that cannot be read is left out, so that a report looks for it again.
    pub fn names(&self) -> Vec<SavedLibrary> {
        let mut by_path = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (&end, (start, path)) in &self.mappings {
            let (ends, offsets) = by_path.entry(path).or_default();
            ends.push(end.saturating_sub(*start));
            offsets.extend(
                self.addresses.range((end, 0)..=(end, end)).map(|it| it.1.wrapping_sub(*start)),
            );
        }
        let sampled = by_path.into_iter().filter(|(_, (_, offsets))| !offsets.is_empty());
        sampled.filter_map(|(path, (ends, offsets))| name_all(path, &ends, offsets)).collect()
    }

    fn add_tick(&mut self, tick: &Tick<'_>) {
        let calls = tick.frames.iter().chain(&tick.top_of_stack).map(|it| it.0.wrapping_sub(1));
        for address in calls.chain([tick.pc].into_iter().chain(tick.callback).map(|it| it.0)) {
            let next = self.mappings.range(address.saturating_add(1)..).next();
            let holder = next.filter(|(_, (start, _))| *start <= address);
            self.addresses.extend(holder.map(|(&end, _)| (end, address)));
        }
    }
}

fn name_all(path: &str, ends: &[u64], mut offsets: Vec<u64>) -> Option<SavedLibrary> {
    let (file, mut symbols) = (ObjectFile::open(Path::new(path), ends)?, Vec::<SavedSymbol>::new());
    offsets.sort_unstable();
    for offset in offsets {
        if symbols.last().is_none_or(|last| offset >= last.end)
            && let Some((range, name)) = file.find(offset)
        {
            symbols.push(SavedSymbol { start: range.start, end: range.end, name });
        }
    }
    Some(SavedLibrary { path: path.into(), symbols })
}
