//! See what the JIT did to your code.

/// musl's own allocator would make an analysis much slower.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    jitscope_cli::main(std::env::args_os())
}
