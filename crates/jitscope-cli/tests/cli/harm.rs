//! A program does the same with and without `run`, on every Node, whatever it is given or does.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Output;
use std::time::{Duration, Instant};

use crate::support::*;

/// A shell command, in which `$RUN` is nothing or `jitscope run --`, and `$NODE` is Node's full
/// path. The other parts are the oldest Node that can run it, and words that `run` must say.
type Case = (u32, &'static str, &'static str);

const WHOLE: &str = "Recorded in";
const NO_ADDON: &str = "V8's own ticks stand in";
const OWN_LOG: &str = "a V8 log of its own";
const INCOMPLETE: &str = "The recording is incomplete";

#[test]
fn options_are_read_as_node_reads_them() {
    compare(&[
        (20, "$RUN node --env-file=heap.env options.js --prof --logfile=its-own", WHOLE),
        (22, "$RUN node --env-file permission.env options.js", NO_ADDON),
        (22, "cat permission.env | $RUN node --env-file=/dev/stdin options.js", NO_ADDON),
        (22, "$RUN node --allow_fs_read . -r ./early.js --permission options.js", NO_ADDON),
        (24, "$RUN node --experimental-config-file=permission.json options.js", NO_ADDON),
        (
            18,
            "NODE_OPTIONS='-r \"./early.js\"  --max-old-space-size=100' $RUN node options.js",
            WHOLE,
        ),
        (18, "NODE_OPTIONS= $RUN node -e 'require(\"./options.js\")' --no_addons", NO_ADDON),
        (
            18,
            "$RUN node -r ./early.js --prof options.js; ls isolate-*.log | wc -l; rm *.log",
            OWN_LOG,
        ),
        (
            18,
            "$RUN sh -c 'NODE_OPTIONS=${NODE_OPTIONS:---max-old-space-size=100} node options.js'",
            WHOLE,
        ),
        (
            20,
            "$RUN sh -c 'node --snapshot-blob b --build-snapshot early.js; node --snapshot-blob b'",
            "spoil",
        ),
    ]);
}

#[test]
fn a_node_that_is_started_by_its_full_path_starts_again_unchanged() {
    compare(&[
        (18, "$RUN sh -c '$NODE --no-warnings inherits.js 7<heap.env'", WHOLE),
        (22, "$RUN sh -c '$NODE --env-file=permission.env options.js'", NO_ADDON),
        (18, "$RUN sh -c '$NODE --title=mine -p process.title'", "was recorded as by --light"),
    ]);
}

#[test]
fn nothing_of_ours_needs_a_descriptor_or_a_path() {
    let own_folders = "mkdir -p cache tmp; export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp;";
    compare_in(
        Project::each(),
        own_folders,
        &[
            (18, "ulimit -n 128; $RUN node adversity.js descriptors temporary", WHOLE),
            (
                18,
                "ulimit -n 128; $RUN node --no-addons adversity.js descriptors recording",
                "recording",
            ),
            (18, "$RUN node adversity.js recording", "recording"),
            (18, "$RUN node adversity.js cache", INCOMPLETE),
            (18, "$RUN bash -c 'node -v; rm -rf tmp/* cache/*; node -p 1'", WHOLE),
        ],
    );
}

#[test]
fn nothing_of_ours_needs_a_privilege() {
    if !rustix::process::geteuid().is_root() {
        return println!("skipped: only root has privileges to give up");
    }
    // Conda's Node 20 refuses to give them up.
    let projects = Project::each().filter(|project| project.node.major != 20);
    compare_in(
        projects,
        "",
        &[
            (18, "$RUN node adversity.js privileges", INCOMPLETE),
            (18, "$RUN node --no-addons adversity.js privileges", INCOMPLETE),
        ],
    );
}

#[test]
fn the_preload_leaves_no_trace() {
    compare(&[
        (18, "$RUN node tracing.js", WHOLE),
        (18, "$RUN node mocks.js", WHOLE),
        (18, "$RUN node --pending-deprecation --throw-deprecation traces.js", WHOLE),
        (18, "$RUN node --frozen-intrinsics --disable-proto=throw adversity.js", WHOLE),
        (
            20,
            "$RUN node --test --experimental-test-coverage suite.js | grep -v 'duration\\|ms)\\||'",
            WHOLE,
        ),
        (
            18,
            "timeout 60 $RUN node --no-addons --interpreted_frames_native_stack deopt.js",
            "deadlock",
        ),
    ]);
}

#[test]
fn a_light_recording_leaves_no_trace() {
    compare(&[
        (18, "$LIGHT node mocks.js", WHOLE),
        (22, "$LIGHT sh -c '$NODE --no-warnings inherits.js 7<heap.env'", WHOLE),
        (24, "ulimit -n 128; $LIGHT node adversity.js descriptors recording", "recording"),
    ]);
}

#[test]
fn probes_leave_no_trace() {
    compare(&[
        (18, "$TYPES node hooked.mjs", WHOLE),
        (18, "$TYPES node asserts.js", WHOLE),
        (18, "$TYPES node mocks.js", WHOLE),
        (18, "$TYPES sh -c '$NODE adversity.js recording'", "recording"),
    ]);
}

