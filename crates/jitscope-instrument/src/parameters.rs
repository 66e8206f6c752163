//! Probes for the arguments that a function is called with.
//!
//! Most go at the start of the body, and read the parameter or, where a default, a pattern or an
//! inner function hides the argument, `arguments`. Two cases need more, and both use a rest
//! parameter, whose pattern runs code without changing the function's `length`:
//!
//! ```text
//! function* (a) {}    a generator's body runs late
//! function* (a, ...{ $jitscope: {} = (probe(0, a), 0) }) {}
//!
//! (a = 1) => {}       an arrow has no `arguments`
//! ($0 = void 0, ...{ $jitscope: { 0: a = 1 } = (probe(0, $0), [$0]) }) => {}
//! ```
//!
//! A rest parameter that was there already ends up inside that pattern. It is then an object, and
//! the body's first statement makes it an array again.

use std::fmt::Write;

use jitscope::type_profile::{Role, Site};
use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use crate::names::{self, plain};
use crate::primitives::BYTES_PER_PROBE;
use crate::rewriter::{Rewriter, Uses};
use crate::{HELPERS, Primitive, tokens};

/// What decides how a function's parameters are probed.
pub struct Signature<'f, 'a> {
    pub parameters: &'f FormalParameters<'a>,
    pub body: Option<&'f FunctionBody<'a>>,
    pub is_arrow: bool,
    pub is_generator: bool,
    pub is_setter: bool,
}

impl<'a> Signature<'_, 'a> {
    pub fn sites(&self, rewriter: &Rewriter<'_>) -> Vec<Site> {
        let Rewriter { source, positions, .. } = rewriter;
        let site = |role, at, pattern| {
            Site::new(role, positions.offset(at)).named(names::of_parameter(pattern, source))
        };
        let items = &self.parameters.items;
        let mut sites = Vec::with_capacity(items.len() + 2);
        sites.extend(items.iter().map(|item| {
            let at = match (&item.initializer, plain(&item.pattern)) {
                (Some(default), _) => tokens::last_token(default, source),
                (None, Some(_)) => item.pattern.span().start,
                (None, None) => item.pattern.span().end - 1,
            };
            site(Role::Parameter, at, &item.pattern)
        }));
        sites.extend(self.rest().map(|rest| site(Role::Rest, rest.span().start, rest)));
        sites
    }

    /// Whether [`Rewriter::open_aliases`] is needed and possible.
    pub fn needs_aliases(&self) -> bool {
        self.is_arrow && !self.parameters.items.iter().all(is_simple) && self.rest_can_move()
    }

    fn rest(&self) -> Option<&BindingPattern<'a>> {
        self.parameters.rest.as_ref().map(|rest| &rest.rest.argument)
    }

    fn rest_can_move(&self) -> bool {
        self.rest().is_none_or(|rest| plain(rest).is_some_and(|name| !self.is_shadowed(name)))
    }

    fn is_simple(&self) -> bool {
        self.parameters.rest.is_none() && self.parameters.items.iter().all(is_simple)
    }

    /// An inner function of the same name replaces a parameter before the body starts.
    fn is_shadowed(&self, name: &str) -> bool {
        self.body.iter().flat_map(|body| &body.statements).any(|statement| {
            matches!(statement, Statement::FunctionDeclaration(inner)
                if inner.id.as_ref().is_some_and(|id| id.name == name))
        })
    }

    /// Sloppy functions can have two parameters of one name, and the last wins.
    fn is_repeated(&self, index: usize) -> bool {
        let items = &self.parameters.items;
        let name = plain(&items[index].pattern);
        name.is_some() && items[index + 1..].iter().any(|later| plain(&later.pattern) == name)
    }
}

fn is_simple(item: &FormalParameter<'_>) -> bool {
    item.initializer.is_none() && plain(&item.pattern).is_some()
}

