//! Where Node is wrong, the answer is right.

use serde_json::{Value, json};

use crate::support::{Project, rows, succeed, text};

fn report_on(project: &Project, log: &str, options: &[&str]) -> String {
    project.write("v8.log", log);
    project.show(&[&["prof-process"], options].concat())
}

fn assert_row(report: &str, name: &str) {
    assert!(report.contains(&format!("      1  100.0%  100.0%  {name}\n")), "{name}: {report}");
}

#[test]
fn symbols_are_found_in_a_large_program_without_pie_and_in_its_second_range() {
    let project = Project::any();
    // Their names alone are more than the 1 MiB that Node reads.
    let padding = "x".repeat(1000);
    let functions = (0..1100).map(|n| format!("void f{n}{padding}(void) {{}}\n"));
    project.write("big.c", functions.collect::<String>() + "int main(void) { return 0; }\n");
    succeed(project.command("cc").args(["-no-pie", "-o", "big", "big.c"]));
    let symbols = succeed(project.command("nm").arg("big")).stdout;
    let address = |name| {
        let line = text(&symbols).lines().find(|line| line.ends_with(name)).unwrap();
        u64::from_str_radix(&line[..16], 16).unwrap()
    };
    let (main, end) = (address(" main"), (address(" _fini") + 4).next_multiple_of(4096));
    let log = |path: &str| {
        format!(
            "shared-library,{path},0x400000,0x401000,0\nshared-library,{path},0x400000,{end:#x},0\n\
             tick,{main:#x},1,0,0x0,0\n"
        )
    };
    assert_row(&report_on(&project, &log("big"), &[]), "main");
    let called = report_on(&project, &log("big").replace("0x0,0\n", "0x0,0,0x10\n"), &[]);
    assert!(called.contains("cpp   total   name\n      1  100.0%  100.0%  main\n"), "{called}");
    assert_row(&report_on(&project, &log("/elsewhere/big"), &["--target=./"]), "main");
    assert_row(&report_on(&project, &log("/a.apk"), &["--apk-embedded-library=big"]), "main");
    let all = report_on(&project, &log("big"), &["--serialize-vm-symbols"]);
    let all: Value = serde_json::from_str(&all).unwrap();
    assert!(rows(&all).len() > 1100);
    assert!(rows(&all).iter().any(|symbol| symbol[0] == "main" && symbol[1] == main));
}

#[test]
fn builtins_inside_a_library_have_their_logged_names() {
    let log = "shared-library,[node],0x1000,0x9000,0\n\
        code-creation,Builtin,2,1,0x2000,64,LoadIC\n\
        code-creation,BytecodeHandler,0,1,0x3000,64,Add\n\
        code-creation,JS,10,2,0x20000,64,f a.js:1:1,0x50000,~\n\
        tick,0x3004,3,0,0x0,0,0x2004,0x20004\n";
    let project = Project::any();
    assert_row(&report_on(&project, log, &[]), "Builtin: LoadIC");
    assert_row(&report_on(&project, log, &["--separate-ic"]), "Builtin: LoadIC");
    assert_row(&report_on(&project, log, &["--separate-ic=false"]), "JS: ~f a.js:1:1");
    assert_row(&report_on(&project, log, &["--separate-bytecodes"]), "BytecodeHandler: Add");
}

#[test]
fn commas_new_markers_empty_lines_and_crlf_lose_no_code() {
    let log = "v8-version,99,0,0,0,0\r\n\r\n\
        code-creation,JS,13,2,0x20000,64,a,b a.js:1:1,0x50000,o*'\r\ntick,0x20004,3,0,0x0,0\r\n";
    let project = Project::any();
    assert_row(&report_on(&project, log, &[]), "JS: *a,b a.js:1:1");
    assert_row(&report_on(&project, &log.replace("o*'", "%"), &[]), "JS: a,b a.js:1:1");
    let all: Value = serde_json::from_str(&report_on(&project, log, &["--preprocess"])).unwrap();
    assert_eq!(all["ticks"], json!([{"tm": 3, "vm": 0, "s": [0, 4]}]));
}

#[test]
fn a_source_map_gives_original_places_in_its_own_script() {
    let project = Project::any();
    project.write("a.js.map", r#"{"version":3,"sources":["a.ts"],"names":[],"mappings":"AAIE"}"#);
    let log =
        "code-creation,JS,10,2,0x20000,64,f /out/a.js:1:1,0x50000,~\ntick,0x20004,3,0,0x0,0\n";
    let options = ["--source-map=a.js.map"];
    assert_row(&report_on(&project, log, &options), "a.ts:5:3 -> JS: ~f /out/a.js:1:1");
    let other = log.replace("a.js", "data.js");
    assert_row(&report_on(&project, &other, &options), "JS: ~f /out/data.js:1:1");
}
