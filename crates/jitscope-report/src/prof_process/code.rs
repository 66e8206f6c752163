//! Everything that a frame can lie in, under the name that Node gives it.

use std::ops::Range;
use std::sync::Arc;

use jitscope::clock::Timestamp;
use jitscope::event::{Code, CodeAddr, CodeTag, Description, FunctionId, FunctionMove, Tier};
use jitscope_analysis::{Lookup, NativeLibrary};
use rustc_hash::FxHashMap;

/// Finds native functions by their offsets in a library's file.
pub trait NativeFunctions {
    /// The function that holds `offset`.
    fn find(&mut self, library: &NativeLibrary, offset: u64) -> Option<(Range<u64>, String)>;
    /// Every function.
    fn all(&mut self, library: &NativeLibrary) -> Vec<(Range<u64>, String)>;
}

#[derive(Default)]
pub(super) struct CodeTable {
    pub entries: Vec<Entry>,
    pub functions: Vec<Function>,
    /// The entry of each piece of code, by the analyzer's number for it.
    logged: Vec<u32>,
    libraries: FxHashMap<Arc<str>, u32>,
    symbols: FxHashMap<u64, u32>,
    native_frames: FxHashMap<CodeAddr, Frame>,
    /// An id leads to a slot, and a slot to the latest function that was reported with that id.
    slot_of_id: FxHashMap<FunctionId, usize>,
    function_in_slot: Vec<usize>,
    namesakes: FxHashMap<Box<str>, u32>,
}

pub(super) enum Entry {
    Library(Arc<str>),
    Symbol(String),
    /// Logged code that is no function.
    Other {
        tag: Box<str>,
        name: Box<str>,
        time: Timestamp,
        /// How many of this name were looked up before it, once it has been.
        namesakes: Option<u32>,
    },
    Function(Compilation),
}

pub(super) struct Compilation {
    tag: Box<str>,
    pub marker: &'static str,
    pub function: usize,
    pub time: Timestamp,
    slot: usize,
    size: u32,
}

pub(super) struct Function {
    /// The name includes its script and position.
    pub name: String,
    pub entries: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Frame {
    pub entry: Option<u32>,
    /// Within the entry. With no entry, the address.
    pub offset: u64,
    pub is_function: bool,
}

impl CodeTable {
    pub fn add_library(&mut self, path: &str) {
        self.native_frames.clear();
        let entry = self.push(Entry::Library(path.into()));
        self.libraries.entry(path.into()).or_insert(entry);
    }

    /// `lookup` has not been told of this code yet.
    pub fn add(&mut self, code: &Code<'_>, prefix: &str, lookup: Lookup<'_>) {
        let (name, time) = (format!("{prefix}{}", code.description), code.time.unwrap_or_default());
        let mut tag = code.tag.as_str().into();
        let entry = if let Description::Function(function) = code.description {
            let slot = self.slot_for(function.id, name);
            // Code that is reported a second time keeps its first tag.
            if let Some(Entry::Function(old)) =
                self.starting_at(code.addr, lookup).map(|old| &self.entries[old as usize])
                && (old.slot, old.size) == (slot, code.size)
            {
                tag = old.tag.clone();
            }
            let (function, marker, size) = (self.function_in_slot[slot], marker(code), code.size);
            self.functions[function].entries.push(self.entries.len() as u32);
            Entry::Function(Compilation { tag, marker, function, time, slot, size })
        } else {
            Entry::Other { tag, name: name.into(), time, namesakes: None }
        };
        let entry = self.push(entry);
        self.logged.push(entry);
    }

    pub fn move_function(&mut self, moved: &FunctionMove) {
        if let Some(slot) = self.slot_of_id.remove(&moved.from) {
            self.slot_of_id.insert(moved.to, slot);
        }
    }

    pub fn function_with_id(&self, id: FunctionId) -> Option<usize> {
        self.slot_of_id.get(&id).map(|&slot| self.function_in_slot[slot])
    }

    pub fn starting_at(&self, addr: CodeAddr, lookup: Lookup<'_>) -> Option<u32> {
        lookup.code(addr).filter(|&(_, offset)| offset == 0).map(|(code, _)| self.logged[code])
    }

