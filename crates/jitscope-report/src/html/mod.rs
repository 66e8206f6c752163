//! The report as one page that works offline. Its script is in `page/`.
//!
//! Nothing from the input appears in the page's markup but its title. The rest is in compressed
//! blocks that the script unpacks, each source text when it is first shown.

mod host;
mod model;
mod places;
mod schema;
mod sharing;
mod sites;
mod stacks;
mod types;

use std::io::{self, Write};
use std::thread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::Report;
use stacks::Stacks;

/// `scripts/bundle-page` makes it of the modules in `page/`, so that building needs no npm.
const SCRIPT: &str = include_str!("../../page/bundle.min.js");
const STYLE: &str = concat!(
    include_str!("../../page/style/theme.css"),
    include_str!("../../page/style/layout.css"),
    include_str!("../../page/style/widgets.css"),
    include_str!("../../page/style/narrow.css"),
);

/// Higher levels take twice the time to save a tenth.
const COMPRESSION: Compression = Compression::new(2);

/// Whether a page holds the text of the scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sources {
    /// Those that were sampled or have something to show.
    Included,
    /// None, and no literal or data of the program, so that the page can be shared.
    LeftOut,
}

/// Writes the page. The analysis must have kept its history. Filters do not apply. Without
/// sources, the report is left with only what may be shared.
pub fn write(report: &mut Report, sources: Sources, mut out: impl Write) -> io::Result<()> {
    let names = (sources == Sources::LeftOut).then(|| sharing::prepare(report));
    let report = &*report;
    let stacks = Stacks::of(report);
    let texts = match sources {
        Sources::Included => report.texts_worth_showing(&stacks),
        Sources::LeftOut => Vec::new(),
    };
    let blocks = thread::scope(|scope| {
        let packed = scope.spawn(|| {
            let blocks = texts
                .iter()
                .map(|(script, text)| block(&format!("source-{script}"), text.as_bytes()));
            blocks.collect::<io::Result<String>>()
        });
        let document = serde_json::to_vec(&report.page_document(&stacks, names))?;
        let own = block("document", &document)? + &block("stacks", &stacks.bytes)?;
        io::Result::Ok([own, packed.join().expect("compression does not panic")?])
    })?;

    let policy = format!(
        "default-src 'none'; script-src '{}'; style-src '{}'; img-src data:; base-uri 'none'; form-action 'none'",
        digest(SCRIPT),
        digest(STYLE)
    );
    let title = html_escape::encode_text(&report.input.title);
    write!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title} · jitscope</title>\n<link rel=\"icon\" href=\"data:,\">\n\
         <style>{STYLE}</style>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n\
         <script type=\"module\">{SCRIPT}</script>\n"
    )?;
    blocks.iter().try_for_each(|block| out.write_all(block.as_bytes()))?;
    out.write_all(b"<i id=\"end\" hidden></i>\n")
}

fn block(id: &str, content: &[u8]) -> io::Result<String> {
    let mut packer = GzEncoder::new(Vec::new(), COMPRESSION);
    packer.write_all(content)?;
    let text = BASE64_STANDARD.encode(packer.finish()?);
    Ok(format!("<script type=\"application/gzip\" id=\"{id}\">{text}</script>\n"))
}

/// A browser turns every line end into LF before it takes the hash.
fn digest(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n"))))
}
