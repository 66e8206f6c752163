//! Runs the programs that tests observe.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const GUEST: &str = "JITSCOPE_TEST_GUEST";

/// Runs `command`, which must succeed, and returns its standard output.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}\n{stderr}", output.status);
    stdout.into_owned()
}

/// Lets a test have a process to itself. In the test, this returns a command that runs the same
/// test again. In that second process, it calls `guest` and exits.
pub fn guest(guest: impl FnOnce()) -> Command {
    if env::var_os(GUEST).is_some() {
        guest();
        std::process::exit(0);
    }
    let mut command = Command::new(env::current_exe().unwrap());
    let thread = std::thread::current();
    command.args(["--exact", thread.name().unwrap(), "--nocapture", "--quiet"]).env(GUEST, "1");
    command
}

/// Runs `child` in a forked process, which must succeed, and returns its id.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn in_fork(child: impl FnOnce()) -> u32 {
    let mut status = 0;
    // SAFETY: the child never returns into the test harness.
    let pid = unsafe {
        let pid = libc::fork();
        if pid == 0 {
            // A deadlock becomes a failure.
            libc::alarm(120);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(child));
            libc::_exit(outcome.is_err().into());
        }
        libc::waitpid(pid, &mut status, 0);
        pid
    };
    assert_eq!(status, 0);
    pid as u32
}

/// Appends `inner` to `outer`'s arguments, and gives `outer` its environment.
pub fn wrap<'c>(outer: &'c mut Command, inner: &Command) -> &'c mut Command {
    let set = inner.get_envs().filter_map(|(name, value)| Some((name, value?)));
    outer.arg(inner.get_program()).args(inner.get_args()).envs(set)
}

/// Makes a stripped release build of the package that `selection` names to cargo, and returns the
/// folder that holds it. `scratch` is the test's `CARGO_TARGET_TMPDIR`.
pub fn build_stripped(scratch: &str, selection: &[&str], rustc_flags: &[&str]) -> PathBuf {
    let target = Path::new(scratch).join("release-builds");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["rustc", "--release", "--offline", "--target-dir"]).arg(&target).args(selection);
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    run(cargo.args(["--", "-Cstrip=symbols"]).args(rustc_flags));
    target.join("release")
}
