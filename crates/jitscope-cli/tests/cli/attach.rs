//! `attach` and the idle preload. Each test starts its own process, whose inspector gets a free port.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::*;

const SERVICE: &str = "service.js";
const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";
const ANY_PORT: &str = "--inspect-port=0";

/// A process that has printed its first line. It is killed when this is dropped.
struct Running(Child, String);

/// What a recording adds to a process, and must take away again.
#[derive(Debug, PartialEq)]
struct Traces {
    timers: usize,
    samplers: usize,
    logs: usize,
    listeners: usize,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self(child, line.trim().into())
    }

    fn service(project: &Project, option: &str) -> Self {
        Self::start(project.command("node").args([option, &program(SERVICE)]))
    }

    fn pid(&self) -> String {
        self.0.id().to_string()
    }

    fn traces(&self) -> Traces {
        let read = |name: &str| {
            fs::read_to_string(format!("/proc/{}/{name}", self.pid())).unwrap_or_default()
        };
        let list = |name| fs::read_dir(format!("/proc/{}/{name}", self.pid())).unwrap().flatten();
        let files: Vec<_> = list("fd").filter_map(|it| it.path().read_link().ok()).collect();
        let is_own_listener = |line: &&str| {
            let fields: Vec<_> = line.split_whitespace().collect();
            fields[3] == "0A" && files.contains(&format!("socket:[{}]", fields[9]).into())
        };
        let name_of = |task: fs::DirEntry| fs::read_to_string(task.path().join("comm")).ok();
        Traces {
            timers: read("timers").matches("ID:").count(),
            samplers: list("task").filter_map(name_of).filter(|it| it == "jitscope\n").count(),
            logs: files.iter().filter(|it| it.to_string_lossy().contains("-v8.log")).count(),
            listeners: read("net/tcp").lines().filter(is_own_listener).count(),
        }
    }

    fn wait_until(&self, is_done: impl Fn(&Traces) -> bool) {
        let start = Instant::now();
        while !is_done(&self.traces()) {
            assert!(start.elapsed() < Duration::from_secs(60), "{:?}", self.traces());
            sleep(Duration::from_millis(20));
        }
    }

    /// It must still be working.
    fn end(mut self) {
        drop(self.0.stdin.take());
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn attach(project: &Project, target: &Running, options: &[&str]) -> Command {
    project.jitscope(&[&["attach", &target.pid(), "-o", RECORDING], options].concat())
}

fn assert_service_found(report: &Value) {
    let top = &report["findings"][0];
    assert_eq!(
        json!([top["function"], top["line"]]),
        json!(["total", marked_line(SERVICE, "site")]),
        "{:#}",
        report["findings"]
    );
    assert!(!report["findings"].to_string().contains("close()"), "{}", report["findings"]);
    // Our own hooks have a name.
    assert!(
        !rows(&report["functions"])
            .iter()
            .any(|it| it["script"] == "<anonymous>" && it["name"] == "begin")
    );
    assert!(ticks_under(report, "inWorker") > 0, "{}", report["isolates"]);
    assert_eq!(json!([report["gaps"], report["records"]["skipped"]]), json!([[], {}]));
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn a_loaded_server_is_recorded_and_left_as_it_was_even_if_jitscope_is_killed() {
    for project in Project::each() {
        let service = Running::service(&project, ANY_PORT);
        let before = service.traces();
        for ending in [Signal::KILL, Signal::INT] {
            let mut recorder =
                attach(&project, &service, &[]).stderr(Stdio::null()).spawn().unwrap();
            service.wait_until(|now| now.logs == 2 && now.listeners == before.listeners);
            assert!(service.traces().timers > before.timers);
            if ending == Signal::INT {
                sleep(Duration::from_millis(700));
                let other = project.refusal(&["attach", &service.pid()]);
                assert!(other.ends_with("it is already being recorded"), "{other}");
            }
            signal(&recorder, ending);
            assert_eq!(recorder.wait().unwrap().success(), ending == Signal::INT);
            service.wait_until(|now| *now == before);
        }
        assert_service_found(&project.report(&[RECORDING]));
        service.end();
    }
}

#[test]
#[ignore = "takes several minutes"]
fn a_hundred_times_over() {
    for project in Project::each() {
        let service = Running::service(&project, ANY_PORT);
        let before = service.traces();
        for _ in 0..100 {
            succeed(&mut attach(&project, &service, &["--duration", "100ms"]));
        }
        service.wait_until(|now| *now == before);
        service.end();
    }
}

#[test]
fn a_loop_that_never_yields_gets_its_line() {
    let script = "
        const items = Array.from({ length: 64 }, (_, n) => ({ [`tag${n}`]: true, price: n, tax: n }));
        const keys = ['price', 'tax'];
        (function spin() {
            for (let i = 0, sum = 0; ; i++) {
                sum = (sum + items[i & 63][keys[i & 1]]) | 0;
                if (i === 3e7) fs.writeSync(1, 'ready\\n');
            }
        })()";
    for project in Project::each() {
        let busy = Running::start(project.command("node").args([ANY_PORT, "-e", script]));
        let before = busy.traces();
        succeed(&mut attach(&project, &busy, &["--duration", "500ms"]));
        let top = &project.report(&[RECORDING])["findings"][0];
        assert_eq!(json!([top["function"], top["line"]]), json!(["spin", 6]));
        busy.wait_until(|now| *now == before);
    }
}

#[test]
fn a_pattern_that_was_compiled_earlier_is_read_from_the_source_or_gets_no_fix() {
    let script = r"const text = ' '.repeat(2000) + 'x', blanks = /\s+$/, built = [RegExp(' +$')];
        const work = () => [text.replace(blanks, ''),
            built[0].test(text)];
        work(), work(), work(), console.log(), setInterval(work);";
    for project in Project::each() {
        project.write("main.js", script);
        let busy = Running::start(project.command("node").args([ANY_PORT, "main.js"]));
        succeed(&mut attach(&project, &busy, &["--duration", "700ms"]));
        let report = project.report(&[RECORDING]);
        let of = |diagnosis| row_with(&report["findings"], "diagnosis", diagnosis);
        let (known, unknown) = (of("regexp-backtracking"), of("regexp-matching"));
        assert_eq!(
            json!([
                known["title"],
                known["line"],
                unknown["title"],
                unknown["line"],
                unknown["fix"]
            ]),
            json!([r"backtracking in /\s+$/", 2, "matching regular expressions", 3, null])
        );
        assert!(!report.to_string().contains("Regular expression code"));
    }
}

#[test]
fn a_node_that_a_loader_has_started_is_recorded() {
    let project = Project::any();
    let service = Running::start(
        project.command(LOADER).arg(&project.node.path).args([ANY_PORT, &program(SERVICE)]),
    );
    succeed(&mut attach(&project, &service, &["--duration", "700ms"]));
    assert_service_found(&project.report(&[RECORDING]));
    service.end();
}

#[test]
fn an_inspector_that_was_open_stays_open() {
    let project = Project::any();
    let script = "console.log(new URL(inspector.url()).port); process.stdin.resume()";
    let idle = Running::start(project.command("node").args(["--inspect=0", "-e", script]));
    let before = idle.traces();
    assert!(project.refusal(&["attach", &idle.pid()]).ends_with("name it with --port"));
    succeed(&mut attach(&project, &idle, &["--port", &idle.1, "--duration", "100ms"]));
    idle.wait_until(|now| *now == before);
    assert_eq!(before.listeners, 1);
    idle.end();
}

#[test]
fn what_cannot_be_recorded_is_refused_and_gets_no_signal() {
    let project = Project::any();
    let ours = TcpListener::bind("127.0.0.1:0").unwrap();
    ours.set_nonblocking(true).unwrap();
    let port = ours.local_addr().unwrap().port().to_string();
    let node =
        |option| vec!["node", ANY_PORT, option, "-e", "console.log(); process.stdin.resume()"];
    let taken = format!("--inspect-port={port}");
    let path = project.node.path.to_str().unwrap();
    // As a debugger does, this maps each of Node's files in order to read it.
    let reader = "import glob, mmap, signal, sys
signal.signal(signal.SIGUSR1, lambda *_: sys.exit(1))
names = [sys.argv[1], *glob.glob(sys.argv[1].replace('bin/node', 'lib/libnode.so*'))]
maps = [mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) for file in [*map(open, names)]]
print(flush=True), sys.stdin.read()";
    for (words, options, reason) in [
        (vec!["sh", "-c", "trap 'exit 1' USR1; echo; cat"], vec![], "is no Node"),
        (vec!["python3", "-c", reader, path], vec![], "is no Node"),
        ([&[LOADER, path], &node("--no-addons")[1..]].concat(), vec![], "--no-addons"),
        (node("--disable-sigusr1"), vec![], "--disable-sigusr1"),
        (node("--no-addons"), vec![], "--no-addons"),
        (node("--inspect-publish-uid=stderr"), vec![], "lacks http"),
        (node("--inspect-port=0.0.0.0:0"), vec![], "other machines"),
        (node(&taken), vec![], "another process has port"),
        (node(ANY_PORT), vec!["--port", &port], "does not listen on"),
    ] {
        let process = Running::start(project.command(words[0]).args(&words[1..]));
        let refusal = project.refusal(&[&["attach", &process.pid()], &options[..]].concat());
        assert!(refusal.contains(reason), "{refusal}");
        assert_eq!(process.traces().listeners, 0);
        process.end();
    }
    assert!(ours.accept().is_err());
    assert!(project.refusal(&["attach", "0"]).ends_with("there is no process 0"));
}

#[test]
fn the_idle_preload_records_from_one_signal_to_the_next() {
    for project in Project::each() {
        let option = project.show(&["preload", "a folder"]);
        let mut node = project.command("node");
        let service = Running::start(node.env("NODE_OPTIONS", option.trim()).arg(program(SERVICE)));
        let before = service.traces();
        assert_eq!((before.samplers, project.list("").len()), (0, 1));
        signal(&service.0, Signal::USR2);
        service.wait_until(|now| now.logs == 2);
        sleep(Duration::from_millis(700));
        signal(&service.0, Signal::USR2);
        service.wait_until(|now| *now == before);
        assert_service_found(&project.report(&[]));
        service.end();
    }
}
