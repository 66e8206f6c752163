//! The JSON report, the annotated source, JSDoc and declarations.

use std::fs;

use jitscope::event::{Script, ScriptId};
use jitscope::type_profile::{FunctionProfile, Role, Site, TypeCollector};
use serde_json::json;
use test_support::{npm_file, workspace};

use super::*;

fn shop_source() -> String {
    fs::read_to_string(program("types/shop.js")).unwrap()
}

fn recorded_shop(source: &str) -> Project {
    let project = Project::any();
    project.write("shop.js", source);
    project.with_probes(&[], &["shop.js", "seven"]);
    project
}

/// What TypeScript finds wrong in these files.
fn tsc(project: &Project, args: &[&str]) -> String {
    let mut tsc = project.command("node");
    tsc.arg(npm_file("typescript/lib/tsc.js")).args(["--noEmit", "--strict", "--lib", "es2022"]);
    let output =
        tsc.args(["--module", "node16", "--skipDefaultLibCheck"]).args(args).output().unwrap();
    assert_eq!(output.status.success(), output.stdout.is_empty(), "{}", text(&output.stderr));
    text(&output.stdout).into()
}

fn apply_jsdoc(project: &Project) {
    project.show(&["types", "--jsdoc", "-o", "types.patch", RECORDING]);
    succeed(project.command("git").args(["apply", "types.patch"]));
}

#[test]
fn json_has_counts_structure_rest_parameters_and_resolved_values() {
    let project = recorded_shop(&shop_source());
    let report = project.report(&[RECORDING]);
    let total = function(&report, "total");
    assert!(in_script(total, "shop.js") && total["line"] == 13);
    let plain = |name| json!([{ "name": name }]);
    let line = json!([
        { "name": "item", "optional": false, "types": [{ "name": "Item", "bases": ["Object"] }] },
        { "name": "count", "optional": true, "types": plain("number") },
    ]);
    let line = json!([{ "name": "Object", "structure": { "sampled": true, "properties": line } }]);
    let lines = json!([{ "name": "Array", "structure": { "sampled": true, "elements": line } }]);
    let order = json!({ "sampled": true, "properties": [
        { "name": "id", "optional": false, "types": plain("number") },
        { "name": "lines", "optional": false, "types": lines },
    ] });
    assert_eq!(
        total["parameters"],
        json!([
            { "name": "order", "rest": false, "mixed": false,
              "types": [{ "name": "Object", "count": 1000, "structure": order }] },
            { "name": "discounts", "rest": true, "mixed": true,
              "types": [{ "name": "number", "count": 1000 }, { "name": "string", "count": 1000 }] },
        ])
    );
    assert_eq!(total["returns"], json!([{ "name": "number", "count": 1000 }]));
    let fetch = function(&report, "fetchItem");
    assert_eq!(
        [counted(&fetch["returns"]), counted(&fetch["resolves"])],
        ["Promise 2", "Item 1, null 1"]
    );

    for section in ["findings", "functions", "ics", "deopts"] {
        assert_eq!(report[section], json!([]));
    }
    assert!(has_note(&report, "Probes change inline caches and timing"));
    assert!(project.show(&["ics", RECORDING]).starts_with("Probes change"));
}

