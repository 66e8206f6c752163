//! Probes for the ways in which a function ends with a value.
//!
//! A `finally` block can replace or cancel a `return`. So a value that is returned through one is
//! put in a variable, and passed on only if that block reaches its end.

use std::fmt::{self, Display};

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use crate::HELPERS;
use crate::rewriter::Rewriter;

/// Where the values go that the code being visited returns.
#[derive(Clone, Copy, Default)]
pub struct Exit {
    /// `None` outside any function.
    pub sink: Option<Sink>,
    /// The variable of the nearest `finally` block on the way out.
    held_in: Option<Holder>,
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
        Self { sink: Some(sink), held_in: None }
    }

    /// What goes before and after a returned expression. Together they have its value.
    pub fn around<'p>(&mut self, probe: &'p str) -> (impl Display + use<'p>, &'static str) {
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
    pub fn report(&mut self, probe: &str, value: impl Display) -> String {
        let (before, after) = self.around(probe);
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
                let (before, after) = self.exit.around(self.probe);
                self.edits.insert(argument.span().start, before);
                self.visit_expression(argument);
                self.edits.insert(argument.span().end, after);
            }
            // In an async generator, `return undefined` takes a tick longer than `return`.
            None => {
                let report = self.exit.report(self.probe, "void 0");
                self.edits.insert(statement.span.start, format_args!("{{{report};"));
                self.edits.insert(statement.span.end, "}");
            }
        }
    }

    pub fn probe_end(&mut self, body: &FunctionBody<'a>) {
        use Statement::{ReturnStatement, ThrowStatement};
        if !matches!(body.statements.last(), Some(ReturnStatement(_) | ThrowStatement(_))) {
            let report = self.exit.report(self.probe, "void 0");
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
