//! Asks a Node what it can do. Node refuses to start with a flag that it does not know, so flags
//! are chosen by its own list. The addon is tried here too, where a crash harms nobody.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::assets::{self, Assets};
use crate::node_options::Grammar;
use crate::question::{ask, is_listed};

/// The V8 flags that a Node is asked about.
const V8_FLAGS_USED: &[&str] = &[
    "log-code",
    "log-ic",
    "log-deopt",
    "log-maps",
    "log-maps-details",
    "detailed-line-info",
    "short-builtin-calls",
    "redirect-code-traces",
    "redirect-code-traces-to",
    "interpreted-frames-native-stack",
    "compact-code-space",
    "prof",
    "prof-sampling-interval",
    "prof-cpp",
    "log",
    "log-source-code",
    "log-source-position",
    "log-feedback-vector",
];

/// A single executable has this in it. It would take any question as a reason to run its program.
const SINGLE_EXECUTABLE_MARK: &[u8] = b"NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2:1";

#[derive(Serialize, Deserialize)]
pub struct NodeFacts {
    #[serde(flatten)]
    pub answers: Answers,
    pub grammar: Grammar,
    /// Those of [`V8_FLAGS_USED`] that it knows.
    flags: Vec<String>,
}

/// What `js/jitscope-probe.cjs` prints.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answers {
    pub version: String,
    pub v8_version: String,
    exec_path: PathBuf,
    /// The addon that is built for its C library.
    pub addon_name: String,
    /// Why the addon does not load, if it does not.
    pub addon_problem: Option<String>,
    /// Why the addon cannot sample it, if it cannot.
    pub sampler_problem: Option<String>,
}

impl NodeFacts {
    /// An error reads well after the program's name.
    pub fn of(node: &Path, assets: &Assets, scratch: &Path) -> Result<Self, String> {
        let file = node.metadata().map_err(|error| format!("cannot be read ({error})"))?;
        let identity =
            (node, jitscope_os::file_number(node), file.len(), file.modified().ok(), V8_FLAGS_USED);
        let name = format!("node-{:016x}.json", FxBuildHasher.hash_one(identity));
        let remembered =
            |folder: &Path| serde_json::from_slice(&fs::read(folder.join(&name)).ok()?).ok();
        if let Some(facts) = remembered(&assets.folder).or(remembered(scratch)) {
            return facts;
        }
        let facts = crate::cpu_time::uncounted(scratch, || Self::find(node, assets));
        // A version manager's wrapper may choose another Node next time, and a fault may pass.
        let will_hold = facts.as_ref().is_ok_and(|Self { answers, .. }| {
            answers.sampler_problem.is_none()
                && dunce::canonicalize(node).is_ok_and(|real| real == answers.exec_path)
        });
        let folder = if will_hold { &assets.folder } else { scratch };
        let _ = serde_json::to_vec(&facts).map(|json| assets::place(folder, &name, &json));
        facts
    }

    pub fn knows(&self, flag: &str) -> bool {
        self.flags.iter().any(|known| known == flag)
    }

    fn find(node: &Path, assets: &Assets) -> Result<Self, String> {
        let binary = fs::read(node).unwrap_or_default();
        if memchr::memmem::find(&binary, SINGLE_EXECUTABLE_MARK).is_some() {
            return Err("is a single executable, which takes none of V8's flags".into());
        }
        // The script prints a better answer after each step, since the next one may crash.
        let printed = ask(node, &[&assets.probe().to_string_lossy()])?;
        let answers = printed.lines().rev().find_map(|line| serde_json::from_str(line).ok());
        let answers: Answers = answers.ok_or("does not answer as Node does")?;
        let v8_help = ask(&answers.exec_path, &["--v8-options"])?;
        let is_known = |flag: &&&str| is_listed(&v8_help, flag);
        Ok(Self {
            grammar: Grammar::from_help(&ask(&answers.exec_path, &["--help"])?),
            flags: V8_FLAGS_USED.iter().filter(is_known).map(|&flag| flag.into()).collect(),
            answers,
        })
    }
}
