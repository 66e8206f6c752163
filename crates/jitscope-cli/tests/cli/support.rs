//! Runs the binary in a folder of its own, and reads its JSON.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{fs, str};

use serde_json::Value;
use tempfile::TempDir;
use test_support::Node;

pub const JITSCOPE: &str = env!("CARGO_BIN_EXE_jitscope");
pub const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
/// Where [`Project::run`] records, within the project.
pub const RECORDING: &str = "recording";

/// An empty folder to work in, with one Node on the path.
pub struct Project {
    pub node: Node,
    folder: TempDir,
}

impl Project {
    pub fn new(node: Node) -> Self {
        println!("Node {}", node.major);
        Self { node, folder: tempfile::tempdir().unwrap() }
    }

    /// For what does not depend on the version.
    pub fn any() -> Self {
        Self::new(Node::version(24))
    }

    pub fn each() -> impl Iterator<Item = Self> {
        Node::all().into_iter().map(Self::new)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Any program, in this folder and with this Node.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        self.node.put_on_path(&mut command).current_dir(self.folder.path());
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.env_remove("NODE_OPTIONS").env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn jitscope(&self, args: &[&str]) -> Command {
        let mut command = self.command(JITSCOPE);
        command.args(args);
        command
    }

    /// `jitscope run`, into [`RECORDING`].
    pub fn run(&self, options: &[&str], words: &[&str]) -> Command {
        self.jitscope(&[&["run", "-o", RECORDING], options, &["--"], words].concat())
    }

    /// Records a command, which must succeed, and returns its report.
    pub fn record(&self, words: &[&str]) -> Value {
        succeed(&mut self.run(&[], words));
        self.report(&[RECORDING])
    }

    pub fn report(&self, args: &[&str]) -> Value {
        let output = succeed(&mut self.jitscope(&[&["report", "--json"], args].concat()));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The standard output of a command that must succeed.
    pub fn show(&self, args: &[&str]) -> String {
        text(&succeed(&mut self.jitscope(args)).stdout).into()
    }

    /// The one line with which a command must be refused.
    pub fn refusal(&self, args: &[&str]) -> String {
        let output = self.jitscope(args).output().unwrap();
        let message = text(&output.stderr);
        assert_eq!((output.status.code(), message.lines().count()), (Some(2), 1), "{message}");
        assert_eq!(text(&output.stdout), "");
        message.trim_end().into()
    }

    /// The names in one of its folders, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The recording's files whose names end so.
    pub fn recorded(&self, ending: &str) -> Vec<PathBuf> {
        let names = self.list(RECORDING).into_iter().filter(|name| name.ends_with(ending));
        names.map(|name| self.path(RECORDING).join(name)).collect()
    }
}

pub fn program(name: &str) -> String {
    format!("{PROGRAMS}/{name}")
}

pub fn browser_script(name: &str) -> String {
    format!("{}/tests/browser/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The number of the line of a program that ends in the comment `marker`.
pub fn marked_line(name: &str, marker: &str) -> u64 {
    let source = fs::read_to_string(program(name)).unwrap();
    1 + source.lines().position(|line| line.ends_with(&format!("// {marker}"))).unwrap() as u64
}

pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, text(&output.stderr));
    output
}

pub fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

pub fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no count"))
}

pub fn millis(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no time"))
}

/// The row that has this value in this field.
pub fn row_with<'r>(list: &'r Value, field: &str, value: &str) -> &'r Value {
    let found = rows(list).iter().find(|row| row[field] == value);
    found.unwrap_or_else(|| panic!("no {field} is {value} in {list:#}"))
}

/// The costliest finding that has a fix. Whether a site outranks the rest of its own line depends on the CPU.
pub fn first_to_fix(report: &Value) -> &Value {
    let found = rows(&report["findings"]).iter().find(|finding| finding["fix"].is_string());
    found.unwrap_or_else(|| panic!("no fix in {:#}", report["findings"]))
}

pub fn sum<'a>(rows: impl IntoIterator<Item = &'a Value>, field: &str) -> u64 {
    rows.into_iter().map(|row| number(&row[field])).sum()
}

pub fn in_script(row: &Value, file: &str) -> bool {
    row["script"].as_str().is_some_and(|script| script.ends_with(file))
}

/// The ticks with a function of this name on the stack.
pub fn ticks_under(report: &Value, name: &str) -> u64 {
    sum(rows(&report["functions"]).iter().filter(|row| row["name"] == name), "totalTicks")
}

pub fn has_note(report: &Value, words: &str) -> bool {
    rows(&report["notes"]).iter().any(|note| note.as_str().unwrap().contains(words))
}

/// Checks the report's sums against the records, counted here without the product's reader.
pub fn assert_sums_match(report: &Value, files: &[PathBuf]) {
    let (mut ticks, mut misses, mut deopts) = (0, 0, 0);
    for file in files {
        for line in fs::read(file).unwrap().split(|&byte| byte == b'\n') {
            let kind = line.split(|&byte| byte == b',').next().unwrap();
            let is_ic = kind.ends_with(b"IC") && kind.iter().all(u8::is_ascii_alphabetic);
            ticks += u64::from(kind == b"tick");
            deopts += u64::from(kind == b"code-deopt");
            misses += u64::from(is_ic && kind.len() < line.len());
        }
    }
    let found = [
        number(&report["ticks"]["total"]),
        sum(rows(&report["functions"]), "selfTicks"),
        sum(rows(&report["scripts"]), "selfTicks"),
        sum(rows(&report["ics"]), "misses"),
        sum(rows(&report["deopts"]), "count"),
    ];
    assert_eq!(found, [ticks, ticks, ticks, misses, deopts], "{files:?}");
}
