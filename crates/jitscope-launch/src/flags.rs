//! The flags that make a Node record.

use std::ffi::OsString;

use jitscope_recording::LOG_NAME_PATTERN;

use crate::probe::NodeFacts;
use crate::settings::Settings;

/// The first flag, by which the preload and the shim know a Node that is being recorded.
pub fn log_file(settings: &Settings) -> OsString {
    let folder = settings.recording.to_string_lossy().replace('%', "%%");
    format!("--logfile={folder}/{LOG_NAME_PATTERN}").into()
}

/// How much of jitscope a Node process can load.
#[derive(Clone, Copy, PartialEq)]
pub enum Injection {
    /// It loads the preload, and the addon samples it.
    Addon,
    /// It loads the preload.
    Preload,
    FlagsOnly,
}

/// The last flag is the preload, so that it can tell these flags from the user's.
pub fn recording(node: &NodeFacts, settings: &Settings, injection: Injection) -> Vec<OsString> {
    let mut v8 = if settings.log { logging(settings, node.major() < 26) } else { Vec::new() };
    if settings.sample && injection != Injection::Addon {
        v8.extend(own_ticks(settings));
    }
    if !settings.listeners.is_empty() && !settings.sample {
        // Gives each interpreted function code of its own, for a native stack to show. V8's stack
        // walk then takes a lock, so a sample could deadlock.
        v8.push("interpreted-frames-native-stack".into());
    }
    if settings.serves_gdb() {
        // Moving code would copy GDB's breakpoints with it.
        v8.push("no-compact-code-space".into());
    }
    v8.retain(|flag| node.knows(name_of(flag)));

    let mut flags = vec![log_file(settings)];
    flags.extend(v8.iter().map(|flag| format!("--{flag}").into()));
    // Functions and shapes from Node's start-up snapshot are never logged.
    flags.extend(settings.types.is_none().then(|| "--no-node-snapshot".into()));
    if injection != Injection::FlagsOnly {
        flags.push(format!("--require={}", settings.assets.preload.display()).into());
    }
    flags
}

pub fn name_of(flag: &str) -> &str {
    flag.trim_start_matches("no-").split('=').next().unwrap_or(flag)
}

pub fn own_ticks(settings: &Settings) -> [String; 2] {
    ["prof".into(), format!("prof-sampling-interval={}", settings.interval_micros)]
}

pub fn logging(settings: &Settings, prints_deopts: bool) -> Vec<String> {
    let mut v8 = Vec::from(
        ["log-code", "log-ic", "log-deopt", "log-maps", "detailed-line-info"].map(String::from),
    );
    // Otherwise V8 runs a copy of its builtins at addresses that it does not log.
    v8.push("no-short-builtin-calls".into());
    if !settings.deep {
        v8.push("no-log-maps-details".into());
    }
    // Up to Node 24, --log-deopt also prints to standard output. V8 crashes unless it can open the
    // place that this goes instead as a regular file, at any time.
    if prints_deopts {
        v8.push("redirect-code-traces".into());
        v8.push(format!("redirect-code-traces-to={}", settings.deopt_prints().display()));
    }
    v8
}
