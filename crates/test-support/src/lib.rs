//! Finds the outside programs that `scripts/test` installs. A missing one fails the test.

pub mod allocations;
pub mod gdb;
pub mod perf;
pub mod process;
pub mod trace;
pub mod vtune;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The major versions of Node that are supported.
pub const NODE_MAJORS: [u32; 5] = [18, 20, 22, 24, 26];

/// One installed Node.
#[derive(Clone, Debug)]
pub struct Node {
    /// Such as 24.
    pub major: u32,
    /// The `node` binary.
    pub path: PathBuf,
}

impl Node {
    /// The installed Node with this major version.
    pub fn version(major: u32) -> Self {
        Self { major, path: tool(&format!("node{major}/bin/node")) }
    }

    /// The oldest and the newest Node, or those whose major versions `JITSCOPE_TEST_NODES` lists.
    pub fn all() -> Vec<Self> {
        let [oldest, .., newest] = NODE_MAJORS;
        let majors = env::var("JITSCOPE_TEST_NODES").unwrap_or(format!("{oldest} {newest}"));
        majors.split(' ').map(|it| Self::version(it.parse().expect("a major version"))).collect()
    }

    /// Makes this the `node`, `npm` and `npx` that `command` finds.
    pub fn put_on_path<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [self.path.parent().unwrap().to_owned()];
        let path = env::join_paths(folders.into_iter().chain(env::split_paths(&inherited)));
        command.env("PATH", path.unwrap())
    }
}

/// A file in the folder of installed tools.
pub fn tool(relative: &str) -> PathBuf {
    let default = || env::home_dir().expect("a home folder").join(".cache/jitscope-test");
    let tools = env::var_os("JITSCOPE_TEST_TOOLS").map_or_else(default, PathBuf::from);
    installed(tools.join(relative))
}

/// A file in the workspace's `node_modules`.
pub fn npm_file(relative: &str) -> PathBuf {
    installed(workspace().join("node_modules").join(relative))
}

/// The `jitscope` command, for the tests of other crates.
pub fn jitscope() -> Command {
    let beside_the_tests = env::current_exe().unwrap().ancestors().nth(2).unwrap().join("jitscope");
    assert!(beside_the_tests.exists(), "run `cargo build` first");
    Command::new(beside_the_tests)
}

/// The JSON report of a recording.
pub fn report(recording: &Path) -> serde_json::Value {
    process::run(jitscope().args(["report", "--json"]).arg(recording)).parse().unwrap()
}

/// The top of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn installed(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing; scripts/test installs it", path.display());
    path
}
