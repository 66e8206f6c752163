use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;
use test_support::process::{run, wrap};

pub const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// The language, and the pkg-config package.
pub type Build = (&'static [&'static str], &'static str);
pub const C_SHARED: Build = (&["cc", "-std=c11"], "jitscope");
pub const CPP_STATIC: Build = (&["c++", "-std=c++11", "-xc++"], "jitscope-static");

pub static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-library");
    let beside_this_test = std::env::current_exe().unwrap().with_file_name("");
    run(Command::new(format!("{CRATE}/install")).arg(&prefix).arg("--built").arg(beside_this_test));
    prefix
});

/// A program in a scratch folder, which is also where it runs.
pub struct Program(TempDir);

impl Program {
    pub fn build(source: &str, (compiler, package): Build, flags: &[&OsStr]) -> Self {
        let (program, libraries) = (Self(tempfile::tempdir().unwrap()), PREFIX.join("lib"));
        let mut pkg_config = Command::new("pkg-config");
        pkg_config.env("PKG_CONFIG_PATH", libraries.join("pkgconfig"));
        let found = run(pkg_config.args(["--cflags", "--libs", package]));
        run(Command::new(compiler[0])
            .args(&compiler[1..])
            .args(["-g", "-O1", "-fno-omit-frame-pointer", "-pthread"])
            .args(["-Wall", "-Wextra", "-Wpedantic", "-Werror"])
            .args(flags)
            .arg(Path::new(CRATE).join(source))
            .args(found.split_whitespace())
            .arg(format!("-Wl,-rpath,{}", libraries.display()))
            .arg("-o")
            .arg(program.file("program")));
        program
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.file("program"));
        command.args(arguments).current_dir(self.folder());
        command
    }

    /// Fails on any error or leak that valgrind is sure of.
    pub fn run_under_valgrind(&self, command: &Command) -> String {
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["--quiet", "--error-exitcode=9", "--fair-sched=yes", "--smc-check=all"]);
        valgrind.args(["--leak-check=full", "--errors-for-leak-kinds=definite"]);
        valgrind.args(["--num-callers=100", &format!("--suppressions={CRATE}/valgrind.supp")]);
        run(wrap(valgrind.current_dir(self.folder()), command))
    }
}
