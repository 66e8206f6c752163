//! A small dynamic language whose VM shows every part of jitscope at work. It runs on Linux x86-64.
//!
//! ```text
//! compiler ─► bytecode ─► interpreter ◄─► jit
//!                              │           │
//!                              ▼           ▼
//!                               instruments ─► the tools that `main` starts
//! ```
//!
//! What a VM does for jitscope's sake is in `instruments/`, and in the calls to it. `properties.rs`
//! keeps its inline caches in the library's feedback vectors, and `jit/` speculates on them.

mod builtins;
mod bytecode;
mod call_stack;
mod compiler;
mod heap;
mod instruments;
mod interpreter;
mod jit;
mod operators;
mod properties;
mod routine;
mod shapes;
mod tools;
mod value;
mod vm;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use instruments::Instruments;
use tools::Tools;
use vm::Vm;

const DEMO_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/demo.toy");
const DEMO: &str = include_str!("../programs/demo.toy");

/// Runs a program in a toy language. Set JITSCOPE_LISTEN=jitdump, gdb, perf-map or vtune to be seen
/// by those tools.
#[derive(Parser)]
struct Args {
    /// The file to run [default: a demonstration]
    program: Option<PathBuf>,
    /// Only interpret
    #[arg(long)]
    no_jit: bool,
    #[command(flatten)]
    tools: tools::Choices,
}

fn main() -> ExitCode {
    run(&Args::parse()).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(args: &Args) -> Result<(), Box<dyn Error>> {
    let (path, source) = match &args.program {
        None => (DEMO_PATH.into(), DEMO.into()),
        Some(path) => {
            let source = std::fs::read_to_string(path)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            (std::path::absolute(path)?.display().to_string(), source)
        }
    };
    let instruments = Instruments::new(path)?;
    let tools = Tools::start(&args.tools, &instruments)?;
    let outcome = Vm::load(source.trim_start_matches('\u{feff}'), instruments, !args.no_jit)
        .and_then(|vm| vm.run());
    tools.finish()?;
    Ok(outcome?)
}
