//! A log, trace, profile, baseline or recording, through the whole of one command.
#![no_main]

mod case;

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
