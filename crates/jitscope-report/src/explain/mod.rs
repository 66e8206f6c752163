//! Findings in words: what happened, why, and the likely fix. Every format uses these sentences.

mod deopts;
mod explained;
mod findings;
mod modules;
mod sites;
mod stalls;

pub use explained::Explained;
pub(crate) use modules::by_package;
