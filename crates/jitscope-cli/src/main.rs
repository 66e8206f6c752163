//! See what the JIT did to your code.

/// An analysis is slower with glibc's allocator, and much slower with musl's.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    jitscope_cli::main(std::env::args_os())
}
