//! A recording knows whether it is whole. If it is not, every report says so first, and `check`
//! refuses it.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

const WARNING: &str = "The recording is incomplete: ";
const COPY: &str = "copy";
/// It fails no run, so only a refusal keeps `check` from passing.
const LENIENT: &str = "[budget]\ncpu-time = '1h'\n";

/// Gives a file's new content, or `None` to remove it.
type Change = fn(&[u8]) -> Option<Vec<u8>>;

fn recorded() -> Project {
    let project = Project::any();
    project.write("jitscope.toml", LENIENT);
    for name in ["two-sites.js", "work.js"] {
        project.write(name, fs::read(program(name)).unwrap());
    }
    succeed(&mut project.run(&["--rate", "4000"], &["node", "two-sites.js", "300"]));
    project
}

/// Copies the recording, with a change to each file whose name ends so.
fn copy(project: &Project, is_sealed: bool, ending: &str, change: Change) {
    let _ = fs::remove_dir_all(project.path(COPY));
    for file in project.recorded("") {
        let (name, mut content) =
            (file.file_name().unwrap().display().to_string(), fs::read(&file).unwrap());
        if name == "jitscope.json" && !is_sealed {
            let mut manifest: Value = serde_json::from_slice(&content).unwrap();
            manifest.as_object_mut().unwrap().remove("lineCounts").unwrap();
            content = manifest.to_string().into();
        }
        if let Some(content) = if name.ends_with(ending) { change(&content) } else { Some(content) }
        {
            project.write(&format!("{COPY}/{name}"), content);
        }
    }
}

fn half_the_lines(text: &[u8]) -> Vec<u8> {
    let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    lines[..lines.len() / 2].concat()
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text).and_then(|()| packer.finish()).unwrap()
}

fn with_crlf(text: &[u8]) -> Option<Vec<u8>> {
    Some(text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]))
}

fn assert_whole(project: &Project, input: &str) -> Value {
    let report = project.report(&[input]);
    assert_eq!((&report["complete"], &report["gaps"]), (&json!(true), &json!([])));
    report
}

fn assert_check_refuses(project: &Project, input: &str, reason: &str) {
    let refusal = project.refusal(&["check", input]);
    assert!(refusal.contains(WARNING) && refusal.contains(reason), "{reason} in {refusal}");
}

#[test]
fn check_refuses_each_kind_of_damage_with_and_without_a_seal() {
    let project = recorded();
    let cases: [(&str, Change, [&str; 2]); 9] = [
        (
            ".samples",
            |it| Some(half_the_lines(it)),
            ["samples has only", "has lost its last samples"],
        ),
        (".samples", |_| None, ["samples is missing", "its samples file is missing"]),
        (".samples", |_| Some(Vec::new()), ["samples has only 0 of", "has lost its last samples"]),
        (".log", |it| Some(half_the_lines(it)), ["log has only", "is shorter than it was"]),
        (".log", |it| Some(it[..it.len() - 3].into()), ["log has only", "in the middle of a line"]),
        (".log", |_| None, ["v8.log is missing"; 2]),
        (".log", |_| Some(Vec::new()), ["v8.log is empty"; 2]),
        (".log", |it| Some(gzip(it)).map(|it| it[..it.len() - 500].into()), ["is cut short ("; 2]),
        (
            ".samples",
            |it| Some([it, b"tick,zebra\n\0\0\n%\n"].concat()),
            ["has 3 damaged lines"; 2],
        ),
    ];
    for (ending, change, reasons) in cases {
        for (is_sealed, reason) in [true, false].into_iter().zip(reasons) {
            copy(&project, is_sealed, ending, change);
            assert_check_refuses(&project, COPY, reason);
        }
    }
    for is_sealed in [true, false] {
        copy(&project, is_sealed, "", with_crlf);
        assert_eq!(project.show(&["check", COPY]), "Passed.\n");
    }
    project.write("copy/notes.txt", "The disk was nearly full after 2.0 s.\n");
    assert_check_refuses(&project, COPY, "the disk was nearly full");
}

