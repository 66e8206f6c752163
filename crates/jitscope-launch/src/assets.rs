//! The files that this program carries inside it and Node must read from disk.
//!
//! They go in the user's cache folder, where they outlast the run: a daemon that the command leaves
//! behind still has the preload in its NODE_OPTIONS, and would fail without it. Node runs them, so
//! they are only put where no other user can write.

use std::fs::{self, DirBuilder};
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

const PRELOAD: &str = "jitscope-preload.cjs";
const ADDON: &str = "jitscope.node";

macro_rules! with_addon {
    ($($script:literal),* $(,)?) => {
        &[
            // It is empty on a platform that has no addon.
            (ADDON, include_bytes!(concat!(env!("OUT_DIR"), "/jitscope.node"))),
            $(($script, include_bytes!(concat!("../js/", $script)))),*
        ]
    };
}

const FILES: &[(&str, &[u8])] = with_addon![
    "jitscope-addon.cjs",
    "jitscope-children.cjs",
    "jitscope-preload.cjs",
    "jitscope-types-engine.cjs",
    "jitscope-types-helpers.cjs",
    "jitscope-types-inspector.cjs",
    "jitscope-types-journal.cjs",
    "jitscope-types-loader-thread.cjs",
    "jitscope-types-loaders.cjs",
    "jitscope-types-probes.cjs",
    "jitscope-types-rewriter.cjs",
    "jitscope-types-scripts.cjs",
    "jitscope-types-text.cjs",
    "jitscope-types-values.cjs",
    "jitscope-types-vm.cjs",
    "jitscope-types.cjs",
];

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Assets {
    pub folder: PathBuf,
    pub preload: PathBuf,
    pub addon: PathBuf,
}

impl Assets {
    /// Where there is no safe cache folder, `fallback` serves.
    pub fn unpack(fallback: &Path) -> io::Result<Self> {
        let version = format!("{:016x}", FxBuildHasher.hash_one(FILES));
        let cached =
            cache_folder().map(|cache| Self::unpack_in(&cache.join("jitscope").join(version)));
        cached.and_then(Result::ok).map_or_else(|| Self::unpack_in(fallback), Ok)
    }

    fn unpack_in(folder: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let folder = folder.canonicalize()?;
        if let Some(open) = folder
            .ancestors()
            .find(|ancestor| others_can_replace_files_in(ancestor, *ancestor == folder))
        {
            return Err(io::Error::other(format!("other users can write to {}", open.display())));
        }
        for (name, content) in FILES {
            place(&folder, name, content)?;
        }
        Ok(Self { preload: folder.join(PRELOAD), addon: folder.join(ADDON), folder })
    }
}

fn cache_folder() -> Option<PathBuf> {
    let chosen =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

fn others_can_replace_files_in(folder: &Path, holds_the_files: bool) -> bool {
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

/// Another run may be doing the same, so the file appears in one step.
pub fn place(folder: &Path, name: &str, content: &[u8]) -> io::Result<PathBuf> {
    let path = folder.join(name);
    if !fs::read(&path).is_ok_and(|found| found == content) {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(content)?;
        draft.persist(&path)?;
    }
    Ok(path)
}
