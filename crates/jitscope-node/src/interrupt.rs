//! Has an isolate's own thread do a job soon, whether it is running JavaScript or waiting for events.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::loader::host_functions;
use crate::v8::IsolateId;

type Callback = unsafe extern "C" fn(*mut c_void);

host_functions! {
    struct Api {
        environment = c"_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE"
            | c"?GetCurrentEnvironment@node@@YAPEAVEnvironment@1@V?$Local@VContext@v8@@@v8@@@Z":
            fn(*mut c_void) -> usize;
        request = c"_ZN4node16RequestInterruptEPNS_11EnvironmentEPFvPvES2_"
            | c"?RequestInterrupt@node@@YAXPEAVEnvironment@1@P6AXPEAX@Z1@Z":
            fn(usize, Callback, *mut c_void);
        at_exit = c"_ZN4node6AtExitEPNS_11EnvironmentEPFvPvES2_"
            | c"?AtExit@node@@YAXPEAVEnvironment@1@P6AXPEAX@Z1@Z":
            fn(usize, Callback, *mut c_void);
    }
}

/// It must not be used after its thread's teardown.
pub(crate) struct Interrupter {
    api: &'static Api,
    environment: usize,
}

impl Interrupter {
    /// Call it during a call from JavaScript.
    pub fn of_this_thread() -> Result<Self, String> {
        let (api, isolate) = (Api::get()?, IsolateId::current()?);
        // SAFETY: a call has a handle scope and a context.
        match unsafe { (api.environment)(isolate.context()?) } {
            0 => Err("this thread is none of Node's".into()),
            environment => Ok(Self { api, environment }),
        }
    }

    /// The job must run no JavaScript.
    pub fn request<F: FnOnce() + Send + 'static>(&self, job: F) {
        // SAFETY: any thread may ask, and `run` takes this type of box.
        unsafe { (self.api.request)(self.environment, run::<F>, boxed(job)) }
    }

    /// Runs the job on this thread when it ends, even by `process.exit`, which skips cleanup hooks.
    pub fn at_exit<F: FnOnce() + 'static>(&self, job: F) {
        // SAFETY: this is the environment's thread, and `run` takes this type of box.
        unsafe { (self.api.at_exit)(self.environment, run::<F>, boxed(job)) }
    }
}

fn boxed<F>(job: F) -> *mut c_void {
    Box::into_raw(Box::new(job)).cast()
}

unsafe extern "C" fn run<F: FnOnce()>(boxed: *mut c_void) {
    // SAFETY: Node passes the pointer that it was given, at most once.
    let job = unsafe { Box::from_raw(boxed.cast::<F>()) };
    _ = catch_unwind(AssertUnwindSafe(job));
}
