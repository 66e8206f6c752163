//! From a report to its summary.

use std::time::Duration;

use jitscope::event::IcState;
use jitscope_analysis::{
    Activity, Analysis, Charge, DeoptClass, FindingKind, IcSite, Origin, Place, Subject,
};
use jitscope_report::{Report, Spender};

use crate::causes::{self, CAUSE};
use crate::identity::Names;
use crate::problems::{DEOPT_LOOP, DIAGNOSED, POOLED, UNOPTIMIZABLE};
use crate::summary::{Identity, Run, Summary, Timed, added_up};

pub(crate) const SAMPLED: &str = "jitscope's samples";

impl Summary {
    /// The summary of one run. An error says why the report has none.
    pub fn of(report: &Report) -> Result<Self, &'static str> {
        report.why_no_ticks().map_or(Ok(()), Err)?;
        let Analysis {
            isolates, program, profile, ics, deopts, unoptimizable, cause_places, ..
        } = &report.analysis;
        let interval_ms = millis(report.interval());
        let ms = |ticks: u64| (ticks as f64 * interval_ms * 1000.0).round() / 1000.0;
        let names = Names::of(report);
        let timed = |place: Place, subject: &str, ticks| Timed {
            id: names.identity(place.function, subject),
            line: place.line,
            column: place.column,
            ms: vec![ms(ticks)],
            path: program.script_of(place.function).map_or(String::new(), |it| it.name.to_string()),
            ..Timed::default()
        };
        let Analysis { event_loops, modules, imports, .. } = &report.analysis;
        let (cpu, start_up) =
            (report.cpu_time(), isolates.iter().filter_map(|it| it.start_up).max());
        let longest_stall = event_loops.stalls.iter().max_by_key(|stall| stall.busy);
        let costliest_import =
            imports.iter().map(|it| &modules[it.module]).max_by_key(|it| it.total.sum());
        let elsewhere = |(spender, time): (Spender, Duration)| Timed {
            id: Identity { function: spender.title().into(), ..Identity::default() },
            ms: vec![millis(time)],
            ..Timed::default()
        };
        let mut summary = Self {
            title: report.input.title.clone(),
            engines: isolates
                .iter()
                .flat_map(|it| &it.engine)
                .map(|(name, version)| format!("{name} {}", release(version)))
                .collect(),
            kinds: [kind(report).into()].into(),
            is_light: report.input.light && profile.call_sites,
            detects: detected_kinds(report).map(String::from).collect(),
            interval_ms,
            runs: vec![Run {
                ms: ms(profile.ticks.program_time()),
                inline_caches_ms: ms(profile.ticks.of(Activity::InlineCaches)),
                gc_ms: ms(profile.ticks.of(Activity::Gc)),
                other_cpu_ms: cpu.total.map(|_| millis(cpu.unseen().map(|(_, time)| time).sum())),
                longest_stall_ms: (event_loops.are_watched)
                    .then(|| millis(event_loops.longest_busy_turn)),
                start_up_ms: start_up.map(millis),
                exit: report.input.exit,
            }],
            elsewhere: cpu.unseen().map(elsewhere).collect(),
            stall_at: longest_stall.and_then(|it| Some(timed(it.place?, "", 0))),
            import_at: costliest_import.and_then(|it| Some(timed(it.imported_at?, "", 0))),
            ..Self::default()
        };

        let functions = profile.functions(program, Charge::Caller).into_iter();
        let functions = functions.filter(|row| row.self_ticks > 0 && !program[row.key].is_apart());
        let start = |function| Place { column: 0, ..program.start_of(function) };
        let of_runtime =
            functions.clone().filter(|row| *program.origin_of(row.key) == Origin::Runtime);
        summary.runtime_scripts =
            of_runtime.map(|row| names.identity(row.key, "").script).collect();
        summary.functions =
            added_up(functions.map(|row| timed(start(row.key), "", row.self_ticks)), 1);

