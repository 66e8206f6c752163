//! Removes old recordings from the default folder.

use std::path::Path;

use jitscope::recording::format::Folder;

use crate::Lengths;
use crate::disk::entries;
use crate::manifest::read_manifest;

/// How many earlier recordings are kept.
pub const KEPT_RECORDINGS: usize = 20;
/// How much they may hold together. The newest is kept whatever its size.
pub const KEPT_BYTES: u64 = 2_000_000_000;

/// Only a folder that still has the name that it was given is ours to remove.
pub(crate) fn prune(home: &Path) {
    let ours = entries(home).unwrap_or_default().into_iter().filter_map(|folder| {
        let manifest = read_manifest(&folder).ok()?;
        (folder.file_name()? == manifest.automatic_name?.as_str() && !folder.is_symlink())
            .then_some((manifest.started_at, folder))
    });
    let mut ours: Vec<_> = ours.collect();
    ours.sort();
    let mut bytes = 0;
    for (newer, (_, folder)) in ours.iter().rev().enumerate() {
        bytes += Lengths::of(folder).total();
        if newer >= KEPT_RECORDINGS || (newer > 0 && bytes > KEPT_BYTES) {
            let _ = Folder::claim(folder).and_then(Folder::remove);
        }
    }
}
