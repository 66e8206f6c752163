use jitscope_instrument::{Positions, names};
use oxc_ast::ast::*;

/// What the source says of one function.
#[derive(Clone, Debug)]
pub struct Callable {
    /// Its line and column in the profile.
    pub place: (u32, u32),
    pub parameters: Vec<Parameter>,
    pub is_async: bool,
    pub is_generator: bool,
    /// The properties that its body gives to `this`, with the parameter that each is copied from.
    pub fields: Vec<(String, Option<usize>)>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// `None` for a pattern.
    pub name: Option<String>,
    pub has_default: bool,
    /// The type of a default that is a literal.
    pub default_type: Option<&'static str>,
    pub is_rest: bool,
}

impl Callable {
    pub fn of_function(function: &Function<'_>, positions: &Positions) -> Self {
        let mut callable =
            Self::new(&function.params, positions.line_and_column(function.params.span.start));
        let statements = function.body.iter().flat_map(|body| &body.statements);
        callable.fields = statements.filter_map(|statement| callable.field(statement)).collect();
        Self { is_async: function.r#async, is_generator: function.generator, ..callable }
    }

    pub fn of_expression(value: &Expression<'_>, positions: &Positions) -> Option<Self> {
        match value.get_inner_expression() {
            Expression::FunctionExpression(function) => {
                Some(Self::of_function(function, positions))
            }
            Expression::ArrowFunctionExpression(arrow) => {
                let place = positions.line_and_column(arrow.span.start);
                Some(Self { is_async: arrow.r#async, ..Self::new(&arrow.params, place) })
            }
            _ => None,
        }
    }

    fn new(list: &FormalParameters<'_>, place: (u32, u32)) -> Self {
        let parameter = |pattern, default: Option<&Expression<'_>>, is_rest| Parameter {
            name: names::plain(pattern).map(String::from),
            has_default: default.is_some(),
            default_type: default.and_then(literal_type),
            is_rest,
        };
        let items =
            list.items.iter().map(|it| parameter(&it.pattern, it.initializer.as_deref(), false));
        let rest = list.rest.iter().map(|rest| parameter(&rest.rest.argument, None, true));
        let parameters = items.chain(rest).collect();
        Self { place, parameters, is_async: false, is_generator: false, fields: Vec::new() }
    }

    fn field(&self, statement: &Statement<'_>) -> Option<(String, Option<usize>)> {
        let Statement::ExpressionStatement(statement) = statement else { return None };
        let Expression::AssignmentExpression(set) = &statement.expression else { return None };
        let ["this", name] = names::target_path(&set.left)?[..] else { return None };
        let value = set.right.get_identifier_reference().map(|it| it.name.as_str());
        let is_source =
            |it: &Parameter| value.is_some() && it.name.as_deref() == value && !it.is_rest;
        Some((name.into(), self.parameters.iter().position(is_source)))
    }
}

pub fn literal_type(value: &Expression<'_>) -> Option<&'static str> {
    Some(match value.get_inner_expression() {
        Expression::NumericLiteral(_) => "number",
        Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => "string",
        Expression::BooleanLiteral(_) => "boolean",
        Expression::BigIntLiteral(_) => "bigint",
        Expression::UnaryExpression(it)
            if it.operator.is_arithmetic() && it.argument.is_number_literal() =>
        {
            "number"
        }
        _ => return None,
    })
}
