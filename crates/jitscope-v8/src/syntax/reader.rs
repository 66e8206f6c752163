//! Walks the parts of a tree that hold one of the wanted offsets.
//!
//! V8 gives a call the position of its method's name, or else of its start. An operation that has
//! no position of its own, such as a spread, gets that of the statement or of an operand. So a
//! construct counts for every offset in the statement that holds it, outside any nested function.

use std::ops::Range;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::written::{Construct, Syntax};

const LONGEST_CALLEE: usize = 40;
const FIRST_ENTRIES: [&str; 3] = [".keys().next", ".values().next", ".entries().next"];
const SEARCHES: [&str; 6] = ["find", "findIndex", "findLast", "findLastIndex", "some", "filter"];

/// `offsets` must be sorted.
pub(super) fn read(tree: &Program<'_>, offsets: &[u32]) -> Vec<Syntax> {
    let found = vec![Syntax::default(); offsets.len()];
    let (source, statement) = (tree.source_text, Scope::default());
    let mut reader =
        Reader { source, offsets, found, statement, accumulator: None, is_in_reducer: false };
    reader.visit_program(tree);
    reader.found
}

struct Reader<'r> {
    source: &'r str,
    offsets: &'r [u32],
    found: Vec<Syntax>,
    statement: Scope,
    /// The text of what the expression being read is assigned to, or of a reducer's first parameter.
    accumulator: Option<&'r str>,
    is_in_reducer: bool,
}

/// The innermost statement, or an arrow's expression.
#[derive(Default)]
struct Scope {
    constructs: Vec<Construct>,
    /// Its calls, with the number of their arguments.
    calls: Vec<(String, usize)>,
    /// The offsets that belong to statements inside it.
    nested: Vec<Range<usize>>,
}

impl<'r> Reader<'r> {
    fn within(&self, span: Span) -> Range<usize> {
        let index = |offset| self.offsets.partition_point(|&it| it < offset);
        index(span.start)..index(span.end)
    }

    fn text(&self, of: &impl GetSpan) -> &'r str {
        of.span().source_text(self.source)
    }

    fn mark(&mut self, span: Span, construct: Construct) {
        self.within(span).for_each(|index| self.found[index].add(construct));
    }

    fn in_statement(&mut self, span: Span, walk: impl FnOnce(&mut Self)) {
        let offsets = self.within(span);
        if offsets.is_empty() {
            return;
        }
        let outer = std::mem::take(&mut self.statement);
        walk(self);
        let Scope { constructs, calls, nested } = std::mem::replace(&mut self.statement, outer);
        // Nested statements come in order, so one pass skips them all.
        let mut nested = nested.into_iter().peekable();
        for index in offsets.clone() {
            while nested.next_if(|inner| inner.end <= index).is_some() {}
            if nested.peek().is_some_and(|inner| inner.contains(&index)) {
                continue;
            }
            let syntax = &mut self.found[index];
            constructs.iter().for_each(|&construct| syntax.add(construct));
            if let ([(callee, arguments)], None) = (&calls[..], &syntax.callee) {
                (syntax.callee, syntax.arguments) = (Some(callee.clone()), *arguments);
            }
        }
        self.statement.nested.push(offsets);
    }

    fn add_call(
        &mut self,
        at: u32,
        prefix: &str,
        callee: &Expression<'_>,
        arguments: &[Argument<'_>],
    ) {
        let callee = format!("{prefix}{}", self.name_of(callee));
        for index in self.within(Span::sized(at, 1)) {
            (self.found[index].callee, self.found[index].arguments) =
                (Some(callee.clone()), arguments.len());
        }
        self.statement.calls.push((callee, arguments.len()));
    }

    /// `a.b.c`, or `.c` after anything that is not a short chain of names.
    fn name_of(&self, callee: &Expression<'_>) -> String {
        let is_plain = |text: &str| {
            text.len() <= LONGEST_CALLEE
                && text.chars().all(|it| it.is_alphanumeric() || "._$#".contains(it))
        };
        match callee.without_parentheses() {
            // Compilers call an import as `(0, module.name)`.
            Expression::SequenceExpression(it) if let Some(last) = it.expressions.last() => {
                self.name_of(last)
            }
            callee if is_plain(self.text(callee)) => self.text(callee).into(),
            Expression::StaticMemberExpression(member) => format!(".{}", member.property.name),
            _ => "a function".into(),
        }
    }

    fn add_copy(&mut self, copied: &impl GetSpan, construct: Option<Construct>) {
        let accumulates = self.accumulator == Some(self.text(copied));
        self.statement
            .constructs
            .extend(construct.into_iter().chain(accumulates.then_some(Construct::Accumulation)));
    }

    fn with_accumulator(&mut self, accumulator: Option<&'r str>, walk: impl FnOnce(&mut Self)) {
        let outer = self.accumulator;
        self.accumulator = accumulator.or(outer);
        walk(self);
        self.accumulator = outer;
    }

    /// Whether this is like `(item) => item.id === wanted`.
    fn tests_for_equality(&self, callback: &Argument<'_>) -> bool {
        let (parameters, test) = match callback {
            Argument::ArrowFunctionExpression(arrow) => (
                &arrow.params,
                match &arrow.body {
                    ArrowFunctionBody::FunctionBody(body) => sole_result(body),
                    body => body.as_expression(),
                },
            ),
            Argument::FunctionExpression(it) => {
                (&it.params, it.body.as_deref().and_then(sole_result))
            }
            _ => return false,
        };
        let (Some(element), Some(Expression::BinaryExpression(test))) =
            (parameters.items.first(), test)
        else {
            return false;
        };
        let is_of_element =
            |side: &Expression<'_>| self.text(side).split('.').next() == Some(self.text(element));
        matches!(test.operator, BinaryOperator::StrictEquality | BinaryOperator::Equality)
            && is_of_element(&test.left) != is_of_element(&test.right)
            && !test.left.is_literal()
            && !test.right.is_literal()
    }

    fn enter_function(&mut self, span: Span) -> bool {
        self.within(span).for_each(|index| self.found[index].is_in_function = true);
        !self.within(span).is_empty()
    }
}

