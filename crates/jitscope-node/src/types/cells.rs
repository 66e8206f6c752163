//! Counts that live in a file, so that they outlast the process however it ends.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::ptr::NonNull;

use memmap2::{MmapOptions, MmapRaw};

/// The mapped parts of one file, in order.
#[derive(Default)]
pub(super) struct Cells(Vec<MmapRaw>);

/// A count and the number after it, good for as long as the [`Cells`] that gave it.
#[derive(Clone, Copy)]
pub(super) struct Pair(pub NonNull<[f64; 2]>);

impl Cells {
    /// Adds `count` zeroes, which must fill whole pages.
    pub(super) fn grow(&mut self, path: &Path, count: usize) -> io::Result<NonNull<[f64]>> {
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let start = self.0.iter().map(MmapRaw::len).sum::<usize>() as u64;
        let bytes = count * size_of::<f64>();
        // A page with no room on the disk would end the program with SIGBUS, so each is written.
        file.seek(SeekFrom::Start(start))?;
        io::copy(&mut io::repeat(0).take(bytes as u64), &mut file)?;
        let part = MmapOptions::new().offset(start).len(bytes).map_raw(&file)?;
        let cells = cells_of(&part).ok_or(io::ErrorKind::InvalidInput)?;
        self.0.push(part);
        Ok(cells)
    }

    pub(super) fn pair(&self, mut number: usize) -> Option<Pair> {
        for part in self.0.iter().filter_map(cells_of) {
            if number + 1 < part.len() {
                // SAFETY: both cells lie within the part.
                return Some(Pair(unsafe { part.cast::<f64>().add(number) }.cast()));
            }
            number = number.checked_sub(part.len())?;
        }
        None
    }
}

fn cells_of(part: &MmapRaw) -> Option<NonNull<[f64]>> {
    let first = NonNull::new(part.as_mut_ptr().cast())?;
    Some(NonNull::slice_from_raw_parts(first, part.len() / size_of::<f64>()))
}
