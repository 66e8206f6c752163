//! What `scripts/release` builds does the whole job, with nothing from the checkout.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn assert_records_with_the_addon(project: &Project, jitscope: impl Fn() -> Command) {
    let cache = tempfile::tempdir().unwrap();
    let mut run = jitscope();
    run.args(["run", "--", "node", &program("two-sites.js")]).env("XDG_CACHE_HOME", cache.path());
    succeed(&mut run);
    let report = succeed(jitscope().args(["report", "--json"])).stdout;
    assert_eq!(serde_json::from_slice::<Value>(&report).unwrap()["ics"][0]["precision"], "site");
    fs::remove_dir_all(project.path(".jitscope")).unwrap();
}

#[test]
fn the_archive_and_the_npm_package_work() {
    let project = Project::any();
    let release = test_support::workspace().join("scripts/release");
    succeed(project.command(release).args(["dist", JITSCOPE]));

    let archive = format!("dist/jitscope-{VERSION}-linux-x64.tar.gz");
    succeed(project.command("tar").args(["-xf", &archive, "--strip-components=1"]));
    assert_records_with_the_addon(&project, || project.command(project.path("bin/jitscope")));
    let pages = project.list("share/man/man1");
    assert!(pages.contains(&"jitscope-run.1".into()), "{pages:?}");
    for page in pages {
        let page = format!("share/man/man1/{page}");
        let shown = succeed(project.command("groff").args(["-man", "-Tutf8", "-P-cbou", &page]));
        assert!(text(&shown.stdout).contains("SYNOPSIS"), "{page}");
    }

    project.write("package.json", "{}");
    let tarball = format!("./dist/jitscope-{VERSION}.tgz");
    succeed(project.command("npm").args(["install", "--offline", "--no-audit", &tarball]));
    let npx = || {
        let mut npx = project.command("npx");
        npx.args(["--offline", "jitscope"]);
        npx
    };
    assert_records_with_the_addon(&project, npx);
    let status =
        npx().args(["run", "--", "node", "-e", "process.exit(7)"]).output().unwrap().status;
    assert_eq!(status.code(), Some(7));
}

#[test]
fn bash_completes_commands_and_options() {
    let project = Project::any();
    project.write("completions", project.show(&["completions", "bash"]));
    for (typed, completed) in [("de", "deopts"), ("run --dee", "--deep")] {
        let script = format!(
            "source ./completions; COMP_WORDS=(jitscope {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _jitscope jitscope ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[*]}}"
        );
        let output = succeed(project.command("bash").args(["-c", &script]));
        assert_eq!(text(&output.stdout).trim_end(), completed);
    }
}
