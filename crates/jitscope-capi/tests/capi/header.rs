use std::process::Command;
use std::{env, fs};

use test_support::process::run;

use crate::program::CRATE;

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file(format!("{CRATE}/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let mut generated = Vec::new();
    builder.with_src(format!("{CRATE}/src/lib.rs")).generate().unwrap().write(&mut generated);
    let path = format!("{CRATE}/include/jitscope.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(fs::read(path).unwrap() == generated, "stale; run this test with UPDATE_HEADER=1");
}

/// A field that is added later must not lie where an older caller has left padding.
#[test]
fn no_struct_has_padding() {
    let header = format!("{CRATE}/include/jitscope.h");
    run(Command::new("cc").args(["-fsyntax-only", "-Wpadded", "-Werror", &header]));
}
