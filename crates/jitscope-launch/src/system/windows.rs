//! Windows. No process can become another here, so the shim starts Node and stands in for it. The
//! console sends Ctrl-C to every process, so nothing is passed on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use jitscope_os::Job;
use jitscope_recording::Exit;

/// Within a session's folder.
pub const SHIM: &str = r"bin\node.exe";
/// V8 shares no file that it writes, so two processes could not both open an ordinary one.
pub const DISCARDING_FILE: Option<&str> = Some("NUL");
/// Node has its children killed when it ends, and their logs cannot be read until they have gone.
const LONGEST_END: Duration = Duration::from_millis(500);

pub struct Descendants(Option<Job>);

/// A path cannot lead through a descriptor here.
pub enum HeldPreload {}

pub fn run(mut command: Command, _: &Path) -> io::Result<Exit> {
    Ok(Exit::Code(jitscope_os::run_in_place(&mut command)?.code().unwrap_or(1)))
}

/// Ends this process as the command ended. A status has 32 bits, and Ctrl-C has one of its own.
pub fn exit_like(exit: Exit) -> ExitCode {
    match exit {
        Exit::Code(code) => std::process::exit(code),
        Exit::Signal(signal) => ExitCode::from(128 + signal as u8),
    }
}

pub fn act_as_helper() -> Option<ExitCode> {
    None
}

impl Descendants {
    pub fn watch() -> Self {
        Self(Job::of_descendants().ok())
    }

    pub fn let_finish(&self) {
        let start = Instant::now();
        while self.count().is_some_and(|count| count > 0) && start.elapsed() < LONGEST_END {
            thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn may_need(&self, _: &Path) -> bool {
        self.count() != Some(0)
    }

    fn count(&self) -> Option<u32> {
        self.0.as_ref()?.processes()?.checked_sub(1)
    }
}

pub fn end_with_its_children(child: &mut Child) {
    let _ = child.kill();
}

impl HeldPreload {
    pub fn open(_: &Path) -> Option<(PathBuf, Self)> {
        None
    }

    pub fn descriptor(&self) -> i32 {
        match *self {}
    }
}

/// A symbolic link needs a privilege, and a hard one could not be removed while this program runs.
pub fn place_shim(program: &Path, shim: &Path) -> io::Result<()> {
    fs::copy(program, shim).map(drop)
}

pub fn started_as() -> Option<PathBuf> {
    env::current_exe().ok()
}

/// The first argument is always the program's path.
pub fn set_name(_: &mut Command, _: &OsStr) {}

pub fn cache_folder() -> Option<PathBuf> {
    env::var_os("LOCALAPPDATA").map(PathBuf::from).filter(|path| path.is_absolute())
}

pub fn lasting_temp_folder() -> PathBuf {
    env::temp_dir()
}

pub fn spare_temp_folder() -> Option<PathBuf> {
    None
}

/// The cache and the temporary folder lie in the user's profile, and take their rights from it.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

pub fn others_can_replace_files_in(_: &Path, _: bool) -> bool {
    false
}

pub fn let_all_read(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn check_writable(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder).map(drop)
}

pub fn most_open_files() -> Option<u64> {
    None
}

pub fn most_file_bytes() -> Option<u64> {
    None
}
