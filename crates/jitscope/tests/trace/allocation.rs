//! Reporting an event allocates nothing.

use jitscope::trace;
use test_support::allocations::{self, Counting};

use crate::support::{record, turn};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn after_its_first_use_a_call_site_allocates_nothing() {
    let _turn = turn();
    let report = |index: u32| {
        trace::span!("vm", "bare");
        trace::span!("vm", "with arguments", index = index, text = "borrowed");
        trace::begin!("vm", "paired");
        trace::end!("vm", "paired");
        trace::span!("off", "unseen", nested = trace::dict! { "index" => index });
    };
    let events = record("vm", || {
        report(0);
        assert_eq!(allocations::during(|| (1..2000).for_each(report)), 0);
    });
    assert_eq!(events.len(), 3 * 2000);
}