impl Rewriter<'_> {
    /// Moves an arrow's parameters into a pattern, behind plain ones that hold the raw arguments.
    pub fn open_aliases(&mut self, signature: &Signature<'_, '_>) {
        let items = &signature.parameters.items;
        let mut opening = String::new();
        for (index, item) in items.iter().enumerate() {
            let default = if item.initializer.is_some() { "=void 0" } else { "" };
            _ = write!(opening, "{HELPERS}{index}{default},");
        }
        _ = write!(opening, "...{{{HELPERS}:{{");
        for (index, item) in items.iter().enumerate() {
            let opening = std::mem::take(&mut opening);
            self.edits.insert(item.span.start, format_args!("{opening}{index}:"));
            // TypeScript allows no annotation inside a pattern.
            let annotation_end = match &item.type_annotation {
                Some(annotation) => annotation.span.end,
                None if item.optional => item.span.end,
                None => continue,
            };
            self.edits.blank(Span::new(item.pattern.span().end, annotation_end), self.source);
        }
    }

    /// Probes each parameter, from site `first` on. Returns the statements that the body must start
    /// with. `uses` is what the whole function does, and `assigns` what its defaults do.
    pub fn probe_parameters(
        &mut self,
        signature: &Signature<'_, '_>,
        first: usize,
        uses: Uses,
        assigns: bool,
    ) -> String {
        let (probe, items) = (self.probe, &signature.parameters.items);
        let has_aliases = signature.needs_aliases();
        // In a sloppy function with simple parameters, these and `arguments` change together.
        let is_mapped = !signature.is_arrow && !self.is_strict && signature.is_simple();
        let is_shadowed = |name: Option<&str>| name.is_some_and(|it| signature.is_shadowed(it));
        let wants_early = (signature.is_generator && !items.is_empty())
            || items.iter().any(|item| is_shadowed(plain(&item.pattern)));
        let is_early = has_aliases
            || wants_early
                && signature.rest_can_move()
                && !(signature.is_setter || is_mapped && uses.arguments)
                && !signature.body.is_some_and(FunctionBody::has_use_strict_directive)
                && !(0..items.len()).any(|index| signature.is_repeated(index));

        let mut probes = String::with_capacity(BYTES_PER_PROBE * (items.len() + 1));
        for (index, item) in items.iter().enumerate() {
            let name = plain(&item.pattern).filter(|_| is_simple(item));
            let is_replaced = wants_early && !is_early && is_shadowed(name);
            let has_arguments = !signature.is_arrow && !uses.own_arguments;
            let (site, end) = (first + index, if is_early { ',' } else { ';' });
            _ = match name {
                _ if has_aliases => write!(probes, "{probe}({site},{HELPERS}{index}),"),
                Some(name) if !(is_replaced || assigns || signature.is_repeated(index)) => {
                    probes.push_str("typeof ");
                    Primitive::Number.count_or_probe(probe, site, name, name, &mut probes);
                    probes.write_char(end)
                }
                _ if has_arguments && !(is_replaced && is_mapped) => write!(
                    probes,
                    "{probe}({site},arguments.length>{index}?arguments[{index}]:void 0){end}"
                ),
                _ => Ok(()),
            };
        }

        let rest = signature.rest().and_then(plain).filter(|name| !signature.is_shadowed(name));
        if is_early {
            self.put_in_rest_pattern(signature, &std::mem::take(&mut probes));
            _ = rest.map(|rest| write!(probes, "{rest}={HELPERS}.values({rest});"));
        }
        let site = first + items.len();
        _ = rest.map(|rest| write!(probes, "{HELPERS}.each({probe},{site},{rest});"));
        probes
    }

    fn put_in_rest_pattern(&mut self, signature: &Signature<'_, '_>, probes: &str) {
        let FormalParameters { items, rest, span, .. } = signature.parameters;
        let Some(last) = items.last() else { return };
        let has_parentheses = last.span.end < span.end;
        let end = signature.rest().map_or(span.end - 1, |rest| rest.span().end);
        let pattern = format_args!("...{{{HELPERS}:{{}}=({probes}0)");
        if signature.needs_aliases() {
            let aliases: String = (0..items.len()).map(|it| format!("{HELPERS}{it},")).collect();
            self.edits.insert(last.span.end, format_args!("}}=({probes}[{aliases}])"));
            self.edits.insert(end, "}");
        } else if let Some(rest) = rest {
            self.edits.insert(rest.rest.span.start, format_args!("{pattern},"));
            self.edits.insert(end, "}");
        } else if has_parentheses {
            let has_comma = tokens::starts_with_comma(Span::new(last.span.end, end), self.source);
            self.edits.insert(end, format_args!("{}{pattern}}}", if has_comma { "" } else { "," }));
        } else {
            self.edits.insert(last.span.start, "(");
            self.edits.insert(last.span.end, format_args!(",{pattern}}})"));
        }
    }
}
