//! What a file declares at its top level, and what it exports.

use jitscope_instrument::{Positions, names};
use oxc_ast::ast::*;

use crate::callable::{Callable, literal_type};

#[derive(Debug, Default)]
pub struct Outline {
    /// By local name, in the order of the source.
    pub items: Vec<(String, Item)>,
    /// The name that other files use, and the local one.
    pub exports: Vec<(String, String)>,
    /// The local name of what `module.exports` is set to.
    pub whole_export: Option<String>,
    /// Local names for what other files export.
    pub imports: Vec<String>,
}

#[derive(Debug)]
pub enum Item {
    Function(Callable),
    Class(ClassOutline),
    /// With its type, if it is a literal.
    Value(Option<&'static str>),
}

#[derive(Debug, Default)]
pub struct ClassOutline {
    /// Empty if what it extends is no plain name.
    pub base: Option<String>,
    pub constructor: Option<Callable>,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub is_static: bool,
    pub kind: MemberKind,
}

#[derive(Debug)]
pub enum MemberKind {
    Method(Callable),
    Getter(Callable),
    Setter(Callable),
    Field,
}

struct Reader<'p> {
    outline: Outline,
    positions: &'p Positions,
}

impl Outline {
    pub fn of(program: &Program<'_>, positions: &Positions) -> Self {
        let mut reader = Reader { outline: Self::default(), positions };
        program.body.iter().for_each(|statement| reader.statement(statement));
        reader.outline
    }

    pub fn item(&self, name: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.0 == name).map(|item| &item.1)
    }

    /// `function Shape() {}` is a class once it is seen to make objects.
    pub fn class_mut(&mut self, name: &str) -> Option<&mut ClassOutline> {
        let item = &mut self.items.iter_mut().find(|item| item.0 == name)?.1;
        if let Item::Function(function) = item {
            *item = Item::Class(ClassOutline {
                constructor: Some(function.clone()),
                ..Default::default()
            });
        }
        if let Item::Class(class) = item { Some(class) } else { None }
    }
}

