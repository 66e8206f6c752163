//! Tracing.

mod arg;
mod control;
mod event;
mod tracer;
