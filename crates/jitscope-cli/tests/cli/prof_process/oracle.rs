//! Gets right answers from Node's tick processor, by keeping two of its bugs from striking. Its `nm`
//! prints only the symbols near a sample, which fit in the 1 MiB that it reads. And in its copy of
//! the log, the builtins lie outside the library, where V8 itself sometimes puts them.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use jitscope_recording::full_name;

use crate::support::{Project, program, succeed, text};

pub const LOG: &str = "v8.log";
/// Node keeps 32 bits of a page number, so a move by 1 << 44 would be none.
const BUILTINS_MOVED_BY: u64 = 1 << 40;
const NM: &str = "#!/bin/sh\nfor last; do :; done\n[ \"$4\" = -D ] || cat \"${last##*/}.nm\"\n";

/// Records [`LOG`], and prepares Node's copy of it.
pub fn record(project: &Project) {
    let timers =
        if project.node.major < 22 { "--log-internal-timer-events" } else { "--log-timer-events" };
    let flags = ["--prof", "--log-deopt", "--no-logfile-per-isolate", "--logfile=v8.log", timers];
    succeed(project.command("node").args(flags).arg(program("mixed.js")));
    let log = fs::read_to_string(project.path(LOG)).unwrap();
    let records: Vec<Vec<_>> = log.lines().map(|line| line.split(',').collect()).collect();
    let of_kind = |kind| records.iter().filter(move |fields| fields[0] == kind);
    let sampled: BTreeSet<_> = of_kind("tick").flatten().filter_map(|f| address(f)).collect();
    let builtins: Vec<_> = of_kind("code-creation")
        .filter(|fields| matches!(fields[1], "Builtin" | "BytecodeHandler"))
        .map(|fields| (address(fields[4]).unwrap(), fields[5].parse::<u64>().unwrap()))
        .collect();
    let is_builtin = |at: u64| builtins.iter().any(|&(start, size)| at.wrapping_sub(start) < size);
    let moved: BTreeSet<_> = (sampled.iter().copied().filter(|&at| is_builtin(at)))
        .chain(builtins.iter().map(|&(start, _)| start))
        .collect();

    let mut copy = String::new();
    for fields in &records {
        if fields[0] == "shared-library" {
            let (start, end) = (address(fields[2]).unwrap(), address(fields[3]).unwrap());
            let offsets: Vec<_> = sampled.range(start..end).map(|at| at - start).collect();
            if offsets.is_empty() {
                continue;
            }
            list_symbols(project, fields[1], &offsets);
        }
        let fields = fields.iter().map(|&field| match address(field) {
            Some(at) if moved.contains(&at) => format!("{:#x}", at + BUILTINS_MOVED_BY),
            _ => field.to_owned(),
        });
        copy += &(fields.collect::<Vec<_>>().join(",") + "\n");
    }
    project.write(&format!("node/{LOG}"), copy);
    project.write("node/nm", NM);
    fs::set_permissions(project.path("node/nm"), fs::Permissions::from_mode(0o755)).unwrap();
}

/// What Node prints for its copy.
pub fn answer(project: &Project, options: &[&str]) -> String {
    let mut node = project.command("node");
    node.current_dir(project.path("node")).args(["--prof-process", "--nm=./nm"]);
    // Through a pipe, Node can end before it has written everything.
    node.stdout(fs::File::create(project.path("answer")).unwrap());
    succeed(node.args(options).arg(LOG));
    fs::read_to_string(project.path("answer")).unwrap()
}

/// `nm` decides where each symbol lies and which alias names it. The spelling of C++ names is ours,
/// and has a test of its own.
fn list_symbols(project: &Project, library: &str, offsets: &[u64]) {
    let run = |tool, args: &[&str]| {
        let output = project.command(tool).env("LC_ALL", "C").args(args).output().unwrap();
        text(&output.stdout).to_owned()
    };
    let hex = |digits: &str| u64::from_str_radix(digits, 16).unwrap();
    let headers = run("objdump", &["-h", library]);
    let Some(section) = headers.lines().find(|line| line.contains(" .text ")) else { return };
    let section: Vec<_> = section.split_whitespace().collect();
    let shift = hex(section[3]) - hex(section[5]);
    let notes = run("readelf", &["-n", library]);
    let id = notes.split_once("Build ID: ").map_or("none", |(_, id)| id.lines().next().unwrap());
    let debug_file = format!("/usr/lib/debug/.build-id/{}/{}.debug", &id[..2], &id[2..]);

    let mut listing = String::new();
    for table in [&[library][..], &["-D", library], &[&debug_file]] {
        let all = run("nm", &[&["-n", "-S"], table].concat());
        let symbols: Vec<_> = (all.lines().filter_map(|line| line.rsplit_once(' ')))
            .filter(|(head, _)| !head.starts_with(' ') && head.ends_with(['t', 'T', 'w', 'W']))
            .map(|(head, name)| (hex(&head[..16]), head, name))
            .collect();
        let mut starts: Vec<_> = symbols.iter().map(|symbol| symbol.0).collect();
        starts.dedup();
        let near = offsets.iter().flat_map(|offset| {
            let next = starts.partition_point(|&start| start <= offset + shift);
            &starts[next.saturating_sub(2)..starts.len().min(next + 1)]
        });
        let near: BTreeSet<_> = near.collect();
        for (_, head, name) in symbols.iter().filter(|symbol| near.contains(&symbol.0)) {
            listing += &format!("{head} {}\n", full_name(name));
        }
    }
    let name = Path::new(library).file_name().unwrap().to_str().unwrap();
    project.write(&format!("node/{name}.nm"), listing);
}

fn address(field: &str) -> Option<u64> {
    u64::from_str_radix(field.strip_prefix("0x")?, 16).ok()
}
