//! The CPU time of a command, without that of the questions which jitscope asks a new Node.

use std::fs::{self, File};
use std::path::Path;
use std::process;
use std::time::Duration;

/// A shim leaves its time in the scratch folder, as the name of an empty file.
const NAME_PREFIX: &str = "own-cpu-";

/// Call it once the command has been waited for.
pub fn of_command(scratch: &Path) -> Option<Duration> {
    let names = fs::read_dir(scratch).ok()?.flatten().map(|entry| entry.file_name());
    let micros =
        |name: &str| name.strip_prefix(NAME_PREFIX)?.split_once('-')?.1.parse::<u64>().ok();
    let own = names.filter_map(|name| micros(name.to_str()?)).sum();
    Some(of_children()?.saturating_sub(Duration::from_micros(own)))
}

/// Leaves out the time of the processes that `work` runs.
pub fn uncounted<T>(scratch: &Path, work: impl FnOnce() -> T) -> T {
    let (before, outcome) = (of_children(), work());
    if let Some((before, after)) = before.zip(of_children()) {
        let name = format!("{NAME_PREFIX}{}-{}", process::id(), (after - before).as_micros());
        let _ = File::create(scratch.join(name));
    }
    outcome
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn of_children() -> Option<Duration> {
    // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) == 0).then_some(usage)
    }?;
    let time = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
    Some(time(usage.ru_utime) + time(usage.ru_stime))
}

#[cfg(not(unix))]
fn of_children() -> Option<Duration> {
    None
}
