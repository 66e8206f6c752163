//! Listeners joining, leaving and failing.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use jitscope::clock::Timestamp;
use jitscope::event::*;
use jitscope::{CodeMap, Dispatcher, Listener, ListenerError};

struct Calls<F>(F);

impl<F: Fn(&Event<'_>) -> Result<(), ListenerError> + Send + Sync> Listener for Calls<F> {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        (self.0)(event)
    }
}

fn listener(
    callback: impl Fn(&Event<'_>) -> Result<(), ListenerError> + Send + Sync + 'static,
) -> Arc<dyn Listener> {
    Arc::new(Calls(callback))
}

#[derive(Default)]
struct Heard {
    events: Mutex<Vec<String>>,
    flushes: AtomicUsize,
}

impl Listener for Heard {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        self.events.lock().unwrap().push(format!("{event:?}"));
        Ok(())
    }

    fn flush(&self) -> Result<(), ListenerError> {
        self.flushes.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}

impl Heard {
    fn joining(dispatcher: &Dispatcher) -> Arc<Self> {
        let heard = Arc::new(Self::default());
        assert!(dispatcher.add(heard.clone()));
        heard
    }

    #[track_caller]
    fn assert_is(&self, expected: &[Event<'_>]) {
        let expected: Vec<_> = expected.iter().map(|event| format!("{event:?}")).collect();
        assert_eq!(*self.events.lock().unwrap(), expected);
    }
}

fn stub(addr: u64) -> Event<'static> {
    Code::new(CodeAddr(addr), 16, CodeTag::Stub, Description::Name("stub")).into()
}

#[test]
fn an_event_is_not_built_while_nobody_listens() {
    let dispatcher = Dispatcher::new();
    let built = AtomicUsize::new(0);
    let emit = || dispatcher.emit(|| stub(built.fetch_add(1, Ordering::Relaxed) as u64));
    emit();
    let heard = Heard::joining(&dispatcher);
    emit();
    assert!(dispatcher.remove(&heard));
    emit();
    assert_eq!(built.into_inner(), 1);
    heard.assert_is(&[stub(0)]);
    assert_eq!(heard.flushes.load(Ordering::Relaxed), 1);
}

#[test]
fn adding_twice_and_removing_twice_report_false() {
    let dispatcher = Dispatcher::new();
    let heard = Heard::joining(&dispatcher);
    assert!(!dispatcher.add(heard.clone()));
    assert!(dispatcher.register(heard.clone()).is_none());
    dispatcher.emit(|| stub(1));
    heard.assert_is(&[stub(1)]);
    assert!(dispatcher.remove(&heard));
    assert!(!dispatcher.remove(&heard));
}

#[test]
fn dropping_a_registration_removes_its_listener() {
    let dispatcher = Dispatcher::new();
    let registration = dispatcher.register(Arc::new(Heard::default()));
    assert!(dispatcher.is_active());
    drop(registration);
    assert!(!dispatcher.is_active());
}

#[test]
fn a_listener_that_fails_or_panics_is_removed_and_the_others_go_on() {
    let dispatcher = Dispatcher::new();
    dispatcher.add(listener(|_| Err("disk full".into())));
    dispatcher.add(listener(|_| panic!("oops {}", 1)));
    let heard = Heard::joining(&dispatcher);
    dispatcher.emit(|| stub(1));
    dispatcher.emit(|| stub(2));
    heard.assert_is(&[stub(1), stub(2)]);
    let failures = dispatcher.take_failures();
    let causes: Vec<_> = failures.iter().map(|f| (f.error.to_string(), f.panicked)).collect();
    assert_eq!(causes, [("disk full".into(), false), ("oops 1".into(), true)]);
    assert!(dispatcher.take_failures().is_empty());
}

#[test]
fn a_callback_may_add_remove_and_emit_even_by_way_of_another_thread() {
    let dispatcher = Arc::new(Dispatcher::with_retained_code());
    let (joiner, leaver) = (Arc::new(Heard::default()), Arc::new(Heard::default()));
    let inner = (Arc::downgrade(&dispatcher), joiner.clone(), leaver.clone());
    dispatcher.add(listener(move |event| {
        let (dispatcher, joiner, leaver) = (inner.0.upgrade().unwrap(), &inner.1, &inner.2);
        if *event == stub(0x100) {
            assert!(dispatcher.remove(leaver));
            thread::scope(|scope| drop(scope.spawn(|| dispatcher.add(joiner.clone()))));
            dispatcher.emit(|| stub(0x200));
        }
        Ok(())
    }));
    dispatcher.add(leaver.clone());
    dispatcher.emit(|| stub(0x100));
    assert!(dispatcher.take_failures().is_empty());
    joiner.assert_is(&[stub(0x100), stub(0x200)]);
    leaver.assert_is(&[]);
}

#[test]
fn a_late_listener_is_told_by_the_enumerator() {
    let dispatcher = Dispatcher::with_enumerator(|sink| sink(&stub(0x100)));
    assert!(!dispatcher.is_active());
    let early = Heard::joining(&dispatcher);
    let late = Heard::joining(&dispatcher);
    dispatcher.emit(|| stub(0x200));
    early.assert_is(&[stub(0x100), stub(0x200)]);
    late.assert_is(&[stub(0x100), stub(0x200)]);
    assert!(!Dispatcher::new().replay(|_| ()));
}

#[test]
fn retained_code_is_replayed_whole_at_its_present_address() {
    let function = Function::new(FunctionId(7), "f").script("a.js").line(2).column(3);
    let positions = [Position::new(4, SourcePoint::at_line(9).inlining(0))];
    let inlinings = [Inlining::new(function, SourcePoint::at_offset(5))];
    let source = SourceInfo::new().script(ScriptId(1)).start(1).end(8);
    let description = Description::Function(function);
    let mut code = Code::new(CodeAddr(0x100), 16, CodeTag::Other("Trace"), description)
        .tier(Tier::MidTier)
        .osr(true)
        .context_specialized(true)
        .never_optimized(true)
        .wasm(true)
        .time(Timestamp(3))
        .bytes(&[0xc3u8][..])
        .unwind(UnwindInfo::new(&[0x41]))
        .source(source.positions(&positions).inlinings(&inlinings));
    let script = Script::new(ScriptId(1), "a.js", "f()");
    let getter = Callback::new(CodeAddr(0x900), "size").kind(CallbackKind::Getter);

    let dispatcher = Dispatcher::with_retained_code();
    for event in [script.into(), code.into(), stub(0x208), stub(0x300), getter.into()] {
        dispatcher.emit(|| event);
    }
    dispatcher.emit(|| CodeMove::new(CodeAddr(0x100), CodeAddr(0x200)));
    dispatcher.emit(|| CodeDelete::new(CodeAddr(0x300)));

    code.addr = CodeAddr(0x200);
    Heard::joining(&dispatcher).assert_is(&[script.into(), code.into(), getter.into()]);
}

#[test]
fn listeners_that_join_during_changes_end_with_the_same_map() {
    let dispatcher = Dispatcher::with_retained_code();
    let done = AtomicBool::new(false);
    let mirrors: Vec<Arc<Mutex<CodeMap<()>>>> = thread::scope(|scope| {
        for base in [0x1000, 0x2000] {
            let (dispatcher, done) = (&dispatcher, &done);
            scope.spawn(move || {
                for round in (0u64..).take_while(|_| !done.load(Ordering::Relaxed)) {
                    let slot = |n: u64| base + (round * n % 13) * 16;
                    dispatcher.emit(|| stub(slot(1)));
                    dispatcher.emit(|| CodeMove::new(CodeAddr(slot(1)), CodeAddr(slot(5) + 256)));
                    thread::yield_now();
                }
            });
        }
        let join = |_| {
            let mirror = Arc::new(Mutex::new(CodeMap::new()));
            let map = mirror.clone();
            dispatcher.add(listener(move |event| {
                let mut map = map.lock().unwrap();
                match event {
                    Event::CodeCreated(code) => drop(map.insert(code.addr, code.size, ())),
                    Event::CodeMoved(m) => drop(map.relocate(m.from, m.to).ok_or("unknown code")?),
                    _ => {}
                }
                Ok(())
            }));
            thread::yield_now();
            mirror
        };
        let mirrors = (0..100).map(join).collect();
        done.store(true, Ordering::Relaxed);
        mirrors
    });

    assert!(dispatcher.take_failures().is_empty());
    let mut live = Vec::new();
    dispatcher.replay(|event| {
        if let Event::CodeCreated(code) = event {
            live.push(code.addr);
        }
    });
    for mirror in mirrors {
        let starts: Vec<_> = mirror.lock().unwrap().iter().map(|entry| entry.start).collect();
        assert_eq!(starts, live);
    }
}

#[test]
fn a_late_listener_hears_the_latest_of_what_the_vm_said_about_itself() {
    let dispatcher = Dispatcher::with_retained_code();
    let cause = KnownCause::new(CauseSign::Reason("NYI"), "nyi", "not compiled").why("a").fix("b");
    let said: [Event<'_>; 5] = [
        Engine::new("toy", "1").into(),
        ReportedKinds::new().deopts(true).into(),
        ScriptAuthor::new("lib/", Author::Package("lib")).into(),
        cause.into(),
        ThreadName::new("worker").thread(7).into(),
    ];
    dispatcher.emit(|| ThreadName::new("unnamed").thread(7));
    said.iter().rev().for_each(|&event| dispatcher.emit(|| event));
    let mut heard = Vec::new();
    dispatcher.replay(|event| heard.push(format!("{event:?}")));
    assert_eq!(heard, said.map(|event| format!("{event:?}")));
}
