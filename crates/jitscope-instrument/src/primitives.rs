//! The shortcut for the commonest values.
//!
//! V8 keeps feedback by function, so it compiles every branch of the probe at every site. A test
//! in the site's own text has feedback of its own: where it never fails, the probe costs nothing.

use oxc_ast::ast::{Expression, UnaryOperator};

use crate::COUNTER_SUFFIX;

/// Enough for most.
pub(crate) const BYTES_PER_PROBE: usize = 128;

/// A type that rewritten code may count without its probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Primitive {
    Number,
    String,
    Boolean,
    Undefined,
    Null,
}

/// What the text of an expression says of its value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expected {
    Always(Primitive),
    Maybe(Primitive),
    Object,
}

impl Primitive {
    /// In the order of a site's cells.
    pub const ALL: [Self; 5] =
        [Self::Number, Self::String, Self::Boolean, Self::Undefined, Self::Null];

    /// What the type profile calls it.
    pub fn name(self) -> &'static str {
        ["number", "string", "boolean", "undefined", "null"][self as usize]
    }

    /// A call that counts one at `site`, up to its last argument.
    pub(crate) fn open_count(self, probe: &str, site: usize) -> String {
        let mut cell = itoa::Buffer::new();
        [probe, COUNTER_SUFFIX, "(", cell.format(self.cell(site)), ","].concat()
    }

    /// Appends what follows `typeof` in an expression that reports a variable and has its value.
    /// `tested` is the rest of the operand.
    pub(crate) fn count_or_probe(
        self,
        probe: &str,
        site: usize,
        tested: &str,
        variable: &str,
        code: &mut String,
    ) {
        // There is one for nearly every site, and this is faster than `format!`.
        let mut numbers = [itoa::Buffer::new(); 2];
        let [cell, number] = &mut numbers;
        let (cell, site) = (cell.format(self.cell(site)), number.format(site));
        code.extend([tested, "==\"", self.name(), "\"?"]);
        code.extend([probe, COUNTER_SUFFIX, "(", cell, ",", variable, "):"]);
        code.extend([probe, "(", site, ",", variable, ")"]);
    }

    fn cell(self, site: usize) -> usize {
        site * Self::ALL.len() + self as usize
    }
}

impl Expected {
    pub const UNKNOWN: Self = Self::Maybe(Primitive::Number);

    pub fn of(expression: &Expression<'_>) -> Self {
        use Expression::*;
        match expression.get_inner_expression() {
            NumericLiteral(_) => Self::Always(Primitive::Number),
            StringLiteral(_) | TemplateLiteral(_) => Self::Always(Primitive::String),
            BooleanLiteral(_) | PrivateInExpression(_) => Self::Always(Primitive::Boolean),
            NullLiteral(_) => Self::Always(Primitive::Null),
            BinaryExpression(it)
                if it.operator.is_equality()
                    || it.operator.is_compare()
                    || it.operator.is_relational() =>
            {
                Self::Always(Primitive::Boolean)
            }
            UnaryExpression(it) if it.operator.is_not() => Self::Always(Primitive::Boolean),
            UnaryExpression(it) if it.operator == UnaryOperator::Void => {
                Self::Always(Primitive::Undefined)
            }
            LogicalExpression(it) => Self::of(&it.right).or(Self::of(&it.left)),
            ConditionalExpression(it) => Self::of(&it.consequent).or(Self::of(&it.alternate)),
            ObjectExpression(_) | ArrayExpression(_) | NewExpression(_) | ThisExpression(_) => {
                Self::Object
            }
            _ => Self::UNKNOWN,
        }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::UNKNOWN, Self::Always(kind) | Self::Maybe(kind))
            | (Self::Always(kind) | Self::Maybe(kind), _) => Self::Maybe(kind),
            (Self::Object, _) => self,
        }
    }
}
