//! IC statistics. The last five tests are for the five faults of V8's version.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::thread;

use jitscope::Dispatcher;
use jitscope::clock::Timestamp;
use jitscope::event::*;
use jitscope::feedback::{FeedbackMetadata, FeedbackVector, PropertyAccess, SlotSite, Vm};
use jitscope::ic_stats::{self, BATCH_SIZE, CATEGORY, IcRecord, IcStatsListener, IcStatsReplay};
use jitscope::trace::{self, Flags, Sink, Thread};
use serde_json::{Value, json};

use crate::support::{FORMATS, json_of, record, turn};

fn batch(event: &Value) -> &[Value] {
    event["args"]["ic-stats"]["data"].as_array().unwrap()
}

fn field(events: &[Value], name: &str) -> Value {
    events.iter().flat_map(batch).map(|record| record[name].clone()).collect()
}

fn load_in(function: &str) {
    ic_stats::record(|| IcRecord::new(IcKind::Load).function_name(function));
}

fn code(addr: u64, id: u64, name: &str) -> Code<'_> {
    let function = Function::new(FunctionId(id), name).script("app.js");
    Code::new(CodeAddr(addr), 0x100, CodeTag::Js, Description::Function(function))
}

fn miss(pc: u64) -> IcTransition<'static> {
    IcTransition::new(IcKind::Load, CodeAddr(pc), IcState::Uninitialized, IcState::Monomorphic)
}

