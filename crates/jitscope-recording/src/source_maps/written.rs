//! The functions of an original file, with the names that they were written with. A map's own
//! names are too few: a minifier drops those that are not used, and a compiler makes up others.

use std::ops::Range;

use jitscope_instrument::{Dialect, Goal, Positions, with_program};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

/// A line and a column, from 1.
pub(super) type Position = (u32, u32);

/// In the order of their starts.
#[derive(Default)]
pub(super) struct WrittenFunctions(Vec<Written>);

pub(super) struct Written {
    /// Empty if it has none.
    pub name: String,
    /// From its first word up to its body.
    pub head: Range<Position>,
    end: Position,
    is_async: bool,
}

struct Collector {
    positions: Positions,
    found: Vec<Written>,
    /// The value that comes next, with the name that it is given and where its head then starts.
    named: Option<(Span, String, u32)>,
    /// The names of the classes that are open.
    classes: Vec<String>,
}

impl WrittenFunctions {
    /// A text that cannot be parsed has none.
    pub fn of(file: &str, text: &str) -> Self {
        let found = with_program(text, Dialect::of_file(file, Goal::Either), |tree| {
            let positions = Positions::new(text);
            let mut collector =
                Collector { positions, found: Vec::new(), named: None, classes: Vec::new() };
            collector.visit_program(tree);
            collector.found
        });
        let mut found = found.unwrap_or_default();
        found.sort_by_key(|it| it.head.start);
        Self(found)
    }

    pub fn with_head_at(&self, at: Position) -> Option<&Written> {
        self.started_by(at).next().filter(|it| it.head.contains(&at))
    }

    pub fn async_around(&self, at: Position) -> Option<&Written> {
        self.started_by(at).find(|it| it.is_async && (it.head.end..it.end).contains(&at))
    }

    /// The latest first.
    fn started_by(&self, at: Position) -> impl Iterator<Item = &Written> {
        self.0[..self.0.partition_point(|it| it.head.start <= at)].iter().rev()
    }
}

impl Collector {
    fn name_next(&mut self, value: Option<&Expression<'_>>, name: Option<&str>) {
        let value = value.map(|it| it.get_inner_expression().span());
        self.named = value.zip(name).map(|(value, name)| (value, name.into(), value.start));
    }

    fn add(
        &mut self,
        span: Span,
        own: Option<&BindingIdentifier<'_>>,
        body: u32,
        is_async: bool,
    ) -> String {
        let given = self.named.take().filter(|it| it.0 == span);
        let (given, start) = given.map_or((String::new(), span.start), |it| (it.1, it.2));
        let name = own.map_or(given, |it| it.name.to_string());
        let [start, body, end] =
            [start, body, span.end].map(|it| self.positions.line_and_column(it));
        self.found.push(Written { name: name.clone(), head: start..body, end, is_async });
        name
    }
}

impl<'a> Visit<'a> for Collector {
    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        self.name_next(it.init.as_ref(), jitscope_instrument::names::plain(&it.id));
        walk::walk_variable_declarator(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        self.name_next(Some(&it.right), it.left.get_identifier_name());
        walk::walk_assignment_expression(self, it);
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        self.name_next(Some(&it.value), it.key.static_name().as_deref());
        if let Some((.., start)) = self.named.as_mut().filter(|_| it.method) {
            *start = it.span.start;
        }
        walk::walk_object_property(self, it);
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        self.name_next(it.value.as_ref(), it.key.static_name().as_deref());
        walk::walk_property_definition(self, it);
    }

    fn visit_method_definition(&mut self, it: &MethodDefinition<'a>) {
        let name = match &it.key {
            _ if it.kind.is_constructor() => self.classes.last().cloned(),
            PropertyKey::PrivateIdentifier(private) => Some(format!("#{}", private.name)),
            key => key.static_name().map(String::from),
        };
        self.named = name.map(|name| (it.value.span, name, it.span.start));
        walk::walk_method_definition(self, it);
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        let name = self.add(it.span, it.id.as_ref(), it.body.span.start, false);
        self.classes.push(name);
        walk::walk_class(self, it);
        self.classes.pop();
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.add(it.span, None, it.body.span().start, it.r#async);
        walk::walk_arrow_function_expression(self, it);
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        if let Some(body) = &it.body {
            self.add(it.span, it.id.as_ref(), body.span.start, it.r#async);
        }
        walk::walk_function(self, it, flags);
    }
}
