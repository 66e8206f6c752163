//! Builds the Node addon, for the binary to carry inside it. Stable Cargo cannot depend on a
//! shared library as a file, so this runs Cargo again with a target folder of its own.
//!
//! `JITSCOPE_ADDON` names an addon that has been built already. `JITSCOPE_GLIBC_ADDON` names a second
//! one, with which a binary for musl also serves a Node that uses glibc.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    // `cargo clippy` has build folders of its own, and nothing that it builds is run.
    let is_linting = env::var_os("CLIPPY_ARGS").is_some();
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    let own =
        given("JITSCOPE_ADDON").or_else(|| (!is_linting).then(|| build(&out.join("addon")))?);
    for (name, addon) in [("jitscope", own), ("jitscope-glibc", given("JITSCOPE_GLIBC_ADDON"))] {
        let content = addon.map_or(Ok(Vec::new()), fs::read).expect("the addon was built");
        fs::write(out.join(name).with_extension("node"), content).expect("OUT_DIR can be written");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}

fn given(variable: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={variable}");
    let file = PathBuf::from(env::var_os(variable)?);
    println!("cargo::rerun-if-changed={}", file.display());
    Some(file)
}

/// `None` for a platform that has no addon.
fn build(folder: &Path) -> Option<PathBuf> {
    for part in ["", "-core", "-native", "-node", "-os", "-sampler"] {
        println!("cargo::rerun-if-changed=../jitscope{part}/src");
        println!("cargo::rerun-if-changed=../jitscope{part}/Cargo.toml");
    }
    let file = match (&*variable("CARGO_CFG_TARGET_OS"), &*variable("CARGO_CFG_TARGET_ARCH")) {
        ("linux", "x86_64" | "aarch64") => "libjitscope_node.so",
        ("macos", "x86_64" | "aarch64") => "libjitscope_node.dylib",
        ("windows", "x86_64") => "jitscope_node.dll",
        _ => return None,
    };
    let (mut command, target) = (Command::new(variable("CARGO")), variable("TARGET"));
    command.args(["build", "--release", "--manifest-path", "../jitscope-node/Cargo.toml"]);
    command.args(["--target", &target, "--target-dir"]).arg(folder);
    command.env("CARGO_PROFILE_RELEASE_STRIP", "symbols");
    // The outer build may be instrumented, and holds the lock on its own folders.
    for variable in ["RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS"] {
        command.env_remove(variable);
    }
    if target.ends_with("-musl") {
        // A static C library cannot be loaded into a program.
        command.env("RUSTFLAGS", "-Ctarget-feature=-crt-static");
    }
    command.env("CARGO_BUILD_BUILD_DIR", folder);
    assert!(command.status().expect("Cargo runs").success(), "the Node addon did not build");
    Some(folder.join(target).join("release").join(file))
}
