//! Asks a Node what it can do. Node refuses to start with a flag that it does not know, so flags
//! are chosen by its own list, not by a table of versions that the next release would outdate.

use std::hash::BuildHasher;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::assets;
use crate::settings::Settings;

/// Set while a Node is being asked, in case it is a wrapper that comes back to the shim.
pub const PROBING_VARIABLE: &str = "JITSCOPE_PROBING";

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
];

const QUESTION: &str = "
    const loaded = { exports: {} };
    let problem = null;
    try {
        if (fs.statSync(process.argv[1]).size > 0) process.dlopen(loaded, process.argv[1]);
        if (loaded.exports.checkSampler) loaded.exports.checkSampler();
        else problem = 'it exists only on Linux for x86-64';
    } catch (error) {
        problem = error.message;
    }
    JSON.stringify([process.version, process.execPath, problem])";

#[derive(Serialize, Deserialize)]
pub struct NodeFacts {
    pub version: String,
    /// Those of [`V8_FLAGS_USED`] that it knows.
    pub flags: Vec<String>,
    /// Why the addon cannot sample it, if it cannot.
    pub sampler_problem: Option<String>,
}

impl NodeFacts {
    /// `None` if the program does not answer as Node does.
    pub fn of(node: &Path, session: &Path, settings: &Settings) -> Option<Self> {
        let file = node.metadata().ok()?;
        let identity =
            (node, file.ino(), file.len(), file.mtime(), file.mtime_nsec(), V8_FLAGS_USED);
        let name = format!("node-{:016x}.json", FxBuildHasher.hash_one(identity));
        let remembered =
            |folder: &Path| serde_json::from_slice(&std::fs::read(folder.join(&name)).ok()?).ok();
        if let Some(facts) = remembered(&settings.assets.folder).or_else(|| remembered(session)) {
            return Some(facts);
        }

        let answer = ask(node, &["-p", QUESTION, settings.assets.addon.to_str()?])?;
        let (version, exec_path, sampler_problem): (String, String, _) =
            serde_json::from_str(answer.lines().last()?).ok()?;
        let options = ask(node, &["--v8-options"])?;
        let is_known = |flag: &&&str| is_listed(&options, flag);
        let facts = Self {
            version,
            flags: V8_FLAGS_USED.iter().filter(is_known).map(|&flag| flag.into()).collect(),
            sampler_problem,
        };

        // A version manager's wrapper may choose another Node next time.
        let is_wrapper = node.canonicalize().ok()? != Path::new(&exec_path);
        let folder = if is_wrapper { session } else { &settings.assets.folder };
        let _ = assets::place(folder, &name, &serde_json::to_vec(&facts).ok()?);
        Some(facts)
    }

    pub fn major(&self) -> u32 {
        self.version
            .trim_start_matches('v')
            .split('.')
            .next()
            .and_then(|major| major.parse().ok())
            .unwrap_or(0)
    }

    pub fn knows(&self, flag: &str) -> bool {
        self.flags.iter().any(|known| known == flag)
    }
}

/// Whether V8's help text has a flag of this name.
pub fn is_listed(help: &str, name: &str) -> bool {
    help.contains(&format!("  --{name} ("))
}

fn ask(node: &Path, args: &[&str]) -> Option<String> {
    let mut command = Command::new(node);
    command.args(args).env(PROBING_VARIABLE, "1").stdin(Stdio::null()).stderr(Stdio::null());
    // These would make it run the user's code, write files or talk to the user's parent process.
    for variable in [
        "NODE_OPTIONS",
        "NODE_V8_COVERAGE",
        "NODE_CHANNEL_FD",
        "NODE_UNIQUE_ID",
        "NODE_COMPILE_CACHE",
    ] {
        command.env_remove(variable);
    }
    Some(String::from_utf8_lossy(&command.output().ok()?.stdout).into())
}
