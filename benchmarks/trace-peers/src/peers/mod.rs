//! Each library, set up to write every span to a file as cheaply as it can.

mod fastrace;
mod jitscope;
mod perfetto_sdk;
mod tracing_chrome;

use std::path::Path;

pub use self::fastrace::Fastrace;
pub use self::jitscope::Jitscope;
pub use self::perfetto_sdk::PerfettoSdk;
pub use self::tracing_chrome::TracingChrome;

/// The spans in one call of [`Peer::batch_on`] or [`Peer::batch_off`].
pub const BATCH: usize = 1000;

pub trait Peer {
    /// Prepares the library, with tracing off.
    fn new() -> Self;

    fn start(&mut self, path: &Path);

    /// Returns when the file is complete.
    fn finish(&mut self, path: &Path);

    fn count_spans(file: &[u8]) -> usize;

    /// Reports one span around `body`.
    fn span(body: impl FnOnce());

    #[inline(never)]
    fn batch_off() {
        (0..BATCH).for_each(|index| Self::span(|| _ = std::hint::black_box(index)));
    }

    fn batch_on() {
        Self::batch_off();
    }
}
