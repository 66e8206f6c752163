//! The records of what the runtime around a VM does.

use super::line::Records;
use crate::event::*;

impl Records {
    pub(super) fn add_loop_watch(&mut self, watch: &LoopWatch) {
        self.start("jitscope-loop").plain(watch.time.0).plain(u8::from(watch.is_starting));
    }

    pub(super) fn add_turn(&mut self, Turn { start, duration, count }: &Turn) {
        self.start("jitscope-turn").plain(start.0).plain(duration.as_micros()).plain(count);
    }

    pub(super) fn add_request(&mut self, Request { id, time, method, path, queued }: &Request<'_>) {
        let mut line = self.start("jitscope-request");
        line.plain(id).plain(time.0).plain(queued.as_micros()).text(method).text(path);
    }

    pub(super) fn add_request_work(&mut self, work: &RequestWork) {
        let mut line = self.start("jitscope-served");
        line.plain(work.id).plain(work.start.0);
        line.plain(work.duration.as_micros()).plain(work.backlog.as_micros());
    }

    pub(super) fn add_response(&mut self, Response { id, time }: &Response) {
        self.start("jitscope-response").plain(id).plain(time.0);
    }

    pub(super) fn add_mark(&mut self, kind: &str, Mark { name, time, frames }: &Mark<'_>) {
        let mut line = self.start(kind);
        line.plain(time.0).text(name);
        frames.iter().for_each(|frame| _ = line.address(frame.0));
    }

    pub(super) fn add_cpu_use(&mut self, used: &CpuUse<'_>) {
        let mut line = self.start("jitscope-cpu");
        line.text(used.user.as_str()).plain(used.time.0).plain(used.duration.as_micros());
        line.plain(used.thread).text(used.thread_name);
        used.frames.iter().for_each(|frame| _ = line.address(frame.0));
    }
}
