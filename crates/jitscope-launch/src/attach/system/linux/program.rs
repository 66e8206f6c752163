//! Finds the Node among the files of a process.
//!
//! The kernel knows only the program that it started. That may be a loader or an emulator, as under
//! `ld.so node app.js`, or in a container for another CPU.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use object::{Import, Object};

use crate::attach::system::{holds_node, is_libnode, lists_nodes_start};

/// Takes the process's folder in `/proc`, and the program that the kernel started. Returns a path in that
/// folder, and the name that the process has for the file.
pub(super) fn find_node(folder: &Path, started: &Path) -> Option<(PathBuf, PathBuf)> {
    let started = (folder.join("exe"), started.to_owned());
    let loaded = loaded_files(&fs::read(folder.join("maps")).unwrap_or_default());
    let loaded =
        loaded.into_iter().map(|it| (folder.join("root").join(&it), Path::new("/").join(it)));
    let (libraries, others): (Vec<_>, Vec<_>) = loaded.partition(|(_, name)| is_libnode(name));
    let has_library = libraries.iter().any(|(file, _)| holds_node(file));
    let is_node =
        |(file, _): &(PathBuf, PathBuf)| holds_node(file) || has_library && starts_node(file);
    [started.clone()].into_iter().chain(others).find(is_node).or(has_library.then_some(started))
}

/// Leaves out the words of a loader or an emulator. An emulator may name the program twice.
pub(super) fn own_words(mut words: Vec<OsString>, program: &Path) -> Vec<OsString> {
    let names_it = |word: &&OsString| Path::new(word).file_name() == program.file_name();
    let first = words.iter().position(|word| names_it(&word)).unwrap_or(0);
    let repeats = words[first..].iter().take_while(names_it).count();
    words.split_off(first + repeats.saturating_sub(1))
}

/// Each path lacks its first slash. A file that is loaded has its variables mapped for writing. One
/// that a debugger or a profiler only reads has not.
fn loaded_files(maps: &[u8]) -> Vec<PathBuf> {
    let maps = String::from_utf8_lossy(maps);
    let writable = maps.lines().filter(|line| line.split(' ').nth(1) == Some("rw-p"));
    let mut files: Vec<_> =
        writable.filter_map(|line| Some(line.split_once(" /")?.1.into())).collect();
    files.dedup();
    files
}

/// Whether this program calls the Node that is in a library.
fn starts_node(file: &Path) -> bool {
    lists_nodes_start(file, |file| Some(file.imports().ok()?.iter().map(Import::name).collect()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_command_line_starts_at_the_program() {
        for (line, own) in [
            (
                "/lib/ld.so --library-path lib /bin/node --no-addons a.js",
                "/bin/node --no-addons a.js",
            ),
            ("/bin/qemu-aarch64 /bin/node node --no-addons node", "node --no-addons node"),
            ("/lib/ld.so a title", "/lib/ld.so a title"),
        ] {
            let words = line.split(' ').map(Into::into).collect();
            assert_eq!(super::own_words(words, "/usr/bin/node".as_ref()).join(" ".as_ref()), own);
        }
    }
}
