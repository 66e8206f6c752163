//! Every export of one input has the same stacks.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use flate2::read::GzDecoder;
use prost::Message;
use serde_json::Value;

use crate::support::*;

/// The ticks of each stack, whose names are outermost first.
type Stacks = BTreeMap<Vec<String>, u64>;

/// The fields of `profile.proto` that hold stacks.
#[derive(Message)]
struct Pprof {
    #[prost(message, repeated, tag = "2")]
    samples: Vec<PprofSample>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<PprofFunction>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
}

#[derive(Message)]
struct PprofSample {
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    #[prost(uint64, repeated, tag = "2")]
    values: Vec<u64>,
}

#[derive(Message)]
struct PprofFunction {
    #[prost(uint64, tag = "2")]
    name: u64,
}

fn index(value: &Value) -> usize {
    number(value) as usize
}

/// Some formats put a function's place after its name.
fn bare(name: &str) -> String {
    let is_place =
        |word: &str| word.contains(':') && word.ends_with(|it: char| it.is_ascii_digit());
    name.rsplit_once(' ').filter(|(_, word)| is_place(word)).map_or(name, |it| it.0).into()
}

/// Formats that have times fill their gaps with idle samples.
fn added_up<'a>(samples: impl Iterator<Item = (Vec<&'a str>, u64)>) -> Stacks {
    let mut stacks = Stacks::new();
    for (stack, ticks) in samples.filter(|(stack, _)| stack != &["(idle)"]) {
        *stacks.entry(stack.into_iter().map(bare).collect()).or_default() += ticks;
    }
    stacks
}

fn of_call_tree(nodes: &[Value], samples: &[Value]) -> Stacks {
    let by_id: BTreeMap<_, _> = nodes.iter().map(|node| (number(&node["id"]), node)).collect();
    let mut parents = BTreeMap::new();
    for (&id, node) in &by_id {
        parents.extend(node["parent"].as_u64().map(|parent| (id, parent)));
        parents
            .extend(node["children"].as_array().into_iter().flatten().map(|it| (number(it), id)));
    }
    added_up(samples.iter().map(|sample| {
        let path = std::iter::successors(sample.as_u64(), |id| parents.get(id).copied());
        let names = path.map(|id| by_id[&id]["callFrame"]["functionName"].as_str().unwrap());
        (Vec::from_iter(names).into_iter().rev().skip(1).collect(), 1)
    }))
}

fn of_speedscope(file: &Value) -> Stacks {
    let profile = &file["profiles"][0];
    let name = |frame| file["shared"]["frames"][index(frame)]["name"].as_str().unwrap();
    let samples = rows(&profile["samples"]).iter().zip(rows(&profile["weights"]));
    let interval = rows(&profile["weights"]).iter().map(number).min().unwrap();
    added_up(
        samples
            .map(|(it, weight)| (rows(it).iter().map(name).collect(), number(weight) / interval)),
    )
}

fn of_firefox(file: &Value) -> Stacks {
    let thread = &file["threads"][0];
    let name = |stack: u64| {
        let frame = index(&thread["stackTable"]["frame"][stack as usize]);
        let function = index(&thread["frameTable"]["func"][frame]);
        thread["stringArray"][index(&thread["funcTable"]["name"][function])].as_str().unwrap()
    };
    added_up(rows(&thread["samples"]["stack"]).iter().map(|top| {
        let below = |&stack: &u64| thread["stackTable"]["prefix"][stack as usize].as_u64();
        let path = Vec::from_iter(std::iter::successors(top.as_u64(), below));
        (path.into_iter().rev().map(name).collect(), 1)
    }))
}

fn of_pprof(packed: &[u8]) -> Stacks {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut bytes).unwrap();
    let Pprof { samples, functions, strings } = Pprof::decode(&*bytes).unwrap();
    let name = |&location: &u64| &*strings[functions[location as usize - 1].name as usize];
    added_up(samples.iter().map(|it| (it.locations.iter().rev().map(name).collect(), it.values[0])))
}

/// The stacks of a timeline's flame chart for DevTools, and the spans of that for Perfetto.
fn of_timeline(events: &[Value]) -> (Stacks, BTreeSet<Vec<String>>) {
    let chunks = |list: &str| -> Vec<Value> {
        let lists =
            events.iter().filter_map(|it| it["args"]["data"]["cpuProfile"][list].as_array());
        lists.flatten().cloned().collect()
    };
    let (mut open, mut spans) = (Vec::new(), BTreeSet::new());
    for event in events.iter().filter(|event| event["cat"] == "jitscope.stacks") {
        if event["ph"] == "b" {
            open.push(bare(event["name"].as_str().unwrap()));
            spans.insert(open[1..].to_vec());
        } else {
            open.pop();
        }
    }
    spans.retain(|path| !path.is_empty() && path != &["(idle)"]);
    (of_call_tree(&chunks("nodes"), &chunks("samples")), spans)
}

