//! Probes for the ways in which a function ends with a value.
//!
//! A `finally` block can replace or cancel a `return`. So a value that is returned through one is
//! put in a variable, and passed on only if that block reaches its end.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use crate::HELPERS;
use crate::exit::{FinallyVariable, Sink};
use crate::primitives::Expected;
use crate::rewriter::Rewriter;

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
        let variable = FinallyVariable { id: statement.span.start, is_used: false };
        let outer = self.exit.held_in.replace(variable);
        self.visit_block_statement(&statement.block);
        statement.handler.iter().for_each(|handler| self.visit_catch_clause(handler));
        let inner = std::mem::replace(&mut self.exit.held_in, outer);
        self.visit_block_statement(finalizer);
        if inner.is_some_and(|variable| variable.is_used) {
            let report = self.exit.report(self.probe, format_args!("{variable}.value"));
            self.edits
                .insert_first(statement.block.span.start + 1, format_args!("var {variable}=0;"));
            self.edits.insert(finalizer.span.end - 1, format_args!(";if({variable}){report}"));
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
