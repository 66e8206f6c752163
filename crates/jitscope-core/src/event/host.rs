//! What the runtime around a VM does: its event loop, its requests, its modules and its other threads.
//!
//! Report each of these after the ticks that it covers.

use std::time::Duration;

use super::CodeAddr;
use super::macros::{record, spelled};
use crate::clock::Timestamp;

record! {
    /// From now on, the turns of the thread's event loop are reported.
    pub struct LoopWatch {
        /// When that is.
        time: Timestamp,
    }
    defaults {
        /// Whether the loop is only starting, so that all before was the program's start-up.
        is_starting: bool,
    }
}

record! {
    /// The work that an event loop did between two looks for new events.
    pub struct Turn {
        /// When it began.
        start: Timestamp,
        /// How long it took.
        duration: Duration,
        /// 1, or more for short turns that are reported as their sum. 0 says that the turn has not
        /// ended yet, and a later report takes this one's place.
        count: u32,
    }
}

record! {
    /// A server has begun to handle a request.
    pub struct Request<'a> {
        /// Tells it from the others of this thread.
        id: u32,
        /// When the server began.
        time: Timestamp,
        /// Such as `GET`.
        method: &'a str,
        /// Without the query.
        path: &'a str,
    }
    defaults {
        /// How long it had been waiting for the event loop by then.
        queued: Duration,
    }
}

record! {
    /// A stretch of time in which the thread worked for one [`Request`].
    pub struct RequestWork {
        /// The request's id.
        id: u32,
        /// When it began.
        start: Timestamp,
        /// How long it took.
        duration: Duration,
    }
    defaults {
        /// How long the event loop had been busy just before, so that this work could not begin.
        backlog: Duration,
    }
}

record! {
    /// A [`Request`] was answered. Report it after the last [`RequestWork`] for it.
    pub struct Response {
        /// The request's id.
        id: u32,
        /// When the answer was complete.
        time: Timestamp,
    }
}

record! {
    /// Something that has a name was asked for, by the code on this stack.
    pub struct Mark<'a> {
        /// What it was.
        name: &'a str,
        /// When.
        time: Timestamp,
        /// As in a [`Tick`](super::Tick), innermost first.
        frames: &'a [CodeAddr],
    }
}

record! {
    /// CPU time that was used since the last report for the same user.
    pub struct CpuUse<'a> {
        /// Who used it.
        user: CpuUser<'a>,
        /// When it was read.
        time: Timestamp,
        /// How much.
        duration: Duration,
    }
    defaults {
        /// A helper's id.
        thread: u32,
        /// The name that the system has for a helper.
        thread_name: &'a str,
        /// Where a helper was at one moment of that time: its pc, and then its return addresses.
        frames: &'a [CodeAddr],
    }
}

spelled! {
    /// Who a [`CpuUse`] is of.
    pub enum CpuUser {
        /// All threads of the process. Only one stream of each process reports CPU time.
        Process = "process",
        /// One thread that is not sampled, such as a collector's or a pool's.
        Helper = "helper",
        /// The threads that do the recording.
        Recorder = "recorder",
    }
}

spelled! {
    /// What a few places did so often that the VM has stopped reporting it.
    pub enum Storm {
        /// They made new shapes.
        Shapes = "shapes",
        /// Their inline caches missed.
        Misses = "misses",
        /// They compiled new code.
        Code = "code",
    }
}
