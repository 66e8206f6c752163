//! Linux and macOS.

mod child;
mod files;
mod shim;

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Child;

pub use child::{act_as_helper, exit_like, run};
pub use files::*;
use memchr::memmem::Finder;
use rustix::process::{Pid, Resource, Signal, getrlimit, kill_process_group};
pub use shim::*;

/// They are known by the session's folder in their environment.
pub struct Descendants;

impl Descendants {
    pub fn watch() -> Self {
        Self
    }

    /// Their files can be read while they end.
    pub fn let_finish(&self) {}

    /// Where that cannot be told, some process may.
    pub fn may_need(&self, folder: &Path) -> bool {
        is_in_any_environment(&Finder::new(folder.as_os_str().as_bytes())).unwrap_or(true)
    }
}

pub fn end_with_its_children(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

pub fn most_open_files() -> Option<u64> {
    getrlimit(Resource::Nofile).maximum
}

pub fn most_file_bytes() -> Option<u64> {
    getrlimit(Resource::Fsize).current
}

#[cfg(target_os = "linux")]
fn is_in_any_environment(text: &Finder<'_>) -> Option<bool> {
    let has_it = |variables: Vec<u8>| text.find(&variables).is_some();
    let mut all = std::fs::read_dir("/proc").ok()?.flatten();
    Some(all.any(|process| std::fs::read(process.path().join("environ")).is_ok_and(has_it)))
}

#[cfg(not(target_os = "linux"))]
fn is_in_any_environment(text: &Finder<'_>) -> Option<bool> {
    let listing = std::process::Command::new("/bin/ps").arg("axeww").output().ok()?;
    listing.status.success().then(|| text.find(&listing.stdout).is_some())
}
