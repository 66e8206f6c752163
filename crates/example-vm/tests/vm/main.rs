//! The example VM as its users run it, and each tool's view of it.

#![cfg(all(target_os = "linux", target_arch = "x86_64", feature = "instruments"))]

mod language;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A scratch folder that holds `main.toy`.
struct Program(TempDir);

impl Program {
    fn new(source: &str) -> Self {
        let program = Self(tempfile::tempdir().unwrap());
        fs::write(program.file("main.toy"), source).unwrap();
        program
    }

    /// The demonstration, made short enough for a debug build.
    fn demo() -> Self {
        Self::new(&include_str!("../../programs/demo.toy").replace("audit < 150", "audit < 12"))
    }

    fn folder(&self) -> &Path {
        self.0.path()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_example-vm"));
        command.args(options).arg(self.file("main.toy")).current_dir(self.folder());
        command
    }
}
