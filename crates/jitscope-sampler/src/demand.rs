//! Who wants samples.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::collector::Collector;

/// Keeps a [`Sampler`](super::Sampler) running until it is dropped, on any thread.
///
/// The first demand sets the rate and later ones share it, because a listener weighs every tick
/// between `SamplingStarted` and `SamplingStopped` alike.
///
/// ```
/// use std::sync::Arc;
/// use std::time::Duration;
/// use jitscope::sampler::{Options, Sampler};
///
/// let sampler = Sampler::start(Arc::default(), Options::new().on_demand(true))?;
/// let _thread = sampler.sample_this_thread()?;
///
/// let first = sampler.demand(Duration::from_micros(250))?;
/// let second = sampler.demand(Duration::from_millis(5))?;
/// assert_eq!(second.interval(), first.interval());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the demand ends when this is dropped"]
pub struct Demand {
    collector: Arc<Collector>,
    interval: Duration,
}

/// The demands on one sampler. One that always runs has a demand of its own.
#[derive(Debug)]
pub(super) struct Demands {
    count: usize,
    interval: Duration,
    usual_interval: Duration,
    is_closed: bool,
}

impl Demand {
    /// The time between samples, which stays the same while this lives.
    pub fn interval(&self) -> Duration {
        self.interval
    }

    /// `None` if the sampler has stopped.
    pub(super) fn new(
        collector: Arc<Collector>,
        interval: Option<Duration>,
    ) -> io::Result<Option<Self>> {
        let wish = interval.map(super::checked).transpose()?;
        let interval = collector.change_demands(|demands| demands.add(wish)).flatten();
        Ok(interval.map(|interval| Self { collector, interval }))
    }
}

impl Drop for Demand {
    fn drop(&mut self) {
        self.collector.change_demands(|demands| demands.count -= 1);
    }
}

impl Demands {
    pub fn new(interval: Duration, on_demand: bool) -> Self {
        let count = usize::from(!on_demand);
        Self { count, interval, usual_interval: interval, is_closed: false }
    }

    /// `None` if nobody wants samples.
    pub fn interval(&self) -> Option<Duration> {
        (self.count > 0 && !self.is_closed).then_some(self.interval)
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    fn add(&mut self, wish: Option<Duration>) -> Option<Duration> {
        if self.count == 0 {
            self.interval = wish.unwrap_or(self.usual_interval);
        }
        self.count += 1;
        self.interval()
    }
}
