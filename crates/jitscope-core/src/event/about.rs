//! What a VM says about itself and its program, so that reports can be true to it.

use super::macros::record;

record! {
    /// What a thread is called from now on. Report it before the thread is sampled.
    pub struct ThreadName<'a> {
        /// Its name.
        name: &'a str,
    }
    options {
        /// The system's id for it. Absent, it is the first thread that the stream samples.
        thread: u32,
    }
}

record! {
    /// The kinds of event that this VM reports whenever they happen. Where a kind is not set, a
    /// report says that it was not reported, and not that nothing happened.
    #[derive(Default)]
    pub struct ReportedKinds {}
    defaults {
        /// [`Deopt`](super::Deopt)s, [`CompileAbort`](super::CompileAbort)s or
        /// [`SideExits`](super::SideExits), whichever the VM has.
        deopts: bool,
        /// [`IcTransition`](super::IcTransition)s.
        inline_caches: bool,
        /// Collections, as [`Event::Gc`](super::Event::Gc) or as the state of its ticks.
        collections: bool,
    }
}

record! {
    /// Whose the scripts are whose names start in one way. Report it before any of them. The
    /// longest prefix that fits a name decides, and a script that none fits is the user's.
    pub struct ScriptAuthor<'a> {
        /// Such as `/usr/share/lua/`, or one script's whole name.
        prefix: &'a str,
        /// Whose they are.
        author: Author<'a>,
    }
}

/// Who wrote a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Author<'a> {
    /// The user, who can edit it.
    User,
    /// The package with this name.
    Package(&'a str),
    /// The VM's own library. Its time is charged to the line that called it.
    Runtime,
}

record! {
    /// A cause of slowness that is particular to this VM, in its own words.
    pub struct KnownCause<'a> {
        /// How it shows. Of the causes that fit, the one with the longest prefix is taken.
        sign: CauseSign<'a>,
        /// Its stable name, such as `megamorphic-call`: the `diagnosis` of the JSON report.
        name: &'a str,
        /// What is happening, in a few words.
        title: &'a str,
    }
    defaults {
        /// Why that is slow, in whole sentences.
        why: &'a str,
        /// What to write instead.
        fix: &'a str,
    }
}

/// How a [`KnownCause`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CauseSign<'a> {
    /// As time in a stub, a native function or a function of the runtime whose name starts with this.
    Code(&'a str),
    /// As a deopt, an aborted compilation or a side exit whose reason starts with this.
    Reason(&'a str),
    /// As time spent collecting garbage.
    Collection,
}
