//! Places, and the words about them, as the page is given them.

use jitscope_analysis::{FunctionIdx, Place};

use super::schema;
use crate::explain::Explained;

pub(super) fn explained(it: Explained, ticks: u64) -> schema::Explained {
    let function = it.function.map(FunctionIdx::as_usize);
    schema::Explained {
        cause: it.cause,
        fix: it.fix,
        title: it.title,
        function,
        place: it.place.map(place),
        ticks,
    }
}

pub(super) fn place(place: Place) -> schema::Place {
    (place.function.as_usize(), place.line, place.column)
}
