//! Objects that got the same properties in the same order share a shape, which says where each is.

use std::collections::HashMap;

use crate::value::Name;

/// Counts from 1, since logs take 0 for "no shape".
pub type Shape = u32;

pub const EMPTY: Shape = 1;

pub struct Shapes {
    properties: Vec<Vec<Name>>,
    transitions: HashMap<(Shape, Name), Shape>,
}

impl Shapes {
    pub fn new() -> Self {
        Self { properties: vec![Vec::new()], transitions: HashMap::new() }
    }

    /// In the order of an object's fields.
    pub fn properties(&self, shape: Shape) -> &[Name] {
        &self.properties[(shape - EMPTY) as usize]
    }

    /// The shape with one more property, and whether it is new.
    pub fn extend(&mut self, shape: Shape, name: Name) -> (Shape, bool) {
        if let Some(&known) = self.transitions.get(&(shape, name)) {
            return (known, false);
        }
        let new = EMPTY + self.properties.len() as Shape;
        self.properties.push([self.properties(shape), &[name]].concat());
        self.transitions.insert((shape, name), new);
        (new, true)
    }
}
