//! What the reader asks to see, and the room that there is for it.

use crate::Direction;

/// What to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// One screen: what to fix, and where the time went.
    Summary,
    /// Every finding.
    Findings,
    /// Self and total time by function.
    Functions,
    /// Time by source line.
    Lines,
    /// Time by script.
    Scripts,
    /// Time by package.
    Packages,
    /// Time by thread.
    Threads,
    /// Time by cause.
    Causes,
    /// Time by what the engine was doing.
    States,
    /// The call tree, without the nodes below this share of the ticks.
    Tree(Direction, f64),
    /// Inline caches: the slow ones, or `all`.
    Ics {
        /// Monomorphic sites too.
        all: bool,
    },
    /// Deopts.
    Deopts,
    /// The longest turns of the event loop, and a server's routes.
    Stalls,
    /// The tree of imports, without the modules below this share of the loading.
    Startup(f64),
    /// The CPU time of every thread and process.
    Cpu,
    /// The source, annotated with types.
    Types {
        /// Every line, and not only those on which a function starts.
        whole_files: bool,
        /// Only the functions that have a parameter of mixed type.
        only_mixed: bool,
    },
}

/// The size of the terminal, in characters.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// Lines are cut or wrapped to this.
    pub width: usize,
    /// The summary fits in this.
    pub height: usize,
}