#[test]
fn every_report_starts_with_the_warning() {
    let project = recorded();
    copy(&project, true, ".samples", |text| Some(half_the_lines(text)));
    for command in [
        "report copy",
        "report copy --view lines",
        "ics copy",
        "deopts copy",
        "diff recording copy",
        "diff copy recording",
    ] {
        let shown = project.show(&Vec::from_iter(command.split(' ')));
        assert!(shown.starts_with(WARNING) && shown.matches(WARNING).count() == 1, "{shown}");
    }
    let markdown = project.show(&["diff", RECORDING, COPY, "--markdown"]);
    assert!(markdown.lines().nth(2).unwrap().contains(WARNING), "{markdown}");
    for command in [&["report", COPY, "--json"][..], &["diff", RECORDING, COPY, "--json"]] {
        let report: Value = serde_json::from_str(&project.show(command)).unwrap();
        assert_eq!((&report["complete"], rows(&report["gaps"]).len()), (&json!(false), 1));
        assert!(report["notes"][0].as_str().unwrap().starts_with(WARNING));
    }
    for command in ["export copy --format folded -o -", "export copy --format perfetto -o -"] {
        let output = succeed(&mut project.jitscope(&Vec::from_iter(command.split(' '))));
        assert!(text(&output.stderr).starts_with(&format!("jitscope: {WARNING}")));
    }
    for args in [["--save-baseline", "base.json", COPY], ["--baseline", COPY, RECORDING]] {
        let refusal = project.refusal(&[&["check"], &args[..]].concat());
        assert!(refusal.contains("incomplete: in copy, "), "{refusal}");
    }
    assert!(!project.path("base.json").exists());

    copy(&project, true, ".samples", |_| None);
    assert!(!project.show(&["report", COPY]).contains("nothing was running"));
}

#[test]
fn a_log_that_ulimit_cut_while_it_was_written() {
    let project = Project::any();
    project.write("jitscope.toml", LENIENT);
    let node = format!("node {} 100", program("two-sites.js"));
    let run = format!("{JITSCOPE} run -o {RECORDING} --");
    // The addon is unpacked first, since it is larger than the limit.
    succeed(&mut project.run(&[], &["node", "-e", "0"]));
    for script in [
        format!("ulimit -f 2000; {run} {node}"),
        format!("{run} sh -c 'ulimit -f 2000; {node}'"),
        format!("{run} sh -c 'ulimit -f 2000; node -e \"process.kill(process.pid, 9)\"; true'"),
    ] {
        let said = succeed(project.command("sh").args(["-c", &script])).stderr;
        let mut lines =
            text(&said).lines().skip_while(|line| line.is_empty() || line.contains("Killed"));
        assert!(lines.next().unwrap().starts_with(WARNING), "{}", text(&said));
        assert_check_refuses(&project, RECORDING, "file size limit of 1.0 MB");
    }
    succeed(&mut project.run(&[], &["sh", "-c", "ulimit -f 200000; node -e 0"]));
    assert_whole(&project, RECORDING);
}

#[test]
fn a_killed_program_and_a_window_are_whole() {
    let project = Project::any();
    // Node's own `process.kill` would end the recording in good order.
    let kill = "require('child_process').execSync(`kill -9 ${process.pid}`)";
    let killed = format!("require({:?}); {kill}", program("two-sites.js"));
    project.run(&[], &["node", "-e", &killed, "", "100"]).output().unwrap();
    assert_whole(&project, RECORDING);
    // A kill can come in the middle of a line.
    copy(&project, true, ".log", |text| Some([text, b"script-source,9,a.js,func"].concat()));
    assert_whole(&project, COPY);

    let endless =
        "for (const end = Date.now() + 1200; Date.now() < end; ) new Function(`${Math.random()}`)";
    succeed(&mut project.run(&["--duration", "700ms"], &["node", "-e", endless]));
    let report = assert_whole(&project, RECORDING);
    assert!(project.path("recording/lengths.json").exists());
    copy(&project, true, "", with_crlf);
    assert_eq!(assert_whole(&project, COPY)["records"], report["records"]);
}

