//! What the page's script is given. A number that is named after a list is an index into it, and
//! times are milliseconds from the start of the run. Any text from the input must have passed
//! through `sharing/` in a page without sources.
//!
//! The test at the end generates `page/data/schema.d.ts` from these types.

use std::borrow::Cow;

use serde::Serialize;

/// Function, line and column.
pub type Place = (usize, u32, u32);

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    pub title: &'a str,
    pub duration: f64,
    pub slice_ms: f64,
    pub slices: u64,
    pub sources_left_out: bool,
    pub is_javascript: bool,
    pub thread_noun: &'a str,
    /// Says why the recording is incomplete, if it is. It stands above every view.
    pub warning: Option<String>,
    /// Says which part of the run the page was written for, unless that is all of it.
    pub narrowing: Option<String>,
    pub notes: Vec<String>,
    pub remarks: Remarks,
    pub tiers: Vec<&'static str>,
    pub isolates: Vec<Isolate>,
    pub packages: Vec<&'a str>,
    pub scripts: Vec<Script>,
    pub functions: Vec<Function<'a>>,
    /// A tier and its functions, outermost first.
    pub frames: Vec<(usize, Vec<usize>)>,
    /// Function, line and ticks.
    pub lines: Vec<(usize, u32, u64)>,
    pub versions: Vec<Version>,
    /// The title of each cause.
    pub causes: Vec<&'a str>,
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub sites: Sites<'a>,
    pub deopts: Vec<Deopt<'a>>,
    pub event_loops: Option<EventLoops>,
    pub modules: Vec<Module<'a>>,
    pub cpu: Option<Cpu>,
    pub types: Vec<TypedFunction<'a>>,
    pub trace: Option<Trace<'a>>,
}

