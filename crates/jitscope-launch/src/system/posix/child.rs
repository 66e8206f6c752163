//! Stands between the user and the command without being noticed.
//!
//! A signal sent to this process alone must be passed on. One sent to the whole process group, as
//! by Ctrl-C, has reached the command already, and a second would make many servers quit at once.
//! Nothing in a signal says which it was. So a witness process sits in the group and does nothing:
//! if it has died too, the signal was for everyone.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};

use jitscope_recording::Exit;
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

const PASSED_ON: [i32; 7] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM];
const WITNESS_ARGUMENT: &str = "--jitscope-witness";

/// Runs the command to its end. `scratch` is a folder that the witness may run in.
pub fn run(mut command: Command, scratch: &Path) -> io::Result<Exit> {
    die_with_this_process(&mut command);
    // The handlers come after the command, so that it inherits which signals are ignored.
    let mut child = command.spawn()?;
    let mut signals = Signals::new(PASSED_ON.iter().chain(&[SIGCHLD]))?;
    let mut witness = Witness::start(scratch);
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        for signal in signals.wait().filter(|&signal| signal != SIGCHLD) {
            if witness.as_mut().is_some_and(Witness::is_dead) {
                witness = Witness::start(scratch);
            } else if let Some(signal) = Signal::from_named_raw(signal) {
                let _ = kill_process(Pid::from_child(&child), signal);
            }
        }
    };
    // The signal that ended the command may still be pending. A later one stops the analysis.
    signals.pending().for_each(drop);
    std::thread::spawn(move || {
        signals
            .forever()
            .filter(|&signal| signal != SIGCHLD)
            .for_each(|signal| drop(emulate_default_handler(signal)));
    });
    Ok(status.signal().map_or_else(|| Exit::Code(status.code().unwrap_or(1)), Exit::Signal))
}

/// Ends this process as the command ended. A shell stops a loop only if Ctrl-C killed its child.
pub fn exit_like(exit: Exit) -> ExitCode {
    match exit {
        Exit::Code(code) => ExitCode::from(code as u8),
        Exit::Signal(signal) => {
            forbid_core_dump();
            let _ = emulate_default_handler(signal);
            ExitCode::from(128 + signal as u8)
        }
    }
}

/// Every start of this program passes through here.
pub fn act_as_helper() -> Option<ExitCode> {
    survive_file_size_limit();
    std::env::args_os().nth(1).filter(|argument| argument == WITNESS_ARGUMENT)?;
    forbid_core_dump();
    let mut question = [0];
    while io::stdin().read_exact(&mut question).and_then(|()| io::stdout().write_all(b"\n")).is_ok()
    {
    }
    Some(ExitCode::SUCCESS)
}

struct Witness(Child);

impl Witness {
    fn start(scratch: &Path) -> Option<Self> {
        let mut command = Command::new(std::env::current_exe().ok()?);
        command
            .arg(WITNESS_ARGUMENT)
            .current_dir(scratch)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        command.spawn().ok().map(Self)
    }

    /// A process with a fatal signal pending cannot answer, so no waiting is needed.
    fn is_dead(&mut self) -> bool {
        let (Some(question), Some(answer)) = (&mut self.0.stdin, &mut self.0.stdout) else {
            return true;
        };
        question.write_all(b"?").and_then(|()| answer.read_exact(&mut [0])).is_err()
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Makes a write past `ulimit -f` fail with an error, where it would kill this process. A handler,
/// unlike ignoring the signal, is not passed on to the command.
#[allow(unsafe_code)]
fn survive_file_size_limit() {
    extern "C" fn do_nothing(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe {
        if libc::signal(libc::SIGXFSZ, do_nothing as *const () as usize) == libc::SIG_IGN {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
    }
}

fn forbid_core_dump() {
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
}

/// SIGKILL cannot be passed on, but the kernel can do it for us.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn die_with_this_process(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    let ask_kernel = || Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: between fork and exec the closure makes one system call, and neither locks nor allocates.
    unsafe { command.pre_exec(ask_kernel) };
}

#[cfg(not(target_os = "linux"))]
fn die_with_this_process(_: &mut Command) {}
