//! `jitscope.toml`. People commit it: add keys, but never rename or remove one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use crate::causes::CAUSE;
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
    pub cpu_time: Option<Spanned<Millis>>,
    pub inline_caches: Option<Spanned<Share>>,
    pub gc: Option<Spanned<Share>>,
    pub site: Option<Share>,
    pub deopt_loop: Option<Share>,
    pub cause: Option<Share>,
    pub new: Option<Share>,
    pub functions: BTreeMap<String, Share>,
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

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Share(pub f64);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Millis(pub f64);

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

    /// Whether it sets any limit that needs no baseline.
    pub fn has_budgets(&self) -> bool {
        let Budgets { cpu_time, inline_caches, gc, site, deopt_loop, cause, new: _, functions } =
            &self.budget;
        cpu_time.is_some()
            || inline_caches.is_some()
            || gc.is_some()
            || site.or(*deopt_loop).or(*cause).is_some()
            || !functions.is_empty()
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

impl TryFrom<toml::Value> for Share {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let percent =
            value.as_str().and_then(|text| text.strip_suffix('%')?.trim().parse::<f64>().ok());
        let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
        percent
            .map(|percent| Self(percent / 100.0))
            .ok_or("write a share of the run, such as \"5%\"")
    }
}

impl TryFrom<toml::Value> for Millis {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let time = value.as_str().and_then(|text| humantime::parse_duration(text).ok());
        time.map(|time| Self(time.as_secs_f64() * 1000.0))
            .ok_or("write a time, such as \"1.5s\" or \"800ms\"")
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
