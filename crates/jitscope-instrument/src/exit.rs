//! The code that goes around a returned value.

use std::fmt::{self, Display};

use crate::primitives::{BYTES_PER_PROBE, Expected};
use crate::{HELPERS, Primitive};

/// Holds a result while its type is tested.
pub const RESULT: &str = "$jitscopeResult";

/// Where the values go that the code being visited returns.
#[derive(Clone, Copy, Default)]
pub struct Exit {
    /// `None` outside any function.
    pub sink: Option<Sink>,
    /// The variable of the nearest `finally` block on the way out.
    pub held_in: Option<FinallyVariable>,
    /// The one type that goes to the counter.
    counted: Option<Primitive>,
    /// The function must declare [`RESULT`].
    pub has_variable: bool,
}

/// The site that gets a function's results, and how.
#[derive(Clone, Copy, PartialEq)]
pub enum Sink {
    Plain(usize),
    Generator(usize),
    Async(usize),
    DerivedConstructor(usize),
}

#[derive(Clone, Copy)]
pub struct FinallyVariable {
    /// Where its `try` starts.
    pub id: u32,
    pub is_used: bool,
}

impl Exit {
    pub fn to(sink: Sink) -> Self {
        Self { sink: Some(sink), ..Self::default() }
    }

    /// What goes before and after a returned expression. Together they have its value.
    pub fn around(&mut self, probe: &str, expected: Expected) -> (String, String) {
        match (self.held_in, self.sink, expected) {
            (None, Some(Sink::Plain(site)), Expected::Always(kind)) if self.may_count(kind) => {
                (kind.open_count(probe, site) + "(", "))".into())
            }
            (None, Some(Sink::Plain(site)), Expected::Maybe(kind))
                if kind != Primitive::Null && self.may_count(kind) =>
            {
                self.has_variable = true;
                let mut after = String::with_capacity(BYTES_PER_PROBE);
                kind.count_or_probe(probe, site, "))", RESULT, &mut after);
                (["(typeof(", RESULT, "=("].concat(), after + ")")
            }
            _ => {
                let (before, after) = self.around_anything(probe);
                (before.to_string(), after.into())
            }
        }
    }

    /// An expression that reports `undefined` as returned.
    pub fn report_nothing(&mut self, probe: &str) -> String {
        let (before, after) = self.around(probe, Expected::Always(Primitive::Undefined));
        [&before, "void 0", &after].concat()
    }

    fn may_count(&mut self, kind: Primitive) -> bool {
        *self.counted.get_or_insert(kind) == kind
    }

    fn around_anything<'p>(&mut self, probe: &'p str) -> (impl Display + use<'p>, &'static str) {
        let (held_in, sink) = (self.use_finally_variable(), self.sink);
        let before = fmt::from_fn(move |f| match (held_in, sink) {
            (Some(variable), _) => write!(f, "({variable}={HELPERS}.hold(("),
            (_, Some(Sink::Plain(site) | Sink::Generator(site))) => write!(f, "{probe}({site},("),
            (_, Some(Sink::Async(site))) => write!(f, "{HELPERS}.resolved({probe},{site},("),
            (_, Some(Sink::DerivedConstructor(site))) => {
                write!(f, "{HELPERS}.made({probe},{site},(")
            }
            (_, None) => f.write_str("(("),
        });
        let after = match (held_in, sink) {
            (Some(_), _) => "))).value",
            (_, Some(Sink::DerivedConstructor(_))) => "),()=>this)",
            _ => "))",
        };
        (before, after)
    }

    /// An expression that reports `value` as returned.
    pub fn report(&mut self, probe: &str, value: impl Display) -> String {
        let (before, after) = self.around_anything(probe);
        format!("{before}{value}{after}")
    }

    fn use_finally_variable(&mut self) -> Option<FinallyVariable> {
        self.held_in.as_mut().map(|variable| {
            variable.is_used = true;
            *variable
        })
    }
}

impl Display for FinallyVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{HELPERS}_{}", self.id)
    }
}
