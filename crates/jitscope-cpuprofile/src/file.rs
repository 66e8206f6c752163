//! The JSON of the DevTools protocol's `Profiler.Profile`. Lists are filled item by item, so a file
//! that is cut short keeps what it has.

use std::fmt;
use std::io::{BufReader, ErrorKind, Read};

use jitscope::reading::MAX_JSON_BYTES;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::ReadError;

/// The items of one list may take this much, which is 4 million nodes or 18 hours of samples.
const MAX_LIST_BYTES: usize = MAX_JSON_BYTES as usize;

#[derive(Default)]
pub(crate) struct File {
    pub nodes: Vec<Node>,
    pub samples: Vec<i64>,
    /// These are in microseconds.
    pub time_deltas: Vec<f64>,
    pub start_time: f64,
    pub end_time: f64,
    /// From the start of the run to `start_time`.
    pub offset: f64,
    /// The line of each sample, or 0. Only a trace gives them.
    pub lines: Vec<i32>,
    pub cut_short: bool,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Node {
    pub id: i64,
    pub call_frame: CallFrame,
    pub hit_count: u32,
    pub children: Vec<i64>,
    /// Chrome's traces give this in place of `children`.
    pub parent: Option<i64>,
    pub position_ticks: Vec<LineTicks>,
}

#[derive(Deserialize, Default, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct CallFrame {
    pub function_name: String,
    pub url: String,
    /// Lines and columns count from 0, and -1 means unknown.
    pub line_number: Option<i32>,
    pub column_number: Option<i32>,
}

#[derive(Deserialize)]
pub(crate) struct LineTicks {
    /// This counts from 1.
    pub line: i32,
    pub ticks: u32,
}

struct Append<'v, T>(&'v mut Vec<T>);

impl File {
    pub fn read(input: impl Read) -> Result<Self, ReadError> {
        let mut file = Self::default();
        let mut input = input.take(MAX_JSON_BYTES);
        let outcome = serde_json::Deserializer::from_reader(BufReader::new(&mut input))
            .deserialize_map(&mut file);
        match outcome {
            Ok(()) => {}
            Err(_) if input.limit() == 0 => return Err(ReadError::TooLong),
            Err(error)
                if error.is_eof() || error.io_error_kind() == Some(ErrorKind::UnexpectedEof) =>
            {
                file.cut_short = true;
                // The last number may have lost digits.
                file.time_deltas.pop();
            }
            Err(error) if error.is_io() => return Err(ReadError::Io(error.into())),
            Err(error) => return Err(ReadError::Damaged(error)),
        }
        Ok(file)
    }
}

impl<'de> Visitor<'de> for &mut File {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a profile")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "nodes" => map.next_value_seed(Append(&mut self.nodes))?,
                "samples" => map.next_value_seed(Append(&mut self.samples))?,
                "timeDeltas" => map.next_value_seed(Append(&mut self.time_deltas))?,
                "startTime" => self.start_time = map.next_value()?,
                "endTime" => self.end_time = map.next_value()?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Append<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Append<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<(), S::Error> {
        while let Some(item) = list.next_element()? {
            let limit = MAX_LIST_BYTES / size_of::<T>();
            if self.0.len() == limit {
                return Err(Error::custom(format!("a list is past the limit of {limit} items")));
            }
            self.0.push(item);
        }
        Ok(())
    }
}
