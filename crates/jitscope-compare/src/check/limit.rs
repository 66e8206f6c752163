//! The value of one budget, and whether a figure is over it.

use serde::Deserialize;
use toml::Value;

use crate::noise::Change;
use crate::summary::{Summary, percent, time};

#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    /// Of the run.
    Share(f64),
    Millis(f64),
    /// Over the baseline's time, as a part of that.
    Growth(f64),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Share(pub f64);

/// A share or a growth.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Part(pub Limit);

/// A time or a growth.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Time(pub Limit);

impl Limit {
    /// If `ms` is too much, how much it is and what was allowed. A growth must also be beyond noise.
    pub fn excess(self, ms: f64, run: &Summary, change: Option<Change>) -> Option<[String; 2]> {
        let over = |budget| format!("over the budget of {budget}");
        match self {
            Self::Share(most) => (run.share(ms) > most)
                .then(|| [format!("{} of the run", percent(run.share(ms))), over(percent(most))]),
            Self::Millis(most) => (ms > most).then(|| [time(ms), over(time(most))]),
            Self::Growth(most) => {
                let Change { before, after, .. } = change
                    .filter(|it| it.is_real_growth() && it.difference() > most * it.before)?;
                let budget = over(format!("+{:.0}%", 100.0 * most));
                Some([time(after), format!("against the baseline's {} and {budget}", time(before))])
            }
        }
    }
}

impl TryFrom<Value> for Share {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let share = fraction(&value).filter(|share| *share <= 1.0);
        share.map(Self).ok_or("write a share of the run, such as \"5%\"")
    }
}

impl TryFrom<Value> for Part {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let limit = growth(&value).or_else(|| Some(Limit::Share(Share::try_from(value).ok()?.0)));
        limit
            .map(Self)
            .ok_or("write a share of the run, such as \"5%\", or a growth such as \"+20%\"")
    }
}

impl TryFrom<Value> for Time {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let time = value.as_str().and_then(|text| humantime::parse_duration(text).ok());
        let limit = growth(&value).or(time.map(|time| Limit::Millis(time.as_secs_f64() * 1000.0)));
        limit
            .map(Self)
            .ok_or("write a time, such as \"1.5s\" or \"800ms\", or a growth such as \"+20%\"")
    }
}

fn growth(value: &Value) -> Option<Limit> {
    fraction(value)
        .filter(|_| value.as_str().is_some_and(|it| it.starts_with('+')))
        .map(Limit::Growth)
}

fn fraction(value: &Value) -> Option<f64> {
    let percent: f64 = value.as_str()?.strip_suffix('%')?.trim().parse().ok()?;
    (0.0..f64::INFINITY).contains(&percent).then_some(percent / 100.0)
}
