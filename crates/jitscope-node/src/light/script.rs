//! A script's name and text, copied while V8 reports one of its functions.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use jitscope::event::{Script, ScriptId};
use jitscope::{Listener, ListenerError};

use crate::heap::{self, Object};
use crate::napi::Strings;

/// The words of a `SharedFunctionInfo` among which its script is.
const SCRIPT_SLOTS: std::ops::Range<usize> = 2..7;
/// The words of a `Script` among which its id is.
const ID_SLOTS: std::ops::Range<usize> = 5..12;
/// As in `v8-internal.h`: where a map has its instance type, and the first type that is no string.
const INSTANCE_TYPE_SHIFT: u32 = 32;
const FIRST_NON_STRING: u16 = 0x80;
/// A `ConsString` has its two parts after its map, hash and length.
const JOINED: u16 = 1;
const REPRESENTATION_MASK: u16 = 7;

pub(super) struct ScriptText {
    id: ScriptId,
    pub name: String,
    text: String,
    is_written: AtomicBool,
}

impl ScriptText {
    /// V8's API has no way to a script's text. A `Script` starts with that, its name, and the line and
    /// column at which it lies in its file.
    pub fn of(function: &Object, id: ScriptId, strings: Strings) -> Option<Self> {
        let has_id = |&word: &u64| heap::small_integer(word) == Some(id.0 as usize);
        let is_it = |script: &Object| {
            script.words[3..5].iter().all(|&word| word as u32 == 0)
                && script.words[ID_SLOTS].iter().any(has_id)
        };
        let read = |word| read_string(word, function, strings);
        let fields =
            function.words[SCRIPT_SLOTS].iter().filter_map(|&word| Object::pointed_to(word));
        let (text, name) = fields
            .filter(is_it)
            .find_map(|script| Some((read(script.words[1])?, script.words[2])))?;
        let name = read(name).unwrap_or_default();
        Some(Self { id, name, text, is_written: AtomicBool::new(false) })
    }

    pub fn write_once(&self, log: &dyn Listener) -> Result<(), ListenerError> {
        if self.is_written.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        log.on_event(&Script::new(self.id, &self.name, &self.text).into())
    }
}

/// Joins the parts of a string itself, since V8 would allocate to do that, and must not just now.
fn read_string(word: u64, function: &Object, strings: Strings) -> Option<String> {
    let (mut text, mut parts) = (String::new(), vec![word]);
    while let Some(word) = parts.pop() {
        let string = Object::pointed_to(word).filter(|_| heap::is_pointer(word))?;
        if string_type(&string, function)? & REPRESENTATION_MASK == JOINED {
            parts.extend([string.words[3], string.words[2]]);
            continue;
        }
        // SAFETY: this is a string in one piece, and V8 reports new code on the isolate's thread.
        let part = unsafe { strings.read(word) }?;
        text = if text.is_empty() { part } else { text + &part };
    }
    Some(text)
}

/// The maps of strings and of functions have the same map, which shows that this one is a map at all.
fn string_type(object: &Object, function: &Object) -> Option<u16> {
    let (map, known) = (Object::pointed_to(object.map())?, Object::pointed_to(function.map())?);
    let instance_type = (map.words[1] >> INSTANCE_TYPE_SHIFT) as u16;
    (map.map() == known.map() && instance_type < FIRST_NON_STRING).then_some(instance_type)
}
