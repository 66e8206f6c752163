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
pub mod names;
mod parameters;
mod parse;
mod positions;
mod primitives;
mod returns;
mod rewriter;
mod tokens;

use jitscope::type_profile::FunctionProfile;
pub use parse::{Dialect, Goal, with_program};
pub use positions::Positions;
pub use primitives::Primitive;

/// Starts every insertion.
pub const OPEN: &str = "/*<$*/";
/// Ends every insertion.
pub const CLOSE: &str = "/*$>*/";

/// Makes the counter's name of the probe's.
pub const COUNTER_SUFFIX: &str = "c";

/// The object whose members rewritten code calls for the rarer constructs.
///
/// | Member | Does |
/// |---|---|
/// | `promise` | Is a promise. |
/// | `each(probe, site, list)` | Probes each element. |
/// | `values(object)` | Returns its values as an array. |
/// | `hold(value)` | Returns `{ value }`. |
/// | `resolved(probe, site, value)` | Probes what `value` resolves to, and returns it. |
/// | `made(probe, site, value, getThis)` | Probes `value`, or `this` for `undefined`, and returns `value`. |
/// | `yielded(onReturn, value)` | Returns an iterator that yields `value` and reports `return`. |
pub const HELPERS: &str = "$jitscope";

/// The longest source that is rewritten, in bytes.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// A rewritten source.
#[derive(Debug)]
pub struct Instrumented {
    /// The new text.
    pub code: String,
    /// The functions, with their sites at the offsets that V8's type profile gave them. For a
    /// classic script, the first stands for the script itself: whoever runs it should pass its
    /// completion value to site 0.
    ///
    /// A function's line and column are, as in V8, those of its parameter list; an arrow's are of
    /// its start, and those of a constructor that is not written are of its class.
    pub functions: Vec<FunctionProfile>,
}

/// Why a source cannot be rewritten.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("syntax error at line {line}, column {column}: {message}")]
    Syntax { line: u32, column: u32, message: String },
    #[error("it is longer than {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLong,
    #[error("it holds `{0}`, which probes use")]
    Reserved(&'static str),
    #[error("no thread could be started to parse it: {0}")]
    Thread(std::io::Error),
}

/// Adds calls to the function named `probe`.
pub fn instrument(source: &str, dialect: Dialect, probe: &str) -> Result<Instrumented, Error> {
    let is_used = |text: &&str| memchr::memmem::find(source.as_bytes(), text.as_bytes()).is_some();
    if let Some(reserved) = [OPEN, CLOSE, HELPERS].into_iter().find(is_used) {
        return Err(Error::Reserved(reserved));
    }
    with_program(source, dialect, |program| rewriter::rewrite(program, dialect.goal, probe))
}
