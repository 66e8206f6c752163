use std::rc::Rc;
use std::sync::Arc;

use jitscope::Event;
use jitscope::event::{CodeAddr, IcState};
use jitscope::feedback::*;

use crate::{Heard, Toy};

fn one_load<V: Vm>() -> (FeedbackVector<V>, PropertySlot) {
    let mut metadata = FeedbackMetadata::new();
    let site = SlotSite::new(6).key("x").line(3).column(9);
    let slot = metadata.add_property(PropertyAccess::Load, site);
    (FeedbackVector::new(Arc::new(metadata)), slot)
}

#[test]
fn a_miss_is_reported_with_its_place_key_and_shape() {
    let (heard, dispatcher) = Heard::on_new_dispatcher(|event| match event {
        Event::Ic(ic) => Some(format!(
            "{} {:?} {}:{} {} {:?}",
            ic.kind, ic.pc, ic.line, ic.column, ic.key, ic.shape
        )),
        Event::FeedbackDumped(dump) => Some(dump.text.into()),
        _ => None,
    });
    let (mut vector, slot) = one_load::<Toy>();
    vector.report_to(dispatcher, CodeAddr(0x100));
    vector.update(slot, 0x20, 1);
    vector.dump();
    let dump = "#0 LoadProperty .x: monomorphic [0x20]\n";
    assert_eq!(heard.take(), ["LoadIC 0x106 3:9 x Some(0x20)", dump]);
}

#[test]
fn shapes_in_an_rc_are_not_kept_alive_and_give_up_their_room() {
    struct Counted;
    impl Vm for Counted {
        type Shape = WeakShape<u8>;
        type Handler = u8;
        type Value = ();
    }
    let (mut vector, slot) = one_load::<Counted>();
    let lasting = Rc::new(0);
    vector.update(slot, (&lasting).into(), 7);
    for number in 1..20 {
        let passing = Rc::new(number);
        assert_eq!(vector.update(slot, (&passing).into(), number), IcState::Polymorphic);
        assert_eq!(vector.lookup(slot, &passing), Some(&number));
    }
    vector.retain_shapes(|shape, _| shape.is_alive());
    assert_eq!(vector.state(slot), IcState::Monomorphic);
    assert_eq!((vector.lookup(slot, &lasting), Rc::strong_count(&lasting)), (Some(&7), 1));
}

#[test]
fn a_moving_collector_can_correct_shapes() {
    let (mut vector, slot) = one_load::<Toy>();
    vector.update(slot, 1, 10);
    vector.update(slot, 2, 20);
    vector.retain_shapes(|shape, _| {
        *shape += 100;
        true
    });
    assert_eq!([1, 101, 102].map(|it| vector.lookup(slot, &it)), [None, Some(&10), Some(&20)]);
}

#[test]
fn a_slot_that_the_vector_lacks_does_nothing() {
    let (mut vector, _) = one_load::<Toy>();
    assert_eq!(vector.update(PropertySlot(1), 1, 1), IcState::NoFeedback);
    assert_eq!(vector.lookup(PropertySlot(1), &1), None);
    vector.record_call(CallSlot(0), &1);
    assert_eq!(vector.state(CallSlot(0)), IcState::NoFeedback);
}

#[test]
fn every_family_prints_what_it_holds() {
    let (mut metadata, site) = (FeedbackMetadata::new(), SlotSite::default());
    let call = metadata.add_call(site);
    let keyed = metadata.add_keyed(KeyedAccess::StoreStrict, site);
    metadata.add_global(site.key("print"));
    let sum = metadata.add_operation(Operation::Binary, site);
    let literal = metadata.add_storage(Storage::Literal, site);
    let types = metadata.add_type_profile(site);
    let mut vector = FeedbackVector::<Toy>::new(Arc::new(metadata));
    (0..3).for_each(|_| vector.record_call(call, &1));
    vector.update_keyed(keyed, Key::Element, "0", 16, 0);
    vector.update_keyed(keyed, Key::Element, "1", 24, 0);
    vector.record_operands(sum, Operands::SMALL_INTEGER | Operands::NUMBER | Operands::STRING);
    vector.store(literal, Stored::AllocationSite(1));
    ["nil", "Point", "nil"].into_iter().for_each(|name| vector.record_type(types, || name));
    assert_eq!(
        vector.to_string(),
        "#0 Call: monomorphic [×3]\n\
         #1 StoreKeyedStrict: polymorphic [0x10, 0x18]\n\
         #2 LoadGlobal .print: uninitialized\n\
         #3 BinaryOp: polymorphic [number | string]\n\
         #4 Literal: monomorphic [allocation site]\n\
         #5 TypeProfile: monomorphic [nil ×2 | Point ×1]\n"
    );
}

#[test]
fn a_cache_is_three_words() {
    assert_eq!(size_of::<InlineCache<u32, u32>>(), 3 * size_of::<u64>());
}

#[test]
fn a_collector_drops_dead_globals_and_moves_stored_values() {
    let (mut metadata, site) = (FeedbackMetadata::new(), SlotSite::default());
    let globals = [metadata.add_global(site), metadata.add_global(site)];
    let [literal, _empty] = [(); 2].map(|()| metadata.add_storage(Storage::Literal, site));
    let mut vector = FeedbackVector::<Toy>::new(Arc::new(metadata));
    vector.update_global(globals[0], 1);
    vector.update_global(globals[1], 2);
    vector.store(literal, Stored::Value(5));

    vector.retain_globals(|handler| *handler == 2);
    vector.stored_values_mut().for_each(|value| *value += 1);
    assert_eq!(globals.map(|slot| vector.lookup_global(slot)), [None, Some(&2)]);
    assert_eq!(vector.stored_values_mut().collect::<Vec<_>>(), [&mut 6]);
}
