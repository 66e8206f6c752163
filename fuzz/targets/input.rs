//! A log, trace, profile, baseline or recording, through the whole of one command.
#![no_main]

mod case;
mod extremes;

use std::sync::LazyLock;

use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    case::lay_out(bytes, FOLDER.path());
    let command = case::COMMANDS[bytes.len() % case::COMMANDS.len()];
    jitscope_cli::main(["jitscope"].into_iter().chain(command.split(' ')).map(Into::into));
});

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if random.bool() {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size);
    }
    let mutated = extremes::mutate(&bytes[..size], &mut random);
    let size = mutated.len().min(max_size);
    bytes[..size].copy_from_slice(&mutated[..size]);
    size
});
