use std::sync::Arc;

use jitscope::event::{Script, ScriptId};
use jitscope::feedback::{FeedbackMetadata, FeedbackVector, SlotSite};
use jitscope::type_profile::*;
use proptest::prelude::*;
use serde_json::json;

use crate::Toy;

const LINEAGES: [&[&str]; 9] = [
    &["Cat", "Pet", "Animal"],
    &["Dog", "Pet", "Animal"],
    &["Pet", "Animal"],
    &["Fox", "Animal"],
    &["Car", "Machine"],
    &["Van", "Machine"],
    &["number"],
    &["string"],
    &["nil"],
];

fn collector_with_a_function() -> (TypeCollector, [TypeSlot; 3]) {
    let collector = TypeCollector::new();
    let script = collector.add_script(Script::new(ScriptId(4), "a.toy", "fn f(x, ...r) {}"));
    script.add_function(FunctionProfile::new("idle")).add_site(Site::new(Role::Return, 0));
    let function = script.add_function(FunctionProfile::new("f").at(1, 1));
    let sites = [(Role::Parameter, 5), (Role::Rest, 11), (Role::Return, 15)];
    (collector, sites.map(|(role, offset)| function.add_site(Site::new(role, offset))))
}

fn one(seen: Type<'_>) -> TypeSet {
    let mut types = TypeSet::new();
    types.add(seen, 1);
    types
}

fn object(names: &[&str]) -> Structure {
    Structure::Properties(names.iter().map(|&name| Field::new(name, one("nil".into()))).collect())
}

proptest! {
    #[test]
    fn a_set_is_bounded_and_accounts_for_every_value(
        limit in 1..10_usize,
        seen in prop::collection::vec((prop::sample::select(&LINEAGES[..]), 1..5_u64), 0..40),
    ) {
        let mut set = TypeSet::with_limit(limit);
        let mut exact: Vec<(&str, u64)> = Vec::new();
        for &(lineage, count) in &seen {
            set.add(Type::new(lineage[0]).bases(&lineage[1..]), count);
            match exact.iter_mut().find(|entry| entry.0 == lineage[0]) {
                Some(entry) => entry.1 += count,
                None => exact.push((lineage[0], count)),
            }
        }
        let members: Vec<_> = set.iter().map(|member| (&*member.name, member.count)).collect();
        assert!(members.len() <= limit);
        assert_eq!(set.total(), seen.iter().map(|entry| entry.1).sum::<u64>());
        assert!(exact.len() > limit || members == exact);
        for (lineage, _) in seen {
            let covers = |member: &&ObservedType| {
                member.name == lineage[0]
                    || member.merged && (member.name == TypeSet::ANY || lineage.contains(&&*member.name))
            };
            assert!(set.iter().any(|member| covers(&member)), "{lineage:?} is not in {set}");
            assert!(members.iter().filter(|member| member.0 == lineage[0]).count() <= 1);
        }
    }
}

#[test]
fn a_full_set_merges_to_the_nearest_base_and_then_to_any() {
    let mut set = TypeSet::with_limit(3);
    let mut add = |index: usize| {
        set.add(Type::new(LINEAGES[index][0]).bases(&LINEAGES[index][1..]), 1);
        set.to_string()
    };
    let states = [3, 0, 6, 1, 0, 7, 8, 4].map(&mut add);
    assert_eq!(states[3], "Fox ×1 | Pet+ ×2 | number ×1");
    assert_eq!(states[5], "Animal+ ×4 | number ×1 | string ×1");
    assert_eq!(states[7], "Animal+ ×4 | number ×1 | (any)+ ×3");
}

#[test]
fn structures_merge_and_stay_bounded() {
    let mut set = TypeSet::new();
    let mut add = |structure: &Structure| {
        set.add(Type::new("Object").structure(structure), 1);
        set.iter().next().unwrap().structure.clone().unwrap()
    };
    add(&object(&["a", "b"]));
    let Structure::Properties(fields) = add(&object(&["c", "a"])) else { panic!() };
    let fields: Vec<_> = fields.iter().map(|field| (&*field.name, field.optional)).collect();
    assert_eq!(fields, [("a", false), ("b", true), ("c", true)]);

    let last = (0..100).map(|number| add(&object(&[&number.to_string()]))).last();
    assert!(matches!(last, Some(Structure::Values(values)) if values.to_string() == "nil ×104"));

    let nested = (0..50).fold(TypeSet::new(), |inner, _| {
        one(Type::new("List").structure(&Structure::Elements(inner)))
    });
    let depth = serde_json::to_string(&nested).unwrap().matches("elements").count();
    assert_eq!(depth, Structure::MAX_DEPTH);
}

#[test]
fn a_collector_follows_the_protocols_rules() {
    let (collector, [parameter, rest, result]) = collector_with_a_function();
    parameter.record(|| -> &str { panic!("a stopped collector asked for a type") });
    assert_eq!(collector.take().unwrap_err().to_string(), "Type profile has not been started.");

    collector.start();
    ["string", "nil", "string"].into_iter().for_each(|name| parameter.record(|| name));
    rest.record(|| "number");
    result.record(|| "Point");
    let entries = json!([
        { "offset": 5, "types": [{ "name": "string" }, { "name": "nil" }] },
        { "offset": 15, "types": [{ "name": "Point" }] },
    ]);
    assert_eq!(
        json!(collector.take().unwrap().to_protocol()),
        json!({ "result": [{ "scriptId": "4", "url": "a.toy", "entries": entries }] })
    );
    assert_eq!(collector.take().unwrap().scripts, []);

    result.record(|| "Point");
    collector.stop();
    collector.start();
    assert_eq!(collector.take().unwrap().scripts, []);

    result.record(|| "Point");
    collector.remove_script(ScriptId(4));
    assert_eq!(collector.take().unwrap().scripts, []);
}

#[test]
fn vectors_on_several_threads_feed_one_collector_and_profiles_merge() {
    let (collector, [parameter, ..]) = collector_with_a_function();
    let mut metadata = FeedbackMetadata::new();
    let slot = metadata.add_type_profile(SlotSite::default());
    let metadata = Arc::new(metadata);
    collector.start();
    let mut profile = TypeProfile::default();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            let mut vector = FeedbackVector::<Toy>::new(metadata.clone());
            vector.collect_into(slot, parameter.clone());
            scope.spawn(move || (0..5000).for_each(|_| vector.record_type(slot, || "nil")));
            profile.merge(collector.take().unwrap());
        }
    });
    profile.merge(collector.take().unwrap());
    let [function] = &profile.scripts[0].functions[..] else { panic!("{profile:?}") };
    assert_eq!(function.sites[0].types.to_string(), "nil ×15000");
    assert_eq!(serde_json::from_value::<TypeProfile>(json!(profile)).unwrap(), profile);
}
