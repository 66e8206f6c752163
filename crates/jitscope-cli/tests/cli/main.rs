//! The `jitscope` binary, used as a person would use it, with every supported Node.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod attach;
#[path = "../../../../fuzz/targets/case.rs"]
mod case;
mod causes;
mod chromium;
#[path = "../../../../fuzz/targets/commands.rs"]
mod commands;
mod compare;
mod cpu;
mod diagnoses;
mod explain;
mod exports;
mod fuzz_cases;
mod gate;
mod hardships;
mod harm;
mod incomplete;
mod inputs;
mod install;
mod light;
mod limits;
mod long_runs;
mod native_tools;
mod object_files;
mod page;
mod perf_data;
mod planted;
mod process_tree;
mod prof_process;
mod sampling;
mod sharing;
mod signals;
mod source_maps;
mod stacks;
mod stalls;
mod startup;
mod stored;
mod storms;
mod support;
mod terminal;
mod tiers;
mod trace;
mod types;
