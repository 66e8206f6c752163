//! Categories, the embedder's own tracer, and observers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use jitscope::trace::{self, Category, Filter, Flags, Handle, Observer, Phase, TraceEvent, Tracer};

use crate::support::{names, record, turn};

#[derive(Default)]
struct Calls(Mutex<Vec<String>>);

impl Calls {
    fn note(&self, call: impl Into<String>) -> usize {
        let mut calls = self.0.lock().unwrap();
        calls.push(call.into());
        calls.len()
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Tracer for Calls {
    fn add(&self, category: &'static Category, flags: Flags, event: &TraceEvent<'_>) -> Handle {
        match (event.phase, event.name) {
            (Phase::Metadata, _) => return Handle::default(),
            (_, "explode") => panic!("bad tracer"),
            _ => trace::instant!("vm", "from inside the tracer"),
        }
        let (letter, group, bits) = (event.phase.letter(), category.name(), flags.bits());
        Handle(self.note(format!("{letter} {group} {} {bits}", event.name)) as u64)
    }

    fn complete(&self, handle: Handle, duration: Option<Duration>) {
        self.note(format!("complete {} {duration:?}", handle.0));
    }
}

impl Observer for Calls {
    fn on_start(&self) {
        self.note(format!("start {}", trace::category!("vm").is_on()));
    }

    fn on_stop(&self) {
        self.note(format!("stop {}", trace::category!("vm").is_on()));
    }
}

#[test]
fn filters_choose_groups() {
    for (patterns, group, chosen) in [
        ("", "vm", false),
        ("vm", "vm", true),
        ("vm", "vm.gc", false),
        (" gc , vm.* ", "vm.gc", true),
        ("v?", "vm", true),
        ("vm", "gc, vm", true),
        ("-gc", "vm", true),
        ("-gc", "gc", false),
        ("vm.*,-vm.gc", "vm.gc", false),
        ("*", "disabled-by-default-vm", false),
        ("*vm", "disabled-by-default-vm", false),
        ("-gc", "disabled-by-default-vm", false),
        ("vm", "disabled-by-default-vm,vm", true),
        ("disabled-by-default-vm", "disabled-by-default-vm", true),
        ("disabled-by-default-vm", "vm", false),
        ("disabled-by-default-v*", "disabled-by-default-vm", true),
        ("disabled-by-default-*,-*vm", "disabled-by-default-vm", false),
    ] {
        assert_eq!(Filter::new(patterns).matches(group), chosen, "{patterns:?} and {group:?}");
    }
}

#[test]
fn a_category_has_one_byte_with_four_independent_bits() {
    let _turn = turn();
    let category = Category::get("bits.a,bits.b");
    let byte = category.flag_byte();
    trace::enable(Flags::RECORDING | Flags::CALLBACK, "bits.a");
    assert!(!category.is_on(), "no tracer is installed");
    trace::install(Arc::new(Calls::default()));
    assert_eq!(category.flags().bits(), 1 | 4);
    trace::enable(Flags::MONITORING, "bits.b");
    trace::enable(Flags::OS_EXPORT, "bits.*");
    trace::disable(Flags::RECORDING);
    assert_eq!(category.flags().bits(), 2 | 4 | 8);
    assert_eq!(Category::get("bits.made later").flags(), Flags::OS_EXPORT);

    (0..1000).for_each(|index| _ = Category::get(&format!("filler {index}")));
    assert_eq!(trace::category!("bits.a,bits.b").flag_byte(), byte);
    assert_eq!(std::ptr::from_ref(category).cast(), byte);
    assert_eq!(Category::from_flag_byte(byte).unwrap().name(), "bits.a,bits.b");
    assert!(Category::from_flag_byte(&0).is_none());
    assert!(Category::all().iter().any(|category| category.name() == "filler 7"));
    trace::stop();
    assert!(!category.is_on());
}

#[test]
fn nothing_is_built_for_a_category_that_is_off() {
    let _turn = turn();
    let mut built = Vec::new();
    let mut build = |what: &'static str| {
        built.push(what);
        what
    };
    let events = record("on", || {
        trace::span!("off", build("off"), nested = trace::dict! { "key" => build("off") });
        trace::instant!("on", build("name"), nested = trace::dict! { "key" => build("value") });
    });
    assert_eq!(built, ["name", "value"]);
    assert_eq!(names(&events), ["name"]);
}

#[test]
fn a_span_ends_in_the_tracer_that_it_began_in() {
    let _turn = turn();
    let (first, second) = (Arc::new(Calls::default()), Arc::new(Calls::default()));
    assert!(trace::start(first.clone(), "vm").is_none());
    let early = trace::complete!("vm", "early");
    assert!(trace::install(second.clone()).is_some());
    trace::instant!("vm", "moment");
    let late = trace::complete!("vm", "late", size = 1);
    trace::stop();
    late.set_duration(Duration::from_secs(2));
    early.end();
    assert_eq!(first.take(), ["X vm early 1", "complete 1 None"]);
    assert_eq!(second.take(), ["I vm moment 1", "X vm late 1", "complete 2 Some(2s)"]);
    assert_eq!((Arc::strong_count(&first), Arc::strong_count(&second)), (1, 1));
}

#[test]
fn a_tracer_that_panics_is_left_alone_and_reported() {
    let _turn = turn();
    let tracer = Arc::new(Calls::default());
    trace::start(tracer.clone(), "vm");
    trace::instant!("vm", "explode");
    trace::instant!("vm", "after");
    assert!(tracer.take().is_empty());
    let failures: Vec<_> = trace::take_failures().iter().map(ToString::to_string).collect();
    assert_eq!(failures, ["tracer panicked: bad tracer"]);
}

#[test]
fn observers_hear_of_start_and_stop_while_the_categories_are_on() {
    let _turn = turn();
    let (early, late) = (Arc::new(Calls::default()), Arc::new(Calls::default()));
    trace::add_observer(&early);
    trace::install(Arc::new(Calls::default()));
    assert!(early.take().is_empty());
    trace::enable(Flags::RECORDING, "vm");
    trace::enable(Flags::MONITORING, "gc");
    trace::add_observer(&late);
    assert_eq!([early.take(), late.take()], [["start true"], ["start true"]]);

    trace::install(Arc::new(Calls::default()));
    assert_eq!(early.take(), ["stop true", "start true"]);
    trace::disable(Flags::ALL);
    trace::stop();
    assert_eq!(early.take(), ["stop true"]);
}

#[test]
fn an_observer_may_stop_the_trace_that_it_is_told_of() {
    struct Veto;
    impl Observer for Veto {
        fn on_start(&self) {
            trace::stop();
        }
    }
    let _turn = turn();
    let (witness, veto) = (Arc::new(Calls::default()), Arc::new(Veto));
    trace::add_observer(&witness);
    trace::add_observer(&veto);
    trace::start(Arc::new(Calls::default()), "vm");
    assert_eq!(witness.take(), ["start true", "stop false"]);

    drop(veto);
    trace::start(Arc::new(Calls::default()), "vm");
    assert_eq!(witness.take(), ["start true"]);
}

#[test]
fn spans_stay_whole_while_categories_change_under_running_threads() {
    let _turn = turn();
    let done = AtomicBool::new(false);
    let work = || {
        for _ in (0..20_000).take_while(|_| !done.load(Ordering::Relaxed)) {
            trace::span!("flicker", "outer");
            thread::yield_now();
            trace::span!("flicker", "inner", depth = 1);
        }
    };
    let events = record("flicker", || {
        trace::span!("flicker", "main");
        thread::scope(|scope| {
            (0..3).for_each(|_| _ = scope.spawn(work));
            for filter in ["steady", "flicker"].repeat(300) {
                trace::enable(Flags::RECORDING, filter);
                thread::yield_now();
            }
            done.store(true, Ordering::Relaxed);
        });
    });
    assert!(names(&events).contains(&"main"));
    assert!(events.iter().all(|event| event["ph"] == "X"));
}
