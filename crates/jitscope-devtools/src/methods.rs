//! Every method and event that a session knows.

use serde_json::{Value, json};

use super::Session;
use super::message::{Answer, done};
use super::{profiler, sources, tracing};

const VERSION: (&str, &str) = ("1", "3");

type Method = fn(&mut Session, Value) -> Answer;

struct Domain {
    name: &'static str,
    methods: &'static [(&'static str, Method)],
    events: &'static [&'static str],
}

const DOMAINS: &[Domain] = &[
    Domain {
        name: "Debugger",
        methods: &[
            ("enable", sources::enable),
            ("disable", sources::disable),
            ("getScriptSource", sources::text),
        ],
        events: &["scriptParsed"],
    },
    Domain {
        name: "Profiler",
        methods: &[
            ("enable", profiler::enable),
            ("disable", profiler::disable),
            ("setSamplingInterval", profiler::set_interval),
            ("start", profiler::start),
            ("stop", profiler::stop),
            ("startTypeProfile", profiler::start_types),
            ("takeTypeProfile", profiler::take_types),
            ("stopTypeProfile", profiler::stop_types),
        ],
        events: &[],
    },
    Domain {
        name: "Runtime",
        methods: &[
            ("enable", sources::announce_context),
            ("disable", |_, _| done()),
            ("runIfWaitingForDebugger", |session, _| {
                session.target.update(|clients| clients.have_said_run = true);
                done()
            }),
        ],
        events: &["executionContextCreated"],
    },
    Domain { name: "Schema", methods: &[("getDomains", list_domains)], events: &[] },
    Domain {
        name: "Tracing",
        methods: &[
            ("start", tracing::start),
            ("end", tracing::end),
            ("getCategories", tracing::categories),
        ],
        events: &["dataCollected", "tracingComplete"],
    },
];

pub(super) fn find(full_name: &str) -> Option<Method> {
    let (domain, method) = full_name.split_once('.')?;
    let domain = DOMAINS.iter().find(|it| it.name == domain)?;
    Some(domain.methods.iter().find(|it| it.0 == method)?.1)
}

/// What clients build their interface from.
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

fn list_domains(_: &mut Session, _: Value) -> Answer {
    let domains = DOMAINS.iter().map(|domain| json!({ "name": domain.name, "version": version() }));
    Ok(json!({ "domains": domains.collect::<Value>() }))
}
