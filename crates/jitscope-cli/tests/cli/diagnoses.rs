//! Each diagnosis appears for its planted program, and goes when the program is fixed as advised.

use serde_json::Value;

use crate::support::*;

fn check(diagnosis: &str, explanation: &[&str]) {
    let name = format!("diagnoses/{diagnosis}.js");
    let is_it =
        |finding: &&Value| finding["diagnosis"] == diagnosis || finding["kind"] == diagnosis;
    assert!(Project::any().show(&["explain", diagnosis]).starts_with(&format!("{diagnosis}  ")));
    for project in Project::each() {
        let record = |variant| project.record(&["node", &program(&name), variant]);
        let planted = record("planted");
        let findings = &planted["findings"];
        let is_planted = |finding: &&Value| match diagnosis {
            "unoptimizable" => finding["script"] == "<anonymous>",
            _ => in_script(finding, &name) && finding["line"] == marked_line(&name, "site"),
        };
        let finding = rows(findings).iter().filter(is_planted).find(is_it);
        let finding = finding.unwrap_or_else(|| panic!("{findings:#}"));
        let said = finding["explanation"].as_str().unwrap().replace(&program("diagnoses/"), "");
        assert!(explanation.iter().all(|words| said.contains(words)), "{said}");

        let fixed = record("fixed");
        assert_eq!(rows(&fixed["findings"]).iter().find(is_it), None);
        assert!(number(&fixed["ticks"]["total"]) >= 100, "{}", fixed["ticks"]);
    }
}

#[test]
fn property_order() {
    check("property-order", &["} built at property-order.js:", "in a different order"]);
}

#[test]
fn optional_properties() {
    check("optional-properties", &[".gift (added at optional-properties.js:6)", ".note"]);
}

#[test]
fn dictionary_after_delete() {
    check("dictionary-after-delete", &["A delete at dictionary-after-delete.js:7 turned"]);
}

#[test]
fn dictionary_with_too_many_properties() {
    let said = "too many properties at dictionary-too-many-properties.js:8";
    check("dictionary-too-many-properties", &[said]);
}

#[test]
fn class_made_afresh() {
    check("fresh-class", &["Point {x} built at fresh-class.js:7 is defined anew"]);
}

#[test]
fn different_prototypes() {
    check("prototypes", &[" {size} built at prototypes.js:6", "different prototypes"]);
}

#[test]
fn changed_representation() {
    let said = ".value got another kind of value at representation.js:9";
    check("representation", &[said]);
}

#[test]
fn element_kinds() {
    check("element-kinds", &["store their elements in different ways", "int32[]"]);
}

#[test]
fn many_keys() {
    check("many-keys", &["The key varies (\"", "Use a Map"]);
}

#[test]
fn negative_index() {
    check("negative-index", &["An index of -1", "Check the length"]);
}

#[test]
fn many_shapes() {
    check("many-shapes", &["Objects of many shapes come here", "Give them one shape"]);
}

#[test]
fn a_dictionary_is_traced_by_the_property_that_is_read_or_not_at_all() {
    const NAME: &str = "diagnoses/two-dictionaries.js";
    for project in Project::each() {
        let report = project.record(&["node", &program(NAME)]);
        let said = |key: &str| {
            let is_it = |site: &&Value| {
                in_script(site, NAME) && site["key"] == key && site["type"] == "LoadIC"
            };
            rows(&report["ics"]).iter().find(is_it).unwrap()["explanation"].as_str().unwrap()
        };
        for (key, marker) in [("shoeSize", "first"), ("retryCount", "second")] {
            assert!(
                said(key).contains(&format!(".js:{} turned", marked_line(NAME, marker))),
                "{}",
                said(key)
            );
        }
        assert!(said("hatSize").starts_with("A delete turned"), "{}", said("hatSize"));
        let findings = project.show(&["report", RECORDING, "--view", "findings"]);
        assert!(
            findings.contains("dictionary load of .shoeSize") && !findings.contains("monomorphic"),
            "{findings}"
        );
    }
}

#[test]
fn deopt_loop() {
    check("loop", &["This change threw away the optimised code of", "once, before the hot code"]);
}

#[test]
fn optimisation_disabled() {
    check("unoptimizable", &["Move its hot part"]);
}

#[test]
fn a_shape_is_built_at_its_literal() {
    let report = Project::any().record(&["node", &program("two-sites.js")]);
    let shape = &report["ics"][0]["shapes"][0];
    assert_eq!(rows(&shape["properties"])[1..], ["x", "y"]);
    assert_eq!(shape["createdAt"]["line"], marked_line("two-sites.js", "built"));
}

#[test]
fn a_program_with_no_fault_gets_no_fix_and_one_with_too_few_samples_is_told_so() {
    let project = Project::any();
    let clean = project.record(&["node", &program("diagnoses/prototypes.js"), "fixed"]);
    let top = &clean["findings"][0];
    assert_eq!((&top["kind"], &top["fix"]), (&"hot-line".into(), &Value::Null), "{top:#}");
    let brief = succeed(&mut project.run(&[], &["node", "-e", "0"])).stderr;
    assert!(
        ["Too few samples", "No ticks", "No one thing"].iter().any(|it| text(&brief).contains(it))
    );
}
