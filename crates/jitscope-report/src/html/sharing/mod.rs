//! Makes a report fit for a page without sources.
//!
//! A text from the input is let in only if [`rules`] or the source vouch for it. That is settled in
//! the report itself, before any sentence is made of it. A field that the page starts to show must
//! pass through here.

mod names;
mod rules;

use std::sync::Arc;

use jitscope::type_profile::{ScriptProfile, TypeProfile, TypeSet};
use jitscope_analysis::*;
pub(super) use names::Names;
use names::Words;
use rustc_hash::FxHashMap;

use crate::names::counted;
use crate::{Input, Report};

const LEFT_OUT: &str = "(left out)";

/// Returns the names to use for the steps of shapes, which cannot be changed in place.
pub(super) fn prepare(report: &mut Report) -> Names {
    let words = Words::of_each_script(&report.analysis);
    let mut names = Names::of_sites(&report.analysis, &words);
    let unshown_notes = report.input_notes().len();
    sites(&mut report.analysis.ics, &mut names);
    causes(&mut report.analysis);
    program(&mut report.analysis, &words);
    threads(&mut report.analysis);
    requests(&mut report.analysis.event_loops);
    report.input = input(report, unshown_notes, &mut names);
    names
}

fn input(report: &mut Report, notes: usize, names: &mut Names) -> Input {
    let program = &report.analysis.program;
    let is_yours =
        |&it: &ScriptIdx| program[it].origin == Origin::User && !program[it].name.starts_with('(');
    let title = program.scripts().find(is_yours).map(|it| report.script_name(it));
    let given = std::mem::take(&mut report.input);
    let see_report = "`jitscope report` shows them.";
    let note = format!(
        "This page leaves out {} on the input. {see_report}",
        counted(notes as u64, "note")
    );
    let gap = format!("this page leaves out the reasons. {see_report}");
    let Input { cwd, wall_time, cpu_time, all_flags, light, range, only, .. } = given;
    Input {
        title: title.unwrap_or("A shared run".into()),
        notes: Vec::from_iter((notes > 0).then_some(note)),
        gaps: Vec::from_iter((!given.gaps.is_empty()).then_some(gap)),
        spans: given.spans.map(spans),
        types: given.types.map(|it| types(it, report.analysis.knowledge, names)),
        cwd,
        wall_time,
        cpu_time,
        all_flags,
        light,
        range,
        only,
        ..Input::default()
    }
}

fn script_name(name: &str, number: usize, knowledge: &dyn Knowledge) -> String {
    let file = rules::file_name(name, knowledge.vocabulary().is_javascript);
    file.map_or_else(|| format!("(script {number})"), String::from)
}

fn program(Analysis { program, modules, knowledge, .. }: &mut Analysis, words: &[Words]) {
    for function in program.functions() {
        let FunctionInfo { name, kind, script, .. } = &program[function];
        let is_allowed = match (kind, script) {
            (FunctionKind::RegExp, _) => false,
            (FunctionKind::Script | FunctionKind::Wasm, Some(it)) => {
                words[it.as_usize()].allow_function(name)
            }
            (FunctionKind::Script, None) => Words::Unread.allow_function(name),
            (FunctionKind::Builtin | FunctionKind::Wasm, _) => rules::is_engine_wording(name),
            // These come from the symbols of binaries, and from jitscope itself.
            (FunctionKind::Native | FunctionKind::Library | FunctionKind::Label, _) => true,
        };
        if !is_allowed {
            let name = if *kind == FunctionKind::RegExp { "…" } else { LEFT_OUT };
            program.rename_function(function, name);
        }
    }
    for script in program.scripts() {
        let name = script_name(&program[script].name, script.as_usize() + 1, *knowledge);
        program.rename_script(script, &name);
        program.forget_map_problem(script);
    }
    for module in modules {
        let file = rules::file_name(&module.name, knowledge.vocabulary().is_javascript);
        module.name = file.unwrap_or(LEFT_OUT).into();
    }
}

/// A worker's name is a literal, so a thread keeps its name only if that is a script's.
fn threads(Analysis { program, isolates, .. }: &mut Analysis) {
    let path = |name: &str| name.trim_start_matches("file://").to_owned();
    let scripts: Vec<_> = program.scripts().map(|it| path(&program[it].name)).collect();
    for isolate in isolates {
        isolate.name.take_if(|name| !scripts.contains(&path(name)));
    }
}

