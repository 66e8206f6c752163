//! `jitscope types`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use jitscope_analysis::{Analyzer, TimeRange};
use jitscope_import::{Source, describe, describe_with_originals};
use jitscope_report::terminal::{self, View};
use jitscope_report::{Filter, Report, json};
use jitscope_typings::{Project, Written, declarations, jsdoc_patch};

use crate::args::TypesArgs;
use crate::destination::Destination;
use crate::output;

pub fn types(args: &TypesArgs) -> Result<ExitCode> {
    let sources = Source::all(&args.inputs)?;
    sources.iter().try_for_each(require_types)?;
    let filter = Filter {
        script: args.script.clone(),
        function: args.function.clone(),
        ..Filter::default()
    };
    let analysis = Analyzer::new(TimeRange::default(), jitscope_v8::knowledge_of).finish();
    // Declarations are for the files that other code imports, which are those that ran.
    let read = if args.no_source_maps || args.dts { describe } else { describe_with_originals };
    let report = Report { filter, ..Report::new(analysis, read(&sources)?) };
    let file = args.output.as_deref().filter(|&path| path != Path::new("-"));
    let text = if args.jsdoc || args.dts {
        let text = typings(args, &report)?;
        // A patch holds lines of the source as they are.
        let shown =
            |line: &str| terminal::printable(&line.replace('\t', "    ")).into_owned() + "\n";
        let is_shown = file.is_none() && io::stdout().is_terminal();
        if is_shown { text.lines().map(shown).collect() } else { text }
    } else if args.json {
        let mut text = Vec::new();
        json::write(&report, None, &mut text)?;
        String::from_utf8(text)?
    } else {
        let view = View::Types { whole_files: args.full, only_mixed: args.mixed };
        let screen = output::screen(terminal_size::terminal_size_of(io::stdout()));
        let styled = terminal::render(&report, view, screen);
        let has_colour = anstream::stdout().current_choice() != anstream::ColorChoice::Never;
        let is_plain = file.is_some() || !has_colour;
        if is_plain { anstream::adapter::strip_str(&styled).to_string() } else { styled }
    };
    match file {
        Some(path) => Destination::fill(path, &sources, |out| Ok(out.write_all(text.as_bytes())?))?,
        None => output::unless_closed(io::stdout().write_all(text.as_bytes()))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn require_types(source: &Source) -> Result<()> {
    match source {
        Source::Recording(recording) if recording.types_file.is_some() => Ok(()),
        Source::Recording(recording) => bail!(
            "{} holds no types: record them with `jitscope run --types -- COMMAND`",
            recording.folder.display()
        ),
        Source::Log(log) => {
            bail!("{} is no folder: types are read from a recording", log.path.display())
        }
    }
}

fn typings(args: &TypesArgs, report: &Report) -> Result<String> {
    let scripts = report.input.types.iter().flat_map(|profile| &profile.scripts);
    let is_wanted = |name: &str| args.script.as_ref().is_none_or(|wanted| name.contains(wanted));
    let scripts: Vec<_> = scripts.filter(|script| is_wanted(&script.name)).collect();
    ensure!(
        !scripts.is_empty(),
        if args.script.is_some() {
            "--script matches no file with types"
        } else {
            "no function with probes ran"
        }
    );
    let project = Project::new(scripts);
    let root = report.input.cwd.as_deref().unwrap_or("/");
    let Written { text, notes } = if args.dts {
        declarations(&project)
    } else {
        jsdoc_patch(&project, root, |path| fs::read(path).ok())
    };
    report.input.all_notes().iter().chain(&notes).for_each(|note| output::complain(note));
    if text.is_empty() {
        output::complain("There is no comment to add, so the patch is empty.");
    }
    Ok(text)
}
