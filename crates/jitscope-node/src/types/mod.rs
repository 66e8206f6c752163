//! What the probes of `jitscope run --types` cannot do in JavaScript.
//!
//! - `ask(program, option, folder, request)` sends a request to the rewriter, and returns its answer.
//! - `constructorName(object)` is the name that V8's type profile gave the object's type.
//! - `mapCells(file, count)` adds `count` doubles to the end of this thread's file of counts, and
//!   returns them as an `ArrayBuffer`. Cells are numbered from the start of the file.
//! - `count(site, value)` takes an object, a symbol or a bigint. If `remember` was told the name of
//!   its shape and that name's cell at this site, and the cell holds less than the next one, it adds
//!   1 to the cell. Otherwise it sets cell 0 to 1.
//! - `makeCounter(v8Version)` returns a faster `count`, which checks nothing, if there is one.
//! - `remember(site, value, name, cell)` takes a number below 2²⁴ for the name. The shape is
//!   forgotten at the next full garbage collection.

mod cells;
mod counter;
mod engine;
mod rewriter;
mod table;

pub(crate) use counter::{count, make_counter, map_cells, remember};
pub(crate) use engine::constructor_name;
pub(crate) use rewriter::ask;
