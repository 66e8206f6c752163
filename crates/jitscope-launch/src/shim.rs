//! This program, started in place of a Node: it adds the flags and becomes the real Node. Whatever
//! goes wrong, the real Node still runs.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode};
use std::{env, io};

use serde::Serialize;

use crate::environment::{self, NODE_OPTIONS};
use crate::flags;
use crate::node_options::{self, NodeOptions};
use crate::plan::{Obstacle, Plan};
use crate::probe::NodeFacts;
use crate::question::PROBING_VARIABLE;
use crate::settings::Settings;
use crate::start_error::StartError;
use crate::system::{self, HeldPreload};

/// As the first argument, names the session's folder. The second is then the real Node. Without
/// them, this program was found on PATH in a session's folder, and the real Node is the next there.
const SESSION_OPTION: &str = "--jitscope-session=";
/// The preload reads this variable, and removes it before the program starts.
const LAUNCH_VARIABLE: &str = "JITSCOPE_LAUNCH";
/// Before those two, has the shim print how it would start Node. See `js/jitscope-windows.cjs`.
const ASK_OPTION: &str = "--jitscope-ask";

/// What the preload is told.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Launch<'l> {
    settings: &'l Settings,
    #[serde(flatten)]
    plan: &'l Plan,
    pid: u32,
    preload_descriptor: Option<i32>,
    /// The user's `NODE_OPTIONS`, if that has been changed.
    node_options: Option<&'l str>,
}

/// A command that starts `program`, by way of the shim if that is a Node.
pub fn command_for(program: &OsStr, settings: &Settings) -> Command {
    let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(env::consts::EXE_SUFFIX).unwrap_or(&name);
    let suffix = name.strip_prefix("nodejs").or(name.strip_prefix("node"));
    let is_node =
        suffix.is_some_and(|suffix| suffix.chars().all(|c| c.is_ascii_digit() || "-.".contains(c)));
    match which::which(program) {
        Ok(real) if is_node => {
            let mut command = Command::new(&settings.program);
            let session = format!("{SESSION_OPTION}{}", settings.session.display());
            system::set_name(&mut command, program);
            command.arg(session).arg(real);
            command
        }
        // Windows itself would not try the extension of `npm.cmd`.
        Ok(real) if cfg!(windows) => Command::new(real),
        _ => Command::new(program),
    }
}

/// Returns only if this process is no shim, was only asked, or cannot start the real Node.
pub fn act() -> Option<Result<ExitCode, StartError>> {
    let mut args: Vec<OsString> = env::args_os().collect();
    let name = if args.is_empty() { "node".into() } else { args.remove(0) };
    let link = system::started_as().filter(|path| path.ends_with(system::SHIM));
    let is_asked = link.is_none() && args.first().is_some_and(|first| first == ASK_OPTION);
    args.drain(..usize::from(is_asked));
    let (session, named) = match &link {
        Some(link) => (link.parent()?.parent()?.to_owned(), None),
        None => take_session_and_node(&mut args)?,
    };
    let Some(node) = named.filter(|node| !is_shim(node)).or_else(|| next_on_path(&name)) else {
        return Some(Err(StartError::new("node", io::ErrorKind::NotFound.into())));
    };

    let mut command = Command::new(&node);
    // By a `#!/usr/bin/env node` line or by PATH, the name is "node"; by a direct call, our path.
    let is_by_path = link.is_some_and(|link| name == link);
    system::set_name(&mut command, if is_by_path { node.as_os_str() } else { &name });
    let users_options = environment::withdraw_preload(&mut command);
    let settings = Settings::read(&session).filter(|_| env::var_os(PROBING_VARIABLE).is_none());
    // A wrapper of Node that comes back here has been given all that it needs.
    let settings = settings.filter(|settings| !args.contains(&flags::log_file(settings).into()));
    let _preload = settings.and_then(|settings| {
        command.env_remove(LAUNCH_VARIABLE);
        // Node's test runner passes its own options on, and does not take them from `execArgv`.
        args.retain(|arg| !is_preload_option(arg, &settings));
        let prepared = prepare(&mut command, &node, &args, users_options.as_deref(), &settings);
        prepared.map_err(|obstacle| note(obstacle, &settings)).ok()
    });
    command.args(args);
    let outcome = if is_asked { describe(&command) } else { Err(jitscope_os::exec(&mut command)) };
    Some(outcome.map_err(|error| StartError::new(node, error)))
}

