//! Each library, set up to write every span to a file as cheaply as it can.

mod fastrace;
mod jitscope;
mod perfetto_sdk;
mod tracing_chrome;

use std::hint::black_box;
use std::path::Path;

pub use self::fastrace::Fastrace;
pub use self::jitscope::Jitscope;
pub use self::perfetto_sdk::PerfettoSdk;
pub use self::tracing_chrome::TracingChrome;

/// The spans in one batch.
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

    /// Like [`span`](Self::span), with `index` as an argument.
    fn span_with(index: usize, body: impl FnOnce());

    /// Runs `batch` with whatever the library needs around spans that are on.
    fn around(batch: fn()) {
        batch();
    }

    #[inline(never)]
    fn bare_batch() {
        (0..BATCH).for_each(|index| Self::span(|| _ = black_box(index)));
    }

    #[inline(never)]
    fn batch_with_arguments() {
        (0..BATCH).for_each(|index| Self::span_with(index, || _ = black_box(index)));
    }
}
