//! A vector against a model that is too simple to be wrong: each slot is a list of what it saw.

use std::sync::Arc;

use jitscope::Event;
use jitscope::event::{CodeAddr, IcState};
use jitscope::feedback::*;
use proptest::prelude::*;

use crate::{Heard, Toy};

const KINDS: [SlotKind; 17] = [
    SlotKind::Call,
    SlotKind::Property(PropertyAccess::Load),
    SlotKind::Property(PropertyAccess::StoreSloppy),
    SlotKind::Property(PropertyAccess::StoreStrict),
    SlotKind::Property(PropertyAccess::StoreOwn),
    SlotKind::Keyed(KeyedAccess::Load),
    SlotKind::Keyed(KeyedAccess::StoreSloppy),
    SlotKind::Keyed(KeyedAccess::StoreStrict),
    SlotKind::Keyed(KeyedAccess::StoreInLiteral),
    SlotKind::LoadGlobal,
    SlotKind::Operation(Operation::Binary),
    SlotKind::Operation(Operation::Compare),
    SlotKind::Operation(Operation::ToBoolean),
    SlotKind::Storage(Storage::CreateClosure),
    SlotKind::Storage(Storage::Literal),
    SlotKind::Storage(Storage::General),
    SlotKind::TypeProfile,
];
const THINGS: u8 = 7;

/// `thing` is the shape, call target, kind of operand or stored value.
#[derive(Clone, Copy, Debug)]
enum Step {
    See { slot: usize, thing: u8, handler: u8, odd: bool },
    Dies(u8),
    Clear,
}

#[derive(Clone, Default)]
struct Model {
    seen: Vec<(u8, u8)>,
    /// The key was a name, or the stored value an allocation site.
    odd: bool,
    overflowed: bool,
}

impl Model {
    fn state(&self) -> IcState {
        match self.seen.len() {
            _ if self.overflowed => IcState::Megamorphic,
            0 => IcState::Uninitialized,
            1 => IcState::Monomorphic,
            _ => IcState::Polymorphic,
        }
    }

    /// Returns the old state that an event should give, if there should be one.
    fn see(&mut self, kind: SlotKind, thing: u8, handler: u8, odd: bool) -> Option<IcState> {
        use SlotKind::*;
        let before = self.state();
        let thing = if matches!(kind, LoadGlobal | Storage(_) | TypeProfile) { 0 } else { thing };
        let other_key = matches!(kind, Keyed(_)) && !self.seen.is_empty() && self.odd != odd;
        let known = self.seen.iter().position(|entry| entry.0 == thing).filter(|_| !other_key);
        match known {
            Some(index) => self.seen[index].1 = handler,
            None => self.seen.push((thing, handler)),
        }
        self.odd = odd;
        self.overflowed |= other_key || self.seen.len() > if kind == Call { 1 } else { 4 };
        if self.overflowed && !matches!(kind, Operation(_)) {
            self.seen.clear();
        }
        match kind {
            Storage(_) | TypeProfile => None,
            Call if before == IcState::Megamorphic => None,
            Call | Operation(_) => known.is_none().then_some(before),
            _ => Some(known.map_or(before, |_| IcState::RecomputeHandler)),
        }
    }

    fn survives_clearing(&self, kind: SlotKind) -> bool {
        ["BinaryOp", "CompareOp", "CreateClosure", "TypeProfile"].contains(&kind.as_str())
            || (matches!(kind, SlotKind::Storage(_)) && self.odd)
    }

    fn handler(&self, thing: u8) -> Option<&u8> {
        self.seen.iter().find(|entry| entry.0 == thing).map(|entry| &entry.1)
    }
}

fn add(metadata: &mut FeedbackMetadata, kind: SlotKind, site: SlotSite<'_>) -> Slot {
    match kind {
        SlotKind::Call => metadata.add_call(site).into(),
        SlotKind::Property(access) => metadata.add_property(access, site).into(),
        SlotKind::Keyed(access) => metadata.add_keyed(access, site).into(),
        SlotKind::LoadGlobal => metadata.add_global(site).into(),
        SlotKind::Operation(operation) => metadata.add_operation(operation, site).into(),
        SlotKind::Storage(storage) => metadata.add_storage(storage, site).into(),
        _ => metadata.add_type_profile(site).into(),
    }
}

fn key(odd: bool) -> Key {
    if odd { Key::Name(9) } else { Key::Element }
}

