//! From a report to what the page's script is given.

use std::collections::BTreeSet;

use jitscope::event::Tier;
use jitscope_analysis::*;

use super::places::{explained, place};
use super::schema;
use super::sharing::Names;
use super::stacks::Stacks;
use crate::Report;
use crate::names::{class_name, millis, origin_name};

impl Report {
    /// A page without sources has `names`.
    pub(super) fn page_document(
        &self,
        stacks: &Stacks,
        names: Option<Names>,
    ) -> schema::Document<'_> {
        let sources_left_out = names.is_some();
        let path = |name: &str| self.file_of(name).filter(|_| !sources_left_out);
        let Analysis { program, profile, ics, deopts, history, .. } = &self.analysis;
        let origins: BTreeSet<_> = program.functions().map(|it| program.origin_of(it)).collect();
        let origins = Vec::from_iter(origins);
        let function = |index: FunctionIdx| {
            let info = &program[index];
            schema::Function {
                name: self.function_name(index),
                script: info.script.map(ScriptIdx::as_usize),
                package: origins.partition_point(|&origin| origin < program.origin_of(index)),
                line: info.line,
                column: info.column,
                home: info
                    .script
                    .map_or_else(|| self.place_name(program.start_of(index)), |_| String::new()),
                keeps_ticks: profile.keeps_its_ticks(index, program),
            }
        };
        let frame = |((tier, functions), &sampled): ((Tier, &[FunctionIdx]), _)| {
            (tier as usize, functions.iter().filter(|_| sampled).map(|it| it.as_usize()).collect())
        };
        let lines = program.functions().flat_map(|function| profile.lines(function));
        let versions = history.iter().flat_map(|history| &history.versions);
        let typed = self.typed_scripts().map(|(_, script)| schema::Script {
            name: self.short_path(&script.name),
            path: path(&script.name),
            first_line: 1,
            first_column: 1,
        });
        let warning = crate::gap_warning(&self.input.gaps);
        schema::Document {
            title: &self.input.title,
            duration: millis(self.duration()),
            slice_ms: stacks.slice_micros as f64 / 1000.0,
            slices: stacks.slices,
            sources_left_out,
            narrowing: self.narrowing(),
            is_javascript: self.is_javascript(),
            thread_noun: self.thread_noun(),
            warning: warning.clone(),
            notes: (self.caveats().into_iter())
                .filter(|note| Some(note) != warning.as_ref())
                .chain(self.how_to_read_types().map(String::from))
                .collect(),
            remarks: schema::Remarks {
                ticks: self.why_no_ticks(),
                findings: self.why_no_ticks().map_or_else(|| self.why_no_findings(), String::from),
                sites: self.why_no_ics().unwrap_or(self.how_sites_are_ranked()),
                shapes: self.shape_advice(ics.iter()),
                findings_shapes: self
                    .shape_advice(self.findings().filter_map(|it| self.site_of(it.subject))),
                deopts: self.why_no_deopts(),
            },
            tiers: Tier::ALL.iter().map(|tier| tier.as_str()).collect(),
            isolates: self.page_isolates(stacks),
            scripts: program
                .scripts()
                .map(|script| self.page_script(script, path(&program[script].name)))
                .chain(typed)
                .collect(),
            functions: program.functions().map(function).collect(),
            packages: origins.iter().map(|origin| origin_name(origin)).collect(),
            frames: profile.frames().zip(&stacks.sampled_frames).map(frame).collect(),
            lines: lines
                .map(|it| (it.function.as_usize(), it.line.unwrap_or(0), it.ticks))
                .collect(),
            versions: versions
                .filter(|it| program[it.function].kind.is_program() && !it.is_made_up)
                .map(version)
                .collect(),
            causes: self.analysis.causes.iter().map(|it| &*it.title).collect(),
            findings: self.analysis.findings.iter().map(|it| self.page_finding(it)).collect(),
            sites: self.page_sites(names),
            deopts: deopts.iter().map(|site| deopt(self, site)).collect(),
            event_loops: self.page_event_loops(),
            modules: self.page_modules(),
            cpu: self.page_cpu(),
            types: self.page_types(),
            trace: self.input.spans.as_ref().map(trace),
        }
    }

    /// Each with the index of its script. Node's own scripts have sites and deopts in every run, so
    /// they count only if they were sampled.
    pub(super) fn texts_worth_showing(&self, stacks: &Stacks) -> Vec<(usize, &str)> {
        let Analysis { program, profile, ics, deopts, .. } = &self.analysis;
        let frames = profile.frames().zip(&stacks.sampled_frames).filter(|(_, sampled)| **sampled);
        let sampled = frames.flat_map(|((_, functions), _)| functions.iter().copied());
        let sites = ics.iter().filter(|site| site.is_notable());
        let shapes = sites.clone().flat_map(|site| &site.shapes).map(|shape| shape.created_at);
        let places =
            sites.map(|site| site.place).chain(shapes).chain(deopts.iter().map(|it| it.place));
        let found = self.analysis.findings.iter().flat_map(|it| &it.places).map(|it| it.place);
        let marked = places.flatten().chain(found).map(|place| place.function);
        let marked = marked.filter(|&function| *program.origin_of(function) < Origin::Runtime);
        let yours = program.functions().filter(|&it| *program.origin_of(it) == Origin::User);
        let mut wanted = vec![false; program.scripts().count()];
        for script in
            sampled.chain(marked).chain(yours).filter_map(|function| program[function].script)
        {
            wanted[script.as_usize()] = true;
        }
        let scripts = program.scripts().filter(|script| wanted[script.as_usize()]);
        scripts
            .filter_map(|it| Some((it.as_usize(), program[it].source.as_ref()?.text())))
            .chain(self.typed_scripts().map(|(index, script)| (index, &*script.source)))
            .collect()
    }

    fn page_script(&self, script: ScriptIdx, path: Option<String>) -> schema::Script {
        let source = self.analysis.program[script].source.as_ref();
        let (first_line, first_column) = source.and_then(SourceText::start).unwrap_or((1, 1));
        schema::Script { name: self.script_name(script), path, first_line, first_column }
    }

    fn page_isolates(&self, stacks: &Stacks) -> Vec<schema::Isolate> {
        let timelines = self.analysis.history.iter().flat_map(|history| &history.timelines);
        let isolate = |(index, (info, timeline)): (usize, (&IsolateInfo, &Timeline))| {
            let times = timeline.deopts.iter().map(|(time, _)| time.as_micros() as u64);
            let slices: Vec<_> = times.map(|micros| micros / stacks.slice_micros).collect();
            schema::Isolate {
                name: self.thread_name(index),
                pid: info.pid,
                engine: info.engine_with_version(),
                start: millis(info.start),
                end: millis(info.start + info.duration),
                interval: info.interval.map(millis),
                deopts: slices.chunk_by(PartialEq::eq).map(|same| (same[0], same.len())).collect(),
            }
        };
        self.analysis.isolates.iter().zip(timelines).enumerate().map(isolate).collect()
    }

    fn page_finding(&self, finding: &Finding) -> schema::Finding {
        let (sites, deopt) = match finding.subject {
            Subject::Ic(site) => (vec![site], None),
            Subject::IcGroup(group) => (self.analysis.ic_groups[group].sites.clone(), None),
            Subject::Deopt(deopt) => (Vec::new(), Some(deopt)),
            Subject::Unoptimizable(_) | Subject::Expense(_) => (Vec::new(), None),
        };
        let first = finding.places.first();
        schema::Finding {
            explained: explained(self.explain_finding(finding), finding.ticks),
            generated: first.and_then(|it| it.generated).map(
                |ScriptPlace { script, line, column }| {
                    format!("{}:{line}:{column}", self.script_name(script))
                },
            ),
            is_wait: self.classify(finding).0 == FindingKind::Wait.as_str(),
            share: finding.share,
            called_from: first.and_then(|it| it.called_from).map(place),
            others: finding.places.iter().skip(1).map(|it| (place(it.place), it.ticks)).collect(),
            sites,
            deopt,
        }
    }
}

