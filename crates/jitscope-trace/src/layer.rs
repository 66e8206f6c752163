use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use super::binding::{self, Binding};
use super::{Arg, Category, Flags, Phase, Value};

/// A [`tracing`] layer that puts spans and events in the same trace as the VM's own.
///
/// A target is a category, so `my_vm::*` chooses a crate's modules. Each entry into a span becomes
/// a span of the entering thread, with the fields as arguments, and an event becomes an instant
/// named by its message. A span that was made while its category was off is left out.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(jitscope::trace::TracingLayer::new()).init();
/// tracing::info_span!("parse", bytes = 512).in_scope(|| tracing::info!("done"));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TracingLayer;

struct Fields {
    category: &'static Category,
    args: Vec<Arg<'static>>,
}

/// An entry into a span. Its end goes where its start went, whatever has changed since.
struct Entered {
    id: Id,
    flags: Flags,
    binding: Rc<Binding>,
}

thread_local!(static ENTERED: RefCell<Vec<Entered>> = const { RefCell::new(Vec::new()) });

impl TracingLayer {
    /// A layer for whichever tracer is installed when an event comes.
    pub fn new() -> Self {
        Self
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for TracingLayer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        if let Some(mut fields) = Fields::if_on(attributes.metadata().target())
            && let Some(span) = context.span(id)
        {
            attributes.record(&mut fields);
            span.extensions_mut().replace(fields);
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(fields) = span.extensions_mut().get_mut::<Fields>()
        {
            values.record(fields);
        }
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(Fields { category, .. }) = span.extensions().get()
        {
            let (flags, binding) = (category.flags(), binding::current());
            let entry = Entered { id: id.clone(), flags, binding: binding.clone() };
            let is_noted = ENTERED.try_with(|entered| entered.borrow_mut().push(entry)).is_ok();
            if is_noted && !flags.is_empty() {
                binding.add(category, flags, &category.event(Phase::Begin, span.name()));
            }
        }
    }

    /// The arguments go with the end, so that they include what was recorded inside the span.
    fn on_exit(&self, id: &Id, context: Context<'_, S>) {
        if let Some(Entered { flags, binding, .. }) = Entered::take(id)
            && !flags.is_empty()
            && let Some(span) = context.span(id)
            && let Some(Fields { category, args }) = span.extensions().get()
        {
            binding.add(category, flags, &category.event(Phase::End, span.name()).args(args));
        }
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let Some(mut fields) = Fields::if_on(event.metadata().target()) else { return };
        event.record(&mut fields);
        let Fields { category, mut args } = fields;
        let is_message =
            |arg: &mut Arg<'_>| arg.name == "message" && matches!(arg.value, Value::Str(_));
        let message = args.extract_if(.., is_message).next();
        let name = match message.as_ref().map(|arg| &arg.value) {
            Some(Value::Str(message)) => message,
            _ => event.metadata().name(),
        };
        category.add(&category.event(Phase::Instant, name).args(&args));
    }
}

impl Entered {
    fn take(id: &Id) -> Option<Self> {
        let take_latest = |entered: &RefCell<Vec<Self>>| {
            let index = entered.borrow().iter().rposition(|entry| entry.id == *id)?;
            Some(entered.borrow_mut().remove(index))
        };
        ENTERED.try_with(take_latest).ok().flatten()
    }
}

impl Fields {
    fn if_on(target: &'static str) -> Option<Self> {
        // Spares the threads from contending for the registry's lock.
        thread_local!(static KNOWN: RefCell<HashMap<&'static str, &'static Category>> = RefCell::default());
        let look_up = || Category::get(target);
        let known =
            KNOWN.try_with(|known| *known.borrow_mut().entry(target).or_insert_with(look_up));
        let category = known.unwrap_or_else(|_| look_up());
        category.is_on().then(|| Self { category, args: Vec::new() })
    }

    fn set(&mut self, field: &Field, value: impl Into<Value<'static>>) {
        self.args.retain(|arg| arg.name != field.name());
        self.args.push(Arg::new(field.name(), value));
    }
}

impl Visit for Fields {
    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field, value);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.set(field, format!("{value:?}"));
    }
}
