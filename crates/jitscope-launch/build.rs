//! Builds the Node addon, for the binary to carry inside it. Stable Cargo cannot depend on a
//! shared library as a file, so this runs Cargo again with a target folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"));
    let out = PathBuf::from(variable("OUT_DIR"));
    let embedded = out.join("jitscope.node");
    for part in ["", "-core", "-native", "-node", "-sampler"] {
        println!("cargo::rerun-if-changed=../jitscope{part}/src");
        println!("cargo::rerun-if-changed=../jitscope{part}/Cargo.toml");
    }
    let target = variable("TARGET");
    // `cargo clippy` has build folders of its own, and nothing that it builds is run.
    let is_linting = env::var_os("CLIPPY_ARGS").is_some();
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    if !is_linting
        && target.ends_with("-linux-gnu")
        && variable("CARGO_CFG_TARGET_POINTER_WIDTH") == "64"
    {
        let built = build(&variable("CARGO"), &target, &out.join("addon"));
        fs::copy(built, embedded).expect("the addon was built");
    } else {
        fs::write(embedded, "").expect("OUT_DIR can be written");
    }
}

fn build(cargo: &str, target: &str, folder: &Path) -> PathBuf {
    let mut command = Command::new(cargo);
    command.args(["build", "--release", "--manifest-path", "../jitscope-node/Cargo.toml"]);
    command.args(["--target", target, "--target-dir"]).arg(folder);
    command.env("CARGO_PROFILE_RELEASE_STRIP", "symbols");
    // The outer build may be instrumented, and holds the lock on its own folders.
    for variable in ["RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS"] {
        command.env_remove(variable);
    }
    command.env("CARGO_BUILD_BUILD_DIR", folder);
    assert!(command.status().expect("Cargo runs").success(), "the Node addon did not build");
    folder.join(target).join("release/libjitscope_node.so")
}
