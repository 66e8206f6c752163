//! Where TypeScript looks for a function's JSDoc. A callback has no such place, and gets its types
//! from the function that it is passed to.

use std::ops::Range;

use jitscope_instrument::Positions;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use crate::callable::Callable;

#[derive(Debug)]
pub struct CommentPlace {
    /// The byte offset of what the comment goes before.
    pub start: usize,
    /// The JSDoc that is there already.
    pub existing: Option<Range<usize>>,
    pub callable: Callable,
    /// It is a constructor or a setter.
    pub has_no_result: bool,
}

struct Finder<'p> {
    positions: &'p Positions,
    places: Vec<CommentPlace>,
}

/// In the order of the source.
pub fn comment_places(program: &Program<'_>, positions: &Positions) -> Vec<CommentPlace> {
    let mut finder = Finder { positions, places: Vec::new() };
    finder.visit_program(program);
    let docs: Vec<_> =
        program.comments.iter().filter(|it| it.is_jsdoc() && it.is_leading()).collect();
    for place in &mut finder.places {
        let before =
            docs[..docs.partition_point(|it| (it.span.end as usize) <= place.start)].last();
        let attached = before.filter(|it| it.attached_to as usize == place.start);
        place.existing = attached.map(|it| it.span.start as usize..it.span.end as usize);
    }
    finder.places.sort_by_key(|place| place.start);
    finder.places
}

impl<'a> Finder<'_> {
    fn add(&mut self, node: &impl GetSpan, callable: Option<Callable>, has_no_result: bool) {
        let start = node.span().start as usize;
        let place = |callable| CommentPlace { start, existing: None, callable, has_no_result };
        self.places.extend(callable.map(place));
    }

    fn value(&self, value: Option<&Expression<'a>>) -> Option<Callable> {
        Callable::of_expression(value?, self.positions)
    }

    fn declared(&self, declaration: &Declaration<'a>) -> Option<Callable> {
        match declaration {
            Declaration::FunctionDeclaration(it) => Some(Callable::of_function(it, self.positions)),
            Declaration::VariableDeclaration(it) => {
                self.value(it.declarations.first()?.init.as_ref())
            }
            _ => None,
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        let callable = match statement {
            Statement::ExportDeclaration(export) => self.declared(&export.declaration),
            Statement::ExportDefaultDeclaration(export) => match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                    Some(Callable::of_function(function, self.positions))
                }
                other => self.value(other.as_expression()),
            },
            Statement::ExpressionStatement(statement) => match &statement.expression {
                Expression::AssignmentExpression(assignment) => self.value(Some(&assignment.right)),
                _ => None,
            },
            Statement::ReturnStatement(statement) => self.value(statement.argument.as_ref()),
            other => other.as_declaration().and_then(|declaration| self.declared(declaration)),
        };
        self.add(statement, callable, false);
        walk::walk_statement(self, statement);
    }

    fn visit_variable_declaration(&mut self, list: &VariableDeclaration<'a>) {
        for later in list.declarations.iter().skip(1) {
            self.add(later, self.value(later.init.as_ref()), false);
        }
        walk::walk_variable_declaration(self, list);
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        let callable = Callable::of_function(&method.value, self.positions);
        self.add(method, Some(callable), method.kind.is_constructor() || method.kind.is_set());
        walk::walk_method_definition(self, method);
    }

    fn visit_property_definition(&mut self, field: &PropertyDefinition<'a>) {
        self.add(field, self.value(field.value.as_ref()), false);
        walk::walk_property_definition(self, field);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.add(property, self.value(Some(&property.value)), property.kind == PropertyKind::Set);
        walk::walk_object_property(self, property);
    }
}
