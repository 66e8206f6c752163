use std::sync::Arc;

use foldhash::HashMap;

use super::IcRecord;
use crate::{Arg, Phase, TraceEvent, Value, dict};

/// The category that switches the statistics on. It must be asked for by name.
pub const CATEGORY: &str = "disabled-by-default-v8.ic_stats";

/// The name of the event that holds a batch.
pub const EVENT_NAME: &str = "V8.ICStats";

/// The number of records in a full batch.
pub const BATCH_SIZE: usize = 4096;

/// Records that await their event. A batch is used once, so nothing of it can reach the next.
#[derive(Default)]
pub(super) struct Batch {
    /// Each record has its texts taken out, and replaced by their indexes in `texts`.
    records: Vec<(IcRecord<'static>, [u32; 5])>,
    /// Each text is stored once. It is looked up by its content, because the VM may reuse its
    /// address.
    texts: Vec<Arc<str>>,
    places: HashMap<Arc<str>, u32>,
}

impl Batch {
    /// Returns the batch, and starts afresh, once it is full.
    pub(super) fn push(&mut self, record: &IcRecord<'_>) -> Option<Self> {
        let places = record.texts().map(|text| self.place_of(text));
        self.records.push((record.with_texts([""; _]), places));
        if self.records.len() < BATCH_SIZE { None } else { self.take() }
    }

    /// Returns the batch, and starts afresh, unless it is empty.
    pub(super) fn take(&mut self) -> Option<Self> {
        (!self.records.is_empty()).then(|| std::mem::take(self))
    }

    pub(super) fn with_event<R>(&self, send: impl FnOnce(TraceEvent<'_>) -> R) -> R {
        let restore = |(record, places): &(IcRecord<'_>, [u32; 5])| {
            record.with_texts(places.map(|place| &*self.texts[place as usize])).to_value()
        };
        let data: Value<'_> = self.records.iter().map(restore).collect();
        let args = [Arg::new("ic-stats", dict! { "data" => data })];
        send(TraceEvent::new(Phase::Instant, CATEGORY, EVENT_NAME).args(&args))
    }

    fn place_of(&mut self, text: &str) -> u32 {
        if let Some(&place) = self.places.get(text) {
            return place;
        }
        let (text, place) = (Arc::<str>::from(text), self.texts.len() as u32);
        self.places.insert(text.clone(), place);
        self.texts.push(text);
        place
    }
}
