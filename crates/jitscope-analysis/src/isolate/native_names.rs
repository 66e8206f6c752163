use std::sync::Arc;

use jitscope::event::{CodeAddr, Library};

use super::native::{Libraries, Symbols};
use crate::notation::Notation;

/// Gives native code the names that an analysis would, for what works on the events themselves.
pub struct NativeNames {
    libraries: Libraries,
    symbols: Arc<dyn Symbols>,
    notation: &'static dyn Notation,
}

impl NativeNames {
    /// Names for one isolate's process.
    pub fn new(symbols: Arc<dyn Symbols>, notation: &'static dyn Notation) -> Self {
        Self { libraries: Libraries::default(), symbols, notation }
    }

    /// Takes note of a library.
    pub fn add(&mut self, library: &Library<'_>) {
        self.libraries.add(library);
    }

    /// The function at `addr`, or else its library's file name.
    pub fn name(&self, addr: CodeAddr) -> Option<String> {
        let (function, _) = self.libraries.describe(addr, Some(&*self.symbols), self.notation)?;
        Some(function.name.to_string())
    }
}
