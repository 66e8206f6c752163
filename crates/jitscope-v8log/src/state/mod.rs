//! What the parser remembers from one record to the next.

pub(crate) mod code;
mod code_name;
pub(crate) mod extras;
mod source;
pub(crate) mod stack;
