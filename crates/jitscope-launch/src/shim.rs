//! This program, started under the name `node`: it adds the flags and becomes the real Node, with
//! the same process id, files and signals. Whatever goes wrong, the real Node still runs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use jitscope_recording::Lengths;

use crate::child::StartError;
use crate::flags::Injection;
use crate::probe::{NodeFacts, PROBING_VARIABLE};
use crate::settings::{SESSION_VARIABLE, Settings};
use crate::{flags, node_trace};

/// As the first argument, names the real Node. Without it, that is the next `node` on PATH.
const REAL_NODE_OPTION: &str = "--jitscope-node=";
const OLDEST_NODE: u32 = 18;

/// A command that starts `program`, by way of the shim if that is a Node.
pub fn command_for(program: &OsStr, shim: &Path) -> Command {
    let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
    let suffix = name.strip_prefix("nodejs").or(name.strip_prefix("node"));
    let is_node =
        suffix.is_some_and(|suffix| suffix.chars().all(|c| c.is_ascii_digit() || "-.".contains(c)));
    match which::which(program) {
        Ok(real) if is_node => {
            let mut command = Command::new(shim);
            command
                .arg0(program)
                .arg([REAL_NODE_OPTION.as_ref(), real.as_os_str()].join(OsStr::new("")));
            command
        }
        _ => Command::new(program),
    }
}

/// Returns only if this process is no shim, or the real Node cannot be started.
pub fn act() -> Option<StartError> {
    let shim = started_as().filter(|path| path.ends_with("bin/node"))?;
    let session = shim.parent()?.parent()?;
    let mut args: Vec<OsString> = env::args_os().collect();
    let name = if args.is_empty() { "node".into() } else { args.remove(0) };
    let named =
        args.first().and_then(|first| first.as_bytes().strip_prefix(REAL_NODE_OPTION.as_bytes()));
    let named = named.map(|path| PathBuf::from(OsStr::from_bytes(path)));
    args.drain(..usize::from(named.is_some()));
    let Some(node) = named.filter(|node| !is_shim(node)).or_else(next_on_path) else {
        return Some(StartError::new("node", io::ErrorKind::NotFound.into()));
    };

    let mut command = Command::new(&node);
    // By a `#!/usr/bin/env node` line or by PATH, the name is "node"; by a direct call, our path.
    command.arg0(if name == shim.as_os_str() { node.as_os_str() } else { &name });
    if let Some(settings) =
        Settings::read(session).filter(|_| env::var_os(PROBING_VARIABLE).is_none())
    {
        prepare(&mut command, &node, &args, session, &settings);
    }
    crate::size_limits::pass_on(session);
    let error = command.args(args).exec();
    Some(StartError::new(node, error))
}

fn prepare(
    command: &mut Command,
    node: &Path,
    args: &[OsString],
    session: &Path,
    settings: &Settings,
) {
    let only_prints = matches!(args, [only] if ["-v", "--version", "-h", "--help", "--v8-options"].iter().any(|flag| only == flag));
    if only_prints || args.contains(&flags::log_file(settings)) {
        return;
    }
    let users_options = settings.users_node_options();
    let has_flag = |names: &[&str]| {
        let options = args
            .iter()
            .map_while(|arg| arg.to_str().filter(|arg| arg.starts_with('-') && *arg != "--"));
        options
            .chain(users_options.split(' '))
            .any(|option| names.contains(&option.split('=').next().unwrap_or(option)))
    };
    let facts = match NodeFacts::of(node, session, settings) {
        None => Err(format!("{} does not answer as Node does", node.display())),
        Some(facts) if facts.major() < OLDEST_NODE => {
            Err(format!("it is {}, and jitscope needs {OLDEST_NODE} or later", facts.version))
        }
        Some(_) if has_flag(&["--prof", "--logfile", "--no-logfile-per-isolate"]) => {
            Err("it writes a V8 log of its own, which `jitscope report` can read".into())
        }
        Some(_) if Lengths::are_saved_in(&settings.recording) => {
            Err("it started after the recording had ended".into())
        }
        // V8 would send its log to standard output.
        Some(_)
            if rustix::fs::access(&settings.recording, rustix::fs::Access::WRITE_OK).is_err() =>
        {
            Err("it cannot write to the recording".into())
        }
        Some(facts) => Ok(facts),
    };
    // Under the permission model, Node may refuse to read the preload.
    let with_preload = facts.is_ok() && !has_flag(&["--permission", "--experimental-permission"]);
    if with_preload {
        settings.offer_preload(session, command);
    } else {
        command.env_remove(SESSION_VARIABLE).env("NODE_OPTIONS", &users_options);
    }
    match facts {
        Ok(facts) => {
            let injection = injection(&facts, settings, with_preload, has_flag(&["--no-addons"]));
            let mut flags = flags::recording(&facts, settings, injection);
            flags.splice(1..1, node_trace::flags(settings, has_flag(node_trace::USERS_OWN_FLAGS)));
            command.args(flags);
        }
        Err(reason) => settings.notes.add(&format!("A Node process was not recorded: {reason}.")),
    }
    if has_flag(&["--cpu-prof"]) {
        settings.notes.add(
            "V8 logs nothing while --cpu-prof is on, so that process's recording is incomplete.",
        );
    }
}

fn injection(
    node: &NodeFacts,
    settings: &Settings,
    with_preload: bool,
    no_addons: bool,
) -> Injection {
    let (injection, problem) = match &node.sampler_problem {
        _ if !with_preload => (Injection::FlagsOnly, "the permission model forbids addons"),
        _ if no_addons => (Injection::Preload, "--no-addons forbids it"),
        Some(problem) => (Injection::Preload, problem.as_str()),
        None => return Injection::Addon,
    };
    if settings.sample {
        settings.notes.add(&format!("V8's own ticks stand in for jitscope's sampler: {problem}."));
    } else if injection == Injection::FlagsOnly && settings.types.is_some() {
        settings.notes.add(&format!("A Node process ran without probes: {problem}."));
    } else if injection == Injection::FlagsOnly {
        settings.notes.add(&format!("The addon did not load: {problem}."));
    }
    injection
}

/// The path that this process was started by, before links were followed.
fn started_as() -> Option<PathBuf> {
    #[cfg(target_os = "linux")]
    return Some(OsStr::from_bytes(rustix::param::linux_execfn().to_bytes()).into());
    #[cfg(not(target_os = "linux"))]
    return env::current_exe().ok();
}

fn next_on_path() -> Option<PathBuf> {
    which::which_all("node").ok()?.find(|node| !is_shim(node))
}

/// Also true of the shim of a `jitscope run` that this one runs inside.
fn is_shim(node: &Path) -> bool {
    node.parent().and_then(Path::parent).and_then(Settings::read).is_some()
}
