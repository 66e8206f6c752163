//! `startup`: the tree of imports, for CommonJS and ES modules.

use serde_json::{Value, json};

use crate::support::*;

const PARTS: usize = 100;

/// An index of many parts, and a package that is slow to run. Each has both kinds of module.
fn write_packages(project: &Project) {
    let body = "if (x === 1) return [x].map((y) => y + x);\n".repeat(400);
    let exports = r#"{"exports": {".": {"import": "./index.mjs", "require": "./index.cjs"}}}"#;
    let (mut es, mut common) = (String::new(), String::new());
    for n in 0..PARTS {
        project.write(
            &format!("node_modules/parts/part{n}.mjs"),
            format!("export function part{n}(x) {{{body}}}"),
        );
        project.write(
            &format!("node_modules/parts/part{n}.cjs"),
            format!("module.exports = (x) => {{{body}}}"),
        );
        es += &format!("export {{ part{n} }} from './part{n}.mjs';\n");
        common += &format!("exports.part{n} = require('./part{n}.cjs');\n");
    }
    project.write("node_modules/parts/package.json", exports);
    project.write("node_modules/parts/index.mjs", es);
    project.write("node_modules/parts/index.cjs", common);
    let work =
        format!("require({:?})((n) => [...Array(50).keys(), n].join(), 80);", program("work.js"));
    project.write("node_modules/@slow/start/index.js", "require('./inner.js');");
    project.write("node_modules/@slow/start/inner.js", work);
}

fn module<'r>(report: &'r Value, file: &str) -> &'r Value {
    let found = rows(&report["modules"]).iter().find(|it| in_script(it, file));
    found.unwrap_or_else(|| panic!("no {file} in {:#}", report["modules"]))
}

#[test]
fn each_module_has_its_importer_and_times_and_an_index_is_a_finding_at_its_import() {
    for project in Project::each() {
        write_packages(&project);
        project.write(
            "main.mjs",
            "import '@slow/start';\nimport { part7 } from 'parts';\nawait import('./late.mjs');",
        );
        project.write(
            "main.cjs",
            "require('@slow/start');\nconst { part7 } = require('parts');\nrequire('./late.cjs');",
        );
        for (kind, mode) in [("mjs", "--light"), ("cjs", "--light"), ("mjs", "--rate=1000")] {
            if mode != "--light" && project.node.major != 22 {
                continue;
            }
            let main = format!("main.{kind}");
            project.write(&format!("late.{kind}"), "");
            succeed(&mut project.run(&[mode], &["node", &main]));
            let report = project.report(&[RECORDING]);
            for (file, importer, line) in [
                ("start/index.js", &*main, 1),
                ("start/inner.js", "start/index.js", 1),
                (&format!("parts/index.{kind}"), &main, 2),
                (&format!("parts/part9.{kind}"), &format!("parts/index.{kind}"), 10),
                (&format!("late.{kind}"), &main, 3),
            ] {
                let at = &module(&report, file)["importedAt"];
                assert!(in_script(at, importer) && at["line"] == line, "{file} of {main}: {at}");
            }
            let (slow, inner) =
                (module(&report, "start/index.js"), module(&report, "start/inner.js"));
            assert!(millis(&inner["runMs"]) > 60.0, "{inner:#}");
            assert!(
                millis(&slow["totalMs"]) >= millis(&inner["totalMs"])
                    && millis(&slow["selfMs"]) < 50.0
            );
            let parts = row_with(&report["modulePackages"], "name", "parts");
            assert!(
                parts["modules"] == PARTS + 1
                    && millis(&parts["compileMs"]) > millis(&parts["runMs"]),
                "{parts}"
            );

            let finding = row_with(&report["findings"], "diagnosis", "barrel-import");
            assert_eq!(
                json!([finding["kind"], finding["line"], in_script(finding, &main)]),
                json!(["load", 2, true])
            );
            assert_eq!(sum(rows(&report["causes"]), "ticks"), number(&report["ticks"]["total"]));
            assert_eq!(report["stalls"], json!([]));
        }
        let shown = project.show(&["startup", RECORDING]);
        assert!(
            shown.contains("101 modules of parts for part7")
                && shown.contains("@slow/start/inner.js"),
            "{shown}"
        );
    }
}

#[test]
fn a_program_that_only_requires_typescript_spends_its_time_on_that_line() {
    let project = Project::any();
    let typescript = concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules/typescript");
    project.write("main.js", format!("\nrequire({typescript:?});"));
    succeed(&mut project.run(&["--light"], &["node", "main.js"]));
    let top = &project.report(&[RECORDING])["findings"][0];
    assert_eq!(
        json!([top["kind"], top["line"], in_script(top, "main.js")]),
        json!(["load", 2, true])
    );
    assert!(
        top["share"].as_f64().unwrap() > 0.6
            && top["title"].as_str().unwrap().contains("typescript"),
        "{top:#}"
    );
}
