//! What is known at each point of the walk over a program.

use jitscope::type_profile::FunctionProfile;

use crate::Positions;
use crate::edits::Edits;
use crate::exit::Exit;

pub struct Rewriter<'a> {
    pub source: &'a str,
    pub probe: &'a str,
    pub positions: Positions,
    pub edits: Edits,
    pub exit: Exit,
    pub is_strict: bool,
    pub functions: Vec<FunctionProfile>,
    pub site_count: usize,
    pub uses: Uses,
    pub assignments: usize,
    pub in_assertion: bool,
    /// The name for the anonymous function or class that starts at this offset.
    pub hint: Option<(u32, String)>,
    pub class: EnclosingClass,
}

/// What the nearest function that is no arrow has been seen to do.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// It may read `arguments`.
    pub arguments: bool,
    /// It declares something called `arguments`.
    pub own_arguments: bool,
}

#[derive(Default)]
pub struct EnclosingClass {
    pub name: String,
    pub is_derived: bool,
}
