use jitscope_core::internal::record;

use super::slots::Families;
use super::*;

/// The slots of one function. All of its vectors share it.
#[derive(Clone, Debug, Default)]
pub struct FeedbackMetadata {
    slots: Vec<Described>,
    pub(super) families: Families,
}

record! {
    /// Where a slot's operation is. Only events and printing use it.
    #[derive(Default)]
    pub struct SlotSite<'a> {
        /// Bytes from the start of the function's code.
        code_offset: u32,
    }
    defaults {
        /// From 1; 0 is unknown.
        line: u32,
        /// From 1; 0 is unknown.
        column: u32,
        /// The name of the property or global.
        key: &'a str,
    }
}

#[derive(Clone, Debug)]
struct Described {
    slot: Slot,
    kind: SlotKind,
    site: SlotSite<'static>,
    key: Box<str>,
}

impl FeedbackMetadata {
    /// Metadata with no slots.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a slot for a call.
    pub fn add_call(&mut self, site: SlotSite<'_>) -> CallSlot {
        self.add(|all| &mut all.calls, CallSlot, SlotKind::Call, site)
    }

    /// Adds a slot for an access to a named property.
    pub fn add_property(&mut self, access: PropertyAccess, site: SlotSite<'_>) -> PropertySlot {
        self.add(|all| &mut all.properties, PropertySlot, SlotKind::Property(access), site)
    }

    /// Adds a slot for an access with a computed key.
    pub fn add_keyed(&mut self, access: KeyedAccess, site: SlotSite<'_>) -> KeyedSlot {
        self.add(|all| &mut all.keyed, KeyedSlot, SlotKind::Keyed(access), site)
    }

    /// Adds a slot for a load of a global.
    pub fn add_global(&mut self, site: SlotSite<'_>) -> GlobalSlot {
        self.add(|all| &mut all.globals, GlobalSlot, SlotKind::LoadGlobal, site)
    }

    /// Adds a slot for an operator.
    pub fn add_operation(&mut self, operation: Operation, site: SlotSite<'_>) -> OperationSlot {
        self.add(|all| &mut all.operations, OperationSlot, SlotKind::Operation(operation), site)
    }

    /// Adds a closure, literal or general slot.
    pub fn add_storage(&mut self, storage: Storage, site: SlotSite<'_>) -> StorageSlot {
        self.add(|all| &mut all.storage, StorageSlot, SlotKind::Storage(storage), site)
    }

    /// Adds a type-profile slot.
    pub fn add_type_profile(&mut self, site: SlotSite<'_>) -> TypeProfileSlot {
        self.add(|all| &mut all.type_profiles, TypeProfileSlot, SlotKind::TypeProfile, site)
    }

    /// Every slot and its kind, in the order in which they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Slot, SlotKind)> {
        self.slots.iter().map(|described| (described.slot, described.kind))
    }

    /// The number of slots.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are no slots.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether there is a type-profile slot.
    pub fn has_type_profile_slot(&self) -> bool {
        !self.families.type_profiles.is_empty()
    }

    /// A slot's kind.
    pub fn kind(&self, slot: impl Into<Slot>) -> Option<SlotKind> {
        self.described(slot.into()).map(|described| described.kind)
    }

    /// Where a slot's operation is.
    pub fn site(&self, slot: impl Into<Slot>) -> Option<SlotSite<'_>> {
        self.described(slot.into()).map(|described| described.site.key(&described.key))
    }

    fn described(&self, slot: Slot) -> Option<&Described> {
        self.slots.get(self.families.place_of(slot)?)
    }

    fn add<S: Copy + Into<Slot>>(
        &mut self,
        family: fn(&mut Families) -> &mut Vec<usize>,
        handle: fn(u32) -> S,
        kind: SlotKind,
        site: SlotSite<'_>,
    ) -> S {
        let family = family(&mut self.families);
        let slot = handle(family.len() as u32);
        family.push(self.slots.len());
        let place = SlotSite::new(site.code_offset).line(site.line).column(site.column);
        self.slots.push(Described { slot: slot.into(), kind, site: place, key: site.key.into() });
        slot
    }
}
