//! Feedback vectors and the type profile.

mod model;
mod types;
mod vector;

use std::sync::{Arc, Mutex};

use jitscope::feedback::Vm;
use jitscope::{Dispatcher, Event, Listener, ListenerError};

struct Toy;

impl Vm for Toy {
    type Shape = u32;
    type Handler = u8;
    type Value = u8;
}

/// Keeps what `describe` makes of each event.
struct Heard<T> {
    describe: fn(&Event<'_>) -> Option<T>,
    events: Mutex<Vec<T>>,
}

impl<T: Send + 'static> Heard<T> {
    fn on_new_dispatcher(describe: fn(&Event<'_>) -> Option<T>) -> (Arc<Self>, Arc<Dispatcher>) {
        let heard = Arc::new(Self { describe, events: Mutex::default() });
        let dispatcher = Arc::new(Dispatcher::new());
        dispatcher.add(heard.clone());
        (heard, dispatcher)
    }

    fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.events.lock().unwrap())
    }
}

impl<T: Send> Listener for Heard<T> {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        self.events.lock().unwrap().extend((self.describe)(event));
        Ok(())
    }
}
