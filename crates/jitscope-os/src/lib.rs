//! What both the launcher and the addon need of files and processes, and the standard library lacks
//! or spells differently on each system.

#[cfg(unix)]
mod posix;
#[cfg(windows)]
mod windows;

use std::fs::{File, TryLockError};
use std::path::Path;

#[cfg(unix)]
pub use posix::*;
#[cfg(windows)]
pub use windows::*;

/// The mark of a hold that lasts for as long as its file is locked.
pub const LOCKED: &str = "locked";

/// Whether whoever asked for a recording still waits for it. The `mark` is [`LOCKED`], or the
/// [`file_number`] of a file that is at `path` for that long.
pub fn is_held(path: &Path, mark: &str) -> bool {
    if mark == LOCKED {
        File::open(path)
            .is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
    } else {
        file_number(path).is_some_and(|number| mark.parse() == Ok(number))
    }
}