        let mut problems = Vec::new();
        let megamorphic =
            || ics.iter().enumerate().filter(|(_, site)| site.state >= IcState::Megamorphic);
        for (index, site) in
            megamorphic().filter(|(_, site)| site.place.is_some() || site.ticks > 0)
        {
            // Time that is known only by function is told by way of one of its sites.
            let in_its_function = |(_, other): &(_, &IcSite)| {
                other.place.is_some() && other.function() == site.function()
            };
            let placed =
                site.place.map(|_| (index, site)).or_else(|| megamorphic().find(in_its_function));
            let Some((index, place)) = placed.and_then(|(index, site)| Some((index, site.place?)))
            else {
                continue;
            };
            let subject = if site.place.is_some() {
                format!("{} {}", site.kind, site.key)
            } else {
                POOLED.into()
            };
            let entry = timed(place, subject.trim_end(), site.ticks);
            if site.place.is_some() {
                summary.note(entry.id.clone(), 0);
            }
            problems.extend((site.ticks > 0).then_some((entry, Subject::Ic(index))));
        }
        for (index, site) in
            deopts.iter().enumerate().filter(|(_, site)| site.class() >= DeoptClass::Repeated)
        {
            let Some(place) = site.place else { continue };
            let entry = timed(place, DEOPT_LOOP, site.ticks);
            summary.note(entry.id.clone(), site.repeats);
            problems.extend(
                (site.class() == DeoptClass::Loop).then_some((entry, Subject::Deopt(index))),
            );
        }
        let explained = problems.into_iter().map(|(entry, subject)| {
            let explained = report.explain(subject);
            Timed { cause: explained.explanation(), title: explained.title, ..entry }
        });
        let mut problems: Vec<_> = explained.collect();

        let is_diagnosed =
            |site: &IcSite| site.state < IcState::Megamorphic && site.diagnosis.is_some();
        let diagnosed = ics.iter().enumerate().filter(|(_, site)| is_diagnosed(site));
        let diagnosed = diagnosed.filter_map(|(index, site)| {
            let subject = format!("{DIAGNOSED}{} {}", site.kind, site.key);
            Some((timed(site.place?, subject.trim_end(), site.ticks), "ic", Subject::Ic(index)))
        });
        let unoptimizable = unoptimizable.iter().enumerate().map(|(index, it)| {
            (
                timed(start(it.function), UNOPTIMIZABLE, it.ticks),
                UNOPTIMIZABLE,
                Subject::Unoptimizable(index),
            )
        });
        for (entry, kind, subject) in diagnosed.chain(unoptimizable) {
            summary.note(entry.id.clone(), 0);
            if entry.mean() > 0.0 {
                let explained = report.explain(subject);
                problems.push(Timed {
                    cause: explained.explanation(),
                    title: explained.title,
                    kind: kind.into(),
                    ..entry
                });
            }
        }

        let in_causes = cause_places.iter().filter(|it| causes::is_problem(it.cause)).map(|it| {
            let waited_ms = millis(causes::blamed_wait(it));
            let kind =
                it.cause.kind.filter(|_| waited_ms <= ms(it.ticks)).unwrap_or(FindingKind::Wait);
            let words = [it.cause.why].into_iter().chain(it.cause.fix);
            Timed {
                ms: vec![ms(it.ticks) + waited_ms],
                // A baseline holds no source text, so the title has no detail.
                title: it.cause.title_with(None),
                kind: kind.as_str().into(),
                cause: Some(words.collect::<Vec<_>>().join(" ")),
                ..timed(it.place, &format!("{CAUSE}{}", it.cause.name), 0)
            }
        });
        let in_causes: Vec<_> = in_causes.collect();
        let totals = in_causes.iter().map(|it| {
            let id = Identity {
                subject: causes::family(&it.kind, &it.id.subject).into(),
                ..Identity::default()
            };
            Timed { id, ms: it.ms.clone(), ..Timed::default() }
        });
        summary.causes = added_up(totals, 1);
        summary.problems = added_up(problems.into_iter().chain(in_causes), 1);
        Ok(summary)
    }
}

fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// Recordings of release 0.1.0 and plain logs have no samples of the heap or of waits.
fn detected_kinds(report: &Report) -> impl Iterator<Item = &'static str> {
    use FindingKind::*;
    let is_rich = report.analysis.isolates.iter().any(|isolate| isolate.wait_stacks);
    let kinds = [Call, RegExp, Load]
        .into_iter()
        .chain([Allocation, Wait].into_iter().filter(move |_| is_rich));
    kinds.map(FindingKind::as_str).chain(["ic", UNOPTIMIZABLE])
}

fn kind(report: &Report) -> &'static str {
    match report.analysis.isolates.iter().any(|isolate| isolate.has_ics) {
        true if report.analysis.profile.call_sites => SAMPLED,
        true => "the engine's own ticks",
        false => "ticks with no inline caches",
    }
}

/// `13.6` of `13.6.233.17-node.49`. One major version of Node has one of these.
fn release(version: &str) -> &str {
    version.match_indices('.').nth(1).map_or(version, |(end, _)| &version[..end])
}
