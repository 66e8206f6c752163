//! Profiles for other viewers, read back by those viewers' own code; and `.cpuprofile` as an input.

use std::fs;

use serde_json::Value;

use crate::support::*;

const BUILTIN: &str = "LoadIC_Megamorphic";

fn self_ticks(report: &Value, name: &str) -> u64 {
    sum(rows(&report["functions"]).iter().filter(|row| row["name"] == name), "selfTicks")
}

/// Viewers take a tick in which the VM was idle for a gap.
fn busy_ticks(report: &Value) -> u64 {
    number(&report["ticks"]["total"]) - report["ticks"]["byActivity"]["idle"].as_u64().unwrap_or(0)
}

#[test]
fn each_viewer_finds_the_reports_totals() {
    let project = Project::any();
    let report = project.record(&["node", &program("two-sites.js")]);
    for format in ["cpuprofile", "pprof", "firefox", "speedscope", "folded"] {
        project.show(&["export", "--format", format, "-o", "out.txt", RECORDING]);
        let output = succeed(project.command("node").args([
            &browser_script("read-export.mjs"),
            format,
            "out.txt",
        ]));
        let found: Vec<(String, u64)> = serde_json::from_slice(&output.stdout).unwrap();
        let ticks = |keeps: &dyn Fn(&str) -> bool| -> u64 {
            found.iter().filter(|(name, _)| keeps(name)).map(|(_, ticks)| ticks).sum()
        };
        assert_eq!(ticks(&|name| name != "(idle)"), busy_ticks(&report), "{format}");
        assert_eq!(ticks(&|name| name == BUILTIN), self_ticks(&report, BUILTIN), "{format}");
        assert_eq!(
            ticks(&|name| name.starts_with("often")),
            self_ticks(&report, "often"),
            "{format}"
        );
    }
}

#[test]
fn names_cannot_break_folded_stacks_and_ranges_apply() {
    let project = Project::any();
    project.write(
        "v8.log",
        "code-creation,JS,9,1,0x1000,64,a;b\\nc 7 x.js:2:3,0x9000,~\n\
         tick,0x1001,1000,0,0x0,0\ntick,0x1001,2000,0,0x0,0,0x1002\n",
    );
    let folded = |options: &[&str]| {
        project.show(&[&["export", "--format", "folded", "-o", "-", "v8.log"], options].concat())
    };
    let all = folded(&[]);
    assert_eq!(
        all.lines().map(|line| line.split(';').count()).collect::<Vec<_>>(),
        [1, 2],
        "{all}"
    );
    assert_eq!(folded(&["--to", "1ms"]).lines().count(), 1);
    assert!(
        project
            .refusal(&["export", "--format", "pprof", "-o", "x", "--from", "1s", "v8.log"])
            .contains("No ticks")
    );
}

#[test]
fn a_cpuprofile_from_node_gives_a_report_however_it_is_packed_or_cut() {
    for project in Project::each() {
        succeed(project.command("node").args([
            "--cpu-prof",
            "--cpu-prof-name=p.cpuprofile",
            &program("two-sites.js"),
            "200",
        ]));
        let written = fs::read_to_string(project.path("p.cpuprofile")).unwrap();
        let profile: Value = serde_json::from_str(&written).unwrap();
        let nodes_named = |name| {
            rows(&profile["nodes"]).iter().filter(move |it| it["callFrame"]["functionName"] == name)
        };
        let samples_of = |name| -> u64 {
            let ids: Vec<_> = nodes_named(name).map(|node| &node["id"]).collect();
            rows(&profile["samples"]).iter().filter(|id| ids.contains(id)).count() as u64
        };
        let report = project.report(&["p.cpuprofile"]);
        assert_eq!(
            number(&report["ticks"]["total"]),
            rows(&profile["samples"]).len() as u64 - samples_of("(idle)")
        );
        for name in ["often", "main", "(garbage collector)", "(program)"] {
            assert_eq!(self_ticks(&report, name), samples_of(name), "{name}");
        }
        let work = rows(&report["functions"]).iter().find(|row| row["name"] == "work").unwrap();
        assert!(
            in_script(work, "/work.js") && work["line"] == 2 && number(&work["totalTicks"]) >= 20,
            "{work}"
        );
        assert!(
            rows(&report["functions"][0]["lines"])[0]["line"].is_u64(),
            "{}",
            report["functions"][0]
        );

        let pretty = serde_json::to_string_pretty(&profile).unwrap().replace('\n', "\r\n");
        project.write("windows.json", format!("\u{feff}{pretty}"));
        assert_eq!(project.report(&["windows.json"])["functions"], report["functions"]);
        project.write("cut.cpuprofile", &written[..written.len() - 20]);
        let cut = project.report(&["cut.cpuprofile"]);
        assert!(has_note(&cut, "is cut short") && cut["functions"] == report["functions"]);
        project.write("cut.cpuprofile", &written[..written.find("\"samples\"").unwrap()]);
        assert!(has_note(&project.report(&["cut.cpuprofile"]), "times are made up"));
    }
}

#[test]
fn an_exported_cpuprofile_reads_back_the_same() {
    let project = Project::any();
    let report = project.record(&["node", "--allow-natives-syntax", &program("page.js")]);
    let output = succeed(&mut project.jitscope(&[
        "export",
        "--format",
        "cpuprofile",
        "-o",
        "p.cpuprofile",
        RECORDING,
    ]));
    assert!(text(&output.stderr).contains("the 2 isolates follow one another"));
    let again = project.report(&["p.cpuprofile"]);
    assert_eq!(again["ticks"]["total"], busy_ticks(&report));
    for name in ["weigh", "work", BUILTIN] {
        assert_eq!(
            (self_ticks(&again, name), ticks_under(&again, name)),
            (self_ticks(&report, name), ticks_under(&report, name))
        );
    }
}

#[test]
fn a_cpuprofile_is_recognised_whatever_its_first_key() {
    let project = Project::any();
    let mut fields = [
        format!(r#""$vscode":{{"nodes":0,"traceEvents":"{}"}}"#, "x".repeat(100_000)),
        r#""startTime":0,"endTime":2000"#.into(),
        r#""samples":[2,2]"#.into(),
        r#""timeDeltas":[1000,1000]"#.into(),
        r#""nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},
            {"id":2,"callFrame":{"functionName":"f","url":"a.js","lineNumber":0}}]"#
            .into(),
    ];
    for _ in 0..fields.len() {
        project.write("profile", format!("{{{}}}", fields.join(",")));
        assert_eq!(self_ticks(&project.report(&["profile"]), "f"), 2);
        fields.rotate_left(1);
    }
}