fn replay(events: &[Event<'_>], sink: &mut dyn Sink) -> std::io::Result<()> {
    let mut replay = IcStatsReplay::new(Thread::new(40, 41));
    events.iter().try_for_each(|event| replay.add(event, sink))?;
    replay.finish(sink)?;
    sink.finish()
}

/// The batches of a running VM that reports these events. The caller must have the turn.
fn listen(events: &[Event<'_>]) -> Vec<Value> {
    let dispatcher = Dispatcher::new();
    dispatcher.add(IcStatsListener::new());
    record(CATEGORY, || events.iter().for_each(|&event| dispatcher.emit(|| event)))
}

#[test]
fn a_feedback_vectors_transitions_become_statistics() {
    struct Toy;
    impl Vm for Toy {
        type Shape = u32;
        type Handler = ();
        type Value = ();
    }
    let mut metadata = FeedbackMetadata::new();
    let load = metadata.add_property(PropertyAccess::Load, SlotSite::new(6).line(3).column(9));
    let dispatcher = Arc::new(Dispatcher::new());
    dispatcher.add(IcStatsListener::new());
    dispatcher.emit(|| code(0x100, 1, "area"));
    let mut vector = FeedbackVector::<Toy>::new(Arc::new(metadata));
    vector.report_to(dispatcher, CodeAddr(0x100));

    let _turn = turn();
    let events = record(CATEGORY, || (1..=5).for_each(|shape| _ = vector.update(load, shape, ())));
    assert_eq!(field(&events, "state"), json!(["(0->1)", "(1->P)", "(P->P)", "(P->P)", "(P->N)"]));
    assert_eq!(
        batch(&events[0])[4],
        json!({
            "type": "LoadIC", "functionName": "area", "offset": 6, "scriptName": "app.js",
            "lineNum": 3, "columnNum": 9, "state": "(P->N)", "map": "0x5",
        })
    );
}

#[test]
fn records_have_v8s_fields_live_and_replayed() {
    let positions = [Position::new(0x40, SourcePoint::at_line(31).column(2).inlining(0))];
    let callee = Function::new(FunctionId(2), "inlined").script("lib.js");
    let inlinings = [Inlining::new(callee, SourcePoint::at_line(21))];
    let source = SourceInfo::new().positions(&positions).inlinings(&inlinings);
    let shape = ShapeId(0xffff_ffff_ffff_fff1);
    let states = (IcState::Polymorphic, IcState::Megamorphic);
    let store = IcTransition::new(IcKind::KeyedStore, CodeAddr(0x110), states.0, states.1);
    let events = [
        ClockOrigin::new(1_000_000).into(),
        code(0x100, 1, "f").tier(Tier::Optimized).source(source).into(),
        ShapeDetails::new(ShapeId(8)).instance_type("JS_ARRAY_TYPE").property_count(1).into(),
        ShapeMove::new(ShapeId(8), shape).into(),
        store.modifier(".STORE+COW").line(3).column(5).shape(shape).into(),
        miss(0x150).into(),
        ShapeCreate::new(shape).into(),
        miss(0x900).shape(shape).time(Timestamp(7)).into(),
    ];
    let expected = [
        json!({
            "type": "KeyedStoreIC", "functionName": "f", "optimized": 1, "offset": 16,
            "scriptName": "app.js", "lineNum": 3, "columnNum": 5, "state": "(P->N.STORE+COW)",
            "map": "0xfffffffffffffff1", "dict": 0, "own": 1, "instanceType": "JS_ARRAY_TYPE",
        }),
        json!({
            "type": "LoadIC", "functionName": "inlined", "optimized": 1, "offset": 80,
            "scriptName": "lib.js", "lineNum": 31, "columnNum": 2, "state": "(0->1)",
        }),
        json!({ "type": "LoadIC", "state": "(0->1)", "map": "0xfffffffffffffff1" }),
    ];
    assert_eq!(
        json_of(|sink| replay(&events, sink)),
        [json!({
            "ph": "I", "s": "t", "cat": "disabled-by-default-v8.ic_stats", "name": "V8.ICStats",
            "pid": 40, "tid": 41, "ts": 1007, "args": { "ic-stats": { "data": expected } },
        })]
    );
    let _turn = turn();
    assert_eq!(batch(&listen(&events)[0]), expected);
}

#[test]
fn perfetto_reads_full_batches_in_both_formats() {
    let mut events = vec![miss(0x110).into(); BATCH_SIZE + 1];
    events.insert(0, code(0x100, 1, "f").into());
    for format in FORMATS {
        format.file(|mut sink| replay(&events, &mut sink).unwrap()).assert_rows([(
            "select name, count(*) from slice join args using (arg_set_id)
             where key glob '*.functionName' and string_value = 'f' group by slice.id",
            json!([["V8.ICStats", 4096], ["V8.ICStats", 1]]),
        )]);
    }
}

#[test]
fn the_statistics_are_off_unless_asked_for_by_name() {
    let _turn = turn();
    assert!(record("*", || ic_stats::record(|| panic!("a record was built"))).is_empty());
}

#[test]
fn the_last_partial_batch_is_not_lost() {
    let _turn = turn();
    let ((recorded, has_recorded), (release, released)) = (channel(), channel::<()>());
    let events = record(CATEGORY, || {
        thread::spawn(|| load_in("exited")).join().unwrap();
        load_in("switched off");
        trace::enable(Flags::RECORDING, "other");
        trace::enable(Flags::RECORDING, CATEGORY);
        thread::spawn(move || {
            load_in("still running");
            recorded.send(Thread::current().tid).unwrap();
            released.recv()
        });
        let tid = has_recorded.recv().unwrap();
        ic_stats::record(|| IcRecord::new(IcKind::Load).function_name("stopped").offset(tid));
    });
    drop(release);
    let event_of =
        |name: &str| events.iter().find(|it| batch(it)[0]["functionName"] == name).unwrap();
    assert_eq!(events.len(), 4);
    assert_ne!(event_of("exited")["tid"], event_of("switched off")["tid"]);
    assert_eq!(event_of("still running")["tid"], batch(event_of("stopped"))[0]["offset"]);

    // The trace stops while the thread is still running its destructors.
    let work = || (1..BATCH_SIZE).for_each(|_| load_in("scoped"));
    let events = record(CATEGORY, || thread::scope(|scope| _ = scope.spawn(work)));
    assert_eq!(batch(&events[0]).len(), BATCH_SIZE - 1);
}

#[test]
fn threads_do_not_share_a_buffer() {
    const RECORDS: u32 = BATCH_SIZE as u32 + 500;
    let _turn = turn();
    let work = || {
        let name = Thread::current().tid.to_string();
        for line in 1..=RECORDS {
            ic_stats::record(|| IcRecord::new(IcKind::Load).function_name(&name).line(line));
        }
    };
    let events = record(CATEGORY, || {
        let threads = [(); 6].map(|()| thread::spawn(work));
        (0..20).for_each(|_| trace::flush());
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for event in &events {
        let tid = event["tid"].to_string();
        assert!(batch(event).iter().all(|record| record["functionName"] == tid));
        let numbers = batch(event).iter().map(|record| record["lineNum"].as_u64().unwrap() as u32);
        lines.entry(tid).or_default().extend(numbers);
    }
    assert_eq!(lines.len(), 6);
    for mut lines in lines.into_values() {
        lines.sort();
        assert_eq!(lines, Vec::from_iter(1..=RECORDS));
    }
}

#[test]
fn no_field_leaks_from_one_batch_into_the_next() {
    let _turn = turn();
    let full = IcRecord::new(IcKind::Store).function_name("f").constructor(true).shape(ShapeId(8));
    let events = record(CATEGORY, || {
        (0..BATCH_SIZE).for_each(|_| ic_stats::record(|| full.dictionary(true).offset(4)));
        ic_stats::record(|| IcRecord::new(IcKind::Load));
    });
    let expected = json!({
        "type": "StoreIC", "functionName": "f", "offset": 4, "constructor": 1, "map": "0x8", "dict": 1,
    });
    assert_eq!(batch(&events[0]), vec![expected; BATCH_SIZE]);
    assert_eq!(batch(&events[1]), [json!({ "type": "LoadIC" })]);
}

#[test]
fn optimized_is_set_on_every_record_that_it_is_true_of() {
    let _turn = turn();
    let tiers = [(0x100, Tier::Interpreted), (0x200, Tier::Optimized)];
    let tiers = tiers.map(|(addr, tier)| Event::from(code(addr, 1, "f").tier(tier)));
    let misses = [0x110, 0x210, 0x210, 0x110].map(|pc| Event::from(miss(pc)));
    let events = listen(&[&tiers[..], &misses].concat());
    assert_eq!(field(&events, "optimized"), json!([null, 1, 1, null]));
}

#[test]
fn a_reused_address_does_not_bring_back_an_old_name() {
    let _turn = turn();
    let reused = ["old", "new"].map(|name| [code(0x100, 1, name).into(), miss(0x110).into()]);
    assert_eq!(field(&listen(reused.as_flattened()), "functionName"), json!(["old", "new"]));

    let mut name = String::from("old");
    let events = record(CATEGORY, || {
        load_in(&name);
        name.replace_range(.., "new");
        load_in(&name);
    });
    assert_eq!(field(&events, "functionName"), json!(["old", "new"]));
}
