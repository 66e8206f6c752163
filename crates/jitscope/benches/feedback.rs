//! What a monomorphic hit costs an interpreter, beside a cache written by hand.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jitscope::feedback::{
    FeedbackMetadata, FeedbackVector, PropertyAccess, PropertySlot, SlotSite, Vm,
};

const SITES: u32 = 64;
const PASSES: u32 = 2_000;
/// Many short rounds, so that the best of each is one that nothing interrupted.
const ROUNDS: u32 = 2_000;

struct Toy;

impl Vm for Toy {
    type Shape = u32;
    type Handler = u32;
    type Value = ();
}

struct Object {
    shape: u32,
    fields: [u64; 4],
}

#[derive(Clone, Copy)]
struct HandWritten {
    shape: u32,
    field: u32,
}

/// Runs a load instruction for each site in `code`.
#[inline(always)]
fn interpret(code: &[(u32, Object)], lookup: impl Fn(u32, u32) -> Option<u32>) -> u64 {
    let mut sum = 0;
    for _ in 0..PASSES {
        for (site, object) in black_box(code) {
            sum += match lookup(*site, object.shape) {
                Some(field) => object.fields[field as usize % 4],
                None => miss(),
            };
        }
    }
    sum
}

#[cold]
fn miss() -> u64 {
    panic!("every lookup should hit")
}

#[inline(never)]
fn by_hand(code: &[(u32, Object)], caches: &[HandWritten]) -> u64 {
    interpret(code, |site, shape| {
        let cache = &caches[site as usize];
        (cache.shape == shape).then_some(cache.field)
    })
}

#[inline(never)]
fn by_vector(code: &[(u32, Object)], vector: &FeedbackVector<Toy>) -> u64 {
    interpret(code, |site, shape| vector.lookup(PropertySlot(site), &shape).copied())
}

fn main() {
    let code: Vec<_> =
        (0..SITES).map(|site| (site, Object { shape: site * 3, fields: [1, 2, 3, 4] })).collect();
    let caches: Vec<_> = code
        .iter()
        .map(|(site, object)| HandWritten { shape: object.shape, field: site % 4 })
        .collect();
    let mut metadata = FeedbackMetadata::new();
    let slots: Vec<_> = (0..SITES)
        .map(|site| metadata.add_property(PropertyAccess::Load, SlotSite::new(site)))
        .collect();
    let mut vector = FeedbackVector::new(Arc::new(metadata));
    for (slot, cache) in slots.into_iter().zip(&caches) {
        vector.update(slot, cache.shape, cache.field);
    }
    assert_eq!(by_hand(&code, &caches), by_vector(&code, &vector));

    let runs: [&dyn Fn() -> u64; 2] =
        [&|| by_hand(&code, black_box(&caches)), &|| by_vector(&code, black_box(&vector))];
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (run, best) in runs.iter().zip(&mut best) {
            let start = Instant::now();
            black_box(run());
            *best = start.elapsed().min(*best);
        }
    }
    let [hand, library] = best.map(|time| time.as_secs_f64() * 1e9 / f64::from(SITES * PASSES));
    println!("monomorphic hit, hand-written cache  {hand:.2} ns");
    println!("monomorphic hit, feedback vector     {library:.2} ns  ({:.2}x)", library / hand);
}
