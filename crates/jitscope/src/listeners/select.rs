//! Starts listeners by name.

use std::error::Error;
use std::sync::Arc;
use std::{env, fmt};

use crate::{Dispatcher, Listener, ListenerError};

const VARIABLE: &str = "JITSCOPE_LISTEN";

/// Adds the listeners that the environment variable `JITSCOPE_LISTEN` names, if it is set. See
/// [`add_from_list`].
pub fn add_from_env(dispatcher: &Dispatcher) -> Result<(), ListError> {
    add_from_list(dispatcher, &env::var_os(VARIABLE).unwrap_or_default().to_string_lossy())
}

/// Adds the listeners in a comma-separated list of `name` or `name=argument`.
///
/// An entry that cannot be started does not keep the others from starting.
///
/// ```
/// use jitscope::listeners::{StartErrorKind, add_from_list};
///
/// let error = add_from_list(&jitscope::Dispatcher::new(), "pref").unwrap_err();
/// assert_eq!(error.entries()[0].name, "pref");
/// assert!(matches!(error.entries()[0].kind, StartErrorKind::UnknownName));
/// ```
pub fn add_from_list(dispatcher: &Dispatcher, list: &str) -> Result<(), ListError> {
    let entries: Vec<_> = list.split(',').map(str::trim).collect();
    let mut errors = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        if entry.is_empty() || entries[..index].contains(entry) {
            continue;
        }
        let (name, argument) = entry.split_once('=').unwrap_or((entry, ""));
        errors.extend(add_by_name(dispatcher, name, argument).err());
    }
    if errors.is_empty() { Ok(()) } else { Err(ListError(errors)) }
}

/// Adds one listener. Unlike in a list, its argument may hold commas; an empty one means none.
pub fn add_by_name(dispatcher: &Dispatcher, name: &str, argument: &str) -> Result<(), StartError> {
    start(dispatcher, name, argument).map_err(|kind| StartError { name: name.to_owned(), kind })
}

/// The entries of a list that were not started. It prints as one line.
#[derive(Debug)]
pub struct ListError(Vec<StartError>);

/// One entry that was not started.
#[derive(Debug)]
#[non_exhaustive]
pub struct StartError {
    /// The name, as the list spelled it.
    pub name: String,
    /// What went wrong.
    pub kind: StartErrorKind,
}

/// Why an entry was not started.
#[derive(Debug)]
#[non_exhaustive]
pub enum StartErrorKind {
    /// No listener has this name.
    UnknownName,
    /// The listener's cargo feature is off, or it does not exist on this platform.
    NotCompiledIn,
    /// The listener takes no argument.
    UnexpectedArgument,
    /// The listener could not open its file or reach its tool.
    Failed(ListenerError),
}

const NAMES: &[&str] = &["gdb", "jitdump", "perf-map", "v8-log", "vtune"];

#[allow(unused_variables, reason = "a build may have no listeners")]
fn start(dispatcher: &Dispatcher, name: &str, argument: &str) -> Result<(), StartErrorKind> {
    match name {
        "gdb" | "perf-map" | "vtune" if !argument.is_empty() => {
            Err(StartErrorKind::UnexpectedArgument)
        }
        #[cfg(all(target_os = "linux", feature = "gdb"))]
        "gdb" => add(dispatcher, super::Gdb::new()),
        #[cfg(all(target_os = "linux", feature = "jitdump"))]
        "jitdump" => {
            let folder = if argument.is_empty() { "." } else { argument };
            add(dispatcher, super::JitDump::in_folder(folder))
        }
        #[cfg(all(target_os = "linux", feature = "perf-map"))]
        "perf-map" => add(dispatcher, super::PerfMap::new()),
        #[cfg(feature = "v8-log")]
        "v8-log" => {
            let folder = if argument.is_empty() { "." } else { argument };
            add(dispatcher, super::V8Log::in_folder(folder))
        }
        #[cfg(all(target_os = "linux", feature = "vtune"))]
        "vtune" => add(dispatcher, super::vtune::status().map(|_| super::VTune::new())),
        _ if NAMES.contains(&name) => Err(StartErrorKind::NotCompiledIn),
        _ => Err(StartErrorKind::UnknownName),
    }
}

#[allow(dead_code, reason = "a build may have no listeners")]
fn add(
    dispatcher: &Dispatcher,
    started: Result<impl Listener + 'static, impl Into<ListenerError>>,
) -> Result<(), StartErrorKind> {
    let _live_code = super::batch();
    dispatcher.add(Arc::new(started.map_err(|error| StartErrorKind::Failed(error.into()))?));
    Ok(())
}

impl ListError {
    /// The entries, in the list's order.
    pub fn entries(&self) -> &[StartError] {
        &self.0
    }
}

impl fmt::Display for ListError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons: Vec<_> = self.0.iter().map(StartError::to_string).collect();
        f.write_str(&reasons.join("; "))
    }
}

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.escape_debug();
        match &self.kind {
            StartErrorKind::UnknownName => {
                write!(f, "no listener is called `{name}` (there are {})", NAMES.join(", "))
            }
            StartErrorKind::NotCompiledIn => {
                write!(f, "{name} is not compiled in: it needs jitscope's `{name}` feature")?;
                let is_portable = cfg!(target_os = "linux") || self.name == "v8-log";
                f.write_str(if is_portable { "" } else { ", and Linux" })
            }
            StartErrorKind::UnexpectedArgument => write!(f, "{name} takes no argument"),
            StartErrorKind::Failed(error) => write!(f, "{name} did not start: {error}"),
        }
    }
}

impl Error for ListError {}

impl Error for StartError {}
