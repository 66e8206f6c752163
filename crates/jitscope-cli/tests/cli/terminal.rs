//! What people see, on a log that is written out here.

use std::process::Stdio;

use crate::support::*;

/// `parse` is the user's and calls `scan` of a package, with `peek` inlined, which calls a builtin.
const LOG: &str = r"v8-version,13,6,233,17,-node.49,0
profiler,begin,1000
code-creation,Builtin,2,1,0x100,16,StringIndexOf
code-creation,JS,9,2,0x1000,64,parse /app/main.js:1:15,0xa1,~
script-source,1,/app/main.js,function parse(text) {\n  return scan(text).kind;\n}
code-source-info,0x1000,1,14,50,C0O14C4O32C8O43,,
code-creation,JS,9,3,0x2000,64,peek /app/node_modules/lexer/i.js:2:14,0xa3,~
script-source,2,/app/node_modules/lexer/i.js,function scan(t) { return peek(t) }\nfunction peek(t) { return t.indexOf('a') }
code-source-info,0x2000,2,49,78,C0O49,,
code-creation,JS,12,4,0x3000,64,scan /app/node_modules/lexer/i.js:1:14,0xa2,*
code-source-info,0x3000,2,13,35,C0O13C16O64I0,F0O26,S0xa3
code-creation,JS,9,5,0x4000,64,evil]0;title[2J node:fs:1:1,0xa4,~
LoadIC,0x1008,6,2,21,P,N,0x000000000900,kind\x1b[31m,,
LoadIC,0x4004,7,1,1,1,P,0x000000000900,fd,,
code-deopt,8,64,0x3000,0,64,deopt-eager,</app/node_modules/lexer/i.js:2:29> inlined at </app/node_modules/lexer/i.js:1:27>,wrong map
tick,0x104,1000,0,0x0,0,0x3014,0x1004
tick,0x104,2000,0,0x0,0,0x3014,0x1004
tick,0x3004,3000,0,0x0,0,0x1004
tick,0x4004,4000,0,0x0,0
tick,0x1008,5000000,0,0x0,0
";

fn project() -> Project {
    let project = Project::any();
    project.write("v8.log", LOG.replace("evil]0;title[2J", "evil\x1b]0;title\x07\x1b[2J"));
    project
}

/// The output with each run of spaces made one.
fn view(args: &[&str]) -> String {
    let shown = project().show(&[args, &["v8.log"]].concat());
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    shown.lines().map(words).collect::<Vec<_>>().join("\n")
}

fn assert_in_order(shown: &str, parts: &[&str]) {
    let mut rest = shown;
    for part in parts {
        rest =
            rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in order in\n{shown}")).1;
    }
}

#[test]
fn tables_put_the_users_code_first() {
    assert_in_order(
        &view(&["report", "--view", "functions"]),
        &[
            "Your code",
            "20.0% 80.0% 1 parse interpreted /app/main.js:1",
            "npm packages",
            "20.0% 60.0% 1 scan",
            "0.0% 40.0% 0 peek",
            "runtime's own",
            "Builtins",
            "40.0% 40.0% 2 StringIndexOf",
        ],
    );
    assert_in_order(
        &view(&["report", "--view", "packages", "--charge-callers"]),
        &["60.0% 60.0% 3 lexer", "(your code)"],
    );
    assert_in_order(
        &view(&["report", "--view", "lines"]),
        &["parse", "20.0% 2 │ return scan(text).kind;"],
    );
    assert_in_order(&view(&["report", "--view", "states"]), &["100.0% 5 JS"]);
}

#[test]
fn trees_show_inlined_frames() {
    let down = ["80.0% 4 parse", "60.0% 3 scan", "40.0% 2 peek", "40.0% 2 StringIndexOf"];
    assert_in_order(&view(&["report", "--view", "top-down"]), &down);
    assert_in_order(
        &view(&["report", "--view", "bottom-up"]),
        &["2 StringIndexOf", "2 peek", "2 scan", "2 parse"],
    );
}

#[test]
fn sites_and_deopts_point_into_the_source() {
    assert_in_order(
        &view(&["ics"]),
        &[
            "Your code",
            "megamorphic load of .kind",
            "parse /app/main.js:2:21",
            "2 │ return scan(text).kind;",
            "^^^^",
            "runtime's own",
            "polymorphic load of .fd",
        ],
    );
    assert_in_order(
        &view(&["deopts"]),
        &["wrong map", "peek", "i.js:2:29", "^^^^^^^", "scan", "i.js:1:27"],
    );
}

#[test]
fn filters_narrow_every_list() {
    let project = project();
    let names = |filter: &[&str]| {
        let report = project.report(&[&["v8.log"], filter].concat());
        let names = rows(&report["functions"]).iter().map(|row| row["name"].as_str().unwrap());
        (
            names.collect::<Vec<_>>().join(" "),
            rows(&report["ics"]).len(),
            rows(&report["deopts"]).len(),
        )
    };
    assert_eq!(names(&["--script", "lexer"]), ("scan peek".into(), 0, 1));
    assert_eq!(names(&["--function", "pars"]), ("parse".into(), 1, 0));
    assert_eq!(names(&["--top", "1"]), ("StringIndexOf".into(), 1, 1));
    assert_eq!(names(&["--from", "1s"]), ("parse".into(), 0, 0));
    assert_eq!(names(&["--from", "2500us", "--to", "3ms"]), ("scan parse".into(), 0, 0));
    assert!(view(&["ics", "--script", "nowhere"]).contains("matches the filter"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    for args in [
        &["report"][..],
        &["ics"],
        &["report", "--view", "functions"],
        &["report", "--view", "top-down"],
    ] {
        let shown = view(args);
        assert!(shown.contains("\\u{1b}") && !shown.contains(['\x1b', '\x07']), "{shown:?}");
    }
}

/// `script` gives the command a terminal.
#[test]
fn a_terminal_gets_colour_its_width_and_a_progress_bar() {
    let project = project();
    let on_terminal = |shell: &str| {
        let mut script = project.command("script");
        script.args(["-qec", &format!("stty cols 60 rows 50; {shell}"), "/dev/null"]);
        text(&succeed(script.env("JITSCOPE", JITSCOPE).env("TERM", "xterm")).stdout).to_owned()
    };
    let coloured = on_terminal("$JITSCOPE report v8.log");
    assert!(coloured.contains("\x1b[1m") && !coloured.contains("\x1b]0;"), "{coloured:?}");
    let plain = on_terminal("NO_COLOR=1 $JITSCOPE report v8.log");
    assert!(
        !plain.contains('\x1b') && plain.lines().all(|line| line.chars().count() <= 60),
        "{plain}"
    );
    assert!(!plain.contains("reading"));
    assert!(
        on_terminal("(cat v8.log; sleep 2; cat v8.log) | $JITSCOPE report -").contains("reading ")
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = project();
    for args in [&["report", "v8.log"][..], &["report", "--json", "v8.log"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = succeed(project.jitscope(args).stdout(writer).stderr(Stdio::piped()));
        assert_eq!(text(&output.stderr), "");
    }
}