/// Why a part is empty, or how to read it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Remarks {
    pub ticks: Option<&'static str>,
    pub findings: String,
    pub sites: &'static str,
    pub shapes: Option<&'static str>,
    pub findings_shapes: Option<&'static str>,
    pub deopts: Option<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Isolate {
    pub name: String,
    pub pid: Option<u32>,
    pub engine: Option<String>,
    pub start: f64,
    pub end: f64,
    pub interval: Option<f64>,
    /// Slice and count.
    pub deopts: Vec<(u64, usize)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Script {
    pub name: String,
    /// The file that an editor would open.
    pub path: Option<String>,
    pub first_line: u32,
    pub first_column: u32,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Function<'a> {
    pub name: Cow<'a, str>,
    pub script: Option<usize>,
    pub package: usize,
    pub line: u32,
    pub column: u32,
    /// What stands in for the script of one that has none.
    pub home: String,
    pub keeps_ticks: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Version {
    pub function: usize,
    pub isolate: usize,
    pub tier: usize,
    pub osr: bool,
    pub size: u32,
    pub created: f64,
    pub ended: Option<f64>,
    pub deopt: Option<usize>,
    pub ticks: u64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Explained {
    pub title: String,
    pub function: Option<usize>,
    pub place: Option<Place>,
    pub cause: Option<String>,
    pub fix: Option<String>,
    pub ticks: u64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(flatten)]
    pub explained: Explained,
    pub share: f64,
    /// If a source map moved it, where it is in the file that ran.
    pub generated: Option<String>,
    /// Its share is then of wall time.
    pub is_wait: bool,
    /// For a finding in a package, the user's call that leads there.
    pub called_from: Option<Place>,
    /// Its other places, each with its ticks.
    pub others: Vec<(Place, u64)>,
    pub sites: Vec<usize>,
    pub deopt: Option<usize>,
}

#[derive(Serialize, Default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sites<'a> {
    pub sites: Vec<Site<'a>>,
    pub shapes: Vec<Shape>,
    pub properties: Vec<Property>,
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Site<'a> {
    #[serde(flatten)]
    pub explained: Explained,
    pub state: &'static str,
    pub is_dictionary: bool,
    pub notable: bool,
    pub misses: u64,
    #[cfg_attr(test, ts(type = "'site' | 'function' | 'none'"))]
    pub precision: &'static str,
    pub keys: &'a [Box<str>],
    pub slow_reason: Option<&'a str>,
    /// From, to, the first time, and count.
    pub history: Vec<(&'static str, &'static str, f64, u64)>,
    pub shape_count: usize,
    pub shapes: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Shape {
    pub r#type: String,
    pub known: bool,
    pub kind: String,
    pub place: Option<Place>,
    pub properties: Vec<usize>,
    /// The last one.
    pub step: usize,
}

#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Property {
    pub name: std::sync::Arc<str>,
    pub stored: &'static str,
    pub place: Option<Place>,
}

#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Step {
    #[serde(skip)]
    pub id: u64,
    pub parent: Option<usize>,
    pub label: String,
    pub place: Option<Place>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Deopt<'a> {
    #[serde(flatten)]
    pub explained: Explained,
    pub kind: &'a str,
    pub reason: &'a str,
    pub class: &'static str,
    pub count: u64,
    pub first: f64,
    pub last: f64,
    pub inlined_at: Vec<Place>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TypedFunction<'a> {
    pub name: &'a str,
    pub script: usize,
    pub line: u32,
    pub calls: u64,
    pub sites: Vec<TypeSite>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TypeSite {
    pub label: String,
    pub names: String,
    pub detail: String,
    pub mixed: bool,
    pub line: u32,
    pub column: u32,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Trace<'a> {
    pub threads: &'a [String],
    /// Name, category, count, total and longest.
    pub kinds: Vec<(&'a str, &'a str, u64, f64, f64)>,
    /// Kind, thread, start and length.
    pub spans: Vec<(usize, usize, f64, f64)>,
    pub unmatched: u64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct EventLoops {
    /// What stands in for the stalls, if there are none.
    pub why_none: String,
    pub least_stall: f64,
    pub stall_count: u64,
    pub stalls: Vec<Stall>,
    /// Where each class starts, its count and its time.
    pub turns: Vec<(f64, u64, f64)>,
    pub routes: Vec<Route>,
    pub route_remarks: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stall {
    #[serde(flatten)]
    pub explained: Explained,
    pub isolate: usize,
    pub start: f64,
    pub duration: f64,
    pub gc: f64,
    pub request: Option<String>,
    /// A sentence on how its time divides.
    pub parts: String,
    /// Functions, innermost first.
    pub stack: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Route {
    pub name: String,
    pub count: u64,
    pub cpu: f64,
    /// The 50th, 90th and 99th.
    pub percentiles: [f64; 3],
    /// Of the slowest: their own work, other work, and awaiting.
    pub slow: [f64; 3],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Module<'a> {
    pub name: String,
    pub package: &'a str,
    pub isolate: usize,
    pub depth: usize,
    pub at: Option<Place>,
    pub total: f64,
    /// To resolve, read, compile and run.
    pub times: [f64; 4],
    /// Why its import is costly, if it is.
    pub verdict: Option<Explained>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cpu {
    pub total: f64,
    pub parts: Vec<(&'static str, f64)>,
    /// Each task, its time, and the calls that ask for it.
    pub pool: Vec<(Option<&'static str>, f64, Vec<Place>)>,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::{env, fs};

    use ts_rs::{Config, TS, TypeVisitor};

    /// The declarations of a type and of all that it holds, by name.
    struct Declarations(Config, BTreeMap<String, String>);

    impl TypeVisitor for Declarations {
        fn visit<T: TS + 'static + ?Sized>(&mut self) {
            if T::output_path().is_some() {
                self.1.insert(T::ident(&self.0), T::decl(&self.0));
                T::visit_dependencies(self);
            }
        }
    }

    #[test]
    fn the_typescript_declarations_are_current() {
        let mut found = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
        found.visit::<super::Document<'_>>();
        found.visit::<super::Explained>();
        let mut generated = format!(
            "// Generated from src/html/schema.rs. To update it: UPDATE_SCHEMA=1 scripts/test\n\n\
             export type Place = {};\n",
            super::Place::name(&found.0)
        );
        for declaration in found.1.values() {
            // The comments are in the Rust types.
            let lines = declaration.lines().filter(|line| !line.trim().starts_with(['/', '*']));
            generated += &format!("export {}\n", lines.collect::<String>());
        }
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/page/data/schema.d.ts");
        if env::var_os("UPDATE_SCHEMA").is_some() {
            fs::write(path, &generated).unwrap();
        }
        let stored = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(stored == generated, "stale; run this test with UPDATE_SCHEMA=1");
    }
}
