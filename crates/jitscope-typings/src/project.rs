use std::collections::{HashMap, HashSet};

use jitscope::type_profile::{FunctionProfile, ScriptProfile};
use jitscope_analysis::script_path;
use jitscope_instrument::{Dialect, Goal, Positions, with_program};

use crate::comment_places::{CommentPlace, comment_places};
use crate::outline::{Item, Outline};
use crate::spelling;

/// The files of a profile, parsed.
#[derive(Debug)]
pub struct Project<'p> {
    pub(crate) files: Vec<File<'p>>,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct File<'p> {
    pub script: &'p ScriptProfile,
    pub outline: Outline,
    pub comment_places: Vec<CommentPlace>,
    pub functions: HashMap<(u32, u32), &'p FunctionProfile>,
}

impl<'p> Project<'p> {
    /// Of several versions of one file, the last is used.
    pub fn new(scripts: impl IntoIterator<Item = &'p ScriptProfile>) -> Self {
        let mut project = Self { files: Vec::new(), notes: Vec::new() };
        for script in scripts {
            let name = &script.name;
            if let Some(older) = project.files.iter().position(|file| file.script.name == *name) {
                project.files.remove(older);
                project
                    .notes
                    .push(format!("{name} ran in several versions, and only the last was used."));
            }
            match File::parse(script) {
                _ if !script_path::is_absolute(name) => {
                    project
                        .notes
                        .push(format!("The script \"{name}\" was left out: it is no file."));
                }
                Ok(file) => project.files.push(file),
                Err(error) => project.notes.push(format!("{name} was left out: {error}.")),
            }
        }
        project.files.sort_by_key(|file| &file.script.name);
        project.notes.dedup();
        project.find_constructors();
        project
    }

    /// An import type for the class of this name, if just one file has it and that file exports it.
    pub(crate) fn import_of(
        &self,
        class: &str,
        specifier: impl Fn(&File<'_>) -> String,
    ) -> Option<String> {
        let mut homes = self.files.iter().filter(|file| file.has_class(class));
        let home = homes.next().filter(|_| homes.next().is_none())?;
        let module = format!("import({})", specifier(home));
        if let Some(whole) = &home.outline.whole_export {
            return (whole == class).then_some(module);
        }
        let export =
            home.outline.exports.iter().find(|it| it.1 == class && spelling::is_plain(&it.0));
        export.map(|(name, _)| format!("{module}.{name}"))
    }

    fn find_constructors(&mut self) {
        let functions = self.files.iter().flat_map(|file| &file.script.functions);
        let types = functions.flat_map(|function| &function.sites).flat_map(|site| &site.types);
        let seen: HashSet<&str> = types.map(|seen| &*seen.name).collect();
        for file in &mut self.files {
            let is_constructor = |(name, item): &&(String, Item)| {
                let is_named_so = name.starts_with(char::is_uppercase);
                matches!(item, Item::Function(it) if is_named_so && !it.is_generator
                    && (seen.contains(&**name) || !it.fields.is_empty()))
            };
            let names: Vec<_> =
                file.outline.items.iter().filter(is_constructor).map(|it| it.0.clone()).collect();
            names.iter().for_each(|name| _ = file.outline.class_mut(name));
        }
    }
}

impl<'p> File<'p> {
    fn parse(script: &'p ScriptProfile) -> Result<Self, jitscope_instrument::Error> {
        let positions = Positions::new(&script.source);
        let dialect = Dialect::of_file(&script.name, Goal::Either);
        let (outline, comment_places) = with_program(&script.source, dialect, |program| {
            (Outline::of(program, &positions), comment_places(program, &positions))
        })?;
        let functions = script.functions.iter().map(|it| ((it.line, it.column), it)).collect();
        Ok(Self { script, outline, comment_places, functions })
    }

    pub fn has_class(&self, name: &str) -> bool {
        matches!(self.outline.item(name), Some(Item::Class(_)))
    }

    /// What this file would import `other` as.
    pub fn path_to(&self, other: &File<'_>) -> String {
        let paths = [self.script, other.script].map(|it| script_path::with_slashes(&it.name));
        let [from, to] = paths.each_ref().map(|path| Vec::from_iter(path.split('/')));
        let folder = &from[..from.len().saturating_sub(1)];
        let shared = folder.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let up = match folder.len() - shared {
            0 => vec!["."],
            levels => vec![".."; levels],
        };
        [&up, &to[shared..]].concat().join("/")
    }
}
