//! The perf map's text, and how both of perf's files are opened and shared.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use jitscope::event::*;
use jitscope::listeners::{JitDump, PerfMap};
use test_support::process::{guest, run};

use crate::{in_fork, jitdump, listening, stub, take_perf_map};

fn map_path() -> String {
    format!("/tmp/perf-{}.map", process::id())
}

#[test]
fn perf_map_has_one_sound_line_for_each_load_and_move() {
    run(&mut guest(|| {
        let dispatcher = listening("perf-map");
        dispatcher.emit(|| stub(0x1000, "a,b\nc\0d"));
        dispatcher.emit(|| stub(0x2000, "f"));
        dispatcher.emit(|| stub(0x3000, "bytecode").tier(Tier::Interpreted));
        dispatcher.emit(|| CodeMove::new(CodeAddr(0x3000), CodeAddr(0x3100)));
        dispatcher.emit(|| CodeMove::new(CodeAddr(0x1000), CodeAddr(0x4000)));
        dispatcher.emit(|| CodeDelete::new(CodeAddr(0x2000)));
        dispatcher.emit(|| CodeMove::new(CodeAddr(0x2000), CodeAddr(0x2100)));
        dispatcher
            .emit(|| Code::new(CodeAddr(0x5000), 1, CodeTag::RegExp, Description::RegExp("a+")));
        assert_eq!(fs::metadata(map_path()).unwrap().permissions().mode() & 0o777, 0o600);
        let expected = "1000 10 a,b c d\n2000 10 f  \n4000 10 a,b c d\n5000 1 /a+/\n";
        assert_eq!(take_perf_map(process::id()), expected);
    }));
}

#[test]
fn perf_map_is_shared_with_other_engines() {
    run(&mut guest(|| {
        fs::write(map_path(), "1 1 theirs\n").unwrap();
        let mut theirs = File::options().append(true).open(map_path()).unwrap();
        let (first, second) = (listening("perf-map"), listening("perf-map"));
        first.emit(|| stub(0x10, "first"));
        theirs.write_all(b"2 1 more\n").unwrap();
        second.emit(|| stub(0x20, "second"));
        let expected = "1 1 theirs\n10 10 first\n2 1 more\n20 10 second\n";
        assert_eq!(take_perf_map(process::id()), expected);
    }));
}

#[test]
fn the_file_of_an_earlier_process_with_this_id_is_emptied() {
    run(&mut guest(|| {
        let mut stale = File::create(map_path()).unwrap();
        stale.write_all(b"10 10 stale\n").unwrap();
        stale.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
        listening("perf-map").emit(|| stub(0x10, "fresh"));
        assert_eq!(take_perf_map(process::id()), "10 10 fresh\n");
    }));
}

#[test]
fn links_and_pipes_are_refused() {
    run(&mut guest(|| {
        let folder = tempfile::tempdir().unwrap();
        let victim = folder.path().join("victim");
        fs::write(&victim, "untouched").unwrap();

        symlink(&victim, map_path()).unwrap();
        let error = PerfMap::new().unwrap_err().to_string();
        fs::remove_file(map_path()).unwrap();
        assert!(error.contains(&map_path()) && error.contains("symbolic link"), "{error}");

        let dump = jitdump::path(folder.path(), process::id());
        let plants: [fn(&Path, &Path); 3] = [
            |victim, dump| symlink(victim, dump).unwrap(),
            |victim, dump| fs::hard_link(victim, dump).unwrap(),
            |_, dump| _ = run(Command::new("mkfifo").arg(dump)),
        ];
        for plant in plants {
            plant(&victim, &dump);
            assert!(JitDump::in_folder(&folder).is_err());
            fs::remove_file(&dump).unwrap();
        }
        assert_eq!(fs::read_to_string(victim).unwrap(), "untouched");
    }));
}

#[test]
fn an_unwritable_folder_is_an_error_that_names_the_file() {
    // Not even root can create a file here.
    let error = JitDump::in_folder("/proc").unwrap_err().to_string();
    assert!(error.starts_with("\"/proc/jit-"), "{error}");
}

#[test]
fn a_full_disk_stops_the_listeners_and_leaves_whole_records() {
    run(&mut guest(|| {
        let folder = tempfile::tempdir().unwrap();
        let dispatcher = listening(&format!("perf-map,jitdump={}", folder.path().display()));
        // Writes are cut short at this size, as they are at the end of a disk.
        let limit = libc::rlimit { rlim_cur: 1000, rlim_max: 1000 };
        // SAFETY: `limit` is valid.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
        for index in 0..100 {
            dispatcher.emit(|| stub(0x1000 + 16 * index, "eight by"));
        }
        let failures = dispatcher.take_failures();
        assert_eq!(
            failures.iter().map(|f| &*f.listener).collect::<Vec<_>>(),
            ["jitdump", "perf-map"]
        );
        assert!(failures.iter().all(|failure| failure.to_string().contains("no storage space")));
        assert!(!dispatcher.is_active());
        assert_eq!(take_perf_map(process::id()).len(), 1000 / 17 * 17);
        let dump = jitdump::path(folder.path(), process::id());
        assert_eq!(fs::metadata(dump).unwrap().len(), 40 + 960 / 81 * 81);
    }));
}

#[test]
fn a_child_gets_files_of_its_own_with_the_code_it_inherited() {
    run(&mut guest(|| {
        let folder = tempfile::tempdir().unwrap();
        let dispatcher = listening(&format!("perf-map,jitdump={}", folder.path().display()));
        dispatcher.emit(|| stub(0x10, "before"));
        let child = in_fork(|| {
            dispatcher.emit(|| stub(0x20, "child"));
            dispatcher.emit(|| CodeMove::new(CodeAddr(0x10), CodeAddr(0x30)));
        });
        dispatcher.emit(|| stub(0x40, "after"));
        for (pid, expected) in [
            (child, "10 10 before\n20 10 child\n30 10 before\n"),
            (process::id(), "10 10 before\n40 10 after\n"),
        ] {
            assert_eq!(take_perf_map(pid), expected);
            let loads = jitdump::read(folder.path(), pid);
            let lines = loads.iter().map(|load| format!("{:x} 10 {}\n", load.addr, load.name));
            assert_eq!(lines.collect::<String>(), expected);
        }
    }));
}

#[test]
fn forking_while_another_thread_reports_leaves_no_lock_held() {
    run(&mut guest(|| {
        let folder = tempfile::tempdir().unwrap();
        let dispatcher = listening(&format!("gdb,perf-map,jitdump={}", folder.path().display()));
        let done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    dispatcher.emit(|| stub(0x10, "busy"));
                }
            });
            let forks = || {
                for _ in 0..10 {
                    let child = in_fork(|| dispatcher.emit(|| stub(0x20, "child")));
                    assert!(take_perf_map(child).ends_with("20 10 child\n"));
                }
            };
            let outcome = scope.spawn(forks).join();
            done.store(true, Ordering::Relaxed);
            outcome.unwrap();
        });
        take_perf_map(process::id());
    }));
}
