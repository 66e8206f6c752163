//! Writing to the user's terminal or pipe.

use std::io::{self, Write};

use jitscope_report::terminal::{Screen, printable};
use terminal_size::{Height, Width};

/// Output that goes to a file or a pipe is laid out for this screen.
const DEFAULT_SCREEN: Screen = Screen { width: 100, height: 40 };
/// The prompt and the lines around the summary.
const OTHER_LINES: usize = 2;

/// The size of the terminal, if `size` found one.
pub fn screen(size: Option<(Width, Height)>) -> Screen {
    size.map_or(DEFAULT_SCREEN, |(Width(width), Height(height))| Screen {
        width: usize::from(width).min(120),
        height: usize::from(height).saturating_sub(OTHER_LINES),
    })
}

/// A reader that has seen enough, as `head` has, is no error.
pub fn unless_closed(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write the report: {error}")
        }
        _ => Ok(()),
    }
}

/// One line on standard error.
pub fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "jitscope: {}", printable(message));
}
