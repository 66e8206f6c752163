use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use fastrace::collector::{Config, Reporter, SpanContext, SpanRecord};
use fastrace::local::LocalSpan;

use super::Peer;

/// Uses local spans, its cheapest kind. It has no file format, so it gets the cheapest there could
/// be: two raw integers, the name and the properties.
pub struct Fastrace;

static FILE: Mutex<Option<BufWriter<File>>> = Mutex::new(None);

impl Reporter for Fastrace {
    fn report(&mut self, spans: Vec<SpanRecord>) {
        let mut file = FILE.lock().unwrap();
        let Some(file) = file.as_mut() else { return };
        for span in spans {
            file.write_all(&span.begin_time_unix_ns.to_le_bytes()).unwrap();
            file.write_all(&span.duration_ns.to_le_bytes()).unwrap();
            file.write_all(span.name.as_bytes()).unwrap();
            for (key, value) in span.properties {
                file.write_all(key.as_bytes()).unwrap();
                file.write_all(value.as_bytes()).unwrap();
            }
            file.write_all(b"\n").unwrap();
        }
    }
}

impl Peer for Fastrace {
    fn new() -> Self {
        // With the default of one second, it spends more on memory for the waiting spans.
        fastrace::set_reporter(Self, Config::default().report_interval(Duration::from_millis(10)));
        Self
    }

    fn start(&mut self, path: &Path) {
        let file = BufWriter::with_capacity(64 << 10, File::create(path).unwrap());
        *FILE.lock().unwrap() = Some(file);
    }

    fn finish(&mut self, _: &Path) {
        fastrace::flush();
        FILE.lock().unwrap().take().unwrap().flush().unwrap();
    }

    fn count_spans(file: &[u8]) -> usize {
        let (mut rest, mut count) = (file, 0);
        while let Some((_times, text)) = rest.split_at_checked(2 * size_of::<u64>()) {
            count += usize::from(text.starts_with(b"work"));
            rest = &text[text.iter().position(|&byte| byte == b'\n').unwrap() + 1..];
        }
        count
    }

    #[inline(always)]
    fn span(body: impl FnOnce()) {
        let _span = LocalSpan::enter_with_local_parent("work");
        body();
    }

    #[inline(always)]
    fn span_with(index: usize, body: impl FnOnce()) {
        let _span = LocalSpan::enter_with_local_parent("work")
            .with_property(|| ("index", index.to_string()));
        body();
    }

    fn around(batch: fn()) {
        let root = fastrace::Span::root("root", SpanContext::random());
        let _parent = root.set_local_parent();
        batch();
    }
}
