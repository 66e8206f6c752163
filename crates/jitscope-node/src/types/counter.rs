//! Counts a value by its site and the name of its type, which is known by a number.
//!
//! V8 names a type by what the shape holds, so the shape decides exactly, and reading it runs no
//! getter and no trap. Only a full collection moves or frees a shape, and each one has them forgotten.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use super::cells::{Cells, Pair};
use super::engine;
use super::table::Table;
use crate::napi::{Call, Value};

struct Counter {
    /// By shape.
    names: Table<u32>,
    /// By site and name.
    pairs: Table<Pair>,
    cells: Option<Cells>,
}

thread_local! {
    /// Freed when Node tears the thread down: a destructor would make each access test for it.
    static COUNTER: ManuallyDrop<RefCell<Counter>> =
        const { ManuallyDrop::new(RefCell::new(Counter::EMPTY)) };
}

impl Counter {
    const EMPTY: Self = Self { names: Table::EMPTY, pairs: Table::EMPTY, cells: None };
}

pub(crate) fn map_cells(call: &Call) -> Result<Value, String> {
    let (file, count) = call.string_argument(0).zip(call.integer_argument(1)).ok_or("no file")?;
    if with(|counter| counter.cells.is_none()) == Some(true) {
        crate::loader::stay_loaded();
        engine::before_full_collections(forget_shapes)?;
        call.on_teardown(|| _ = with(|counter| *counter = Counter::EMPTY))?;
    }
    let part = with(|it| it.cells.get_or_insert_default().grow(file.as_ref(), count as usize));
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
    let (name, cell) = call.integer_argument(2).zip(call.integer_argument(3)).ok_or("no cell")?;
    let (site, shape) = site_and_shape(call)?;
    with(|counter| {
        counter.names.insert(shape_key(shape), name);
        if let Some(pair) = counter.cells.as_ref().and_then(|cells| cells.pair(cell as usize)) {
            counter.pairs.insert(pair_key(site, name), pair);
        }
    });
    Ok(Value::UNDEFINED)
}

struct CountShape;

impl engine::Direct for CountShape {
    #[inline]
    fn call(site: u32, shape: u64) {
        with(|counter| {
            let name = counter.names.get(shape_key(shape));
            let pair = name.and_then(|name| counter.pairs.get(pair_key(site, name)));
            if !pair.is_some_and(add_one) {
                flag_miss(counter);
            }
        });
    }
}

#[cold]
fn flag_miss(counter: &Counter) {
    if let Some(Pair(first)) = counter.cells.as_ref().and_then(|cells| cells.pair(0)) {
        // SAFETY: the counter's cells are mapped, and only this thread uses them.
        unsafe { first.cast().write(1.0_f64) };
    }
}

/// Unless the count is due to be looked at.
#[inline]
fn add_one(Pair(pair): Pair) -> bool {
    // SAFETY: a counter's pairs lie in its cells, which are mapped and which only this thread uses.
    let [count, due] = unsafe { &mut *pair.as_ptr() };
    let has_room = count < due;
    if has_room {
        *count += 1.0;
    }
    has_room
}

fn site_and_shape(call: &Call) -> Result<(u32, u64), String> {
    Ok(call.integer_argument(0).zip(call.first_word_of_argument(1)).ok_or("no site or object")?)
}

extern "C" fn forget_shapes() {
    with(|counter| counter.names.clear());
}

/// An address is aligned, and its shape lies among others.
#[inline]
fn shape_key(shape: u64) -> u64 {
    shape >> 3
}

/// The low bits choose the place in the table, and keep a site's types on one cache line.
#[inline]
fn pair_key(site: u32, name: u32) -> u64 {
    u64::from(name) << 40 | u64::from(site) << 2 | u64::from(name & 3)
}

/// `action` must not call V8, which could start a collection.
#[inline]
fn with<T>(action: impl FnOnce(&mut Counter) -> T) -> Option<T> {
    COUNTER.with(|counter| counter.try_borrow_mut().ok().map(|mut counter| action(&mut counter)))
}
