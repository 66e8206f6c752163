//! A log, through its reader and the analysis.
#![no_main]

mod analysed;
mod extremes;
mod mutator;
mod records;

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    analysed::analyse(|sink| drop(jitscope_v8log::read(std::io::Cursor::new(log.to_vec()), sink)));
});

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max: usize, seed: u32| {
    mutator::mutate(bytes, size, max, seed, &[records::mutate, records::mutate, extremes::mutate])
});
