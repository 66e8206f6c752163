//! `explain`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use jitscope_analysis::Entry;
use jitscope_report::{reference, terminal};

use crate::output;

#[derive(Args)]
pub struct ExplainArgs {
    /// A cause's name, or words to look for [default: list them all]
    #[arg(value_name = "CAUSE")]
    words: Vec<String>,
}

pub fn explain(args: &ExplainArgs) -> Result<ExitCode> {
    let wanted = args.words.join(" ").to_lowercase();
    let mut entries = reference::entries(&jitscope_v8::all_causes());
    let is_named = entries.iter().any(|entry| entry.name == wanted);
    let has_words = |Entry { name, what, why, .. }: &Entry| {
        let text = format!("{name} {what} {why}").to_lowercase();
        wanted.split_whitespace().all(|word| text.contains(word))
    };
    entries.retain(|entry| if is_named { entry.name == wanted } else { has_words(entry) });
    ensure!(!entries.is_empty(), "no cause matches \"{wanted}\"; `jitscope explain` lists them");
    let screen = output::screen(terminal_size::terminal_size_of(io::stdout()));
    let text = terminal::render_entries(&entries, screen);
    output::unless_closed(write!(anstream::stdout(), "{text}")).map(|()| ExitCode::SUCCESS)
}
