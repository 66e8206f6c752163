//! The functions of the program that a VM runs.

use super::FunctionId;
use super::macros::record;

record! {
    /// A function of the program.
    pub struct Function<'a> {
        /// The same for all of its compiled versions.
        id: FunctionId,
        /// The bare name, empty if it has none.
        name: &'a str,
    }
    defaults {
        /// The path or URL of its script.
        script: &'a str,
        /// From 1; 0 is unknown.
        line: u32,
        /// From 1; 0 is unknown.
        column: u32,
    }
}
