//! The steps of loading, and the part that a function plays in them.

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
