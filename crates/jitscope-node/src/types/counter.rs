//! Counts a value by its site and shape.
//!
//! V8 names a type by what the shape holds, so the shape decides exactly, and reading it runs no
//! getter and no trap. Only a full collection moves or frees a shape, and each one empties the table.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cells::{Cells, Pair};
use super::engine;
use crate::napi::{Call, Value};

/// The table is emptied when it reaches this size.
const MOST_PAIRS: usize = 100_000;
/// An aligned address has 44 bits that matter, which leaves 20 for the site.
const SITE_SHIFT: u32 = 44;

struct Counter {
    pairs: FxHashMap<u64, Pair>,
    /// Its first cell says whether the last value was counted.
    outcome: Option<Pair>,
    cells: Option<Cells>,
}

thread_local! {
    /// Freed when Node tears the thread down: a destructor would make each access test for it.
    static COUNTER: ManuallyDrop<RefCell<Counter>> =
        const { ManuallyDrop::new(RefCell::new(Counter::EMPTY)) };
}

impl Counter {
    const EMPTY: Self =
        Self { pairs: FxHashMap::with_hasher(FxBuildHasher), outcome: None, cells: None };
}

pub(crate) fn map_cells(call: &Call) -> Result<Value, String> {
    let (file, count) = call.string_argument(0).zip(call.integer_argument(1)).ok_or("no file")?;
    if with(|counter| counter.cells.is_none()) == Some(true) {
        crate::loader::stay_loaded();
        engine::before_full_collections(forget_shapes)?;
        call.on_teardown(|| _ = with(|counter| *counter = Counter::EMPTY))?;
    }
    let part = with(|counter| {
        let cells = counter.cells.get_or_insert_default();
        let part = cells.grow(file.as_ref(), count as usize);
        counter.outcome = cells.pair(0);
        part
    });
    let part = part.ok_or("the counter is busy")?.map_err(|error| format!("{file}: {error}"))?;
    // SAFETY: the memory stays mapped until the teardown, after which no JavaScript runs.
    unsafe { call.external_buffer(part.cast().as_ptr(), part.len() * size_of::<f64>()) }
}

pub(crate) fn make_counter(call: &Call) -> Result<Value, String> {
    let version = call.string_argument(0).unwrap_or_default();
    Ok(engine::direct_function::<CountShape>(&version).unwrap_or(Value::UNDEFINED))
}

/// For a V8 whose calling convention is not known. Node-API makes it about three times as slow.
pub(crate) fn count(call: &Call) -> Result<Value, String> {
    let (site, shape) = site_and_shape(call)?;
    <CountShape as engine::Direct>::call(site, shape);
    Ok(Value::UNDEFINED)
}

pub(crate) fn remember(call: &Call) -> Result<Value, String> {
    let cell = call.integer_argument(2).ok_or("no cell")?;
    let (site, shape) = site_and_shape(call)?;
    with(|counter| {
        if counter.pairs.len() >= MOST_PAIRS {
            counter.pairs.clear();
        }
        let pair = counter.cells.as_ref().and_then(|cells| cells.pair(cell as usize));
        counter.pairs.extend(pair.map(|pair| (key(site, shape), pair)));
    });
    Ok(Value::UNDEFINED)
}

struct CountShape;

impl engine::Direct for CountShape {
    #[inline]
    fn call(site: u32, shape: u64) {
        with(|counter| {
            // SAFETY: the counter's cells are mapped, and only this thread uses them. No two of
            // these references exist at once.
            unsafe {
                let mut was_counted = false;
                if let Some(Pair(pair)) = counter.pairs.get(&key(site, shape)) {
                    let [count, due] = &mut *pair.as_ptr();
                    was_counted = count < due;
                    *count += f64::from(was_counted);
                }
                if let Some(Pair(outcome)) = counter.outcome {
                    (*outcome.as_ptr())[0] = f64::from(was_counted);
                }
            }
        });
    }
}

fn site_and_shape(call: &Call) -> Result<(u32, u64), String> {
    Ok(call.integer_argument(0).zip(call.first_word_of_argument(1)).ok_or("no site or object")?)
}

extern "C" fn forget_shapes() {
    with(|counter| counter.pairs.clear());
}

#[inline]
fn key(site: u32, shape: u64) -> u64 {
    (u64::from(site) << SITE_SHIFT) ^ (shape >> 3)
}

/// `action` must not call V8, which could start a collection.
#[inline]
fn with<T>(action: impl FnOnce(&mut Counter) -> T) -> Option<T> {
    COUNTER.with(|counter| counter.try_borrow_mut().ok().map(|mut counter| action(&mut counter)))
}
