//! `jitscope types`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use jitscope::type_profile::TypeProfile;
use jitscope_analysis::{Analyzer, Charge, TimeRange};
use jitscope_report::terminal::{self, View};
use jitscope_report::{Filter, Report, json};
use jitscope_typings::{Project, Written, declarations, jsdoc_patch};

use crate::args::TypesArgs;
use crate::load::{Source, describe};
use crate::output;

pub fn types(args: &TypesArgs) -> Result<ExitCode> {
    let sources = Source::all(&args.inputs)?;
    if let Some(other) = sources.iter().find(|source| !source.has_types()) {
        match other {
            Source::Recording(it) => bail!(
                "{} holds no types: record them with `jitscope run --types -- COMMAND`",
                it.folder.display()
            ),
            Source::Log(it) => {
                bail!("{} is no folder: types are read from a recording", it.path.display())
            }
        }
    }
    let filter = Filter { script: args.script.clone(), function: args.function.clone(), top: None };
    let analysis = Analyzer::new(TimeRange::default()).finish();
    let report = Report { analysis, input: describe(&sources)?, filter, charge: Charge::Itself };
    if args.jsdoc || args.dts {
        let Written { text, notes } = typings(args, &report)?;
        report.input.notes.iter().chain(&notes).for_each(|note| output::complain(note));
        if text.is_empty() {
            output::complain("There is no comment to add, so the patch is empty.");
        }
        return deliver(args, &text, |text| {
            // A patch holds lines of the source as they are.
            let lines = text
                .lines()
                .map(|it| terminal::printable(&it.replace('\t', "    ")).into_owned() + "\n");
            if io::stdout().is_terminal() { lines.collect() } else { text.into() }
        });
    }
    if args.json {
        let mut text = Vec::new();
        json::write(&report, None, &mut text)?;
        return deliver(args, &String::from_utf8(text)?, str::to_owned);
    }
    let view = View::Types { whole_files: args.full, only_mixed: args.mixed };
    let screen = output::screen(terminal_size::terminal_size_of(io::stdout()));
    let styled = terminal::render(&report, view, screen);
    let has_colour = anstream::stdout().current_choice() != anstream::ColorChoice::Never;
    let plain = anstream::adapter::strip_str(&styled).to_string();
    deliver(args, &plain, |plain| if has_colour { styled.clone() } else { plain.into() })
}

/// The types of several recordings as one profile, if any has them.
pub fn merged(sources: &[Source]) -> Result<Option<TypeProfile>> {
    let mut merged: Option<TypeProfile> = None;
    for recording in sources.iter().filter_map(Source::recording) {
        if let Some(profile) = recording.types()? {
            merged.get_or_insert_default().merge(profile);
        }
    }
    Ok(merged)
}

fn typings(args: &TypesArgs, report: &Report) -> Result<Written> {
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
    Ok(if args.dts {
        declarations(&project)
    } else {
        jsdoc_patch(&project, root.as_ref(), |path| fs::read(path).ok())
    })
}

fn deliver(args: &TypesArgs, text: &str, for_stdout: impl Fn(&str) -> String) -> Result<ExitCode> {
    match &args.output {
        Some(path) => {
            fs::write(path, text).map_err(|error| anyhow!("{}: {error}", path.display()))?
        }
        None => output::unless_closed(io::stdout().write_all(for_stdout(text).as_bytes()))?,
    }
    Ok(ExitCode::SUCCESS)
}
