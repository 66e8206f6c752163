//! The limits past which a log is refused.

/// The longest line that is accepted. The longest real ones hold the text of a bundled script.
pub const MAX_LINE_BYTES: usize = 256 << 20;

/// The most frames that a tick may have.
pub const MAX_FRAMES: usize = jitscope::reading::MAX_FRAMES;
