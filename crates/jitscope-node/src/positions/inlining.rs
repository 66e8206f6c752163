//! The calls that were inlined into optimised code, from its `DeoptimizationData`.

use jitscope::event::SourcePoint;

use super::decoded::InlinedCall;
use super::table;
use crate::heap::Object;

/// The lists come before the entries for each deopt.
pub(super) const FIELDS: std::ops::Range<usize> = 2..14;
/// V8's `InliningPosition`: a source position, a 32-bit function index and padding.
const CALL_SIZE: usize = 16;

/// How many inlinings there must be for these points.
pub(super) fn count(points: impl Iterator<Item = SourcePoint>) -> usize {
    points.filter_map(|point| point.inlining).max().map_or(0, |last| last as usize + 1)
}

/// `None` unless just one field has the form of the list of calls, and one that of the callees.
pub(super) fn calls(data: &Object, count: usize, outer: &Object) -> Option<Vec<InlinedCall>> {
    if count == 0 {
        return Some(Vec::new());
    }
    let fields: Vec<_> =
        data.words[FIELDS].iter().filter_map(|&it| Object::pointed_to(it)).collect();
    let calls = only(fields.iter().filter_map(|field| {
        field.length().filter(|length| length % CALL_SIZE == 0 && length / CALL_SIZE >= count)?;
        parse_calls(&field.bytes()?)
    }))?;
    let callee_count = calls.iter().filter_map(|call| call.1).max().map_or(0, |last| last + 1);
    let callees = match callee_count {
        0 => Vec::new(),
        _ => only(fields.iter().filter_map(|field| functions(field, callee_count, outer)))?,
    };
    let call = |(site, index): (_, Option<usize>)| InlinedCall {
        site,
        callee: index.map_or(outer.address, |index| callees[index]),
    };
    Some(calls.into_iter().map(call).collect())
}

/// A call without an index is of the outer function itself.
fn parse_calls(bytes: &[u8]) -> Option<Vec<(SourcePoint, Option<usize>)>> {
    let call = |(index, entry): (usize, &[u8; CALL_SIZE])| {
        let site = table::source_point(u64::from_ne_bytes(*entry.first_chunk()?))?;
        let callee = i32::from_ne_bytes(*entry[8..].first_chunk()?);
        let is_plausible = site.inlining.is_none_or(|outer| (outer as usize) < index)
            && (-1..=index as i32).contains(&callee);
        is_plausible.then_some((site, callee.try_into().ok()))
    };
    bytes.as_chunks().0.iter().enumerate().map(call).collect()
}

/// The callees are the first of the code's literals.
fn functions(literals: &Object, count: usize, outer: &Object) -> Option<Vec<u64>> {
    let function = |word| Object::pointed_to(word).filter(|it| it.map() == outer.map());
    literals.elements(count)?.into_iter().map(|word| Some(function(word)?.address)).collect()
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
