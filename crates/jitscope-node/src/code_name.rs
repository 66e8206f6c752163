//! Takes apart the one string by which V8 describes code, such as `JS:*hot /app/main.js:5:13`.
//!
//! Asking V8 for the parts instead could make it allocate, which it must not during an event.

use jitscope::event::{CodeTag, Tier};

#[derive(Debug, PartialEq)]
pub(crate) struct FunctionName<'n> {
    pub(crate) marker: Marker,
    /// The function's name, a space and its script's name. Both may hold spaces themselves.
    name_and_script: &'n str,
    pub(crate) line: u32,
    /// Node 18 gives none.
    pub(crate) column: u32,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Marker {
    pub(crate) tier: Tier,
    pub(crate) osr: bool,
    pub(crate) context_specialized: bool,
}

/// What follows the script's name.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Nothing,
    Line,
    LineAndColumn,
}

impl Ending {
    /// Those to try, in order. V8 gives a script's top level a position only at times.
    pub(crate) fn of(tag: CodeTag<'_>, names_have_columns: bool) -> impl Iterator<Item = Self> {
        let usual = if names_have_columns { Self::LineAndColumn } else { Self::Line };
        [usual].into_iter().chain((tag == CodeTag::Script).then_some(Self::Nothing))
    }
}

pub(crate) fn split_tag(text: &str) -> (CodeTag<'_>, &str) {
    // Since Node 24: `RegExp.> src: 'a+b' flags: 'g'`.
    if let Some((_, rest)) =
        text.strip_prefix("RegExp.").and_then(|rest| rest.split_once(" src: '"))
    {
        return (
            CodeTag::RegExp,
            rest.rsplit_once("' flags: ").map_or(rest, |(pattern, _)| pattern),
        );
    }
    text.split_once(':')
        .map_or((CodeTag::Stub, text), |(tag, rest)| (CodeTag::from_spelling(tag), rest))
}

/// The tier of a function's code, without a look at the rest of its name.
pub(crate) fn tier_of(name: &[u8]) -> Tier {
    const LONGEST_TAG_AND_MARKER: usize = "LazyCompile:o+".len();
    let start = String::from_utf8_lossy(&name[..name.len().min(LONGEST_TAG_AND_MARKER)]);
    split_marker(split_tag(&start).1).0.tier
}

/// A WebAssembly function's name and tier, from `name-index-compiler`.
pub(crate) fn split_wasm(text: &str) -> (&str, Tier) {
    let (rest, tier) = match text.rsplit_once('-') {
        Some((rest, "liftoff")) => (rest, Tier::Baseline),
        Some((rest, "turbofan")) => (rest, Tier::Optimized),
        _ => return (text, Tier::Unknown),
    };
    (rest.rsplit_once('-').map_or(rest, |(name, _index)| name), tier)
}

impl<'n> FunctionName<'n> {
    /// `None` if it ends otherwise, as when V8 has cut a long name short.
    pub(crate) fn parse(text: &'n str, ending: Ending) -> Option<Self> {
        let (marker, text) = split_marker(text);
        let ((name_and_script, line), column) = match ending {
            Ending::Nothing => ((text, 1), 1),
            Ending::Line => (split_number(text)?, 0),
            Ending::LineAndColumn => {
                let (text, column) = split_number(text)?;
                (split_number(text)?, column)
            }
        };
        Some(Self { marker, name_and_script, line, column })
    }

    /// A nameless function, such as a script's top level, shows its script's name for certain.
    pub(crate) fn script_if_nameless(&self) -> Option<&'n str> {
        self.name_and_script.strip_prefix(' ')
    }

    /// The function's name and its script's.
    pub(crate) fn split(&self, known_script: Option<&str>) -> (&'n str, &'n str) {
        let text = self.name_and_script;
        let known = known_script.and_then(|script| text.strip_suffix(script)?.strip_suffix(' '));
        let guess = || {
            let drive =
                || text.rfind(":\\")?.checked_sub(2).filter(|&at| text.as_bytes()[at] == b' ');
            let mut starts = [" /", " file:"].into_iter().map(|start| text.rfind(start));
            starts.find_map(|at| at).or_else(drive).or_else(|| text.rfind(' '))
        };
        match known.map(str::len).or_else(guess) {
            Some(space) => (&text[..space], &text[space + 1..]),
            None => (text, ""),
        }
    }
}

fn split_marker(text: &str) -> (Marker, &str) {
    let after_osr = text.strip_prefix('o').filter(|rest| rest.starts_with(['+', '*']));
    let mut characters = after_osr.unwrap_or(text).chars();
    let tier = match characters.next() {
        Some('~') => Tier::Interpreted,
        Some('^') => Tier::Baseline,
        Some('+') => Tier::MidTier,
        Some('*') => Tier::Optimized,
        _ => return (Marker::default(), text),
    };
    let specialized = characters.as_str().strip_prefix('\'').filter(|_| tier >= Tier::MidTier);
    let marker =
        Marker { tier, osr: after_osr.is_some(), context_specialized: specialized.is_some() };
    (marker, specialized.unwrap_or(characters.as_str()))
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::Ending::*;
    use super::*;

    #[test]
    fn functions() {
        for (text, ending, known, expected) in [
            ("~ /a:1", Nothing, None, ("", "/a:1", 1, 1, Tier::Interpreted)),
            ("*hot /a/b.js:4", Line, None, ("hot", "/a/b.js", 4, 0, Tier::Optimized)),
            ("+'a b /a b.js:7:33", LineAndColumn, None, ("a b", "/a b.js", 7, 33, Tier::MidTier)),
            (
                "o* file:///a b.mjs:1:1",
                LineAndColumn,
                None,
                ("", "file:///a b.mjs", 1, 1, Tier::Optimized),
            ),
            (
                "once node:events:9:2",
                LineAndColumn,
                None,
                ("once", "node:events", 9, 2, Tier::Unknown),
            ),
            ("~ev :1:13", LineAndColumn, None, ("ev", "", 1, 13, Tier::Interpreted)),
            (
                "^GET /x my vm:80:3",
                Line,
                Some("my vm:80"),
                ("GET /x", "my vm:80", 3, 0, Tier::Baseline),
            ),
        ] {
            let parsed = FunctionName::parse(text, ending).unwrap();
            let (name, script) = parsed.split(known);
            assert_eq!((name, script, parsed.line, parsed.column, parsed.marker.tier), expected);
        }
        assert_eq!(FunctionName::parse("*hot /cut/sho", Line), None);
    }

    #[test]
    fn other_code() {
        assert_eq!(split_tag("Builtin:ArrayMap"), (CodeTag::Builtin, "ArrayMap"));
        assert_eq!(split_tag("RegExp:a:b"), (CodeTag::RegExp, "a:b"));
        assert_eq!(split_tag("RegExp.< src: 'a'b' flags: 'gi'"), (CodeTag::RegExp, "a'b"));
        assert_eq!(split_wasm("wasm-function[0]-0-liftoff"), ("wasm-function[0]", Tier::Baseline));
        assert_eq!(split_wasm("js-to-wasm"), ("js-to-wasm", Tier::Unknown));
    }
}
