//! Notices a file that `ulimit -f` has cut. V8 says nothing when it can write no more.
//!
//! The limit may be set anywhere below the command. So each Node's shim leaves its own in the
//! session's folder, as the name of an empty file, which can be made under any limit.

use std::fs::{self, File};
use std::path::Path;

use bytesize::ByteSize;
use jitscope_recording::Lengths;

use crate::system::most_file_bytes;

const NAME_PREFIX: &str = "file-size-limit-";

/// Tells the run this process's limit, if it has one.
pub fn pass_on(session: &Path) {
    if let Some(bytes) = most_file_bytes() {
        let _ = File::create(session.join(format!("{NAME_PREFIX}{bytes}")));
    }
}

/// If a file has reached some process's limit, the reason why the recording is not whole.
pub fn gap(session: &Path, lengths: &Lengths) -> Option<String> {
    let names = fs::read_dir(session).into_iter().flatten().flatten().map(|it| it.file_name());
    let limits = names.filter_map(|name| name.to_str()?.strip_prefix(NAME_PREFIX)?.parse().ok());
    let reached = limits.chain(most_file_bytes()).find(|&it| lengths.contains(it))?;
    Some(format!(
        "a file was cut at its process's file size limit of {}. `ulimit -f` raises the limit.",
        ByteSize(reached).display().si()
    ))
}
