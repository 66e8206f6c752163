//! Programs that would flood V8's log.

use serde_json::json;

use crate::support::*;

#[test]
fn a_storm_of_shapes_and_misses_is_turned_off() {
    let script = "
        function read(o) { return o.x; }
        for (let i = 0; i < 300_000; i++) read(Object.setPrototypeOf({ x: i }, {}));";
    for project in Project::each() {
        let report = project.record(&["node", "-e", script]);
        assert!(
            has_note(&report, "stopped logging shapes")
                && has_note(&report, "stopped logging misses"),
            "{}",
            report["notes"]
        );
        let top = row_with(&report["findings"], "storm", "shapes");
        assert!(
            [2, 3].contains(&number(&top["line"]))
                && top["explanation"].as_str().unwrap().contains("This is a storm"),
            "{top:#}"
        );
        let site = rows(&report["ics"])
            .iter()
            .find(|site| site["key"] == "x" && site["function"] == "read")
            .unwrap();
        assert!(site["state"] == "megamorphic" && number(&site["misses"]) < 150_000, "{site}");
        assert_eq!(json!([report["gaps"], report["records"]["skipped"]]), json!([[], {}]));
    }
}

#[test]
fn after_a_storm_of_code_the_process_goes_on_as_under_light() {
    let script = "
        for (let i = 0; i < 15_000; i++) new Function('a', `return a + ${i}`)(1);
        function afterwards() { for (const end = Date.now() + 100; Date.now() < end; ); }
        afterwards();
        new worker_threads.Worker(`(${afterwards})()`, { eval: true });";
    for major in [18, 22, 26] {
        let project = Project::new(test_support::Node::version(major));
        let report = project.record(&["node", "-e", script]);
        assert!(has_note(&report, "compiled new code without end"), "{}", report["notes"]);
        let top = row_with(&report["findings"], "storm", "code");
        assert_eq!(json!([top["diagnosis"], top["line"]]), json!(["eval", 2]));
        let (ticks, late) = (&report["ticks"], rows(&report["functions"]).iter());
        assert!(number(&ticks["unresolved"]) * 50 < number(&ticks["total"]), "{ticks}");
        assert_eq!(late.filter(|it| it["name"] == "afterwards").count(), 2);
        assert_eq!(json!([report["gaps"], report["records"]["skipped"]]), json!([[], {}]));
    }
}

#[test]
fn a_warm_up_that_would_fill_the_recording_is_left_out_and_misses_come_back_after_the_delay() {
    let script = "
        const many = (key) => Array.from({ length: 90 }, (_, n) => ({ ['k' + n]: 1, [key]: 2 }));
        setTimeout(() => many('early').forEach((o) => o.early), 100);
        setTimeout(() => many('late').forEach((o) => o.late), 2300);";
    let project = Project::any();
    // A quarter of this is less than Node's own start logs.
    succeed(&mut project.run(&["--delay", "2s", "--max-size", "8MB"], &["node", "-e", script]));
    let report = project.report(&[RECORDING, "--from", "0"]);
    assert!(has_note(&report, "before --delay was over"), "{}", report["notes"]);
    assert!(number(&row_with(&report["ics"], "key", "late")["misses"]) > 0);
    assert!(rows(&report["ics"]).iter().all(|it| it["key"] != "early"));
    assert!(rows(&report["findings"]).iter().all(|it| it["storm"].is_null()));
}
