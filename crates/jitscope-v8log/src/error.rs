use std::io;

use crate::{MAX_FRAMES, MAX_LINE_BYTES};

/// Why an input gave no usable log. Each message reads well after the input's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It holds nothing.
    #[error("is empty")]
    Empty,
    /// No line of its beginning is a record.
    #[error("is not a V8 log: it starts with no record such as `v8-version` or `code-creation`")]
    NotALog,
    /// It is JSON, like the other files that Node's profiling flags write.
    #[error("looks like JSON, not a V8 log")]
    Json,
    /// A line is longer than [`MAX_LINE_BYTES`].
    #[error("line {line} is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    LineTooLong {
        /// The number of the line, counting from 1.
        line: u64,
    },
    /// A tick has more than [`MAX_FRAMES`] frames.
    #[error("line {line} has a stack deeper than the limit of {MAX_FRAMES} frames")]
    StackTooDeep {
        /// The number of the line, counting from 1.
        line: u64,
    },
    /// It could not be read or decompressed.
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}
