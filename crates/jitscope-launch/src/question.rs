//! Runs a runtime once to ask it something, out of the user's sight and within a time limit.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

/// Set while a runtime is being asked, in case it is a wrapper that comes back to the shim.
pub const PROBING_VARIABLE: &str = "JITSCOPE_PROBING";

const TIME_LIMIT: Duration = Duration::from_secs(10);
const LONGEST_ANSWER: u64 = 4 << 20;
/// These would make it run the user's code, write files or talk to the user's parent process.
const USERS_VARIABLES: [&str; 6] = [
    "NODE_OPTIONS",
    "NODE_V8_COVERAGE",
    "NODE_CHANNEL_FD",
    "NODE_UNIQUE_ID",
    "NODE_COMPILE_CACHE",
    "DENO_V8_FLAGS",
];

/// What the program prints. An error reads well after the program's name.
pub fn ask(program: &Path, args: &[&str]) -> Result<String, String> {
    let mut command = Command::new(program);
    command.args(args).env(PROBING_VARIABLE, "1").env("DENO_NO_UPDATE_CHECK", "1");
    jitscope_os::set_apart(&mut command);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    USERS_VARIABLES.iter().for_each(|variable| _ = command.env_remove(variable));
    let mut child = command.spawn().map_err(|error| format!("cannot be started ({error})"))?;
    let (output, (answer, answered)) = (child.stdout.take(), channel());
    let read = move || {
        let mut bytes = Vec::new();
        let _ = output.map(|output| output.take(LONGEST_ANSWER).read_to_end(&mut bytes));
        let _ = answer.send(String::from_utf8_lossy(&bytes).into_owned());
    };
    let _ = thread::Builder::new().spawn(read);
    let text = answered.recv_timeout(TIME_LIMIT);
    // A wrapper may have children of its own.
    crate::system::end_with_its_children(&mut child);
    let _ = child.wait();
    text.map_err(|_| format!("gave no answer within {} s", TIME_LIMIT.as_secs()))
}

/// Whether V8's help text has a flag of this name.
pub fn is_listed(help: &str, name: &str) -> bool {
    help.contains(&format!("  --{name} ("))
}

/// The major and minor number of a version such as `v22.1.0` or `12.4.254.21-node.56`.
pub fn version_numbers(version: &str) -> (u32, u32) {
    let mut numbers = version.trim_start_matches('v').split('.').map(str::parse);
    let mut next = || numbers.next().and_then(Result::ok).unwrap_or(0);
    (next(), next())
}
