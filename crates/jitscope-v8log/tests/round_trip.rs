//! The log writer and the reader are inverses, and Node reads what the writer writes.

use std::fs::File;
use std::process::Command;
use std::time::Duration;

use jitscope::Listener;
use jitscope::clock::Timestamp;
use jitscope::event::*;
use jitscope::listeners::V8Log;
use proptest::prelude::*;
use test_support::Node;

/// Random values to build events from.
#[derive(Clone, Debug)]
struct Parts {
    texts: [String; 4],
    words: [u64; 4],
    numbers: [u32; 6],
    flags: [bool; 8],
    bytes: Vec<u8>,
    pick: usize,
}

fn parts() -> impl Strategy<Value = Parts> {
    let tricky = prop::sample::select(vec![
        "a,0x1,~",
        "get x",
        "a b:1:2",
        "\"q\"",
        "> inlined at <",
        "\\x2C",
        "\r\n\0",
        "é日😀",
    ]);
    let text = prop_oneof![any::<String>(), tricky.prop_map(String::from), Just(String::new())];
    let words = prop::array::uniform4(1..=u64::MAX);
    (prop::array::uniform4(text), words, any::<([u32; 6], [bool; 8], Vec<u8>, usize)>()).prop_map(
        |(texts, words, (numbers, flags, bytes, pick))| Parts {
            texts,
            words,
            numbers,
            flags,
            bytes,
            pick,
        },
    )
}

