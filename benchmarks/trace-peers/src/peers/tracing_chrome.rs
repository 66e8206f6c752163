use std::fs::File;
use std::path::Path;

use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::prelude::*;

use super::Peer;

/// Off means that there is no subscriber yet, which is its cheapest state.
pub struct TracingChrome(Option<FlushGuard>);

impl Peer for TracingChrome {
    fn new() -> Self {
        Self(None)
    }

    fn start(&mut self, path: &Path) {
        let file = File::create(path).unwrap();
        if let Some(guard) = &self.0 {
            return guard.start_new(Some(Box::new(file)));
        }
        let (layer, guard) = ChromeLayerBuilder::new()
            .writer(file)
            .include_locations(false)
            .include_args(true)
            .build();
        tracing_subscriber::registry().with(layer).init();
        self.0 = Some(guard);
    }

    /// The subscriber cannot be replaced, so its guard must live on, and its `flush` does not wait.
    /// Its thread drops each writer when it is done with it, which serves as the signal.
    fn finish(&mut self, _: &Path) {
        let (mut signal, writer) = std::io::pipe().unwrap();
        let guard = self.0.as_ref().unwrap();
        guard.start_new(Some(Box::new(writer)));
        guard.start_new(Some(Box::new(std::io::sink())));
        std::io::copy(&mut signal, &mut std::io::sink()).unwrap();
    }

    fn count_spans(file: &[u8]) -> usize {
        str::from_utf8(file).unwrap().matches(r#""ph":"E""#).count()
    }

    #[inline(always)]
    fn span(body: impl FnOnce()) {
        let _span = tracing::info_span!("work").entered();
        body();
    }

    #[inline(always)]
    fn span_with(index: usize, body: impl FnOnce()) {
        let _span = tracing::info_span!("work", index).entered();
        body();
    }
}
