//! TypeScript declarations.
//!
//! What was observed of a method need not fit what was observed of the one that it overrides, and
//! `tsc` would refuse that. So a class does not extend its base: it repeats the members.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::callable::Callable;
use crate::outline::{ClassOutline, Item, MemberKind};
use crate::project::{File, Project};
use crate::signature::Signature;
use crate::type_text::{Scope, is_built_in};
use crate::{Written, spelling};
use jitscope_analysis::script_path::with_slashes;

const HEADER: &str = "\
// The types that jitscope saw while the program ran. What objects and arrays hold was sampled.
/// <reference lib=\"es2022\" />
";

struct Module<'m> {
    project: &'m Project<'m>,
    file: &'m File<'m>,
    /// `declare`, unless it is inside a declaration already.
    keyword: &'static str,
    /// The name that each local one is declared as.
    declared_as: HashMap<&'m str, String>,
    /// Classes from elsewhere: the name of each one's alias, and what it stands for.
    aliases: BTreeMap<String, (String, String)>,
    taken: HashSet<String>,
}

/// For one file, a `.d.ts` to put beside it. For several, one that declares a module for each.
pub fn declarations(project: &Project<'_>) -> Written {
    let mut text = String::from(HEADER);
    for file in &project.files {
        text.push('\n');
        if project.files.len() == 1 {
            Module::new(project, file, "declare ")
                .lines()
                .iter()
                .for_each(|line| text += &format!("{line}\n"));
        } else {
            text += &format!("declare module {} {{\n", module_name(project, file));
            Module::new(project, file, "")
                .lines()
                .iter()
                .for_each(|line| text += &format!("  {line}\n"));
            text += "}\n";
        }
    }
    Written { text, notes: project.notes.clone() }
}

/// A pattern that matches imports of the file: the shortest end of its path that no other has.
fn module_name(project: &Project<'_>, file: &File<'_>) -> String {
    let path = &*with_slashes(&file.script.name);
    let mut ends = path.rmatch_indices('/').map(|(at, _)| &path[at..]);
    let is_its_own = |end: &&str| {
        project.files.iter().filter(|it| with_slashes(&it.script.name).ends_with(end)).count() == 1
    };
    // A pattern can have only one star.
    let end = spelling::quoted(&ends.find(is_its_own).unwrap_or(path).replace('*', "%2A"));
    format!("\"*{}", &end[1..])
}

impl<'m> Module<'m> {
    fn new(project: &'m Project<'m>, file: &'m File<'m>, keyword: &'static str) -> Self {
        let (declared_as, aliases, taken) = Default::default();
        let mut module = Self { project, file, keyword, declared_as, aliases, taken };
        for local in module.locals() {
            let name = module.new_name(local);
            module.declared_as.insert(local, name);
        }
        module
    }

