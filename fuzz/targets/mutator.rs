//! Lets libFuzzer's own changes take turns with those that know the format.

use fastrand::Rng;

pub type Mutation = fn(&[u8], &mut Rng) -> Vec<u8>;

/// The case is the first `size` of the `bytes`. Returns its new size.
pub fn mutate(bytes: &mut [u8], size: usize, max: usize, seed: u32, ours: &[Mutation]) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let Some(mutation) = ours.get(random.usize(..=ours.len())) else {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max);
    };
    let mutated = mutation(&bytes[..size], &mut random);
    let size = mutated.len().min(max);
    bytes[..size].copy_from_slice(&mutated[..size]);
    size
}
