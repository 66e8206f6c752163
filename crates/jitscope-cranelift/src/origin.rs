use std::fmt;

use cranelift_codegen::ir::SourceLoc;
use jitscope::event::{
    Code, CodeAddr, CodeTag, Description, Function, SourceInfo, SourcePoint, Tier,
};

/// Where a function comes from. See [`ReportingModule::define`](crate::ReportingModule::define).
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// The event, but for what only compiling can tell.
    pub(crate) outline: Code<'a>,
    pub(crate) locate: &'a dyn Fn(SourceLoc) -> SourcePoint,
}

impl<'a> Origin<'a> {
    /// A function of the program, whose `SourceLoc`s are line numbers in its script.
    pub fn function(function: Function<'a>) -> Self {
        Self::new(CodeTag::Function, Description::Function(function))
    }

    /// Any other code, such as a stub.
    pub fn new(tag: CodeTag<'a>, description: Description<'a>) -> Self {
        let locate = &|location: SourceLoc| SourcePoint::at_line(location.bits());
        Self { outline: Code::new(CodeAddr(0), 0, tag, description), locate }
    }

    /// Says what a `SourceLoc` stands for, where it is not a line number.
    #[must_use]
    pub fn locate(self, locate: &'a dyn Fn(SourceLoc) -> SourcePoint) -> Self {
        Self { locate, ..self }
    }

    /// Which of the VM's compilers this is.
    #[must_use]
    pub fn tier(self, tier: Tier) -> Self {
        Self { outline: self.outline.tier(tier), ..self }
    }

    /// The code is entered from a running loop.
    #[must_use]
    pub fn osr(self, osr: bool) -> Self {
        Self { outline: self.outline.osr(osr), ..self }
    }

    /// The script, the function's extent in it, and inlined calls. Positions come from Cranelift.
    #[must_use]
    pub fn source(self, source: SourceInfo<'a>) -> Self {
        Self { outline: self.outline.source(source), ..self }
    }
}

impl fmt::Debug for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Origin")
            .field("description", &self.outline.description)
            .finish_non_exhaustive()
    }
}
