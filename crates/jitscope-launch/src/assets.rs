//! The files that this program carries inside it and Node must read from disk.
//!
//! They go in the user's cache folder, and are unpacked again if they vanish during a run. Node runs
//! them, so they are only put where no other user can write.

use std::fs;
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::system::{self, cache_folder, create_private_folder, others_can_replace_files_in};

const PRELOAD: &str = "jitscope-preload.cjs";
const IDLE_PRELOAD: &str = "jitscope-idle.cjs";
const ADDON: &str = "jitscope.node";
const GLIBC_ADDON: &str = "jitscope-glibc.node";
/// What records a running process. Each needs only those before it.
const ATTACHING: [&str; 3] =
    ["jitscope-captured.cjs", "jitscope-activity.cjs", "jitscope-attach.cjs"];
/// Coverage tools and stack traces leave out what lies in a folder of this name.
const SCRIPTS_FOLDER: &str = "node_modules";

macro_rules! with_addon {
    ($($script:literal),* $(,)?) => {
        &[
            // It is empty on a platform that has no addon.
            (ADDON, include_bytes!(concat!(env!("OUT_DIR"), "/jitscope.node"))),
            // It is empty unless the first is for musl.
            (GLIBC_ADDON, include_bytes!(concat!(env!("OUT_DIR"), "/jitscope-glibc.node"))),
            $(($script, include_bytes!(concat!("../js/", $script)))),*
        ]
    };
}

const FILES: &[(&str, &[u8])] = with_addon![
    "jitscope-activity.cjs",
    "jitscope-addon.cjs",
    "jitscope-attach.cjs",
    "jitscope-captured.cjs",
    "jitscope-children.cjs",
    "jitscope-files.cjs",
    "jitscope-full-path.cjs",
    "jitscope-idle.cjs",
    "jitscope-libc.cjs",
    "jitscope-notes.cjs",
    "jitscope-preload.cjs",
    "jitscope-probe.cjs",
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
    "jitscope-types-thinning.cjs",
    "jitscope-types-values.cjs",
    "jitscope-types-vm.cjs",
    "jitscope-types.cjs",
    "jitscope-windows.cjs",
    "jitscope-workers.cjs",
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

    /// Unpacks them again if the program has removed them.
    pub fn restore(&self) -> io::Result<()> {
        let is_there = |(name, _): &(&str, _)| self.preload.with_file_name(name).exists();
        if FILES.iter().all(is_there) { Ok(()) } else { Self::unpack_in(&self.folder).map(drop) }
    }

    pub fn probe(&self) -> PathBuf {
        self.preload.with_file_name("jitscope-probe.cjs")
    }

    pub fn full_path_script(&self) -> PathBuf {
        self.preload.with_file_name("jitscope-full-path.cjs")
    }

    /// Where V8 prints its code traces until the addon has loaded. Nobody reads it.
    pub fn code_traces(&self) -> PathBuf {
        system::DISCARDING_FILE.map_or_else(|| self.folder.join("traces"), PathBuf::from)
    }

    fn unpack_in(folder: &Path) -> io::Result<Self> {
        let naming = |error| format!("cannot unpack into {}: {error}", folder.display());
        Self::try_to_unpack_in(folder).map_err(|error| io::Error::other(naming(error)))
    }

    fn try_to_unpack_in(folder: &Path) -> io::Result<Self> {
        create_private_folder(folder)?;
        let folder = dunce::canonicalize(folder)?;
        folder.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
        if let Some(open) = folder
            .ancestors()
            .find(|ancestor| others_can_replace_files_in(ancestor, *ancestor == folder))
        {
            return Err(io::Error::other(format!("other users can write to {}", open.display())));
        }
        let scripts = folder.join(SCRIPTS_FOLDER);
        create_private_folder(&scripts)?;
        for (name, content) in FILES {
            place(&scripts, name, content)?;
        }
        Ok(Self { preload: scripts.join(PRELOAD), addon: scripts.join(ADDON), folder })
    }
}

/// Writes the preload that waits for a signal into `folder`, for any user to read. Returns its path.
pub fn install_idle_preload(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let is_needed = |name| {
        [IDLE_PRELOAD, "jitscope-libc.cjs", ADDON, GLIBC_ADDON].contains(name)
            || ATTACHING.contains(name)
    };
    for (name, content) in FILES.iter().filter(|(name, _)| is_needed(name)) {
        place(folder, name, content)?;
        system::let_all_read(&folder.join(name))?;
    }
    Ok(dunce::canonicalize(folder)?.join(IDLE_PRELOAD))
}

/// An expression for the exports of `jitscope-attach.cjs`, which loads no file. It needs a `require`.
pub fn attaching_script() -> String {
    let load = |name: &str| {
        let text =
            FILES.iter().filter(|file| file.0 == name).map(|it| String::from_utf8_lossy(it.1));
        format!(
            "((module, require) => {{\n{}\n}})(last = ours['./{name}'] = {{}}, load);\n",
            String::from_iter(text)
        )
    };
    format!(
        "((ours, last) => {{ const load = (name) => ours[name]?.exports ?? require(name);\n\
         {} return last.exports; }})({{}})",
        String::from_iter(ATTACHING.map(load))
    )
}

/// Another run may be doing the same, so the file appears in one step. One that is right is never
/// replaced, since a process may have it open.
pub fn place(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    let is_right = || fs::read(&path).is_ok_and(|found| found == content);
    if !is_right() {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.as_file_mut().write_all(content)?;
        if let Some(refused) = draft.persist_noclobber(&path).err().filter(|_| !is_right()) {
            refused.file.persist(&path)?;
        }
    }
    Ok(())
}
