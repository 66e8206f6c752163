//! Programs in C and C++, built against the installed library as a user would build them.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod adapters;
mod api;
mod header;
mod jits;
mod old_header;
mod program;
