//! Findings in words: what happened, why, and the likely fix. Every format uses these sentences.

mod deopts;
mod explained;
mod findings;
mod sites;

pub use explained::Explained;
