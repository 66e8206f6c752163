use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::cost::Cost;
use crate::profile::Row;
use crate::program::FunctionIdx;

/// Each function with all the ticks that it owns as its self ticks, costliest first.
pub(crate) fn owners(costs: &[Cost]) -> Vec<Row<FunctionIdx>> {
    let mut rows = BTreeMap::new();
    for cost in costs.iter().filter(|cost| cost.is_sure && cost.ticks > 0) {
        let Some(owner) = cost.owner else { continue };
        rows.entry(owner).or_insert_with(|| Row::new(owner)).add_self_ticks(cost.ticks, cost.tier);
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|row| Reverse(row.self_ticks));
    rows
}