fn version(version: &CodeVersion) -> schema::Version {
    schema::Version {
        function: version.function.as_usize(),
        isolate: version.isolate,
        tier: version.tier as usize,
        osr: version.osr,
        size: version.size,
        created: millis(version.created),
        ended: version.ended.map(millis),
        deopt: version.deopt,
        ticks: version.ticks,
    }
}

fn deopt<'a>(report: &Report, site: &'a DeoptSite) -> schema::Deopt<'a> {
    schema::Deopt {
        explained: explained(report.explain_deopt(site), site.ticks),
        kind: &site.kind,
        reason: &site.reason,
        class: class_name(site.class()),
        count: site.count,
        first: millis(site.first),
        last: millis(site.last),
        inlined_at: site.inlined_at.iter().copied().map(place).collect(),
    }
}

fn trace(spans: &Spans) -> schema::Trace<'_> {
    let kinds = spans.kinds.iter();
    schema::Trace {
        threads: &spans.threads,
        kinds: kinds
            .map(|it| (&*it.name, &*it.category, it.count, millis(it.total), millis(it.longest)))
            .collect(),
        spans: spans
            .longest
            .iter()
            .map(|it| (it.kind, it.thread, millis(it.start), millis(it.duration)))
            .collect(),
        unmatched: spans.unmatched,
    }
}
