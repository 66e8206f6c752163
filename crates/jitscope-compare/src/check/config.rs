//! `jitscope.toml`. People commit it: add keys, but never rename or remove one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use super::limit::{Limit, Part, Share, Time};
use crate::causes::CAUSE;
use crate::measure::Measure;
use crate::problems::POOLED;
use crate::summary::{Identity, Summary};

/// The budgets, and the problems that are accepted.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    /// The path of the baseline, relative to the folder of this file.
    pub baseline: Option<PathBuf>,
    pub(super) budget: Budgets,
    pub(super) accept: Vec<Spanned<Accepted>>,
    #[serde(skip)]
    text: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub(super) struct Budgets {
    pub cpu_time: Option<Spanned<Time>>,
    pub longest_stall: Option<Spanned<Time>>,
    pub start_up: Option<Spanned<Time>>,
    pub inline_caches: Option<Spanned<Part>>,
    pub gc: Option<Spanned<Part>>,
    pub site: Option<Part>,
    pub deopt_loop: Option<Part>,
    pub cause: Option<Part>,
    pub new: Option<Share>,
    pub functions: BTreeMap<String, Part>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Accepted {
    script: String,
    function: Option<String>,
    key: Option<String>,
    cause: Option<String>,
    #[allow(dead_code, reason = "it is for the file's readers")]
    reason: Option<String>,
}

impl Config {
    /// An error has a line, and says what is wrong there.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        let config = toml::from_str(text).map_err(|error: toml::de::Error| {
            (
                line_at(text, error.span().map_or(0, |span| span.start)),
                with_nearest_key(error.message()),
            )
        })?;
        Ok(Self { text: text.into(), ..config })
    }

    /// Whether it sets any limit but `new`.
    pub fn has_budgets(&self) -> bool {
        self.limits().next().is_some()
    }

    pub(super) fn limits(&self) -> impl Iterator<Item = Limit> {
        let Budgets { site, deopt_loop, cause, functions, .. } = &self.budget;
        let parts = [site, deopt_loop, cause].into_iter().flatten().chain(functions.values());
        parts.map(|part| part.0).chain(self.totals().map(|(_, limit, _)| limit))
    }

    /// The budgets for the whole run, each with its offset in the file.
    pub(super) fn totals(&self) -> impl Iterator<Item = (Measure, Limit, usize)> {
        let time =
            |it: &Option<Spanned<Time>>| it.as_ref().map(|it| (it.get_ref().0, it.span().start));
        let part =
            |it: &Option<Spanned<Part>>| it.as_ref().map(|it| (it.get_ref().0, it.span().start));
        let all = [
            (Measure::CpuTime, time(&self.budget.cpu_time)),
            (Measure::InlineCaches, part(&self.budget.inline_caches)),
            (Measure::Gc, part(&self.budget.gc)),
            (Measure::LongestStall, time(&self.budget.longest_stall)),
            (Measure::StartUp, time(&self.budget.start_up)),
        ];
        all.into_iter()
            .filter_map(|(measure, set)| set.map(|(limit, offset)| (measure, limit, offset)))
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        line_at(&self.text, offset)
    }
}

impl Accepted {
    /// Whether it covers any problem of the run, however cheap.
    pub fn covers_any(&self, run: &Summary) -> bool {
        let known = run.known.iter().flat_map(|(script, functions)| {
            functions.iter().flat_map(move |(function, subjects)| {
                subjects.keys().map(move |subject| Identity {
                    script: script.clone(),
                    function: function.clone(),
                    subject: subject.clone(),
                })
            })
        });
        known.chain(run.problems.iter().map(|it| it.id.clone())).any(|id| self.covers(&id, run))
    }

    pub fn covers(&self, id: &Identity, run: &Summary) -> bool {
        let script = self.script.replace('\\', "/");
        let script = script.trim_start_matches("./");
        let in_folder = id
            .script
            .strip_prefix(script.trim_end_matches('/'))
            .is_some_and(|rest| rest.starts_with('/'));
        // Time that is known only by function may be that of any of its keys.
        let subjects = match &*id.subject {
            POOLED => run
                .subjects(&id.script, &id.function)
                .into_iter()
                .flat_map(BTreeMap::keys)
                .collect(),
            _ => vec![&id.subject],
        };
        let has_key = |wanted: &String| {
            subjects.iter().any(|it| it.split_once("IC ").is_some_and(|(_, key)| key == wanted))
        };
        (id.script == script || in_folder)
            && self.function.as_ref().is_none_or(|name| name == id.name())
            && self.key.as_ref().is_none_or(has_key)
            && self.cause.as_deref().is_none_or(|name| id.subject.strip_prefix(CAUSE) == Some(name))
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// serde says ``unknown field `x`, expected one of `a`, `b` ``.
fn with_nearest_key(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = quoted.next().filter(|_| message.starts_with("unknown field"));
    let nearest = unknown.and_then(|unknown| {
        let likeness = |key: &&str| (strsim::jaro_winkler(unknown, key) * 1000.0) as u32;
        Some(format!(
            "there is no key `{unknown}`; the nearest is `{}`",
            quoted.max_by_key(likeness)?
        ))
    });
    nearest.unwrap_or_else(|| message.into())
}
