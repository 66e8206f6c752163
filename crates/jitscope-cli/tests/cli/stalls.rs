//! `stalls`: the long turns of an event loop, and the routes of Express and Fastify under load.

use std::fs;

use serde_json::{Value, json};
use test_support::Node;

use crate::support::*;

const SERVER: &str = "routes.js";

fn serve(project: &Project, framework: &str, options: &[&str]) -> Value {
    let output = succeed(&mut project.run(options, &["node", &program(SERVER), framework]));
    assert!(text(&output.stderr).contains("Longest stall"), "{}", text(&output.stderr));
    project.report(&[RECORDING])
}

/// The requests that the stalls in `spin` are put down to, in the order of time.
fn spinning(report: &Value) -> Vec<&Value> {
    let mut stalls: Vec<_> =
        rows(&report["stalls"]).iter().filter(|it| it["function"] == "spin").collect();
    stalls.sort_by(|a, b| millis(&a["startMs"]).total_cmp(&millis(&b["startMs"])));
    stalls.into_iter().map(|stall| &stall["request"]).collect()
}

#[test]
fn each_stall_has_its_line_and_request_and_each_route_its_times() {
    for (project, framework) in Project::each().zip(["express", "fastify"].into_iter().cycle()) {
        let report = serve(&project, framework, &["--light"]);
        let (stalls, routes) = (&report["stalls"], &report["routes"]);
        let first = row_with(stalls, "request", "POST /sign-in");
        assert_eq!(
            json!([
                first["function"],
                first["line"],
                first["stack"].to_string().contains("signIn")
            ]),
            json!(["signIn", marked_line(SERVER, "first step"), true])
        );
        assert!(first["title"].as_str().unwrap().contains("scryptSync"), "{first:#}");
        // A step between two awaits is nobody's.
        assert_eq!(spinning(&report), [&json!("GET /report"), &Value::Null], "{stalls:#}");
        assert!(
            rows(stalls).is_sorted_by(|a, b| millis(&a["durationMs"]) >= millis(&b["durationMs"]))
        );

        let (fast, awaiting) =
            (row_with(routes, "route", "GET /users/:id"), row_with(routes, "route", "GET /await"));
        let slow = &fast["slow"];
        assert!(
            number(&fast["count"]) > 10 && millis(&fast["p50Ms"]) < millis(&fast["maxMs"]) / 2.0,
            "{fast:#}"
        );
        assert!(millis(&slow["behindOthersMs"]) > 50.0 + millis(&slow["awaitingMs"]), "{fast:#}");
        assert!(
            millis(&awaiting["p50Ms"]) >= 55.0 && millis(&awaiting["cpuMs"]) < 50.0,
            "{awaiting:#}"
        );
        let own = &row_with(routes, "route", "GET /report")["slow"]["ownMs"];
        assert!(millis(own) >= 100.0, "{routes:#}");
        assert!(rows(&report["turns"]).iter().map(|it| number(&it["count"])).sum::<u64>() > 50);
        for log in project.recorded(".log") {
            let log = fs::read_to_string(log).unwrap();
            assert!(
                !log.lines().any(|it| it.starts_with("jitscope-request") && it.contains("secret"))
            );
        }
    }
}

#[test]
fn async_hooks_tie_a_step_between_two_awaits_to_its_request() {
    for (major, framework, mode) in [(20, "express", "--light"), (26, "fastify", "--rate=1000")] {
        let project = Project::new(Node::version(major));
        let report = serve(&project, framework, &[mode, "--follow-requests"]);
        assert_eq!(spinning(&report), ["GET /report", "GET /import"], "{:#}", report["stalls"]);
        let shown = project.show(&["stalls", RECORDING]);
        assert!(
            ["POST /sign-in", "Stack: signIn", "under 1 ms", "p99"]
                .iter()
                .all(|it| shown.contains(it)),
            "{shown}"
        );
        assert!(
            project
                .show(&["stalls", RECORDING, "--min", "1min"])
                .contains("No turn of the event loop took")
        );
        let mut tests = project.command("node");
        project.show(&["report", RECORDING, "--html", "page.html"]);
        project.show(&["report", RECORDING, "--html", "shared.html", "--no-source"]);
        if major == 26 {
            succeed(tests.arg(browser_script("server.test.mjs")).env("JITSCOPE", JITSCOPE));
        }
    }
}

#[test]
fn loading_is_no_stall_but_a_first_timer_is_and_so_is_a_turn_that_never_ends() {
    let spin = "function spin(ms) { for (const start = process.cpuUsage(); process.cpuUsage(start).user < ms * 1e3; ) for (let i = 0; i < 1e5; i++); }";
    // The timer is due by the time the module has run, so some Nodes run both in one turn.
    let main = format!(
        "{spin}\nsetTimeout(function first() {{ spin(80); setTimeout(last, 300); }});\nspin(80);
         function last() {{ spin(150); process.kill(process.pid, 'SIGKILL'); }}"
    );
    for project in [18, 26].map(|major| Project::new(Node::version(major))) {
        project.write("slow.mjs", format!("{spin}\nspin(80);"));
        project.write("main.mjs", format!("import './slow.mjs';\n{main}"));
        project.write("main.cjs", &main);
        for file in ["main.mjs", "main.cjs"] {
            project.run(&["--light"], &["node", file]).output().unwrap();
            let report = project.report(&[RECORDING]);
            let stalls = rows(&report["stalls"]).iter().filter(|it| it["function"] == "spin");
            let caller = |stall: &Value| {
                let names = rows(&stall["stack"])
                    .iter()
                    .map(|it| it["function"].as_str().unwrap().to_owned());
                names.skip_while(|name| name != "spin").nth(1).unwrap()
            };
            let mut callers: Vec<_> = stalls.map(caller).collect();
            callers.sort();
            assert_eq!(callers, ["first", "last"], "{file}");
        }
    }
}

#[test]
fn sampling_leaves_an_idle_loop_idle_in_the_program_s_own_eyes() {
    let script = "setTimeout(() => { const before = performance.eventLoopUtilization();
        setTimeout(() => console.log(performance.eventLoopUtilization(before).utilization), 300); })";
    let project = Project::any();
    let output = succeed(&mut project.run(&["--light"], &["node", "-e", script]));
    let utilization: f64 = text(&output.stdout).trim().parse().unwrap();
    assert!(utilization < 0.3, "{utilization}");
    assert_eq!(project.report(&[RECORDING])["findings"].to_string().matches("\"wait\"").count(), 0);
}