/// One event of every kind.
fn with_events(parts: &Parts, mut take: impl FnMut(Event<'_>)) {
    let ([a, b, c, d], [w, x, y, z], [i, j, k, l, m, n], flags) =
        (&parts.texts, parts.words, parts.numbers, parts.flags);
    fn pick<T: Copy>(parts: &Parts, items: &[T]) -> T {
        items[parts.pick % items.len()]
    }
    let time = Timestamp(w >> 8);
    let other = format!("Other{a}");
    let function = Function::new(FunctionId(x), a).script(b).line(i).column(j);
    let point = SourcePoint::at_line(k)
        .column(l)
        .offset(flags[0].then_some(m))
        .inlining(flags[1].then_some(n));
    let positions = [Position::new(i, point), Position::new(j, SourcePoint::at_offset(k))];
    let inlinings = [Inlining::new(function, point)];
    let source = SourceInfo::new().script(flags[2].then_some(ScriptId(l))).start(m).end(n);
    let frames = [x, y, z].map(CodeAddr);
    let locations = [Location::new(a, i, j), Location::new(b, k, l)];
    let properties = [Property::new(d).representation(pick(parts, Representation::ALL))];
    let span = Span::new(a, pick(parts, &[SpanPhase::Begin, SpanPhase::End, SpanPhase::Instant]))
        .time(time);
    let state = |index: u32| {
        IcState::from_marker(pick(
            parts,
            &['X', '0', '.', '1', '^', 'H', 'P', 'D', 'N', 'G', ',', 'é'][index as usize % 8..],
        ))
    };

    for description in [
        Description::Comment(a),
        Description::Name(a),
        Description::RegExp(a),
        Description::ArgumentCount(i),
        Description::Function(function),
    ] {
        let tag = if flags[7] { CodeTag::Other(&other) } else { pick(parts, CodeTag::ALL) };
        let code =
            Code::new(CodeAddr(y), k, tag, description).time(time).tier(pick(parts, Tier::ALL));
        let code = code
            .osr(flags[3])
            .context_specialized(flags[4])
            .never_optimized(flags[5])
            .wasm(flags[6])
            .made_up(flags[2]);
        take(code.into());
        let code =
            code.source(source.positions(&positions).inlinings(&inlinings)).bytes(&parts.bytes[..]);
        take(code.unwind(UnwindInfo::new(&parts.bytes).padding(n)).into());
    }
    let tick = Tick::new(CodeAddr(w), VmState::from_number(i as u8))
        .time(time)
        .overflow(flags[0])
        .thread(flags[3].then_some(j));
    let tick = tick
        .top_of_stack(flags[1].then_some(CodeAddr(x)))
        .callback(flags[2].then_some(CodeAddr(y)));
    let deopt = Deopt::new(CodeAddr(w), pick(parts, DeoptKind::ALL), c).time(time).size(i);
    let ic_kind = if flags[7] { IcKind::Other(&other) } else { pick(parts, IcKind::ALL) };
    let ic =
        IcTransition::new(ic_kind, CodeAddr(w), state(i), state(j)).time(time).line(k).column(l);
    let change = ShapeChange::new(pick(parts, ShapeChangeKind::ALL))
        .time(time)
        .name(a)
        .reason(b)
        .line(i)
        .column(j);
    let details =
        ShapeDetails::new(ShapeId(w)).time(time).instance_type(a).elements_kind(b).constructor(c);
    let script = flags[0].then_some(ScriptId(i));
    let kind = pick(parts, &[CallbackKind::Function, CallbackKind::Getter, CallbackKind::Setter]);
    let place = SourceFrame::new(function).line(k).column(l).tier(pick(parts, Tier::ALL));
    let sign = pick(parts, &[CauseSign::Code(d), CauseSign::Reason(d), CauseSign::Collection]);
    for event in [
        Engine::new(a, b).into(),
        ThreadName::new(a).thread(flags[0].then_some(i)).into(),
        ReportedKinds::new().deopts(flags[0]).inline_caches(flags[1]).collections(flags[2]).into(),
        ScriptAuthor::new(a, pick(parts, &[Author::User, Author::Package(b), Author::Runtime]))
            .into(),
        KnownCause::new(sign, a, b).why(c).fix(d).into(),
        CompileAbort::new(place, c)
            .first_line(m)
            .last_line(n)
            .root(flags[3].then_some(function))
            .time(time)
            .into(),
        SideExits::new(place, y).reason(c).time(time).into(),
        Platform::new(a, b).into(),
        ClockOrigin::new(w).into(),
        Library::new(a, CodeAddr(w), CodeAddr(x)).slide(i as i32 as i64).into(),
        Event::LibrariesListed,
        Callback::new(CodeAddr(w), a).kind(kind).time(time).into(),
        tick.into(),
        tick.frames(&frames).into(),
        tick.frames(&frames[1..]).into(),
        CodeMove::new(CodeAddr(w), CodeAddr(x)).into(),
        CodeDelete::new(CodeAddr(w)).into(),
        FunctionMove::new(FunctionId(w), FunctionId(x)).into(),
        Event::MovingGcStarted,
        SnapshotCodeName::new(w, a).into(),
        Disassembly::new(CodeAddr(w), a, b).into(),
        OptimizationDisabled::new(a, b).into(),
        deopt.source(point).locations(&locations).pc(CodeAddr(z)).fp_to_sp(j as i32).into(),
        deopt.into(),
        Script::new(ScriptId(i), a, b).into(),
        ScriptDetails::new(ScriptId(i), a)
            .line_offset(j as i32)
            .column_offset(k as i32)
            .source_map_url(b)
            .into(),
        ScriptStep::new(&other, ScriptId(i)).time(time).into(),
        FunctionStep::new(a, b)
            .duration(Duration::from_nanos(j.into()))
            .time(time)
            .script(script)
            .start(k)
            .into(),
        CompilationCache::new(a, b).time(time).script(script).end(k).into(),
        Sampling::new(Duration::from_micros(pick(parts, &[1, i.into()])))
            .call_sites(flags[0])
            .into(),
        Wait::new(time, Duration::from_micros(x)).thread(flags[1].then_some(k)).into(),
        LostTicks::new(w).into(),
        Event::LogPosition(w),
        Event::SamplingStopped,
        ic.shape(flags[0].then_some(ShapeId(x))).key(a).modifier(b).slow_reason(c).into(),
        FeedbackDump::new(w, i, CodeAddr(x)).time(time).calls(j).text(a).into(),
        ShapeCreate::new(ShapeId(w)).time(time).into(),
        change
            .from(flags[0].then_some(ShapeId(w)))
            .to(ShapeId(x))
            .pc(flags[1].then_some(CodeAddr(y)))
            .into(),
        details.dictionary(flags[0]).property_count(i).properties(&properties).into(),
        ShapeMove::new(ShapeId(w), ShapeId(x)).time(time).into(),
        Event::Timer(span),
        Event::Gc(span),
        Event::ClockRead(time),
        Event::RuntimeTimer(a),
        Event::Allocated(Allocation::new(a, w).size(x)),
        Event::Freed(Allocation::new(a, w).size(x)),
        Event::HeapCapacity(w),
        Event::HeapAvailable(w),
    ] {
        take(event);
    }
}

proptest! {
    #[test]
    fn events_come_back_as_they_were_written(parts in parts()) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let log = V8Log::new(file.reopen().unwrap()).unwrap();
        let (mut written, mut read) = (Vec::new(), Vec::new());
        with_events(&parts, |event| {
            log.on_event(&event).unwrap();
            written.push(format!("{event:?}"));
        });
        let records = jitscope_v8log::read(file.reopen().unwrap(), |event| read.push(format!("{event:?}"))).unwrap();
        prop_assert_eq!(records.skipped, Default::default());
        for (read, written) in read.iter().zip(&written) {
            prop_assert_eq!(read, written);
        }
        prop_assert_eq!(read.len(), written.len());
    }
}

