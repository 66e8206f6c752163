/// Narrows a report to some of its rows.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only scripts whose name holds this.
    pub script: Option<String>,
    /// Only functions whose name holds this.
    pub function: Option<String>,
    /// At most this many rows in a list.
    pub top: Option<usize>,
    /// Whether a call tree shows each frame of the runtime and of packages.
    pub all_frames: bool,
}

impl Filter {
    /// Whether some rows may be left out for their name.
    pub fn names_something(&self) -> bool {
        self.script.is_some() || self.function.is_some()
    }
}
