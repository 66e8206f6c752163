//! A folder with a `perf.data`, and the jitdump and perf map that it names.
#![no_main]

mod analysed;
mod case;
mod folder;

use std::fs::File;
use std::path::Path;

use jitscope_perfdata::PerfData;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    case::lay_out(bytes, folder::working_folder());
    let Ok(file) = File::open("input/perf.data") else { return };
    let Ok(data) = PerfData::read(file) else { return };
    for process in &data.processes {
        analysed::analyse(|sink| drop(data.replay(process, Path::new("input"), sink)));
    }
});
