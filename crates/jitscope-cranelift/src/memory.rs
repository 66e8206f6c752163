//! Leaves the room after each function that perf needs for unwinding.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider};
use cranelift_module::ModuleResult;

pub(crate) struct PaddedMemory<M> {
    pub(crate) inner: M,
    /// The module sets it before each definition.
    pub(crate) padding: Arc<AtomicU32>,
}

impl<M: JITMemoryProvider> JITMemoryProvider for PaddedMemory<M> {
    fn allocate(&mut self, size: usize, align: u64, kind: JITMemoryKind) -> io::Result<*mut u8> {
        let is_code = matches!(kind, JITMemoryKind::Executable);
        let padding = if is_code { self.padding.load(Ordering::Relaxed) } else { 0 };
        self.inner.allocate(size + padding as usize, align, kind)
    }

    #[allow(unsafe_code)]
    unsafe fn free_memory(&mut self) {
        // SAFETY: the caller has the same duties towards the inner provider.
        unsafe { self.inner.free_memory() }
    }

    fn finalize(&mut self, branch_protection: BranchProtection) -> ModuleResult<()> {
        self.inner.finalize(branch_protection)
    }
}
