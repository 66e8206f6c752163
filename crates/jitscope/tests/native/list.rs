//! Starting listeners by name.

use jitscope::Dispatcher;
use jitscope::listeners::{StartErrorKind, add_from_env, add_from_list};
use test_support::process::{guest, run};

use crate::stub;

#[test]
fn bad_entries_are_explained_and_good_ones_still_start() {
    let dispatcher = Dispatcher::new();
    let error = add_from_list(&dispatcher, "pe\nrf, gdb=x,,jitdump=/no/such,gdb,gdb").unwrap_err();
    let kinds: Vec<_> = error.entries().iter().map(|entry| &entry.kind).collect();
    use StartErrorKind::*;
    assert!(matches!(kinds[..], [UnknownName, UnexpectedArgument, Failed(_)]), "{kinds:?}");
    let message = error.to_string();
    assert!(message.starts_with("no listener is called `pe\\nrf` (there are gdb, "), "{message}");
    assert!(
        message.contains("; gdb takes no argument; jitdump did not start: \"/no/such\": No such")
    );
    assert_eq!(format!("{dispatcher:?}"), "Dispatcher { listeners: [\"gdb\"], .. }");
}

#[test]
fn nothing_is_created_while_off() {
    let mut program = guest(|| {
        let dispatcher = Dispatcher::new();
        add_from_env(&dispatcher).unwrap();
        dispatcher.emit(|| stub(0x1000, "unheard"));
        assert!(!dispatcher.is_active());
        assert!(!std::fs::exists(format!("/tmp/perf-{}.map", std::process::id())).unwrap());
    });
    let folder = tempfile::tempdir().unwrap();
    run(program.env_remove("JITSCOPE_LISTEN").current_dir(&folder));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
