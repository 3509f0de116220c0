//! How many threads Whisper should run.
//!
//! ggml's threads spin while they wait for each other, so one more thread than there are free cores makes it several
//! times slower than one fewer.

use std::thread;
use std::time::{Duration, Instant};

const TRIAL: Duration = Duration::from_millis(25);
/// A passing disturbance should not cost a core.
const TRIALS: usize = 3;
const PATIENT_TRIALS: usize = 10;
/// A thread that sees the clock jump this far was not running.
const INTERRUPTION: Duration = Duration::from_micros(500);
/// The share of a core that may be missing from one that counts as free.
const TOLERANCE: f64 = 0.3;
const VALID_FOR: Duration = Duration::from_secs(1);

pub(super) struct Cores {
    most: usize,
    measured: Option<(Instant, usize)>,
}

impl Cores {
    pub(super) fn up_to(most: usize) -> Self {
        Self { most, measured: None }
    }

    /// How many cores other programs leave free just now, and at least one.
    pub(super) fn free(&mut self) -> usize {
        let trials = match self.measured {
            Some((when, free)) if when.elapsed() < VALID_FOR => return free,
            // More trials would take time from the program that is known to be at work.
            Some((_, free)) if free < self.most => 1,
            _ => TRIALS,
        };
        self.measure(trials)
    }

    /// Counts the free cores before seconds of work, which are worth a short wait for a decoder that is just finishing.
    pub(super) fn free_for_long(&mut self) -> usize {
        self.measure(PATIENT_TRIALS)
    }

    fn measure(&mut self, trials: usize) -> usize {
        let mut free = 1;
        for _ in 0..trials {
            if free < self.most {
                free = free.max((cores_obtained(self.most) + TOLERANCE) as usize).min(self.most);
            }
        }
        self.measured = Some((Instant::now(), free));
        free
    }
}

/// How many cores' worth of time `threads` busy threads get.
fn cores_obtained(threads: usize) -> f64 {
    let end = Instant::now() + TRIAL;
    let running: Duration = thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(|| time_running_until(end))).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).sum()
    });
    running.div_duration_f64(TRIAL)
}

fn time_running_until(end: Instant) -> Duration {
    let (mut last, mut running) = (Instant::now(), Duration::ZERO);
    while last < end {
        let step = last.elapsed();
        last += step;
        if step < INTERRUPTION {
            running += step;
        }
    }
    running
}