#[test]
fn a_fault_in_the_set_up_names_its_path_and_cause() {
    let project = copy_programs(Project::any());
    for (set_up, status, words) in [
        ("export TMPDIR=/missing", 0, "cannot set up in /missing: No such file"),
        ("mkdir a:b; export TMPDIR=$PWD/a:b", 0, "colon"),
        ("export TMPDIR=$PWD/heap.env", 0, "heap.env: Not a directory"),
        ("export TMPDIR=$(printf 'a\\377'); mkdir $TMPDIR", 0, "UTF-8"),
        ("export XDG_CACHE_HOME=$PWD/new; ulimit -f 100", 2, "File too large"),
        ("ulimit -f 0", 2, "jitscope.json: File too large"),
    ] {
        let output = run(&project, &format!("{set_up}; $RUN node -p 1"), true);
        let said = said(&output);
        assert!(output.status.code() == Some(status) && said.contains(words), "{set_up}: {said}");
        assert_eq!(text(&output.stdout), if status == 0 { "1\n" } else { "" });
    }
}

#[test]
fn the_probe_has_a_time_limit() {
    let project = Project::any();
    let node = wrapper(&project, "[ -n \"$JITSCOPE_PROBING\" ] && sleep 600; echo ran");
    let start = Instant::now();
    let output = succeed(&mut project.run(&[], &[&node]));
    assert!(start.elapsed() < Duration::from_secs(300));
    assert_eq!(text(&output.stdout), "ran\n");
    assert!(said(&output).contains("gave no answer within 10 s"), "{}", said(&output));
}

#[test]
fn a_single_executable_is_run_only_once() {
    let project = Project::new(test_support::Node::version(26));
    // Node's own builds have the mark that tells one, and Conda's keep it in a library.
    let mark = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
    let node = wrapper(&project, &format!("echo once >> runs # {mark}:1"));
    let output = succeed(&mut project.run(&[], &[&node]));
    assert_eq!(fs::read_to_string(project.path("runs")).unwrap(), "once\n");
    assert!(said(&output).contains("is a single executable"), "{}", said(&output));
}

/// No such Node can be installed here, so an ordinary one pretends.
#[test]
fn on_an_unknown_v8_or_with_compressed_pointers_v8s_ticks_stand_in() {
    for (pretence, words) in [
        ("Object.defineProperty(process.versions, 'v8', { value: '99.1.0' })", "not 99.1.0"),
        (
            "Object.defineProperty(process, 'config', { value: { variables: { v8_enable_pointer_compression: 1 } } })",
            "compresses its pointers",
        ),
    ] {
        let project = Project::new(test_support::Node::version(26));
        project.write("pretend.js", pretence);
        let script = format!("exec {} -r ./pretend.js \"$@\"", node_of(&project));
        let report = project.record(&[&wrapper(&project, &script), &program("two-sites.js")]);
        assert!(has_note(&report, NO_ADDON) && has_note(&report, words), "{}", report["notes"]);
        assert!(ticks_under(&report, "main") > 0);
    }
}

fn compare(cases: &[Case]) {
    compare_in(Project::each(), "", cases);
}

fn compare_in(projects: impl Iterator<Item = Project>, set_up: &str, cases: &[Case]) {
    let mut faults = Vec::new();
    for project in projects.map(copy_programs) {
        for (_, command, words) in cases.iter().filter(|case| case.0 <= project.node.major) {
            let script = format!("{set_up} {command}");
            let [plain, recorded] = [false, true].map(|it| run(&project, &script, it));
            assert!(plain.status.success(), "{command}: {}", said(&plain));
            let is_same = (plain.status, &plain.stdout) == (recorded.status, &recorded.stdout);
            let says = said(&recorded);
            let is_diminished = says.contains(INCOMPLETE) || says.contains(NO_ADDON);
            if !is_same || !says.contains(words) || (*words == WHOLE && is_diminished) {
                let [plain, recorded] = [&plain, &recorded].map(|it| text(&it.stdout));
                let major = project.node.major;
                faults.push(format!(
                    "Node {major}: {command}\n{plain}---\n{recorded:.3000}---\n{says}"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn copy_programs(project: Project) -> Project {
    for file in fs::read_dir(program("harm")).unwrap().map(Result::unwrap) {
        project.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    project
}

fn run(project: &Project, script: &str, is_recorded: bool) -> Output {
    let prefix = |options| match is_recorded {
        true => format!("{JITSCOPE} run {options} -o {RECORDING} --"),
        false => String::new(),
    };
    let mut shell = project.command("sh");
    shell.args(["-c", script]).env("NODE", node_of(project));
    // The C library then overwrites freed memory, so that any use of it crashes at once.
    shell.env("MALLOC_PERTURB_", "165").env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
    shell
        .env("RUN", prefix(""))
        .env("LIGHT", prefix("--light"))
        .env("TYPES", prefix("--types"))
        .output()
        .unwrap()
}

/// Standard error, without the line breaks that fit it to a screen.
fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn node_of(project: &Project) -> String {
    text(&succeed(project.command("sh").args(["-c", "command -v node"])).stdout).trim().into()
}

/// A shell script that is called `node`.
fn wrapper(project: &Project, script: &str) -> String {
    project.write("wrapper/node", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path("wrapper/node"), PermissionsExt::from_mode(0o755)).unwrap();
    project.path("wrapper/node").to_str().unwrap().into()
}
