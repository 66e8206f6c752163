//! Decides how much of one Node process can be recorded without changing what it does.

use serde::Serialize;

use crate::node_options::NodeOptions;
use crate::probe::NodeFacts;
use crate::question::version_numbers;
use crate::settings::Settings;
use crate::{flags, node_trace, system};

pub const OLDEST_NODE: u32 = 18;
/// Node needs about twenty descriptors to start, and recording takes four more.
const FEWEST_DESCRIPTORS: u64 = 32;
/// V8 cuts a longer path for its code traces short.
const LONGEST_TRACE_PATH: usize = 127;

const NATIVE_FRAMES: &str = "interpreted-frames-native-stack";

/// Under these, Node checks each script that it loads, and would refuse the preload.
const FORBID_PRELOAD: &[&str] =
    &["permission", "experimental-permission", "permission-audit", "experimental-policy"];
/// These make or load a snapshot or a code cache, which only fits the V8 flags that it was made with.
const DEPEND_ON_FLAGS: &[&str] = &[
    "build-snapshot",
    "build-snapshot-config",
    "snapshot-blob",
    "experimental-sea-config",
    "build-sea",
];

/// The preload reads this, as the typedef in `js/jitscope-preload.cjs` shows.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    /// What goes in front of the user's arguments.
    pub flags: Vec<String>,
    pub has_preload: bool,
    /// Whether the addon is to open V8's files for it.
    pub guards_files: bool,
    /// Whether the addon is to log the positions of baseline code, because V8 does not.
    pub logs_baseline: bool,
    /// Whether the addon is to sample each thread.
    pub samples: bool,
    /// Whether it is to write the log too.
    pub is_light: bool,
    /// Whether it is to use V8's heap profiler too, of which there is only one.
    pub samples_heap: bool,
    /// Where V8 has been told to print its code traces, if it has.
    pub code_traces: Option<String>,
    /// What turns the log off while the process runs.
    pub stop_flags: String,
}

/// Why a process is left alone. It reads well after "A Node process was not recorded: ".
pub enum Obstacle {
    /// The process is of a kind that cannot be recorded.
    ByNature(String),
    /// Something went wrong, so the recording is incomplete.
    Fault(String),
}

impl Plan {
    /// Notes in the recording whatever the plan leaves out.
    pub fn of(node: &NodeFacts, user: &NodeOptions, settings: &Settings) -> Result<Self, Obstacle> {
        check(node, user, settings)?;
        let forbidding = user.first_of(FORBID_PRELOAD);
        let has_preload = forbidding.is_none() && !user.has_unseen;
        let addon_problem = match forbidding {
            Some(option) => Some(format!("--{option} forbids it")),
            None if user.has_unseen => Some("options from a pipe might forbid it".into()),
            None if user.turns_off("addons") => Some("--no-addons forbids it".into()),
            None => node.answers.addon_problem.clone(),
        };
        if settings.light {
            return Self::light(
                addon_problem.or(node.answers.sampler_problem.clone()),
                user,
                settings,
            );
        }
        let guards_files = settings.log && addon_problem.is_none();
        let known = flags::WRITE_THE_LOG.iter().filter(|flag| node.knows(flag));
        let stop_flags = known.map(|flag| format!("--no-{flag} ")).collect();
        let mut plan = Self { has_preload, guards_files, stop_flags, ..Self::default() };
        let mut v8 = Vec::new();
        if settings.log {
            v8.extend(flags::logging(settings));
            v8.extend(plan.log_deopts(node, user, settings));
        }
        if settings.sample {
            let problem = addon_problem.as_ref().or(node.answers.sampler_problem.as_ref());
            v8.extend(plan.take_ticks(problem, user, settings));
        } else if let Some(problem) = addon_problem.filter(|_| !has_preload) {
            settings.notes.add(&match settings.types {
                Some(_) => format!("A Node process ran without probes: {problem}."),
                None => format!("The addon did not load: {problem}."),
            });
        }
        plan.logs_baseline = flags::omits_positions(&node.answers.v8_version);
        if !settings.listeners.is_empty() && !settings.log {
            v8.push(flags::EVERY_POSITION.into());
        }
        if !settings.listeners.is_empty() && !settings.sample {
            // Gives each interpreted function code of its own, for a native stack to show.
            v8.push(NATIVE_FRAMES.into());
        }
        if settings.serves_gdb() {
            // Moving code would copy GDB's breakpoints with it.
            v8.push("no-compact-code-space".into());
        }
        if settings.log && user.has("cpu-prof") {
            settings.notes.add_gap("V8 logs nothing while --cpu-prof is on.");
        }
        v8.retain(|flag| node.knows(flags::name_of(flag)));

        plan.flags.push(flags::log_file(settings));
        plan.flags.extend(trace_flags(user, settings));
        plan.flags.extend(v8.iter().map(|flag| format!("--{flag}")));
        // Functions and shapes from Node's start-up snapshot are never logged.
        plan.flags.extend(settings.types.is_none().then(|| "--no-node-snapshot".into()));
        Ok(plan)
    }

