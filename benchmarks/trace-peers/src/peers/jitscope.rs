use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use jitscope::trace::{self, PerfettoWriter, Recorder};

use super::{Peer, PerfettoSdk};

/// Streams a Perfetto file, with as much buffer as perfetto-sdk gets.
pub struct Jitscope(Option<Arc<Recorder>>);

impl Peer for Jitscope {
    fn new() -> Self {
        Self(None)
    }

    fn start(&mut self, path: &Path) {
        let writer = PerfettoWriter::new(File::create(path).unwrap());
        trace::start(
            self.0
                .insert(Recorder::stream(writer).buffer_bytes(256 << 20).build().unwrap())
                .clone(),
            "bench",
        );
    }

    fn finish(&mut self, _: &Path) {
        trace::stop();
        self.0.as_ref().unwrap().finish().unwrap();
    }

    fn count_spans(file: &[u8]) -> usize {
        PerfettoSdk::count_spans(file)
    }

    #[inline(always)]
    fn span(body: impl FnOnce()) {
        trace::span!("bench", "work");
        body();
    }

    #[inline(always)]
    fn span_with(index: usize, body: impl FnOnce()) {
        trace::span!("bench", "work", index = index);
        body();
    }
}
