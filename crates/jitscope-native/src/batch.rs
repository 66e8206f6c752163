use std::marker::PhantomData;

/// Lets listeners gather the code events of this thread until the result is dropped. Drop it
/// before the new code runs, and before deleted code's memory is freed.
///
/// An attached GDB then stops the process once for dozens of functions instead of twice for each.
pub fn batch() -> Batch {
    #[cfg(all(target_os = "linux", feature = "gdb"))]
    super::gdb::begin_batch();
    Batch(PhantomData)
}

/// See [`batch`].
#[derive(Debug)]
#[must_use = "the batch ends when this is dropped"]
pub struct Batch(PhantomData<*const ()>);

impl Drop for Batch {
    fn drop(&mut self) {
        #[cfg(all(target_os = "linux", feature = "gdb"))]
        super::gdb::end_batch();
    }
}
