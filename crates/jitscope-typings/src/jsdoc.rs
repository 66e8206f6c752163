//! JSDoc comments, as a patch for `git apply` or `patch -p1`.

use std::ops::Range;
use std::path::Path;

use jitscope_instrument::{Dialect, Goal};

use crate::comment_places::CommentPlace;
use crate::project::{File, Project};
use crate::signature::{Signature, TypedParameter};
use crate::type_text::{Scope, union};
use crate::{Written, spelling};

const BYTE_ORDER_MARK: char = '\u{feff}';
const TYPE_TAGS: [&str; 6] = ["@param", "@arg", "@return", "@type", "@overload", "@inheritdoc"];

struct FileScope<'f> {
    project: &'f Project<'f>,
    file: &'f File<'f>,
}

/// Paths in the patch are relative to `root`. `read` gives a file as it is now, where there is one.
pub fn jsdoc_patch(
    project: &Project<'_>,
    root: &str,
    read: impl Fn(&Path) -> Option<Vec<u8>>,
) -> Written {
    let mut written = Written { text: String::new(), notes: project.notes.clone() };
    let mut typed_already = 0;
    for file in &project.files {
        let (name, source) = (&file.script.name, &file.script.source);
        let text = source.trim_start_matches(BYTE_ORDER_MARK);
        // Node drops the byte order mark of an ES module.
        let on_disk = read(name.as_ref()).map(|bytes| String::from_utf8(bytes).unwrap_or_default());
        let old = on_disk.as_deref().unwrap_or(source);
        let path = jitscope_analysis::script_path::below(name, root);
        let problem = match &path {
            _ if Dialect::of_file(name, Goal::Either).typescript => {
                "TypeScript takes no types from JSDoc"
            }
            _ if old.trim_start_matches(BYTE_ORDER_MARK) != text => {
                "it is not the text that ran. It has changed, is not UTF-8, or was transpiled as it loaded"
            }
            None => "it lies outside the folder that the command ran in",
            Some(path) => {
                let commented = with_comments(&mut FileScope { project, file }, &mut typed_already);
                let mark = &old[..old.len() - text.len()];
                let new = mark.to_owned() + commented.trim_start_matches(BYTE_ORDER_MARK);
                written.text += &diff(path, old, &new);
                continue;
            }
        };
        written.notes.push(format!("{name} was left out: {problem}."));
    }
    if typed_already > 0 {
        written.notes.push(format!(
            "Functions whose JSDoc has types were left as they are: {typed_already}."
        ));
    }
    written
}

fn with_comments(scope: &mut FileScope<'_>, typed_already: &mut usize) -> String {
    let file = scope.file;
    let source = &file.script.source;
    let line_break = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut text, mut copied) = (String::new(), 0);
    for place in &file.comment_places {
        let Some(&profile) = file.functions.get(&place.callable.place) else { continue };
        let existing = place.existing.clone().map_or("", |range| &source[range]);
        if TYPE_TAGS.iter().any(|tag| existing.contains(tag)) {
            *typed_already += 1;
            continue;
        }
        let Signature { parameters, result } =
            Signature::new(&place.callable, Some(profile), scope);
        let mut tags: Vec<_> = parameters.iter().map(parameter_tag).collect();
        let makes_objects = result == "void" && profile.name.starts_with(char::is_uppercase);
        if !(place.has_no_result || makes_objects) {
            tags.push(format!("@returns {{{result}}}"));
        }
        if !tags.is_empty() {
            let (replaced, comment) = comment(source, place, &tags, line_break);
            text += &source[copied..replaced.start];
            text += &comment;
            copied = replaced.end;
        }
    }
    text + &source[copied..]
}

fn parameter_tag(parameter: &TypedParameter) -> String {
    let (name, types) = (&parameter.name, union(&parameter.members));
    match parameter {
        _ if parameter.is_rest && parameter.members.len() > 1 => {
            format!("@param {{...({types})}} {name}")
        }
        _ if parameter.is_rest => format!("@param {{...{types}}} {name}"),
        _ if parameter.is_optional => format!("@param {{{types}}} [{name}]"),
        _ => format!("@param {{{types}}} {name}"),
    }
}

/// What to replace, and with what.
fn comment(
    source: &str,
    place: &CommentPlace,
    tags: &[String],
    line_break: &str,
) -> (Range<usize>, String) {
    let start = place.existing.as_ref().map_or(place.start, |existing| existing.start);
    let before = source[..start].trim_end_matches([' ', '\t']);
    let indent = &source[before.len()..start];
    let starts_line =
        before.ends_with(['\n', '\r']) || before.trim_start_matches(BYTE_ORDER_MARK).is_empty();
    let lines: String = tags.iter().map(|tag| format!("{line_break}{indent} * {tag}")).collect();
    let end = format!("{line_break}{indent} */");
    match &place.existing {
        None if starts_line => (start..start, format!("/**{lines}{end}{line_break}{indent}")),
        None => (start..start, format!("/** {} */ ", tags.join(" "))),
        Some(existing) => {
            let prose = source[start + "/**".len()..existing.end - "*/".len()].trim_end();
            let comment = if !starts_line {
                format!("/**{prose} {} */", tags.join(" "))
            } else if prose.contains('\n') {
                format!("/**{prose}{lines}{end}")
            } else {
                format!("/**{line_break}{indent} *{prose}{lines}{end}")
            };
            (existing.clone(), comment)
        }
    }
}

fn diff(path: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    let patch = diffy::create_patch(old, new);
    let text =
        diffy::PatchFormatter::new().suppress_blank_empty(false).fmt_patch(&patch).to_string();
    let hunks = text.find("\n@@").map_or("", |header_end| &text[header_end..]);
    format!("--- {}\n+++ {}{hunks}", patch_name("a", path), patch_name("b", path))
}

/// Quoted as in C where it must be, which both git and patch read.
fn patch_name(side: &str, path: &str) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    if path.as_bytes().iter().all(is_plain) {
        return format!("{side}/{path}");
    }
    let spell = |byte: u8| {
        if is_plain(&byte) || byte == b' ' {
            char::from(byte).into()
        } else {
            format!("\\{byte:03o}")
        }
    };
    format!("\"{side}/{}\"", path.bytes().map(spell).collect::<String>())
}

impl Scope for FileScope<'_> {
    fn class(&self, name: &str) -> Option<String> {
        let is_imported = self.file.outline.imports.iter().any(|import| import == name);
        if self.file.has_class(name) || is_imported && name.starts_with(char::is_uppercase) {
            return Some(name.to_owned()).filter(|name| spelling::binding(name) == *name);
        }
        self.project.import_of(name, |home| spelling::quoted(&self.file.path_to(home)))
    }
}
