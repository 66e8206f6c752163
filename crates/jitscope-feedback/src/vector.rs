use std::sync::Arc;

use jitscope_core::Dispatcher;
use jitscope_core::event::{CodeAddr, IcState};

use super::*;
use crate::type_profile::TypeSlot;

/// One entry for each slot of a [`FeedbackMetadata`].
///
/// A method that updates a slot returns its new state, or [`IcState::NoFeedback`] if the vector has
/// no such slot.
pub struct FeedbackVector<V: Vm> {
    pub(super) properties: Box<[InlineCache<V::Shape, V::Handler>]>,
    pub(super) keyed: Box<[KeyedCache<V::Shape, V::Handler>]>,
    pub(super) globals: Box<[Option<V::Handler>]>,
    pub(super) calls: Box<[CallFeedback<V::Value>]>,
    pub(super) operations: Box<[Operands]>,
    pub(super) storage: Box<[Stored<V::Value>]>,
    pub(super) type_profiles: Box<[TypeSlot]>,
    pub(super) reporter: Option<Reporter>,
    metadata: Arc<FeedbackMetadata>,
}

/// Where a vector reports its misses, and the code that they happen in.
pub(super) struct Reporter {
    pub dispatcher: Arc<Dispatcher>,
    pub code: CodeAddr,
}

impl<V: Vm> FeedbackVector<V> {
    /// A vector whose slots are all uninitialised.
    pub fn new(metadata: Arc<FeedbackMetadata>) -> Self {
        fn each<T>(family: &[usize], new: fn() -> T) -> Box<[T]> {
            family.iter().map(|_| new()).collect()
        }
        let families = &metadata.families;
        Self {
            properties: each(&families.properties, InlineCache::new),
            keyed: each(&families.keyed, KeyedCache::new),
            globals: each(&families.globals, || None),
            calls: each(&families.calls, CallFeedback::new),
            operations: each(&families.operations, Operands::default),
            storage: each(&families.storage, Stored::default),
            type_profiles: each(&families.type_profiles, TypeSlot::new),
            reporter: None,
            metadata,
        }
    }

    /// What it was made from.
    pub fn metadata(&self) -> &Arc<FeedbackMetadata> {
        &self.metadata
    }

    /// What a slot holds, as the type that suits its kind.
    #[inline]
    pub fn get<S: TypedSlot>(&self, slot: S) -> Option<&S::Feedback<V>> {
        slot.of(self)
    }

    /// The state of a slot of any kind.
    pub fn state(&self, slot: impl Into<Slot>) -> IcState {
        let state = match slot.into() {
            Slot::Call(slot) => self.get(slot).map(CallFeedback::state),
            Slot::Property(slot) => self.get(slot).map(InlineCache::state),
            Slot::Keyed(slot) => self.get(slot).map(|cache| cache.shapes().state()),
            Slot::Global(slot) => self.get(slot).map(|handler| {
                if handler.is_some() { IcState::Monomorphic } else { IcState::Uninitialized }
            }),
            Slot::Operation(slot) => self.get(slot).map(|operands| operands.state()),
            Slot::Storage(slot) => self.get(slot).map(Stored::state),
            Slot::TypeProfile(slot) => self.get(slot).map(TypeSlot::state),
        };
        state.unwrap_or(IcState::NoFeedback)
    }

    /// The handler for a named access to `shape`. `None` is a miss.
    #[inline]
    pub fn lookup<Q: ?Sized>(&self, slot: PropertySlot, shape: &Q) -> Option<&V::Handler>
    where
        V::Shape: PartialEq<Q>,
    {
        self.get(slot)?.lookup(shape)
    }

    /// Reports a miss, and lists `handler` for `shape` in place of any that it had.
    ///
    /// A megamorphic cache lists nothing, so every lookup fails. Call this only when the VM's own
    /// shared cache has failed too, or there will be an event for each access.
    #[cold]
    pub fn update(&mut self, slot: PropertySlot, shape: V::Shape, handler: V::Handler) -> IcState {
        let id = shape.id();
        let cache = self.properties.get_mut(slot.0 as usize);
        let before = cache.map(|cache| cache.update(shape, handler));
        self.missed(slot.into(), before, Some(id), None)
    }

    /// The handler for a keyed access to `shape`. `None` is a miss.
    #[inline]
    pub fn lookup_keyed<Q: ?Sized>(
        &self,
        slot: KeyedSlot,
        key: Key,
        shape: &Q,
    ) -> Option<&V::Handler>
    where
        V::Shape: PartialEq<Q>,
    {
        self.get(slot)?.lookup(key, shape)
    }

    /// Like [`update`](Self::update). `key_text` is what the event calls the key.
    #[cold]
    pub fn update_keyed(
        &mut self,
        slot: KeyedSlot,
        key: Key,
        key_text: &str,
        shape: V::Shape,
        handler: V::Handler,
    ) -> IcState {
        let id = shape.id();
        let cache = self.keyed.get_mut(slot.0 as usize);
        let before = cache.map(|cache| cache.update(key, shape, handler));
        self.missed(slot.into(), before, Some(id), Some(key_text))
    }

    /// The handler for a load of a global. `None` is a miss.
    #[inline]
    pub fn lookup_global(&self, slot: GlobalSlot) -> Option<&V::Handler> {
        self.get(slot)?.as_ref()
    }

