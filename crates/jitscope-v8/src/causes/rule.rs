//! How one cause is recognised.

use jitscope_analysis::{Activity, Cause, FindingKind, FixScope, Verdict};

use super::work::Work;

pub(super) struct Rule {
    pub cause: &'static Cause,
    /// How the names of its frames start. A name with `*` in front may be anywhere in a frame's, and
    /// one like `node:fs` or `node:fs read` stands for the functions of that script. With no names,
    /// the rule is tried on every cost.
    pub frames: &'static [&'static str],
    /// What the source calls, such as `JSON.parse` or `.shift`. This stands in for frames that were
    /// lost in a library without frame pointers, or that a stripped Node has no names for.
    callees: &'static [&'static str],
    pub rank: Rank,
    condition: fn(&Work<'_>) -> bool,
    detail: fn(&Work<'_>) -> Option<String>,
    /// Whether the fix can gain anything in this run.
    helps: fn(&Work<'_>) -> bool,
    takes_inline_caches: bool,
    /// Whether its advice still holds when it is Node's own JavaScript that calls the engine's frames.
    pub holds_through_node: bool,
}

/// The order in which rules are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    /// It holds whatever the frames outside its own say.
    Overriding,
    /// It names a reason.
    Specific,
    /// It says only what kind of work was done.
    General,
    /// It is work that any code needs.
    Ordinary,
}

impl Rank {
    pub const ALL: [Self; 4] = [Self::Overriding, Self::Specific, Self::General, Self::Ordinary];
}

/// A cause that gives findings of the kind `call`, and whose cheap places make one finding.
pub(super) const fn call(
    name: &'static str,
    title: &'static str,
    why: &'static str,
    fix: &'static str,
) -> Cause {
    Cause {
        name,
        kind: Some(FindingKind::Call),
        title,
        why,
        fix: Some(fix),
        scope: FixScope::Places,
        waits_for_disk: false,
    }
}

pub(super) const fn waiting_for_disk(cause: Cause) -> Cause {
    Cause { waits_for_disk: true, ..cause }
}

impl Rule {
    pub const fn new(cause: &'static Cause, frames: &'static [&'static str]) -> Self {
        Self {
            cause,
            frames,
            callees: &[],
            rank: Rank::Specific,
            condition: |_| true,
            detail: |_| None,
            helps: |_| true,
            takes_inline_caches: false,
            holds_through_node: false,
        }
    }

    pub const fn or_calls(self, callees: &'static [&'static str]) -> Self {
        Self { callees, ..self }
    }

    pub const fn overriding(self) -> Self {
        Self { rank: Rank::Overriding, ..self }
    }

    pub const fn general(self) -> Self {
        Self { rank: Rank::General, ..self }
    }

    pub const fn ordinary(self) -> Self {
        Self { rank: Rank::Ordinary, ..self }
    }

    pub const fn when(self, condition: fn(&Work<'_>) -> bool) -> Self {
        Self { condition, ..self }
    }

    pub const fn detail(self, detail: fn(&Work<'_>) -> Option<String>) -> Self {
        Self { detail, ..self }
    }

    /// Puts what the source calls in the title.
    pub const fn naming_the_call(self) -> Self {
        self.detail(|work| work.callee())
    }

    pub const fn helps_when(self, helps: fn(&Work<'_>) -> bool) -> Self {
        Self { helps, ..self }
    }

    /// Time in an inline cache is otherwise left to its site.
    pub const fn even_in_inline_caches(self) -> Self {
        Self { takes_inline_caches: true, ..self }
    }

    pub const fn even_through_node(self) -> Self {
        Self { holds_through_node: true, ..self }
    }

    pub fn is_called_by(&self, work: &Work<'_>) -> bool {
        let callee = work.syntax.and_then(|syntax| syntax.callee.as_deref()).unwrap_or_default();
        self.callees
            .iter()
            .any(|it| if it.starts_with('.') { callee.ends_with(it) } else { callee == *it })
    }

    pub fn applies_to(&self, work: &Work<'_>) -> bool {
        // The caches that Node's own functions and builtins use are part of the call.
        let is_the_owners_cache = work.cost.activity == Activity::InlineCaches && work.is_direct();
        (self.takes_inline_caches || !is_the_owners_cache) && (self.condition)(work)
    }

    pub fn verdict(&self, work: &Work<'_>) -> Verdict {
        Verdict {
            cause: self.cause,
            detail: (self.detail)(work).map(Into::into),
            offers_fix: (self.helps)(work),
            is_confirmed: work.names_its_builtin(),
        }
    }
}
