//! Which regular expression a call matches, where the source leaves no doubt.
//!
//! V8 does not tell the pattern of code that it compiled before a recording began.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use rustc_hash::FxHashMap;

const METHODS_OF_A_PATTERN: [&str; 2] = ["test", "exec"];
const METHODS_OF_A_STRING: [&str; 6] =
    ["match", "matchAll", "replace", "replaceAll", "search", "split"];

/// The pattern of the call at each of the sorted `offsets`.
pub(super) fn read(tree: &Program<'_>, offsets: &[u32]) -> Vec<Option<String>> {
    let operands = vec![None; offsets.len()];
    let mut reader = Reader { offsets, operands, variables: FxHashMap::default() };
    reader.visit_program(tree);
    let pattern = |operand: &Option<Operand<'_>>| match (*operand)? {
        Operand::Literal(pattern) => Some(pattern.into()),
        Operand::Variable(name) => {
            let variable = reader.variables.get(name).filter(|it| it.bindings == 1)?;
            variable.pattern.map(String::from)
        }
    };
    reader.operands.iter().map(pattern).collect()
}

struct Reader<'r, 'a> {
    offsets: &'r [u32],
    operands: Vec<Option<Operand<'a>>>,
    /// By name, whatever the scope.
    variables: FxHashMap<&'a str, Variable<'a>>,
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    Literal(&'a str),
    Variable(&'a str),
}

#[derive(Default)]
struct Variable<'a> {
    /// Its declarations and assignments.
    bindings: u32,
    pattern: Option<&'a str>,
}

fn operand<'a>(expression: &Expression<'a>) -> Option<Operand<'a>> {
    match expression.without_parentheses() {
        Expression::RegExpLiteral(it) => Some(Operand::Literal(it.regex.pattern.text.as_str())),
        Expression::Identifier(it) => Some(Operand::Variable(it.name.as_str())),
        _ => None,
    }
}

impl<'a> Visit<'a> for Reader<'_, 'a> {
    fn visit_binding_identifier(&mut self, identifier: &BindingIdentifier<'a>) {
        self.variables.entry(identifier.name.as_str()).or_default().bindings += 1;
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(it) = target {
            self.variables.entry(it.name.as_str()).or_default().bindings += 1;
        }
        walk::walk_simple_assignment_target(self, target);
    }

    fn visit_assignment_target_property_identifier(
        &mut self,
        target: &AssignmentTargetPropertyIdentifier<'a>,
    ) {
        self.variables.entry(target.binding.name.as_str()).or_default().bindings += 1;
        walk::walk_assignment_target_property_identifier(self, target);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let BindingPattern::BindingIdentifier(it) = &declarator.id
            && let Some(Operand::Literal(pattern)) = declarator.init.as_ref().and_then(operand)
        {
            self.variables.entry(it.name.as_str()).or_default().pattern = Some(pattern);
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Expression::StaticMemberExpression(member) = &call.callee
            && let Ok(index) = self.offsets.binary_search(&member.property.span.start)
        {
            let method = member.property.name.as_str();
            let first = call.arguments.first().and_then(Argument::as_expression);
            self.operands[index] = match METHODS_OF_A_PATTERN.contains(&method) {
                true => operand(&member.object),
                false => first.filter(|_| METHODS_OF_A_STRING.contains(&method)).and_then(operand),
            };
        }
        walk::walk_call_expression(self, call);
    }
}

#[cfg(test)]
mod tests {
    use jitscope_instrument::{Dialect, Goal, with_program};

    #[test]
    fn a_pattern_is_a_literal_or_a_variable_that_never_holds_another() {
        for (marked, pattern) in [
            ("text.trim().@replace(/a+$/g, '').replace(/b/, '')", Some("a+$")),
            ("(/a/).@test(text)", Some("a")),
            ("const f = (text) => word.@exec(text); var word = /a/;", Some("a")),
            ("let word = /a/; word = /b/; word.@test(text)", None),
            ("let word = /a/; ({ word } = other); word.@test(text)", None),
            ("const word = /a/; (word) => text.@match(word)", None),
            ("const { word } = /a/; text.@match(word)", None),
            ("text.@check(/a/)", None),
        ] {
            let offsets = [marked.find('@').unwrap() as u32];
            let dialect = Dialect { goal: Goal::Either, typescript: false };
            let read =
                with_program(&marked.replace('@', ""), dialect, |it| super::read(it, &offsets));
            assert_eq!(read.unwrap()[0].as_deref(), pattern, "{marked}");
        }
    }
}
