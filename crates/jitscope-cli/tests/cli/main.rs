//! The `jitscope` binary, used as a person would use it, with every supported Node.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod diagnoses;
mod exports;
mod inputs;
mod native_tools;
mod page;
mod planted;
mod process_tree;
mod sampling;
mod signals;
mod support;
mod terminal;
mod trace;
mod types;
