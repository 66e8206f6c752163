//! The turns of each thread's event loop: how long they were, what the longest did, and for whom.

mod latencies;
mod paths;
mod routes;
mod sampled;
mod stalls;
mod table;

use std::time::Duration;

pub use latencies::Split;
pub use routes::Route;
pub(crate) use sampled::Sampled;
pub use stalls::Stall;
pub(crate) use table::LoopTable;

/// A turn of this length is a stall, unless the reader sets another.
pub const USUAL_STALL: Duration = Duration::from_millis(50);
/// How many stalls are kept one by one.
pub const MAX_STALLS: usize = 500;
/// Where each class of turn lengths starts, in milliseconds.
const CLASSES: [u64; 11] = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];

/// What the event loops of a run did after start-up.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct EventLoops {
    /// Whether any thread reported its turns.
    pub are_watched: bool,
    /// The shortest turn that counts as a stall.
    pub least_stall: Duration,
    /// The longest [`MAX_STALLS`], longest first.
    pub stalls: Vec<Stall>,
    /// How many there were in all.
    pub stall_count: u64,
    /// The length of the longest turn, without the time for which other programs had the CPU.
    pub longest_busy_turn: Duration,
    /// All turns, by their length.
    pub turn_lengths: Vec<TurnClass>,
    /// The requests that were answered, costliest route first.
    pub routes: Vec<Route>,
    /// The ticks of the serving threads since their first request, without the recording's own.
    pub serving_ticks: u64,
    /// How many requests got no answer within the recording.
    pub unanswered: u64,
}

/// The turns whose length lies between two limits.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TurnClass {
    /// Inclusive. The next class has the other limit.
    pub from: Duration,
    /// How many.
    pub count: u64,
    /// Their lengths together.
    pub time: Duration,
}

impl EventLoops {
    fn count_turns(&mut self, count: u32, time: Duration) {
        if self.turn_lengths.is_empty() {
            let class =
                |from| TurnClass { from: Duration::from_millis(from), ..TurnClass::default() };
            self.turn_lengths = CLASSES.map(class).into();
        }
        let each = time / count.max(1);
        if let Some(class) = self.turn_lengths.iter_mut().rfind(|class| class.from <= each) {
            class.count += u64::from(count);
            class.time = class.time.saturating_add(time);
        }
    }
}
