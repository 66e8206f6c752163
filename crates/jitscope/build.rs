//! Names the platforms that have a sampler, as `jitscope-sampler` lists them.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_sampler)");
    let [system, cpu] = ["OS", "ARCH"]
        .map(|it| std::env::var(format!("CARGO_CFG_TARGET_{it}")).unwrap_or_default());
    if let ("linux" | "macos", "x86_64" | "aarch64") | ("windows", "x86_64") = (&*system, &*cpu) {
        println!("cargo::rustc-cfg=has_sampler");
    }
}
