//! One source map, checked against the texts on both of its sides.

use std::cell::OnceCell;
use std::sync::Arc;

use jitscope_analysis::SourceMap;
use sourcemap::Token;

use super::units::Units;
use super::written::{Position, WrittenFunctions};

/// A map is stale if more than one position in this many cannot be that of a token.
const STALE_FROM_ONE_IN: usize = 25;
/// How far before a function its name is looked for, and a constructor's class.
const NAME_REACH: usize = 120;
const CLASS_REACH: usize = 20_000;
/// How far into a generator its first mapped position is looked for.
const BODY_REACH: usize = 200;

pub(super) struct Mapping {
    map: sourcemap::SourceMap,
    generated: Units,
    /// One with neither name nor text stands for code that has no original.
    files: Vec<(String, Option<Arc<str>>)>,
    /// For each file, once it has been parsed.
    written: Vec<OnceCell<WrittenFunctions>>,
}

impl Mapping {
    pub fn new(
        map: sourcemap::SourceMap,
        text: &str,
        files: Vec<(String, Option<Arc<str>>)>,
    ) -> Result<Self, String> {
        let generated = Units::of(text);
        if !fits(&generated, map.tokens().map(|token| token.get_dst())) {
            return Err("is stale: it is not of the code that ran".into());
        }
        let mut positions = vec![Vec::new(); files.len()];
        for token in map.tokens() {
            positions
                .get_mut(token.get_src_id() as usize)
                .into_iter()
                .for_each(|list| list.push(token.get_src()));
        }
        for (index, (name, text)) in files.iter().enumerate() {
            let is_from_disk = map.get_source_contents(index as u32).is_none();
            if let Some(text) = text.as_ref().filter(|_| is_from_disk)
                && !fits(&Units::of(text), positions[index].iter().copied())
            {
                return Err(format!("is stale: {name} has changed since"));
            }
        }
        Ok(Self { map, generated, written: files.iter().map(|_| OnceCell::new()).collect(), files })
    }

    pub fn unchecked(map: sourcemap::SourceMap) -> Self {
        let files = map.sources().map(|name| (name.into(), None)).collect();
        Self { map, generated: Units::of(""), files, written: Vec::new() }
    }

    /// The token that holds a position, or else the first on its line if only spaces lie between.
    /// What comes before that token is the compiler's own, as are the helpers of a minified bundle.
    fn token(&self, line: u32, column: u32) -> Option<Token<'_>> {
        let on_the_line = |token: &Token<'_>| token.get_dst_line() == line;
        let held = self.map.lookup_token(line, column).filter(on_the_line);
        let first = || {
            let last = self.map.lookup_token(line, u32::MAX >> 1).filter(on_the_line)?;
            let earlier = |token: &Token<'_>| {
                self.map.lookup_token(line, token.get_dst_col().checked_sub(1)?).filter(on_the_line)
            };
            let first = std::iter::successors(Some(last), earlier).last()?;
            let start = self.generated.offset(line, column).filter(|_| column > 0);
            let gap = (first.get_dst_col() - column) as usize;
            let is_blank =
                |start| self.generated.all[start..].iter().take(gap).all(|&unit| unit <= 0x20);
            start.is_none_or(is_blank).then_some(first)
        };
        held.or_else(first).filter(|token| self.is_file(token.get_src_id() as usize))
    }

    fn is_file(&self, index: usize) -> bool {
        self.files.get(index).is_some_and(|(name, _)| !name.is_empty())
    }

    fn written_in(&self, file: usize) -> Option<&WrittenFunctions> {
        let (name, text) = &self.files[file];
        let text = text.as_deref()?.trim_start_matches('\u{feff}');
        Some(self.written.get(file)?.get_or_init(|| WrittenFunctions::of(name, text)))
    }

    /// The token that starts exactly here.
    fn token_at(&self, offset: usize) -> Option<Token<'_>> {
        let (line, column) = self.generated.position(offset);
        self.map.lookup_token(line, column).filter(|token| token.get_dst() == (line, column))
    }

    /// For older engines, the body of an async function becomes a generator with no name, as in
    /// `__async(this, null, function* () {…})`.
    fn lowered_async(&self, start: usize) -> Option<(usize, u32, u32, String)> {
        let (before, after) = self.generated.around(start, NAME_REACH);
        before
            .trim_end()
            .strip_suffix('*')?
            .trim_end()
            .strip_suffix("function")?
            .trim_end()
            .strip_suffix([',', '('])?;
        let body = start + after.find('{')? + 1;
        let token =
            (body..self.generated.all.len()).take(BODY_REACH).find_map(|at| self.token_at(at))?;
        let file = Some(token.get_src_id() as usize).filter(|&file| self.is_file(file))?;
        let written = self.written_in(file)?.async_around(position_of(token))?;
        Some((file, written.head.start.0, written.head.start.1, written.name.clone()))
    }

    /// The name in the original, if a function starts there and `known` is not already its name.
    fn written_name(&self, known: &str, file: usize, at: Position) -> Option<String> {
        let name = &self.written_in(file)?.with_head_at(at)?.name;
        let is_known = known.rsplit(['.', ' ']).next() == Some(name) || known.starts_with('<');
        (!name.is_empty() && !is_known).then(|| name.clone())
    }

    /// A minifier renames each part of a name such as `t.prototype.e` where it is written, which is
    /// shortly before the function.
    fn original_name(&self, name: &str, start: usize) -> String {
        let (before, _) = self.generated.around(start, NAME_REACH);
        let name = Some(name)
            .filter(|name| !name.is_empty())
            .or_else(|| kept_name(&before))
            .unwrap_or_default();
        let is_constructor = before.trim_end().ends_with("constructor");
        let names_a_class = |at: usize, word: &str| {
            let (before, after) = self.generated.around(at, word.len() + 12);
            let assigned =
                after.strip_prefix(word).and_then(|rest| rest.trim_start().strip_prefix('='));
            before.ends_with("class ")
                || assigned.is_some_and(|value| value.trim_start().starts_with("class"))
        };
        let original = |word: &str| {
            let reach = if is_constructor { CLASS_REACH } else { NAME_REACH };
            let is_class = self.generated.around(start, 6).1.starts_with("class");
            let end = (start + if is_class { 6 } else { 0 }).min(self.generated.all.len());
            let mut places = self.generated.words_before(word, end, reach);
            let at = places.find(|&at| {
                if is_constructor || is_class { names_a_class(at, word) } else { at < start }
            })?;
            self.token_at(at)?.get_name()
        };
        let words = name
            .split('.')
            .map(|word| Some(word).filter(|it| !it.is_empty()).and_then(original).unwrap_or(word));
        words.collect::<Vec<_>>().join(".")
    }
}

