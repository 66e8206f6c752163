//! `completions` and `man`, both made from the definition of the arguments.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::output;

#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell to complete for
    shell: Shell,
}

#[derive(Args)]
pub struct ManArgs {
    /// Write jitscope.1, and a page for each command, into this folder [default: print jitscope.1]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn completions(args: &CompletionsArgs, mut top: Command) -> Result<ExitCode> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut top, "jitscope", &mut script);
    print(&script)
}

pub fn man(args: &ManArgs, top: Command) -> Result<ExitCode> {
    let mut top = top.disable_help_subcommand(true);
    top.build();
    let Some(folder) = &args.folder else { return print(&page(&top)?) };
    let write = |command: &Command| {
        let name = Man::new(command.clone()).get_filename();
        fs::write(folder.join(name), page(command)?)
    };
    fs::create_dir_all(folder)
        .and_then(|()| top.get_subcommands().chain([&top]).try_for_each(write))
        .map_err(|error| anyhow!("{}: {error}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// The examples get a section of their own, in which lines are not joined.
fn page(command: &Command) -> io::Result<Vec<u8>> {
    let mut page = Vec::new();
    let source = concat!("jitscope ", env!("CARGO_PKG_VERSION"));
    Man::new(command.clone().after_help(None)).source(source).render(&mut page)?;
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let mut section = Roff::new();
    section.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in examples.lines().skip(1) {
        section.text([roman(line.trim_start())]);
    }
    section.control("fi", []).to_writer(&mut page)?;
    Ok(page)
}

fn print(text: &[u8]) -> Result<ExitCode> {
    output::unless_closed(io::stdout().write_all(text)).map(|()| ExitCode::SUCCESS)
}
