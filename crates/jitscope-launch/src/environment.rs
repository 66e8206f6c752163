//! The entry in `NODE_OPTIONS` that catches a Node which gets past the shim.
//!
//! Only programs other than Node are given it. In a Node's own environment it would hide the options
//! of an env file, so the shim takes it out again.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::settings::Settings;

pub const NODE_OPTIONS: &str = "NODE_OPTIONS";
/// The script in a session's folder that the entry names.
pub const STUB_FILE: &str = "jitscope-stub.cjs";

const REQUIRE: &str = "--require=\"";

/// The stub can be read by anyone and outlasts the rest of the run, since Node dies without it.
pub fn stub_text(settings: &Settings) -> serde_json::Result<String> {
    let script = serde_json::to_string(&settings.assets.full_path_script())?;
    Ok(format!("try {{ require({script}).follow(__dirname); }} catch {{}}\n"))
}

pub fn has_stub(folder: &Path) -> bool {
    folder.join(STUB_FILE).exists()
}

/// Makes any Node below `command` load the stub.
pub fn offer_preload(settings: &Settings, command: &mut Command) {
    // A script may give the variable a value only if it has none.
    let mentions_it = |arg: &OsStr| arg.to_string_lossy().contains(NODE_OPTIONS);
    if !command.get_args().any(mentions_it) {
        let own = users_options().map(|options| format!(" {options}")).unwrap_or_default();
        command.env(NODE_OPTIONS, format!("{}{own}", settings.stub_option));
    }
}

/// Gives `command` the variable as the user had it, and returns that value.
pub fn withdraw_preload(command: &mut Command) -> Option<String> {
    let options = users_options();
    if env::var(NODE_OPTIONS).is_ok_and(|all| all.contains(STUB_FILE)) {
        command.env_remove(NODE_OPTIONS).envs(options.iter().map(|it| (NODE_OPTIONS, it)));
    }
    options
}

/// The option that preloads `script`, quoted for the variable.
pub fn require(script: &Path) -> String {
    let path = script.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
    format!("{REQUIRE}{path}\"")
}

fn users_options() -> Option<String> {
    without_stubs(&env::var_os(NODE_OPTIONS)?.to_string_lossy())
}

/// `None` if the variable holds nothing else, and so was not set before.
fn without_stubs(options: &str) -> Option<String> {
    let Some((before, after)) = options.split_once(&format!("{STUB_FILE}\"")) else {
        return Some(options.into());
    };
    let before = before.rsplit_once(REQUIRE).map_or(before, |(before, _)| before);
    match (before, after.strip_prefix(' ')) {
        ("", None) if after.is_empty() => None,
        (_, Some(after)) => without_stubs(&format!("{before}{after}")),
        (_, None) => without_stubs(&format!("{}{after}", before.trim_end())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_value_comes_back_as_it_was() {
        let ours = require(&Path::new("/a \"b\"").join(STUB_FILE));
        for (options, expected) in [
            (ours.clone(), None),
            (format!("{ours} "), Some("")),
            (format!("{ours} {ours} --a  --b"), Some("--a  --b")),
            (format!("--require=\"x\" {ours}"), Some("--require=\"x\"")),
        ] {
            assert_eq!(without_stubs(&options).as_deref(), expected, "{options}");
        }
    }
}
