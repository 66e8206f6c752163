//! Has an isolate's own thread do a job soon, whether it is running JavaScript or waiting for events.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::loader::host_functions;
use crate::v8::IsolateId;

type Callback = unsafe extern "C" fn(*mut c_void);

host_functions! {
    struct Api {
        context = c"_ZN2v87Isolate17GetCurrentContextEv": fn(IsolateId) -> *mut c_void;
        environment = c"_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE":
            fn(*mut c_void) -> usize;
        request = c"_ZN4node16RequestInterruptEPNS_11EnvironmentEPFvPvES2_":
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
        match unsafe { (api.environment)((api.context)(isolate)) } {
            0 => Err("this thread is none of Node's".into()),
            environment => Ok(Self { api, environment }),
        }
    }

    /// The job must run no JavaScript.
    pub fn request<F: FnOnce() + Send + 'static>(&self, job: F) {
        unsafe extern "C" fn run<F: FnOnce()>(boxed: *mut c_void) {
            // SAFETY: Node passes the pointer below, at most once.
            let job = unsafe { Box::from_raw(boxed.cast::<F>()) };
            _ = catch_unwind(AssertUnwindSafe(job));
        }
        // SAFETY: any thread may ask, and `run` takes this type of box.
        unsafe {
            (self.api.request)(self.environment, run::<F>, Box::into_raw(Box::new(job)).cast())
        }
    }
}