fn sites(sites: &mut [IcSite], names: &mut Names) {
    let mut done = FxHashMap::default();
    for site in sites {
        site.key = (*names.shown(&site.key)).into();
        site.keys.clear();
        site.slow_reason.take_if(|reason| !rules::is_engine_wording(reason));
        for shape in &mut site.shapes {
            // The entry keeps the old shape alive, so that no other gets its address.
            let entry = done.entry(Arc::as_ptr(shape)).or_insert_with(|| {
                let mut shown = Shape::clone(shape);
                shown.constructor = shown.constructor.map(|name| names.shown(&name));
                shown.properties.iter_mut().for_each(|it| it.name = names.shown(&it.name));
                (Arc::new(shown), shape.clone())
            });
            *shape = entry.0.clone();
        }
        match &mut site.diagnosis {
            Some(Diagnosis::OptionalProperties(all)) => {
                all.iter_mut().for_each(|it| it.name = names.shown(&it.name))
            }
            Some(Diagnosis::Representation(field)) => field.name = names.shown(&field.name),
            Some(Diagnosis::NegativeIndex(index)) => *index = "less than zero".into(),
            Some(
                Diagnosis::PropertyOrder(..)
                | Diagnosis::Dictionary(..)
                | Diagnosis::FreshClass(_)
                | Diagnosis::Prototypes(..)
                | Diagnosis::ElementKinds(_)
                | Diagnosis::ManyKeys
                | Diagnosis::Homomorphic
                | Diagnosis::ManyShapes
                | Diagnosis::Megamorphic
                | Diagnosis::NotInlined,
            )
            | None => {}
        }
    }
}

/// A cause's detail quotes the source, and a VM's reason may.
fn causes(Analysis { expenses, event_loops, imports, deopts, unoptimizable, .. }: &mut Analysis) {
    expenses.iter_mut().for_each(|expense| expense.detail = None);
    let of_stalls = event_loops.stalls.iter_mut().map(|stall| &mut stall.verdict);
    let verdicts = of_stalls.chain(imports.iter_mut().map(|import| &mut import.verdict));
    verdicts.flatten().for_each(|verdict| verdict.detail = None);
    for deopt in deopts.iter_mut().filter(|it| !rules::is_engine_wording(&it.reason)) {
        deopt.reason = LEFT_OUT.into();
    }
    for row in unoptimizable.iter_mut().filter(|it| !rules::is_engine_wording(&it.reason)) {
        row.reason = LEFT_OUT.into();
    }
}

fn requests(EventLoops { stalls, routes, .. }: &mut EventLoops) {
    for request in stalls.iter_mut().filter_map(|stall| stall.request.as_mut()) {
        *request = format!("{} request", rules::http_method(request)).into();
    }
    for (route, number) in routes.iter_mut().zip(1..) {
        route.name = format!("{} route {number}", rules::http_method(&route.name));
    }
}

fn spans(mut spans: Spans) -> Spans {
    for (kind, number) in spans.kinds.iter_mut().zip(1..) {
        if !rules::is_runtimes_span(&kind.name, &kind.category) {
            (kind.name, kind.category) = (format!("span {number}"), LEFT_OUT.into());
        }
    }
    spans.threads = (1..=spans.threads.len()).map(|number| format!("thread {number}")).collect();
    spans
}

/// What objects hold stays out, since their keys are often data.
fn types(mut profile: TypeProfile, knowledge: &dyn Knowledge, names: &mut Names) -> TypeProfile {
    let words = |it: &ScriptProfile| Words::of(&it.name, Some(&it.source), knowledge);
    let words: Vec<_> = profile.scripts.iter().map(words).collect();
    for (index, script) in profile.scripts.iter_mut().enumerate() {
        script.name = script_name(&script.name, index + 1, knowledge);
        for function in &mut script.functions {
            if !words[index].allow_function(&function.name) {
                function.name = LEFT_OUT.into();
            }
            for (site, number) in function.sites.iter_mut().zip(1..) {
                if !words[index].hold(&site.name) {
                    site.name = format!("parameter {number}");
                }
                for seen in &site.types.take() {
                    if seen.name == TypeSet::ANY || words.iter().any(|it| it.hold(&seen.name)) {
                        names.allow(&seen.name);
                    }
                    site.types.add(&*names.shown(&seen.name), seen.count);
                }
            }
        }
    }
    profile
}
