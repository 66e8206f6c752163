//! The `jitscope` binary, used as a person would use it, with every supported Node.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod chromium;
mod compare;
mod diagnoses;
mod exports;
mod inputs;
mod long_runs;
mod native_tools;
mod page;
mod planted;
mod process_tree;
mod prof_process;
mod sampling;
mod signals;
mod source_maps;
mod support;
mod terminal;
mod trace;
mod types;
