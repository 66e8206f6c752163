//! Logs as people really have them, and files that are none.

use std::fs::{self, File};
use std::io::Write;

use serde_json::{Value, json};

use crate::support::*;

fn make_log(project: &Project, flags: &[&str]) -> Vec<u8> {
    let mut node = project.command("node");
    node.args(flags).args([
        "--no-logfile-per-isolate",
        "--logfile=v8.log",
        &program("two-sites.js"),
        "150",
    ]);
    succeed(&mut node);
    fs::read(project.path("v8.log")).unwrap()
}

fn report_of(project: &Project, log: &[u8]) -> Value {
    project.write("v8.log", log);
    project.report(&["v8.log"])
}

fn with_crlf(text: &[u8]) -> Vec<u8> {
    text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
}

#[test]
fn packing_and_line_ends_change_nothing() {
    let project = Project::any();
    let log = make_log(&project, &["--prof", "--log-ic"]);
    let clean = report_of(&project, &log);
    assert!(number(&clean["ticks"]["total"]) > 0);

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&log).unwrap();
    let variants = [
        gzip.finish().unwrap(),
        zstd::encode_all(&log[..], 1).unwrap(),
        with_crlf(&log),
        [b"\xef\xbb\xbf", &log[..]].concat(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        assert!(report_of(&project, variant) == clean, "variant {index}");
    }
    let piped = succeed(
        project
            .jitscope(&["report", "--json", "-"])
            .stdin(File::open(project.path("v8.log")).unwrap()),
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&piped.stdout).unwrap()["functions"],
        clean["functions"]
    );
}

#[test]
fn a_recording_reads_the_same_elsewhere_with_crlf_and_without_its_node() {
    let project = Project::any();
    let before = project.record(&["node", &program("two-sites.js")]);
    for file in project.recorded("") {
        let text = String::from_utf8(with_crlf(&fs::read(&file).unwrap())).unwrap();
        // Of the same length, as the samples refer to places in the log.
        project.write(
            &format!("moved/{}", file.file_name().unwrap().display()),
            text.replace("/node24/", "/gone24/"),
        );
    }
    let after = project.report(&["moved"]);
    let [before_text, after_text] = [&before, &after].map(|report| report.to_string());
    assert!(after_text == before_text.replace("/node24/", "/gone24/"));
    assert!(rows(&after["functions"]).iter().any(|row| row["kind"] == "native"));
}

#[test]
fn damage_is_skipped_and_counted() {
    let project = Project::any();
    let log = make_log(&project, &["--prof", "--log-ic"]);
    let last_tick = log.windows(6).rposition(|bytes| bytes == b"\ntick,").unwrap() + 1;
    let (head, tail) = log.split_at(last_tick);
    let ticks = number(&report_of(&project, &log)["ticks"]["total"]);
    for (damaged, reason, ticks_lost) in [
        ([head, &tail[..12]].concat(), "cut-off", 1),
        ([head, &[0; 5000], tail].concat(), "NUL", 0),
        ([head, b"novelty,1,2\n", tail].concat(), "novelty", 0),
        ([head, b"tick,zebra\n", tail].concat(), "broken", 0),
    ] {
        let report = report_of(&project, &damaged);
        let skipped = report["records"]["skipped"].as_object().unwrap();
        assert!(
            skipped.len() == 1
                && skipped.iter().all(|(why, count)| why.contains(reason) && count == 1),
            "{skipped:?}"
        );
        assert_eq!(report["ticks"]["total"], ticks - ticks_lost);
        assert!(project.show(&["report", "v8.log"]).contains("Skipped 1 of"));
    }
}

#[test]
fn a_log_without_some_flag_says_which() {
    let project = Project::any();
    make_log(&project, &["--log-code"]);
    for (command, flag) in [("report", "--prof"), ("ics", "--log-ic"), ("deopts", "--log-deopt")] {
        assert!(project.show(&[command, "v8.log"]).contains(flag), "{command}");
    }
    make_log(&project, &["--log-ic"]);
    let ics = project.show(&["ics", "v8.log"]);
    assert!(ics.contains("--log-maps") && ics.contains("Not ranked by time"), "{ics}");
}

#[test]
fn what_is_no_log_is_refused_in_one_line() {
    let project = Project::any();
    project.write("empty.log", "");
    project.write("notes.txt", "Dear diary,\n");
    project.write("folder/other.txt", "");
    project.write("newer/jitscope.json", json!({ "format": 999 }).to_string());
    for (input, cause) in [
        ("absent.log", "No such file"),
        ("empty.log", "is empty"),
        ("notes.txt", "V8 log"),
        (JITSCOPE, "V8 log"),
        ("folder", "recording"),
        ("newer", "999"),
    ] {
        let message = project.refusal(&["report", input]);
        assert!(message.contains(input) && message.contains(cause), "{message}");
    }
    assert!(project.refusal(&["report"]).contains("jitscope run"));
    assert!(
        project.refusal(&["report", "empty.log", "--from", "2", "--to", "1"]).contains("--from")
    );
}
