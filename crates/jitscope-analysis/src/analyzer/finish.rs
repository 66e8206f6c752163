//! Turns what was counted into causes and findings, once the last event has come.

use std::time::Duration;

use super::Analyzer;
use crate::findings::{Findings, Scale};
use crate::isolate::Tables;
use crate::knowledge::{Evidence, Knowledge};
use crate::notation::AnyVm;
use crate::profile::Activity;
use crate::program::Originals;
use crate::{Analysis, costs, findings, loading};

impl Analyzer {
    /// Ends the analysis.
    pub fn finish(mut self) -> Analysis {
        self.end_isolate();
        let knowledge = self.common_knowledge();
        let Tables { mut program, frames, positions, .. } = self.tables;
        program.notation = knowledge;
        let call_sites =
            self.finished_isolates.iter().all(|info| info.call_sites || info.ticks == 0);
        for (script, finder) in &self.source_maps {
            self.maps.load(*script, &**finder, &mut program);
        }
        let (mut modules, mut charges) = (Vec::new(), Vec::new());
        for (index, ledger) in &self.host.finished_ledgers {
            let (first, isolate) = (modules.len(), &mut self.finished_isolates[*index]);
            charges.extend(ledger.settle(
                *index,
                &mut modules,
                &positions,
                &mut program,
                |modules, program| knowledge.imports(modules, program),
            ));
            let times = modules[first..].iter().map(|it| it.start_up_time(isolate.loaded_at));
            let has_entry = modules[first..].iter().any(|it| it.imported_at.is_none());
            isolate.start_up =
                has_entry.then(|| times.fold(Duration::ZERO, Duration::saturating_add));
        }
        let mut originals = Originals::new(&mut program, self.maps);
        let profile = self.profile.finish(frames, call_sites, &mut originals);
        let (mut ics, site_indexes) = self.ics.finish(&mut originals, &profile);
        let (ran, isolates, mut deopts) =
            (&*originals.program, self.finished_isolates, self.deopts);
        let mut costs = self.costs.finish(&positions, ran, &site_indexes);
        self.bailouts.charge(&mut costs, &mut deopts.sites);
        self.own_causes.explain(&mut deopts.sites);
        let renumber = deopts.finish(ran, self.history.as_mut());
        costs.iter_mut().for_each(|cost| cost.setback = cost.setback.map(&renumber));
        let mut imports =
            loading::single_out_imports(&modules, &charges, &mut costs, ran, |cost| {
                let is_slow = cost.site.is_some_and(|site| ics[site].diagnosis.is_some());
                cost.activity == Activity::Gc || cost.setback.is_some() || is_slow
            });
        self.heap.divide(&mut costs, ran);

        let evidence = Evidence {
            program: ran,
            costs: &costs,
            sites: &ics,
            isolates: &isolates,
            modules: &modules,
            imports: &imports,
        };
        let mut verdicts = knowledge.diagnose(&evidence);
        self.own_causes.diagnose(&costs, &mut verdicts, ran);
        if isolates
            .iter()
            .any(|it| it.call_sites && it.ticks > 0 && (!it.has_ics || it.has_lost_misses))
        {
            findings::infer_sites(&mut ics, &costs, ran, knowledge);
        }
        self.storms.explain(&costs, &mut verdicts, |site| ics[site].diagnosis.is_some());
        findings::settle_sites(&mut ics, &costs, &mut verdicts, |site| {
            knowledge.site_fix(site, ran)
        });
        let scale = Scale::new(&profile.ticks, &isolates, self.range.from, self.range.to);
        let mut findings = Findings::new(&costs, verdicts, &ics, &deopts, &scale, ran);
        if !knowledge.explains_collections() {
            findings.add_collections(self.own_causes.collection, &costs, &scale);
        }
        self.storms.mark(&mut findings);
        self.history.iter_mut().for_each(|history| findings.blame_ticks(history, &costs, &ics));
        for (cost, judgement) in costs.iter().zip(&findings.judgements) {
            cost.import
                .into_iter()
                .for_each(|it| imports[it].verdict = Some(judgement.verdict.clone()));
        }
        let (mut event_loops, stalls) = self.host.loops.finish(scale.interval);
        let stalls = stalls.into_iter();
        event_loops.stalls = stalls
            .map(|it| it.explain(&costs, &findings.judgements, &profile, &mut originals))
            .collect();
        let cpu = self.host.cpu.finish(&isolates, &positions, &mut originals);
        modules.iter_mut().for_each(|module| originals.move_place(&mut module.imported_at));
        findings.move_places(&mut originals);
        deopts.move_places(&mut originals);
        originals.finish();
        Analysis {
            knowledge,
            isolates,
            program,
            profile,
            ics,
            ic_groups: findings.ic_groups,
            deopts: deopts.sites,
            unoptimizable: deopts.unoptimizable,
            expenses: findings.expenses,
            causes: findings.causes,
            cause_places: findings.cause_places,
            owners: costs::owners(&costs),
            findings: findings.list,
            event_loops,
            modules,
            imports,
            cpu,
            history: self.history,
        }
    }

    fn common_knowledge(&self) -> &'static dyn Knowledge {
        let engines = self.finished_isolates.iter().map(|info| info.engine.as_ref());
        let mut all = engines.map(|engine| (self.knowledge_of)(engine.map(|(name, _)| &**name)));
        let first = all.next().unwrap_or((self.knowledge_of)(None));
        if all.all(|other| other.vocabulary() == first.vocabulary()) { first } else { &AnyVm }
    }
}
