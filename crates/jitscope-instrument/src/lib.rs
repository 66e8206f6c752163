//! Rewrites JavaScript and TypeScript so that each function reports the values that it receives and
//! returns.
//!
//! Text is only inserted, never with a line break, and each insertion lies between [`OPEN`] and
//! [`CLOSE`]. So line numbers stay, and a function's own text can be had back. The one exception is
//! that a few type annotations are overwritten with spaces.
//!
//! The rewritten code needs three names in scope.
//!
//! - The *probe*, whose name the caller chooses, is called as `probe(site, value)` and returns
//!   `value`. Sites are numbered from 0 in the order of [`Instrumented::functions`].
//! - The *counter* has that name and [`COUNTER_SUFFIX`]. It is called as `counter(cell, value)`
//!   for a value whose type is known, and returns `value`. Each site has a cell for each
//!   [`Primitive`], but uses only one this way, so the order in which its types came can be told.
//! - [`HELPERS`].
//!
//! ```
//! use jitscope_instrument::{Dialect, instrument};
//!
//! let rewritten = instrument("function isSet(x) { return x > 0; }", Dialect::default(), "p")?;
//! let bare = rewritten.code.replace("/*<$*/", "").replace("/*$>*/", "");
//! assert_eq!(bare, r#"function isSet(x) {typeof x=="number"?pc(0,x):p(0,x); return pc(7,(x > 0)); }"#);
//! # Ok::<(), jitscope_instrument::Error>(())
//! ```
#![forbid(unsafe_code)]

mod edits;
mod error;
mod exit;
pub mod names;
mod parameters;
mod parse;
mod positions;
mod primitives;
mod reserved;
mod returns;
mod rewriter;
mod tokens;
mod walk;

pub use error::{Error, MAX_SOURCE_BYTES};
pub use parse::{Dialect, Goal, with_program};
pub use positions::Positions;
pub use primitives::Primitive;
pub use reserved::{CLOSE, COUNTER_SUFFIX, HELPERS, OPEN};
pub use walk::Instrumented;

/// Adds calls to the function named `probe`.
pub fn instrument(source: &str, dialect: Dialect, probe: &str) -> Result<Instrumented, Error> {
    let is_used = |text: &&str| memchr::memmem::find(source.as_bytes(), text.as_bytes()).is_some();
    if let Some(reserved) = [OPEN, CLOSE, HELPERS].into_iter().find(is_used) {
        return Err(Error::Reserved(reserved));
    }
    with_program(source, dialect, |program| walk::rewrite(program, dialect.goal, probe))
}
