//! Executable memory. Each collection frees the code that is obsolete, and moves the rest down.

use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use jitscope::event::CodeAddr;
use memmap2::{Mmap, MmapMut};

use super::MachineCode;
use crate::instruments::Instruments;

const CAPACITY: usize = 8 << 20;
const ALIGNMENT: usize = 32;

pub struct CodeSpace {
    /// This is `None` only while the memory is being written.
    memory: Option<Mmap>,
    /// These are sorted by address.
    pieces: Vec<Rc<MachineCode>>,
    used: usize,
}

impl CodeSpace {
    pub fn new() -> io::Result<Self> {
        let memory = Some(MmapMut::map_anon(CAPACITY)?.make_exec()?);
        Ok(Self { memory, pieces: Vec::new(), used: 0 })
    }

    pub fn addresses(&self) -> Range<u64> {
        let start = CodeAddr::from(self.at(0)).0;
        start..start + CAPACITY as u64
    }

    /// `None` if there is no room.
    pub fn add(&mut self, bytes: &[u8], padding: u32) -> Option<Rc<MachineCode>> {
        let room = (bytes.len() + padding as usize).next_multiple_of(ALIGNMENT);
        let offset = Some(self.used).filter(|used| used + room <= CAPACITY)?;
        self.write(|memory| memory[offset..][..bytes.len()].copy_from_slice(bytes));
        self.used += room;
        let (start, size) = (self.at(offset).into(), bytes.len() as u32);
        self.pieces.push(Rc::new(MachineCode { start, size, room, activations: Cell::new(0) }));
        self.pieces.last().cloned()
    }

    pub fn compact(&mut self, instruments: &Instruments) {
        for obsolete in self.pieces.extract_if(.., |code| Rc::strong_count(code) == 1) {
            instruments.machine_code_freed(obsolete.address());
        }
        self.used = 0;
        for code in self.pieces.clone() {
            let (old_address, from) = (code.address(), code.start().addr() - self.at(0).addr());
            let to = if code.activations.get() > 0 { from } else { self.used };
            if to != from {
                self.write(|memory| memory.copy_within(from..from + code.room, to));
                code.start.set(self.at(to));
                instruments.machine_code_moved(old_address, code.address());
            }
            self.used = to + code.room;
        }
    }

    fn at(&self, offset: usize) -> *const u8 {
        self.memory.as_ref().expect("no write is under way").as_ptr().wrapping_add(offset)
    }

    fn write(&mut self, change: impl FnOnce(&mut [u8])) {
        let memory = self.memory.take().expect("no write is under way");
        let mut memory = memory.make_mut().expect("the code space can be made writable");
        change(&mut memory);
        self.memory = Some(memory.make_exec().expect("the code space was executable before"));
    }
}
