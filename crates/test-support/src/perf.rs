//! Drives the real perf.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{run, wrap};

/// A recording in a scratch folder, which is also the program's working folder.
pub struct Profile {
    folder: PathBuf,
    data: &'static str,
    /// What the program printed.
    pub output: String,
}

/// The samples that fell on one line of one function.
#[derive(Debug)]
pub struct Row {
    /// How many.
    pub samples: u32,
    /// The function's name.
    pub symbol: String,
    /// Such as `math.toy:3`.
    pub line: String,
}

impl Profile {
    /// Samples `program`'s CPU time, so that a busy machine gives as many samples as an idle one.
    pub fn record(folder: &Path, options: &[&str], program: &Command) -> Self {
        let mut profile =
            Self { folder: folder.to_owned(), data: "perf.data", output: String::new() };
        let mut perf = profile.perf("record");
        perf.args([
            "-k",
            "mono",
            "-e",
            "cpu-clock:u",
            "-F",
            "997",
            "--no-buildid",
            "-o",
            profile.data,
        ]);
        profile.output = run(wrap(perf.args(options).arg("--"), program));
        profile
    }

    /// Merges the jitdump into the recording.
    #[must_use]
    pub fn inject(self) -> Self {
        let data = "injected.data";
        run(self.perf("inject").args(["--jit", "-i", self.data, "-o", data]));
        Self { data, ..self }
    }

    /// What `perf report` says of each function, hottest first.
    pub fn symbols(&self) -> Vec<Row> {
        self.report(&["--sort", "sym"])
    }

    /// What `perf report` says of the functions whose name holds `name`, hottest line first.
    pub fn lines(&self, name: &str) -> Vec<Row> {
        // perf is slow to find lines in large libraries, so it is asked only about these symbols.
        let symbols = self.symbols();
        let wanted = symbols.iter().map(|row| &*row.symbol).filter(|symbol| symbol.contains(name));
        // Code that has moved has two rows, and perf takes no name twice.
        let wanted = Vec::from_iter(wanted.collect::<BTreeSet<_>>()).join(",");
        assert!(!wanted.is_empty(), "no {name} in {symbols:#?}");
        // Given a single name, it would leave out the column of names.
        self.report(&["--sort", "sym,srcline", "--symbols", &format!("{wanted},-")])
    }

    /// Asserts that the samples in the function `name` were unwound to `caller`. A few fall in
    /// prologues and epilogues, which compilers do not all describe.
    #[track_caller]
    pub fn assert_called_by(&self, name: &str, caller: &str) {
        let mut stacks = self.stacks();
        stacks.retain(|stack| stack[0].contains(name));
        let reaches = |stack: &&Vec<String>| stack[1..].iter().any(|frame| frame.contains(caller));
        let unwound = stacks.iter().filter(reaches).count();
        assert!(
            unwound * 10 > stacks.len() * 9,
            "{name}: {unwound} of {}: {:?}",
            stacks.len(),
            stacks.last()
        );
    }

    /// The function names of each sample's stack, innermost first.
    fn stacks(&self) -> Vec<Vec<String>> {
        let script =
            run(self.perf("script").args(["-i", self.data, "-F", "ip,sym", "--no-inline"]));
        let name = |frame: &str| Some(frame.trim().split_once(' ')?.1.to_owned());
        let stacks = script.split("\n\n").map(|stack| stack.lines().filter_map(name).collect());
        stacks.filter(|stack: &Vec<_>| !stack.is_empty()).collect()
    }

    fn report(&self, options: &[&str]) -> Vec<Row> {
        let mut perf = self.perf("report");
        perf.args(["-i", self.data, "--stdio", "--no-children", "-g", "none", "-n", "-t", "\t"]);
        let row = |text: &str| {
            let mut fields = text.split('\t').map(str::trim).skip(1);
            let samples = fields.next()?.parse().ok()?;
            let symbol = fields.next()?.strip_prefix("[.] ")?.to_owned();
            Some(Row { samples, symbol, line: fields.next().unwrap_or_default().to_owned() })
        };
        run(perf.args(options)).lines().filter_map(row).collect()
    }

    fn perf(&self, subcommand: &str) -> Command {
        let mut perf = Command::new("perf");
        perf.current_dir(&self.folder).env("DEBUGINFOD_URLS", "").arg("--buildid-dir");
        perf.arg(self.folder.join("build-ids")).arg(subcommand);
        perf
    }
}
