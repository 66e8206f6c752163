//! As much of the `Runtime` and `Debugger` domains as a client needs in order to show sources.

use std::hash::{DefaultHasher, Hash, Hasher};

use jitscope_core::internal::lock;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Target;
use super::message::{Answer, Refusal, done, notification, parameters};
use super::observed::KnownScript;

const CONTEXT_ID: u32 = 1;

#[derive(Default)]
pub(super) struct Debugger {
    /// How many scripts the client has heard of. It is `None` while the domain is disabled.
    announced_scripts: Option<usize>,
}

impl Debugger {
    pub fn enable(&mut self) -> Answer {
        self.announced_scripts.get_or_insert(0);
        Ok(json!({ "debuggerId": std::process::id().to_string() }))
    }

    pub fn disable(&mut self) -> Answer {
        self.announced_scripts = None;
        done()
    }

    /// An event for each script that the client has not heard of.
    pub fn new_scripts(&mut self, target: &Target) -> Vec<String> {
        let Some(announced) = &mut self.announced_scripts else { return Vec::new() };
        let scripts = lock(&target.observed.scripts)[*announced..].to_vec();
        *announced += scripts.len();
        scripts.iter().map(|it| notification("Debugger.scriptParsed", describe(it))).collect()
    }
}

pub(super) fn context_created(target: &Target) -> String {
    let context = json!({
        "id": CONTEXT_ID,
        "uniqueId": format!("{}.{CONTEXT_ID}", std::process::id()),
        "origin": "",
        "name": target.options.title,
        "auxData": { "isDefault": true },
    });
    notification("Runtime.executionContextCreated", json!({ "context": context }))
}

pub(super) fn text(target: &Target, params: Value) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        script_id: String,
    }

    let Params { script_id } = parameters(params)?;
    let id = script_id.parse().ok();
    let script = lock(&target.observed.scripts).iter().rfind(|it| Some(it.id.0) == id).cloned();
    let script =
        script.ok_or_else(|| Refusal::because(format!("No script for id: {script_id}")))?;
    Ok(json!({ "scriptSource": script.source }))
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
