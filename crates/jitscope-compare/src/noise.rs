//! Whether two sets of timings differ by more than chance.
//!
//! Counting ticks is one source of noise: a count of n is uncertain by √n. The machine and the JIT
//! are another, and a single run cannot show how great. So the spread starts at an assumed figure,
//! and each further run moves it towards the one that was seen.

use crate::summary::{Summary, mean};

/// The assumed spread between runs, as a share of the time.
pub(crate) const WHOLE_RUN_SPREAD: f64 = 0.06;
pub(crate) const FUNCTION_SPREAD: f64 = 0.09;
/// For one moment of a run, and for what threads do whenever they get the CPU.
pub(crate) const ERRATIC_SPREAD: f64 = 0.12;
/// The assumption counts for as much as this many runs.
const ASSUMED_RUNS: f64 = 3.0;
/// In standard errors. Hundreds of functions are compared, so 2 would give false alarms each time.
const SIGNIFICANT: f64 = 4.0;

/// Milliseconds in each run, and those that one tick stands for.
type Timings<'a> = (&'a [f64], f64);

/// Mean milliseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub before: f64,
    pub after: f64,
    /// The greatest difference that chance explains.
    pub margin: f64,
}

impl Change {
    /// Takes the milliseconds in each run of each side.
    pub fn between(
        [before, after]: [&Summary; 2],
        [earlier, later]: [&[f64]; 2],
        spread: f64,
    ) -> Self {
        let margin = margin((earlier, before.interval_ms), (later, after.interval_ms), spread);
        Self { before: mean(earlier), after: mean(later), margin }
    }

    pub fn difference(self) -> f64 {
        self.after - self.before
    }

    pub fn is_real(self) -> bool {
        self.difference().abs() > self.margin
    }

    pub fn is_real_growth(self) -> bool {
        self.difference() > self.margin
    }
}

/// The greatest difference between the means that chance explains.
fn margin(before: Timings<'_>, after: Timings<'_>, assumed_spread: f64) -> f64 {
    SIGNIFICANT
        * (variance_of_mean(before, assumed_spread) + variance_of_mean(after, assumed_spread))
            .sqrt()
}

fn variance_of_mean((runs, interval): Timings<'_>, assumed_spread: f64) -> f64 {
    let (count, mean) = (runs.len().max(1) as f64, mean(runs));
    // A function with no tick may still have run for a tick or two.
    let counting = (mean + 2.0 * interval / count) * interval;
    let assumed = counting + (assumed_spread * mean).powi(2);
    let squares: f64 = runs.iter().map(|ms| (ms - mean).powi(2)).sum();
    counting.max((ASSUMED_RUNS * assumed + squares) / (ASSUMED_RUNS + count - 1.0)) / count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differs(before: &[f64], after: &[f64]) -> bool {
        (mean(after) - mean(before)).abs() > margin((before, 1.0), (after, 1.0), FUNCTION_SPREAD)
    }

    #[test]
    fn more_runs_show_a_smaller_change_unless_they_scatter() {
        assert!(differs(&[500.0], &[1000.0]));
        assert!(!differs(&[3.0], &[12.0]));
        assert!(!differs(&[500.0], &[650.0]));
        assert!(differs(
            &[500.0, 510.0, 490.0, 505.0, 495.0],
            &[650.0, 640.0, 660.0, 655.0, 645.0]
        ));
        assert!(!differs(
            &[500.0, 700.0, 300.0, 650.0, 350.0],
            &[650.0, 640.0, 660.0, 655.0, 645.0]
        ));
    }
}