#[test]
fn a_long_line_that_is_still_being_written_is_left_out() {
    let project = Project::any();
    project.write("it/jitscope.json", r#"{"format":1,"startedAt":1}"#);
    let script = "x".repeat(200_000);
    project.write("it/v8.log", format!("tick,0x10,1,0,0x0,0\nscript-source,1,a.js,{script}"));
    assert_eq!(project.report(&["it"])["records"], json!({"total": 1, "skipped": {}}));
}

#[test]
fn a_loose_log_that_is_cut_or_damaged() {
    let project = Project::any();
    project.write("jitscope.toml", LENIENT);
    let log =
        format!("code-creation,Stub,2,1,0x1000,64,Add\n{}", "tick,0x1004,9,0,0x0,0\n".repeat(300));
    project.write("v8.log", format!("{log}novelty,1\nHello, world\n"));
    assert_whole(&project, "v8.log");
    for (end, reason) in [("tick,0x10", "in the middle of a line"), ("tick,x\n", "a damaged line")]
    {
        project.write("v8.log", format!("{log}{end}"));
        assert_check_refuses(&project, "v8.log", reason);
    }
}

#[test]
fn damaged_names_or_sources_cost_only_their_part() {
    let project = Project::any();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recordings-1/node");
    succeed(project.command("cp").arg("-r").arg(stored).arg(RECORDING));
    let whole = assert_whole(&project, RECORDING);
    let has_names = |report: &Value| ticks_under(report, "v8::internal::Scanner::Next") > 0;
    let has_maps = |report: &Value| in_script(&report["findings"][0], "src/shapes.ts");
    for (file, kept) in [("symbols.json", [false, true]), ("sources.json", [true, false])] {
        copy(&project, true, file, |text| Some(text[..100].into()));
        let report = assert_whole(&project, COPY);
        assert!(has_note(&report, &format!("{file} is damaged")), "{}", report["notes"]);
        assert_eq!([has_names(&report), has_maps(&report)], kept);
        assert_eq!(report["records"], whole["records"]);
    }
}

#[test]
fn saved_sources_and_types_count_towards_the_size_limit() {
    let project = Project::any();
    let size = || project.recorded("").iter().map(|it| it.metadata().unwrap().len()).sum::<u64>();
    let original = " ".repeat(8_000_000);
    let map = json!({"version": 3, "sources": ["a.ts"], "sourcesContent": [original], "names": [], "mappings": "AAAA"});
    project.write("a.js.map", map.to_string());
    project.write("a.js", "void 0;\n//# sourceMappingURL=a.js.map\n");
    let said = succeed(&mut project.run(&["--max-size", "7MB"], &["node", "a.js"])).stderr;
    assert!(text(&said).contains("did not fit in --max-size"), "{}", text(&said));
    assert!(size() < 7_000_000 && !has_note(&assert_whole(&project, RECORDING), "source map"));

    project.write("big.js", format!("(function big(a) {{}})(1); // {}", "x".repeat(200_000)));
    project.write("main.js", "require('./big.js'); (function small(a) {})(1);");
    succeed(&mut project.run(&["--types", "--max-size", "100kB"], &["node", "main.js"]));
    let shown = project.show(&["types", RECORDING]);
    assert!(shown.starts_with(&format!("{WARNING}the types of 1 of 2 scripts")), "{shown}");
    assert!(shown.contains("small") && size() < 100_000, "{shown}");
}

#[test]
fn a_baseline_or_source_map_past_its_limit_is_refused_by_name() {
    let project = Project::any();
    // The files are sparse, and would be damaged if they were read.
    let write_long = |name: &str, start: &str, mib: u64| {
        project.write(name, start);
        File::options()
            .write(true)
            .open(project.path(name))
            .unwrap()
            .set_len((mib << 20) + 1)
            .unwrap();
    };
    write_long("base.json", r#"{"jitscopeBaseline":1,"#, 32);
    write_long("a.js.map", "{", 256);
    let script = project.path("a.js").display().to_string();
    project.write(
        "v8.log",
        format!(
            "script-source,1,{script},f()\\n//# sourceMappingURL=a.js.map
code-creation,JS,9,1,0x1000,64,f {script}:1:1,0x10,~
tick,0x1004,9,0,0x0,0
"
        ),
    );
    let refusal = project.refusal(&["check", "--baseline", "base.json", "v8.log"]);
    assert!(refusal.ends_with("base.json cannot be read: it is longer than the limit of 32 MiB"));
    let refusal = project.refusal(&["prof-process", "--source-map=a.js.map"]);
    assert!(refusal.ends_with("a.js.map cannot be read: it is longer than the limit of 256 MiB"));
    assert!(has_note(&project.report(&["v8.log"]), "longer than the limit of 256 MiB"));
}

#[test]
fn an_accept_entry_that_matches_nothing_gets_a_warning() {
    let project = recorded();
    let entries = "[[accept]]\nscript = 'two-sites.js'\n[[accept]]\nscript = 'two-sights.js'\n";
    project.write("jitscope.toml", format!("{LENIENT}{entries}"));
    let output = succeed(project.jitscope(&["check", RECORDING]).env("GITHUB_ACTIONS", "true"));
    let [annotation, warning, "Passed."] = Vec::from_iter(text(&output.stdout).lines())[..] else {
        panic!("{}", text(&output.stdout))
    };
    assert!(annotation.starts_with("::warning file=jitscope.toml,line=5,"), "{annotation}");
    assert!(warning.starts_with("warning: jitscope.toml:5: this [[accept]] entry matches no"));
}
