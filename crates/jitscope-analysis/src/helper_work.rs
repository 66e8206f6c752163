//! What the threads that are not sampled do.

/// What a thread that is not sampled was doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HelperWork {
    /// Whose thread it is.
    pub kind: HelperKind,
    /// For the pool, a few words such as `file system`.
    pub task: Option<&'static str>,
}

/// The kinds of thread that are not sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HelperKind {
    /// It does the jobs that the program hands off.
    Pool,
    /// It helps the collector.
    Collector,
    /// It compiles.
    Compiler,
    /// It is none of these.
    Other,
}