    /// Reports a miss, and sets the handler for a load of a global.
    #[cold]
    pub fn update_global(&mut self, slot: GlobalSlot, handler: V::Handler) -> IcState {
        let old = self.globals.get_mut(slot.0 as usize).map(|known| known.replace(handler));
        let before =
            old.map(|old| old.map_or(IcState::Uninitialized, |_| IcState::RecomputeHandler));
        self.missed(slot.into(), before, None, None)
    }

    /// Counts a call to `target`. A target that changes the state is reported as a miss.
    #[inline]
    pub fn record_call(&mut self, slot: CallSlot, target: &V::Value)
    where
        V::Value: Clone,
    {
        if let Some(call) = self.calls.get_mut(slot.0 as usize)
            && !call.count_call(target)
        {
            let before = call.state();
            call.add_target(target.clone());
            self.missed(slot.into(), Some(before), None, None);
        }
    }

    /// Adds to the kinds that an operator has seen. A new kind is reported as a miss.
    #[inline]
    pub fn record_operands(&mut self, slot: OperationSlot, operands: Operands) {
        if let Some(seen) = self.operations.get_mut(slot.0 as usize)
            && !seen.contains(operands)
        {
            let before = seen.state();
            *seen |= operands;
            self.missed(slot.into(), Some(before), None, None);
        }
    }

    /// Fills a closure, literal or general slot.
    pub fn store(&mut self, slot: StorageSlot, value: Stored<V::Value>) -> IcState {
        if let Some(stored) = self.storage.get_mut(slot.0 as usize) {
            *stored = value;
        }
        self.state(slot)
    }

    /// Makes a type-profile slot collect into `types`, which comes from a
    /// [`TypeCollector`](crate::type_profile::TypeCollector). Until then it collects for itself.
    pub fn collect_into(&mut self, slot: TypeProfileSlot, types: TypeSlot) {
        if let Some(own) = self.type_profiles.get_mut(slot.0 as usize) {
            *own = types;
        }
    }

    /// Counts one value of the type that `describe` returns. See [`TypeSlot::record`].
    #[inline]
    pub fn record_type<'a, T>(&self, slot: TypeProfileSlot, describe: impl FnOnce() -> T)
    where
        T: Into<crate::type_profile::Type<'a>>,
    {
        if let Some(types) = self.get(slot) {
            types.record(describe);
        }
    }

    /// Drops each listed shape for which `keep` is false, which lowers the cache's state. A
    /// collector that moves shapes can also correct them here.
    pub fn retain_shapes(&mut self, mut keep: impl FnMut(&mut V::Shape, &mut V::Handler) -> bool) {
        let keyed = self.keyed.iter_mut().map(|cache| &mut cache.shapes);
        self.properties.iter_mut().chain(keyed).for_each(|cache| cache.retain(&mut keep));
    }

    /// Like [`retain_shapes`](Self::retain_shapes), for the handlers of globals.
    pub fn retain_globals(&mut self, mut keep: impl FnMut(&mut V::Handler) -> bool) {
        self.globals.iter_mut().for_each(|known| drop(known.take_if(|handler| !keep(handler))));
    }

    /// Like [`retain_shapes`](Self::retain_shapes), for the targets of calls.
    pub fn retain_call_targets(&mut self, mut keep: impl FnMut(&mut V::Value) -> bool) {
        self.calls.iter_mut().for_each(|call| call.retain(&mut keep));
    }

    /// The values in closure, literal and general slots, for a collector to trace or move.
    pub fn stored_values_mut(&mut self) -> impl Iterator<Item = &mut V::Value> {
        self.storage.iter_mut().filter_map(|stored| match stored {
            Stored::Nothing => None,
            Stored::Value(value) | Stored::AllocationSite(value) => Some(value),
        })
    }

    /// Resets the inline caches. It keeps binary-operation, compare, closure and type-profile
    /// slots, and allocation sites.
    pub fn clear(&mut self) {
        self.properties.fill_with(InlineCache::new);
        self.keyed.fill_with(KeyedCache::new);
        self.globals.fill_with(|| None);
        self.calls.fill_with(CallFeedback::new);
        for (index, operands) in (0..).zip(&mut self.operations) {
            let kind = self.metadata.kind(OperationSlot(index));
            if kind == Some(SlotKind::Operation(Operation::ToBoolean)) {
                *operands = Operands::NONE;
            }
        }
        for (index, stored) in (0..).zip(&mut self.storage) {
            let kind = self.metadata.kind(StorageSlot(index));
            let is_closure = kind == Some(SlotKind::Storage(Storage::CreateClosure));
            if !is_closure && matches!(stored, Stored::Value(_)) {
                *stored = Stored::Nothing;
            }
        }
    }
}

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

macro_rules! typed_slots {
    ($($handle:ident in $array:ident: $feedback:ty;)*) => {$(
        impl sealed::Sealed for $handle {}

        impl TypedSlot for $handle {
            type Feedback<V: Vm> = $feedback;

            #[inline]
            fn of<V: Vm>(self, vector: &FeedbackVector<V>) -> Option<&$feedback> {
                vector.$array.get(self.0 as usize)
            }
        }
    )*};
}

typed_slots! {
    CallSlot in calls: CallFeedback<V::Value>;
    PropertySlot in properties: InlineCache<V::Shape, V::Handler>;
    KeyedSlot in keyed: KeyedCache<V::Shape, V::Handler>;
    GlobalSlot in globals: Option<V::Handler>;
    OperationSlot in operations: Operands;
    StorageSlot in storage: Stored<V::Value>;
    TypeProfileSlot in type_profiles: TypeSlot;
}