fn see(vector: &mut FeedbackVector<Toy>, slot: Slot, thing: u8, handler: u8, odd: bool) {
    match slot {
        Slot::Call(slot) => vector.record_call(slot, &thing),
        Slot::Property(slot) => _ = vector.update(slot, thing.into(), handler),
        Slot::Keyed(slot) => _ = vector.update_keyed(slot, key(odd), "k", thing.into(), handler),
        Slot::Global(slot) => _ = vector.update_global(slot, handler),
        Slot::Operation(slot) => vector.record_operands(slot, Operands::custom(1 << thing)),
        Slot::Storage(slot) if odd => _ = vector.store(slot, Stored::AllocationSite(handler)),
        Slot::Storage(slot) => _ = vector.store(slot, Stored::Value(handler)),
        Slot::TypeProfile(slot) => vector.record_type(slot, || "number"),
        _ => unreachable!(),
    }
}

fn assert_agrees(vector: &FeedbackVector<Toy>, slot: Slot, model: &Model) {
    assert_eq!(vector.state(slot), model.state());
    for thing in 0..THINGS {
        let (shape, handler) = (&u32::from(thing), model.handler(thing));
        match slot {
            Slot::Call(slot) => {
                assert_eq!(vector.get(slot).unwrap().target() == Some(&thing), handler.is_some());
            }
            Slot::Property(slot) => assert_eq!(vector.lookup(slot, shape), handler),
            Slot::Keyed(slot) => {
                assert_eq!(vector.lookup_keyed(slot, key(model.odd), shape), handler);
                assert_eq!(vector.lookup_keyed(slot, key(!model.odd), shape), None);
            }
            Slot::Global(slot) => assert_eq!(vector.lookup_global(slot), model.handler(0)),
            Slot::Operation(slot) => {
                let has_kind = vector.get(slot).unwrap().contains(Operands::custom(1 << thing));
                assert_eq!(has_kind, handler.is_some());
            }
            Slot::Storage(slot) => assert_eq!(vector.get(slot).unwrap().value(), model.handler(0)),
            _ => {}
        }
    }
}

fn step() -> impl Strategy<Value = Step> {
    let see = (0..60_usize, 0..THINGS, any::<u8>(), prop::bool::weighted(0.15))
        .prop_map(|(slot, thing, handler, odd)| Step::See { slot, thing, handler, odd });
    prop_oneof![20 => see, 3 => (0..THINGS).prop_map(Step::Dies), 1 => Just(Step::Clear)]
}

proptest! {
    #[test]
    fn a_vector_and_its_events_agree_with_the_model(
        kinds in prop::collection::vec(prop::sample::select(&KINDS[..]), 1..6),
        steps in prop::collection::vec(step(), 0..120),
    ) {
        let mut metadata = FeedbackMetadata::new();
        let slots: Vec<_> =
            (0..).zip(&kinds).map(|(at, &kind)| add(&mut metadata, kind, SlotSite::new(at))).collect();
        assert!(metadata.iter().eq(slots.iter().copied().zip(kinds.iter().copied())));
        assert_eq!(metadata.has_type_profile_slot(), kinds.contains(&SlotKind::TypeProfile));

        let (heard, dispatcher) = Heard::on_new_dispatcher(|event| match event {
            Event::Ic(miss) => Some((miss.pc.0 - 0x1000, miss.old_state, miss.new_state)),
            _ => None,
        });
        let mut vector = FeedbackVector::<Toy>::new(Arc::new(metadata));
        vector.report_to(dispatcher, CodeAddr(0x1000));
        let mut models = vec![Model::default(); slots.len()];

        for step in steps {
            let mut expected = None;
            match step {
                Step::See { slot, thing, handler, odd } => {
                    let index = slot % slots.len();
                    see(&mut vector, slots[index], thing, handler, odd);
                    let before = models[index].see(kinds[index], thing, handler, odd);
                    expected = before.map(|before| (index as u64, before, models[index].state()));
                }
                Step::Dies(thing) => {
                    vector.retain_shapes(|shape, _| *shape != u32::from(thing));
                    vector.retain_call_targets(|target| *target != thing);
                    for (model, kind) in models.iter_mut().zip(&kinds) {
                        if matches!(kind, SlotKind::Call | SlotKind::Property(_) | SlotKind::Keyed(_)) {
                            model.seen.retain(|entry| entry.0 != thing);
                        }
                    }
                }
                Step::Clear => {
                    vector.clear();
                    for (model, &kind) in models.iter_mut().zip(&kinds) {
                        if !model.survives_clearing(kind) {
                            *model = Model::default();
                        }
                    }
                }
            }
            assert_eq!(heard.take(), Vec::from_iter(expected));
            slots.iter().zip(&models).for_each(|(&slot, model)| assert_agrees(&vector, slot, model));
        }
    }
}
