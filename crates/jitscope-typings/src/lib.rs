//! Writes a type profile of JavaScript as JSDoc comments or as TypeScript declarations.
//!
//! A profile knows only functions and their places. What they are to the language (a method, an
//! export, a constructor) comes from parsing the source that it holds.
#![forbid(unsafe_code)]

mod callable;
mod comment_places;
mod dts;
mod jsdoc;
mod outline;
mod project;
mod signature;
mod spelling;
mod type_text;

pub use dts::declarations;
pub use jsdoc::jsdoc_patch;
pub use project::Project;

/// A file's text, and what was left out of it.
#[derive(Debug, Default)]
pub struct Written {
    /// The text.
    pub text: String,
    /// In whole sentences.
    pub notes: Vec<String>,
}
