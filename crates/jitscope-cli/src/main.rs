//! See what the JIT did to your code.

fn main() -> std::process::ExitCode {
    jitscope_cli::main(std::env::args_os())
}
