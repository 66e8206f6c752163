//! Finds the reasons why a recording is not whole that show before its logs are read.

use std::path::PathBuf;

use jitscope::recording::format::{COMPRESSED, GAP_PREFIX, Manifest, stem};

/// How the notes start that meant a gap before there was a prefix for it.
const EARLIER_WORDINGS: [&str; 3] = [
    "The recording reached its limit",
    "The disk was nearly full",
    "V8 logs nothing while --cpu-prof",
];

/// If a note says that the recording is not whole, the reason that it gives.
pub(crate) fn in_note(note: &str) -> Option<String> {
    let is_earlier = EARLIER_WORDINGS.iter().any(|start| note.starts_with(start));
    let earlier = is_earlier.then(|| note.replacen("The ", "the ", 1));
    note.strip_prefix(GAP_PREFIX).map(String::from).or(earlier)
}

/// What the manifest says, and the files that should be among `files` but are not.
pub(crate) fn in_folder(manifest: &Manifest, files: &[PathBuf]) -> Vec<String> {
    let names: Vec<_> = files.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    let sealed = manifest.line_counts.iter().flat_map(|counts| counts.keys().cloned());
    let sampled = names.iter().filter_map(|name| Some(format!("{}.log", stem(name, ".samples")?)));
    let is_missing = |name: &String| {
        COMPRESSED.iter().all(|suffix| names.binary_search(&&*format!("{name}{suffix}")).is_err())
    };
    let missing =
        sealed.chain(sampled).filter(is_missing).map(|name| format!("{name} is missing."));
    let unfinished = manifest.is_unfinished().then(|| {
        "the run has not ended, or was killed. This is what it has recorded so far.".into()
    });
    manifest.gaps.iter().cloned().chain(missing).chain(unfinished).collect()
}