/// Prints the program, its arguments, and the variables to set or remove.
fn describe(command: &Command) -> io::Result<ExitCode> {
    let text = OsStr::to_string_lossy;
    let answer = serde_json::json!({
        "file": text(command.get_program()),
        "args": Vec::from_iter(command.get_args().map(text)),
        "variables": Vec::from_iter(command.get_envs().map(|(name, it)| (text(name), it.map(text)))),
    });
    writeln!(io::stdout(), "{answer}").map(|()| ExitCode::SUCCESS)
}

fn take_session_and_node(args: &mut Vec<OsString>) -> Option<(PathBuf, Option<PathBuf>)> {
    let [session, node, ..] = &args[..] else { return None };
    let session = session.to_str()?.strip_prefix(SESSION_OPTION)?;
    let found = (session.into(), Some(node.into()));
    args.drain(..2);
    Some(found)
}

/// Returns a descriptor that must stay open until the real Node has started.
fn prepare(
    command: &mut Command,
    node: &Path,
    args: &[OsString],
    users_options: Option<&str>,
    settings: &Settings,
) -> Result<Option<HeldPreload>, Obstacle> {
    let only_prints = ["-v", "--version", "-h", "--help", "--v8-options"];
    if matches!(args, [only] if only_prints.iter().any(|flag| only == flag)) {
        return Ok(None);
    }
    settings.assets.restore().map_err(|error| Obstacle::Fault(error.to_string()))?;
    let facts = NodeFacts::of(node, &settings.assets, &settings.scratch)
        .map_err(|problem| Obstacle::ByNature(format!("{} {problem}", node.display())))?;
    let user = NodeOptions::of(args, users_options, &facts.grammar);
    // This starts a shell, and runs no JavaScript itself.
    if user.has("run") {
        environment::offer_preload(settings, command);
        return Ok(None);
    }
    let mut plan = Plan::of(&facts, &user, settings)?;
    crate::size_limits::pass_on(&settings.session);
    let mut held = None;
    if plan.has_preload {
        let by_descriptor;
        (by_descriptor, held) = HeldPreload::open(&settings.assets.preload).unzip();
        let preload = by_descriptor.unwrap_or_else(|| settings.assets.preload.clone());
        plan.flags.push(format!("--require={}", preload.display()));
        // Node loads the preloads of NODE_OPTIONS before those of its command line.
        let node_options = users_options.filter(|it| node_options::has_preload(it, &facts.grammar));
        if let Some(options) = node_options {
            command.env(NODE_OPTIONS, format!("{} {options}", environment::require(&preload)));
        }
        let preload_descriptor = held.as_ref().map(HeldPreload::descriptor);
        let launch =
            Launch { settings, plan: &plan, pid: process::id(), preload_descriptor, node_options };
        command.env(LAUNCH_VARIABLE, serde_json::to_string(&launch).unwrap_or_default());
    }
    command.args(&plan.flags);
    Ok(held)
}

fn is_preload_option(arg: &OsStr, settings: &Settings) -> bool {
    let path = arg.to_str().and_then(|arg| arg.strip_prefix("--require=")).map(Path::new);
    path.is_some_and(|path| dunce::canonicalize(path).is_ok_and(|it| it == settings.assets.preload))
}

fn note(obstacle: Obstacle, settings: &Settings) {
    match obstacle {
        Obstacle::ByNature(reason) => {
            settings.notes.add(&format!("A Node process was not recorded: {reason}."));
        }
        Obstacle::Fault(reason) => {
            settings.notes.add_gap(&format!("a Node process was not recorded: {reason}."));
        }
    }
}

/// On Windows, a `node.cmd` may itself call `node.exe`, which must not lead back to it. A shell that
/// gives a full path may have been asked for either.
fn next_on_path(called: &OsStr) -> Option<PathBuf> {
    let called = Path::new(called);
    let names = match cfg!(windows) && called.extension().is_some() {
        true if called.is_absolute() => &["node.exe", "node"][..],
        true => &["node.exe"],
        false => &["node"],
    };
    names.iter().find_map(|name| which::which_all(name).ok()?.find(|node| !is_shim(node)))
}

/// Also true of the shim of an earlier run, or of a `jitscope run` that this one runs inside.
fn is_shim(node: &Path) -> bool {
    node.parent().and_then(Path::parent).is_some_and(environment::has_stub)
}
