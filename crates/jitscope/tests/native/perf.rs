//! The real perf, on code that only its unwind data can get past.

use jitscope::event::*;
use test_support::perf::Profile;
use test_support::process::guest;

use crate::countdown::{INSTRUCTIONS, call_countdown, install, report};
use crate::{listening, take_perf_map};

fn spin(start: *const u8) {
    // SAFETY: the tests pass only pages that they installed the instructions in.
    unsafe { call_countdown(start, 300_000_000) }
}

#[test]
fn perf_report_names_code_from_the_map_even_by_one_letter() {
    let program = guest(|| {
        let (dispatcher, start) = (listening("perf-map"), install(INSTRUCTIONS));
        dispatcher.emit(|| Code::new(start.into(), 10, CodeTag::Stub, Description::Name("Ж")));
        spin(start);
        println!("{}", std::process::id());
    });
    let folder = tempfile::tempdir().unwrap();
    let profile = Profile::record(folder.path(), &[], &program);
    let rows = profile.symbols();
    take_perf_map(profile.output.lines().last().unwrap().parse().unwrap());
    assert_eq!(rows[0].symbol, "Ж", "{rows:#?}");
}

#[test]
fn perf_follows_a_move_and_the_reuse_of_an_address() {
    let program = guest(|| {
        let dispatcher = listening("jitdump");
        let [first, second] = [(); 2].map(|()| install(INSTRUCTIONS));
        report(&dispatcher, "stayed", first);
        spin(first);
        report(&dispatcher, "moved", first);
        dispatcher.emit(|| CodeMove::new(first.into(), second.into()));
        spin(second);
        report(&dispatcher, "reused", first);
        spin(first);
    });
    let folder = tempfile::tempdir().unwrap();
    let profile =
        Profile::record(folder.path(), &["--call-graph", "dwarf,2048"], &program).inject();
    for name in ["stayed", "moved", "reused"] {
        let label = format!("{name} countdown.toy:1");
        assert_eq!(profile.lines(&label)[0].line, "countdown.toy:3");
        profile.assert_called_by(&label, "call_countdown");
    }
}
