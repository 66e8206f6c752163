//! The functions of the program that a VM runs.

use super::macros::record;
use super::{FunctionId, Tier};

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

record! {
    /// A place in a function, for a VM that has no address for it.
    pub struct SourceFrame<'a> {
        /// The function. Describe it in the same way wherever it is reported.
        function: Function<'a>,
    }
    defaults {
        /// From 1; 0 is unknown.
        line: u32,
        /// From 1; 0 is unknown.
        column: u32,
        /// How the function is being run, if this is a frame of a stack.
        tier: Tier,
    }
}
