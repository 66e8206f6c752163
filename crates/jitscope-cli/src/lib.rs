//! The `jitscope` command: arguments and wiring. It is a library only for the fuzzer.

mod args;
mod attach;
mod command;
mod compare;
mod destination;
mod explain;
mod export;
mod manual;
mod output;
mod page;
mod prof_process;
mod recorded;
mod run;
mod show;
mod types;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use command::{Cli, Command};

/// Bad usage or input.
const FAILURE: u8 = 2;

/// Carries out a command line, whose first word is the program's name.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    if let Some(status) = run::act_as_helper() {
        return status;
    }
    let result = match Cli::parse_from(words).command {
        Command::Run(args) => run::run(&args),
        Command::Attach(args) => attach::attach(&args),
        Command::Preload(args) => attach::preload(&args),
        Command::Report(args) => show::report(&args),
        Command::Ics(args) => show::ics(&args),
        Command::Deopts(args) => show::deopts(&args),
        Command::Stalls(args) => show::stalls(&args),
        Command::Startup(args) => show::startup(&args),
        Command::Explain(args) => explain::explain(&args),
        Command::Diff(args) => compare::diff(&args),
        Command::Check(args) => compare::check(&args),
        Command::Export(args) => export::export(&args),
        Command::Types(args) => types::types(&args),
        Command::ProfProcess(args) => prof_process::prof_process(&args),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command()),
    };
    result.unwrap_or_else(|error| {
        output::complain(&format!("{error}"));
        ExitCode::from(FAILURE)
    })
}
