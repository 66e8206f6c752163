//! `prof-process`, which stands in for `node --prof-process`.

mod args;

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
pub use args::ProfProcessArgs;
use jitscope_analysis::NativeLibrary;
use jitscope_import::{name_of, process_ticks, unreadable_note};
use jitscope_recording::{MAX_SOURCE_MAP_BYTES, SymbolLists, parse_source_map, read_text};
use jitscope_report::prof_process::{Layout, NativeFunctions, Originals, Output, TickProcessor};

use crate::output;

struct OnDisk(SymbolLists);

pub fn prof_process(args: &ProfProcessArgs) -> Result<ExitCode> {
    let path = args.logs.last().expect("the log has a default");
    let name = name_of(path);
    let given = |path: &Option<String>| path.as_ref().filter(|p| !p.is_empty()).map(PathBuf::from);
    let mut symbols =
        OnDisk(SymbolLists::new(given(&args.target), given(&args.apk_embedded_library)));
    let mut processor =
        TickProcessor::new(wanted_output(args)?, args.ticks.selection(), &mut symbols);

    let input_notes = process_ticks(path, &mut processor)?;

    let mut notes = Vec::new();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    output::unless_closed(processor.finish(&name, &mut out).and_then(|found| {
        notes = found;
        out.flush()
    }))?;
    if args.logs.len() > 1 {
        notes.push(format!("Only the last log was read, as in Node: {name}."));
    }
    notes.extend(input_notes);
    notes.extend(unreadable_note(&symbols.0.unreadable()));
    // Standard output is Node's, to the byte.
    notes.iter().for_each(|note| output::complain(note));
    Ok(ExitCode::SUCCESS)
}

fn wanted_output(args: &ProfProcessArgs) -> Result<Output> {
    Ok(if args.serialize_vm_symbols {
        Output::NativeSymbols
    } else if args.preprocess {
        Output::Preprocessed
    } else {
        Output::Text(Box::new(Layout {
            hidden: args.frames.hidden(),
            caller_levels: args.call_graph_size,
            ignore_unknown: args.ignore_unknown,
            only_summary: args.only_summary,
            originals: args.source_map.as_deref().map(source_map).transpose()?,
        }))
    })
}

fn source_map(path: &Path) -> Result<Originals> {
    let name = path.to_string_lossy();
    let json = read_text(path, MAX_SOURCE_MAP_BYTES)
        .map_err(|error| anyhow!("{name} cannot be read: {error}"))?;
    let (map, script) =
        parse_source_map(&json).map_err(|error| anyhow!("{name} is no source map: {error}"))?;
    // A map that does not name its script is taken to be named after it, as `app.js.map` is.
    Ok(Originals::new(map, script.as_deref().unwrap_or(name.trim_end_matches(".map"))))
}

impl NativeFunctions for OnDisk {
    fn find(&mut self, library: &NativeLibrary, offset: u64) -> Option<(Range<u64>, String)> {
        self.0.find(library, offset)
    }

    fn all(&mut self, library: &NativeLibrary) -> Vec<(Range<u64>, String)> {
        self.0.all(library)
    }
}
