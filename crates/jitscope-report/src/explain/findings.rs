//! Findings, with the places that one edit serves.

use jitscope_analysis::*;

use super::explained::Explained;
use crate::Report;
use crate::names::{class_name, counted, duration, some_of};

/// How many of a finding's other places are listed.
const PLACES_SHOWN: usize = 4;
/// A place with less than one part in this many of its finding's time is only counted.
const TRIVIAL_BELOW: u64 = 30;

impl Report {
    /// Puts any site, deopt or cause into words.
    pub fn explain(&self, subject: Subject) -> Explained {
        let Analysis { ics, ic_groups, deopts, unoptimizable, expenses, .. } = &self.analysis;
        match subject {
            Subject::Ic(index) => self.explain_site(&ics[index]),
            Subject::IcGroup(index) => self.explain_group(&ic_groups[index]),
            Subject::Deopt(index) => self.explain_deopt(&deopts[index]),
            Subject::Unoptimizable(index) => self.explain_unoptimizable(&unoptimizable[index]),
            Subject::Expense(index) => {
                explain_expense(&expenses[index], expenses[index].detail.as_deref())
            }
        }
    }

    /// Puts a finding into words, at the place that stands for it.
    pub fn explain_finding(&self, finding: &Finding) -> Explained {
        self.at_its_place(self.explain(finding.subject), finding)
    }

    /// Its kind and diagnosis by their stable names, and what it allocated.
    pub(crate) fn classify(
        &self,
        finding: &Finding,
    ) -> (&'static str, Option<&'static str>, Option<Bytes>) {
        let Analysis { ics, deopts, expenses, .. } = &self.analysis;
        let of_site = |site: &IcSite| site.diagnosis.as_ref().map(Diagnosis::name);
        match finding.subject {
            Subject::Ic(index) => ("ic", of_site(&ics[index]), None),
            Subject::IcGroup(index) => ("ic-group", of_site(self.costliest_in(index)), None),
            Subject::Deopt(index) => {
                let site = &deopts[index];
                ("deopt", Some(site.cause.map_or(class_name(site.class()), |it| it.name)), None)
            }
            Subject::Unoptimizable(_) => ("unoptimizable", None, None),
            Subject::Expense(index) => {
                let Expense { kind, cause, bytes, .. } = &expenses[index];
                (kind.as_str(), cause.diagnosis(), *bytes)
            }
        }
    }

    /// Sentences on where else a finding is, how the user's code gets there, and what can be patched.
    pub(crate) fn whereabouts(&self, finding: &Finding) -> Vec<String> {
        let Some((first, others)) = finding.places.split_first() else { return Vec::new() };
        let call = first
            .called_from
            .map(|call| format!("Your code gets here from {}.", self.place_name(call)));
        let generated = first.generated.map(|ScriptPlace { script, line, column }| {
            format!("The file that ran has it at {}:{line}:{column}.", self.script_name(script))
        });
        let other = |it: &FindingPlace| {
            let cost =
                if it.waited.is_zero() { self.percent(it.ticks) } else { duration(it.waited) };
            format!("{} ({cost})", self.brief_line_name(it.place))
        };
        let matters = |it: &&FindingPlace| {
            it.ticks * TRIVIAL_BELOW > finding.ticks
                || it.waited * TRIVIAL_BELOW as u32 > finding.waited
        };
        let shown = others.iter().take_while(matters).take(PLACES_SHOWN).count().max(1);
        let others = (!others.is_empty())
            .then(|| format!("Also at {}.", some_of(others.iter().map(other), shown)));
        [call, generated, others].into_iter().flatten().collect()
    }

    fn at_its_place(&self, mut explained: Explained, finding: &Finding) -> Explained {
        if let Some(storm) = finding.storm {
            let what = match storm {
                StormKind::Shapes => "made new shapes",
                StormKind::Code => "compiled new code",
                StormKind::Misses => "missed its inline cache",
            };
            let sentence =
                format!("This is a storm: it {what} so often that the log had to be turned down.");
            explained.cause =
                Some(explained.cause.into_iter().chain([sentence]).collect::<Vec<_>>().join(" "));
        }
        let (Subject::Expense(index), Some(first)) = (finding.subject, finding.places.first())
        else {
            return explained;
        };
        explained.function = Some(first.place.function);
        explained.place = (first.precision == PlacePrecision::Expression).then_some(first.place);
        if self.analysis.expenses[index].kind == FindingKind::Wait {
            explained.title += &format!(", blocked for {}", duration(finding.waited));
        } else if finding.waited
            > self.interval() * (finding.ticks / 2).try_into().unwrap_or(u32::MAX)
        {
            // The rank counts this too, and the share does not.
            explained.title += &format!(", and {} of waiting", duration(finding.waited));
        }
        if finding.places.len() > 1 {
            explained.title += &format!(" ({})", counted(finding.places.len() as u64, "place"));
        }
        let suspects =
            some_of(first.suspects.iter().map(|&it| self.brief_line_name(it)), PLACES_SHOWN);
        let doubt = match first.precision {
            PlacePrecision::Expression => return explained,
            _ if !suspects.is_empty() => {
                format!("The line is not known, but these allocate: {suspects}.")
            }
            PlacePrecision::Function => {
                "The line is not known, since this code has no positions.".into()
            }
            PlacePrecision::FunctionOrInlined => {
                "The line is not known, and may be in a function that was inlined into this one."
                    .into()
            }
        };
        Explained {
            cause: Some(format!("{} {doubt}", explained.cause.unwrap_or_default())),
            ..explained
        }
    }
}

fn explain_expense(Expense { cause, fix, bytes, .. }: &Expense, detail: Option<&str>) -> Explained {
    let mut title = cause.title_with(detail);
    if let Some(Bytes { allocated, survived }) = bytes.filter(|it| it.allocated > 0) {
        let size = bytesize::ByteSize(allocated).display().si();
        title += &match (survived.saturating_mul(100) / allocated).min(100) {
            0 => format!(": {size} allocated"),
            percent => format!(": {size} allocated, {percent}% survives"),
        };
    }
    let (cause, fix) =
        (Some(cause.why.into()).filter(|_| !cause.why.is_empty()), fix.map(String::from));
    Explained { title, function: None, place: None, cause, fix }
}
