//! How fast real sources are rewritten, beside the time that parsing alone takes.

use std::hint::black_box;
use std::time::Instant;

use jitscope_instrument::{Dialect, Goal, instrument, with_program};

const FILES: [&str; 5] = [
    "typescript/lib/typescript.js",
    "acorn/dist/acorn.mjs",
    "rxjs/dist/bundles/rxjs.umd.min.js",
    "eslint/lib/linter/linter.js",
    "rxjs/src/internal/Observable.ts",
];
const ROUNDS: usize = 20;

fn best_seconds<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..ROUNDS).map(once).fold(f64::MAX, f64::min)
}

fn main() {
    for file in FILES {
        let source = std::fs::read_to_string(test_support::npm_file(file)).unwrap();
        let dialect = Dialect::of_file(file, Goal::Either);
        let parsing = best_seconds(|| with_program(&source, dialect, |_| ()).unwrap());
        let rewriting = best_seconds(|| instrument(&source, dialect, "$j0123456789ab").unwrap());
        let megabytes = source.len() as f64 / 1e6;
        let (speed, ratio) = (megabytes / rewriting, rewriting / parsing);
        let functions = instrument(&source, dialect, "p").unwrap().functions.len();
        let (density, each) = (functions as f64 / megabytes, rewriting * 1e6 / functions as f64);
        println!("{file:36} {megabytes:5.2} MB  {speed:4.0} MB/s  {ratio:.1} times a bare parse");
        println!("{:36} {density:.0} functions a MB, {each:.1} µs each", "");
    }
}