impl<'a> Reader<'_> {
    fn statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::ImportDeclaration(import) => {
                let names =
                    import.specifiers.iter().flatten().map(|it| it.local().name.to_string());
                self.outline.imports.extend(names);
            }
            Statement::ExportDeclaration(export) => {
                for name in self.declaration(&export.declaration) {
                    self.export(&name, name.clone());
                }
            }
            Statement::ExportNamedDeclaration(export) if export.export_kind.is_value() => {
                for it in export.specifiers.iter().filter(|it| it.export_kind.is_value()) {
                    self.export(&it.exported.name(), it.local.name().to_string());
                }
            }
            Statement::ExportFromDeclaration(export) => {
                for name in export.specifiers.iter().map(|it| it.exported.name()) {
                    let local = self.define_unnamed(&name, Item::Value(None));
                    self.export(&name, local);
                }
            }
            Statement::ExportDefaultDeclaration(export) => {
                use ExportDefaultDeclarationKind::*;
                let local = match &export.declaration {
                    FunctionDeclaration(it) => {
                        self.define_or_name(it.id.as_ref(), self.function(it))
                    }
                    ClassDeclaration(it) => self.define_or_name(it.id.as_ref(), self.class(it)),
                    TSInterfaceDeclaration(_) => return,
                    value => self.local_for(value.to_expression(), "default"),
                };
                self.export("default", local);
            }
            Statement::ExpressionStatement(it) => self.expression(&it.expression),
            other => other.as_declaration().into_iter().for_each(|it| drop(self.declaration(it))),
        }
    }

    /// Returns the names that it declares.
    fn declaration(&mut self, declaration: &Declaration<'a>) -> Vec<String> {
        match declaration {
            Declaration::FunctionDeclaration(it) => {
                vec![self.define_or_name(it.id.as_ref(), self.function(it))]
            }
            Declaration::ClassDeclaration(it) => {
                vec![self.define_or_name(it.id.as_ref(), self.class(it))]
            }
            Declaration::VariableDeclaration(list) => {
                list.declarations.iter().flat_map(|declarator| self.variable(declarator)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn variable(&mut self, declarator: &VariableDeclarator<'a>) -> Vec<String> {
        let bound = declarator.id.get_binding_identifiers();
        let bound: Vec<_> = bound.iter().map(|it| it.name.to_string()).collect();
        let value = declarator.init.as_ref();
        if value.is_some_and(Expression::is_require_call) {
            self.outline.imports.extend(bound.iter().cloned());
        }
        for name in &bound {
            let whole = value.filter(|_| declarator.id.is_binding_identifier());
            self.define(name.clone(), whole.map_or(Item::Value(None), |value| self.item(value)));
        }
        bound
    }

    fn expression(&mut self, expression: &Expression<'a>) {
        match expression.get_inner_expression() {
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::UnaryExpression(it) => self.expression(&it.argument),
            // A bundle's top level is the body of a function that it calls, or passes to one, at once.
            Expression::CallExpression(call)
                if call.callee.get_inner_expression().is_function() =>
            {
                let arguments = call.arguments.iter().filter_map(Argument::as_expression);
                for part in [&call.callee].into_iter().chain(arguments) {
                    let body = match part.get_inner_expression() {
                        Expression::FunctionExpression(it) => it.body.as_deref(),
                        Expression::ArrowFunctionExpression(it) => match &it.body {
                            ArrowFunctionBody::FunctionBody(body) => Some(&**body),
                            _ => None,
                        },
                        _ => None,
                    };
                    body.iter().flat_map(|body| &body.statements).for_each(|it| self.statement(it));
                }
            }
            _ => {}
        }
    }

    fn assignment(&mut self, assignment: &AssignmentExpression<'a>) {
        let mut value = assignment.right.get_inner_expression();
        while let Expression::AssignmentExpression(inner) = value {
            value = inner.right.get_inner_expression();
        }
        if let Expression::AssignmentExpression(inner) = assignment.right.get_inner_expression() {
            self.assignment(inner);
        }
        match (&names::target_path(&assignment.left).unwrap_or_default()[..], value) {
            (["module", "exports"], Expression::ObjectExpression(object)) => {
                for (name, value) in plain_properties(object) {
                    let local = self.local_for(value, &name);
                    self.export(&name, local);
                }
            }
            (["module", "exports"], _) => {
                self.outline.whole_export = Some(self.local_for(value, "exported"))
            }
            // Compilers start with `exports.name = void 0`.
            (_, value) if value.is_void() => {}
            (["module", "exports", name] | ["exports", name], _) => {
                let local = self.local_for(value, name);
                self.export(name, local);
            }
            ([class, "prototype"], Expression::ObjectExpression(object)) => {
                plain_properties(object).for_each(|(name, value)| self.add_to(class, &name, value));
            }
            ([class, "prototype"], _) => {
                self.outline
                    .class_mut(class)
                    .into_iter()
                    .for_each(|it| it.base = Some(String::new()));
            }
            ([class, "prototype", name], _) => self.add_to(class, name, value),
            _ => {}
        }
    }

    fn add_to(&mut self, class: &str, name: &str, value: &Expression<'a>) {
        let member = Member { name: name.into(), is_static: false, kind: self.member(Some(value)) };
        self.outline
            .class_mut(class)
            .into_iter()
            .zip([member])
            .for_each(|(it, new)| it.members.push(new));
    }

    fn member(&self, value: Option<&Expression<'a>>) -> MemberKind {
        let callable = value.and_then(|value| Callable::of_expression(value, self.positions));
        callable.map_or(MemberKind::Field, MemberKind::Method)
    }

    fn function(&self, function: &Function<'a>) -> Item {
        Item::Function(Callable::of_function(function, self.positions))
    }

    fn class(&self, class: &Class<'a>) -> Item {
        let base = class.heritage.as_ref().map(|it| it.expression.get_identifier_reference());
        let base = base.map(|name| name.map_or(String::new(), |it| it.name.to_string()));
        let mut outline = ClassOutline { base, ..ClassOutline::default() };
        for element in &class.body.body {
            let kind = match element {
                ClassElement::MethodDefinition(method) => {
                    let callable = Callable::of_function(&method.value, self.positions);
                    match method.kind {
                        MethodDefinitionKind::Method => MemberKind::Method(callable),
                        MethodDefinitionKind::Get => MemberKind::Getter(callable),
                        MethodDefinitionKind::Set => MemberKind::Setter(callable),
                        MethodDefinitionKind::Constructor => {
                            outline.constructor = Some(callable);
                            continue;
                        }
                    }
                }
                ClassElement::PropertyDefinition(field) => self.member(field.value.as_ref()),
                _ => continue,
            };
            let Some(name) = element.static_name() else { continue };
            outline.members.push(Member { name: name.into(), is_static: element.r#static(), kind });
        }
        Item::Class(outline)
    }

    fn item(&self, value: &Expression<'a>) -> Item {
        match (value.get_inner_expression(), Callable::of_expression(value, self.positions)) {
            (_, Some(callable)) => Item::Function(callable),
            (Expression::ClassExpression(class), _) => self.class(class),
            _ => Item::Value(literal_type(value)),
        }
    }

    /// The local name of an exported value, which is made up if it has none.
    fn local_for(&mut self, value: &Expression<'a>, hint: &str) -> String {
        let hint = match value.get_inner_expression() {
            Expression::Identifier(name) => return name.name.to_string(),
            Expression::ClassExpression(class) => class.id.as_ref().map_or(hint, |id| &id.name),
            _ => hint,
        };
        self.define_unnamed(hint, self.item(value))
    }

    fn define_or_name(&mut self, id: Option<&BindingIdentifier<'a>>, item: Item) -> String {
        match id {
            Some(id) => self.define(id.name.to_string(), item),
            None => self.define_unnamed("default", item),
        }
    }

    fn define_unnamed(&mut self, hint: &str, item: Item) -> String {
        let mut name = hint.to_owned();
        while self.outline.item(&name).is_some() {
            name.push('_');
        }
        self.define(name, item)
    }

    fn define(&mut self, name: String, item: Item) -> String {
        self.outline.items.retain(|other| other.0 != name);
        self.outline.items.push((name.clone(), item));
        name
    }

    fn export(&mut self, name: &str, local: String) {
        self.outline.exports.retain(|other| other.0 != name);
        self.outline.exports.push((name.into(), local));
    }
}

fn plain_properties<'o, 'a>(
    object: &'o ObjectExpression<'a>,
) -> impl Iterator<Item = (String, &'o Expression<'a>)> {
    let properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
    let plain = properties.filter(|property| property.kind == PropertyKind::Init);
    plain.filter_map(|property| Some((property.key.static_name()?.into(), &property.value)))
}
