use std::fs::File;
use std::io::Write;
use std::path::Path;

use perfetto_sdk::heap_buffer::HeapBuffer;
use perfetto_sdk::pb_decoder::{PbDecoder, PbDecoderField};
use perfetto_sdk::pb_msg::{PbMsg, PbMsgWriter};
use perfetto_sdk::producer::{Backends, Producer, ProducerInitArgsBuilder};
use perfetto_sdk::protos::config::data_source_config::DataSourceConfig;
use perfetto_sdk::protos::config::trace_config::{
    TraceConfig, TraceConfigBufferConfig, TraceConfigDataSource,
};
use perfetto_sdk::protos::config::track_event::track_event_config::TrackEventConfig;
use perfetto_sdk::tracing_session::TracingSession;
use perfetto_sdk::track_event::{EventContext, TrackEvent, TrackEventDebugArg};

use super::Peer;

perfetto_sdk::track_event_categories! {
    pub mod perfetto_te_ns {
        ("bench", "The benchmark's spans", []),
    }
}

/// The in-process backend, with buffers large enough to drop nothing.
pub struct PerfettoSdk(Option<TracingSession>);

impl Peer for PerfettoSdk {
    fn new() -> Self {
        let args = ProducerInitArgsBuilder::new().backends(Backends::IN_PROCESS);
        Producer::init(args.shmem_size_hint_kb(32 << 10).build());
        TrackEvent::init();
        perfetto_te_ns::register().unwrap();
        Self(None)
    }

    fn start(&mut self, _: &Path) {
        let session = self.0.insert(TracingSession::in_process().unwrap());
        session.setup(&config());
        session.start_blocking();
    }

    fn finish(&mut self, path: &Path) {
        let (session, file) = (self.0.as_mut().unwrap(), File::create(path).unwrap());
        session.stop_blocking();
        session.read_trace_blocking(move |bytes, _| (&file).write_all(bytes).unwrap());
    }

    fn count_spans(file: &[u8]) -> usize {
        const PACKET: u32 = 1;
        const TRACK_EVENT: u32 = 11;
        const TYPE: u32 = 9;
        const SLICE_END: u64 = 2;
        let events = messages(file, PACKET).flat_map(|packet| messages(packet, TRACK_EVENT));
        let fields = events.flat_map(PbDecoder::new);
        fields
            .filter(|field| matches!(field, Ok((TYPE, PbDecoderField::Varint(SLICE_END)))))
            .count()
    }

    #[inline(always)]
    fn span(body: impl FnOnce()) {
        perfetto_sdk::scoped_track_event!("bench", "work");
        body();
    }

    #[inline(always)]
    fn span_with(index: usize, body: impl FnOnce()) {
        perfetto_sdk::scoped_track_event!("bench", "work", |context: &mut EventContext| {
            context.add_debug_arg("index", TrackEventDebugArg::Uint64(index as u64));
        });
        body();
    }
}

fn messages(parent: &[u8], wanted: u32) -> impl Iterator<Item = &[u8]> {
    PbDecoder::new(parent).filter_map(move |field| match field.unwrap() {
        (number, PbDecoderField::Delimited(bytes)) if number == wanted => Some(bytes),
        _ => None,
    })
}

fn config() -> Vec<u8> {
    let writer = PbMsgWriter::new();
    let buffer = HeapBuffer::new(writer.stream_writer());
    let mut message = PbMsg::new(&writer).unwrap();
    let mut config = TraceConfig { msg: &mut message };
    config.set_buffers(|buffer: &mut TraceConfigBufferConfig| _ = buffer.set_size_kb(256 << 10));
    config.set_data_sources(|source: &mut TraceConfigDataSource| {
        source.set_config(|source: &mut DataSourceConfig| {
            source.set_name("track_event");
            source.set_track_event_config(|events: &mut TrackEventConfig| {
                events.set_enabled_categories("bench");
            });
        });
    });
    message.finalize();
    let mut bytes = vec![0; writer.stream_writer().get_written_size()];
    buffer.copy_into(&mut bytes);
    bytes
}
