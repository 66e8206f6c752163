//! One event, as JSON has it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use jitscope::trace::{Phase, Scope, Thread, TraceEvent, Value};
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::value::JsonValue;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct JsonEvent<'a> {
    ph: Option<char>,
    #[serde(borrow)]
    cat: Cow<'a, str>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pid: Id,
    tid: Id,
    ts: f64,
    tts: Option<IgnoredAny>,
    dur: Option<f64>,
    id: Option<Id>,
    id2: ScopedId,
    bind_id: Option<Id>,
    flow_in: bool,
    flow_out: bool,
    bp: Option<char>,
    s: Option<char>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

/// A number, or a string that stands for one.
#[derive(Clone, Copy, Default)]
struct Id(u64);

#[derive(Default, Deserialize)]
struct ScopedId {
    local: Option<Id>,
    global: Option<Id>,
}

impl<'a> JsonEvent<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(text).ok().filter(|event: &Self| event.ph.is_some())
    }

    pub fn thread(&self) -> Thread {
        Thread::new(self.pid.0 as u32, self.tid.0 as u32)
    }

    pub fn id(&self) -> Option<u64> {
        self.id.or(self.id2.local).or(self.id2.global).map(|id| id.0)
    }

    pub fn time_nanos(&self) -> u64 {
        nanos(self.ts)
    }

    pub fn is_metadata(&self) -> bool {
        self.ph == Some(Phase::Metadata.letter())
    }

    /// V8 gives every event the thread's CPU time, and jitscope gives it to none.
    pub fn is_by_v8(&self) -> bool {
        self.tts.is_some()
    }

    pub fn args<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.args.map_or("{}", RawValue::get)).ok()
    }

    /// Gives nothing if the arguments cannot be read.
    pub fn with_trace_event<R>(&self, take: impl FnOnce(&TraceEvent<'_>) -> R) -> Option<R> {
        let JsonValue(Value::Dict(args)) = self.args()? else { return None };
        let phase = Phase::from_letter(self.ph?);
        // V8 gives 0 for work that no job posted.
        let bind_id = self.bind_id.map(|id| id.0).filter(|&id| id != 0);
        let event = TraceEvent::new(phase, &self.cat, &self.name)
            .args(&args)
            .thread(self.thread())
            .time_nanos(self.time_nanos())
            .duration_nanos(self.dur.filter(|_| phase == Phase::Complete).map(nanos))
            .id(self.id())
            .bind_id(bind_id)
            .flow_in(self.flow_in && bind_id.is_some())
            .flow_out(self.flow_out && bind_id.is_some())
            .binds_to_next(phase == Phase::FlowEnd && self.bp != Some('e'))
            .scope(match self.s {
                Some('p') => Scope::Process,
                Some('g') => Scope::Global,
                _ => Scope::Thread,
            });
        Some(take(&event))
    }
}

/// The number in a text such as `0x1f`. Any other text gets a number of its own.
pub(crate) fn number_for(text: &str) -> u64 {
    let number = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    };
    number.unwrap_or_else(|_| FxBuildHasher.hash_one(text))
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match JsonValue::deserialize(deserializer)?.0 {
            Value::Uint(number) => Ok(Self(number)),
            Value::Int(number) => Ok(Self(number.cast_unsigned())),
            Value::Str(text) => Ok(Self(number_for(&text))),
            _ => Err(serde::de::Error::custom("an id is an integer or a string")),
        }
    }
}

/// The fraction is converted apart, since the product of a large time would be rounded.
fn nanos(micros: f64) -> u64 {
    (micros as u64).saturating_mul(1000).saturating_add((micros.fract() * 1000.0).round() as u64)
}
