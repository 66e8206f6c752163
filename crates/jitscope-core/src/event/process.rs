//! The VM and the process around it.

use super::CodeAddr;
use super::macros::record;

record! {
    /// Which VM the events come from.
    pub struct Engine<'a> {
        /// Such as `V8`.
        name: &'a str,
        /// Such as `13.6.233.17-node.49`.
        version: &'a str,
    }
}

record! {
    /// The operating system, in V8's spelling: `linux`, `macos`, `windows`.
    pub struct Platform<'a> {
        /// Where the VM runs.
        os: &'a str,
        /// What it generates code for.
        target_os: &'a str,
    }
}

record! {
    /// Ties the stream's timestamps to the system's clock, so that streams can be aligned.
    pub struct ClockOrigin {
        /// The reading of [`monotonic_nanos`](crate::clock::monotonic_nanos) at timestamp zero.
        monotonic_nanos: u64,
    }
}

record! {
    /// An executable or shared library in the address space.
    pub struct Library<'a> {
        /// Its file.
        path: &'a str,
        /// On Linux, the address at which the file's first byte would lie.
        start: CodeAddr,
        /// The end of its code.
        end: CodeAddr,
    }
    defaults {
        /// The address-randomisation slide on macOS.
        slide: i64,
    }
}
