//! Places are those of the original files, for code from the real tools.

use std::fs;

use serde_json::{Value, json};
use test_support::{Node, npm_file, tool};

use crate::support::*;

const NATIVES: &str = "--allow-natives-syntax";
const SHAPES: &str = "mapped/shapes.ts";

fn project_with_sources(node: u32) -> Project {
    let project = Project::new(Node::version(node));
    for file in ["main.ts", "shapes.ts"] {
        project
            .write(&format!("src/{file}"), fs::read(program(&format!("mapped/{file}"))).unwrap());
    }
    project.write("package.json", r#"{"type": "module"}"#);
    project
}

fn build(project: &Project, tool: &str, options: &str) {
    succeed(
        project
            .command(npm_file(&format!(".bin/{tool}")))
            .args(options.split(' '))
            .arg("src/main.ts"),
    );
}

fn with_tsc(project: &Project) {
    build(
        project,
        "tsc",
        "--sourceMap --outDir out --rewriteRelativeImportExtensions --module nodenext --target es2022 --noCheck",
    );
}

fn site(report: &Value) -> &Value {
    let is_it =
        |site: &&Value| site["key"] == "size" && site["type"] == "LoadIC" && site["line"].is_u64();
    rows(&report["ics"]).iter().find(is_it).unwrap()
}

fn assert_original(report: &Value) {
    let at = |row: &Value| (in_script(row, "/src/shapes.ts"), number(&row["line"]));
    let marked = |marker| (true, marked_line(SHAPES, marker));
    let site = site(report);
    assert_eq!(
        (at(site), &site["function"], &site["column"]),
        (marked("site"), &json!("weighAll"), &json!(76))
    );
    assert_eq!(at(&site["shapes"][0]["createdAt"]), marked("built"));
    let deopt = rows(&report["deopts"]).iter().find(|it| it["reason"] == "not a Smi").unwrap();
    assert_eq!((at(deopt), &deopt["function"]), (marked("deopt"), &json!("doubleIt")));
    for (name, marker) in [("weighAll", "function"), ("Ledger", "constructor")] {
        let function = rows(&report["functions"]).iter().find(|it| it["name"] == name).unwrap();
        assert_eq!(at(function), marked(marker));
        assert!(
            rows(&function["lines"]).iter().any(|it| it["line"] == marked(marker).1 + 2),
            "{function}"
        );
    }
    assert!(!has_note(report, "source map"), "{}", report["notes"]);
}

#[test]
fn tsc_and_a_recording_that_outlives_its_files() {
    let project = project_with_sources(18);
    with_tsc(&project);
    let report = project.record(&["node", NATIVES, "out/main.js"]);
    assert_original(&report);
    assert!(in_script(site(&project.report(&[RECORDING, "--no-source-maps"])), "/out/shapes.js"));
    ["src", "out"].iter().for_each(|folder| fs::remove_dir_all(project.path(folder)).unwrap());
    assert_eq!(project.report(&[RECORDING]), report);
    assert!(project.show(&["report", RECORDING]).contains("as Sized).size"));
}

#[test]
fn a_minified_bundle_in_every_export_and_from_a_cpuprofile() {
    let project = project_with_sources(22);
    build(&project, "esbuild", "--bundle --minify --sourcemap --outfile=out/min.cjs");
    assert!(!fs::read_to_string(project.path("out/min.cjs")).unwrap().contains("weighAll"));
    assert_original(&project.record(&["node", NATIVES, "out/min.cjs"]));
    for format in ["cpuprofile", "firefox", "speedscope", "folded", "trace-json"] {
        let export = project.show(&["export", "--format", format, "-o", "-", RECORDING]);
        assert!(export.contains("weighAll") && export.contains("src/shapes.ts"), "{format}");
    }
    succeed(project.command("node").args([
        NATIVES,
        "--cpu-prof",
        "--cpu-prof-name=p.cpuprofile",
        "out/min.cjs",
    ]));
    assert!(ticks_under(&project.report(&["p.cpuprofile"]), "weighAll") > 0);
}

#[test]
fn inline_and_indexed_maps() {
    let project = project_with_sources(26);
    build(&project, "esbuild", "--bundle --sourcemap=inline --outfile=inline.cjs");
    assert_original(&project.record(&["node", NATIVES, "inline.cjs"]));

    build(&project, "esbuild", "--bundle --minify --sourcemap=external --outfile=part.cjs");
    let read = |name| fs::read_to_string(project.path(name)).unwrap();
    let section = json!({"offset": {"line": 2, "column": 0}, "map": serde_json::from_str::<Value>(&read("part.cjs.map")).unwrap()});
    project.write(
        "all maps.json",
        format!("\u{feff}{}\r\n", json!({"version": 3, "sections": [section]})),
    );
    project.write(
        "all.cjs",
        format!(
            "// two lines\r\n0;\r\n{}//# sourceMappingURL=all%20maps.json\r\n",
            read("part.cjs")
        ),
    );
    assert_original(&project.record(&["node", NATIVES, "all.cjs"]));
}

#[test]
fn tsx_and_nodes_own_type_stripping() {
    let project = project_with_sources(24);
    for runner in [npm_file(".bin/tsx").to_str().unwrap(), "node"] {
        assert_original(&project.record(&[runner, NATIVES, "src/main.ts"]));
        let findings = project.show(&["report", RECORDING, "--view", "findings"]);
        assert!(findings.contains("as Sized).size"), "{runner}");
    }
}

#[test]
fn deno_runs_typescript() {
    let project = project_with_sources(24);
    let deno = tool("deno/bin/deno");
    let mut run = project.run(
        &[],
        &[deno.to_str().unwrap(), "run", &format!("--v8-flags={NATIVES}"), "src/main.ts"],
    );
    let output =
        succeed(run.env("DENO_DIR", project.path("cache")).env("DENO_NO_UPDATE_CHECK", "1"));
    assert_eq!(text(&output.stdout).lines().count(), 1);
    let report = project.report(&[RECORDING]);
    assert_original(&report);
    assert!(number(&report["ticks"]["byActivity"]["inlineCaches"]) >= 10, "{}", report["ticks"]);
}

#[test]
fn a_missing_stale_broken_or_remote_map_gives_a_note_and_the_generated_place() {
    let project = project_with_sources(24);
    with_tsc(&project);
    let read = |name| fs::read_to_string(project.path(name)).unwrap();
    let [script, map, source] =
        ["out/shapes.js", "out/shapes.js.map", "src/shapes.ts"].map(|name| (name, read(name)));
    for ((file, content), changed, said) in [
        (&script, script.1.replace("shapes.js.map", "gone.map"), "is missing"),
        (
            &script,
            script.1.replace("shapes.js.map", "https://example.invalid/a.map"),
            "never fetched",
        ),
        (
            &script,
            format!("// one\n// two\n{}", script.1),
            "is stale: it is not of the code that ran",
        ),
        (&source, format!("// one\n// two\n{}", source.1), "shapes.ts has changed since"),
        (&map, map.1[..map.1.len() / 2].into(), "is broken"),
    ] {
        project.write(file, changed);
        let report = project.record(&["node", NATIVES, "out/main.js"]);
        assert!(
            has_note(&report, "The source map of out/shapes.js ") && has_note(&report, said),
            "{}",
            report["notes"]
        );
        assert!(in_script(site(&report), "/out/shapes.js"));
        project.write(file, content);
    }
}

/// The script of the function with this name that has ticks of its own.
fn script_of<'r>(report: &'r Value, name: &str) -> &'r str {
    let mut hot = rows(&report["functions"]).iter().filter(|it| number(&it["selfTicks"]) >= 3);
    let found = hot.find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {:#}", report["functions"]))["script"]
        .as_str()
        .unwrap()
}

