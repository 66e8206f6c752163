//! What one signal stands for.
//!
//! The timer runs on the wall clock, because CPU-time timers only fire at the scheduler's tick. So
//! a signal can find the thread blocked, or reach it late, after it was kept off the CPU or spent
//! long in one system call. Counting each as a tick would blame whatever gives up the CPU.

use super::system::SystemCall;

/// The times since the last signal, in nanoseconds.
pub(super) struct Elapsed {
    pub wall: u64,
    pub cpu: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    pub ticks: u64,
    pub waited: u64,
}

/// `was_parked`: the signal came from the CPU-time timer that watches over a long wait.
pub(super) fn judge(
    elapsed: &Elapsed,
    interval: u64,
    system_call: Option<SystemCall>,
    was_parked: bool,
) -> Verdict {
    let off_cpu = elapsed.wall.saturating_sub(elapsed.cpu);
    let whole_intervals = |slack: u64| (elapsed.cpu + slack) / interval;
    let (ticks, waited) = match system_call {
        Some(SystemCall::Interrupted) if !was_parked => (0, elapsed.wall),
        _ if was_parked => (whole_intervals(interval / 2), off_cpu),
        _ if elapsed.wall < interval + interval / 2 => (1, 0),
        Some(_) => (whole_intervals(interval / 10), off_cpu),
        None => (whole_intervals(interval / 10), 0),
    };
    Verdict { ticks, waited }
}

#[cfg(test)]
mod tests {
    use super::SystemCall::*;
    use super::*;

    #[test]
    fn a_signal_stands_for_the_time_on_the_cpu() {
        for (case, wall, cpu, system_call, was_parked, ticks, waited) in [
            ("running", 1010, 1000, None, false, 1, 0),
            ("a short burst of work", 1000, 50, None, false, 1, 0),
            ("blocked", 1000, 400, Some(Interrupted), false, 0, 1000),
            ("preempted", 4000, 600, None, false, 0, 0),
            ("a long call", 5100, 5050, Some(Finished), false, 5, 50),
            ("waiting for a disk", 8000, 100, Some(Finished), false, 0, 7900),
            ("awake again", 90_000, 3600, None, true, 4, 86_400),
        ] {
            let verdict = judge(&Elapsed { wall, cpu }, 1000, system_call, was_parked);
            assert_eq!(verdict, Verdict { ticks, waited }, "{case}");
        }
    }
}
