//! Places that have no address.

use super::macros::record;
use super::{Function, Tier};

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
