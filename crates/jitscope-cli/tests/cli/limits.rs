//! The limits of `docs/limits.md`: input past one is refused in bounded memory and CPU time.

use std::io::Write;
use std::process::Output;

use crate::commands::COMMANDS;
use crate::support::*;

const MIB: usize = 1 << 20;
const CODE: &str = "v8-version,13,6,233,10,0\ncode-creation,JS,9,1,0x1000,64,f a.js:1:1,0x10,~\n";

/// Runs a shell script in which `jitscope` may use 1.5 GiB and 20 s of CPU time.
fn capped(project: &Project, script: &str) -> Output {
    let jitscope = format!("jitscope() (ulimit -d 1572864; ulimit -t 20; exec {JITSCOPE} \"$@\")");
    project.command("sh").args(["-c", &format!("{jitscope}; {script}")]).output().unwrap()
}

fn assert_refused(project: &Project, script: &str, cause: &str) {
    let output = capped(project, script);
    let said = text(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(cause), "{}: {said}", output.status);
}

fn tick_with(frames: usize) -> String {
    format!("{CODE}tick,0x1001,5,0,0x0,0{}\n", ",0x1002".repeat(frames))
}

#[test]
fn a_line_or_an_event_that_never_ends() {
    let project = Project::any();
    project.write("log", format!("{CODE}script-source,1,a.js,"));
    project.write("trace", r#"{"traceEvents":[{"ph":"i","ts":1,"name":"a"},{"name":""#);
    for (start, cause) in [("log", "256 MiB"), ("trace", "128 MiB")] {
        let endless = format!("(cat {start}; tr '\\0' x </dev/zero) | jitscope report -");
        assert_refused(&project, &endless, cause);
    }
}

#[test]
fn a_small_file_that_unpacks_to_a_huge_one() {
    let project = Project::any();
    let pack = |start: &str, line: &str| {
        let lines = zstd::encode_all(line.repeat(8).as_bytes(), 1).unwrap();
        let mut file = zstd::encode_all(start.as_bytes(), 1).unwrap();
        (0..10_000).for_each(|_| file.write_all(&lines).unwrap());
        project.write("packed", file);
    };
    pack(CODE, &format!("novelty,{}\n", "x".repeat(MIB)));
    assert_refused(&project, "jitscope report packed", "1000 times its size");
}

#[test]
fn nesting_without_end() {
    let project = Project::any();
    let nested = "[".repeat(MIB);
    project.write("nested.cpuprofile", format!(r#"{{"nodes":[{{"id":{nested}"#));
    project.write("recording/jitscope.json", format!(r#"{{"format":1,"exit":{nested}"#));
    project.write("baseline.json", format!(r#"{{"jitscopeBaseline":1,"runs":{nested}"#));
    assert_refused(&project, "jitscope report nested.cpuprofile", "nested.cpuprofile");
    assert_refused(&project, "jitscope report recording", "jitscope.json");
    assert_refused(&project, "jitscope diff baseline.json baseline.json", "baseline.json");

    let deep =
        format!(r#"{{"ph":"i","ts":2,"name":"b","args":{{"a":{nested}{}}}}}"#, "]".repeat(MIB));
    project.write("trace.json", format!(r#"[{{"ph":"i","ts":1,"name":"a"}},{deep}]"#));
    let output = capped(&project, "jitscope export trace.json --format perfetto -o output");
    assert!(text(&output.stderr).contains("Skipped 1 of 2"), "{output:?}");
}

#[test]
fn a_stack_past_the_limit() {
    let project = Project::any();
    project.write("input", tick_with(10_001));
    assert_refused(&project, "jitscope report input", "line 3 has a stack deeper than the limit");
    let node = r#"{"id":1,"callFrame":{"functionName":"f"},"children":[1]}"#;
    project.write("input", format!(r#"{{"nodes":[{node}],"samples":[1],"timeDeltas":[1]}}"#));
    assert_refused(&project, "jitscope report input", "a node that calls itself");
}

#[test]
fn a_stack_at_the_limit_suits_every_command() {
    let project = Project::any();
    project.write("input", tick_with(9_999));
    for command in COMMANDS.iter().filter(|it| !it.starts_with("check") && !it.starts_with("types"))
    {
        let output = capped(&project, &format!("jitscope {command}"));
        assert!(output.status.success(), "{command}: {}: {}", output.status, text(&output.stderr));
    }
}
