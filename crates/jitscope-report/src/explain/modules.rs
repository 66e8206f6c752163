//! Modules and imports, in words.

use std::collections::BTreeMap;

use jitscope_analysis::{CostlyImport, LoadTimes, Module, Origin};

use super::explained::Explained;
use crate::Report;

impl Report {
    pub(crate) fn explain_import(&self, import: &CostlyImport) -> Option<Explained> {
        let (verdict, place) =
            (import.verdict.as_ref()?, self.analysis.modules[import.module].imported_at);
        Some(Explained {
            title: verdict.cause.title_with(verdict.detail.as_deref()),
            function: place.map(|place| place.function),
            place,
            cause: Some(verdict.cause.why.into()),
            fix: verdict.cause.fix.filter(|_| verdict.offers_fix).map(String::from),
        })
    }

    /// A package's file from the package's name on, and any other by its short path.
    pub(crate) fn module_name(&self, module: &Module) -> String {
        let path = self.short_path(&module.name);
        let in_package =
            ["node_modules/", "node_modules\\"].into_iter().find_map(|it| path.rsplit_once(it));
        in_package.map_or(&*path, |(_, rest)| rest).into()
    }

    /// Why there are no modules, if there are none.
    pub(crate) fn why_no_modules(&self) -> Option<&'static str> {
        self.analysis.modules.is_empty().then_some(if self.analysis.event_loops.are_watched {
            "No module was loaded in this part of the run. To see the start, record it with `jitscope run --light`."
        } else if self.is_javascript() {
            "This input does not say which modules were loaded. `jitscope run --light` records that."
        } else {
            "Modules were not reported by this VM."
        })
    }
}

/// How many modules each package has among these, and their own times. Costliest first.
pub(crate) fn by_package<'m>(
    modules: impl IntoIterator<Item = &'m Module>,
) -> Vec<(&'m Origin, u64, LoadTimes)> {
    let mut sums = BTreeMap::<_, (u64, LoadTimes)>::new();
    for module in modules {
        let (count, times) = sums.entry(&module.origin).or_default();
        *count += 1;
        *times += module.times;
    }
    let mut rows: Vec<_> =
        sums.into_iter().map(|(origin, (count, times))| (origin, count, times)).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.2.sum()));
    rows
}
