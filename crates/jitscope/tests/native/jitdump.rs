//! The dump's records, as an independent reader sees them.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process;

use jitscope::Dispatcher;
use jitscope::event::*;
use linux_perf_data::jitdump::{JitDumpReader, JitDumpRecord};
use proptest::prelude::*;
use tempfile::TempDir;
use wasmtime_internal_jit_debug::perf_jitdump::JitDumpFile;

use crate::{countdown, emit_with_inlining, listening, stub};

#[derive(Debug, Default)]
pub(crate) struct Load {
    pub(crate) addr: u64,
    pub(crate) name: String,
    index: u64,
    bytes: Vec<u8>,
    /// Such as `8 b.toy:20`, by offset in the code.
    lines: Vec<String>,
    mapped_unwind_size: Option<u64>,
}

pub(crate) fn path(folder: &Path, pid: u32) -> PathBuf {
    folder.join(format!("jit-{pid}.dump"))
}

pub(crate) fn read(folder: &Path, pid: u32) -> Vec<Load> {
    let mut reader = JitDumpReader::new(File::open(path(folder, pid)).unwrap()).unwrap();
    assert_eq!((reader.header().version, reader.header().pid), (1, pid));
    let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    let (mut loads, mut next) = (Vec::new(), Load::default());
    while let Some(record) = reader.next_record().unwrap() {
        match record.parse().unwrap() {
            JitDumpRecord::CodeDebugInfo(table) => {
                for entry in table.entries {
                    let (at, file) =
                        (entry.code_addr - table.code_addr, entry.file_path.as_slice());
                    next.lines.push(format!("{at} {}:{}", text(&file), entry.line));
                }
                next.addr = table.code_addr;
            }
            JitDumpRecord::CodeUnwindingInfo(info) => {
                next.mapped_unwind_size = Some(info.mapped_size)
            }
            JitDumpRecord::CodeLoad(load) => {
                assert!(load.pid == pid && (next.lines.is_empty() || next.addr == load.code_addr));
                let (name, bytes) =
                    (text(&load.function_name.as_slice()), load.code_bytes.as_slice().into());
                let (addr, index) = (load.code_addr, load.code_index);
                loads.push(Load { addr, name, index, bytes, ..std::mem::take(&mut next) });
            }
            other => panic!("{other:?}"),
        }
    }
    loads
}

fn dumping() -> (TempDir, Dispatcher) {
    let folder = tempfile::tempdir().unwrap();
    let dispatcher = listening(&format!("jitdump={}", folder.path().display()));
    (folder, dispatcher)
}

#[test]
fn lines_follow_inlining_and_moves() {
    let (folder, dispatcher) = dumping();
    emit_with_inlining(&dispatcher, 0x1000);
    dispatcher.emit(|| CodeMove::new(CodeAddr(0x1000), CodeAddr(0x9000)));
    dispatcher.emit(|| CodeMove::new(CodeAddr(0x9000), CodeAddr(0x0800)));
    dispatcher.emit(|| CodeMove::new(CodeAddr(0x1000), CodeAddr(0x7000)));
    let loads = read(folder.path(), process::id());
    assert_eq!(loads.iter().map(|load| load.addr).collect::<Vec<_>>(), [0x1000, 0x9000, 0x800]);
    for load in loads {
        assert_eq!(load.name, "outer a.toy:10 [optimized]");
        let expected = "0 a.toy:10, 4 a.toy:11, 8 b.toy:20, 16 b.toy:21, 24 a.toy:13, 32 b.toy:22, 48 a.toy:0, 64 a.toy:0";
        assert_eq!(load.lines.join(", "), expected);
    }
}

#[test]
fn instructions_come_from_the_event_or_from_memory() {
    let (folder, dispatcher) = dumping();
    let memory = [7u8; 16];
    dispatcher.emit(|| stub(0x1000, "given").bytes(&[9; 20][..]));
    dispatcher.emit(|| stub(memory.as_ptr() as u64, "in memory"));
    dispatcher.emit(|| stub(0x1000, "nowhere"));
    dispatcher.emit(|| stub(0x2000, "bytecode").tier(Tier::Interpreted));
    let bytes: Vec<_> =
        read(folder.path(), process::id()).into_iter().map(|load| load.bytes).collect();
    assert_eq!(bytes, [[9; 16], [7; 16], [0; 16]]);
}

