//! The JSON report's fields, which `docs/json.md` describes. Programs rely on them: add, but never
//! rename or remove. They are kept apart from the analysis's types so that those can change.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

pub use super::location::{Location, Position};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    pub schema: u32,
    pub complete: bool,
    pub gaps: &'a [String],
    pub title: &'a str,
    pub wall_ms: Option<f64>,
    pub isolates: Vec<Isolate<'a>>,
    pub records: Records<'a>,
    pub notes: Vec<String>,
    pub ticks: Ticks,
    pub findings: Vec<Finding<'a>>,
    pub causes: Vec<Cause<'a>>,
    pub functions: Vec<Function<'a>>,
    pub scripts: Vec<Script<'a>>,
    pub packages: Vec<Package<'a>>,
    pub ics: Vec<Ic<'a>>,
    pub deopts: Vec<Deopt<'a>>,
    pub unoptimizable: Vec<Unoptimizable<'a>>,
    #[serde(flatten)]
    pub host: super::host::Host<'a>,
    pub types: Vec<crate::types::json::Function<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<Vec<TreeNode<'a>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Isolate<'a> {
    pub pid: Option<u32>,
    pub thread: Option<u32>,
    pub name: Option<&'a str>,
    pub v8_version: &'a str,
    pub engine: Option<String>,
    pub start_ms: f64,
    pub duration_ms: f64,
    pub waited_ms: f64,
    pub interval_ms: Option<f64>,
    pub ticks: u64,
    pub start_up_ms: Option<f64>,
}

#[derive(Serialize)]
pub struct Records<'a> {
    pub total: u64,
    pub skipped: BTreeMap<&'a str, u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ticks {
    pub total: u64,
    pub unresolved: u64,
    pub without_symbol: u64,
    pub lost: u64,
    pub by_state: BTreeMap<Cow<'static, str>, u64>,
    pub by_activity: BTreeMap<&'static str, u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding<'a> {
    pub kind: &'static str,
    pub title: String,
    #[serde(flatten)]
    pub location: Location<'a>,
    pub ticks: u64,
    pub share: f64,
    pub diagnosis: Option<&'static str>,
    pub explanation: Option<String>,
    pub fix: Option<String>,
    pub storm: Option<&'static str>,
    pub waited_ms: f64,
    pub allocated_bytes: Option<u64>,
    pub survived_bytes: Option<u64>,
    #[serde(flatten)]
    pub details: PlaceDetails<'a>,
    pub places: Vec<FindingPlace<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingPlace<'a> {
    #[serde(flatten)]
    pub location: Location<'a>,
    pub ticks: u64,
    pub waited_ms: f64,
    #[serde(flatten)]
    pub details: PlaceDetails<'a>,
}

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct PlaceDetails<'a> {
    pub precision: &'static str,
    pub called_from: Option<Location<'a>>,
    pub generated: Option<Position<'a>>,
}

#[derive(Serialize)]
pub struct Cause<'a> {
    pub diagnosis: Option<&'static str>,
    pub title: &'a str,
    pub ticks: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub self_ticks: u64,
    pub total_ticks: u64,
}

#[derive(Serialize)]
pub struct Function<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub position: Position<'a>,
    #[serde(flatten)]
    pub cost: Cost,
    pub kind: &'static str,
    pub library: Option<&'a str>,
    pub tiers: BTreeMap<&'static str, u64>,
    pub lines: Vec<Line>,
}

#[derive(Serialize)]
pub struct Line {
    pub line: Option<u32>,
    pub ticks: u64,
}

#[derive(Serialize)]
pub struct Script<'a> {
    pub script: Option<&'a str>,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Serialize)]
pub struct Package<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ic<'a> {
    pub r#type: &'a str,
    pub key: &'a str,
    pub keys: &'a [Box<str>],
    #[serde(flatten)]
    pub location: Location<'a>,
    pub within: Option<Location<'a>>,
    pub state: &'static str,
    pub misses: u64,
    pub ticks: u64,
    pub precision: &'static str,
    pub history: Vec<StateChange>,
    pub slow_reason: Option<&'a str>,
    pub shape_count: usize,
    pub shapes: Vec<Shape<'a>>,
    pub diagnosis: Option<&'static str>,
    pub fix: Option<&'static str>,
    pub explanation: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StateChange {
    pub from: &'static str,
    pub to: &'static str,
    pub first_ms: f64,
    pub count: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape<'a> {
    pub r#type: String,
    pub properties: Vec<&'a str>,
    pub created_at: Position<'a>,
    pub constructor: Option<&'a str>,
    pub dictionary: bool,
    pub elements_kind: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Deopt<'a> {
    #[serde(flatten)]
    pub location: Location<'a>,
    pub kind: &'a str,
    pub reason: &'a str,
    pub count: u64,
    pub class: &'static str,
    pub repeats: u32,
    pub ticks: u64,
    pub first_ms: f64,
    pub last_ms: f64,
    pub changed_at: Option<Location<'a>>,
    pub inlined_at: Vec<Location<'a>>,
}

#[derive(Serialize)]
pub struct Unoptimizable<'a> {
    #[serde(flatten)]
    pub location: Location<'a>,
    pub reason: &'a str,
    pub ticks: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeNode<'a> {
    pub depth: usize,
    #[serde(flatten)]
    pub location: Location<'a>,
    pub ticks: u64,
    pub ticks_ending_here: u64,
}
