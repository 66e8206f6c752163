/// The longest source that is rewritten, in bytes.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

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
