//! ```text
//! v8-version,major,minor,build,patch[,embedder],candidate
//! v8-platform,os,targetOs
//! shared-library,path,start,end[,slide]
//! profiler,begin,interval
//! profiler,end
//! ```

use std::time::Duration;

use jitscope::Event;
use jitscope::event::{Engine, Library, Platform, Sampling};

use crate::escape::{Units, verbatim};
use crate::fields::{Fields, decimal};
use crate::parser::Parser;

pub(super) fn version(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let mut part = || fields.number::<u32>();
    let (major, minor, build, patch) = (part()?, part()?, part()?, part()?);
    let embedder = verbatim(fields.next().filter(|field| decimal(field).is_none()).unwrap_or(b""));
    parser.dialect.v8_major = Some(major);
    parser.emit(Engine::new("V8", &format!("{major}.{minor}.{build}.{patch}{embedder}")))
}

pub(super) fn platform(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let (os, target_os) = (parser.dialect.text(&mut fields)?, parser.dialect.text(&mut fields)?);
    parser.emit(Platform::new(&os, &target_os))
}

pub(super) fn library(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let path = parser.dialect.raw_text(&mut fields)?;
    let path = parser.dialect.unescape(path, Units::Utf8);
    let library = Library::new(&path, fields.code_addr()?, fields.code_addr()?);
    parser.emit(library.slide(fields.signed().unwrap_or(0)))
}

pub(super) fn profiler(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    match parser.dialect.raw_text(&mut fields)? {
        b"begin" => {
            let old = !parser.dialect.jitscope && parser.dialect.v8_major.is_none_or(|v| v < 10);
            let interval = match fields.number()? {
                // Older versions wrote a fixed 1, meaning milliseconds.
                1 if old => Duration::from_millis(1),
                micros => Duration::from_micros(micros),
            };
            let call_sites = std::mem::take(&mut parser.extras.call_sites);
            let wait_stacks = std::mem::take(&mut parser.extras.wait_stacks);
            parser.emit(Sampling::new(interval).call_sites(call_sites).wait_stacks(wait_stacks))
        }
        b"end" => parser.emit(Event::SamplingStopped),
        _ => None,
    }
}
