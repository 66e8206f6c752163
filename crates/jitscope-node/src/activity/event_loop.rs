//! Has libuv say when its loop starts and polls, and V8 when a callback has ended with all its microtasks.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::panic::catch_unwind;
use std::ptr::null_mut;

use crate::loader::host_functions;
use crate::v8::IsolateId;

/// Room for any kind of handle that is used here.
type Room = [u128; 32];
type Handle = *mut Room;
type Callback = extern "C" fn(Handle);
type TaskCallback = extern "C" fn(IsolateId, *mut c_void);

/// `uv_handle_type`s.
const PREPARE: c_int = 9;
const TIMER: c_int = 13;

host_functions! {
    struct Api {
        current_loop = c"_ZN4node19GetCurrentEventLoopEPN2v87IsolateE"
            | c"?GetCurrentEventLoop@node@@YAPEAUuv_loop_s@@PEAVIsolate@v8@@@Z":
            fn(IsolateId) -> usize;
        add_task_callback = c"_ZN2v87Isolate30AddMicrotasksCompletedCallbackEPFvPS0_PvES2_"
            | c"?AddMicrotasksCompletedCallback@Isolate@v8@@QEAAXP6AXPEAV12@PEAX@Z1@Z":
            fn(IsolateId, TaskCallback, *mut c_void);
        remove_task_callback = c"_ZN2v87Isolate33RemoveMicrotasksCompletedCallbackEPFvPS0_PvES2_"
            | c"?RemoveMicrotasksCompletedCallback@Isolate@v8@@QEAAXP6AXPEAV12@PEAX@Z1@Z":
            fn(IsolateId, TaskCallback, *mut c_void);
        idle_time = c"uv_metrics_idle_time": fn(usize) -> u64;
        handle_size = c"uv_handle_size": fn(c_int) -> usize;
        prepare_init = c"uv_prepare_init": fn(usize, Handle) -> c_int;
        prepare_start = c"uv_prepare_start": fn(Handle, Callback) -> c_int;
        timer_init = c"uv_timer_init": fn(usize, Handle) -> c_int;
        timer_start = c"uv_timer_start": fn(Handle, Callback, u64, u64) -> c_int;
        unref = c"uv_unref": fn(Handle);
        close = c"uv_close": fn(Handle, Callback);
    }
}

/// What is called on the loop's thread.
pub(super) trait LoopObserver {
    fn on_loop_start();
    fn before_poll();
    fn after_task();
}

/// They do not keep the loop alive. [`close`](Self::close) them before it ends.
pub(super) struct Handles {
    api: &'static Api,
    isolate: IsolateId,
    event_loop: usize,
    handles: [Handle; 2],
    task_ended: TaskCallback,
    follows_tasks: bool,
}

/// How long the loop has waited for events. It must be dropped before its [`Handles`] are closed.
pub(super) struct IdleClock {
    api: &'static Api,
    event_loop: usize,
}

impl Handles {
    /// Call it during a call from JavaScript.
    pub fn start<O: LoopObserver>(isolate: IsolateId) -> Result<Self, String> {
        extern "C" fn started<O: LoopObserver>(_: Handle) {
            _ = catch_unwind(O::on_loop_start);
        }
        extern "C" fn polling<O: LoopObserver>(_: Handle) {
            _ = catch_unwind(O::before_poll);
        }
        extern "C" fn task_ended<O: LoopObserver>(_: IsolateId, _: *mut c_void) {
            _ = catch_unwind(O::after_task);
        }
        let api = Api::get()?;
        // SAFETY: a call has a context, and so a loop, which is this thread's. Each handle has the room
        // that libuv needs, and lives until libuv has closed it.
        unsafe {
            let event_loop = (api.current_loop)(isolate);
            let fits = |kind| (api.handle_size)(kind) <= size_of::<Room>();
            if event_loop == 0 || !fits(PREPARE) || !fits(TIMER) {
                return Err("this thread has no event loop of a known kind".into());
            }
            let handles = [(); 2].map(|()| Box::into_raw(Box::new(Room::default())));
            let [prepare, timer] = handles;
            (api.prepare_init)(event_loop, prepare);
            (api.prepare_start)(prepare, polling::<O>);
            // The program's first timers run before the first poll, but after this one.
            (api.timer_init)(event_loop, timer);
            (api.timer_start)(timer, started::<O>, 0, 0);
            handles.into_iter().for_each(|handle| (api.unref)(handle));
            Ok(Self {
                api,
                isolate,
                event_loop,
                handles,
                task_ended: task_ended::<O>,
                follows_tasks: false,
            })
        }
    }

    pub fn idle_clock(&self) -> IdleClock {
        IdleClock { api: self.api, event_loop: self.event_loop }
    }

    /// Only a thread that serves requests pays for this.
    pub fn follow_tasks(&mut self) {
        if !std::mem::replace(&mut self.follows_tasks, true) {
            // SAFETY: the isolate is this thread's, and the addon stays loaded.
            unsafe { (self.api.add_task_callback)(self.isolate, self.task_ended, null_mut()) };
        }
    }

    pub fn close(self) {
        extern "C" fn free(handle: Handle) {
            // SAFETY: it came from a box, and libuv has done with it.
            drop(unsafe { Box::from_raw(handle) });
        }
        // SAFETY: the loop and the isolate are this thread's, and still there.
        unsafe {
            self.handles.into_iter().for_each(|handle| (self.api.close)(handle, free));
            if self.follows_tasks {
                (self.api.remove_task_callback)(self.isolate, self.task_ended, null_mut());
            }
        }
    }
}

impl IdleClock {
    /// It includes a wait that is under way.
    pub fn nanos(&self) -> u64 {
        // SAFETY: the loop is still there, and libuv lets any thread ask this.
        unsafe { (self.api.idle_time)(self.event_loop) }
    }
}
