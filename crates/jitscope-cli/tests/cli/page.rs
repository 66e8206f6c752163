//! `--html` and `--open`. The page itself is tested in browsers, by the scripts in `tests/browser`.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// 20,000 megamorphic sites in a script of 9 MB, with no ticks, one unknown record, and a cut.
fn long_log() -> String {
    let source = "  const value = object.key + `text`; // more\\n".repeat(200_000);
    let mut log = format!(
        "script-source,1,long.js,{source}\n\
         code-creation,JS,9,1,0x1000,64,long long.js:1:1,0x9000,~\n\
         code-source-info,0x1000,1,0,9000000,,,\nnovelty,1\n"
    );
    for line in (1..200_000).step_by(10) {
        writeln!(log, "LoadIC,0x1010,5,{line},24,P,N,0x0,key,,").unwrap();
    }
    log + "LoadIC,0x10"
}

#[test]
fn every_view_works_in_chromium_and_agrees_with_the_json() {
    let project = Project::any();
    let title = "</title><b id=\"injected\">";
    let command = ["node", "--allow-natives-syntax", &program("page.js"), title];
    succeed(&mut project.run(&["--trace", "v8", "--html", "page.html"], &command));
    project.show(&["report", RECORDING, "--html", "shared.html", "--no-source"]);
    let typed = ["run", "--types", "--html", "types.html", "node", &program("types/shop.js"), "7"];
    succeed(&mut project.jitscope(&typed));
    project.write("long.log", long_log());
    project.show(&["report", "long.log", "--html", "long.html"]);

    run_in_browser(&project, "page.test.mjs");
}

fn run_in_browser(project: &Project, script: &str) {
    let output = project
        .command("node")
        .arg(browser_script(script))
        .env("JITSCOPE", JITSCOPE)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
}

#[test]
fn the_page_leads_to_the_edit_in_chromium_and_firefox() {
    let project = Project::any();
    let options = ["--trace", "node.console", "--html", "page.html"];
    succeed(&mut project.run(&options, &["node", &program("edits/main.js")]));
    project.show(&["report", RECORDING, "--html", "part.html", "--to", "1ms"]);
    run_in_browser(&project, "edits.test.mjs");
}

#[test]
fn open_starts_the_users_browser_on_a_page_in_the_recording() {
    let project = Project::any();
    project.write("browser", "#!/bin/sh\necho \"$1\" > opened.tmp && mv opened.tmp opened\n");
    fs::set_permissions(project.path("browser"), fs::Permissions::from_mode(0o755)).unwrap();
    // The second run must take the page for part of the recording that it replaces.
    for _ in 0..2 {
        succeed(
            project.run(&["--open"], &["node", "-e", "0"]).env("BROWSER", project.path("browser")),
        );
    }
    let wait = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        fs::read_to_string(project.path("opened")).ok()
    };
    let opened = (0..1000).find_map(wait).unwrap();
    assert!(opened.ends_with("/recording/report.html\n"), "{opened}");
    assert!(fs::read_to_string(opened.trim_end()).unwrap().starts_with("<!doctype html>"));
}

#[test]
fn a_page_that_cannot_be_written_or_would_replace_its_input_is_refused() {
    let project = Project::any();
    project.write("v8.log", "tick,0x1,1,0,0x0,0\n");
    assert!(
        project
            .refusal(&["report", "v8.log", "--html", "no/page.html"])
            .contains("cannot write no/page.html")
    );
    assert!(project.refusal(&["report", "v8.log", "--html", "v8.log"]).contains("is an input"));
}
