use std::fmt;
use std::sync::Arc;

use super::message::{Refusal, Request, response};
use super::profiler::Profiler;
use super::tracing::Tracing;
use super::{Target, methods, sources};

/// One client's conversation with a [`Target`]. Dropping it stops whatever the client has started.
///
/// It sends nothing by itself, so a slow client holds up no thread of the VM's.
pub struct Session {
    pub(super) target: Arc<Target>,
    pub(super) profiler: Profiler,
    pub(super) tracing: Option<Tracing>,
    /// How many scripts the client has heard of, if it wants to.
    pub(super) announced_scripts: Option<usize>,
    pub(super) before_answer: Vec<String>,
    pub(super) after_answer: Vec<String>,
}

impl Session {
    /// Handles one message. Returns its answer and any events, in the order in which to send them.
    pub fn receive(&mut self, message: &str) -> Vec<String> {
        let answer = Request::parse(message).map(|Request { id, method, params }| {
            let method = methods::find(&method).ok_or_else(|| Refusal::unknown(&method));
            response(Some(id), method.and_then(|method| method(self, params)))
        });
        let mut messages = self.poll();
        messages.push(answer.unwrap_or_else(|refusal| refusal));
        messages.append(&mut self.after_answer);
        messages
    }

    /// The events that have come up since the last call. Call it a few times a second.
    pub fn poll(&mut self) -> Vec<String> {
        sources::announce_scripts(self);
        std::mem::take(&mut self.before_answer)
    }

    /// The methods and events that a session knows, as JSON in the form of `/json/protocol`.
    pub fn protocol() -> String {
        methods::description().to_string()
    }

    pub(super) fn new(target: Arc<Target>) -> Self {
        Self {
            target,
            profiler: Profiler::default(),
            tracing: None,
            announced_scripts: None,
            before_answer: Vec::new(),
            after_answer: Vec::new(),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Whoever waits for this client may start the same things at once.
        (self.profiler, self.tracing) = Default::default();
        self.target.update(|clients| clients.connected -= 1);
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("target", &self.target).finish_non_exhaustive()
    }
}