    /// Logged code comes before a library's symbols, so that a builtin has one name wherever V8 put
    /// it. A callback is logged by its first byte only, so there the symbol comes first.
    pub fn frame_at(
        &mut self,
        addr: CodeAddr,
        lookup: Lookup<'_>,
        natives: &mut dyn NativeFunctions,
    ) -> Frame {
        let unknown = Frame { entry: None, offset: addr.0, is_function: false };
        let Some((code, offset)) = lookup.code(addr) else {
            return self.native_frame(addr, lookup, natives).unwrap_or(unknown);
        };
        let entry = self.logged[code];
        if matches!(&self.entries[entry as usize], Entry::Other { tag, .. } if **tag == *CodeTag::Callback.as_str())
            && let Some(native) = self.native_frame(addr, lookup, natives)
        {
            return native;
        }
        let found = &mut self.entries[entry as usize];
        if let Entry::Other { name, namesakes: namesakes @ None, .. } = found {
            let count = self.namesakes.entry(name.clone()).or_default();
            *namesakes = Some(*count);
            *count += 1;
        }
        Frame { entry: Some(entry), offset, is_function: matches!(found, Entry::Function(_)) }
    }

    /// Changes when an entry's name does: a new name at a known id renames the older code too.
    pub fn naming(&self, entry: u32) -> usize {
        match &self.entries[entry as usize] {
            Entry::Function(code) => self.function_in_slot[code.slot],
            _ => 0,
        }
    }

    /// As the text report shows it.
    pub fn display_name(&self, entry: u32) -> String {
        match &self.entries[entry as usize] {
            Entry::Library(path) => path.to_string(),
            Entry::Symbol(name) => name.clone(),
            Entry::Other { tag, name, namesakes: None | Some(0), .. } => format!("{tag}: {name}"),
            Entry::Other { tag, name, namesakes: Some(n), .. } => format!("{tag}: {name} {{{n}}}"),
            Entry::Function(Compilation { tag, marker, .. }) => {
                let name = &self.functions[self.naming(entry)].name;
                let is_anonymous = name.is_empty() || name.starts_with(' ');
                format!("{tag}: {marker}{}{name}", if is_anonymous { "<anonymous>" } else { "" })
            }
        }
    }

    fn native_frame(
        &mut self,
        addr: CodeAddr,
        lookup: Lookup<'_>,
        natives: &mut dyn NativeFunctions,
    ) -> Option<Frame> {
        if let Some(&frame) = self.native_frames.get(&addr) {
            return Some(frame);
        }
        let (library, in_file) = lookup.library(addr)?;
        let (entry, offset) = match natives.find(library, in_file) {
            Some((offsets, name)) => {
                let (offset, new) = (in_file - offsets.start, self.entries.len() as u32);
                let entry = *self.symbols.entry(addr.0.wrapping_sub(offset)).or_insert(new);
                self.entries.extend((entry == new).then_some(Entry::Symbol(name)));
                (entry, offset)
            }
            None => (*self.libraries.get(&library.path)?, in_file),
        };
        let frame = Frame { entry: Some(entry), offset, is_function: false };
        self.native_frames.insert(addr, frame);
        Some(frame)
    }

    fn slot_for(&mut self, id: FunctionId, name: String) -> usize {
        let (new_slot, new_function) = (self.function_in_slot.len(), self.functions.len());
        let slot = *self.slot_of_id.entry(id).or_insert(new_slot);
        match self.function_in_slot.get_mut(slot) {
            Some(known) if self.functions[*known].name == name => return slot,
            Some(known) => *known = new_function,
            None => self.function_in_slot.push(new_function),
        }
        self.functions.push(Function { name, entries: Vec::new() });
        slot
    }

    fn push(&mut self, entry: Entry) -> u32 {
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }
}

fn marker(code: &Code<'_>) -> &'static str {
    match code.tier {
        Tier::Interpreted if !code.never_optimized => "~",
        Tier::Baseline if !code.wasm => "^",
        Tier::MidTier => "+",
        Tier::Optimized => "*",
        _ => "",
    }
}
