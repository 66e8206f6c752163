//! `explain`, and `docs/causes.md`, which lists the causes in the words of the code that defines them.

use std::{env, fs};

use crate::support::*;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/causes.md");
const MARKER: &str =
    "<!-- What follows is generated: UPDATE=1 cargo test -p jitscope-cli explain -->\n";

#[test]
fn a_name_gives_its_entry_and_other_words_a_list() {
    let project = Project::any();
    let entry = project.show(&["explain", "intl"]);
    assert!(entry.starts_with("intl  ") && entry.contains("\nFix\n"), "{entry}");
    assert!(!entry.contains("intl-formatter"), "{entry}");
    assert!(project.show(&["explain", "new", "Intl", "formatter"]).contains("Intl.NumberFormat"));
    let list = project.show(&["explain", "regexp"]);
    assert!(list.contains("regexp-backtracking  ") && !list.contains("Fix"), "{list}");
    assert!(project.refusal(&["explain", "gremlins"]).contains("no cause matches \"gremlins\""));
}

#[test]
fn the_reference_lists_every_cause() {
    let entries = jitscope_report::reference::entries(&jitscope_v8::all_causes());
    let mut tables =
        String::from("\n| Cause | Kind | What | Why it is slow | Fix |\n|---|---|---|---|---|\n");
    for entry in &entries {
        let Some(kind) = entry.kind else { continue };
        let fix = entry.fix.unwrap_or_default().replace('<', "&lt;");
        tables +=
            &format!("| `{}` | {kind} | {} | {} | {fix} |\n", entry.name, entry.what, entry.why);
    }
    tables += "\nThese account for time, but give no finding.\n\n| Cause | What |\n|---|---|\n";
    for entry in entries.iter().filter(|entry| entry.kind.is_none()) {
        tables += &format!("| `{}` | {} |\n", entry.name, entry.what);
    }
    let stored = fs::read_to_string(FILE).unwrap().replace("\r\n", "\n");
    let (introduction, stored_tables) = stored.split_once(MARKER).unwrap();
    if env::var_os("UPDATE").is_some() {
        fs::write(FILE, [introduction, MARKER, &tables].concat()).unwrap();
    } else {
        assert!(stored_tables == tables, "docs/causes.md is stale: see the comment in it");
    }
}
