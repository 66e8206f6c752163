use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use test_support::perf::Profile;
use test_support::process::{run, wrap};
use test_support::trace::query;
use test_support::{Node, gdb, jitscope, report, vtune};

use crate::Program;

fn listening(program: &Program, listeners: &str) -> Command {
    let mut command = program.command(&[]);
    command.env("JITSCOPE_LISTEN", listeners);
    command
}

fn script(name: &str, program: &Program) -> Command {
    let mut node = Command::new(Node::version(24).path);
    node.arg(format!("{}/tests/{name}", env!("CARGO_MANIFEST_DIR"))).current_dir(program.folder());
    node
}

fn named<'r>(rows: &'r Value, field: &str, name: &str) -> &'r Value {
    let found = rows.as_array().unwrap().iter().find(|row| row[field] == name);
    found.unwrap_or_else(|| panic!("no {name} in {rows:#}"))
}

#[test]
fn a_recording_is_explained_in_the_programs_own_language() {
    let program = Program::demo();
    assert_eq!(
        run(&mut program.command(&["--record", "recording"])),
        "#119 54100 2500.0\n#closed nothing\n"
    );
    let log = fs::read_to_string(program.file("recording/v8.log")).unwrap();
    assert!(log.contains("\ncode-move,") && log.contains("\ncode-delete,"));

    let report = report(&program.file("recording"));
    assert_eq!(
        (&report["records"]["skipped"], &report["ticks"]["unresolved"]),
        (&json!({}), &json!(0))
    );
    let finding = &report["findings"][0];
    assert_eq!(finding["title"], "megamorphic load of .price (6 shapes)");
    assert_eq!([&finding["line"], &finding["column"]], [22, 35]);
    assert_eq!(finding["diagnosis"], "property-order");
    let deopt = named(&report["deopts"], "function", "discounted");
    assert_eq!((&deopt["reason"], &deopt["line"]), (&json!("not an integer"), &json!(30)));
    assert_eq!(
        named(&report["types"], "function", "label")["parameters"][0]["types"],
        json!([
            { "name": "int", "count": 120 }, { "name": "text", "count": 1 }, { "name": "nil", "count": 1 }
        ])
    );

    let write_page = ["report", "recording", "--html", "page.html"];
    run(jitscope().args(write_page).current_dir(program.folder()));
    run(&mut script("page.mjs", &program));
}

#[test]
fn a_devtools_client_profiles_and_traces_it() {
    let program = Program::demo();
    run(wrap(&mut script("devtools.mjs", &program), &program.command(&["--inspect=0"])));
    let threads = test_support::trace::devtools_threads(&program.file("devtools-trace.json"));
    let mut entries = threads.iter().flat_map(|thread| &thread.entries);
    assert!(entries.any(|it| it.sampled && it.name == "revenue" && it.line == 17));
}

#[test]
fn perfetto_has_its_spans_and_inline_caches() {
    let program = Program::demo();
    run(&mut program.command(&["--trace", "trace.pftrace"]));
    let [spans, megamorphic] = query(
        &program.file("trace.pftrace"),
        [
            "select distinct name from slice where category glob 'vm.*' order by name",
            "select count(*) > 0 from args where key glob '*.state' and string_value = '(P->N)'",
        ],
    );
    assert_eq!(spans, json!([["collect"], ["optimize"], ["parse"], ["run"]]));
    assert_eq!(megamorphic, json!([[1]]));
}

#[test]
fn perf_has_the_lines_of_its_machine_code() {
    let program = Program::new(
        "fn spin() {\n let i = 0; let x = 1;\n while i < 20000000 {\n x = x * 7 % 1009 * 3 % 1013;\n\
         i = i + 1;\n }\n}\nspin();",
    );
    let profile = Profile::record(program.folder(), &[], &listening(&program, "jitdump")).inject();
    assert_eq!(profile.lines("spin")[0].line, "main.toy:4");
}

#[test]
fn gdb_stops_in_its_machine_code() {
    let program = Program::demo();
    let session = gdb::session(&listening(&program, "gdb"), &["break main.toy:30", "run", "bt"]);
    let frames = &gdb::backtraces(&session)[0];
    assert_eq!(frames[0], "discounted () at main.toy:30");
    assert!(frames.last().unwrap().starts_with("main ()"), "{session}");
}

#[test]
fn vtune_hears_of_loads_and_unloads() {
    let program = Program::demo();
    let (_, sent) = vtune::collect(program.folder(), &mut listening(&program, "vtune"));
    let loads: Vec<_> =
        sent.iter().filter(|it| it.text("name").starts_with("discounted")).collect();
    assert!(loads[0].lines().iter().any(|&(_, line)| line == 30), "{loads:?}");
    let unloaded =
        |it: &vtune::Notification| it.number("event") == 14 && it.text("id") == loads[0].text("id");
    assert!(sent.iter().any(unloaded), "{sent:?}");
}
