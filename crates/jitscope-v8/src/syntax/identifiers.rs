//! The words of a source that are names, as opposed to literals and comments.

use jitscope_instrument::{Dialect, Goal, with_program};
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use rustc_hash::FxHashSet;

#[derive(Default)]
struct Identifiers(FxHashSet<Box<str>>);

/// A text that cannot be parsed has none.
pub(crate) fn identifiers(script: &str, text: &str) -> FxHashSet<Box<str>> {
    let found = with_program(text, Dialect::of_file(script, Goal::Either), |tree| {
        let mut found = Identifiers::default();
        found.visit_program(tree);
        found.0
    });
    found.unwrap_or_default()
}

impl Identifiers {
    fn add(&mut self, name: &str) {
        if !self.0.contains(name) {
            self.0.insert(name.into());
        }
    }
}

impl<'a> Visit<'a> for Identifiers {
    fn visit_identifier_name(&mut self, it: &IdentifierName<'a>) {
        self.add(&it.name);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.add(&it.name);
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.add(&it.name);
    }

    fn visit_private_identifier(&mut self, it: &PrivateIdentifier<'a>) {
        self.add(&format!("#{}", it.name));
    }
}
