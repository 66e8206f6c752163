//! Where files go, and who may touch them.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, accessat};

pub const DISCARDING_FILE: Option<&str> = None;

/// A program that empties its temporary folder does not reach this one.
pub fn lasting_temp_folder() -> PathBuf {
    "/var/tmp".into()
}

pub fn spare_temp_folder() -> Option<PathBuf> {
    Some("/tmp".into())
}

pub fn cache_folder() -> Option<PathBuf> {
    let chosen =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

pub fn others_can_replace_files_in(folder: &Path, holds_the_files: bool) -> bool {
    const GROUP_WRITES: u32 = 0o020;
    const ALL_WRITE: u32 = 0o002;
    const STICKY: u32 = 0o1000;
    let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    folder.metadata().map_or(true, |folder| {
        // Many systems give each user a group of their own, with the same number.
        let shares_group =
            folder.mode() & GROUP_WRITES != 0 && !(folder.gid() == group && group == user);
        let is_open = shares_group || folder.mode() & ALL_WRITE != 0;
        let is_guarded = folder.mode() & STICKY != 0 && !holds_the_files;
        ![0, user].contains(&folder.uid()) || (is_open && !is_guarded)
    })
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn let_all_read(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(if path.is_dir() { 0o755 } else { 0o644 }))
}

pub fn check_writable(folder: &Path) -> io::Result<()> {
    Ok(accessat(CWD, folder, Access::WRITE_OK | Access::EXEC_OK, AtFlags::EACCESS)?)
}
