//! The executable and its shared libraries, so that samples in native code can be named.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use jitscope_core::event::{CodeAddr, Library};
use jitscope_core::internal::lock;
use jitscope_core::{Dispatcher, Event};

use crate::system::{self, Mapping};

#[derive(Debug, Default)]
pub(super) struct LibraryWatch {
    /// Changes when a library is loaded.
    loads: AtomicU64,
    reported: Mutex<BTreeSet<Mapping>>,
}

impl LibraryWatch {
    /// Cheap when nothing has been loaded since the last call.
    pub fn report_new(&self, dispatcher: &Dispatcher) {
        let mut loads = self.loads.load(Ordering::Relaxed);
        let mut found = system::loaded_libraries(&mut loads);
        self.loads.store(loads, Ordering::Relaxed);
        found.retain(|mapping| lock(&self.reported).insert(mapping.clone()));
        found.iter().for_each(|it| report(it, &mut |event| dispatcher.emit(|| *event)));
    }

    pub fn repeat(&self, tell: &mut dyn FnMut(&Event<'_>)) {
        let reported = lock(&self.reported).clone();
        reported.iter().for_each(|mapping| report(mapping, tell));
    }
}

fn report(Mapping { start, end, path }: &Mapping, tell: &mut dyn FnMut(&Event<'_>)) {
    tell(&Library::new(&path.to_string_lossy(), CodeAddr(*start), CodeAddr(*end)).into());
}
