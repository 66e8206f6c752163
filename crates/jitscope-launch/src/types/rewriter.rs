//! This program, started by a Node process of the run to rewrite its sources.
//!
//! Each message, in both directions, is its length, a line break and its text. A request's text is
//! a line of JSON and the source. An answer's is a line of JSON and the new code, or nothing if the
//! source is to run as it is.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use jitscope_instrument::{Dialect, Goal};
use serde::Deserialize;

use super::cache::{Cache, probe_name, write_in_one_step};
use super::settings::TypeSettings;

const OPTION: &str = "--jitscope-rewriter";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    name: String,
    goal: String,
    always: bool,
    /// The source had no half of a surrogate pair, and so came through UTF-8 unchanged.
    is_text: bool,
}

pub fn act() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    args.next().filter(|argument| argument == OPTION)?;
    let settings = args.next().and_then(|folder| TypeSettings::read(Path::new(&folder)));
    let is_done = settings.is_some_and(|settings| serve(&settings).is_ok());
    Some(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn serve(settings: &TypeSettings) -> Result<()> {
    let cache = Cache::new(&settings.cache, &settings.program);
    let (mut requests, mut answers) = (io::stdin().lock(), io::stdout().lock());
    while let Some(message) = receive(&mut requests)? {
        let (header, source) = message.split_once('\n').context("no header")?;
        let request: Request = serde_json::from_str(header)?;
        let answer = answer(&request, source, settings, &cache).unwrap_or_else(|error| {
            settings.notes.add(&format!("{} ran without probes: {error}.", request.name));
            String::new()
        });
        writeln!(answers, "{}", answer.len())?;
        answers.write_all(answer.as_bytes())?;
        answers.flush()?;
    }
    Ok(())
}

fn receive(requests: &mut impl BufRead) -> Result<Option<String>> {
    let mut length = String::new();
    if requests.read_line(&mut length)? == 0 {
        return Ok(None);
    }
    let mut message = vec![0; length.trim_end().parse()?];
    requests.read_exact(&mut message)?;
    Ok(Some(String::from_utf8(message)?))
}

fn answer(
    request: &Request,
    source: &str,
    settings: &TypeSettings,
    cache: &Cache,
) -> Result<String> {
    if !request.always && !settings.selection.has(&request.name) {
        return Ok(String::new());
    }
    ensure!(request.is_text, "its text holds half of a surrogate pair");
    let goal = match &*request.goal {
        "module" => Goal::Module,
        "script" => Goal::Script,
        _ => Goal::Either,
    };
    let dialect = Dialect::of_file(&request.name, goal);
    let key = cache.key(source, dialect);
    let entry = cache.get_or_rewrite(&key, source, dialect)?;
    let parts = entry.parts();
    if parts.sites == "0" {
        return Ok(String::new());
    }
    for (extension, text) in [("source", source), ("functions", parts.functions)] {
        let path = settings.folder.join(&key).with_extension(extension);
        if !path.exists() {
            write_in_one_step(&path, text).context("the temporary folder cannot be written to")?;
        }
    }
    let (probe, sites, code) = (probe_name(&key), parts.sites, parts.code);
    Ok(format!("{{\"key\":\"{key}\",\"probe\":\"{probe}\",\"sites\":{sites}}}\n{code}"))
}
