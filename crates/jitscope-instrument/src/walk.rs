//! The walk over a program, which finds its functions and names them.

use std::mem;

use jitscope::type_profile::{FunctionProfile, Role, Site};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use oxc_syntax::scope::ScopeFlags;

use crate::edits::Edits;
use crate::exit::{Exit, RESULT, Sink};
use crate::parameters::Signature;
use crate::rewriter::{EnclosingClass, Rewriter, Uses};
use crate::{Goal, HELPERS, Positions, names};

/// A rewritten source.
#[derive(Debug)]
pub struct Instrumented {
    /// The new text.
    pub code: String,
    /// The functions, with their sites at the offsets that V8's type profile gave them. For a
    /// classic script, the first stands for the script itself: whoever runs it should pass its
    /// completion value to site 0.
    ///
    /// A function's line and column are, as in V8, those of its parameter list; an arrow's are of
    /// its start, and those of a constructor that is not written are of its class.
    pub functions: Vec<FunctionProfile>,
}

pub fn rewrite(program: &Program<'_>, goal: Goal, probe: &str) -> Instrumented {
    let source = program.source_text;
    let mut rewriter = Rewriter {
        source,
        probe,
        positions: Positions::new(source),
        edits: Edits::default(),
        exit: Exit::default(),
        is_strict: program.source_type.is_module() || program.has_use_strict_directive(),
        functions: Vec::new(),
        site_count: 0,
        uses: Uses::default(),
        assignments: 0,
        in_assertion: false,
        hint: None,
        class: EnclosingClass::default(),
    };
    if goal == Goal::Script {
        rewriter.add_function(String::new(), 0, Vec::new(), source.len() as u32, false);
    }
    rewriter.visit_program(program);
    Instrumented { code: rewriter.edits.apply(source), functions: rewriter.functions }
}

impl<'a> Rewriter<'a> {
    /// Returns the number of its first site and that of its return site.
    fn add_function(
        &mut self,
        name: String,
        anchor: u32,
        mut sites: Vec<Site>,
        end: u32,
        is_async: bool,
    ) -> (usize, usize) {
        let numbers = (self.site_count, self.site_count + sites.len());
        let end = self.positions.offset(end);
        sites.push(Site::new(Role::Return, end));
        sites.extend(is_async.then(|| Site::new(Role::Resolved, end)));
        self.site_count += sites.len();
        let (line, column) = self.positions.line_and_column(anchor);
        let mut function = FunctionProfile::new(name).at(line, column);
        function.sites = sites;
        self.functions.push(function);
        numbers
    }

    fn suggest_name(&mut self, value: &Expression<'a>, name: impl FnOnce(&str) -> String) {
        let value = value.get_inner_expression();
        if value.is_function() || matches!(value, Expression::ClassExpression(_)) {
            self.hint = Some((value.span().start, name(self.source)));
        }
    }

    fn name_of(&mut self, id: Option<&BindingIdentifier<'a>>, start: u32) -> String {
        let hint = self.hint.take_if(|hint| hint.0 == start).map(|hint| hint.1);
        id.map(|id| id.name.to_string()).or(hint).unwrap_or_default()
    }

    /// Probes a function's parameters, and its block or else its `expression`.
    fn probe_inside(
        &mut self,
        signature: &Signature<'_, 'a>,
        (first, result): (usize, usize),
        sink: Sink,
        expression: Option<&Expression<'a>>,
    ) {
        let was_strict = self.is_strict;
        self.is_strict |= signature.body.is_some_and(FunctionBody::has_use_strict_directive);
        let outer_exit = mem::replace(&mut self.exit, Exit::to(sink));
        if signature.needs_aliases() {
            self.open_aliases(signature);
        }
        let assignments = self.assignments;
        self.visit_formal_parameters(signature.parameters);
        let assigns = self.assignments != assignments;
        if let Some(body) = signature.body {
            self.visit_statements(&body.statements);
        }
        let returned = expression.map(|it| (it.span(), self.probe_result(it)));
        let mut start = self.probe_parameters(signature, first, self.uses, assigns);
        signature.body.into_iter().for_each(|body| self.probe_end(body));
        if let Sink::Async(_) = sink {
            start += &format!("{}({result},{HELPERS}.promise);", self.probe);
        }
        if self.exit.has_variable {
            start.extend(["var ", RESULT, ";"]);
        }
        signature.body.into_iter().for_each(|body| self.start_block_with(body, &start));
        if let Some((span, (before, after))) = returned {
            // Blocks in place of semicolons, for the same reason as in `visit_call_expression`.
            let start: String = start.split_terminator(';').flat_map(|it| ["{", it, "}"]).collect();
            self.edits.insert_first(span.start, format_args!("{{{start}return {before}"));
            self.edits.insert(span.end, format_args!("{after}}}"));
        }
        (self.exit, self.is_strict) = (outer_exit, was_strict);
    }

