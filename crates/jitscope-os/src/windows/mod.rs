//! Windows.

#![allow(unsafe_code)]

mod job;

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use job::Job;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, GetDiskFreeSpaceExW, GetFileInformationByHandle,
};
use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

/// Each process gets Ctrl-C on a new thread, which may run only after the command has died of it.
const LATEST_CTRL_C: Duration = Duration::from_secs(1);

/// How much this user may still write to the folder's disk.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let (path, mut free) = (Vec::from_iter(folder.as_os_str().encode_wide().chain([0])), 0);
    // SAFETY: the path ends in a zero, and the other results are optional.
    (unsafe { GetDiskFreeSpaceExW(path.as_ptr(), &mut free, null_mut(), null_mut()) } != 0)
        .then_some(free)
}

/// The file's index on its disk, which Node gives as its inode.
pub fn file_number(path: &Path) -> Option<u64> {
    let file = File::options().access_mode(0).open(path).ok()?;
    let mut facts = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call only fills in the record.
    (unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut facts) } != 0)
        .then(|| u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow))
}

/// The standard library does not tell this here.
pub fn was_removed(_: &Metadata) -> bool {
    false
}

/// Keeps the command from the console's Ctrl-C. It gets a hidden console of its own. With none, the
/// child of a wrapper such as Yarn's `node.cmd` would open a window and print there.
pub fn set_apart(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NO_WINDOW)
}

/// Stands in for the command and exits as it does, since no process can become another here.
/// Returns only if the command cannot be started.
pub fn exec(command: &mut Command) -> io::Error {
    match run_in_place(command) {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Runs the command to its end. Ctrl-C is left to it meanwhile, and it dies if this process is killed.
pub fn run_in_place(command: &mut Command) -> io::Result<ExitStatus> {
    /// When the command ended, or `None` while it runs.
    static ENDED: Mutex<Option<Instant>> = Mutex::new(None);
    let set_end = |end| *ENDED.lock().unwrap_or_else(PoisonError::into_inner) = end;
    /// Unlike ignoring Ctrl-C, a handler is not passed on to the command.
    extern "system" fn leave_to_command(event: u32) -> i32 {
        let ended = *ENDED.lock().unwrap_or_else(PoisonError::into_inner);
        let is_the_commands = ended.is_none_or(|it| it.elapsed() < LATEST_CTRL_C);
        if is_the_commands && event >= CTRL_CLOSE_EVENT {
            // Returning would end this process, and the command before it has cleaned up.
            loop {
                std::thread::park();
            }
        }
        is_the_commands.into()
    }
    set_end(None);
    // SAFETY: the handler runs on a thread of its own, and so may lock.
    unsafe { SetConsoleCtrlHandler(Some(leave_to_command), true.into()) };
    let status = command.spawn().and_then(|mut child| {
        let _job = Job::that_kills(&child);
        child.wait()
    });
    set_end(Some(Instant::now()));
    status
}
