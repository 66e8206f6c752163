//! Which types each function really received and returned.
//!
//! A VM describes each function to a [`TypeCollector`] once, and gets a [`TypeSlot`] for each
//! parameter and for the return value. While the collector is stopped, recording costs a load and a
//! branch.
//!
//! ```
//! use jitscope::event::{Script, ScriptId};
//! use jitscope::type_profile::{FunctionProfile, Role, Site, Type, TypeCollector};
//!
//! let collector = TypeCollector::new();
//! let script = Script::new(ScriptId(1), "area.toy", "fn area(shape) { shape.size }");
//! let area = collector.add_script(script).add_function(FunctionProfile::new("area").at(1, 1));
//! let shape = area.add_site(Site::new(Role::Parameter, 8).named("shape"));
//!
//! collector.start();
//! shape.record(|| Type::new("Circle").bases(&["Shape"]));
//! shape.record(|| "nil");
//! shape.record(|| "nil");
//!
//! let profile = collector.take()?;
//! assert_eq!(profile.scripts[0].functions[0].sites[0].types.to_string(), "Circle ×1 | nil ×2");
//! assert_eq!(profile.to_protocol().result[0].entries[0].offset, 8);
//! # Ok::<(), jitscope::type_profile::NotStarted>(())
//! ```
//!
//! With the `serde` feature, a [`TypeProfile`] serialises as a recording's `types.json`, and
//! [`protocol::TakeTypeProfile`] as the DevTools protocol's result.

mod collector;
mod merge;
mod profile;
pub mod protocol;
mod set;
mod slot;

pub use collector::{FunctionSlots, NotStarted, ScriptSlots, TypeCollector};
pub use profile::{FunctionProfile, Role, ScriptProfile, Site, TypeProfile};
pub use set::{Field, ObservedType, Structure, Type, TypeSet};
pub use slot::TypeSlot;

#[cfg(feature = "serde")]
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
