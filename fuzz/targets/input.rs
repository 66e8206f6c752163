//! A log, trace, profile, baseline or recording, through the whole of one command.
#![no_main]

mod case;
mod commands;
mod extremes;
mod folder;
mod mutator;
mod records;

use commands::COMMANDS;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    case::lay_out(bytes, folder::working_folder());
    let command = COMMANDS[bytes.len() % COMMANDS.len()];
    jitscope_cli::main(["jitscope"].into_iter().chain(command.split(' ')).map(Into::into));
});

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max: usize, seed: u32| {
    mutator::mutate(bytes, size, max, seed, &[extremes::mutate, extremes::mutate, records::mutate])
});
