//! Which files get probes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Selection {
    cwd: PathBuf,
    include: Vec<String>,
    exclude: Vec<String>,
}

impl Selection {
    pub fn new(cwd: PathBuf, include: &[String], exclude: &[String]) -> Self {
        Self { cwd, include: include.into(), exclude: exclude.into() }
    }

    pub fn has(&self, file: &str) -> bool {
        let is_in = |globs: &[String]| globs.iter().any(|glob| self.matches(glob, file));
        let is_included = if self.include.is_empty() {
            !Path::new(file).iter().any(|name| name == "node_modules")
        } else {
            is_in(&self.include)
        };
        is_included && !is_in(&self.exclude)
    }

    pub fn unused_globs<'f>(&self, files: impl Iterator<Item = &'f str> + Clone) -> Vec<&String> {
        self.include
            .iter()
            .filter(|glob| !files.clone().any(|file| self.matches(glob, file)))
            .collect()
    }

    /// A glob that matches a folder matches all that is in it. One with no slash matches a name
    /// at any depth, and one that starts with `**` also matches outside the working folder.
    fn matches(&self, glob: &str, file: &str) -> bool {
        let glob = with_slashes(glob);
        let glob = glob.trim_end_matches('/');
        let (mut base, mut relative) = (self.cwd.as_path(), glob.trim_start_matches("./"));
        while let Some(rest) = relative.strip_prefix("../") {
            (base, relative) = (base.parent().unwrap_or(base), rest);
        }
        let file = Path::new(file);
        let path = match file.strip_prefix(base) {
            _ if Path::new(glob).has_root() => file,
            Ok(_) if glob == "." => return true,
            Ok(below) => below,
            Err(_) if glob.starts_with("**") || !glob.contains('/') => file,
            Err(_) => return false,
        };
        let is_match = |text: &std::ffi::OsStr| {
            fast_glob::glob_match(relative, with_slashes(&text.to_string_lossy()))
        };
        path.ancestors().any(|it| is_match(it.as_os_str()))
            || !glob.contains('/') && path.iter().any(is_match)
    }
}

/// In a glob, a backslash would escape the next character.
fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_name_files_and_folders() {
        let files = [
            "/home/app/src/a.js",
            "/home/app/src/a.test.js",
            "/home/app/node_modules/x/src/b.mjs",
            "/home/lib/c.js",
        ];
        let chosen = |include: &[&str], exclude: &[&str]| {
            let own = |globs: &[&str]| globs.iter().map(|&glob| glob.into()).collect();
            let (cwd, include, exclude) = ("/home/app".into(), own(include), own(exclude));
            let selection = Selection { cwd, include, exclude };
            files.map(|file| u8::from(selection.has(file)))
        };
        assert_eq!(chosen(&[], &[]), [1, 1, 0, 1]);
        assert_eq!(chosen(&[], &["*.test.js", "../lib"]), [1, 0, 0, 0]);
        assert_eq!(chosen(&["**"], &[]), [1, 1, 1, 1]);
        assert_eq!(chosen(&["."], &[]), [1, 1, 1, 0]);
        assert_eq!(chosen(&["./src/"], &[]), [1, 1, 0, 0]);
        assert_eq!(chosen(&["src/*.js"], &["**/*.test.*"]), [1, 0, 0, 0]);
        assert_eq!(chosen(&["node_modules/x", "/home/lib/*"], &[]), [0, 0, 1, 1]);
        assert_eq!(chosen(&["**/{b,c}.*js"], &[]), [0, 0, 1, 1]);
        assert_eq!(chosen(&["app"], &[]), [0, 0, 0, 0]);
    }
}