impl SourceMap for Mapping {
    fn files(&self) -> &[(String, Option<Arc<str>>)] {
        &self.files
    }

    fn is_ignored(&self, file: usize) -> bool {
        self.map.ignore_list().any(|&ignored| ignored as usize == file)
    }

    fn original(&self, line: u32, column: u32) -> Option<(usize, u32, u32)> {
        let token = self.token(line.checked_sub(1)?, column.saturating_sub(1))?;
        let column = if column == 0 { 0 } else { token.get_src_col().saturating_add(1) };
        Some((token.get_src_id() as usize, token.get_src_line().saturating_add(1), column))
    }

    fn original_function(
        &self,
        name: &str,
        line: u32,
        column: u32,
    ) -> Option<(usize, u32, u32, String)> {
        // A wrapper has a negative column, which is read as 0.
        if name.is_empty() && line == 1 && column <= 1 {
            // A bundle ends with its entry point.
            let files = (0..self.map.get_token_count())
                .rev()
                .filter_map(|index| self.map.get_token(index as usize));
            let entry =
                files.map(|token| token.get_src_id() as usize).find(|&file| self.is_file(file))?;
            return Some((entry, 1, 1, String::new()));
        }
        let start = self.generated.offset(line.checked_sub(1)?, column.saturating_sub(1));
        if let Some(lowered) =
            start.filter(|_| name.is_empty()).and_then(|it| self.lowered_async(it))
        {
            return Some(lowered);
        }
        let (file, original_line, original_column) = self.original(line, column)?;
        let name = start.map_or_else(|| name.into(), |start| self.original_name(name, start));
        let written = self.written_name(&name, file, (original_line, original_column));
        Some((file, original_line, original_column, written.unwrap_or(name)))
    }
}

fn position_of(token: Token<'_>) -> Position {
    (token.get_src_line().saturating_add(1), token.get_src_col().saturating_add(1))
}

/// esbuild keeps a name by `f = __name(() => {}, "f")`, in which V8 sees a function with none.
fn kept_name(before: &str) -> Option<&str> {
    let before = ["function", "async"]
        .iter()
        .fold(before, |text, word| text.trim_end().trim_end_matches(word));
    let before = before.strip_suffix("__name(")?.trim_end().trim_end_matches("/* @__PURE__ */");
    let target = before.trim_end().strip_suffix(['=', ':'])?.trim_end();
    target.rsplit(|it: char| !it.is_alphanumeric() && !"_$".contains(it)).next()
}

fn fits(text: &Units, positions: impl Iterator<Item = (u32, u32)>) -> bool {
    let (mut all, mut impossible) = (0, 0);
    for (line, column) in positions {
        all += 1;
        impossible +=
            usize::from(!text.offset(line, column).is_some_and(|at| text.is_between_words(at)));
    }
    impossible * STALE_FROM_ONE_IN <= all
}
