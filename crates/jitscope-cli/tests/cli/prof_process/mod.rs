//! `prof-process`, beside the real `node --prof-process`.

mod agreement;
mod corrections;
mod oracle;
mod usage;
