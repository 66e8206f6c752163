//! Compares runs with each other and with budgets. `docs/comparing.md` gives the rules.
#![forbid(unsafe_code)]

pub mod baseline;
mod causes;
pub mod check;
pub mod diff;
mod identity;
mod measure;
mod noise;
mod problems;
mod summarise;
mod summary;

pub use summary::Summary;
