//! What the reference says of each cause, whatever kind of finding it gives.

use std::borrow::Cow;

use crate::cause::Cause;

/// One cause in general words. A finding says the same of its own place.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The stable name, which JSON gives as `diagnosis`.
    pub name: &'static str,
    /// The `kind` of its findings. Time that nobody can act on gives none.
    pub kind: Option<&'static str>,
    /// What is happening.
    pub what: Cow<'static, str>,
    /// Why that is slow.
    pub why: &'static str,
    /// What to write instead.
    pub fix: Option<&'static str>,
}

impl Entry {
    /// The name, what, why and fix.
    pub const fn of_kind(kind: &'static str, [name, what, why, fix]: [&'static str; 4]) -> Self {
        Self { name, kind: Some(kind), what: Cow::Borrowed(what), why, fix: Some(fix) }
    }
}

impl From<&Cause> for Entry {
    fn from(cause: &Cause) -> Self {
        let Cause { name, why, fix, .. } = *cause;
        let (kind, what) = (cause.kind.map(|it| it.as_str()), cause.title_with(None).into());
        Self { name, kind, what, why, fix }
    }
}
