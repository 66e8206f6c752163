//! Splits `name script:line:column`. Both the name and the script may be empty or hold spaces.

use jitscope::event::ScriptId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fields::split_ordinal;

/// The script names seen so far, as the log spells them.
#[derive(Default)]
pub(crate) struct ScriptNames {
    by_id: FxHashMap<ScriptId, Box<[u8]>>,
    with_spaces: FxHashSet<Box<[u8]>>,
}

pub(crate) struct NameParts<'a> {
    pub name: &'a [u8],
    pub script: &'a [u8],
    pub line: u32,
    pub column: u32,
}

impl ScriptNames {
    pub fn insert(&mut self, id: ScriptId, name: &[u8]) {
        self.by_id.insert(id, name.into());
    }

    pub fn split<'a>(&mut self, field: &'a [u8], script: Option<ScriptId>) -> NameParts<'a> {
        let (text, line, column) = match split_ordinal(field) {
            Some((text, last)) => match split_ordinal(text) {
                Some((text, line)) => (text, line, last),
                None => (text, last, 0),
            },
            None => (field, 0, 0),
        };
        let (name, script) = match self.separator(text, script) {
            Some(space) => (&text[..space], &text[space + 1..]),
            None => (text, &[][..]),
        };
        NameParts { name, script, line, column }
    }

    fn separator(&mut self, text: &[u8], script: Option<ScriptId>) -> Option<usize> {
        let spaces = || memchr::memchr_iter(b' ', text);
        let first = spaces().next()?;
        if spaces().nth(1).is_none() {
            return Some(first);
        }
        if let Some(known) = script.and_then(|id| self.by_id.get(&id))
            && let Some(space) = spaces().find(|&space| text[space + 1..] == **known)
        {
            return Some(space);
        }
        // A script's top level has no name, and comes before its functions.
        if first == 0 {
            self.with_spaces.insert(text[1..].into());
            return Some(0);
        }
        let followed_by = |is_script: &dyn Fn(&[u8]) -> bool| {
            spaces().find(|&space| is_script(&text[space + 1..]))
        };
        followed_by(&|rest| self.with_spaces.contains(rest))
            .or_else(|| followed_by(&starts_like_a_script))
            .or_else(|| spaces().next_back())
    }
}

fn starts_like_a_script(text: &[u8]) -> bool {
    let word = text.split(|&byte| byte == b' ').next().unwrap_or(text);
    // V8 6 and older call their own library `native math.js`.
    word.starts_with(b"/") || word.contains(&b':') || word == b"native"
}
