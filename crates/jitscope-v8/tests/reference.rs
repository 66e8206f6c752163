//! `docs/causes.md` lists the causes in the words of the code that defines them.

use std::{env, fs};

use jitscope_analysis::Cause;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/causes.md");
const MARKER: &str = "<!-- What follows is generated: UPDATE=1 cargo test -p jitscope-v8 -->\n";

#[test]
fn the_reference_lists_every_cause() {
    let mut causes = jitscope_v8::all_causes();
    causes.extend(Cause::OF_ANY_VM);
    causes.sort_by_key(|cause| cause.name);
    causes.dedup_by_key(|cause| cause.name);
    let mut tables =
        String::from("\n| Cause | Kind | What | Why it is slow | Fix |\n|---|---|---|---|---|\n");
    let plain = |text: &str| text.replace('<', "&lt;");
    for cause in &causes {
        let Some(kind) = cause.kind else { continue };
        let (what, fix) = (cause.title_with(None), plain(cause.fix.unwrap_or_default()));
        tables +=
            &format!("| `{}` | {} | {what} | {} | {fix} |\n", cause.name, kind.as_str(), cause.why);
    }
    tables += "\nThese account for time, but give no finding.\n\n| Cause | What |\n|---|---|\n";
    for cause in causes.iter().filter(|cause| cause.kind.is_none()) {
        tables += &format!("| `{}` | {} |\n", cause.name, cause.title);
    }
    let stored = fs::read_to_string(FILE).unwrap().replace("\r\n", "\n");
    let (introduction, stored_tables) = stored.split_once(MARKER).unwrap();
    if env::var_os("UPDATE").is_some() {
        fs::write(FILE, [introduction, MARKER, &tables].concat()).unwrap();
    } else {
        assert!(stored_tables == tables, "docs/causes.md is stale: see the comment in it");
    }
}
