use std::rc::{Rc, Weak};

use jitscope_core::event::ShapeId;

/// Names the types that one VM keeps in its feedback.
pub trait Vm {
    /// Refers to a shape without keeping it alive.
    type Shape: Shape;
    /// How to carry out an access on one shape. The default fills empty caches and is never used.
    type Handler: Default;
    /// A call target, closure, literal or allocation site.
    type Value: PartialEq;
}

/// A weak reference to a shape, which V8 calls a map.
pub trait Shape: PartialEq + Sized {
    /// Equal to no real shape. An empty cache holds it, so that a hit needs only one comparison.
    const NONE: Self;

    /// What events call the shape.
    fn id(&self) -> ShapeId;

    /// A cache that misses drops its shapes for which this is false. A VM whose references cannot
    /// tell calls [`FeedbackVector::retain_shapes`](super::FeedbackVector::retain_shapes).
    fn is_alive(&self) -> bool {
        true
    }
}

/// A [`Shape`] for a VM that keeps its shapes in an `Rc`. It compares by address, also with the
/// `Rc` itself, so a lookup touches no reference count.
#[derive(Debug)]
pub struct WeakShape<T>(pub Weak<T>);

macro_rules! numbered_shapes {
    ($($number:ty),*) => {$(
        /// The greatest number is [`Shape::NONE`].
        impl Shape for $number {
            const NONE: Self = Self::MAX;

            fn id(&self) -> ShapeId {
                ShapeId(*self as u64)
            }
        }
    )*};
}

numbered_shapes!(u32, u64, usize);

impl Shape for ShapeId {
    const NONE: Self = Self(u64::MAX);

    fn id(&self) -> ShapeId {
        *self
    }
}

impl<T> Shape for *const T {
    const NONE: Self = std::ptr::null();

    fn id(&self) -> ShapeId {
        (*self).into()
    }
}

impl<T> Shape for WeakShape<T> {
    const NONE: Self = Self(Weak::new());

    fn id(&self) -> ShapeId {
        self.0.as_ptr().into()
    }

    fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl<T> From<&Rc<T>> for WeakShape<T> {
    fn from(shape: &Rc<T>) -> Self {
        Self(Rc::downgrade(shape))
    }
}

impl<T> Clone for WeakShape<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for WeakShape<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl<T> PartialEq<Rc<T>> for WeakShape<T> {
    #[inline]
    fn eq(&self, other: &Rc<T>) -> bool {
        self.0.as_ptr() == Rc::as_ptr(other)
    }
}
