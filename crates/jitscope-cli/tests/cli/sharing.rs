//! What leaves the machine: pages without sources, SARIF and Markdown.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// Prints a page's title and each of its blocks, unpacked.
const UNPACK: &str = r#"
    const page = fs.readFileSync(process.argv[1], 'utf8');
    const blocks = [...page.matchAll(/gzip" id="[^"]*">([^<]*)/g)].map((it) => zlib.gunzipSync(Buffer.from(it[1], 'base64')));
    [/<title>.*/.exec(page), ...blocks].join()"#;

/// All that a page of this input holds, which must give away the word only if it has sources.
fn shared(project: &Project, input: &str) -> String {
    let content = |options: &[&str]| {
        project.show(&[&["report", input, "--html", "page.html"], options].concat());
        text(&succeed(project.command("node").args(["-p", UNPACK, "page.html"])).stdout).to_owned()
    };
    assert!(content(&[]).contains("SECRET"), "{input}");
    let shared = content(&["--no-source"]);
    let leaks: Vec<_> = shared.split(['{', '}']).filter(|it| it.contains("SECRET")).collect();
    assert_eq!(leaks, [""; 0], "{input}");
    shared
}

#[test]
fn a_page_without_sources_has_names_but_no_literal_key_or_argument() {
    let (project, secrets) = (Project::any(), program("secrets.js"));
    succeed(&mut project.run(&["--trace", "v8,node,v8.console"], &["node", &secrets, "SECRET"]));
    let page = shared(&project, RECORDING);
    for name in ["secrets.js", "\"connect\"", "load of .visible", "/…/", "V8."] {
        assert!(page.contains(name), "{name}");
    }
    succeed(&mut project.run(&["--types"], &["node", &secrets]));
    assert!(shared(&project, RECORDING).contains("\"row:\""));
    succeed(&mut project.run(&["--light"], &["node", "-e", "/SECRET/.test('SECRET')"]));
    shared(&project, RECORDING);
}

#[test]
fn nor_does_that_of_a_profile_or_a_damaged_log() {
    let project = Project::any();
    let frames = [
        ("(root)", ""),
        ("RegExp: SECRET", ""),
        ("a", "https://a.test/SECRET/b.js?SECRET"),
        ("SECRET!", "/c.js"),
    ];
    let node = |(id, (name, url)): (u32, (&str, &str))| {
        let frame = json!({"functionName": name, "url": url, "scriptId": id.to_string(), "lineNumber": 0, "columnNumber": 4});
        json!({"id": id, "callFrame": frame, "children": if id == 1 { vec![2, 3, 4] } else { vec![] }})
    };
    let nodes: Vec<_> = (1..).zip(frames).map(node).collect();
    let profile = json!({"nodes": nodes, "startTime": 0, "endTime": 3000, "samples": [2, 3, 4], "timeDeltas": [1000, 1000, 1000]});
    project.write("SECRET.cpuprofile", profile.to_string());
    let page = shared(&project, "SECRET.cpuprofile");
    assert!(page.contains("\"b.js\"") && page.contains("has no deopts") && !page.contains("--log"));
    project.write("v8.log", "tick,0x1,1,0,0x0,0\nSECRET,1\n");
    shared(&project, "v8.log");
}

#[test]
fn sarif_and_markdown_have_the_findings_of_the_json() {
    let project = Project::any();
    let source = fs::read_to_string(program("edits/first/index.js")).unwrap();
    project.write("node_modules/orders/index.js", source);
    let call = format!(
        "require({:?})(function save() {{ return require('orders')(); }}, 200);",
        program("work.js")
    );
    project.write("src/my é.js", format!("// <img src=x>\n{call}\n"));
    let report = project.record(&["node", "src/my é.js"]);
    let finding = &report["findings"][0];

    let sarif: Value =
        serde_json::from_str(&project.show(&["export", "--format", "sarif", "-o", "-", RECORDING]))
            .unwrap();
    let run = &sarif["runs"][0];
    assert_eq!(rows(&run["results"]).len(), rows(&report["findings"]).len());
    let result = &run["results"][0];
    let rule = &run["tool"]["driver"]["rules"][number(&result["ruleIndex"]) as usize];
    assert_eq!([&result["ruleId"], &rule["id"]], [&finding["diagnosis"]; 2]);
    let at = |uri: &str, place: &Value| {
        json!({
            "artifactLocation": {"uri": uri, "uriBaseId": "SRCROOT"},
            "region": {"startLine": place["line"], "startColumn": place["column"]},
        })
    };
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        at("src/my%20%C3%A9.js", &finding["calledFrom"])
    );
    assert_eq!(
        result["relatedLocations"][0]["physicalLocation"],
        at("node_modules/orders/index.js", finding)
    );

    let markdown = project.show(&["report", "--markdown", RECORDING]);
    let mut excerpt = markdown.lines().skip_while(|line| *line != "```js").skip(1);
    let (line, mark) = (excerpt.next().unwrap(), excerpt.next().unwrap());
    assert!(
        String::from_iter(line.chars().skip(mark.len() - 1)).starts_with("structuredClone("),
        "{markdown}"
    );
    assert!(markdown.contains("**Fix:** ") && markdown.contains("| Share | Cause |"), "{markdown}");
    let top_levels =
        project.show(&["report", RECORDING, "--view", "functions", "--function", "top level"]);
    assert!(top_levels.contains("src/my é.js") && !top_levels.contains("save"), "{top_levels}");
}
