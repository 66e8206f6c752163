//! Scripts, and the way from an instruction back to its source.
//!
//! A VM gives what it knows about a place in the source: a line, an offset, or both. Native
//! profilers and debuggers need lines. Reports can also work from an offset and the [`Script`].

use super::macros::record;
use super::{Function, ScriptId};
use crate::clock::Timestamp;

record! {
    /// A script's text. Report it before the first code that refers to it.
    pub struct Script<'a> {
        /// Its id.
        id: ScriptId,
        /// Its path or URL, empty if it has none.
        name: &'a str,
        /// The whole text.
        source: &'a str,
    }
}

record! {
    /// Where a script lies in its file, and its source map.
    pub struct ScriptDetails<'a> {
        /// Its id.
        id: ScriptId,
        /// Its path or URL.
        name: &'a str,
    }
    defaults {
        /// Added to every line.
        line_offset: i32,
        /// Added to columns on the first line.
        column_offset: i32,
        /// Empty if there is none.
        source_map_url: &'a str,
    }
}

record! {
    /// A step in a script's life.
    pub struct ScriptStep<'a> {
        /// Such as `create` or `deserialize`.
        step: &'a str,
        /// The script.
        id: ScriptId,
    }
    options {
        /// When it happened.
        time: Timestamp,
    }
}

record! {
    /// The link from one piece of [`Code`](super::Code) to the source.
    #[derive(Default)]
    pub struct SourceInfo<'a> {}
    defaults {
        /// The offset at which the function starts in its script.
        start: u32,
        /// The offset at which it ends.
        end: u32,
        /// Sorted by code offset. Each entry holds until the next.
        positions: &'a [Position],
        /// The calls that were inlined. [`SourcePoint::inlining`] is an index into this.
        inlinings: &'a [Inlining<'a>],
    }
    options {
        /// The script of the outermost function.
        script: ScriptId,
    }
}

record! {
    /// The instructions from `code_offset` on come from `source`.
    pub struct Position {
        /// Bytes from the start of the code.
        code_offset: u32,
        /// The place in the source.
        source: SourcePoint,
    }
}

record! {
    /// A place in a function's script.
    #[derive(Default)]
    pub struct SourcePoint {}
    defaults {
        /// From 1; 0 is unknown.
        line: u32,
        /// From 1, in UTF-16 units; 0 is unknown.
        column: u32,
    }
    options {
        /// From 0, in UTF-16 units.
        offset: u32,
        /// The inlined call whose function holds this place. Absent in the outermost function.
        inlining: u32,
    }
}

record! {
    /// A call that the compiler inlined.
    pub struct Inlining<'a> {
        /// The callee. Where only its id is given, the rest is in its own earlier code events.
        /// Id 0 with no name is the outermost function itself.
        function: Function<'a>,
        /// The call, which may itself lie in an earlier inlining.
        call_site: SourcePoint,
    }
}

impl SourcePoint {
    /// A place known by its line.
    pub fn at_line(line: u32) -> Self {
        Self::new().line(line)
    }

    /// A place known by its offset.
    pub fn at_offset(offset: u32) -> Self {
        Self::new().offset(offset)
    }
}
