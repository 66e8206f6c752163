//! What a jitdump record costs, beside the writer that wasmtime uses.
//!
//! Both write the same name and code to a file of their own, and read the clock for each record.
//! Ours also pays for dispatch, locking and the process and thread ids, which wasmtime's is handed
//! as constants. They take turns in short rounds, so that both meet the same machine.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use jitscope::Dispatcher;
use jitscope::event::{Code, CodeAddr, CodeTag, Description};
use jitscope::listeners::JitDump;
use wasmtime_internal_jit_debug::perf_jitdump::JitDumpFile;

const ROUNDS: usize = 401;
const RECORDS_PER_ROUND: u64 = 250;
const NAME: &str = "wasm[0]::function[123]::compute";

fn main() -> std::io::Result<()> {
    println!("code bytes  jitscope ns  wasmtime ns  ratio");
    for size in [64, 512, 4096] {
        let (bytes, folder) = (vec![0x90; size as usize], tempfile::tempdir()?);
        let dispatcher = Dispatcher::new();
        dispatcher.add(Arc::new(JitDump::in_folder(&folder)?));
        let mut ours = |index: u64| {
            let (addr, name) =
                (CodeAddr(0x10000 + index * 4096), Description::Name(black_box(NAME)));
            dispatcher.emit(|| Code::new(addr, size, CodeTag::Function, name).bytes(&bytes[..]));
        };
        let mut file = JitDumpFile::new(folder.path().join("wasmtime.dump"), 62)?;
        let mut theirs = |_| {
            let time = file.get_time_stamp();
            file.dump_code_load_record(black_box(NAME), &bytes, time, 1, 1).unwrap();
        };

        let rounds: Vec<_> = (0..ROUNDS)
            .map(|round| match round % 2 {
                0 => (time(&mut ours), time(&mut theirs)),
                _ => {
                    let theirs = time(&mut theirs);
                    (time(&mut ours), theirs)
                }
            })
            .collect();
        assert!(dispatcher.take_failures().is_empty());
        let median = |of: fn(&(f64, f64)) -> f64| {
            let mut values: Vec<_> = rounds.iter().map(of).collect();
            values.sort_by(f64::total_cmp);
            values[ROUNDS / 2]
        };
        let (ours, theirs, ratio) = (median(|r| r.0), median(|r| r.1), median(|r| r.0 / r.1));
        println!("{size:10}  {ours:11.0}  {theirs:11.0}  {ratio:5.2}");
    }
    Ok(())
}

/// Nanoseconds for each record.
fn time(write_record: &mut impl FnMut(u64)) -> f64 {
    let start = Instant::now();
    (0..RECORDS_PER_ROUND).for_each(write_record);
    start.elapsed().as_nanos() as f64 / RECORDS_PER_ROUND as f64
}