#[test]
fn every_node_reads_the_written_log() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("v8.log");
    let log = V8Log::new(File::create(&path).unwrap()).unwrap();
    let texts = ["a,b", "lib.toy", "why", "p"].map(String::from);
    let parts = Parts {
        texts,
        words: [0x100, 0x200, 0x300, 0x400],
        numbers: [0; 6],
        flags: [false; 8],
        bytes: vec![0xc3],
        pick: 0,
    };
    with_events(&parts, |event| {
        // Node tries to read the symbols of a library, and prints what goes wrong.
        if !matches!(
            event,
            Event::Tick(_) | Event::Library(_) | Event::CodeMoved(_) | Event::CodeDeleted(_)
        ) {
            log.on_event(&event).unwrap();
        }
    });
    let function =
        Function::new(FunctionId(0x9000), "hot, really").script("é.toy").line(3).column(7);
    let positions = [Position::new(0, SourcePoint::at_offset(12))];
    let code = Code::new(CodeAddr(0x1_0000), 64, CodeTag::Js, Description::Function(function))
        .tier(Tier::Optimized);
    log.on_event(&Script::new(ScriptId(1), "é.toy", "text").into()).unwrap();
    log.on_event(&code.source(SourceInfo::new().script(ScriptId(1)).positions(&positions)).into())
        .unwrap();
    log.on_event(&CodeMove::new(CodeAddr(0x1_0000), CodeAddr(0x2_0000)).into()).unwrap();
    (0..3).for_each(|_| log.on_event(&Tick::new(CodeAddr(0x2_0010), VmState::Js).into()).unwrap());

    for node in Node::all() {
        let process = |options: &[&str]| {
            let output = Command::new(&node.path)
                .arg("--prof-process")
                .args(options)
                .arg(&path)
                .output()
                .unwrap();
            let errors = String::from_utf8_lossy(&output.stderr).into_owned();
            assert!(
                output.status.success() && !errors.contains("line "),
                "Node {}: {errors}",
                node.major
            );
            String::from_utf8(output.stdout).unwrap()
        };
        let report = process(&[]);
        assert!(report.contains("(3 ticks, 0 unaccounted"), "Node {}: {report}", node.major);
        assert!(
            report.contains("3  100.0%  100.0%  JS: *hot, really é.toy:3:7"),
            "Node {}: {report}",
            node.major
        );
        // Node first warns, on standard output, of any log that its own V8 did not write.
        let text = process(&["--preprocess"]);
        let json: serde_json::Value =
            serde_json::from_str(text.split_once('\n').unwrap().1).unwrap();
        let hot = &json["code"][json["ticks"][0]["s"][0].as_u64().unwrap() as usize];
        assert_eq!(hot["source"]["positions"], "C0O12", "Node {}", node.major);
    }
}
