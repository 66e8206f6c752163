//! The CPU time of every thread and child, and the names and lifetimes of threads.

use serde_json::Value;

use crate::support::*;

#[test]
fn the_pool_s_time_goes_to_its_task_and_call_and_another_program_s_counts_too() {
    for project in Project::each() {
        let output = succeed(&mut project.run(&["--light"], &["node", &program("pool.js")]));
        let summary = text(&output.stderr);
        assert!(
            summary.contains("Thread pool") && !summary.contains("Give the program more work"),
            "{summary}"
        );
        let cpu = &project.report(&[RECORDING])["cpu"];
        for (task, least) in [("pbkdf2", 130.0), ("zlib", 80.0)] {
            let row = row_with(&cpu["pool"], "task", task);
            assert!(
                millis(&row["ms"]) > least
                    && row["calls"][0]["line"] == marked_line("pool.js", task),
                "{cpu:#}"
            );
        }
        let of = |kind| millis(&row_with(&cpu["kinds"], "kind", kind)["ms"]);
        let in_all: f64 = rows(&cpu["kinds"]).iter().map(|it| millis(&it["ms"])).sum();
        assert!(
            of("other-programs") > 60.0
                && of("thread-pool") > 2.0 * millis(&cpu["sampledMs"]) / 3.0,
            "{cpu:#}"
        );
        assert!((in_all - millis(&cpu["processMs"])).abs() < 0.1);
    }
}

#[test]
fn the_collector_s_helpers_are_told_from_the_compilers() {
    let script = "const kept = []; for (let i = 0; i < 3e6; i++) kept[i % 1e6] = { i, a: [i] };
        for (let n = 0; n < 40; n++) { const f = new Function('x', `let s = ${n}; ${'s = (s * 31 + x) % 1009;'.repeat(150)} return s`);
        for (let i = 0; i < 2e4; i++) f(i); }";
    let project = Project::any();
    succeed(&mut project.run(&["--light"], &["node", "-e", script]));
    let kinds = &project.report(&[RECORDING])["cpu"]["kinds"];
    let of =
        |kind| rows(kinds).iter().find(|it| it["kind"] == kind).map_or(0.0, |it| millis(&it["ms"]));
    assert!(
        of("collector").min(of("compilers")) > of("other-threads") + of("thread-pool"),
        "{kinds:#}"
    );
}

#[test]
fn each_thread_has_its_name_and_workers_in_turn_do_not_overlap() {
    let script = "const { Worker, isMainThread } = require('node:worker_threads');
        const start = (name) => require('node:events').once(new Worker(__filename, { name }), 'exit');
        if (isMainThread) start('first').then(() => start('second')).then(() => start());";
    for (major, mode) in [(18, "--light"), (24, "--rate=1000")] {
        let project = Project::new(test_support::Node::version(major));
        project.write("main.js", script);
        succeed(&mut project.run(&[mode], &["node", "main.js"]));
        let report = project.report(&[RECORDING]);
        let threads = rows(&report["isolates"]);
        let names: Vec<_> = threads
            .iter()
            .map(|it| it["name"].as_str().unwrap().rsplit('/').next().unwrap())
            .collect();
        assert_eq!(names, ["main.js", "first", "second", "main.js"]);
        let end = |it: &Value| millis(&it["startMs"]) + millis(&it["durationMs"]);
        assert!(
            threads[1..].is_sorted_by(|a, b| end(a) <= millis(&b["startMs"]) + 2.0),
            "{threads:#?}"
        );
        assert!(
            threads.iter().all(|it| end(it) <= millis(&report["wallMs"]) + 2.0),
            "{threads:#?}"
        );
    }
}