    /// Functions and classes, and whatever else is exported.
    fn locals(&self) -> Vec<&'m str> {
        let outline = &self.file.outline;
        let items = outline.items.iter().filter(|(_, item)| !matches!(item, Item::Value(_)));
        let exported = outline.exports.iter().map(|export| &export.1).chain(&outline.whole_export);
        let mut listed = HashSet::new();
        items
            .map(|item| &item.0)
            .chain(exported)
            .map(String::as_str)
            .filter(|it| listed.insert(*it))
            .collect()
    }

    fn new_name(&mut self, wanted: &str) -> String {
        let mut name = spelling::binding(wanted);
        while is_built_in(&name) || !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn lines(mut self) -> Vec<String> {
        let (keyword, file, mut lines) = (self.keyword, self.file, Vec::new());
        for local in self.locals() {
            let name = self.declared_as[local].clone();
            match file.outline.item(local).unwrap_or(&Item::Value(None)) {
                Item::Function(callable) => {
                    let (parameters, result) = self.signature(callable);
                    lines.push(format!("{keyword}function {name}({parameters}): {result};"));
                }
                Item::Class(class) => {
                    lines.push(format!("{keyword}class {name} {{"));
                    lines.extend(self.class_body(class).iter().map(|line| format!("  {line};")));
                    lines.push("}".into());
                }
                Item::Value(known) => {
                    lines.push(format!("{keyword}const {name}: {};", known.unwrap_or("any")))
                }
            }
        }
        lines.extend(self.aliases.values().map(|(alias, base)| format!("type {alias} = {base};")));
        lines.extend(self.exports());
        lines
    }

    fn exports(&self) -> Vec<String> {
        let outline = &self.file.outline;
        let export = |(exported, local): &(String, String)| match &self.declared_as[&**local] {
            name if name == exported => name.clone(),
            name => format!("{name} as {}", spelling::key(exported)),
        };
        let list = match outline.exports.iter().map(export).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => "export {};".into(),
            names => format!("export {{ {names} }};"),
        };
        let Some(whole) = &outline.whole_export else { return vec![list] };
        let name = &self.declared_as[&**whole];
        let can_hold_more = matches!(outline.item(whole), Some(Item::Function(_) | Item::Class(_)));
        let more = format!("{}namespace {name} {{ {list} }}", self.keyword);
        let more = Some(more).filter(|_| can_hold_more && !outline.exports.is_empty());
        more.into_iter().chain([format!("export = {name};")]).collect()
    }

    fn class_body(&mut self, class: &'m ClassOutline) -> Vec<String> {
        let outline = &self.file.outline;
        let base_of = |class: &&'m ClassOutline| match outline.item(class.base.as_ref()?)? {
            Item::Class(base) => Some(base),
            _ => None,
        };
        let lineage: Vec<_> =
            std::iter::successors(Some(class), base_of).take(outline.items.len()).collect();
        let has_unknown_base = lineage.last().is_some_and(|root| root.base.is_some());
        let mut lines = Vec::new();
        match lineage.iter().find_map(|class| class.constructor.as_ref()) {
            Some(constructor) => {
                lines.push(format!("constructor({})", self.signature(constructor).0))
            }
            None if has_unknown_base => lines.push("constructor(...args: any[])".into()),
            None => {}
        }
        let mut claimed = Claimed::default();
        lineage.iter().for_each(|class| self.add_members(class, &mut claimed, &mut lines));
        if has_unknown_base {
            lines.push("[inherited: string]: any".into());
        }
        lines
    }

    fn add_members(
        &mut self,
        class: &'m ClassOutline,
        claimed: &mut Claimed<'m>,
        lines: &mut Vec<String>,
    ) {
        let is_method = |name: &str| {
            let mut namesakes = class.members.iter().filter(|it| it.name == name && !it.is_static);
            namesakes.any(|member| !matches!(member.kind, MemberKind::Field))
        };
        if let Some(constructor) = &class.constructor {
            let parameters = self.typed(constructor).parameters;
            for (name, from) in constructor.fields.iter().filter(|field| !is_method(&field.0)) {
                let from = from
                    .map(|index| (&parameters[index], constructor.parameters[index].has_default));
                let mark = if from.is_some_and(|(it, has_default)| it.is_optional && !has_default) {
                    "?"
                } else {
                    ""
                };
                let types = from.map_or("any".into(), |(parameter, _)| parameter.type_text());
                if claimed.claim(name, false, Claimed::WHOLE) {
                    lines.push(format!("{}{mark}: {types}", spelling::key(name)));
                }
            }
        }
        for member in &class.members {
            let part = match member.kind {
                MemberKind::Getter(_) => Claimed::GETTER,
                MemberKind::Setter(_) => Claimed::SETTER,
                _ => Claimed::WHOLE,
            };
            if !claimed.claim(&member.name, member.is_static, part) {
                continue;
            }
            let (key, prefix) =
                (spelling::key(&member.name), if member.is_static { "static " } else { "" });
            lines.push(match &member.kind {
                MemberKind::Method(callable) => {
                    let (parameters, result) = self.signature(callable);
                    format!("{prefix}{key}({parameters}): {result}")
                }
                MemberKind::Getter(callable) => {
                    format!("{prefix}get {key}(): {}", self.typed(callable).result)
                }
                MemberKind::Setter(callable) => {
                    let value = self.typed(callable).parameters.first().map(|it| it.type_text());
                    format!("{prefix}set {key}(value: {})", value.as_deref().unwrap_or("any"))
                }
                MemberKind::Field => format!("{prefix}{key}: any"),
            });
        }
    }

    fn typed(&mut self, callable: &Callable) -> Signature {
        Signature::new(callable, self.file.functions.get(&callable.place).copied(), self)
    }

    /// The text of the parameters, and of the result.
    fn signature(&mut self, callable: &Callable) -> (String, String) {
        let Signature { parameters, result } = self.typed(callable);
        let mut taken = HashSet::new();
        let texts = parameters.iter().map(|parameter| {
            let mut name = parameter.name.clone();
            while !spelling::can_be_parameter(&name) || !taken.insert(name.clone()) {
                name = spelling::binding(&(name + "_"));
            }
            let dots = if parameter.is_rest { "..." } else { "" };
            let mark = if parameter.is_optional { "?" } else { "" };
            format!("{dots}{name}{mark}: {}", parameter.type_text())
        });
        (texts.collect::<Vec<_>>().join(", "), result)
    }
}

/// The members that a class has been given. A getter and a setter each take half of a name.
#[derive(Default)]
struct Claimed<'m>(HashMap<(&'m str, bool), u8>);

impl<'m> Claimed<'m> {
    const GETTER: u8 = 1;
    const SETTER: u8 = 2;
    const WHOLE: u8 = 3;

    fn claim(&mut self, name: &'m str, is_static: bool, part: u8) -> bool {
        let is_reserved = name == "constructor" || is_static && name == "prototype";
        let parts = self.0.entry((name, is_static)).or_default();
        let is_free = *parts & part == 0 && !is_reserved;
        *parts |= if is_free { part } else { 0 };
        is_free
    }
}

impl Scope for Module<'_> {
    fn class(&self, name: &str) -> Option<String> {
        if self.file.has_class(name) {
            return self.declared_as.get(name).cloned();
        }
        self.project.import_of(name, |home| module_name(self.project, home))
    }

    fn unknown(&mut self, name: &str, base: String) -> String {
        if !self.aliases.contains_key(name) {
            let alias = self.new_name(name);
            self.aliases.insert(name.into(), (alias, base));
        }
        self.aliases[name].0.clone()
    }
}
