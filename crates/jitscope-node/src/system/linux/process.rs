//! What the preload must do to its own process, and Node offers no way to.

#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::fs;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use crate::napi::{Call, Value};

/// Makes an open descriptor lead to an empty file. It needs no free descriptor for long, and no
/// other thread can get its number meanwhile.
pub(crate) fn point_at_nothing(call: &Call) -> Result<Value, String> {
    let descriptor = call.integer_argument(0).ok_or("no descriptor")? as RawFd;
    // SAFETY: the caller owns the descriptor, and the one that is opened here is closed again.
    unsafe {
        let nothing = libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC);
        if nothing >= 0 {
            libc::dup3(nothing, descriptor, libc::O_CLOEXEC);
            libc::close(nothing);
        }
    }
    Ok(Value::UNDEFINED)
}

/// Replaces this process with `program`, which gets two arguments and then those that this process
/// was started with. Its environment and descriptors are as they were at the start.
pub(crate) fn restart(call: &Call) -> Result<Value, String> {
    let [program, option, node] =
        [0, 1, 2].map(|index| call.string_argument(index).unwrap_or_default());
    let read = |name| fs::read(format!("/proc/self/{name}")).map_err(|it| format!("/proc: {it}"));
    let (arguments, variables) = (read("cmdline")?, read("environ")?);
    let mut arguments = entries(&arguments).map(OsStr::from_bytes);
    let variables = entries(&variables).filter_map(|entry| {
        let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        Some((OsStr::from_bytes(name), OsStr::from_bytes(&value[1..])))
    });
    let mut command = Command::new(program);
    command.arg0(arguments.next().unwrap_or_default()).args([option, node]).args(arguments);
    command.env_clear().envs(variables);

    let inherited = inherited_descriptors();
    let set_flags = |flags: libc::c_int| {
        // SAFETY: this changes only whether each is closed by `exec`.
        inherited.iter().for_each(|&it| _ = unsafe { libc::fcntl(it, libc::F_SETFD, flags) });
    };
    set_flags(0);
    let error = command.exec();
    set_flags(libc::FD_CLOEXEC);
    Err(error.to_string())
}

fn entries(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.strip_suffix(b"\0").unwrap_or(list).split(|&byte| byte == 0)
}

/// Node has marked all of them to be closed by `exec`. Its own are those of its event loops: objects
/// of the kernel's, and pipes of which it holds both ends.
fn inherited_descriptors() -> Vec<RawFd> {
    let open = Vec::from_iter(crate::system::open_files());
    // SAFETY: it only reads the descriptor's flags.
    let direction =
        |descriptor| unsafe { libc::fcntl(descriptor, libc::F_GETFL) } & libc::O_ACCMODE;
    let is_nodes_own = |(descriptor, target): &(RawFd, PathBuf)| {
        let is_other_end = |(other, same): &(RawFd, PathBuf)| {
            same == target && direction(*other) != direction(*descriptor)
        };
        let name = target.as_os_str().as_bytes();
        name.starts_with(b"anon_inode:")
            || (name.starts_with(b"pipe:") && open.iter().any(is_other_end))
    };
    open.iter().filter(|it| it.0 <= 2 || !is_nodes_own(it)).map(|it| it.0).collect()
}
