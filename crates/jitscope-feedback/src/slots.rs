//! Handles to slots. A vector keeps each family of slots in an array of its own, so a handle is an
//! index whose type says which array, and no access has to test a slot's kind.

macro_rules! slots {
    ($($(#[$doc:meta])* $variant:ident($handle:ident) in $array:ident;)*) => {
        /// A handle to a slot of any kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Slot {
            $($(#[$doc])* $variant($handle),)*
        }

        /// For each family of slots, this lists the index that each of them has among all slots.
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
        )*
    };
}

slots! {
    /// The slot of a call.
    Call(CallSlot) in calls;
    /// The slot of an access to a named property.
    Property(PropertySlot) in properties;
    /// The slot of an access with a computed key.
    Keyed(KeyedSlot) in keyed;
    /// The slot of a load of a global.
    Global(GlobalSlot) in globals;
    /// The slot of an operator.
    Operation(OperationSlot) in operations;
    /// A closure, literal or general slot.
    Storage(StorageSlot) in storage;
    /// A type-profile slot.
    TypeProfile(TypeProfileSlot) in type_profiles;
}
