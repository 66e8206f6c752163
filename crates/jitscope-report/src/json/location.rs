//! How every part of the JSON report gives a place. The rules of `schema.rs` hold here too.

use serde::Serialize;

#[derive(Serialize, Default)]
pub struct Position<'a> {
    pub script: Option<&'a str>,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

#[derive(Serialize, Default)]
pub struct Location<'a> {
    pub function: &'a str,
    #[serde(flatten)]
    pub position: Position<'a>,
}