    /// V8 gets no flag, so Node keeps its start-up snapshot and its code caches.
    fn light(
        problem: Option<String>,
        user: &NodeOptions,
        settings: &Settings,
    ) -> Result<Self, Obstacle> {
        let deadlocks =
            || user.has(NATIVE_FRAMES).then(|| format!("it can deadlock under --{NATIVE_FRAMES}"));
        if let Some(problem) = problem.or_else(deadlocks) {
            return Err(Obstacle::Fault(format!(
                "--light needs jitscope's sampler, but {problem}"
            )));
        }
        Ok(Self {
            flags: trace_flags(user, settings),
            has_preload: true,
            samples: true,
            is_light: true,
            ..Self::default()
        })
    }

    /// An older V8 prints each deopt that it logs, among its code traces. It can send those to a
    /// file, but opens that anew each time and aborts if it cannot. So the addon must be there to
    /// hand it a stream that cannot fail, and that passes the user's own traces on.
    fn log_deopts(
        &mut self,
        node: &NodeFacts,
        user: &NodeOptions,
        settings: &Settings,
    ) -> Vec<String> {
        let is_printed_anyway = user.has("trace-deopt") || user.has("trace-deopt-verbose");
        if !flags::prints_deopts(&node.answers.v8_version) || is_printed_anyway {
            return vec!["log-deopt".into()];
        }
        let is_code_trace = |flag: &&str| {
            ["trace-", "print-", "redirect-code-traces"].iter().any(|it| flag.starts_with(it))
                && !flag.starts_with("trace-gc")
        };
        let file = settings.assets.code_traces().to_string_lossy().into_owned();
        let obstacle = match user.v8_flags().find(is_code_trace) {
            Some(flag) => format!("among the output of --{flag}"),
            None if !self.guards_files => "and only the addon can prevent that safely".into(),
            None if file.len() > LONGEST_TRACE_PATH => format!("and cannot write to {file}"),
            None => {
                let redirect = format!("redirect-code-traces-to={file}");
                self.code_traces = Some(file);
                return vec!["log-deopt".into(), "redirect-code-traces".into(), redirect];
            }
        };
        let version = &node.answers.version;
        let note =
            format!("Deopts were not recorded: Node {version} would print them, {obstacle}.");
        settings.notes.add(&note);
        Vec::new()
    }

    fn take_ticks(
        &mut self,
        sampler_problem: Option<&String>,
        user: &NodeOptions,
        settings: &Settings,
    ) -> Vec<String> {
        if user.has(NATIVE_FRAMES) {
            // V8's stack walk then takes a lock, whichever sampler asks for it.
            settings.notes.add_gap(
                "a process was not sampled, since V8's stack walk can deadlock under \
                 --interpreted-frames-native-stack.",
            );
        } else if let Some(problem) = sampler_problem {
            let note = format!("V8's own ticks stand in for jitscope's sampler: {problem}.");
            settings.notes.add(&note);
            return flags::own_ticks(settings).into();
        } else {
            (self.samples, self.samples_heap) = (true, !user.has("heap-prof"));
        }
        Vec::new()
    }
}

fn trace_flags(user: &NodeOptions, settings: &Settings) -> Vec<String> {
    let traces_itself = user.first_of(node_trace::USERS_OWN_OPTIONS).is_some();
    Vec::from_iter(node_trace::flags(settings, traces_itself))
}

fn check(node: &NodeFacts, user: &NodeOptions, settings: &Settings) -> Result<(), Obstacle> {
    let by_nature = |reason: String| Err(Obstacle::ByNature(reason));
    let (version, folder) = (&node.answers.version, &settings.recording);
    let is_for_a_log =
        |flag: &str| ["log", "prof", "ll-prof"].iter().any(|it| flag.starts_with(it));
    if version_numbers(version).0 < OLDEST_NODE {
        return by_nature(format!("it is {version}, and jitscope needs {OLDEST_NODE} or later"));
    }
    if user.has("prof")
        || user.turns_off("logfile-per-isolate")
        || user.v8_flags().any(is_for_a_log)
    {
        return by_nature("it writes a V8 log of its own, which `jitscope report` can read".into());
    }
    if let Some(option) = user.first_of(DEPEND_ON_FLAGS) {
        return by_nature(format!("V8's log flags would spoil --{option}"));
    }
    if jitscope_recording::Lengths::are_saved_in(folder) {
        return by_nature("it started after the recording had ended".into());
    }
    if let Some(most @ ..FEWEST_DESCRIPTORS) = system::most_open_files() {
        return Err(Obstacle::Fault(format!("it may open only {most} files")));
    }
    // V8 would send its log to standard output.
    system::check_writable(folder).map_err(|error| {
        Obstacle::Fault(format!("it cannot write to {} ({error})", folder.display()))
    })
}
