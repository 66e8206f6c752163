//! Handles to slots. A vector keeps each family of slots in an array of its own, so a handle is an
//! index whose type says which array, and no access has to test a slot's kind.

use super::{CallFeedback, FeedbackVector, InlineCache, KeyedCache, Operands, Stored, Vm};
use crate::type_profile::TypeSlot;

/// A handle that [`FeedbackVector::get`] takes. It cannot be implemented outside this crate.
pub trait TypedSlot: Copy + Into<Slot> + sealed::Sealed {
    /// What such a slot holds.
    type Feedback<V: Vm>;

    #[doc(hidden)]
    fn of<V: Vm>(self, vector: &FeedbackVector<V>) -> Option<&Self::Feedback<V>>;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! slots {
    ($($(#[$doc:meta])* $variant:ident($handle:ident) in $array:ident: $feedback:ty;)*) => {
        /// A handle to a slot of any kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Slot {
            $($(#[$doc])* $variant($handle),)*
        }

        /// For each family, the places of its slots among all slots.
        #[derive(Clone, Debug, Default)]
        pub(super) struct Families {
            $(pub $array: Vec<usize>,)*
        }

        impl Families {
            pub fn place_of(&self, slot: Slot) -> Option<usize> {
                match slot {
                    $(Slot::$variant(handle) => self.$array.get(handle.0 as usize).copied(),)*
                }
            }
        }

        $(
            $(#[$doc])*
            ///
            /// The number counts the function's slots of this family, and can be put in bytecode.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $handle(pub u32);

            impl From<$handle> for Slot {
                fn from(handle: $handle) -> Self {
                    Self::$variant(handle)
                }
            }

            impl sealed::Sealed for $handle {}

            impl TypedSlot for $handle {
                type Feedback<V: Vm> = $feedback;

                #[inline]
                fn of<V: Vm>(self, vector: &FeedbackVector<V>) -> Option<&$feedback> {
                    vector.$array.get(self.0 as usize)
                }
            }
        )*
    };
}

slots! {
    /// The slot of a call.
    Call(CallSlot) in calls: CallFeedback<V::Value>;
    /// The slot of an access to a named property.
    Property(PropertySlot) in properties: InlineCache<V::Shape, V::Handler>;
    /// The slot of an access with a computed key.
    Keyed(KeyedSlot) in keyed: KeyedCache<V::Shape, V::Handler>;
    /// The slot of a load of a global.
    Global(GlobalSlot) in globals: Option<V::Handler>;
    /// The slot of an operator.
    Operation(OperationSlot) in operations: Operands;
    /// A closure, literal or general slot.
    Storage(StorageSlot) in storage: Stored<V::Value>;
    /// A type-profile slot.
    TypeProfile(TypeProfileSlot) in type_profiles: TypeSlot;
}
