use jitscope_analysis::{FunctionIdx, Place};

/// A finding, ready to be laid out.
#[derive(Debug)]
pub struct Explained {
    /// What happened.
    pub title: String,
    /// Where, if that much is known.
    pub function: Option<FunctionIdx>,
    /// The expression to point at.
    pub place: Option<Place>,
    /// Why.
    pub cause: Option<String>,
    /// What to write instead.
    pub fix: Option<String>,
}

impl Explained {
    /// The cause and the fix as one paragraph.
    pub fn explanation(&self) -> Option<String> {
        let sentences: Vec<_> = [&self.cause, &self.fix].into_iter().flatten().cloned().collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}