fn sole_result<'t, 'a>(body: &'t FunctionBody<'a>) -> Option<&'t Expression<'a>> {
    match &body.statements[..] {
        [Statement::ReturnStatement(it)] => it.argument.as_ref(),
        _ => None,
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.in_statement(statement.span(), |reader| walk::walk_statement(reader, statement));
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        if self.enter_function(function.span) {
            self.in_statement(function.span, |reader| walk::walk_function(reader, function, flags));
        }
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        if self.enter_function(arrow.span) {
            self.in_statement(arrow.span, |reader| {
                walk::walk_arrow_function_expression(reader, arrow)
            });
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let member =
            if let Expression::StaticMemberExpression(it) = &call.callee { Some(it) } else { None };
        let at = member.map_or(call.span.start, |member| member.property.span.start);
        self.add_call(at, "", &call.callee, &call.arguments);
        let (method, first) =
            (member.map_or("", |it| it.property.name.as_str()), call.arguments.first());
        match (self.text(&call.callee), first) {
            ("JSON.parse", Some(text)) if self.text(text).starts_with("JSON.stringify(") => {
                self.mark(call.span, Construct::JsonRoundTrip);
            }
            ("Object.assign", Some(Argument::ObjectExpression(_))) if self.is_in_reducer => {
                call.arguments.iter().for_each(|copied| self.add_copy(copied, None));
            }
            ("Buffer.concat", Some(Argument::ArrayExpression(parts))) => {
                parts.elements.iter().for_each(|copied| self.add_copy(copied, None));
            }
            (callee, None) if FIRST_ENTRIES.iter().any(|it| callee.ends_with(it)) => {
                self.mark(Span::new(at, call.span.end), Construct::FirstEntry);
            }
            (_, Some(_)) if let Some(member) = member.filter(|_| method == "concat") => {
                self.add_copy(&member.object, None)
            }
            (_, Some(callback))
                if SEARCHES.contains(&method) && self.tests_for_equality(callback) =>
            {
                self.mark(Span::new(at, call.span.end), Construct::Search);
            }
            _ => {}
        }
        let reducer = match first.filter(|_| method.starts_with("reduce")) {
            Some(Argument::ArrowFunctionExpression(it)) => it.params.items.first(),
            Some(Argument::FunctionExpression(it)) => it.params.items.first(),
            _ => None,
        };
        let outer = self.is_in_reducer;
        self.is_in_reducer |= reducer.is_some();
        self.with_accumulator(reducer.map(|it| self.text(it)), |reader| {
            walk::walk_call_expression(reader, call)
        });
        self.is_in_reducer = outer;
    }

    fn visit_new_expression(&mut self, new: &NewExpression<'a>) {
        self.add_call(new.span.start, "new ", &new.callee, &new.arguments);
        walk::walk_new_expression(self, new);
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        let target = Some(self.text(&assignment.left));
        self.with_accumulator(target, |reader| {
            walk::walk_assignment_expression(reader, assignment)
        });
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        if member.property.name == "env" && self.text(&member.object) == "process" {
            self.statement.constructs.push(Construct::ProcessEnv);
        }
        walk::walk_static_member_expression(self, member);
    }

    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        // With fixed names alone, as in `options = { ...options, deep: true }`, an object cannot grow.
        let is_computed =
            |it: &ObjectPropertyKind<'_>| it.as_property().is_some_and(|it| it.computed);
        let can_grow = self.is_in_reducer || object.properties.iter().any(is_computed);
        for property in &object.properties {
            if let ObjectPropertyKind::SpreadProperty(it) = property {
                self.statement.constructs.push(Construct::ObjectSpread);
                if can_grow {
                    self.add_copy(&it.argument, None);
                }
            }
        }
        walk::walk_object_expression(self, object);
    }

    fn visit_array_expression_element(&mut self, element: &ArrayExpressionElement<'a>) {
        if let ArrayExpressionElement::SpreadElement(it) = element {
            self.add_copy(&it.argument, Some(Construct::ArraySpread));
        }
        walk::walk_array_expression_element(self, element);
    }
}
