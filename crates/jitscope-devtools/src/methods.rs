//! Every method and event that a session knows.

use std::sync::Arc;

use serde_json::{Value, json};

use super::Target;
use super::message::{Answer, done};
use super::profiler::Profiler;
use super::sources::{self, Debugger};
use super::tracing::{self, Tracing};

const VERSION: (&str, &str) = ("1", "3");

/// What one session remembers for each domain of the protocol, and the events that it has to send.
pub(super) struct Agents {
    pub target: Arc<Target>,
    pub debugger: Debugger,
    pub profiler: Profiler,
    pub tracing: Tracing,
    pub before_answer: Vec<String>,
    pub after_answer: Vec<String>,
}

type Method = fn(&mut Agents, Value) -> Answer;

struct Domain {
    name: &'static str,
    methods: &'static [(&'static str, Method)],
    events: &'static [&'static str],
}

const DOMAINS: &[Domain] = &[
    Domain {
        name: "Debugger",
        methods: &[
            ("enable", |it, _| it.debugger.enable()),
            ("disable", |it, _| it.debugger.disable()),
            ("getScriptSource", |it, params| sources::text(&it.target, params)),
        ],
        events: &["scriptParsed"],
    },
    Domain {
        name: "Profiler",
        methods: &[
            ("enable", |it, _| it.profiler.enable()),
            ("disable", |it, _| it.profiler.disable()),
            ("setSamplingInterval", |it, params| it.profiler.set_interval(params)),
            ("start", |it, _| it.profiler.start(&it.target)),
            ("stop", |it, _| it.profiler.stop(&it.target)),
            ("startTypeProfile", |it, _| it.profiler.start_types(&it.target)),
            ("takeTypeProfile", |it, _| it.profiler.take_types()),
            ("stopTypeProfile", |it, _| it.profiler.stop_types()),
        ],
        events: &[],
    },
    Domain {
        name: "Runtime",
        methods: &[
            ("enable", |it, _| {
                it.before_answer.push(sources::context_created(&it.target));
                done()
            }),
            ("disable", |_, _| done()),
            ("runIfWaitingForDebugger", |it, _| {
                it.target.update(|clients| clients.have_said_run = true);
                done()
            }),
        ],
        events: &["executionContextCreated"],
    },
    Domain { name: "Schema", methods: &[("getDomains", list_domains)], events: &[] },
    Domain {
        name: "Tracing",
        methods: &[
            ("start", |it, params| it.tracing.start(&it.target, params)),
            ("end", |it, _| {
                it.after_answer = it.tracing.end(&it.target)?;
                done()
            }),
            ("getCategories", |_, _| tracing::categories()),
        ],
        events: &["dataCollected", "tracingComplete"],
    },
];

impl Agents {
    pub fn new(target: Arc<Target>) -> Self {
        let (debugger, profiler, tracing, before_answer, after_answer) = Default::default();
        Self { target, debugger, profiler, tracing, before_answer, after_answer }
    }
}

pub(super) fn find(full_name: &str) -> Option<Method> {
    let (domain, method) = full_name.split_once('.')?;
    let domain = DOMAINS.iter().find(|it| it.name == domain)?;
    Some(domain.methods.iter().find(|it| it.0 == method)?.1)
}

/// Describes the protocol as `/json/protocol` does. Clients build their interface from this.
pub(super) fn description() -> Value {
    let named = |name: &str| json!({ "name": name });
    let domains = DOMAINS.iter().map(|domain| {
        let commands: Value = domain.methods.iter().map(|method| named(method.0)).collect();
        let events: Value = domain.events.iter().copied().map(named).collect();
        json!({ "domain": domain.name, "commands": commands, "events": events })
    });
    json!({
        "version": { "major": VERSION.0, "minor": VERSION.1 },
        "domains": domains.collect::<Value>(),
    })
}

pub(super) fn version() -> String {
    format!("{}.{}", VERSION.0, VERSION.1)
}

fn list_domains(_: &mut Agents, _: Value) -> Answer {
    let domains = DOMAINS.iter().map(|domain| json!({ "name": domain.name, "version": version() }));
    Ok(json!({ "domains": domains.collect::<Value>() }))
}
