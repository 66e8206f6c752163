use std::fmt;
use std::sync::Arc;

use super::Target;
use super::message::{Refusal, Request, response};
use super::methods::{self, Agents};

/// One client's conversation with a [`Target`]. Dropping it stops whatever the client has started.
///
/// It sends nothing by itself, so a slow client holds up no thread of the VM's.
pub struct Session {
    agents: Agents,
}

impl Target {
    /// A session for a new client.
    pub fn connect(self: &Arc<Self>) -> Session {
        self.update(|clients| clients.connected += 1);
        Session { agents: Agents::new(self.clone()) }
    }
}

impl Session {
    /// Handles one message. Returns its answer and any events, in the order in which to send them.
    pub fn receive(&mut self, message: &str) -> Vec<String> {
        let answer = Request::parse(message).map(|Request { id, method, params }| {
            let method = methods::find(&method).ok_or_else(|| Refusal::unknown(&method));
            response(Some(id), method.and_then(|method| method(&mut self.agents, params)))
        });
        let mut messages = self.poll();
        messages.push(answer.unwrap_or_else(|refusal| refusal));
        messages.append(&mut self.agents.after_answer);
        messages
    }

    /// The events that have come up since the last call. Call it a few times a second.
    pub fn poll(&mut self) -> Vec<String> {
        let Agents { target, debugger, before_answer, .. } = &mut self.agents;
        before_answer.extend(debugger.new_scripts(target));
        std::mem::take(before_answer)
    }

    /// The methods and events that a session knows, as JSON in the form of `/json/protocol`.
    pub fn protocol() -> String {
        methods::description().to_string()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // These are stopped first, because a thread that waits for this client to leave may start
        // its own profile or trace at once.
        (self.agents.profiler, self.agents.tracing) = Default::default();
        self.agents.target.update(|clients| clients.connected -= 1);
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("target", &self.agents.target).finish_non_exhaustive()
    }
}
