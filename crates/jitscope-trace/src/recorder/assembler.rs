//! Turns one thread's records back into events.

use super::destinations::Destinations;
use super::record::{HEAD_WORDS, Header, Kind};
use super::relayed::Relayed;
use super::ticks::TickConverter;
use crate::codec::{self, Decoded};
use crate::packed::SiteId;
use crate::site::{Edge, Site, SpanStart};
use crate::{Arg, Flags, Phase, Thread, TraceEvent, packed};

pub(super) struct Assembler {
    thread: Thread,
    last_time: u64,
    open: Vec<OpenSpan>,
}

/// What the assemblers of all threads work with.
pub(super) struct AssemblyContext {
    pub(super) destinations: Destinations,
    pub(super) relayed: Relayed,
    pub(super) clock: TickConverter,
    pub(super) sites: Vec<&'static Site>,
}

struct OpenSpan {
    serial: u32,
    thread: Thread,
    start: u64,
    /// The destinations that get the span when it has ended.
    waiting: Flags,
    streamed: bool,
    content: Content,
}

enum Content {
    /// A span from a call site, with its arguments' packed values.
    Site(&'static Site, Vec<u8>),
    /// The sink has had the start, and no other destination wants the span.
    Streamed,
    Encoded(Vec<u8>),
}

impl Assembler {
    pub(super) fn new(thread: Thread) -> Self {
        Self { thread, last_time: 0, open: Vec::new() }
    }

    /// Handles the whole records at the start of `words`, and returns how many words they took.
    pub(super) fn feed(&mut self, words: &[u64], context: &mut AssemblyContext) -> usize {
        let mut rest = self.stream_site_spans(words, context);
        while let Some((header, ticks, body, after)) = split_record(rest) {
            self.handle(header, ticks, body, context);
            rest = self.stream_site_spans(after, context);
        }
        words.len() - rest.len()
    }

