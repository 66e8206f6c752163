//! The real GDB.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use jitscope::event::*;
use test_support::gdb::{backtraces, session};
use test_support::process::{build_stripped, guest, run};

use crate::countdown::{INSTRUCTIONS, call_countdown, install, report};
use crate::{emit_with_inlining, listening, stub};

fn count_once(start: *const u8) {
    // SAFETY: the tests pass only pages that they installed the instructions in.
    unsafe { call_countdown(start, 1) }
}

fn stop_in_debugger() {
    // SAFETY: GDB catches the signal.
    unsafe { libc::raise(libc::SIGTRAP) };
}

fn image_count(session: &str) -> usize {
    let is_entry =
        |line: &&str| line.split_whitespace().filter(|word| word.starts_with("0x0")).count() == 2;
    session.lines().filter(is_entry).count()
}

#[test]
fn a_breakpoint_follows_code_that_moves_and_leaves_code_that_is_deleted() {
    let program = guest(|| {
        let dispatcher = listening("gdb");
        let [first, second] = [(); 2].map(|()| install(INSTRUCTIONS));
        report(&dispatcher, "countdown", first);
        count_once(first);
        dispatcher.emit(|| CodeMove::new(first.into(), second.into()));
        count_once(first);
        count_once(second);
        dispatcher.emit(|| CodeDelete::new(second.into()));
        for start in [first, second] {
            // SAFETY: the page is still mapped. A breakpoint left behind would show in it.
            assert_eq!(unsafe { std::slice::from_raw_parts(start, 10) }, INSTRUCTIONS);
        }
    });
    let stop = ["backtrace 2", "continue"];
    let session =
        session(&program, &[&["break countdown.toy:3", "run"], &stop[..], &stop].concat());
    let backtraces = backtraces(&session);
    assert_eq!(backtraces.len(), 2, "{session}");
    for frames in backtraces {
        assert_eq!(frames[0], "countdown () at countdown.toy:3", "{session}");
        assert!(frames[1].contains("call_countdown"), "{session}");
    }
    assert!(session.contains("exited normally"), "{session}");
}

#[test]
fn thousands_of_functions_share_few_images_and_go_with_their_vm() {
    let program = guest(|| {
        let (kept, dropped) = (listening("gdb"), listening("gdb"));
        let batch = jitscope::listeners::batch();
        for index in 0..5000 {
            // Neither ascending nor descending.
            let slot = index * 1999 % 5000;
            let owner = if slot % 2 == 0 { &kept } else { &dropped };
            let name = format!("f{slot}");
            owner.emit(|| stub(0x10000 + slot * 32, &name));
        }
        drop(batch);
        for slot in (5000..5200).rev() {
            let name = format!("f{slot}");
            kept.emit(|| stub(0x10000 + slot * 32, &name));
        }
        kept.emit(|| stub(0x10028, "overlaps"));
        kept.emit(|| stub(0x90000, "bytecode").tier(Tier::Interpreted));
        emit_with_inlining(&kept, 0x80000);
        stop_in_debugger();
        drop(dropped);
        stop_in_debugger();
    });
    let probes = [0x10000, 0x10020, 0x10028, 0x10060, 0x370e0, 0x389e0, 0x90000]
        .map(|addr| format!("info symbol {addr}"));
    let probes: Vec<_> = probes.iter().map(String::as_str).collect();
    let lines = ["maint info jit", "info line *0x80008", "info line *0x80018", "continue"];
    let session = session(&program, &[&["run"], &probes[..], &lines, &probes].concat());
    let symbols = session.lines().filter_map(|line| {
        line.split_once(" in section ")
            .map(|(name, _)| name)
            .or(line.starts_with("No symbol").then_some("-"))
    });
    let expected = "f0 - overlaps f3 f4999 f5199 - f0 - overlaps - - f5199 -";
    assert_eq!(symbols.collect::<Vec<_>>().join(" "), expected, "{session}");
    assert!((82..100).contains(&image_count(&session)), "{session}");
    assert!(
        session.contains("Line 20 of \"b.toy\"") && session.contains("Line 13 of \"a.toy\""),
        "{session}"
    );
}

#[test]
fn a_line_that_was_compiled_twice_breaks_in_both_places() {
    let program = guest(|| {
        let (dispatcher, start) = (listening("gdb"), install(INSTRUCTIONS));
        let function =
            Description::Function(Function::new(FunctionId(1), "f").script("a.toy").line(1));
        let positions = [(1, 2), (3, 3), (8, 2)]
            .map(|(at, line)| Position::new(at, SourcePoint::at_line(line)));
        let code = Code::new(start.into(), 10, CodeTag::Function, function);
        dispatcher.emit(|| code.source(SourceInfo::new().positions(&positions)));
        count_once(start);
    });
    let session = session(&program, &["break a.toy:2", "ignore 1 9", "run", "info breakpoints"]);
    assert!(session.contains("already hit 2 times"), "{session}");
}

/// Builds the example as a user's own package, which also spares building our dev-dependencies.
fn stripped_example_with_another_engine() -> PathBuf {
    let (scratch, library) = (env!("CARGO_TARGET_TMPDIR"), env!("CARGO_MANIFEST_DIR"));
    let [manifest, lock, other_engine] =
        ["Cargo.toml", "Cargo.lock", "other-engine.o"].map(|name| format!("{scratch}/host/{name}"));
    let package = format!(
        r#"workspace = {{}}
        package = {{ name = "host", edition = "2024" }}
        bin = [{{ name = "host", path = "{library}/examples/countdown.rs" }}]
        dependencies = {{ jitscope = {{ path = "{library}", features = ["gdb"] }}, libc = "0.2" }}
        profile.release.lto = "thin""#
    );
    fs::create_dir_all(format!("{scratch}/host")).unwrap();
    fs::write(&manifest, package).unwrap();
    fs::copy(test_support::workspace().join("Cargo.lock"), lock).unwrap();
    run(Command::new("cc").args([
        "-c",
        "-fPIC",
        "tests/native/other-engine.c",
        "-o",
        &other_engine,
    ]));
    let other_engine = format!("-Clink-arg={other_engine}");
    let export = "-Clink-arg=-Wl,--export-dynamic-symbol=__jit_debug_*";
    build_stripped(scratch, &["--manifest-path", &manifest], &[export, &other_engine]).join("host")
}

#[test]
fn a_stripped_release_build_works_beside_another_engine() {
    let binary = stripped_example_with_another_engine();
    assert_eq!(run(Command::new("nm").arg(&binary)), "");

    let mut program = Command::new(binary);
    program.env("JITSCOPE_LISTEN", "gdb,vtune");
    let commands = ["break countdown.toy:3", "run", "backtrace", "delete", "continue"];
    let session = session(&program, &commands);
    let frames = &backtraces(&session)[0];
    assert_eq!(frames[0], "countdown () at countdown.toy:3", "{session}");
    assert!(frames.iter().any(|frame| frame.contains("__libc_start")), "{session}");
    assert!(session.contains("the other engine's entry is alone again"), "{session}");
    assert!(session.contains("vtune is not compiled in: it needs jitscope's `vtune` feature"));
}
