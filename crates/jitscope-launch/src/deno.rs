//! Deno writes the same log as Node, and takes V8's flags from a variable. It exports none of V8's
//! functions, so V8's own ticks must do.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::flags;
use crate::question::{ask, is_listed};
use crate::settings::Settings;

const VARIABLE: &str = "DENO_V8_FLAGS";

/// Makes any Deno below `command` record, if `program` is one or there is one on PATH.
pub fn offer_flags(program: &OsStr, settings: &Settings, command: &mut Command) {
    let is_deno = Path::new(program).file_stem().is_some_and(|name| name == "deno");
    let Ok(deno) = which::which(if is_deno { program } else { "deno".as_ref() }) else { return };
    let note = |sentence: &str| _ = is_deno.then(|| settings.notes.add(sentence));
    let own = env::var(VARIABLE).unwrap_or_default();
    let mut flags = known_flags(&deno, settings).unwrap_or_default();
    let obstacle = match () {
        () if !settings.log || flags.is_empty() => "only its log can be recorded, and it is not",
        () if own.contains("prof") || own.contains("logfile") => "it writes a V8 log of its own",
        () if flags.iter().any(|flag| flag.contains(',')) => {
            "a comma in the recording's path would end its flag"
        }
        () => {
            match v8_version(&deno).is_none_or(|version| flags::prints_deopts(&version)) {
                true => note("Deno's deopts were not recorded: its V8 would print them too."),
                false => flags.push("--log-deopt".into()),
            }
            flags.extend(Some(own).filter(|own| !own.is_empty()));
            command.env(VARIABLE, flags.join(","));
            return;
        }
    };
    note(&format!("Deno was not recorded: {obstacle}."));
}

/// Deno refuses to start with a flag that it does not know.
fn known_flags(deno: &Path, settings: &Settings) -> Option<Vec<String>> {
    let help = ask(deno, &["eval", "--v8-flags=--help", ""]).ok()?;
    let wanted = flags::logging(settings).into_iter().chain(flags::own_ticks(settings));
    let known =
        wanted.filter(|flag| is_listed(&help, flags::name_of(flag))).map(|it| format!("--{it}"));
    Some(known.chain([flags::log_file(settings)]).collect())
}

fn v8_version(deno: &Path) -> Option<String> {
    let versions = ask(deno, &["--version"]).ok()?;
    versions.lines().find_map(|line| line.strip_prefix("v8 ")).map(str::to_owned)
}
