//! The recipe in `docs/run.md` for a page in Chromium.

use std::fs;

use test_support::workspace;

use crate::support::*;

#[test]
fn the_recipe_finds_a_site_in_a_page() {
    let project = Project::any();
    // With `x` at one offset in every shape, newer V8s keep the site fast.
    project.write(
        "page.html",
        "<!doctype html>\n<script>\n\
         const all = Array.from({ length: 20 }, (_, n) => n % 2 ? { [`k${n}`]: 1, x: n } : { x: n, [`k${n}`]: 1 });\n\
         function total() { let sum = 0; for (const it of all) sum += it.x; return sum; }\n\
         for (let i = 0; i < 1e6; i++) total();\n</script>",
    );
    let docs = fs::read_to_string(workspace().join("docs/run.md")).unwrap();
    let recipe = docs.split("```sh\n").find(|block| block.starts_with("chromium ")).unwrap();
    let (recipe, _) = recipe.split_once("\njitscope ").unwrap();
    let unattended = "--headless --dump-dom --disable-background-networking --disable-component-update \
                      --disable-sync --disable-quic --no-first-run";
    succeed(
        project
            .command("bash")
            .args(["-c", &format!("{recipe} {unattended}")])
            .env("TMPDIR", project.path("")),
    );

    let logs: Vec<_> =
        project.list("").into_iter().filter(|name| name.ends_with("v8.log")).collect();
    let report = project.report(&logs.iter().map(String::as_str).collect::<Vec<_>>());
    let site = rows(&report["ics"])
        .iter()
        .find(|site| site["key"] == "x" && site["type"] == "LoadIC")
        .unwrap();
    assert!(
        in_script(site, "/page.html") && site["line"] == 4 && site["state"] == "megamorphic",
        "{site}"
    );
    assert!(ticks_under(&report, "total") > 0);
}