#[test]
fn functions_have_the_names_that_they_were_written_with() {
    let project = Project::any();
    project.write("src/main.ts", fs::read(program("mapped/names.ts")).unwrap());
    for minify in ["", " --minify"] {
        build(
            &project,
            "esbuild",
            &format!("--bundle --target=es2016 --sourcemap --outfile=out.cjs{minify}"),
        );
        let report = project.record(&["node", "out.cjs"]);
        for name in ["Store", "loadAll", "sumUp"] {
            assert!(script_of(&report, name).ends_with("/src/main.ts"), "{name}{minify}");
        }
    }

    succeed(&mut project.run(&["--types"], &["node", "out.cjs"]));
    let report = project.report(&[RECORDING]);
    let typed = row_with(&report["types"], "function", "sumUp");
    assert!(in_script(typed, "/src/main.ts"), "{typed}");
    assert_eq!((&typed["line"], &typed["parameters"][0]["name"]), (&json!(16), &json!("rounds")));
    fs::remove_file(project.path("out.cjs.map")).unwrap();
    assert!(project.show(&["types", RECORDING]).contains("function sumUp(rounds: number)"));
    assert!(!project.show(&["types", RECORDING, "--no-source-maps"]).contains("sumUp"));
}

/// One line for each of these functions, which each run for a while.
fn busy_functions(names: &[&str]) -> String {
    let body = "{ let s = 0; for (let i = 0; i < 2e7; i++) s = (s * 31 + i) | 0; return s; }";
    names.iter().map(|name| format!("(function {name}() {body})();\n")).collect()
}

