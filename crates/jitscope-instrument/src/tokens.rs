//! The few questions about tokens that the tree does not answer.

use oxc_ast::ast::{self, Expression};
use oxc_span::{GetSpan, Span};

/// Where the last token of an expression starts.
pub fn last_token(mut expression: &Expression<'_>, source: &str) -> u32 {
    use Expression::*;
    let last_part = |template: &ast::TemplateLiteral<'_>| {
        template.quasis.last().map_or(template.span.start, |part| part.span.start - 1)
    };
    loop {
        let span = expression.span();
        expression = match expression {
            AssignmentExpression(it) => &it.right,
            BinaryExpression(it) => &it.right,
            LogicalExpression(it) => &it.right,
            PrivateInExpression(it) => &it.right,
            ConditionalExpression(it) => &it.alternate,
            UnaryExpression(it) => &it.argument,
            ArrowFunctionExpression(it) if let Some(body) = it.body.as_expression() => body,
            StringLiteral(_) | NumericLiteral(_) | RegExpLiteral(_) => return span.start,
            TemplateLiteral(it) => return last_part(it),
            TaggedTemplateExpression(it) => return last_part(&it.quasi),
            UpdateExpression(it) if !it.prefix => return span.end - 2,
            _ => {
                let text = span.source_text(source);
                let is_in_name = |c| c == '#' || oxc_syntax::identifier::is_identifier_part(c);
                let name = text.len() - text.trim_end_matches(is_in_name).len();
                return span.end - name.max(1) as u32;
            }
        };
    }
}

/// Whether a comma comes first in a stretch that holds only that, comments and space.
pub fn starts_with_comma(span: Span, source: &str) -> bool {
    let mut text = span.source_text(source);
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let rest = match text.strip_prefix("/*") {
            _ if text.starts_with(',') => return true,
            Some(comment) => comment.split_once("*/"),
            None => text.split_once(['\n', '\r', '\u{2028}', '\u{2029}']),
        };
        let Some((_, rest)) = rest else { return false };
        text = rest;
    }
}
