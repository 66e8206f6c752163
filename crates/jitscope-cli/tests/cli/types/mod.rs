//! `run --types` and `jitscope types`.

mod behaviour;
mod loading;
mod output;
mod v8;

use serde_json::Value;

use crate::support::*;

impl Project {
    /// Runs Node with probes, which must succeed, and returns what the program printed.
    fn with_probes(&self, options: &[&str], node_args: &[&str]) -> String {
        let mut run = self.run(&[&["--types"], options].concat(), &[&["node"], node_args].concat());
        text(&succeed(&mut run).stdout).into()
    }

    fn without_probes(&self, node_args: &[&str]) -> String {
        text(&succeed(self.command("node").args(node_args)).stdout).into()
    }

    fn types_of(&self, options: &[&str], node_args: &[&str]) -> Value {
        self.with_probes(options, node_args);
        self.report(&[RECORDING])
    }
}

fn function<'r>(report: &'r Value, name: &str) -> &'r Value {
    let found = rows(&report["types"]).iter().find(|row| row["function"] == name);
    found.unwrap_or_else(|| panic!("{name} has no types. {}", report["notes"]))
}

/// The names of the functions that have types, sorted.
fn functions(report: &Value) -> Vec<&str> {
    let mut names: Vec<_> =
        rows(&report["types"]).iter().map(|row| row["function"].as_str().unwrap()).collect();
    names.sort();
    names
}

/// `number 2, string 1`.
fn counted(types: &Value) -> String {
    let text = |seen: &Value| format!("{} {}", seen["name"].as_str().unwrap(), seen["count"]);
    rows(types).iter().map(text).collect::<Vec<_>>().join(", ")
}

fn first_parameter(report: &Value, name: &str) -> String {
    counted(&function(report, name)["parameters"][0]["types"])
}
