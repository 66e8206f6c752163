//! What a stack says of loading, read from its outermost frame inwards.

use crate::isolate::Resolved;
use crate::program::{FunctionIdx, PositionIdx};

/// What a module loader is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LoadStep {
    /// Finding the module that is compiled next.
    Resolve,
    /// Reading it.
    Read,
    /// Compiling it.
    Compile,
    /// About to run it: the next frame of the program is its top level.
    Enter,
    /// Finding one of several modules that load together.
    Link,
    /// Reading one of those.
    Fetch,
    /// Going through their imports, and connecting those with exports.
    Bind,
    /// Looking for the exports of a module of another kind, which one of those imports.
    Scan,
}

/// The part that a function plays in loading modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// It plays none.
    #[default]
    Other,
    /// It is the user's or a package's.
    Program,
    /// It is a loader's, and starts this step.
    Starts(LoadStep),
    /// It is a loader's. It serves the step that is under way, or else starts this one.
    Serves(LoadStep),
    /// It reads files.
    Reads,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LoadState {
    /// The innermost top level.
    pub module: Option<FunctionIdx>,
    /// What a loader inside that is doing.
    pub step: Option<LoadStep>,
    /// The program's innermost call outside that loader.
    pub caller: Option<PositionIdx>,
    /// Whether that loader is in the middle of going through a module's imports.
    pub is_linking: bool,
}

impl LoadState {
    #[inline]
    pub fn enter(self, frame: &Resolved) -> Self {
        let caller = Some(frame.position);
        match (frame.stage, self.step) {
            (Stage::Program, Some(LoadStep::Enter)) => {
                Self { module: Some(frame.outer), step: None, caller, is_linking: false }
            }
            (Stage::Program, None) => Self { caller, ..self },
            (Stage::Starts(step @ LoadStep::Bind), _) => {
                Self { step: Some(step), is_linking: true, ..self }
            }
            (Stage::Starts(step), _) | (Stage::Serves(step), None) => {
                Self { step: Some(step), ..self }
            }
            (Stage::Reads, Some(LoadStep::Compile)) => Self { step: Some(LoadStep::Read), ..self },
            _ => self,
        }
    }

    pub fn is_under_loader(&self) -> bool {
        self.module.is_some() || self.step.is_some()
    }
}
