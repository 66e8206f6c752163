//! A summary as a file: JSON with one entry a line, so that changes to it can be reviewed.

use std::io::{self, Write};

use serde::Deserialize;
use serde_json::Value;

use crate::Summary;
use crate::summary::Timed;

/// The version of the format that this release writes, and the highest that it reads.
pub const VERSION: u32 = 1;
const VERSION_FIELD: &str = "jitscopeBaseline";
/// Entries below this share are left out. A change must be five times as much to be reported.
const MIN_SHARE_KEPT: f64 = 0.001;

/// Why a baseline cannot be read. The messages follow the file's name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ReadError {
    #[error("is a damaged baseline: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error(
        "is a baseline of format version {0}, and this jitscope reads up to {VERSION}: upgrade jitscope"
    )]
    TooNew(u32),
    #[error("is a baseline of no run")]
    Empty,
}

/// Reads what [`write`] wrote.
pub fn read(text: &str) -> Result<Summary, ReadError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        jitscope_baseline: u32,
    }

    // The version comes first, because a newer one may have changed any other field.
    match serde_json::from_str::<Version>(text)?.jitscope_baseline {
        ..=VERSION => Some(serde_json::from_str::<Summary>(text)?)
            .filter(|it| !it.runs.is_empty())
            .ok_or(ReadError::Empty),
        version => Err(ReadError::TooNew(version)),
    }
}

/// Writes a summary without its cheapest entries.
pub fn write(summary: &Summary, mut out: impl Write) -> io::Result<()> {
    let kept = |entries: &[Timed]| {
        let mut kept: Vec<_> = entries
            .iter()
            .filter(|it| summary.share(it.mean()) >= MIN_SHARE_KEPT)
            .cloned()
            .collect();
        kept.sort_by(|a, b| a.id.cmp(&b.id));
        kept
    };
    let small = Summary {
        functions: kept(&summary.functions),
        problems: kept(&summary.problems),
        ..summary.clone()
    };
    write!(out, "{{\n\"{VERSION_FIELD}\": {VERSION}")?;
    for (field, value) in serde_json::to_value(small)?.as_object().into_iter().flatten() {
        write!(out, ",\n\"{field}\": {}", in_lines(value, 2))?;
    }
    writeln!(out, "\n}}")
}

/// Gives a line to each item of a list, and to each member of objects down to `depth`.
fn in_lines(value: &Value, depth: usize) -> String {
    match value {
        Value::Array(items) => {
            format!("[\n{}\n]", Vec::from_iter(items.iter().map(Value::to_string)).join(",\n"))
        }
        Value::Object(members) if depth > 0 => {
            let line = |(name, value): (&String, _)| {
                format!("{}: {}", Value::from(&**name), in_lines(value, depth - 1))
            };
            format!("{{\n{}\n}}", Vec::from_iter(members.iter().map(line)).join(",\n"))
        }
        other => other.to_string(),
    }
}
