use std::io;

/// The samples are held in memory, at 8 bytes for each frame.
pub(crate) const MAX_HELD_BYTES: usize = 4 << 30;

/// Why a recording of perf cannot be read. The messages follow the file's name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ReadError {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is a perf.data file whose header is damaged or cut short")]
    DamagedHeader,
    #[error("was recorded by perf on a big-endian machine, which jitscope does not read")]
    BigEndian,
    #[error("is a perf.data file with no samples")]
    NoSamples,
    #[error("has no samples in the part that can be read: {0}")]
    NoSamplesBefore(String),
    #[error("has more samples than fit in the limit of {} GiB of memory", MAX_HELD_BYTES >> 30)]
    TooLong,
}