#[test]
fn the_source_is_annotated_and_recordings_merge() {
    let project = recorded_shop(&shop_source());
    succeed(&mut project.jitscope(&["run", "--types", "-o", "second", "--", "node", "shop.js"]));
    assert_eq!(
        project.show(&["types", "--mixed", RECORDING, "second"]),
        "shop.js
    13 │ function total(order, ...discounts) {
       │   order: Object {id: number, lines: [{item: Item, count?: number}]} ×2,000
       │   ...discounts: mixed number ×2,000 | string ×2,000
       │   returns number ×2,000
    17 │ function label(id) {
       │   id: mixed number ×2 | string ×1
       │   returns string ×3

Names and counts are exact. What {objects} and [arrays] hold is sampled.
"
    );
    let whole = project.show(&["types", "--full", RECORDING]);
    assert!(whole.contains("    18 │   return `#${id}`;\n    19 │ }\n"), "{whole}");
    let summary = project.show(&["report", RECORDING]);
    assert!(summary.contains("2 parameters of mixed type") && summary.contains("label(id)"));
}

#[test]
fn types_beside_another_recording_leave_its_times_alone() {
    let project = recorded_shop(&shop_source());
    succeed(&mut project.jitscope(&["run", "--light", "-o", "timed", "--", "node", "shop.js"]));
    let (alone, both) = (project.report(&["timed"]), project.report(&["timed", RECORDING]));
    assert!(alone["cpu"]["processMs"].is_number() && both["types"] != alone["types"]);
    assert_eq!([&both["cpu"], &both["wallMs"]], [&alone["cpu"], &alone["wallMs"]]);
    assert_eq!(project.report(&[RECORDING])["cpu"]["kinds"], json!([]));
}

#[test]
fn tsc_takes_the_jsdoc_and_the_declarations_and_finds_misuse_by_them() {
    let project = recorded_shop(&shop_source());
    project.show(&["types", "--dts", "-o", "declared.d.ts", RECORDING]);
    apply_jsdoc(&project);
    for (user, module) in [("a.ts", "declared"), ("b.ts", "shop")] {
        let uses = format!(
            "import {{ Item, fetchItem, label, total }} from './{module}';
             const sum: number = total({{ id: 1, lines: [{{ item: new Item('a', 1) }}] }}, 'coupon');
             fetchItem(label(sum)).then((item) => item?.times());
             label(true);"
        );
        project.write(user, uses);
    }
    let errors = tsc(&project, &["--allowJs", "a.ts", "b.ts"]);
    let places: Vec<_> = errors.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(places, ["a.ts(4", "b.ts(4"], "{errors}");

    let again = succeed(&mut project.jitscope(&["types", "--jsdoc", RECORDING]));
    assert!(again.stdout.is_empty() && text(&again.stderr).contains("not the text that ran"));
}

#[test]
fn tsc_takes_the_declarations_of_a_large_package() {
    let project = Project::any();
    let modules = workspace().join("node_modules");
    let command = [&*program("types/packages.js"), "eslint", modules.to_str().unwrap()];
    project.with_probes(&["--include", "**"], &command);
    project.show(&["types", "--dts", "-o", "all.d.ts", RECORDING]);
    assert!(fs::read_to_string(project.path("all.d.ts")).unwrap().lines().count() > 2000);
    assert_eq!(tsc(&project, &["all.d.ts"]), "");
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let results = |source: &str| {
        let project = recorded_shop(source);
        let shown = [&["--full"], &["--dts"]].map(|it| project.show(&["types", it[0], RECORDING]));
        apply_jsdoc(&project);
        (shown, fs::read_to_string(project.path("shop.js")).unwrap())
    };
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (shown, patched) = results(&shop_source());
    assert_eq!(results(&as_on_windows(&shop_source())), (shown, as_on_windows(&patched)));
}

#[test]
fn names_from_the_program_stay_text() {
    let project = Project::any();
    project.write(
        "odd.js",
        r#"const odd = '*/ throw 1; /*\n"\x1b[31m\ud800';
           function pass(value) { return value; }
           pass({ [odd]: 1 });
           pass({ [Symbol.toStringTag]: odd });
           console.log('done');"#,
    );
    project.with_probes(&[], &["odd.js"]);
    let shown = succeed(project.jitscope(&["types", RECORDING]).env("CLICOLOR_FORCE", "1")).stdout;
    assert!(text(&shown).contains(r"\u{1b}[31m") && !text(&shown).contains("\x1b[31m\u{fffd}"));
    project.show(&["types", "--dts", "-o", "odd.d.ts", RECORDING]);
    assert_eq!(tsc(&project, &["odd.d.ts"]), "");
    apply_jsdoc(&project);
    assert_eq!(project.without_probes(&["odd.js"]), "done\n");
}

#[test]
fn a_profile_from_another_vm_is_shown() {
    let collector = TypeCollector::new();
    let script = collector.add_script(Script::new(ScriptId(1), "area.toy", "fn area(shape) {}"));
    let area = script.add_function(FunctionProfile::new("area").at(1, 1));
    collector.start();
    area.add_site(Site::new(Role::Parameter, 8).named("shape")).record(|| "Circle");
    let project = Project::any();
    project.write("toy/jitscope.json", r#"{"format": 1}"#);
    project.write("toy/types.json", json!(collector.take().unwrap()).to_string());
    let shown = project.show(&["types", "toy"]);
    assert!(shown.contains("fn area(shape) {}\n       │   shape: Circle ×1\n"), "{shown}");
}

#[test]
fn input_without_types_is_refused_with_the_cause() {
    let project = recorded_shop(&shop_source());
    let refusal = project.refusal(&["types", "--dts", "--script", "other", RECORDING]);
    assert!(refusal.contains("--script matches no file"), "{refusal}");
    let refusal = project.refusal(&["types", "--json", "-o", "recording/types.json", RECORDING]);
    assert!(refusal.contains("would be overwritten"), "{refusal}");
    let refusal = project.refusal(&["export", "--format", "perfetto", "-o", "out", RECORDING]);
    assert!(refusal.contains("holds only types"), "{refusal}");
    project.write("recording/types.json", "{\"scripts\": [");
    assert!(project.refusal(&["types", RECORDING]).contains("types.json"));
    fs::remove_file(project.path("recording/types.json")).unwrap();
    assert!(project.refusal(&["types", RECORDING]).contains("jitscope run --types"));
}
