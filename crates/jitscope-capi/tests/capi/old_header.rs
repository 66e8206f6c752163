//! Programs that were built with the headers of an earlier release work with today's library.

use std::fs;

use test_support::process::run;
use test_support::report;

use crate::program::{C_SHARED, CRATE, Program};

const OLD_HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/include-0.1.0");

#[test]
fn programs_built_with_the_old_headers_run() {
    let build = |source| Program::build(source, C_SHARED, &["-I".as_ref(), OLD_HEADERS.as_ref()]);
    // Each of these checks its own results.
    for (source, arguments) in [
        ("tests/capi/listeners.c", &[][..]),
        ("tests/capi/mistakes.c", &[]),
        ("tests/capi/interpreter.c", &[]),
        ("tests/capi/tracing.c", &["trace.json", "trace.pftrace"]),
    ] {
        run(&mut build(source).command(arguments));
    }
    let jit = build("examples/jit.c");
    run(&mut jit.command(&["40000000", "recording"]));
    assert_eq!(report(&jit.file("recording"))["functions"][0]["name"], "work");
}

/// This covers what those programs do not use.
#[test]
fn every_old_declaration_stands() {
    let new = declarations(&format!("{CRATE}/include/jitscope.h"));
    let old = declarations(&format!("{OLD_HEADERS}/jitscope.h"));
    assert!(old.len() > 100, "{old:?}");
    for declaration in old {
        let stands = match declaration.split_once('}') {
            // A struct that starts with its size may gain fields at its end.
            Some((fields, _)) if fields.contains("{ size_t size;") => {
                new.iter().any(|it| it.starts_with(fields))
            }
            _ => new.contains(&declaration),
        };
        assert!(stands, "this is gone or has changed: {declaration}");
    }
}

/// Each directive, type and function of a header, on one line.
fn declarations(header: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    for line in fs::read_to_string(header).unwrap().lines() {
        match found.last_mut() {
            _ if line.is_empty() || line.trim().starts_with("//") => {}
            Some(last) if line.starts_with([' ', '}']) => *last += &format!(" {}", line.trim()),
            _ => found.push(line.into()),
        }
    }
    found
}
