//! A program does the same with probes as without.

use test_support::{Node, workspace};

use super::*;

#[test]
fn no_construct_behaves_differently() {
    let file = program("types/behaviour.js");
    for project in Project::each() {
        assert_eq!(project.with_probes(&[], &[&file]), project.without_probes(&[&file]));
        let report = project.report(&[RECORDING]);
        assert_eq!(number(&function(&report, "pass")["calls"]), 30);
        assert_eq!(rows(&report["notes"]).len(), 1, "{}", report["notes"]);
    }
}

#[test]
fn real_packages_give_the_same_results() {
    let (file, modules) = (program("types/packages.js"), workspace().join("node_modules"));
    for (package, major, least_functions) in
        [("acorn", 18, 150), ("rxjs", 20, 150), ("eslint", 22, 2000), ("typescript", 26, 2000)]
    {
        let project = Project::new(Node::version(major));
        let command = [&*file, package, modules.to_str().unwrap()];
        let digest = project.with_probes(&["--include", "**"], &command);
        assert_eq!(digest, project.without_probes(&command), "{package}");
        let report = project.report(&[RECORDING]);
        assert!(functions(&report).len() > least_functions, "{}", functions(&report).len());
        assert_eq!(rows(&report["notes"]).len(), 1, "{}", report["notes"]);
    }
}

#[test]
fn counts_are_exact_while_code_is_optimised_and_shapes_die() {
    let source = "
        function pass(value) { return value; }
        class Kept {}
        for (let round = 0; round < 20; round++) {
            const Passing = round % 2 ? class Odd {} : class Even {};
            const values = [1, 0.5, 'text', true, null, undefined, 1n, new Kept(), new Passing()];
            for (let i = 0; i < 9e4; i++) pass(values[i % 9]);
            gc();
        }";
    for project in Project::each() {
        project.write("hot.js", source);
        let report = project.types_of(&[], &["--expose-gc", "hot.js"]);
        let mut seen: Vec<_> =
            first_parameter(&report, "pass").split(", ").map(String::from).collect();
        seen.sort();
        assert_eq!(
            seen.join(", "),
            "Even 100000, Kept 200000, Odd 100000, bigint 200000, boolean 200000, null 200000, \
             number 400000, string 200000, undefined 200000"
        );
    }
}

#[test]
fn approximate_counts_are_marked_where_they_are_too_low_and_a_late_type_is_still_found() {
    let project = Project::any();
    project.write(
        "hot.js",
        "function hot(value) {}
         function cold(value) {}
         class Early {}
         class Late {}
         for (let i = 0; i < 1e6; i++) hot(i > 9e5 && i % 8 === 3 ? new Late() : new Early());
         for (let i = 0; i < 9000; i++) cold(new Early());",
    );
    let report = project.types_of(&["--approximate"], &["hot.js"]);
    let seen = &function(&report, "hot")["parameters"][0]["types"];
    let count = |name| number(&row_with(seen, "name", name)["count"]);
    assert!((10_000..100_000).contains(&count("Early")) && count("Late") <= 12_500, "{seen}");
    assert_eq!(function(&report, "hot")["lowerBounds"], true);
    assert_eq!(first_parameter(&report, "cold"), "Early 9000");
    assert!(function(&report, "cold").get("lowerBounds").is_none());
    let shown = project.show(&["types", RECORDING]);
    assert!(
        ["Early ≥", "Early ×9,000", "only some"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
}

#[test]
fn endless_variety_fills_no_more_room() {
    let project = Project::any();
    project.write(
        "endless.js",
        "function pass(value) {}
         for (let i = 0; i < process.argv[2]; i++) {
             pass({ ['key' + i]: i });
             pass({ [Symbol.toStringTag]: 'Tag' + i });
             delete require.cache[require.resolve('./reloaded.js')];
             if (i % 100 === 0) require('./reloaded.js');
         }
         const fs = require('fs'), folder = process.env.JITSCOPE_SESSION + '/types/';
         console.log(fs.readdirSync(folder).map((name) => fs.statSync(folder + name).size));",
    );
    project.write("reloaded.js", "(function reloaded(a) {})(1);");
    let sizes = ["2000", "20000"].map(|count| project.with_probes(&[], &["endless.js", count]));
    assert_eq!(sizes[0], sizes[1]);
    let report = project.report(&[RECORDING]);
    let types = rows(&function(&report, "pass")["parameters"][0]["types"]);
    assert!(types.len() <= 256);
    assert_eq!(sum(types, "count"), 40_000);
    assert_eq!(first_parameter(&report, "reloaded"), "number 200");
}
