//! The built-in tracer's modes, and its accounting.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use jitscope::trace::{
    self, Category, Flags, Handle, JsonWriter, Phase, Recorder, TraceEvent, Tracer,
};
use serde_json::{Value, json};

use crate::support::{Format, SharedBytes, dump, json_of, lost, names, record, turn};

fn indexes(events: &[Value]) -> Vec<u64> {
    events.iter().filter_map(|event| event["args"]["index"].as_u64()).collect()
}

fn count_to(end: u64) {
    (0..end).for_each(|index| trace::instant!("vm", "step", index = index));
}

#[test]
fn until_full_keeps_the_first_events_and_the_span_around_them() {
    let _turn = turn();
    let recorder = Recorder::until_full(10_000).build().unwrap();
    trace::start(recorder.clone(), "vm");
    {
        trace::span!("vm", "around");
        count_to(1000);
    }
    let events = dump(&recorder);
    let kept = indexes(&events);
    assert!((100..250).contains(&kept.len()), "{}", kept.len());
    assert_eq!(kept, Vec::from_iter(0..1000 - lost(&events, "dropped")));
    assert_eq!(recorder.dropped(), lost(&events, "dropped"));
    assert_eq!((&events[0]["name"], &events[0]["ph"]), (&json!("around"), &json!("X")));
}

#[test]
fn a_ring_keeps_the_latest_events_the_names_and_the_open_spans() {
    let turn = turn();
    let recorder = Recorder::ring(10_000).build().unwrap();
    trace::start(recorder.clone(), "vm");
    trace::thread_name!("spinner");
    let hung = trace::complete!("vm", "hung");
    count_to(1000);
    let events = dump(&recorder);
    let kept = indexes(&events);
    assert!((100..250).contains(&kept.len()), "{}", kept.len());
    assert_eq!(kept, Vec::from_iter(lost(&events, "overwritten")..1000));

    let file = Format::Perfetto.file(|sink| recorder.dump_recording(sink).unwrap());
    hung.end();
    assert_eq!(dump(&recorder)[0]["ph"], "X");
    drop(turn);
    file.assert_rows([
        (
            "select slice.name, dur, thread.name from slice join thread_track
             on track_id = thread_track.id join thread using (utid) where depth = 0",
            json!([["hung", -1, "spinner"]]),
        ),
        (
            "select name, value from counter join track on track_id = track.id",
            json!([["trace events overwritten", kept[0] as f64]]),
        ),
    ]);
}

#[test]
fn each_flag_feeds_its_own_destination() {
    let _turn = turn();
    let (file, calls) = (SharedBytes::default(), Arc::new(Mutex::new(Vec::new())));
    let hook = |label: &'static str| {
        let calls = calls.clone();
        move |event: &TraceEvent<'_>| {
            trace::instant!("called", "from inside a hook");
            if event.phase != Phase::Metadata {
                assert!(event.thread.is_some() && event.time_nanos.is_some());
                calls.lock().unwrap().push(format!(
                    "{label} {} {}",
                    event.phase.letter(),
                    event.name
                ));
            }
        }
    };
    let builder = Recorder::stream(JsonWriter::new(file.clone()));
    let recorder = builder.callback(hook("callback")).os_exporter(hook("os")).build().unwrap();
    trace::start(recorder.clone(), "recorded");
    trace::enable(Flags::MONITORING, "monitored");
    trace::enable(Flags::CALLBACK, "called");
    trace::enable(Flags::OS_EXPORT, "exported");
    trace::complete!("recorded", "r").end();
    trace::complete!("monitored", "m").end();
    trace::instant!("called", "c");
    trace::begin!("exported", "e");
    trace::end!("exported", "e");
    trace::complete!("recorded,monitored,called", "all").end();

    assert_eq!(names(&json_of(|sink| recorder.dump_monitoring(sink))), ["m", "all"]);
    assert!(recorder.dump_recording(JsonWriter::new(Vec::new())).is_err());
    recorder.finish().unwrap();
    assert_eq!(names(&file.events()), ["r", "all"]);
    assert_eq!(
        *calls.lock().unwrap(),
        ["callback I c", "os B e", "os E e", "callback B all", "callback E all"]
    );
    assert!(trace::take_failures().is_empty());
}

#[test]
fn an_end_whose_begin_was_not_recorded_ends_nothing_else() {
    let _turn = turn();
    let events = record("vm", || {
        trace::begin!("vm", "outer");
        trace::begin!("gc", "missed");
        trace::enable(Flags::RECORDING, "vm,gc");
        trace::end!("gc", "missed", wrong = true);
        trace::end!("vm", "outer", right = true);
    });
    assert_eq!(names(&events), ["outer"]);
    assert_eq!(events[0]["args"], json!({ "right": true }));
}

