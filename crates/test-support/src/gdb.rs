//! Drives the real GDB.

use std::process::Command;

use crate::process::{run, wrap};

/// Runs `program` under GDB with these commands, and returns what they and the program print.
pub fn session(program: &Command, commands: &[&str]) -> String {
    let mut gdb = Command::new("gdb");
    gdb.args(["-nx", "-batch", "-iex", "set auto-load python-scripts off"]);
    let settings = ["set breakpoint pending on", "set filename-display basename"];
    for command in settings.iter().chain(commands) {
        gdb.args(["-ex", command]);
    }
    run(wrap(gdb.env("DEBUGINFOD_URLS", "").arg("--args"), program))
}

/// The frames of each backtrace in a session, innermost first, such as `add () at math.toy:3`.
pub fn backtraces(session: &str) -> Vec<Vec<&str>> {
    let mut backtraces = Vec::new();
    for (number, frame) in
        session.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '))
    {
        if number == "0" {
            backtraces.push(Vec::new());
        }
        let without_address =
            frame.trim().strip_prefix("0x").and_then(|rest| rest.split_once(" in "));
        backtraces.last_mut().unwrap().push(without_address.map_or(frame.trim(), |(_, rest)| rest));
    }
    backtraces
}