    /// A statement ahead of `"use strict"` would cancel it.
    fn start_block_with(&mut self, body: &FunctionBody<'a>, statements: &str) {
        match body.directives.last() {
            _ if statements.is_empty() => {}
            Some(last) => self.edits.insert_first(last.span.end, format_args!(";{statements}")),
            None => self.edits.insert_first(body.span.start + 1, statements),
        }
    }

    fn add_missing_constructor(&mut self, class: &Class<'a>) {
        let is_constructor = |member: &ClassElement<'_>| {
            member.method_definition_kind() == Some(MethodDefinitionKind::Constructor)
        };
        if class.declare || class.body.body.iter().any(is_constructor) {
            return;
        }
        let (name, at) = (self.class.name.clone(), class.span.start);
        let (site, _) = self.add_function(name, at, Vec::new(), at, false);
        let (start, result) =
            if self.class.is_derived { ("super(...arguments);", "this") } else { ("", "void 0") };
        let constructor = format_args!("constructor(){{{start}{}({site},{result})}}", self.probe);
        self.edits.insert(class.body.span.start + 1, constructor);
    }
}

impl<'a> Visit<'a> for Rewriter<'a> {
    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        let name = self.name_of(function.id.as_ref(), function.span.start);
        // asm.js is only compiled as such while it keeps to its own subset.
        let is_asm =
            |body: &FunctionBody<'_>| body.directives.iter().any(|it| it.directive == "use asm");
        let body = function.body.as_deref().filter(|body| !is_asm(body) && !self.in_assertion);
        let Some(body) = body else { return };
        let signature = Signature {
            parameters: &function.params,
            body: Some(body),
            is_arrow: false,
            is_generator: function.generator,
            is_setter: flags.is_set_accessor(),
        };
        let (anchor, end) = (function.params.span.start, body.span.end - 1);
        let sites = self.add_function(name, anchor, signature.sites(self), end, function.r#async);
        let sink = match sites.1 {
            result if function.r#async => Sink::Async(result + 1),
            result if function.generator => Sink::Generator(result),
            result if flags.is_constructor() && self.class.is_derived => {
                Sink::DerivedConstructor(result)
            }
            result => Sink::Plain(result),
        };
        let outer_uses = mem::take(&mut self.uses);
        self.probe_inside(&signature, sites, sink, None);
        self.uses = outer_uses;
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        if self.in_assertion {
            let outer = mem::take(&mut self.exit);
            walk::walk_arrow_function_expression(self, arrow);
            self.exit = outer;
            return;
        }
        let name = self.name_of(None, arrow.span.start);
        let body =
            if let ArrowFunctionBody::FunctionBody(it) = &arrow.body { Some(&**it) } else { None };
        let signature = Signature {
            parameters: &arrow.params,
            body,
            is_arrow: true,
            is_generator: false,
            is_setter: false,
        };
        let (anchor, end) = (arrow.span.start, arrow.span.end - u32::from(body.is_some()));
        let sites = self.add_function(name, anchor, signature.sites(self), end, arrow.r#async);
        let sink = if arrow.r#async { Sink::Async(sites.1 + 1) } else { Sink::Plain(sites.1) };
        self.probe_inside(&signature, sites, sink, arrow.body.as_expression());
    }

    /// A failed `assert` quotes its own call from the running source, and Node 26 throws a
    /// `TypeError` if that has a semicolon in it. So functions written there get no probes.
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let callee = call.callee.span().source_text(self.source);
        let is_assert = ["assert", "assert.ok", "assert.strict", "t.assert.ok"].contains(&callee);
        let outer = self.in_assertion;
        self.in_assertion |= is_assert;
        walk::walk_call_expression(self, call);
        self.in_assertion = outer;
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        let name = self.name_of(class.id.as_ref(), class.span.start);
        let this_class = EnclosingClass { name, is_derived: class.heritage.is_some() };
        let outer = (mem::replace(&mut self.class, this_class), self.is_strict);
        self.is_strict = true;
        self.add_missing_constructor(class);
        walk::walk_class(self, class);
        (self.class, self.is_strict) = outer;
    }

    /// A closing bracket at the end of a statement could join it to a next line that starts with one.
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        use Statement::*;
        walk::walk_statement(self, statement);
        let may_be_open = match statement {
            ExpressionStatement(_) | VariableDeclaration(_) | ThrowStatement(_) => true,
            ReturnStatement(it) => it.argument.is_some(),
            _ => false,
        };
        if may_be_open && self.edits.last_was_at(statement.span().end) {
            self.edits.insert(statement.span().end, ";");
        }
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        self.probe_return(statement);
    }

    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        match &statement.finalizer {
            Some(finalizer) => self.probe_finally(statement, finalizer),
            None => walk::walk_try_statement(self, statement),
        }
    }

    fn visit_yield_expression(&mut self, expression: &YieldExpression<'a>) {
        self.probe_yield(expression);
    }

    /// The body is left alone: the object, which may be a proxy, would be asked for the probe.
    fn visit_with_statement(&mut self, statement: &WithStatement<'a>) {
        self.uses.arguments = true;
        self.visit_expression(&statement.object);
    }

    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.uses.arguments |= matches!(identifier.name.as_str(), "arguments" | "eval");
    }

    fn visit_binding_identifier(&mut self, identifier: &BindingIdentifier<'a>) {
        self.uses.own_arguments |= identifier.name == "arguments";
    }

    fn visit_declaration(&mut self, declaration: &Declaration<'a>) {
        declaration.id().into_iter().for_each(|id| self.visit_binding_identifier(id));
        walk::walk_declaration(self, declaration);
    }

    fn visit_ts_type(&mut self, _: &TSType<'a>) {}

    fn visit_update_expression(&mut self, expression: &UpdateExpression<'a>) {
        self.assignments += 1;
        walk::walk_update_expression(self, expression);
    }

    fn visit_assignment_expression(&mut self, expression: &AssignmentExpression<'a>) {
        self.assignments += 1;
        self.visit_assignment_target(&expression.left);
        self.suggest_name(&expression.right, |_| names::of_target(&expression.left));
        self.visit_expression(&expression.right);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let (Some(name), Some(value)) = (names::plain(&declarator.id), &declarator.init) {
            self.suggest_name(value, |_| name.into());
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_formal_parameter(&mut self, parameter: &FormalParameter<'a>) {
        if let (Some(name), Some(value)) =
            (names::plain(&parameter.pattern), &parameter.initializer)
        {
            self.suggest_name(value, |_| name.into());
        }
        walk::walk_formal_parameter(self, parameter);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let prefix = match property.kind {
            PropertyKind::Init => "",
            PropertyKind::Get => "get ",
            PropertyKind::Set => "set ",
        };
        self.visit_property_key(&property.key);
        self.suggest_name(&property.value, |it| {
            format!("{prefix}{}", names::of_key(&property.key, it))
        });
        match (&property.value, property.kind) {
            (Expression::FunctionExpression(setter), PropertyKind::Set) => {
                self.visit_function(setter, ScopeFlags::SetAccessor);
            }
            (value, _) => self.visit_expression(value),
        }
    }

    fn visit_property_definition(&mut self, property: &PropertyDefinition<'a>) {
        if let Some(value) = &property.value {
            self.suggest_name(value, |source| names::of_key(&property.key, source));
        }
        walk::walk_property_definition(self, property);
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        let key = names::of_key(&method.key, self.source);
        let name = match method.kind {
            MethodDefinitionKind::Constructor => self.class.name.clone(),
            MethodDefinitionKind::Method => key,
            MethodDefinitionKind::Get => format!("get {key}"),
            MethodDefinitionKind::Set => format!("set {key}"),
        };
        self.hint = Some((method.value.span.start, name));
        walk::walk_method_definition(self, method);
    }

    fn visit_export_default_declaration(&mut self, export: &ExportDefaultDeclaration<'a>) {
        self.hint = Some((export.declaration.span().start, "default".into()));
        walk::walk_export_default_declaration(self, export);
    }
}
