//! Events in, a readable dump out.
//!
//! Each file in `cases/` is a log, a line of dashes, and what the analysis makes of it. In the log,
//! `#` starts a comment and `30× ` repeats a line. `UPDATE=1` rewrites the dumps, to be reviewed.

use std::fmt::Write;
use std::io::Cursor;
use std::{env, fs};

use jitscope_analysis::*;

const DIVIDER: &str = "--------\n";

#[test]
fn each_case_gives_its_dump() {
    let files: Vec<_> =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap().collect();
    assert!(!files.is_empty());
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (log, expected) = text.split_once(DIVIDER).unwrap();
        let found = dump(&analyse(log)).unwrap();
        match env::var_os("UPDATE") {
            Some(_) => fs::write(&path, [log, DIVIDER, &found].concat()).unwrap(),
            None => assert!(found == expected, "{} gives:\n{found}", path.display()),
        }
    }
}

fn analyse(log: &str) -> Analysis {
    let expand = |line: &str| {
        let (count, line) = line.split_once("× ").unwrap_or(("1", line));
        format!("{line}\n").repeat(count.parse().unwrap())
    };
    let log: String =
        log.lines().filter(|it| !it.is_empty() && !it.starts_with('#')).map(expand).collect();
    let mut analyzer = Analyzer::new(TimeRange::default(), jitscope_v8::knowledge_of);
    let records = jitscope_v8log::read(Cursor::new(log), |event| analyzer.handle(event)).unwrap();
    assert!(records.skipped.is_empty(), "{records:?}");
    analyzer.finish()
}

fn dump(analysis: &Analysis) -> Result<String, std::fmt::Error> {
    let (mut out, program) = (String::new(), &analysis.program);
    let at = |place: Place| {
        let script = program.script_of(place.function).map_or("", |script| &script.name);
        format!("{} {script}:{}:{}", program[place.function].name, place.line, place.column)
    };
    let maybe = |label: &str, place: Option<Place>| {
        place.map_or(String::new(), |it| format!(", {label} {}", at(it)))
    };
    for cause in &analysis.causes {
        writeln!(out, "cause {}: {}", cause.diagnosis.unwrap_or("unknown"), cause.ticks)?;
    }
    for owner in &analysis.owners {
        writeln!(out, "owner {}: {}", program[owner.key].name, owner.self_ticks)?;
    }
    for site in &analysis.ics {
        let diagnosis = site.diagnosis.as_ref().map_or("no diagnosis", Diagnosis::name);
        let (state, place) = (site.state.as_str(), maybe("at", site.place));
        writeln!(
            out,
            "site {} {}: {}, {state}, {diagnosis}{place}",
            site.kind, site.key, site.ticks
        )?;
        for shape in site.shapes.iter().filter(|shape| shape.known) {
            let names: Vec<_> = shape.properties.iter().map(|property| &*property.name).collect();
            let (built, changed) =
                (maybe("built at", shape.created_at), maybe("dictionary at", shape.dictionary_at));
            writeln!(out, "  shape {{{}}}{built}{changed}", names.join(", "))?;
        }
    }
    for site in &analysis.deopts {
        let (place, change) = (maybe("at", site.place), maybe("changed at", site.changed_at));
        writeln!(out, "deopt {:?} ×{}: {}{place}{change}", site.class(), site.count, site.ticks)?;
    }
    for finding in &analysis.findings {
        let what = match finding.subject {
            Subject::Expense(index) => {
                let Expense { cause, kind, detail, fix, .. } = &analysis.expenses[index];
                let fix = if fix.is_some() { "with" } else { "without" };
                format!(
                    "{} \"{}\", {fix} a fix",
                    kind.as_str(),
                    cause.title_with(detail.as_deref())
                )
            }
            other => format!("{other:?}"),
        };
        writeln!(out, "finding {what}: {:.0}%", finding.share * 100.0)?;
        for FindingPlace { place, precision, ticks, waited, called_from, .. } in &finding.places {
            let call = maybe("called from", *called_from);
            writeln!(out, "  {}: {ticks} and {waited:?}, {precision:?}{call}", at(*place))?;
        }
    }
    for stall in &analysis.event_loops.stalls {
        let cause = stall.verdict.as_ref().map_or("no cause", |it| it.cause.name);
        let (place, package) = (maybe("at", stall.place), &stall.package);
        writeln!(out, "stall {:?}: {cause}, in {package:?}{place}", stall.duration)?;
    }
    Ok(out)
}
