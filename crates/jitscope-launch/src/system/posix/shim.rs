//! The shim is a link, and becomes Node with the same process id, files and signals.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd};

/// Within a session's folder.
pub const SHIM: &str = "bin/node";
/// Shell scripts keep to lower numbers, and Node keeps those up to 15 from its children.
const LOWEST_PRELOAD_DESCRIPTOR: RawFd = 10;

/// Every worker loads its process's preloads again, and dies if one cannot be read. A path through
/// a descriptor can be pointed at an empty file once the real one is out of reach.
pub struct HeldPreload(OwnedFd);

impl HeldPreload {
    /// `None` where there is no `/proc`. It must be kept until the real Node has started.
    pub fn open(file: &Path) -> Option<(PathBuf, Self)> {
        let held = fcntl_dupfd_cloexec(File::open(file).ok()?, LOWEST_PRELOAD_DESCRIPTOR).ok()?;
        let path = PathBuf::from(format!("/proc/{}/fd/{}", process::id(), held.as_raw_fd()));
        path.read_link().ok().filter(|target| target == file)?;
        fcntl_setfd(&held, FdFlags::empty()).ok().map(|()| (path, Self(held)))
    }

    pub fn descriptor(&self) -> i32 {
        self.0.as_raw_fd()
    }
}

pub fn place_shim(program: &Path, shim: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, shim)
}

/// The path that this process was started by, before links were followed.
#[cfg(target_os = "linux")]
pub fn started_as() -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    Some(OsStr::from_bytes(rustix::param::linux_execfn().to_bytes()).into())
}

/// The path that this process was started by. macOS follows no link in it.
#[cfg(not(target_os = "linux"))]
pub fn started_as() -> Option<PathBuf> {
    std::env::current_exe().ok()
}

/// Sets the command's first argument.
pub fn set_name(command: &mut Command, name: &OsStr) {
    command.arg0(name);
}
