//! However the program ends, there is a report, and `run` ends in the same way.

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::*;

/// Returns once the server is waiting, with its process.
fn start_server(project: &Project, mode: &str) -> (Child, Pid) {
    let mut command = project.run(&[], &["node", &program("server.js"), mode]);
    let mut run =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(run.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (run, Pid::from_raw(line.parse().unwrap()).unwrap())
}

/// The server worked for 300 ms.
fn assert_reported(project: &Project, output: &Output) {
    assert!(text(&output.stderr).contains("warmUp"), "{}", text(&output.stderr));
    let ticks = ticks_under(&project.report(&[RECORDING]), "work");
    assert!(ticks >= 180, "{ticks}");
}

#[test]
fn ctrl_c_and_sigkill_leave_a_report() {
    for project in Project::each() {
        for signal in [Signal::INT, Signal::KILL] {
            let (run, server) = start_server(&project, "wait");
            match signal {
                Signal::INT => kill_process_group(Pid::from_child(&run), signal).unwrap(),
                _ => kill_process(server, signal).unwrap(),
            }
            let output = run.wait_with_output().unwrap();
            assert_eq!(output.status.signal(), Some(signal.as_raw()));
            assert_reported(&project, &output);
        }
    }
}

#[test]
fn a_signal_reaches_the_program_exactly_once() {
    let project = Project::any();
    for send in [kill_process_group, kill_process] {
        let (run, _) = start_server(&project, "handle");
        send(Pid::from_child(&run), Signal::INT).unwrap();
        assert_eq!(run.wait_with_output().unwrap().status.code(), Some(41));
    }
}

#[test]
fn a_crash_an_exception_and_an_early_exit_leave_a_report() {
    let project = Project::any();
    for (mode, code, signal) in
        [("crash", None, Some(6)), ("throw", Some(1), None), ("exit", Some(0), None)]
    {
        let script = format!("ulimit -c 0; exec node {} {mode}", program("server.js"));
        let output = project.run(&[], &["sh", "-c", &script]).output().unwrap();
        assert_eq!((output.status.code(), output.status.signal()), (code, signal));
        assert_reported(&project, &output);
    }
}
