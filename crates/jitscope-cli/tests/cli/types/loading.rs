//! Which code gets probes, and what is left of them however the program ends.

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};

use super::*;

fn calling(name: &str) -> String {
    format!("(function {name}(value) {{ return value; }})(1);\n")
}

#[test]
fn modules_typescript_workers_and_children_are_covered() {
    for project in Project::each() {
        let report = project.types_of(&[], &[&program("types/app/main.js")]);
        let mut once = vec!["commonJs", "hoisted", "importedCommonJs"];
        if project.node.major >= 20 {
            once.push("requiredModule");
        }
        if project.node.major >= 22 {
            once.extend(["importedByRequired", "typeScriptCommonJs", "overloaded", "counting"]);
            assert_eq!(first_parameter(&report, "typeScriptModule"), "Object 1");
            let line = &function(&report, "typeScriptModule")["line"];
            assert_eq!(number(line), marked_line("types/app/typed.mts", "arrow"));
        }
        assert_eq!(has_note(&report, "may lack probes"), project.node.major == 20);
        once.iter().for_each(|name| assert_eq!(first_parameter(&report, name), "number 1"));
        assert_eq!(first_parameter(&report, "elsewhere"), "number 3, string 2");
        assert_eq!(first_parameter(&report, "importedElsewhere"), "number 5");
    }
}

#[test]
fn globs_choose_the_files() {
    let project = Project::any();
    project.write("main.js", calling("own") + "require('./a.test.js'); require('package');");
    project.write("a.test.js", calling("test"));
    project.write("node_modules/package/index.js", calling("package"));
    let chosen = |options: &[&str]| functions(&project.types_of(options, &["main.js"])).join(" ");
    assert_eq!(chosen(&[]), "own test");
    assert_eq!(chosen(&["--exclude", "*.test.js"]), "own");
    assert_eq!(chosen(&["--include", "node_modules/package"]), "package");
    assert_eq!(chosen(&["--include", "srk"]), "");
    assert!(has_note(&project.report(&[RECORDING]), "--include srk matches no file"));
    let refused = project.run(&["--types", "--exclude", "{a,b"], &["node"]).output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(text(&refused.stderr).contains("'{a,b' for '--exclude"), "{}", text(&refused.stderr));
}

#[test]
fn a_file_that_cannot_be_parsed_runs_unchanged_and_is_reported() {
    let project = Project::any();
    project.write(
        "main.js",
        "try { require('./bad.js') } catch (error) { console.log(error.message) }",
    );
    project.write("bad.js", "function f(a) {\n  return a +;\n}");
    assert_eq!(project.with_probes(&[], &["main.js"]), project.without_probes(&["main.js"]));
    let note = "bad.js ran without probes: syntax error at line 2, column 13";
    assert!(has_note(&project.report(&[RECORDING]), note));

    project.write("clash.js", calling("$jitscope") + "console.log('ran');");
    assert_eq!(project.with_probes(&[], &["clash.js"]), "ran\n");
    assert!(has_note(&project.report(&[RECORDING]), "clash.js ran without probes"));
}

#[test]
fn a_source_is_rewritten_once_for_each_text() {
    use std::os::unix::fs::MetadataExt;
    let project = Project::any();
    let entries_after_running = |file: &str, source: String| {
        project.write(file, source);
        let mut run = project.run(&["--types"], &["node", file]);
        succeed(run.env("XDG_CACHE_HOME", project.path("cache")));
        let folder = format!("cache/jitscope/{}/rewritten", project.list("cache/jitscope")[0]);
        let inode = |name: &String| project.path(&folder).join(name).metadata().unwrap().ino();
        project.list(&folder).iter().map(inode).collect::<Vec<_>>()
    };
    let first = entries_after_running("a.js", calling("first"));
    assert_eq!(entries_after_running("b.js", calling("first")), first);
    assert!(in_script(function(&project.report(&[RECORDING]), "first"), "b.js"));
    assert_eq!(entries_after_running("b.js", calling("other")).len(), 2);
    assert_eq!(functions(&project.report(&[RECORDING])), ["other"]);
}

#[test]
fn ctrl_c_and_sigkill_lose_nothing() {
    for project in Project::each() {
        project.write(
            "spin.js",
            "function pass(value) {}
             for (let i = 0; i < 500; i++) pass(i % 5 ? i : {});
             require('fs').writeSync(1, 'ready\\n');
             if (process.argv[2]) process.kill(process.pid, 'SIGKILL');
             for (;;);",
        );
        for (signal, words) in
            [(Signal::INT, &["node", "spin.js"][..]), (Signal::KILL, &["node", "spin.js", "kill"])]
        {
            let mut command = project.run(&["--types"], words);
            command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut run = command.spawn().unwrap();
            BufReader::new(run.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
            if signal == Signal::INT {
                kill_process_group(Pid::from_child(&run), signal).unwrap();
            }
            assert_eq!(run.wait().unwrap().signal(), Some(signal.as_raw()));
            let report = project.report(&[RECORDING]);
            assert_eq!(first_parameter(&report, "pass"), "number 400, Object 100");
        }
    }
}

#[test]
fn a_node_that_forbids_addons_still_gives_types() {
    let project = Project::any();
    let report = project.types_of(&[], &["--no-addons", &program("types/shop.js")]);
    assert!(has_note(&report, "The addon cannot be used"));
    assert_eq!(counted(&function(&report, "fetchItem")["resolves"]), "Item 1, null 1");
    assert_eq!(first_parameter(&report, "total"), "Object 1000");
}

#[test]
fn code_that_a_test_runner_loads_through_vm_is_covered() {
    for project in Project::each() {
        project.write(
            "runner.js",
            "const vm = require('vm');
             const source = (name) => `(function ${name}(value) { return value; })(1)`;
             const named = (name) => ({ filename: `${__dirname}/${name}.js` });
             new vm.Script(source('script'), named('a')).runInContext(vm.createContext());
             vm.runInNewContext(source('fresh'), {}, named('b'));
             vm.compileFunction(source('compiled'), [], named('c'))();
             vm.runInThisContext(source('nameless'));",
        );
        let report = project.types_of(&[], &["runner.js"]);
        for name in ["script", "fresh", "compiled"] {
            assert_eq!(first_parameter(&report, name), "number 1");
        }
        assert!(!functions(&report).contains(&"nameless"));
    }
}