#[test]
fn unwind_tables_are_mapped_only_within_the_padding() {
    let (folder, dispatcher) = dumping();
    for size in 1..=8 {
        for length in 0..4 {
            let unwind = UnwindInfo::new(&[0; 4][..length]);
            for padding in [unwind.padding_needed(), 16] {
                let code = Code::new(CodeAddr(0x1000), size, CodeTag::Stub, Description::Name("f"));
                dispatcher.emit(|| code.unwind(unwind.padding(padding)));
            }
        }
    }
    let loads = read(folder.path(), process::id());
    let mapped: Vec<_> = loads.iter().map(|load| load.mapped_unwind_size.unwrap() != 0).collect();
    assert_eq!(mapped, [true, false].repeat(32));
}

#[test]
fn threads_vms_and_wasmtime_share_one_dump() {
    let folder = tempfile::tempdir().unwrap();
    let mut wasmtime = JitDumpFile::new(path(folder.path(), process::id()), 62).unwrap();
    let list = format!("jitdump={}", folder.path().display());
    std::thread::scope(|scope| {
        for vm in 1..=3 {
            let dispatcher = listening(&list);
            scope.spawn(move || {
                for addr in (vm << 20..).step_by(32).take(200) {
                    countdown::report(&dispatcher, &format!("{addr}"), addr as *const u8);
                    dispatcher.emit(|| CodeMove::new(CodeAddr(addr), CodeAddr(addr + 16)));
                }
            });
        }
        for _ in 0..200 {
            wasmtime.dump_code_load_record("wasm", &[0xc3], 1, process::id(), 1).unwrap();
        }
    });
    let loads = read(folder.path(), process::id());
    assert_eq!(loads.iter().map(|load| load.index).collect::<HashSet<_>>().len(), 1400);
    let ours = loads.iter().filter(|load| load.name != "wasm");
    let intact = |load: &&Load| {
        load.name.starts_with(&format!("{} ", load.addr & !16)) && load.lines.len() == 5
    };
    assert_eq!(ours.filter(intact).count(), 1200);
}

#[test]
fn any_names_and_positions_give_a_readable_table() {
    let (folder, dispatcher) = dumping();
    let dispatcher_and_gdb = [dispatcher, listening("gdb")];
    let text = "[a,\\n\\x00é ]{0,6}";
    let point = (0..4u32, proptest::option::of(0..4u32))
        .prop_map(|(line, inlining)| SourcePoint::at_line(line).inlining(inlining));
    let positions = prop::collection::vec((0..24u32, point.clone()), 0..8);
    proptest!(|(name in text, script in text, positions in positions, calls in prop::collection::vec(point, 0..3))| {
        let function = Function::new(FunctionId(1), &name).script(&script);
        let positions: Vec<_> = positions.into_iter().map(|(at, point)| Position::new(at, point)).collect();
        let inlinings: Vec<_> = calls.into_iter().map(|call| Inlining::new(function, call)).collect();
        let code = Code::new(CodeAddr(0x1000), 16, CodeTag::Function, Description::Function(function))
            .source(SourceInfo::new().positions(&positions).inlinings(&inlinings));
        for dispatcher in &dispatcher_and_gdb {
            dispatcher.emit(|| code);
            dispatcher.emit(|| CodeMove::new(CodeAddr(0x1000), CodeAddr(0x2000)));
            prop_assert!(dispatcher.take_failures().is_empty());
        }
    });
    let loads = read(folder.path(), process::id());
    assert!(loads.iter().any(|load| load.lines.len() > 3));
    for load in loads {
        assert!(load.bytes.len() == 16 && !load.name.contains('\n'), "{load:?}");
        let offsets =
            load.lines.iter().map(|row| row.split(' ').next().unwrap().parse::<u32>().unwrap());
        assert!(offsets.chain([17]).is_sorted_by(|a, b| a < b), "{load:?}");
    }
}
