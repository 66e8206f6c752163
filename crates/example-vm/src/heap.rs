//! Objects, lists and texts, freed by marking and sweeping.

use std::cell::{Cell, RefCell};
use std::ops::{Index, IndexMut};

use crate::shapes::{self, Shape};
use crate::value::Value;

pub const MAX_PROPERTIES: usize = 8;
const LEAST_BUDGET: usize = 20_000;

#[derive(Default)]
pub struct Heap {
    pub objects: RefCell<Arena<Object>>,
    pub lists: RefCell<Arena<Vec<Value>>>,
    pub texts: RefCell<Arena<String>>,
    /// The address of the first object, for machine code.
    pub objects_start: Cell<usize>,
    literals: usize,
    /// The allocations left until the next collection.
    budget: Cell<usize>,
}

#[derive(Default)]
pub struct Object {
    pub shape: Shape,
    pub fields: [Value; MAX_PROPERTIES],
}

#[derive(Default)]
pub struct Arena<T> {
    cells: Vec<T>,
    marks: Vec<bool>,
    free: Vec<usize>,
}

impl Heap {
    pub fn new(literals: Vec<String>) -> Self {
        let heap = Self { literals: literals.len(), ..Self::default() };
        literals.into_iter().for_each(|text| _ = heap.new_text(text));
        heap.budget.set(LEAST_BUDGET);
        heap
    }

    pub fn new_object(&self) -> Value {
        let index = self.add(&self.objects, Object { shape: shapes::EMPTY, ..Object::default() });
        self.objects_start.set(self.objects.borrow().cells.as_ptr().expose_provenance());
        Value::Object(index)
    }

    pub fn new_list(&self, elements: Vec<Value>) -> Value {
        Value::List(self.add(&self.lists, elements))
    }

    pub fn new_text(&self, text: String) -> Value {
        Value::Text(self.add(&self.texts, text))
    }

    pub fn show(&self, value: Value) -> String {
        match value {
            Value::Nil => "nil".into(),
            Value::Bool(truth) => truth.to_string(),
            Value::Int(int) => int.to_string(),
            Value::Float(float) => format!("{float:?}"),
            Value::Text(text) => self.texts.borrow()[text].clone(),
            other => format!("<{}>", other.type_name()),
        }
    }

    pub fn is_due(&self) -> bool {
        self.budget.get() == 0
    }

    /// Returns how many things survive.
    pub fn collect(&self, roots: impl Iterator<Item = Value>) -> usize {
        let (mut objects, mut lists) = (self.objects.borrow_mut(), self.lists.borrow_mut());
        let mut texts = self.texts.borrow_mut();
        let mut pending: Vec<_> = roots.chain((0..self.literals).map(Value::Text)).collect();
        while let Some(value) = pending.pop() {
            match value {
                Value::Object(index) if objects.mark(index) => {
                    pending.extend(objects[index].fields)
                }
                Value::List(index) if lists.mark(index) => pending.extend(&lists[index]),
                Value::Text(index) => _ = texts.mark(index),
                _ => {}
            }
        }
        let survivors = objects.sweep() + lists.sweep() + texts.sweep();
        self.budget.set(survivors.max(LEAST_BUDGET));
        survivors
    }

    fn add<T>(&self, arena: &RefCell<Arena<T>>, cell: T) -> usize {
        self.budget.set(self.budget.get().saturating_sub(1));
        let arena = &mut *arena.borrow_mut();
        let Some(index) = arena.free.pop() else {
            arena.cells.push(cell);
            arena.marks.push(false);
            return arena.cells.len() - 1;
        };
        arena.cells[index] = cell;
        index
    }
}

impl<T: Default> Arena<T> {
    /// Returns whether it was unmarked.
    fn mark(&mut self, index: usize) -> bool {
        !std::mem::replace(&mut self.marks[index], true)
    }

    fn sweep(&mut self) -> usize {
        self.free = (0..self.cells.len()).filter(|&index| !self.marks[index]).collect();
        self.free.iter().for_each(|&index| self.cells[index] = T::default());
        self.marks.fill(false);
        self.cells.len() - self.free.len()
    }
}

impl<T> Index<usize> for Arena<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.cells[index]
    }
}

impl<T> IndexMut<usize> for Arena<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.cells[index]
    }
}
