//! What a trace span costs in jitscope and in its peers.
//!
//! ```sh
//! cargo run --release --manifest-path benchmarks/trace-peers/Cargo.toml
//! ```
//!
//! Every figure is CPU time for one span with a fixed name, and the median of several rounds. The
//! last two columns are for a span with one integer argument. Each library runs in a process of its
//! own, in turn. A round fails unless its file holds every span.

mod measure;
mod peers;

use std::env;
use std::process::Command;

use measure::{COLUMNS, Costs, measure};
use peers::{Fastrace, Jitscope, PerfettoSdk, TracingChrome};

const ROUNDS: usize = 5;

type Contender = (&'static str, fn() -> Costs);

const CONTENDERS: [Contender; 4] = [
    ("jitscope", measure::<Jitscope>),
    ("fastrace", measure::<Fastrace>),
    ("perfetto-sdk", measure::<PerfettoSdk>),
    ("tracing-chrome", measure::<TracingChrome>),
];

fn main() {
    match env::args().nth(1) {
        None => compare(),
        Some(wanted) => {
            let (_, run) = CONTENDERS.iter().find(|it| it.0 == wanted).expect("a library's name");
            println!("{}", run().map(|cost| cost.to_string()).join(" "));
        }
    }
}

fn compare() {
    // The machine's own costs are taken in every round, since its speed drifts.
    let rounds = [(); ROUNDS].map(|()| {
        let machine =
            [measure::empty_loop(), measure::two_clock_reads(1), measure::two_clock_reads(2)];
        (machine, CONTENDERS.map(|(name, _)| run_in_child(name)))
    });
    let [empty_loop, clock_reads, clock_reads_in_two] =
        std::array::from_fn(|figure| median(rounds.map(|round| round.0[figure])));
    let medians: [Costs; CONTENDERS.len()] = std::array::from_fn(|contender| {
        std::array::from_fn(|column| median(rounds.map(|round| round.1[contender][column])))
    });

    println!("{:16}{}", "CPU ns a span", COLUMNS.map(|title| format!("{title:>18}")).concat());
    for ((name, _), costs) in CONTENDERS.iter().zip(medians) {
        println!("{name:16}{}", costs.map(|cost| format!("{cost:18.2}")).concat());
    }
    println!("\nthe loop alone, which every figure includes: {empty_loop:.2} ns");
    println!("two reads of the time-stamp counter: {clock_reads:.2} ns\n");

    let [[off, on, total, two_threads, ..], fastrace, perfetto, tracing] = medians;
    for (what, figure, target) in [
        ("off, in ns", off, "at most 1"),
        ("on / two clock reads", on / clock_reads, "at most 2"),
        ("with the file / perfetto-sdk", total / perfetto[2], "at most 0.125"),
        ("with the file / fastrace", total / fastrace[2], "at most 0.333"),
        ("with the file / tracing-chrome", total / tracing[2], "none"),
        ("two threads / one thread", two_threads / on, "about 1"),
        ("the same for bare clock reads", clock_reads_in_two / clock_reads, "none"),
    ] {
        println!("{what:32}{figure:8.3}   target: {target}");
    }
}

fn run_in_child(name: &str) -> Costs {
    let output = Command::new(env::current_exe().unwrap()).arg(name).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let costs: Vec<f64> = text.split_whitespace().map(|cost| cost.parse().unwrap()).collect();
    costs.try_into().unwrap()
}

fn median(mut values: [f64; ROUNDS]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[ROUNDS / 2]
}
