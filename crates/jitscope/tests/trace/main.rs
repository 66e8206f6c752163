//! Tracing and IC statistics. Tests that install a tracer take turns, since there is one for the
//! whole process.
#![cfg(all(
    feature = "trace-json",
    feature = "trace-perfetto",
    feature = "tracing-layer",
    feature = "ic-stats",
    feature = "feedback"
))]

mod allocation;
mod control;
mod faults;
mod ic_stats;
mod layer;
mod live_files;
mod recorder;
mod support;
mod timeline;
mod writers;
