//! The commands. Scripts rely on them: add, but never rename or remove.

use clap::{Parser, Subcommand};

use crate::args::{
    AttachArgs, IcsArgs, PreloadArgs, ReportArgs, RunArgs, ShowArgs, StallsArgs, StartupArgs,
    TypesArgs,
};

/// See what the JIT did to your code.
#[derive(Parser)]
#[command(
    name = "jitscope",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  jitscope run -- node app.js     Record a program and say what to fix
  jitscope run -- npm test        Record every Node process that a command starts
  jitscope ics --script src/      Look at the newest recording's inline caches
  jitscope report v8.log --json   Read a log that was recorded elsewhere"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a command, record every Node process in it, and print a summary on standard error
    #[command(after_help = "\
Examples:
  jitscope run -- node app.js                             Record a program and say what to fix
  jitscope run --light -- node server.js                  Record cheaply, without V8's log
  jitscope run --open -- npm test                         Record every process, and open the page
  jitscope run --delay 30s --duration 1m -- node app.js   Record one minute of a server
  jitscope run --types -- node app.js                     Record what functions receive and return")]
    Run(RunArgs),
    /// Record a Node process that is already running, and print a summary
    #[command(after_help = "\
Examples:
  jitscope attach 4242                  Record until Ctrl-C
  jitscope attach 4242 --duration 30s   Record half a minute")]
    Attach(AttachArgs),
    /// Install a preload with which a signal starts and stops a recording, and print Node's option for it
    #[command(after_help = "\
Examples:
  jitscope preload /opt/jitscope   Put what it prints in NODE_OPTIONS, then send SIGUSR2 twice")]
    Preload(PreloadArgs),
    /// Say what to fix and where the time went
    #[command(after_help = "\
Examples:
  jitscope report                         Sum up the newest recording
  jitscope report --view lines --top 20   The twenty costliest lines
  jitscope report --html page.html        One page that works offline
  jitscope report v8.log --json           Read a log that was recorded elsewhere")]
    Report(ReportArgs),
    /// List the inline caches that went polymorphic or megamorphic, with their shapes
    #[command(after_help = "\
Examples:
  jitscope ics --top 5                   The five costliest sites
  jitscope ics --script src/ --from 2s   Those of your own code, after the warm-up")]
    Ics(IcsArgs),
    /// List the places where optimised code was given up
    #[command(after_help = "\
Examples:
  jitscope deopts                     All of the newest recording
  jitscope deopts --function render   Those of one function")]
    Deopts(ShowArgs),
    /// List the longest turns of the event loop, and a server's time by route
    #[command(after_help = "\
Examples:
  jitscope stalls              Turns of 50 ms or more, each with its line and request
  jitscope stalls --min 10ms   Shorter ones too")]
    Stalls(StallsArgs),
    /// Show the tree of imports, and what each cost
    #[command(after_help = "\
Examples:
  jitscope startup                                   The costly imports of the newest recording
  jitscope startup --min-percent 0 --script lodash   Every module of one package")]
    Startup(StartupArgs),
    /// Say why a cause is slow, and how to mend it
    #[command(after_help = "\
Examples:
  jitscope explain property-order   One cause, by the name that JSON gives it
  jitscope explain regexp           Those that mention a word")]
    Explain(crate::explain::ExplainArgs),
    /// Show the types that `run --types` recorded, or write them as JSDoc or a .d.ts file
    #[command(after_help = "\
Examples:
  jitscope types --mixed                  Functions that receive several types
  jitscope types --jsdoc -o types.patch   A patch that adds the types as comments")]
    Types(TypesArgs),
    /// Say what got faster or slower, and which causes, slow sites and deopt loops came or went
    #[command(after_help = "\
Examples:
  jitscope diff before after              Compare two recordings
  jitscope diff before after --markdown   The same, for a pull request")]
    Diff(crate::compare::DiffArgs),
    /// Exit with 1 if a budget is broken, or a costly cause, site or deopt loop is new
    #[command(after_help = "\
Examples:
  jitscope check --save-baseline baseline.json   Once; commit the file
  jitscope check --baseline baseline.json        In CI, after each run")]
    Check(crate::compare::CheckArgs),
    /// Write a profile or a timeline for another viewer
    #[command(after_help = "\
Examples:
  jitscope export --format speedscope -o run.json    A profile for speedscope.app
  jitscope export --format perfetto -o run.pftrace   A timeline for ui.perfetto.dev")]
    Export(crate::export::ExportArgs),
    /// Stand in for `node --prof-process`, with its options, report and JSON
    #[command(after_help = "\
Examples:
  jitscope prof-process v8.log                Node's report
  jitscope prof-process --preprocess v8.log   JSON for speedscope")]
    ProfProcess(Box<crate::prof_process::ProfProcessArgs>),
    /// Print a script that completes jitscope's commands and flags in a shell
    #[command(after_help = "\
Examples:
  jitscope completions bash > ~/.local/share/bash-completion/completions/jitscope
  jitscope completions fish > ~/.config/fish/completions/jitscope.fish")]
    Completions(crate::manual::CompletionsArgs),
    /// Print or install the manual pages
    #[command(after_help = "\
Examples:
  jitscope man ~/.local/share/man/man1   Then `man jitscope` and `man jitscope-run` work")]
    Man(crate::manual::ManArgs),
}
