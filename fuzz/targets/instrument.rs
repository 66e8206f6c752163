//! A source that parses still parses when it is rewritten, and has as many lines.
#![no_main]

use jitscope_instrument::{Dialect, Goal, instrument, with_program};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let goal = [Goal::Either, Goal::Module, Goal::Script][source.len() % 3];
    let dialect = Dialect { goal, typescript: source.len().is_multiple_of(2) };
    let Ok(rewritten) = instrument(source, dialect, "$probe") else { return };
    let code = &rewritten.code;
    let lines = |text: &str| text.matches(['\n', '\r', '\u{2028}', '\u{2029}']).count();
    assert_eq!(lines(code), lines(source), "{code}");
    if let Err(error) = with_program(code, dialect, |_| ()) {
        panic!("{error}\n{code}");
    }
});
