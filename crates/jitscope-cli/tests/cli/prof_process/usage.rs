//! Bad options, bad logs and closed pipes.

use std::io::pipe;

use crate::support::{Project, succeed, text};

const LOG: &str = "code-creation,JS,10,2,0x20000,64,a\x1b[2J\u{9b} a.js:1:1,0x50000,~\n\
    tick,0x20004,3,0,0x0,0\ntick,broken\n";

#[test]
fn bad_options_and_files_are_refused_with_the_cause() {
    let project = Project::any();
    for (option, words) in [
        ("--preproces", "'--preprocess'"),
        ("--range=9,1", "ends before it starts"),
        ("--range=soon", "write milliseconds"),
        ("--separate-ic=maybe", "not a boolean"),
    ] {
        let output = project.jitscope(&["prof-process", option]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains(words), "{}", text(&output.stderr));
    }
    assert!(project.refusal(&["prof-process"]).contains("v8.log cannot be read"));
    project.write("v8.log", LOG);
    assert!(project.refusal(&["prof-process", "--source-map=v8.log"]).contains("no source map"));
}

#[test]
fn notes_go_to_standard_error_and_control_characters_nowhere() {
    let project = Project::any();
    project.write("v8.log", LOG);
    for option in ["--nm=absent", "--preprocess"] {
        let output = succeed(&mut project.jitscope(&["prof-process", option]));
        let shown = text(&output.stdout);
        assert!(shown.contains("[2J") && !shown.contains(['\x1b', '\u{9b}']), "{shown:?}");
        assert_eq!(
            text(&output.stderr),
            "jitscope: The recording is incomplete: v8.log has a damaged line.\n\
             jitscope: Skipped 1 of 3 records: 1 × broken tick (first at v8.log:3).\n"
        );
        let (_, closed) = pipe().unwrap();
        succeed(project.jitscope(&["prof-process", option]).stdout(closed));
    }
    let output = succeed(&mut project.jitscope(&["prof-process", "--timed-range"]));
    assert!(text(&output.stderr).contains("--log-timer-events"));
}
