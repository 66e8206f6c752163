//! The modules that each thread loaded, who imported them, and what that cost.
//!
//! The runtime only says when each was compiled, and with what stack. The times come from the samples.

mod charges;
mod imports;
mod ledger;
mod stage;
mod state;
mod tree;

use std::sync::Arc;
use std::time::Duration;

pub use imports::CostlyImport;
pub(crate) use imports::single_out_imports;
pub(crate) use ledger::Ledger;
pub use stage::{LoadStep, Stage};
pub(crate) use state::LoadState;

use crate::notation::Origin;
use crate::program::{Place, ScriptIdx};

/// One module of one thread. In a list of them, each is followed by all that it loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Module {
    /// The path or URL of the file that ran.
    pub name: Arc<str>,
    /// Its script, if its code or text was reported.
    pub script: Option<ScriptIdx>,
    /// Whose it is.
    pub origin: Origin,
    /// An index into the analysis's `isolates`.
    pub isolate: usize,
    /// When it had been compiled, from the start of the run.
    pub compiled_at: Duration,
    /// Whether its imports are declared, and loaded before any of them runs.
    pub is_es_module: bool,
    /// The index of the module whose loading included its own.
    pub parent: Option<usize>,
    /// How many levels lie above it.
    pub depth: usize,
    /// How many modules it loaded, at any depth.
    pub descendants: usize,
    /// The first `import` or `require` of it.
    pub imported_at: Option<Place>,
    /// Its own time.
    pub times: LoadTimes,
    /// With that of its descendants.
    pub total: LoadTimes,
    /// The end of the last sample of its loading.
    loading_until: Duration,
    /// The latest time at which one of its functions was called for the first time.
    first_called_at: Option<Duration>,
}

/// Time on the CPU or waiting for files, without the recording's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LoadTimes {
    /// Finding the file, and linking its exports.
    pub resolve: Duration,
    /// Reading it.
    pub read: Duration,
    /// Compiling it, with any hook that transforms it.
    pub compile: Duration,
    /// Running its top level.
    pub run: Duration,
}

/// One declaration or call that imports a module.
#[derive(Clone, Copy, Debug)]
pub struct ImportEdge {
    /// The index of the module that it means.
    pub target: usize,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
    /// Whether it is a call, which loads the module only when it is reached.
    pub is_dynamic: bool,
}

impl LoadTimes {
    /// All four together.
    pub fn sum(&self) -> Duration {
        [self.read, self.compile, self.run].into_iter().fold(self.resolve, Duration::saturating_add)
    }
}

impl std::ops::AddAssign for LoadTimes {
    fn add_assign(&mut self, other: Self) {
        self.resolve = self.resolve.saturating_add(other.resolve);
        self.read = self.read.saturating_add(other.read);
        self.compile = self.compile.saturating_add(other.compile);
        self.run = self.run.saturating_add(other.run);
    }
}

impl Module {
    /// What it adds to its thread's start-up, which ended at `loaded_at` if the event loop ran.
    /// The entry's own top level is left out, since that is all of some programs.
    pub(crate) fn start_up_time(&self, loaded_at: Option<Duration>) -> Duration {
        match (self.parent, self.imported_at) {
            (Some(_), _) => Duration::ZERO,
            _ if loaded_at.is_some_and(|end| self.compiled_at > end) => Duration::ZERO,
            (None, None) => self.total.sum() - self.times.run,
            (None, Some(_)) => self.total.sum(),
        }
    }
}
