//! Feedback vectors: what an interpreter learns at each operation, for itself and its compiler.
//!
//! The bytecode compiler adds a slot to a function's [`FeedbackMetadata`] for each operation, and
//! puts the handle that it gets in the instruction. The interpreter makes a [`FeedbackVector`] from
//! the metadata, asks it first, and updates it after a miss. A vector that has been given a
//! dispatcher reports each miss as an [`Event::Ic`](jitscope_core::Event::Ic).
//!
//! ```
//! use std::sync::Arc;
//! use jitscope::event::IcState;
//! use jitscope::feedback::{FeedbackMetadata, FeedbackVector, PropertyAccess, SlotSite, Vm};
//!
//! struct Toy;
//!
//! impl Vm for Toy {
//!     type Shape = u32; // An index into the VM's table of shapes.
//!     type Handler = usize; // Where the property lies in an object.
//!     type Value = ();
//! }
//!
//! let mut metadata = FeedbackMetadata::new();
//! let load_x = metadata.add_property(PropertyAccess::Load, SlotSite::new(4).key("x").line(3));
//! let mut vector = FeedbackVector::<Toy>::new(Arc::new(metadata));
//!
//! assert_eq!(vector.lookup(load_x, &7), None);
//! assert_eq!(vector.update(load_x, 7, 2), IcState::Monomorphic);
//! assert_eq!(vector.lookup(load_x, &7), Some(&2));
//! assert_eq!(vector.to_string(), "#0 LoadProperty .x: monomorphic [0x7]\n");
//! ```
//!
//! Use a handle only with vectors of the metadata that gave it. With another vector it names some
//! other slot or none; in the second case reads find nothing and updates do nothing.

mod cache;
mod call;
mod kind;
mod metadata;
mod operands;
mod print;
mod report;
mod shape;
mod slots;
mod stored;
pub mod type_profile;
mod vector;

pub use cache::{InlineCache, Key, KeyedCache, MAX_POLYMORPHISM};
pub use call::CallFeedback;
pub use kind::{KeyedAccess, Operation, PropertyAccess, SlotKind, Storage};
pub use metadata::{FeedbackMetadata, SlotSite};
pub use operands::Operands;
pub use shape::{Shape, Vm, WeakShape};
pub use slots::*;
pub use stored::Stored;
pub use vector::{FeedbackVector, TypedSlot};
