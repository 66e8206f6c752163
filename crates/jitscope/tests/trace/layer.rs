use jitscope::trace::{self, Flags, TracingLayer};
use serde_json::json;
use tracing_subscriber::prelude::*;

use crate::support::{record, turn};

#[test]
fn tracing_spans_and_events_nest_with_the_vms_own() {
    let _turn = turn();
    let _default = tracing_subscriber::registry().with(TracingLayer::new()).set_default();
    let events = record("vm,toy::*", || {
        let span = tracing::info_span!(target: "toy::parser", "parse", file = "a.toy", nodes = 0);
        span.in_scope(|| {
            trace::span!("vm", "own");
            tracing::warn!(target: "toy::parser", fatal = false, at = ?(1, 2), "odd {}", "token");
            tracing::info_span!(target: "library", "not chosen").in_scope(|| ());
            span.record("nodes", 12);
        });
    });
    let outline = events.iter().map(|it| json!([it["ph"], it["cat"], it["name"], it["args"]]));
    assert_eq!(
        outline.collect::<Vec<_>>(),
        [
            json!(["I", "toy::parser", "odd token", { "fatal": false, "at": "(1, 2)" }]),
            json!(["X", "vm", "own", {}]),
            json!(["X", "toy::parser", "parse", { "file": "a.toy", "nodes": 12 }]),
        ]
    );
    assert!(events.is_sorted_by(|inner, outer| inner["ts"].as_f64() > outer["ts"].as_f64()));
}

#[test]
fn tracing_spans_stay_whole_while_their_category_is_switched() {
    let _turn = turn();
    let _default = tracing_subscriber::registry().with(TracingLayer::new()).set_default();
    let events = record("toy", || {
        let missed = tracing::info_span!(target: "toy", "missed");
        tracing::info_span!(target: "toy", "outer").in_scope(|| {
            trace::disable(Flags::RECORDING);
            missed.in_scope(|| trace::enable(Flags::RECORDING, "toy"));
            tracing::info!(target: "toy", "still inside");
            trace::disable(Flags::RECORDING);
        });
    });
    let outline: Vec<_> = events.iter().map(|it| json!([it["ph"], it["name"]])).collect();
    assert_eq!(outline, [json!(["I", "still inside"]), json!(["X", "outer"])]);
}