    /// A tight loop for the commonest run of records: the spans of sites, going to nothing but a sink
    /// that wants open spans. Returns the words from the first other record on.
    fn stream_site_spans<'w>(
        &mut self,
        words: &'w [u64],
        context: &mut AssemblyContext,
    ) -> &'w [u64] {
        let AssemblyContext { destinations, clock, sites, .. } = context;
        let Some(stream) = destinations.stream().filter(|it| it.wants_open_spans && it.is_open())
        else {
            return words;
        };
        let (run, mut open, mut time) = (stream.run_of(self.thread), 0, self.last_time);
        // This holds the serial number and start of each span that is still open. Most spans end
        // within the same run of records, and so never have to be moved to `self.open`.
        let mut stack = [(0, 0); 32];
        let mut rest = words;
        while let Some((header, ticks, body, after)) = split_record(rest) {
            let next_time = clock.nanos(ticks).max(time + 1);
            let begins = if header.is_only_recorded(Kind::Close)
                && body.is_empty()
                && stack[..open].last().is_some_and(|&(serial, _)| serial == header.serial())
            {
                open -= 1;
                None
            } else if (header.is_only_recorded(Kind::OpenSite)
                || header.is_only_recorded(Kind::OpenPacked))
                && let Some(slot) = stack.get_mut(open)
                && let Some(begins) = begins_of(header, body, sites)
            {
                (*slot, open) = ((header.serial(), next_time), open + 1);
                packed::append_bytes(body, &mut run.packed);
                Some(begins)
            } else {
                break;
            };
            (time, rest) = (next_time, after);
            run.edges.push(Edge { time, begins });
        }
        self.last_time = time;
        self.open.extend(stack[..open].iter().map(|&(serial, start)| OpenSpan {
            serial,
            thread: self.thread,
            start,
            waiting: Flags::NONE,
            streamed: true,
            content: Content::Streamed,
        }));
        rest
    }

    /// Passes on each span that is still open, with the destinations that have not had it.
    pub(super) fn unfinished(&self, mut take: impl FnMut(Flags, &TraceEvent<'_>)) {
        for span in &self.open {
            if let Some(decoded) = span.decode() {
                take(span.waiting, &decoded.event());
            }
        }
    }

    /// Times rise strictly, which keeps spans nested despite rounding and resynchronising.
    #[inline]
    fn time_of(&mut self, ticks: u64, clock: &TickConverter) -> u64 {
        self.last_time = clock.nanos(ticks).max(self.last_time + 1);
        self.last_time
    }

    fn handle(&mut self, header: Header, ticks: u64, body: &[u64], context: &mut AssemblyContext) {
        match header.kind() {
            Kind::OpenSite | Kind::OpenPacked => {
                let start = self.time_of(ticks, &context.clock);
                self.open_site(header, start, body, context);
            }
            Kind::Close if body.is_empty() => {
                let end = self.time_of(ticks, &context.clock);
                self.close(header, |_| end, &[], &mut context.destinations);
            }
            Kind::CloseAfter => {
                self.close(
                    header,
                    |start| start.saturating_add(ticks),
                    &[],
                    &mut context.destinations,
                );
            }
            _ => self.handle_body(header, ticks, body, context),
        }
    }

    fn open_site(
        &mut self,
        header: Header,
        start: u64,
        body: &[u64],
        context: &mut AssemblyContext,
    ) {
        let Some(begins) = begins_of(header, body, &context.sites) else { return };
        let (serial, thread, mut values) = (header.serial(), self.thread, Vec::new());
        packed::append_bytes(body, &mut values);
        let (waiting, streamed) = context.destinations.begin(header.destinations(), |stream| {
            let run = stream.run_of(thread);
            run.edges.push(Edge { time: start, begins: Some(begins) });
            run.packed.extend_from_slice(&values);
        });
        let content = Content::Site(begins.site, values);
        self.open.push(OpenSpan { serial, thread, start, waiting, streamed, content });
    }

    fn handle_body(
        &mut self,
        header: Header,
        ticks: u64,
        body: &[u64],
        context: &mut AssemblyContext,
    ) {
        let destinations = &mut context.destinations;
        let bytes = body.iter().map(|word| word.to_ne_bytes()).collect::<Vec<_>>().into_flattened();
        let Some(decoded) = codec::decode(&bytes) else { return };
        let thread = decoded.head.thread.unwrap_or(self.thread);
        let time = decoded.head.time_nanos.unwrap_or_else(|| self.time_of(ticks, &context.clock));
        let event = decoded.event().thread(thread).time_nanos(time);
        match header.kind() {
            Kind::Open => {
                let begin = TraceEvent { phase: Phase::Begin, ..event };
                let (waiting, streamed) = destinations.begin(header.destinations(), |stream| {
                    stream.with_sink(|sink| sink.write(&begin))
                });
                let (serial, start, content) = (header.serial(), time, Content::Encoded(bytes));
                self.open.push(OpenSpan { serial, thread, start, waiting, streamed, content });
            }
            Kind::Close => self.close(header, |_| time, event.args, destinations),
            _ if decoded.head.thread.is_some() => {
                context.relayed.hold(ticks, time, header.destinations(), bytes);
            }
            _ => destinations.add(header.destinations(), &event),
        }
    }

    fn close(
        &mut self,
        header: Header,
        end_from_start: impl FnOnce(u64) -> u64,
        args: &[Arg<'_>],
        destinations: &mut Destinations,
    ) {
        let is_closed = |span: &OpenSpan| span.serial == header.serial();
        let Some(index) = self.open.iter().rposition(is_closed) else { return };
        let span = &self.open[index];
        let end_time = end_from_start(span.start).max(span.start);
        if span.streamed
            && let Some(stream) = destinations.stream()
        {
            let end = Edge { time: end_time, begins: None };
            match args {
                [] => stream.run_of(span.thread).edges.push(end),
                _ => stream.with_sink(|sink| sink.write(&end.event(span.thread).args(args))),
            }
        }
        if !span.waiting.is_empty() {
            span.deliver_whole(end_time, args, destinations);
        }
        self.open.remove(index);
    }
}

/// The first record's header, time word and body, and the words after it.
#[inline]
fn split_record(words: &[u64]) -> Option<(Header, u64, &[u64], &[u64])> {
    let (&[header, ticks], rest) = words.split_first_chunk::<HEAD_WORDS>()?;
    let (body, after) = rest.split_at_checked(Header(header).body_words())?;
    Some((Header(header), ticks, body, after))
}

#[inline]
fn begins_of(header: Header, body: &[u64], sites: &[&'static Site]) -> Option<SpanStart> {
    let id = packed::site_of(body).unwrap_or(SiteId(header.payload() as u32));
    Some(SpanStart { id, site: sites.get(id.0 as usize)?, packed_bytes: size_of_val(body) as u32 })
}

impl OpenSpan {
    fn decode(&self) -> Option<Decoded<'_>> {
        let Decoded { head, args } = match &self.content {
            Content::Encoded(bytes) => codec::decode(bytes)?,
            Content::Site(site, values) => Decoded {
                head: site.event(Phase::Complete),
                args: site.args(packed::unpack(values)),
            },
            Content::Streamed => return None,
        };
        let head = TraceEvent { phase: Phase::Complete, ..head };
        Some(Decoded { head: head.thread(self.thread).time_nanos(self.start), args })
    }

    fn deliver_whole(&self, end_time: u64, args: &[Arg<'_>], destinations: &mut Destinations) {
        if let Some(mut decoded) = self.decode() {
            decoded.args.extend_from_slice(args);
            let event = decoded.event().duration_nanos(end_time - self.start);
            destinations.add_whole(self.waiting, &event);
        }
    }
}