#[test]
fn urls_null_sources_ignore_lists_offsets_and_declared_names() {
    let project = Project::any();
    let map = r#"{"version": 3, "sources": ["src/%C3%A9/o.js", null, "vendor.js"], "ignoreList": [2],
        "sourcesContent": ["'\ud800 \\ud800'", null, ""], "mappings": "AAAA;ACAA;ACAA"}"#;
    project.write("a.map", map);
    project.write(
        "a.js",
        busy_functions(&["encoded", "unsourced", "ignored"]) + "//#sourceMappingURL=a.map",
    );
    project.write(
        "b.map",
        r#"{"version": 3, "sources": ["b.ts"], "sourcesContent": [""], "mappings": "AAMA"}"#,
    );
    let shifted = json!(busy_functions(&["shifted"]) + "//# sourceMappingURL=b.map");
    let declared =
        |name: &str, url: &str| json!(format!("{}//# sourceURL={url}", busy_functions(&[name])));
    let (template, bundled) = (
        declared("template", "views/list.ejs"),
        declared("bundled", "webpack://app/./node_modules/dep/i.js?"),
    );
    project.write(
        "node_modules/plain/index.js",
        busy_functions(&["published"]) + "//# sourceMappingURL=gone.map",
    );
    project.write("main.js", format!(
        "require('./a.js'); require('plain'); new Function({template})(); eval({bundled});\n\
         require('vm').runInThisContext({shifted}, {{ filename: __dirname + '/b.js', lineOffset: 100, columnOffset: 9 }});"
    ));
    let report = project.record(&["node", "main.js"]);
    for (name, script) in [
        ("encoded", "/src/é/o.js"),
        ("unsourced", "/a.js"),
        ("shifted", "/b.ts"),
        ("template", "views/list.ejs"),
    ] {
        assert!(script_of(&report, name).ends_with(script), "{name}");
    }
    assert_eq!(row_with(&report["functions"], "name", "shifted")["line"], 7);
    for package in ["(third party)", "dep"] {
        assert!(number(&row_with(&report["packages"], "name", package)["selfTicks"]) >= 3);
    }
    assert!(!has_note(&report, "source map"), "{}", report["notes"]);
}

/// This runs the module as Vitest 5.1 does, and lays out its cache in the same way.
#[test]
fn the_map_of_a_module_that_vitest_ran_comes_from_its_cache() {
    let project = Project::any();
    let code = format!("\n\n{}\n//# vitestCache=W10=", busy_functions(&["tested"]));
    let map =
        r#"{"version": 3, "sources": ["a.js"], "sourcesContent": [""], "mappings": ";;AAIA"}"#;
    project.write("node_modules/.vitest-cache/0a", format!("{code}\n//# vitestSourceMap={map}"));
    let wrapper = "'use strict';async (__vite_ssr_exports__)=>{{";
    let (wrapped, offset) = (json!(format!("{wrapper}{code}\n}}}}")), wrapper.len());
    let main = format!(
        "vm.runInThisContext({wrapped}, {{ filename: path.resolve('src/a.js'), columnOffset: -{offset} }})()"
    );
    let report = project.record(&["node", "-e", &main]);
    assert_eq!(row_with(&report["functions"], "name", "tested")["line"], 5);
    fs::remove_dir_all(project.path("node_modules")).unwrap();
    assert_eq!(project.report(&[RECORDING]), report);
    assert!(has_note(&project.record(&["node", "-e", &main]), "src/a.js is missing: Vitest"));
}
