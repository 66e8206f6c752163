//! As much of the `Runtime` and `Debugger` domains as a client needs in order to show sources.

use std::hash::{DefaultHasher, Hash, Hasher};

use jitscope_core::internal::lock;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Session;
use super::message::{Answer, Refusal, done, notification, parameters};
use super::observed::KnownScript;

const CONTEXT_ID: u32 = 1;

pub(super) fn announce_context(session: &mut Session, _: Value) -> Answer {
    let context = json!({
        "id": CONTEXT_ID,
        "uniqueId": format!("{}.{CONTEXT_ID}", std::process::id()),
        "origin": "",
        "name": session.target.options.title,
        "auxData": { "isDefault": true },
    });
    let params = json!({ "context": context });
    session.before_answer.push(notification("Runtime.executionContextCreated", params));
    done()
}

pub(super) fn enable(session: &mut Session, _: Value) -> Answer {
    session.announced_scripts.get_or_insert(0);
    Ok(json!({ "debuggerId": std::process::id().to_string() }))
}

pub(super) fn disable(session: &mut Session, _: Value) -> Answer {
    session.announced_scripts = None;
    done()
}

pub(super) fn text(session: &mut Session, params: Value) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        script_id: String,
    }

    let Params { script_id } = parameters(params)?;
    let id = script_id.parse().ok();
    let script =
        lock(&session.target.observed.scripts).iter().rfind(|it| Some(it.id.0) == id).cloned();
    let script =
        script.ok_or_else(|| Refusal::because(format!("No script for id: {script_id}")))?;
    Ok(json!({ "scriptSource": script.source }))
}

pub(super) fn announce_scripts(session: &mut Session) {
    let Some(announced) = &mut session.announced_scripts else { return };
    let scripts = lock(&session.target.observed.scripts)[*announced..].to_vec();
    *announced += scripts.len();
    let events = scripts.iter().map(|it| notification("Debugger.scriptParsed", describe(it)));
    session.before_answer.extend(events);
}

fn describe(script: &KnownScript) -> Value {
    let length = |text: &str| text.encode_utf16().count();
    let mut hasher = DefaultHasher::new();
    script.source.hash(&mut hasher);
    json!({
        "scriptId": script.id.0.to_string(),
        "url": script.name,
        "startLine": 0,
        "startColumn": 0,
        "endLine": script.source.matches('\n').count(),
        "endColumn": length(script.source.rsplit('\n').next().unwrap_or_default()),
        "executionContextId": CONTEXT_ID,
        "hash": format!("{:016x}", hasher.finish()),
        "length": length(&script.source),
    })
}
