//! A `.cpuprofile` as the input of a report.

use anyhow::{Result, anyhow};
use jitscope_analysis::Analyzer;
use jitscope_report::{Input, Skipped};

use crate::content::Text;

pub fn analyse(text: Text, name: &str, analyzer: &mut Analyzer, input: &mut Input) -> Result<()> {
    let tally = jitscope_cpuprofile::read(text, |event| analyzer.handle(event))
        .map_err(|error| anyhow!("{name} {error}"))?;
    input.records += tally.samples;
    if tally.without_node > 0 {
        let first = || Skipped { count: 0, first: name.into() };
        input.skipped.entry("sample of no node".into()).or_insert_with(first).count +=
            tally.without_node;
    }
    input.note("A .cpuprofile has no inline caches, deopts, tiers or source text. `jitscope run` records them.");
    if tally.cut_short {
        input.note(&format!("{name} is cut short. What it has was read."));
    }
    if tally.untimed {
        input.note(&format!(
            "{name} lacks its list of samples, so their order and times are made up."
        ));
    }
    Ok(())
}
