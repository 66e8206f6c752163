//! Threads that exit, panics, slow and full disks, and killed and forked processes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{env, panic, thread};

use jitscope::trace::{self, JsonWriter, Recorder, Sink, TraceEvent};
use serde_json::json;
use test_support::process::{guest, in_fork, run};

use crate::support::{FORMATS, Format, SharedBytes, TraceFile, lost, names, record, turn};

#[test]
fn an_exiting_thread_keeps_its_open_spans_and_what_its_destructors_report() {
    struct Farewell;
    impl Drop for Farewell {
        fn drop(&mut self) {
            trace::span!("vm", "farewell");
        }
    }
    thread_local!(static FIRST: Farewell = const { Farewell });
    thread_local!(static LAST: Farewell = const { Farewell });
    let _turn = turn();
    let work = || {
        FIRST.with(|_| ());
        trace::begin!("vm", "never ended");
        LAST.with(|_| ());
    };
    let events = record("vm", || thread::spawn(work).join().unwrap());
    let mut names = names(&events);
    names.sort();
    assert_eq!(names, ["farewell", "farewell", "never ended"]);
}

#[test]
fn the_buffers_of_exited_threads_are_used_again() {
    let _turn = turn();
    let file = SharedBytes::default();
    let recorder = Recorder::stream(JsonWriter::new(file.clone())).buffer_bytes(0).build().unwrap();
    trace::start(recorder.clone(), "vm");
    for _ in 0..50 {
        thread::spawn(|| trace::instant!("vm", "visit")).join().unwrap();
        recorder.flush().unwrap();
    }
    recorder.finish().unwrap();
    assert_eq!(names(&file.events()), ["visit"; 50]);
}

#[test]
fn a_panic_ends_the_spans_that_it_unwinds() {
    let _turn = turn();
    let events = record("vm", || {
        let failure = panic::catch_unwind(|| {
            trace::span!("vm", "outer");
            trace::span!("vm", "inner", depth = 1);
            trace::instant!("vm", "unbuilt", value = "x".parse::<u8>().unwrap());
        });
        assert!(failure.is_err());
        trace::instant!("vm", "after");
    });
    assert_eq!(names(&events), ["inner", "outer", "after"]);
    assert!(events[..2].iter().all(|event| event["ph"] == "X"));
}

#[test]
fn a_stalled_sink_never_holds_up_the_host() {
    struct Stalled(Receiver<()>, SharedBytes);
    impl Write for Stalled {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let _released = self.0.recv();
            self.1.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let _turn = turn();
    let ((stall, stalled), file) = (channel(), SharedBytes::default());
    let sink = JsonWriter::new(Stalled(stalled, file.clone()));
    let recorder = Recorder::stream(sink).buffer_bytes(0).build().unwrap();
    trace::start(recorder.clone(), "vm");
    {
        trace::span!("vm", "around");
        (0..20_000).for_each(|_| trace::complete!("vm", "work").end());
        thread::spawn(|| trace::instant!("vm", "newcomer")).join().unwrap();
    }
    trace::stop();
    drop(stall);
    recorder.finish().unwrap();

    let events = file.events();
    let kept: Vec<_> = events.iter().filter(|event| event["cat"] == "vm").collect();
    assert!(kept.iter().any(|event| event["name"] == "around" && event["ph"] == "X"));
    assert!(kept.len() < 10_000);
    assert_eq!(kept.len() as u64 + lost(&events, "dropped"), 20_002);
}

#[test]
fn a_full_disk_keeps_what_was_written_and_is_reported() {
    struct SmallDisk(File, usize);
    impl Write for SmallDisk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let fitting = bytes.len().min(self.1);
            self.1 -= fitting;
            if fitting == 0 {
                Err(io::ErrorKind::StorageFull.into())
            } else {
                self.0.write(&bytes[..fitting])
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    for format in FORMATS {
        let (turn, file) = (turn(), TraceFile::new(format));
        let disk = SmallDisk(File::create(&file.path).unwrap(), 20_011);
        let recorder = Recorder::stream(format.writer(disk)).build().unwrap();
        trace::start(recorder.clone(), "vm");
        (0..100).for_each(|_| trace::complete!("vm", "early").end());
        recorder.flush().unwrap();
        (0..2000).for_each(|_| trace::complete!("vm", "overflowing").end());
        assert_eq!(recorder.flush().unwrap_err().kind(), io::ErrorKind::StorageFull);
        let dropped = recorder.dropped();
        trace::complete!("vm", "late").end();
        assert_eq!(recorder.finish().unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(recorder.dropped(), dropped + 1);
        drop(turn);
        file.assert_rows([("select count(*) from slice where name = 'early'", json!([[100]]))]);
    }
}

#[test]
fn a_sink_that_panics_ends_the_stream_with_an_error() {
    struct Broken;
    impl Sink for Broken {
        fn write(&mut self, _: &TraceEvent<'_>) -> io::Result<()> {
            panic!("bad sink")
        }
    }
    let _turn = turn();
    let recorder = Recorder::stream(Broken).build().unwrap();
    trace::start(recorder.clone(), "vm");
    trace::instant!("vm", "first");
    assert_eq!(recorder.finish().unwrap_err().to_string(), "the sink panicked: bad sink");
}

#[test]
fn a_stream_cut_by_sigkill_still_opens() {
    const VICTIM_FILE: &str = "JITSCOPE_TEST_VICTIM_FILE";
    let mut command = guest(|| {
        let path = env::var(VICTIM_FILE).unwrap();
        let format = FORMATS.iter().find(|it| path.ends_with(&format!("{it:?}"))).unwrap();
        let builder = Recorder::stream(format.writer(File::create(path).unwrap()));
        trace::start(builder.flush_interval(Duration::from_millis(5)).build().unwrap(), "vm");
        trace::span!("vm", "whole run");
        // The bound keeps a victim from outliving a test that failed.
        for _ in 0..60_000 {
            trace::span!("vm", "work");
            thread::sleep(Duration::from_millis(1));
        }
    });
    for format in FORMATS {
        let file = TraceFile::new(format);
        let mut victim =
            command.env(VICTIM_FILE, &file.path).stdout(Stdio::null()).spawn().unwrap();
        while fs::metadata(&file.path).map_or(0, |it| it.len()) < 3000 {
            assert!(victim.try_wait().unwrap().is_none());
            thread::sleep(Duration::from_millis(10));
        }
        victim.kill().unwrap();
        victim.wait().unwrap();
        let open_spans = i32::from(format.writer(io::sink()).wants_open_spans());
        file.assert_rows([
            ("select count(*) > 10 from slice where name = 'work' and dur > 0", json!([[1]])),
            (
                "select count(*) from slice where name = 'whole run' and dur = -1",
                json!([[open_spans]]),
            ),
        ]);
    }
}

#[test]
fn a_forked_child_is_refused_the_recorder_and_leaves_its_file_alone() {
    run(&mut guest(|| {
        let file = TraceFile::new(Format::Json);
        let writer = JsonWriter::new(File::create(&file.path).unwrap());
        let recorder = Recorder::stream(writer).build().unwrap();
        trace::start(recorder.clone(), "vm");
        let report = |name: &str| trace::instant!("vm", name);
        report("parent");
        in_fork(|| {
            report("child");
            for result in [recorder.flush(), recorder.finish()] {
                assert!(result.unwrap_err().to_string().contains("forked"));
            }
        });
        recorder.finish().unwrap();
        let bytes = SharedBytes::default();
        *bytes.0.lock().unwrap() = fs::read(&file.path).unwrap();
        assert_eq!(names(&bytes.events()), ["parent"]);
    }));
}
