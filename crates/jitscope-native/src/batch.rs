use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    static OPEN_BATCHES: Cell<usize> = const { Cell::new(0) };
}

/// Lets listeners gather the code events of this thread until the result is dropped. Drop it
/// before the new code runs, and before deleted code's memory is freed.
///
/// An attached GDB then stops the process once for dozens of functions instead of twice for each.
pub fn batch() -> Batch {
    OPEN_BATCHES.set(OPEN_BATCHES.get() + 1);
    Batch(PhantomData)
}

/// See [`batch`].
#[derive(Debug)]
#[must_use = "the batch ends when this is dropped"]
pub struct Batch(PhantomData<*const ()>);

impl Drop for Batch {
    fn drop(&mut self) {
        OPEN_BATCHES.set(OPEN_BATCHES.get() - 1);
        #[cfg(all(target_os = "linux", feature = "gdb"))]
        super::gdb::end_batch();
    }
}

#[cfg(all(target_os = "linux", feature = "gdb"))]
pub(super) fn is_open() -> bool {
    OPEN_BATCHES.get() != 0
}
