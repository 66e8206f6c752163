//! From the macros to the viewers.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use jitscope::clock::monotonic_nanos;
use jitscope::trace::{self, Scope, dict};
use serde_json::json;
use test_support::trace::devtools_threads;

use crate::support::{FORMATS, Format, args_query, stream, turn};

fn use_every_macro() {
    trace::process_name!("toy {}", "vm");
    trace::thread_name!("mutator");
    trace::span!("vm", "run");
    {
        trace::span!("vm", format!("compile {}", "f"), tier = 2, at = dict! { "lines" => [3, 4] });
        trace::flow_start!("vm", "job", 9);
        trace::async_begin!("vm", "load", 1, url = "a.js"; context_id = 6);
        trace::span!("vm", "enqueue"; bind_id = 3, flow_out = true);
    }
    trace::begin!("gc", "collect", before = 10);
    trace::counter!("gc", "heap", used = 4);
    trace::end!("gc", "collect", after = 4);
    let handle = trace::complete!("vm", "measured");
    thread::sleep(Duration::from_millis(1));
    trace::instant!("vm", "after measured");
    handle.set_duration(Duration::from_nanos(123));
    trace::span!("other", "not chosen");

    // Two spans that overlap in time on two threads.
    let overlap = Barrier::new(2);
    thread::scope(|scope| {
        trace::begin!("vm", "wait");
        let helper = thread::Builder::new().name("helper".into()).spawn_scoped(scope, || {
            {
                trace::span!("vm", "relay"; bind_id = 3, flow_in = true);
                trace::flow_step!("vm", "job", 9);
                trace::async_instant!("vm", "load", 1);
            }
            trace::span!("vm", "install");
            trace::flow_end!("vm", "job", 9);
            trace::async_end!("vm", "load", 1);
            overlap.wait();
            overlap.wait();
        });
        overlap.wait();
        trace::end!("vm", "wait");
        overlap.wait();
        helper.unwrap().join().unwrap();
    });
    trace::instant!("vm", "done"; scope = Scope::Process);
}

#[test]
fn the_viewers_show_what_each_macro_reported() {
    const CLOCK_SLACK_NANOS: u64 = 100_000;
    for format in FORMATS {
        let (turn, before) = (turn(), monotonic_nanos() - CLOCK_SLACK_NANOS);
        let file = format.file(|sink| stream(sink, "vm,gc", use_every_macro));
        let after = monotonic_nanos() + CLOCK_SLACK_NANOS;
        drop(turn);
        file.assert_rows([
            (
                "select thread.name, category, slice.name, depth, dur > 0 from slice
                 join thread_track on track_id = thread_track.id join thread using (utid)
                 order by ts",
                json!([
                    ["mutator", "vm", "run", 0, 1],
                    ["mutator", "vm", "compile f", 1, 1],
                    ["mutator", "vm", "enqueue", 2, 1],
                    ["mutator", "gc", "collect", 1, 1],
                    ["mutator", "vm", "measured", 1, 1],
                    ["mutator", "vm", "after measured", 1, 0],
                    ["mutator", "vm", "wait", 1, 1],
                    ["helper", "vm", "relay", 0, 1],
                    ["helper", "vm", "install", 0, 1],
                ]),
            ),
            (
                "select process.name, slice.name, dur > 0 from slice join process_track
                 on track_id = process_track.id join process using (upid) order by ts",
                json!([["toy vm", "load", 1], ["toy vm", "load", 0], ["toy vm", "done", 0]]),
            ),
            ("select dur from slice where name = 'measured'", json!([[123]])),
            (
                &format!("select count(*) from slice where ts < {before} or ts + dur > {after}"),
                json!([[0]]),
            ),
            (
                &args_query("compile f"),
                json!([["at.lines[0]", "3"], ["at.lines[1]", "4"], ["tier", "2"]]),
            ),
            (&args_query("collect"), json!([["after", "4"], ["before", "10"]])),
            (&args_query("load"), json!([["context_id", "6"], ["url", "a.js"]])),
            (
                "select name, value from counter join track on track_id = track.id",
                json!([["heap used", 4.0]]),
            ),
            (
                "select a.name, b.name from flow
                 join slice a on a.id = slice_out join slice b on b.id = slice_in order by 1",
                json!([["compile f", "relay"], ["enqueue", "relay"], ["relay", "install"]]),
            ),
        ]);
        if format == Format::Json {
            let threads = devtools_threads(&file.path);
            let spans_of = |name: &str| -> Vec<_> {
                let entries = &threads.iter().find(|thread| thread.name == name).unwrap().entries;
                let spans = entries.iter().filter(|entry| entry.duration > 0.0);
                spans.map(|entry| format!("{} {}", entry.depth.unwrap(), entry.name)).collect()
            };
            assert_eq!(
                spans_of("mutator"),
                ["0 run", "1 compile f", "2 enqueue", "1 collect", "1 measured", "1 wait"]
            );
            assert_eq!(spans_of("helper"), ["0 relay", "0 install"]);
        }
    }
}

#[test]
fn repeated_spans_of_several_threads_keep_their_names_and_nesting() {
    let work = || {
        for _ in 0..2000 {
            trace::span!("vm", "outer");
            trace::span!("vm", "inner");
        }
    };
    for format in FORMATS {
        let turn = turn();
        let file = format.file(|sink| {
            stream(sink, "vm", || {
                thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(work)))
            });
        });
        drop(turn);
        file.assert_rows([(
            "select name, depth, count(*), count(distinct track_id), min(dur) > 0 from slice
             group by 1, 2 order by 2",
            json!([["outer", 0, 6000, 3, 1], ["inner", 1, 6000, 3, 1]]),
        )]);
    }
}

#[test]
fn spans_keep_their_arguments_across_buffers_and_at_any_depth() {
    fn descend(depth: usize) {
        let text = "é".repeat(depth / 2) + &"x".repeat(depth % 2);
        trace::span!("vm", "level", text = &text, depth = depth);
        trace::span!("vm", "bare");
        if depth < 49 {
            descend(depth + 1);
        }
    }
    let work = || {
        (0..40).for_each(|_| descend(0));
        let (addr, none) = (trace::Value::Pointer(0xf0), None::<u8>);
        trace::span!(
            "vm",
            "flat",
            a = true,
            b = -2,
            c = 3u8,
            d = 0.5,
            e = addr,
            f = "",
            g = 7,
            h = 8
        );
        trace::span!("vm", "nine", a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9);
        trace::span!("vm", "null", a = none, b = 2);
    };
    for format in FORMATS {
        let turn = turn();
        let file = format.file(|sink| stream(sink, "vm", work));
        drop(turn);
        let prefix = if format == Format::Json { "args" } else { "debug" };
        let values =
            |name| format!("select group_concat(display_value) from ({})", args_query(name));
        file.assert_rows([
            (
                &format!(
                    "select count(*) from slice where extract_arg(arg_set_id, '{prefix}.depth') * 2 = depth
                     and length(cast(extract_arg(arg_set_id, '{prefix}.text') as blob)) * 2 = depth"
                ),
                json!([[2000]]),
            ),
            (&values("flat"), json!([["true,-2,3,0.5,0xf0,,7,8"]])),
            (&values("nine"), json!([["1,2,3,4,5,6,7,8,9"]])),
            (&format!("select extract_arg(arg_set_id, '{prefix}.b') from slice where name = 'null'"), json!([[2]])),
        ]);
    }
}
