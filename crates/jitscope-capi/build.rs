//! Gives the shared library the name that `install` files it under.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libjitscope.so.1");
}
