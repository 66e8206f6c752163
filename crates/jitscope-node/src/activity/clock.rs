//! A recording's span of time.

use std::ops::Range;

use jitscope::clock::Timestamp;

/// When to record, and the log's time zero, on the monotonic clock.
#[derive(Clone)]
pub(crate) struct Clock {
    pub window: Range<u64>,
    pub origin_nanos: u64,
}

impl Clock {
    pub fn timestamp(&self, nanos: u64) -> Timestamp {
        Timestamp(nanos.saturating_sub(self.origin_nanos) / 1000)
    }
}
