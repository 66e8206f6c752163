//! What functions and parameters are called.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

/// The most characters of a pattern that serve as its name.
const LONGEST_PATTERN: usize = 40;

/// The names in `a.b["c"]`, or `None` for an expression that is no such chain.
pub fn path<'a>(expression: &Expression<'a>) -> Option<Vec<&'a str>> {
    match expression.without_parentheses() {
        Expression::Identifier(name) => Some(vec![name.name.as_str()]),
        Expression::ThisExpression(_) => Some(vec!["this"]),
        other => member_path(other.as_member_expression()?),
    }
}

/// Like [`path`], for the left side of an assignment.
pub fn target_path<'a>(target: &AssignmentTarget<'a>) -> Option<Vec<&'a str>> {
    match target {
        AssignmentTarget::AssignmentTargetIdentifier(name) => Some(vec![name.name.as_str()]),
        other => member_path(other.as_member_expression()?),
    }
}

fn member_path<'a>(member: &MemberExpression<'a>) -> Option<Vec<&'a str>> {
    let mut names = path(member.object())?;
    names.push(member.static_property_name()?);
    Some(names)
}

/// As V8 infers it: `Shape.area` for `Shape.prototype.area = function () {}`.
pub(crate) fn of_target(target: &AssignmentTarget<'_>) -> String {
    let last_name = || Vec::from_iter(target.as_member_expression()?.static_property_name()).into();
    let mut names = target_path(target).or_else(last_name).unwrap_or_default();
    names.retain(|name| !["prototype", "this"].contains(name));
    names.join(".")
}

pub(crate) fn of_key(key: &PropertyKey<'_>, source: &str) -> String {
    match key {
        PropertyKey::PrivateIdentifier(name) => format!("#{}", name.name),
        _ => key.static_name().map_or_else(|| format!("[{}]", short(key, source)), String::from),
    }
}

/// A pattern is named by its text.
pub(crate) fn of_parameter(pattern: &BindingPattern<'_>, source: &str) -> String {
    plain(pattern).map_or_else(|| short(pattern, source), String::from)
}

/// The name that a pattern binds, if it is no more than a name.
pub fn plain<'a>(pattern: &BindingPattern<'a>) -> Option<&'a str> {
    pattern.get_binding_identifier().map(|identifier| identifier.name.as_str())
}

fn short(node: &impl GetSpan, source: &str) -> String {
    let words = node.span().source_text(source).split_whitespace();
    let mut characters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let text: String = characters.by_ref().take(LONGEST_PATTERN).collect();
    if characters.next().is_some() { text + "…" } else { text }
}
