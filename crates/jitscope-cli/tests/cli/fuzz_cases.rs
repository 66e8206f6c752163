//! Inputs on which the fuzzer once found a fault. No command crashes on any of them.

use std::fs;

use crate::case::lay_out;
use crate::commands::COMMANDS;
use crate::support::*;

#[test]
fn each_case_gives_a_result_or_a_refusal() {
    let project = Project::any();
    let cases = fs::read_dir(test_support::workspace().join("fuzz/cases")).unwrap();
    let cases: Vec<_> = cases.map(|entry| entry.unwrap().path()).collect();
    assert!(!cases.is_empty());
    for case in cases {
        lay_out(&fs::read(&case).unwrap(), &project.path(""));
        for command in COMMANDS {
            let words: Vec<_> = command.split(' ').collect();
            let output = project.jitscope(&words).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(matches!(output.status.code(), Some(0..=2)), "{case:?}, {command}: {said}");
        }
    }
}
