//! How a VM says what its stack holds.

#![allow(unsafe_code)]

use jitscope_core::event::{CodeAddr, FunctionId, Tier, VmState};

use super::ring::Draft;
use super::{Stack, frame_words};

/// Fills in a sample. An interpreter uses it to give the bytecode that each of its frames is at.
///
/// ```
/// use std::sync::Arc;
/// use std::sync::atomic::{AtomicU64, Ordering};
/// use jitscope::event::CodeAddr;
/// use jitscope::sampler::{Hook, Sample, Stack};
///
/// /// The interpreter stores the address of its current bytecode here.
/// struct CurrentBytecode(Arc<AtomicU64>);
///
/// // SAFETY: it only loads an atomic and calls the methods of its arguments.
/// unsafe impl Hook for CurrentBytecode {
///     fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
///         sample.push(CodeAddr(self.0.load(Ordering::Relaxed)));
///         stack.frames().for_each(|frame| sample.push(frame.return_address));
///     }
/// }
/// ```
///
/// # Safety
///
/// [`fill`](Self::fill) runs in a signal handler, on the sampled thread, between any two of its
/// instructions. It must not lock, allocate, panic or call anything else that is not
/// async-signal-safe, and must expect the VM's own data to be half updated. On Windows it runs on
/// another thread while the sampled one is suspended, so it sees none of that thread's locals.
pub unsafe trait Hook: Send + Sync + 'static {
    /// Pushes the frames, innermost first, and corrects whatever else it knows better.
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>);
}

/// A sample that is being taken.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sample<'r> {
    /// At first, the state that the thread last set.
    pub state: VmState,
    /// At first, the [`Stack::leaf_return_address`]. Clear it if that is known to be no return address.
    pub top_of_stack: Option<CodeAddr>,
    /// The entry point of the embedder's callback that is running.
    pub callback: Option<CodeAddr>,
    /// For a VM that writes a log of its own, its present length. It is reported as
    /// [`Event::LogPosition`](jitscope_core::Event::LogPosition).
    pub log_position: Option<u64>,
    /// Set it if the VM has no work. If the thread is blocked, the sample is then not reported.
    pub is_idle: bool,
    /// Set it if the first frame is the code that was running. That then takes the place of the
    /// sampled pc, which would show as one more call.
    pub is_complete: bool,
    pub(super) draft: Draft<'r>,
}

impl Sample<'_> {
    /// The most frames that a sample holds. Those further out are left off. A frame that is given as a
    /// function counts twice.
    pub const MAX_FRAMES: usize = 512;

    /// Adds the next frame out.
    #[inline]
    pub fn push(&mut self, frame: CodeAddr) {
        if self.draft.frames() < Self::MAX_FRAMES && !frame_words::is_mark(frame.0) {
            self.draft.push(frame.0);
        }
    }

    /// Adds the next frame out, for a VM that knows no address for it. The function must have been
    /// [declared](jitscope_core::Dispatcher::declare_function), which also says whether `position`
    /// is a line or an offset.
    #[inline]
    pub fn push_function(&mut self, id: FunctionId, position: u32, tier: Tier) {
        if self.draft.frames() + 2 <= Self::MAX_FRAMES {
            frame_words::of_function(id, position, tier)
                .into_iter()
                .for_each(|it| self.draft.push(it));
        }
    }
}

pub(super) struct FramePointers;

// SAFETY: it only calls the methods of its arguments.
unsafe impl Hook for FramePointers {
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
        let callers = stack.native_callers().take(Sample::MAX_FRAMES);
        let last = callers.inspect(|caller| sample.push(caller.return_address)).last();
        let frames = stack.frames_from(last.map_or(stack.fp(), |caller| caller.fp));
        frames.take(Sample::MAX_FRAMES).for_each(|frame| sample.push(frame.return_address));
    }
}
