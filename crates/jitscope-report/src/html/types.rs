//! The type profile on the page. Its scripts are numbered after those of the analysis.

use jitscope::type_profile::{FunctionProfile, ScriptProfile, Site, Structure};
use jitscope_analysis::SourceText;

use super::schema;
use crate::Report;
use crate::types::text::{counted_types, label, union};
use crate::types::{calls, is_mixed};

impl Report {
    pub(super) fn typed_scripts(&self) -> impl Iterator<Item = (usize, &ScriptProfile)> {
        let scripts = self.input.types.iter().flat_map(|profile| &profile.scripts);
        (self.analysis.program.scripts().count()..).zip(scripts)
    }

    pub(super) fn page_types(&self) -> Vec<schema::TypedFunction<'_>> {
        let mut rows = Vec::new();
        for (index, script) in self.typed_scripts() {
            let source = SourceText::new(&script.source);
            rows.extend(script.functions.iter().map(|it| typed_function(it, index, &source)));
        }
        rows.sort_by_key(|row| std::cmp::Reverse(row.calls));
        rows
    }
}

fn typed_function<'p>(
    function: &'p FunctionProfile,
    script: usize,
    source: &SourceText,
) -> schema::TypedFunction<'p> {
    let site = |site: &Site| {
        let (line, column) = source.locate(site.offset).unwrap_or_default();
        // An arrow's result lies just past it, where the line may have nothing left to mark.
        let is_past_end = source.split_line(line, column).is_none_or(|(_, rest)| rest.is_empty());
        let column = column.saturating_sub(is_past_end.into());
        schema::TypeSite {
            label: label(site),
            names: union(&site.types, 0),
            detail: counted_types(site, Structure::MAX_DEPTH),
            mixed: is_mixed(site),
            line,
            column,
        }
    };
    schema::TypedFunction {
        name: &function.name,
        script,
        line: function.line,
        calls: calls(function),
        sites: function.sites.iter().filter(|site| !site.types.is_empty()).map(site).collect(),
    }
}
