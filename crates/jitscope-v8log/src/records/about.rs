//! The `jitscope-…` records in which another VM describes itself and its setbacks.

use jitscope::event::*;

use super::extras::{function, tier_named};
use crate::fields::Fields;
use crate::parser::{Parser, Reader};

pub(super) fn reader_for(kind: &[u8]) -> Option<Reader> {
    Some(match kind {
        b"thread-name" => |p, _, mut f| {
            let (thread, name) = (f.index()?, p.dialect.text(&mut f)?);
            p.emit(ThreadName::new(&name).thread(thread))
        },
        b"kinds" => |p, _, mut f| {
            let words: Vec<_> = std::iter::from_fn(|| f.next()).collect();
            let has = |word: &str| words.contains(&word.as_bytes());
            let kinds = ReportedKinds::new().deopts(has("deopts")).inline_caches(has("ics"));
            p.emit(kinds.collections(has("gc")))
        },
        b"author" => |p, _, f| author(p, f),
        b"cause" => |p, _, f| cause(p, f),
        b"abort" | b"exits" => setback,
        _ => return None,
    })
}

fn author(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let mut text = || parser.dialect.text(&mut fields);
    let (prefix, word, package) = (text()?, text()?, text()?);
    let author = match &*word {
        "user" => Author::User,
        "package" => Author::Package(&package),
        "runtime" => Author::Runtime,
        _ => return None,
    };
    parser.emit(ScriptAuthor::new(&prefix, author))
}

fn cause(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let texts: Vec<_> = std::iter::from_fn(|| parser.dialect.text(&mut fields)).take(6).collect();
    let [word, prefix, name, title, why, fix] = &texts[..] else { return None };
    let sign = match &**word {
        "code" => CauseSign::Code(prefix),
        "reason" => CauseSign::Reason(prefix),
        "gc" => CauseSign::Collection,
        _ => return None,
    };
    parser.emit(KnownCause::new(sign, name, title).why(why).fix(fix))
}

fn setback(parser: &mut Parser<'_>, kind: &[u8], mut fields: Fields<'_>) -> Option<()> {
    let (time, reason) = (fields.time()?, parser.dialect.text(&mut fields)?);
    let holder = function(parser, &mut fields)?;
    let place = SourceFrame::new(holder.borrow()).line(fields.ordinal()?).column(fields.ordinal()?);
    let place = place.tier(tier_named(&parser.dialect.text(&mut fields)?));
    if kind == b"jitscope-exits" {
        return parser.emit(SideExits::new(place, fields.number()?).reason(&reason).time(time));
    }
    let abort = CompileAbort::new(place, &reason).time(time);
    let abort = abort.first_line(fields.ordinal()?).last_line(fields.ordinal()?);
    let root = if fields.rest().is_some() { Some(function(parser, &mut fields)?) } else { None };
    parser.emit(abort.root(root.as_ref().map(|root| root.borrow())))
}
