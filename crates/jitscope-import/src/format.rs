//! Tells the format of an input by its content.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use jitscope::reading::MAX_JSON_BYTES;
use serde::Deserializer;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};

/// This leaves room for the line ends and indents before a trace's first event.
const SNIFFED_BYTES: usize = 256;

/// A file's text, with any compression and byte order mark undone.
pub(crate) type Text = Box<dyn Read + Send>;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A V8 log. Whatever is no JSON is taken for one.
    Log,
    /// Trace events. Any JSON of no other format is taken for them.
    Trace,
    /// A `.cpuprofile`.
    CpuProfile,
    /// What `perf record` wrote.
    Perf,
    /// What `jitscope check --save-baseline` wrote.
    Baseline,
}

/// Keeps what is read, so that it can be read again: a pipe cannot be rewound.
struct Lookahead<'t> {
    text: &'t mut Text,
    seen: Vec<u8>,
    failure: Option<io::Error>,
}

/// Gives a failure that a look ahead met to the reader that comes after it.
struct Failing(Option<io::Error>);

/// Reads the keys of a JSON object until one tells its format.
struct TellingKey<'f>(&'f mut Format);

impl Format {
    /// The format of a regular file. A pipe has none, since it can be read only once.
    pub fn of_file(path: &Path) -> Option<Self> {
        let file = path.is_file().then(|| File::open(path))?;
        Some(Self::of(&mut file.and_then(jitscope_v8log::decode).ok()?))
    }

    pub(crate) fn of(text: &mut Text) -> Self {
        look_ahead(text, |text| {
            let mut text = BufReader::new(text.take(MAX_JSON_BYTES));
            let mut start = Vec::new();
            let _ = text.by_ref().take(SNIFFED_BYTES as u64).read_to_end(&mut start);
            let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
            match (marks.next(), marks.next()) {
                _ if jitscope_perfdata::is_perf_data(&start) => Self::Perf,
                (Some(b'{'), Some(b'"')) => Self::of_object(start.chain(text)),
                // V8 also prints text such as `[bailout (kind: …`.
                (Some(b'['), Some(b'{' | b']')) => Self::Trace,
                _ => Self::Log,
            }
        })
    }

    fn of_object(json: impl BufRead) -> Self {
        let mut format = Self::Trace;
        // Any damage is for the format's own reader to describe.
        let _ =
            serde_json::Deserializer::from_reader(json).deserialize_map(TellingKey(&mut format));
        format
    }
}

/// Lets `look` read the start of `text`, and then puts that back.
pub(crate) fn look_ahead<T>(text: &mut Text, look: impl FnOnce(&mut dyn Read) -> T) -> T {
    let mut ahead = Lookahead { text, seen: Vec::new(), failure: None };
    let found = look(&mut ahead);
    let start = Cursor::new(ahead.seen).chain(Failing(ahead.failure));
    let rest = std::mem::replace(text, Box::new(io::empty()));
    *text = Box::new(start.chain(rest));
    found
}

impl Read for Lookahead<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.failure.is_some() {
            return Ok(0);
        }
        let count = self.text.read(buffer).unwrap_or_else(|error| {
            self.failure = Some(error);
            0
        });
        self.seen.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

impl<'de> Visitor<'de> for TellingKey<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            *self.0 = match &*key {
                "traceEvents" => Format::Trace,
                "nodes" | "timeDeltas" => Format::CpuProfile,
                "jitscopeBaseline" => Format::Baseline,
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            return Err(Error::custom("no more needs to be read"));
        }
        Ok(())
    }
}