#[test]
fn an_embedders_tracer_can_feed_two_recorders() {
    struct Split([Arc<Recorder>; 2]);
    impl Tracer for Split {
        fn add(&self, category: &'static Category, flags: Flags, event: &TraceEvent<'_>) -> Handle {
            let side = u64::from(category.name() == "right");
            Handle(self.0[side as usize].add(category, flags, event).0 << 1 | side)
        }

        fn complete(&self, handle: Handle, duration: Option<Duration>) {
            self.0[handle.0 as usize & 1].complete(Handle(handle.0 >> 1), duration);
        }
    }
    let _turn = turn();
    let recorders = [(); 2].map(|()| Recorder::ring(1 << 16).build().unwrap());
    trace::start(Arc::new(Split(recorders.clone())), "left,right");
    {
        trace::span!("left", "l");
        trace::span!("right", "r");
    }
    for (recorder, name) in recorders.iter().zip(["l", "r"]) {
        let events = dump(recorder);
        assert_eq!((names(&events), &events[0]["ph"]), (vec![name], &json!("X")));
    }
}

#[test]
fn events_on_behalf_of_one_thread_keep_their_order_whoever_reports_them() {
    let _turn = turn();
    let owner = trace::Thread::current();
    let report = |index: u64| trace::instant!("vm", "step", index = index; thread = owner);
    let events = record("vm", || {
        for index in [0, 2, 4] {
            report(index);
            thread::scope(|scope| _ = scope.spawn(|| report(index + 1)));
        }
    });
    assert_eq!(indexes(&events), Vec::from_iter(0..6));
    assert!(events.iter().all(|event| event["tid"] == owner.tid));
}

#[test]
fn an_event_larger_than_the_buffer_is_dropped_alone() {
    let _turn = turn();
    let recorder = Recorder::ring(1 << 20).buffer_bytes(0).build().unwrap();
    trace::start(recorder.clone(), "vm");
    trace::instant!("vm", "huge", text = "x".repeat(100_000));
    trace::instant!("vm", "large", text = "x".repeat(40_000));
    let events = dump(&recorder);
    assert_eq!(names(&events), ["large", "trace events"]);
    assert_eq!(events[0]["args"]["text"], "x".repeat(40_000));
    assert_eq!(lost(&events, "dropped"), 1);
}

const THREADS: u64 = 16;
const ROUNDS: u64 = 1500;
const EVENTS_PER_ROUND: u64 = 3;

fn run_many_threads(meanwhile: impl FnOnce()) {
    let work = || {
        for index in 0..ROUNDS {
            trace::span!("vm", "bare");
            trace::begin!("vm", "paired");
            trace::instant!("vm", "step", index = index);
            trace::end!("vm", "paired");
        }
    };
    let threads: Vec<_> = (0..THREADS).map(|_| thread::spawn(work)).collect();
    meanwhile();
    threads.into_iter().for_each(|thread| thread.join().unwrap());
}

#[test]
fn many_threads_lose_nothing_while_there_is_room() {
    let _turn = turn();
    let mut by_thread = BTreeMap::<_, Vec<_>>::new();
    for event in record("vm", || run_many_threads(|| ())) {
        by_thread.entry(event["tid"].as_u64()).or_default().push(event);
    }
    assert_eq!(by_thread.len() as u64, THREADS);
    for events in by_thread.values() {
        assert_eq!(names(events), ["step", "paired", "bare"].repeat(ROUNDS as usize));
        assert_eq!(indexes(events), Vec::from_iter(0..ROUNDS));
    }
}

#[test]
fn every_event_is_written_or_counted_through_a_small_buffer_and_swaps() {
    let _turn = turn();
    let recorders = [(); 3].map(|()| {
        let file = SharedBytes::default();
        let builder = Recorder::stream(JsonWriter::new(file.clone())).buffer_bytes(128 << 10);
        (builder.build().unwrap(), file)
    });
    // Each start and swap reports the process's name. An unnamed thread adds no name of its own.
    const STARTS: usize = 30;
    trace::process_name!("swapping");
    trace::start(recorders[0].0.clone(), "vm");
    let swap = || {
        for (recorder, _) in recorders.iter().cycle().take(STARTS).skip(1) {
            trace::install(recorder.clone());
            thread::yield_now();
        }
    };
    run_many_threads(|| thread::scope(|scope| scope.spawn(swap).join().unwrap()));
    let mut accounted = 0;
    for (recorder, file) in recorders {
        recorder.finish().unwrap();
        let events = file.events();
        assert_eq!(lost(&events, "dropped"), recorder.dropped());
        accounted += events.iter().filter(|event| event["cat"] == "vm").count() as u64;
        accounted +=
            String::from_utf8_lossy(&file.0.lock().unwrap()).matches("swapping").count() as u64;
        accounted += recorder.dropped();
    }
    assert_eq!(accounted, THREADS * ROUNDS * EVENTS_PER_ROUND + STARTS as u64);
}
