//! The V8 flags that make a runtime record.

use jitscope_recording::LOG_NAME_PATTERN;

use crate::question::version_numbers;
use crate::settings::Settings;

/// The first V8 that is known to log a deopt without also printing it.
const FIRST_SILENT_V8: (u32, u32) = (14, 6);

/// Without this, optimised code has positions only for its calls.
pub const EVERY_POSITION: &str = "detailed-line-info";

/// With these off, a new worker opens no log. They include those that V8 turns on by itself.
pub const WRITE_THE_LOG: [&str; 10] = [
    "prof",
    "prof-cpp",
    "log-code",
    "log-ic",
    "log-maps",
    "log-deopt",
    "log-source-code",
    "log-source-position",
    "log-feedback-vector",
    "log",
];

/// The first V8 that is known to log the positions of every tier.
const FIRST_V8_WITH_ALL_POSITIONS: (u32, u32) = (14, 6);

/// The first flag, by which the shim knows a Node that is being recorded.
pub fn log_file(settings: &Settings) -> String {
    let folder = settings.recording.to_string_lossy().replace('%', "%%");
    format!("--logfile={folder}/{LOG_NAME_PATTERN}")
}

pub fn name_of(flag: &str) -> &str {
    flag.trim_start_matches("no-").split('=').next().unwrap_or(flag)
}

pub fn own_ticks(settings: &Settings) -> [String; 2] {
    ["prof".into(), format!("prof-sampling-interval={}", settings.interval_micros)]
}

/// All but `--log-deopt`, which needs more care.
pub fn logging(settings: &Settings) -> Vec<String> {
    let mut v8 = Vec::from(["log-code", "log-ic", "log-maps", EVERY_POSITION].map(String::from));
    // Otherwise V8 runs a copy of its builtins at addresses that it does not log.
    v8.push("no-short-builtin-calls".into());
    if !settings.deep {
        v8.push("no-log-maps-details".into());
    }
    v8
}

/// Whether `--log-deopt` also prints each deopt to standard output.
pub fn prints_deopts(v8_version: &str) -> bool {
    version_numbers(v8_version) < FIRST_SILENT_V8
}

pub fn omits_positions(v8_version: &str) -> bool {
    version_numbers(v8_version) < FIRST_V8_WITH_ALL_POSITIONS
}
