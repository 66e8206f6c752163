//! The line to the process that rewrites sources. A parser that runs out of stack or memory there
//! cannot take the program with it. Each message is its length, a line break and its text.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use crate::napi::{Call, Value};

/// Shared by the threads. It ends when this process does, which closes its input.
static REWRITER: Mutex<Option<Rewriter>> = Mutex::new(None);

struct Rewriter {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

pub(crate) fn ask(call: &Call) -> Result<Value, String> {
    let [program, option, folder, request] =
        [0, 1, 2, 3].map(|index| call.string_argument(index).unwrap_or_default());
    crate::loader::stay_loaded();
    let mut running = jitscope_core::internal::lock(&REWRITER);
    let rewriter = running.take().map_or_else(|| Rewriter::start(&program, [&option, &folder]), Ok);
    let mut rewriter = rewriter.map_err(|error| format!("the rewriter did not start: {error}"))?;
    match rewriter.exchange(&request) {
        Ok(answer) => {
            *running = Some(rewriter);
            call.string(&answer)
        }
        Err(error) => {
            let status = rewriter.process.kill().and_then(|()| rewriter.process.wait());
            let cause = status.map_or(error.to_string(), |status| status.to_string());
            Err(format!("the rewriter stopped ({cause})"))
        }
    }
}

impl Rewriter {
    fn start(program: &str, arguments: [&str; 2]) -> io::Result<Self> {
        let mut command = Command::new(program);
        // In a group of its own it outlives a Ctrl-C that the program handles.
        jitscope_os::set_apart(&mut command).args(arguments).current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, requests, answers: BufReader::new(answers) })
    }

    fn exchange(&mut self, request: &str) -> io::Result<Vec<u8>> {
        self.requests.write_all(format!("{}\n", request.len()).as_bytes())?;
        self.requests.write_all(request.as_bytes())?;
        let mut length = String::new();
        self.answers.read_line(&mut length)?;
        let mut answer = vec![0; length.trim_end().parse().map_err(io::Error::other)?];
        self.answers.read_exact(&mut answer)?;
        Ok(answer)
    }
}