/// Returns the stacks on which all formats agree.
fn agreed_stacks(project: &Project, input: &str) -> Stacks {
    let export = |format| {
        succeed(&mut project.jitscope(&["export", "--format", format, "-o", "-", input])).stdout
    };
    let json = |format| serde_json::from_slice::<Value>(&export(format)).unwrap();
    let folded = export("folded");
    let lines = text(&folded).lines().map(|line| line.rsplit_once(' ').unwrap());
    let stacks =
        added_up(lines.map(|(it, ticks)| (it.split(';').collect(), ticks.parse().unwrap())));

    let profile = json("cpuprofile");
    assert_eq!(of_call_tree(rows(&profile["nodes"]), rows(&profile["samples"])), stacks);
    assert_eq!(of_speedscope(&json("speedscope")), stacks);
    assert_eq!(of_firefox(&json("firefox")), stacks);
    assert_eq!(of_pprof(&export("pprof")), stacks);
    let (samples, spans) = of_timeline(rows(&json("trace-json")));
    assert_eq!(samples, stacks);
    let prefixes = stacks.keys().flat_map(|it| (1..=it.len()).map(|length| it[..length].to_vec()));
    assert_eq!(spans, prefixes.collect());
    stacks
}

fn as_lines(stacks: &Stacks) -> Vec<String> {
    stacks.iter().map(|(stack, ticks)| format!("{} {ticks}", stack.join(" > "))).collect()
}

#[test]
fn all_exports_of_a_recording_agree() {
    let project = Project::any();
    for (name, ticks) in [("node", 167), ("vm", 544)] {
        let recording =
            format!("{}/tests/fixtures/recordings-1/{name}", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(agreed_stacks(&project, &recording).values().sum::<u64>(), ticks);
    }
}

#[test]
fn recursion_collections_and_the_interpreter_have_one_place() {
    let project = Project::any();
    project.write(
        "v8.log",
        "v8-version,13,6,233,10,0
code-creation,JS,9,1,0x1000,64,main a.js:1:5,0x10,~
code-creation,JS,13,2,0x2000,64,walk a.js:2:5,0x20,*
code-source-info,0x2000,1,10,90,C0O10C32O20I0,FO15,
code-creation,Builtin,2,3,0x3000,64,CEntry_Return1
code-creation,Builtin,2,4,0x4000,64,Sweep
code-creation,BytecodeHandler,0,5,0x5000,64,Add
tick,0x2028,1000,0,0x0,0,0x1008
tick,0x4004,2000,0,0x0,1,0x3008,0x2008,0x1008
tick,0x4004,3000,0,0x0,1
tick,0x5004,4000,0,0x0,0,0x1008
tick,0x9004,5000,0,0x0,0,0x3008,0x1008
tick,0x4004,6000,0,0x0,9,0x1008
",
    );
    assert_eq!(
        as_lines(&agreed_stacks(&project, "v8.log")),
        [
            "(garbage collector) > Sweep 1",
            "(logging) 1",
            "main 1",
            "main > (unresolved) 1",
            "main > walk > (garbage collector) > Sweep 1",
            "main > walk > walk 1",
        ]
    );
}

#[test]
fn another_vm_gets_neither_v8s_names_nor_its_flags() {
    let project = Project::any();
    let libc = "/absent/libc.so.6";
    // The recording has saved the name, so the library itself is not read.
    let symbols =
        serde_json::json!([{"path": libc, "symbols": [{"start": 0, "end": 64, "name": "fwrite"}]}]);
    project.write("it/symbols.json", symbols.to_string());
    project.write("it/jitscope.json", r#"{"format":1}"#);
    let stacks_of = |header: &str| {
        project.write(
            "it/v8.log",
            format!(
                "{header}
shared-library,{libc},0x70000,0x80000,0
code-creation,JS,9,1,0x1000,64,save a.lua:1:5,0x10,~
tick,0x70004,1000,0,0x0,6,0x1008
"
            ),
        );
        as_lines(&agreed_stacks(&project, "it"))
    };
    assert_eq!(stacks_of("v8-version,13,6,233,10,0"), ["(logging) 1"]);
    assert_eq!(stacks_of("jitscope-engine,Lua,5.4"), ["save > fwrite 1"]);

    for log in ["tick,0x10,1,0,0x0,0", "code-creation,Stub,2,1,0x1000,64,Add"] {
        project.write("lua.log", format!("jitscope-engine,Lua,5.4\n{log}\n"));
        for command in ["report", "ics", "deopts"] {
            let shown = project.show(&[command, "lua.log"]);
            assert!(!shown.contains("V8") && !shown.contains("with --"), "{shown}");
        }
    }
}
