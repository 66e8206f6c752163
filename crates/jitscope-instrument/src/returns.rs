//! Probes for the ways in which a function ends with a value.
//!
//! A `finally` block can replace or cancel a `return`. So a value that is returned through one is
//! put in a variable, and passed on only if that block reaches its end.

use std::fmt::{self, Display};

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use crate::primitives::Expected;
use crate::rewriter::Rewriter;
use crate::{HELPERS, Primitive};

/// Holds a result while its type is tested.
pub const RESULT: &str = "$jitscopeResult";

/// Where the values go that the code being visited returns.
#[derive(Clone, Copy, Default)]
pub struct Exit {
    /// `None` outside any function.
    pub sink: Option<Sink>,
    /// The variable of the nearest `finally` block on the way out.
    held_in: Option<Holder>,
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
struct Holder {
    /// Where its `try` starts.
    id: u32,
    is_used: bool,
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
                let after = kind.count_or_probe(probe, site, "))", RESULT) + ")";
                (["(typeof(", RESULT, "=("].concat(), after)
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
        let (held_in, sink) = (self.use_holder(), self.sink);
        let before = fmt::from_fn(move |f| match (held_in, sink) {
            (Some(holder), _) => write!(f, "({holder}={HELPERS}.hold(("),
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
    fn report(&mut self, probe: &str, value: impl Display) -> String {
        let (before, after) = self.around_anything(probe);
        format!("{before}{value}{after}")
    }

    fn use_holder(&mut self) -> Option<Holder> {
        self.held_in.as_mut().map(|holder| {
            holder.is_used = true;
            *holder
        })
    }
}

impl Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{HELPERS}_{}", self.id)
    }
}

impl<'a> Rewriter<'a> {
    pub fn probe_return(&mut self, statement: &ReturnStatement<'a>) {
        match &statement.argument {
            Some(argument) if self.exit.sink.is_none() => self.visit_expression(argument),
            None if self.exit.sink.is_none() => {}
            Some(argument) => {
                let (before, after) = self.probe_result(argument);
                self.edits.insert_first(argument.span().start, before);
                self.edits.insert(argument.span().end, after);
            }
            // In an async generator, `return undefined` takes a tick longer than `return`.
            None => {
                let report = self.exit.report_nothing(self.probe);
                self.edits.insert(statement.span.start, format_args!("{{{report};"));
                self.edits.insert(statement.span.end, "}");
            }
        }
    }

    /// Visits a returned expression, and returns what goes before and after it.
    pub fn probe_result(&mut self, result: &Expression<'a>) -> (String, String) {
        let functions = self.functions.len();
        self.visit_expression(result);
        // V8 would name a function after the variable that it is assigned to.
        let has_function = self.functions.len() > functions;
        let expected = if has_function { Expected::Object } else { Expected::of(result) };
        self.exit.around(self.probe, expected)
    }

    pub fn probe_end(&mut self, body: &FunctionBody<'a>) {
        use Statement::{ReturnStatement, ThrowStatement};
        if !matches!(body.statements.last(), Some(ReturnStatement(_) | ThrowStatement(_))) {
            let report = self.exit.report_nothing(self.probe);
            self.edits.insert(body.span.end - 1, format_args!(";{report}"));
        }
    }

    pub fn probe_finally(&mut self, statement: &TryStatement<'a>, finalizer: &BlockStatement<'a>) {
        let holder = Holder { id: statement.span.start, is_used: false };
        let outer = self.exit.held_in.replace(holder);
        self.visit_block_statement(&statement.block);
        statement.handler.iter().for_each(|handler| self.visit_catch_clause(handler));
        let inner = std::mem::replace(&mut self.exit.held_in, outer);
        self.visit_block_statement(finalizer);
        if inner.is_some_and(|holder| holder.is_used) {
            let report = self.exit.report(self.probe, format_args!("{holder}.value"));
            self.edits
                .insert_first(statement.block.span.start + 1, format_args!("var {holder}=0;"));
            self.edits.insert(finalizer.span.end - 1, format_args!(";if({holder}){report}"));
        }
    }

    /// A generator's `return` method ends it at a `yield`, with a value that only an iterator that
    /// it delegates to gets to see.
    pub fn probe_yield(&mut self, expression: &YieldExpression<'a>) {
        let is_watched = !expression.delegate && matches!(self.exit.sink, Some(Sink::Generator(_)));
        if is_watched {
            let report = self.exit.report(self.probe, "$");
            let keyword_end = expression.span.start + "yield".len() as u32;
            self.edits.insert(keyword_end, format_args!("*{HELPERS}.yielded($=>{report},"));
        }
        expression.argument.iter().for_each(|argument| self.visit_expression(argument));
        if is_watched {
            self.edits.insert(expression.span.end, ")");
        }
    }
}
