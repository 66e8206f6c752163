use jitscope_core::Event;
use jitscope_core::clock::Timestamp;

/// Places the events of one stream on `CLOCK_MONOTONIC`.
#[derive(Debug, Default)]
pub(crate) struct StreamClock {
    origin_nanos: u64,
    latest: Timestamp,
}

impl StreamClock {
    pub(crate) fn starting_at(origin_nanos: u64) -> Self {
        Self { origin_nanos, latest: Timestamp(0) }
    }

    pub(crate) fn observe(&mut self, event: &Event<'_>) {
        if let Event::ClockOrigin(origin) = event {
            self.origin_nanos = origin.monotonic_nanos;
        }
        self.latest = event.time().unwrap_or(self.latest);
    }

    pub(crate) fn nanos(&self, time: Timestamp) -> u64 {
        self.origin_nanos.saturating_add(time.0.saturating_mul(1000))
    }

    /// The time of the last event that had one.
    pub(crate) fn latest_nanos(&self) -> u64 {
        self.nanos(self.latest)
    }
}
