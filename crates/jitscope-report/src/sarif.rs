//! The findings as [SARIF 2.1.0], which editors and code scanning read.
//!
//! [SARIF 2.1.0]: https://docs.oasis-open.org/sarif/sarif/v2.1.0/sarif-v2.1.0.html

use std::io::{self, Write};

use indexmap::IndexMap;
use jitscope_analysis::{Finding, Origin, Place, script_path};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::Report;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// The name for the folder that the command ran in.
const ROOT: &str = "SRCROOT";
/// A finding with less of the run is only a note.
const WARNING_SHARE: f64 = 0.05;
/// GitHub shows no more than this.
const MOST_RELATED: usize = 100;
const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b'@');

/// Writes one run with a result for each finding.
pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let mut rules = IndexMap::new();
    let results: Vec<_> = report.findings().map(|it| report.sarif_result(it, &mut rules)).collect();
    let notes = report.caveats().into_iter().map(|note| json!({"message": message(&note)}));
    let mut run = json!({
        "tool": {"driver": {
            "name": "jitscope",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(rules.into_values()),
        }},
        "invocations": [{
            "executionSuccessful": report.input.gaps.is_empty(),
            "toolExecutionNotifications": Vec::from_iter(notes),
        }],
        "columnKind": "utf16CodeUnits",
        "results": results,
    });
    if let Some(root) = report.root_folder() {
        run["originalUriBaseIds"] = json!({ROOT: {"uri": file_url(&root)}});
    }
    serde_json::to_writer_pretty(
        &mut out,
        &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}),
    )?;
    writeln!(out)
}

impl Report {
    fn sarif_result(&self, finding: &Finding, rules: &mut IndexMap<&'static str, Value>) -> Value {
        let (kind, diagnosis, _) = self.classify(finding);
        let (id, explained) = (diagnosis.unwrap_or(kind), self.explain_finding(finding));
        let rule = rules.entry(id);
        let rule_index = rule.index();
        rule.or_insert_with(|| {
            let total = self.analysis.causes.iter().find(|it| diagnosis.is_some() && it.diagnosis == diagnosis);
            let title = total.map_or(id, |it| &it.title);
            json!({"id": id, "shortDescription": message(title), "properties": {"tags": ["performance"]}})
        });

        let mut places: Vec<_> = (finding.places.iter())
            .map(|it| (it.place, format!("{} of the run is spent here.", self.percent(it.ticks))))
            .collect();
        let mut text = format!("{:.1}% of the run: {}", 100.0 * finding.share, explained.title);
        // A package's files are not in the repository, so nobody would see a result there.
        if let Some(first) = finding.places.first()
            && let Origin::Package(package) = self.analysis.program.origin_of(first.place.function)
        {
            text += &format!(", in {package} at {}", self.place_name(first.place));
            places.splice(
                ..0,
                first.called_from.map(|call| (call, "Your code gets there from here.".into())),
            );
        }
        let text = [Some(text + "."), explained.explanation()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        let mut locations = (places.iter().take(1 + MOST_RELATED))
            .filter_map(|(place, words)| Some((self.sarif_location(*place)?, words)));
        let first = locations.next().map(|(location, _)| location);
        let related = locations.zip(1..).map(|((mut location, words), id)| {
            (location["id"], location["message"]) = (json!(id), message(words));
            location
        });
        json!({
            "ruleId": id,
            "ruleIndex": rule_index,
            "level": if finding.share >= WARNING_SHARE { "warning" } else { "note" },
            "rank": (100.0 * finding.share).min(100.0),
            "message": message(&text),
            "locations": Vec::from_iter(first),
            "relatedLocations": Vec::from_iter(related),
            "properties": {"kind": kind, "ticks": finding.ticks, "share": finding.share},
        })
    }

    fn sarif_location(&self, Place { function, line, column }: Place) -> Option<Value> {
        let name = &self.analysis.program.script_of(function)?.name;
        let file = self.file_of(name);
        let below_root = || script_path::below(file.as_ref()?, self.input.cwd.as_ref()?);
        let artifact = match (below_root(), &file) {
            (Some(path), _) => json!({"uri": encoded(&path), "uriBaseId": ROOT}),
            (None, Some(path)) => json!({"uri": file_url(path)}),
            (None, None) => json!({"uri": encoded(name)}),
        };
        let mut physical = json!({"artifactLocation": artifact});
        for (field, value) in [("startLine", line), ("startColumn", column)] {
            if line > 0 && value > 0 {
                physical["region"][field] = json!(value);
            }
        }
        let logical = json!({"name": self.function_name(function), "kind": "function"});
        Some(json!({"physicalLocation": physical, "logicalLocations": [logical]}))
    }
}

/// Braces would be read as placeholders, and square brackets as links.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")})
}

fn encoded(path: &str) -> String {
    utf8_percent_encode(path, NOT_IN_A_PATH).to_string()
}

fn file_url(path: &str) -> String {
    match path.split_once(":/").filter(|_| !path.starts_with('/')) {
        Some((drive, rest)) => format!("file:///{drive}:/{}", encoded(rest)),
        None => format!("file://{}", encoded(path)),
    }
}
