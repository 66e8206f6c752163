//! Deno writes the same log as Node, and takes V8's flags from a variable. It exports none of V8's
//! functions, so V8's own ticks must do.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::flags;
use crate::probe::is_listed;
use crate::settings::Settings;

const VARIABLE: &str = "DENO_V8_FLAGS";

/// Makes any Deno below `command` record, if `program` is one or there is one on PATH.
pub fn offer_flags(program: &OsStr, settings: &Settings, command: &mut Command) {
    let is_deno = Path::new(program).file_name().is_some_and(|name| name == "deno");
    let Ok(deno) = which::which(if is_deno { program } else { "deno".as_ref() }) else { return };
    let own = env::var(VARIABLE).unwrap_or_default();
    let flags = known_flags(&deno, settings).unwrap_or_default();
    let obstacle = match () {
        () if !settings.log || flags.is_empty() => "only its log can be recorded, and it is not",
        () if own.contains("prof") || own.contains("logfile") => "it writes a V8 log of its own",
        () if flags.iter().any(|flag| flag.contains(',')) => {
            "a comma in the recording's path would end its flag"
        }
        () => {
            let all = flags.into_iter().chain(Some(own).filter(|own| !own.is_empty()));
            command.env(VARIABLE, all.collect::<Vec<_>>().join(","));
            return;
        }
    };
    if is_deno {
        settings.notes.add(&format!("Deno was not recorded: {obstacle}."));
    }
}

/// Deno refuses to start with a flag that it does not know.
fn known_flags(deno: &Path, settings: &Settings) -> Option<Vec<String>> {
    let mut question = Command::new(deno);
    question
        .args(["eval", "--v8-flags=--help", ""])
        .env_remove(VARIABLE)
        .env("DENO_NO_UPDATE_CHECK", "1");
    let options = String::from_utf8(question.stdin(Stdio::null()).output().ok()?.stdout).ok()?;
    let wanted = flags::logging(settings, true).into_iter().chain(flags::own_ticks(settings));
    let known = wanted
        .filter(|flag| is_listed(&options, flags::name_of(flag)))
        .map(|flag| format!("--{flag}"));
    Some(known.chain([flags::log_file(settings).into_string().ok()?]).collect())
}
