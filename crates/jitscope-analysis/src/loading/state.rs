//! What a stack says of loading, read from its outermost frame inwards.

use super::stage::{LoadStep, Stage};
use crate::isolate::Resolved;
use crate::program::{FunctionIdx, PositionIdx};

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
