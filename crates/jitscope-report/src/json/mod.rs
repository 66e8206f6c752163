//! The report for programs.

mod host;
mod location;
mod schema;

use std::io::{self, Write};

use jitscope_analysis::*;

use crate::names::{class_name, kind_name, millis, origin_name, precision_name, state_name};
use crate::{Direction, Report};

/// Writes the report as one JSON object. A call tree is included if `tree` gives its direction and
/// the smallest share of the ticks that a node may have.
pub fn write(
    report: &Report,
    tree: Option<(Direction, f64)>,
    mut out: impl Write,
) -> io::Result<()> {
    serde_json::to_writer(&mut out, &report.document(tree))?;
    writeln!(out)
}

impl Report {
    fn document(&self, tree: Option<(Direction, f64)>) -> schema::Document<'_> {
        let Analysis { profile, program, isolates, ics, deopts, unoptimizable, .. } =
            &self.analysis;
        let top = self.filter.top.unwrap_or(usize::MAX);
        let functions = profile
            .functions(program, self.charge)
            .into_iter()
            .filter(|row| self.keeps(Some(row.key)));
        let scripts = profile
            .scripts(program, self.charge)
            .into_iter()
            .filter(|row| self.keeps_script(row.key));
        let packages = profile.origins(program, self.charge).into_iter();
        let ics = ics.iter().filter(|site| self.keeps(site.function()));
        let deopts =
            deopts.iter().filter(|site| self.keeps(site.place.map(|place| place.function)));
        let unoptimizable = unoptimizable.iter().filter(|row| self.keeps(Some(row.function)));
        schema::Document {
            schema: 1,
            complete: self.input.gaps.is_empty(),
            gaps: &self.input.gaps,
            title: &self.input.title,
            wall_ms: self.input.wall_time.map(millis),
            isolates: isolates.iter().filter(|it| !it.is_left_out).map(isolate).collect(),
            records: schema::Records {
                total: self.input.records.total,
                skipped: self
                    .input
                    .records
                    .skipped
                    .iter()
                    .map(|(reason, skipped)| (&**reason, skipped.count))
                    .collect(),
            },
            notes: (self.caveats().into_iter())
                .chain(
                    [self.why_no_ticks(), self.why_no_ics(), self.why_no_deopts()]
                        .into_iter()
                        .flatten()
                        .filter(|_| !self.has_only_types())
                        .chain(self.why_no_types())
                        .map(String::from),
                )
                .collect(),
            ticks: self.ticks(),
            findings: self.findings().take(top).map(|finding| self.finding(finding)).collect(),
            causes: (self.analysis.causes.iter())
                .map(|it| schema::Cause {
                    diagnosis: it.diagnosis,
                    title: &it.title,
                    ticks: it.ticks,
                })
                .collect(),
            functions: functions.take(top).map(|row| self.function(&row)).collect(),
            scripts: (scripts.take(top))
                .map(|row| schema::Script {
                    script: row.key.map(|script| &*program[script].name),
                    cost: cost(&row),
                })
                .collect(),
            packages: packages
                .take(top)
                .map(|row| schema::Package { name: origin_name(row.key), cost: cost(&row) })
                .collect(),
            ics: ics.take(top).map(|site| self.ic(site)).collect(),
            deopts: deopts.take(top).map(|site| self.deopt(site)).collect(),
            unoptimizable: (unoptimizable.take(top))
                .map(|row| schema::Unoptimizable {
                    location: self.start(row.function),
                    reason: &row.reason,
                    ticks: row.ticks,
                })
                .collect(),
            host: self.host(top),
            types: self.type_rows(),
            tree: tree.map(|(direction, min_share)| {
                let node =
                    |TreeRow { depth, function, ticks, ticks_ending_here, .. }| schema::TreeNode {
                        depth,
                        location: self.start(function),
                        ticks,
                        ticks_ending_here,
                    };
                self.tree(direction, min_share).into_iter().map(node).collect()
            }),
        }
    }

    fn ticks(&self) -> schema::Ticks {
        let ticks = &self.analysis.profile.ticks;
        schema::Ticks {
            total: ticks.total,
            unresolved: ticks.unresolved,
            without_symbol: ticks.without_symbol,
            lost: self
                .analysis
                .isolates
                .iter()
                .map(|isolate| isolate.lost_ticks)
                .fold(0, u64::saturating_add),
            by_state: ticks
                .by_state
                .iter()
                .map(|(&state, &count)| (state_name(state), count))
                .collect(),
            by_activity: Activity::ALL
                .map(|activity| (activity_name(activity), ticks.of(activity)))
                .into(),
        }
    }

    fn finding(&self, finding: &Finding) -> schema::Finding<'_> {
        let explained = self.explain_finding(finding);
        let (kind, diagnosis, bytes) = self.classify(finding);
        let first = finding.places.first();
        schema::Finding {
            kind,
            explanation: explained.explanation(),
            title: explained.title,
            location: self.location(first.map(|it| it.place)),
            ticks: finding.ticks,
            share: finding.share,
            diagnosis,
            fix: explained.fix,
            storm: finding.storm.map(|storm| match storm {
                StormKind::Shapes => "shapes",
                StormKind::Code => "code",
                StormKind::Misses => "misses",
            }),
            waited_ms: millis(finding.waited),
            allocated_bytes: bytes.map(|it| it.allocated),
            survived_bytes: bytes.map(|it| it.survived),
            details: first.map(|it| self.details(it)).unwrap_or_default(),
            places: finding.places.iter().map(|it| self.finding_place(it)).collect(),
        }
    }

    fn finding_place(&self, it: &FindingPlace) -> schema::FindingPlace<'_> {
        schema::FindingPlace {
            location: self.location(Some(it.place)),
            ticks: it.ticks,
            waited_ms: millis(it.waited),
            details: self.details(it),
        }
    }

    fn details(&self, it: &FindingPlace) -> schema::PlaceDetails<'_> {
        schema::PlaceDetails {
            precision: match it.precision {
                PlacePrecision::Expression => "expression",
                PlacePrecision::Function => "function",
                PlacePrecision::FunctionOrInlined => "function-or-inlined",
            },
            called_from: it.called_from.map(|call| self.location(Some(call))),
            generated: it.generated.map(|ScriptPlace { script, line, column }| schema::Position {
                script: Some(&self.analysis.program[script].name),
                line: Some(line),
                column: (column != 0).then_some(column),
            }),
        }
    }

    fn function(&self, row: &Row<FunctionIdx>) -> schema::Function<'_> {
        let function = &self.analysis.program[row.key];
        let lines = self.analysis.profile.lines(row.key).iter();
        schema::Function {
            name: &function.name,
            position: self.start(row.key).position,
            cost: cost(row),
            kind: kind_name(function.kind),
            library: function.library.as_deref(),
            tiers: row.tiers().map(|(tier, ticks)| (tier.as_str(), ticks)).collect(),
            lines: lines.map(|line| schema::Line { line: line.line, ticks: line.ticks }).collect(),
        }
    }

    fn ic<'a>(&'a self, site: &'a IcSite) -> schema::Ic<'a> {
        let mut location = self.location(site.place);
        let within = site.within.map(|function| self.start(function));
        location.function = within.as_ref().map_or(location.function, |within| within.function);
        let change = |change: &StateChange| schema::StateChange {
            from: change.from.as_str(),
            to: change.to.as_str(),
            first_ms: millis(change.first),
            count: change.count,
        };
        let shape = |shape: &'a std::sync::Arc<Shape>| schema::Shape {
            r#type: self.shape_type(shape),
            properties: shape.properties.iter().map(|property| &*property.name).collect(),
            created_at: self.location(shape.created_at).position,
            constructor: shape.constructor.as_deref(),
            dictionary: shape.dictionary.is_some(),
            elements_kind: shape.elements_kind.as_deref(),
        };
        schema::Ic {
            r#type: &site.kind,
            key: &site.key,
            keys: &site.keys,
            location,
            within,
            state: site.state.as_str(),
            misses: site.misses,
            ticks: site.ticks,
            precision: precision_name(site.precision),
            history: site.history.iter().map(change).collect(),
            slow_reason: site.slow_reason.as_deref(),
            shape_count: site.shape_count,
            shapes: site.shapes.iter().filter(|shape| shape.known).map(shape).collect(),
            diagnosis: site.diagnosis.as_ref().map(Diagnosis::name),
            fix: site.fix,
            explanation: site
                .diagnosis
                .as_ref()
                .and_then(|_| self.explain_site(site).explanation()),
        }
    }

    fn deopt<'a>(&'a self, site: &'a DeoptSite) -> schema::Deopt<'a> {
        schema::Deopt {
            location: self.location(site.place),
            kind: &site.kind,
            reason: &site.reason,
            count: site.count,
            class: class_name(site.class()),
            repeats: site.repeats,
            ticks: site.ticks,
            first_ms: millis(site.first),
            last_ms: millis(site.last),
            changed_at: site.changed_at.map(|place| self.location(Some(place))),
            inlined_at: site.inlined_at.iter().map(|&place| self.location(Some(place))).collect(),
        }
    }

    fn start(&self, function: FunctionIdx) -> schema::Location<'_> {
        self.location(Some(self.analysis.program.start_of(function)))
    }

    fn location(&self, place: Option<Place>) -> schema::Location<'_> {
        let Some(place) = place else { return schema::Location::default() };
        let program = &self.analysis.program;
        let script = program.script_of(place.function).map(|script| &*script.name);
        let known = |number: u32| script.and((number != 0).then_some(number));
        let position =
            schema::Position { script, line: known(place.line), column: known(place.column) };
        schema::Location { function: &program[place.function].name, position }
    }
}

fn isolate(isolate: &IsolateInfo) -> schema::Isolate<'_> {
    schema::Isolate {
        pid: isolate.pid,
        thread: isolate.thread,
        name: isolate.name.as_deref(),
        v8_version: isolate
            .engine
            .as_ref()
            .filter(|(name, _)| name == "V8")
            .map_or("", |(_, version)| version),
        engine: isolate.engine_with_version(),
        start_ms: millis(isolate.start),
        duration_ms: millis(isolate.duration),
        waited_ms: millis(isolate.waited),
        interval_ms: isolate.interval.map(millis),
        ticks: isolate.ticks,
        start_up_ms: isolate.start_up.map(millis),
    }
}

fn cost<K>(row: &Row<K>) -> schema::Cost {
    schema::Cost { self_ticks: row.self_ticks, total_ticks: row.total_ticks }
}

fn activity_name(activity: Activity) -> &'static str {
    match activity {
        Activity::Js => "js",
        Activity::InlineCaches => "inlineCaches",
        Activity::Gc => "gc",
        Activity::Compiling => "compiling",
        Activity::Native => "native",
        Activity::Logging => "logging",
        Activity::Idle => "idle",
    }
}
