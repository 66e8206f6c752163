//! Findings for the costs that have a [`Cause`].

use std::collections::BTreeMap;
use std::time::Duration;

use super::finding::{CausePlace, Expense, Finding, MIN_SHARE, Subject};
use super::places::{Item, Line, commonest};
use super::scale::Scale;
use crate::cause::{Cause, FindingKind, FixScope};
use crate::costs::Bytes;
use crate::notation::Origin;
use crate::program::Program;

/// Some line is the hottest in any program, so it must be very hot to be worth a mention.
const MIN_HOT_LINE_SHARE: f64 = 0.04;
const MIN_HOT_FUNCTION_SHARE: f64 = 0.1;
/// With no cause to tell, or a detail of its own, a finding must earn its place.
const MIN_SINGLED_OUT_SHARE: f64 = 0.01;
/// A line with this much of its cause's time stands alone.
const DOMINANT: f64 = 0.75;

static HOT_FUNCTION: Cause = Cause {
    title: "a hot function",
    why: "The time is in the program's own code, spread over this function's lines. Call it less often, \
          or give it less to do.",
    ..Cause::OWN_CODE
};

static HOT_WITHOUT_LINES: Cause = Cause {
    why: "The time is in the program's own code. Call this function less often, or give it less to do.",
    ..HOT_FUNCTION
};

pub(super) struct Expenses<'a> {
    scale: &'a Scale<'a>,
    program: &'a Program,
    pub list: Vec<Expense>,
    pub findings: Vec<Finding>,
    pub places: Vec<CausePlace>,
}

impl<'a> Expenses<'a> {
    pub fn find(items: &[Item<'_>], scale: &'a Scale<'a>, program: &'a Program) -> Self {
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for &item in items {
            let Cause { name, kind, scope, .. } = item.verdict.cause;
            let is_placed = item.cost.is_sure || item.verdict.is_confirmed;
            let Some(owner) = item.cost.owner.filter(|_| kind.is_some() && is_placed) else {
                continue;
            };
            // An edit of the user's and a patch to a package are not one edit.
            let is_apart = *scope != FixScope::Program && *program.origin_of(owner) == Origin::User;
            by_cause.entry((*name, is_apart)).or_default().push(item);
        }
        let mut expenses =
            Self { scale, program, list: Vec::new(), findings: Vec::new(), places: Vec::new() };
        by_cause.into_values().for_each(|items| expenses.add_cause(items));
        expenses
    }

    fn add_cause(&mut self, items: Vec<Item<'_>>) {
        let Cause { scope, kind, .. } = *items[0].verdict.cause;
        let gather = |items: &[_]| Line::gather(items, scope == FixScope::Program, self.program);
        let mut by_function = BTreeMap::new();
        for line in Line::gather(&items, false, self.program).iter().map(Line::to_place) {
            let (cause, place, waited) = (items[0].verdict.cause, line.place, Duration::ZERO);
            let first = CausePlace { cause, place, ticks: 0, waited };
            let sum = by_function.entry(place.function).or_insert(first);
            sum.ticks += line.ticks;
            sum.waited += line.waited;
        }
        self.places.extend(by_function.into_values());
        match scope {
            FixScope::Program => _ = self.add(&gather(&items), MIN_SHARE),
            FixScope::Line if kind == Some(FindingKind::HotLine) => {
                self.add_own_code(gather(&items))
            }
            FixScope::Line => {
                gather(&items).chunks(1).for_each(|line| _ = self.add(line, MIN_SINGLED_OUT_SHARE));
            }
            FixScope::Places => {
                let lines = gather(&items);
                let mut rest = &lines[..];
                while let [first, others @ ..] = rest
                    && first.is_exact()
                    && first.time()
                        >= rest.iter().map(Line::time).sum::<Duration>().mul_f64(DOMINANT)
                    && self.add(&rest[..1], MIN_SHARE)
                {
                    rest = others;
                }
                self.add(rest, MIN_SHARE);
            }
            FixScope::SameDetail => {
                let mut by_detail = BTreeMap::<_, Vec<_>>::new();
                items
                    .iter()
                    .for_each(|it| by_detail.entry(&it.verdict.detail).or_default().push(*it));
                let mut cheap = Vec::new();
                for (detail, items) in by_detail {
                    if detail.is_none() || !self.add(&gather(&items), MIN_SINGLED_OUT_SHARE) {
                        cheap.extend(items);
                    }
                }
                self.add(&gather(&cheap), MIN_SHARE);
            }
        }
    }

    /// A function with no hot line is a finding as a whole, as one with an unrolled loop must be.
    fn add_own_code(&mut self, lines: Vec<Line<'_>>) {
        let mut by_function = BTreeMap::<_, Vec<_>>::new();
        lines
            .into_iter()
            .for_each(|line| by_function.entry(line.function()).or_default().push(line));
        for lines in by_function.into_values() {
            let mut has_finding = false;
            for line in lines.chunks(1) {
                let cause = if line[0].is_exact() { &Cause::OWN_CODE } else { &HOT_WITHOUT_LINES };
                has_finding |= self.add_as(cause, line, MIN_HOT_LINE_SHARE);
            }
            if !has_finding {
                self.add_as(&HOT_FUNCTION, &lines, MIN_HOT_FUNCTION_SHARE);
            }
        }
    }

    fn add_as(&mut self, cause: &'static Cause, lines: &[Line<'_>], min_share: f64) -> bool {
        let is_added = self.add(lines, min_share);
        if let Some(expense) = self.list.last_mut().filter(|_| is_added) {
            expense.cause = cause;
        }
        is_added
    }

    /// Makes one finding of these lines, if they cost enough.
    fn add(&mut self, lines: &[Line<'_>], min_share: f64) -> bool {
        let items = || lines.iter().flat_map(|line| &line.items);
        let weight = self.scale.weigh(items());
        let Some(first) = items().next().filter(|_| weight.reaches(min_share)) else {
            return false;
        };
        let cause = first.verdict.cause;
        let kind = if weight.is_wait {
            FindingKind::Wait
        } else {
            cause.kind.unwrap_or(FindingKind::Call)
        };

        let detailed =
            || items().filter_map(|item| Some((item.verdict.detail.as_ref()?, item.time)));
        let is_most = |detail: &&_| {
            let its: Duration = detailed().filter(|it| it.0 == *detail).map(|it| it.1).sum();
            its * 2 > items().map(|item| item.time).sum()
        };
        let bytes = items().filter_map(|item| item.cost.bytes).reduce(|mut sum: Bytes, more| {
            sum += more;
            sum
        });
        self.list.push(Expense {
            cause,
            kind,
            detail: commonest(detailed()).filter(is_most).cloned(),
            fix: cause.fix.filter(|_| items().all(|item| item.verdict.offers_fix)),
            bytes,
        });

        let mut places: Vec<_> = lines.iter().filter(|it| !it.time().is_zero()).collect();
        // Code without positions has often just inlined the line that is known.
        let exact = places.iter().position(|it| it.is_exact() && it.time() * 4 >= lines[0].time());
        places[..=exact.unwrap_or(0)].rotate_right(1);
        self.findings.push(Finding {
            storm: None,
            subject: Subject::Expense(self.list.len() - 1),
            ticks: weight.ticks,
            waited: weight.waited,
            share: weight.share,
            places: places.into_iter().map(Line::to_place).collect(),
        });
        true
    }
}
