//! What reporting one event costs the VM.

use std::hint::black_box;
use std::sync::Arc;

use criterion::Criterion;
use jitscope::event::{Code, CodeAddr, CodeTag, Description};
use jitscope::{Dispatcher, Event, Listener, ListenerError};

struct Discard;

impl Listener for Discard {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        black_box(event);
        Ok(())
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let listening = Dispatcher::new();
    listening.add(Arc::new(Discard));
    for (name, dispatcher) in [
        ("no listener", Dispatcher::new()),
        ("one listener", listening),
        ("retained code", Dispatcher::with_retained_code()),
    ] {
        criterion.bench_function(&format!("emit/{name}"), |bencher| {
            bencher.iter(|| {
                black_box(&dispatcher).emit(|| {
                    Code::new(CodeAddr(0x1000), 64, CodeTag::Stub, Description::Name("stub"))
                });
            });
        });
    }
    criterion.final_summary();
}
