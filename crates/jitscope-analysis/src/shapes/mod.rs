//! Shapes, rebuilt from the steps that made them.

mod descriptions;
mod dictionary;
mod node;
mod shape;
mod table;

pub(crate) use descriptions::Descriptions;
pub(crate) use dictionary::Viewpoint;
pub(crate) use node::ShapeNode;
pub use node::{ShapeProperty, ShapeStep};
pub use shape::Shape;
pub(crate) use table::ShapeTable;
