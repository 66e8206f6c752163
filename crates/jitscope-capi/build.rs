//! Gives the shared library the name that `install` files it under, and says where it would be empty.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let [system, cpu] = ["OS", "ARCH"]
        .map(|it| std::env::var(format!("CARGO_CFG_TARGET_{it}")).unwrap_or_default());
    if let ("linux", "x86_64" | "aarch64") = (&*system, &*cpu) {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libjitscope.so.1");
    } else {
        println!(
            "cargo::warning=this library is empty: it exists only on Linux, for x86-64 and arm64"
        );
    }
}
