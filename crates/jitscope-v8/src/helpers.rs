//! What Node's other threads do, by the names of their frames.

use jitscope_analysis::{HelperKind, HelperWork};

const CRYPTO: &str = "crypto";

/// Each task of libuv's pool, with parts of its frames' names and of its jobs' names.
/// The first that fits any frame wins.
const TASKS: &[(&str, &[&str], &[&str])] = &[
    ("pbkdf2", &["PBKDF2", "pbkdf2"], &["PBKDF2"]),
    ("scrypt", &["Scrypt", "scrypt"], &["Scrypt"]),
    ("argon2", &["Argon2", "argon2"], &["Argon2"]),
    (
        "making keys",
        &["KeyGenJob", "KeyPairGen", "RandomPrime"],
        &["KeyPairGen", "KeyGen", "RandomPrime"],
    ),
    ("signing and verifying", &["SignTraits"], &["Sign"]),
    ("random bytes", &["RandomBytes"], &["RandomBytes"]),
    (CRYPTO, &["node::crypto::", "ncrypto::", "libcrypto", "_block_data_order"], &["Job"]),
    ("brotli", &["Brotli", "libbrotli"], &["Brotli"]),
    ("zstd", &["Zstd", "ZSTD_", "libzstd"], &["Zstd"]),
    ("zlib", &["ZlibContext", "deflate", "inflate", "longest_match", "libz.so"], &["Zlib"]),
    ("DNS lookups", &["getaddrinfo", "getnameinfo"], &[]),
    ("file system", &["uv__fs_"], &[]),
    ("an addon's work", &["uvimpl::Work", "AsyncWorker"], &[]),
];
const COMPILING: &[&str] = &[
    "compiler::",
    "maglev::",
    "baseline::",
    "wasm::",
    "OptimizingCompile",
    "CompilationJob",
    "BackgroundCompile",
];
const COLLECTING: &[&str] = &[
    "Scaveng",
    "Marking",
    "MarkCompact",
    "MinorMark",
    "Sweep",
    "Evacuat",
    "PointersUpdating",
    "Unmapper",
    "MemoryPool",
    "heap::",
    "cppgc::",
];
const IN_THE_POOL: &[&str] = &["uv__queue_work", "ThreadPoolWork", "uv__work"];
const IN_V8S_THREADS: &[&str] = &["PlatformWorkerThread", "DefaultJobWorker", "v8::internal::"];

pub(crate) fn work_of(thread_name: &str, frames: &[&str]) -> Option<HelperWork> {
    let has =
        |parts: &[&str]| frames.iter().any(|frame| parts.iter().any(|part| frame.contains(part)));
    let of_kind = |kind| Some(HelperWork { kind, task: None });
    // A compiler also uses the heap, but no collector compiles.
    if has(COMPILING) {
        of_kind(HelperKind::Compiler)
    } else if has(COLLECTING) {
        of_kind(HelperKind::Collector)
    } else if has(IN_V8S_THREADS) {
        None
    } else if let Some((task, ..)) = TASKS.iter().find(|(_, parts, _)| has(parts)) {
        Some(HelperWork { kind: HelperKind::Pool, task: Some(task) })
    } else {
        of_kind(HelperKind::Pool).filter(|_| thread_name == "libuv-worker" || has(IN_THE_POOL))
    }
}

pub(crate) fn is_job_of(task: &str, job: &str) -> bool {
    let jobs = TASKS.iter().filter(|(name, ..)| *name == task).flat_map(|(.., jobs)| *jobs);
    // Random bytes are asked for often and cost little, so they would be blamed for the work of others.
    jobs.into_iter().any(|part| job.contains(part))
        && !(task == CRYPTO && job.starts_with("RandomBytes"))
}
