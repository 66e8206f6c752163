//! Budgets on speed: relative ones, those for stalls and start-up, and `diff --fail-on-regression`.

use serde_json::json;

use crate::support::*;

/// The figures of a made-up run, in milliseconds.
#[derive(Clone, Copy)]
struct Run {
    import: u64,
    stall: u64,
    pool: u64,
    status: u8,
}

const USUAL: Run = Run { import: 100, stall: 100, pool: 1000, status: 0 };

fn write_recording(project: &Project, name: &str, Run { import, stall, pool, status }: Run) {
    let ticks = |from: u64, count, stack: &str| {
        String::from_iter(
            (from..from + count)
                .map(|ms| format!("tick,{}\n", stack.replace('T', &format!("{ms}000")))),
        )
    };
    let log = [
        "jitscope-log,1\njitscope-engine,V8,13.6\njitscope-call-sites\nprofiler,begin,1000
code-creation,JS,13,1,0x1000,256, /app/main.js:1:1,0x90d28,*
code-creation,JS,13,1,0x2000,256,Module._compile node:internal/modules/cjs/loader:1:22,0x925c8,*
code-creation,JS,13,1,0x3000,256, /app/node_modules/big/index.js:1:1,0x935c8,*
code-creation,JS,13,1,0x4000,256,handle /app/main.js:7:14,0x945c8,*
jitscope-module,1000,/app/main.js,0x2004
jitscope-module,2000,/app/node_modules/big/index.js,0x2004,0x1004,0x2004\n",
        &ticks(3, import, "0x3004,T,0,0x0,0,0x2004,0x1004,0x2004"),
        "jitscope-loop,900000,1\n",
        &ticks(1000, stall, "0x4004,T,0,0x0,0"),
        &format!(
            "jitscope-turn,1000000,{stall}000,1\njitscope-cpu,helper,1,{pool}000,9,libuv-worker\n"
        ),
        &format!("jitscope-cpu,process,1,{}000,0,\nprofiler,end\n", import + stall + pool),
    ];
    project.write(&format!("{name}/v8.log"), log.concat());
    let manifest =
        json!({"format": 1, "cwd": "/app", "wallMillis": 2000, "exit": {"code": status}});
    project.write(&format!("{name}/jitscope.json"), manifest.to_string());
}

fn outcome(project: &Project, args: &[&str]) -> (i32, String) {
    let output = project.jitscope(args).output().unwrap();
    (output.status.code().unwrap(), [text(&output.stdout), text(&output.stderr)].concat())
}

#[test]
fn each_budget_fails_on_its_own_regression_and_on_no_other() {
    let project = Project::any();
    write_recording(&project, "before", USUAL);
    project.show(&["check", "before", "--save-baseline", "base.json"]);
    let changes = [
        (Run { pool: 1200, stall: 120, import: 120, ..USUAL }, "", "within noise"),
        (
            Run { pool: 4000, ..USUAL },
            "cpu-time",
            "4.20 s of CPU time, against the baseline's 1.20 s",
        ),
        (
            Run { stall: 400, pool: 700, ..USUAL },
            "longest-stall",
            "main.js:7:14: the longest stall takes 400 ms",
        ),
        (Run { import: 400, pool: 700, ..USUAL }, "start-up", "start-up takes 400 ms"),
    ];
    for (run, broken, words) in changes {
        write_recording(&project, "after", run);
        for (key, absolute) in
            [("cpu-time", "2s"), ("longest-stall", "200ms"), ("start-up", "200ms")]
        {
            for limit in ["+10%", absolute, "+400%"] {
                project
                    .write("jitscope.toml", format!("[budget]\nnew = '100%'\n{key} = '{limit}'"));
                let (status, said) =
                    outcome(&project, &["check", "after", "--baseline", "base.json"]);
                assert_eq!(
                    status,
                    i32::from(key == broken && limit != "+400%"),
                    "{words}, {key} = {limit}: {said}"
                );
                assert!(status == 0 || limit == absolute || said.contains(words), "{said}");
            }
        }
        let (status, said) =
            outcome(&project, &["diff", "base.json", "after", "--fail-on-regression"]);
        assert_eq!(status, i32::from(!broken.is_empty()), "{said}");
        assert_eq!(said.contains("the thread pool"), broken == "cpu-time", "{said}");
        assert_eq!(outcome(&project, &["diff", "base.json", "after"]).0, 0);
    }
}

#[test]
fn another_exit_status_fails_and_a_budget_that_cannot_be_judged_is_refused() {
    let project = Project::any();
    write_recording(&project, "before", USUAL);
    write_recording(&project, "crashed", Run { import: 5, stall: 5, pool: 0, status: 7 });
    let (status, said) = outcome(&project, &["check", "crashed", "--baseline", "before"]);
    assert!(status == 1 && said.contains("ended with status 7, and not with status 0"), "{said}");

    project.write("jitscope.toml", "[budget]\nstart-up = '+5%'");
    assert!(project.refusal(&["check", "before"]).contains("give --baseline"));
    project.write("plain.log", "tick,0x1,1,0,0x0,0\n".repeat(300));
    let refusal = project.refusal(&["check", "before", "--baseline", "plain.log"]);
    assert!(
        refusal.contains("jitscope.toml:2: the baseline does not have this figure"),
        "{refusal}"
    );
}
