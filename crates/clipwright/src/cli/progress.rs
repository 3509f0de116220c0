//! Progress on standard error: a bar on a terminal, and a line now and then in a log.

use std::io::IsTerminal;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::note;

const STEPS: f64 = 1000.0;
/// A stage that ends sooner is not worth a line.
const FIRST_LINE_AFTER: Duration = Duration::from_secs(1);
const LINE_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Progress {
    stage: Mutex<Option<Stage>>,
}

struct Stage {
    name: String,
    began: Instant,
    /// How far it had come when it began: a download may be resumed.
    head_start: f64,
    next_line: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub(super) fn clear(&self) {
        self.stage().take();
    }

    pub(super) fn show(&self, progress: clipwright::Progress<'_>) {
        let share = (progress.done / progress.total.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let mut current = self.stage();
        current.take_if(|stage| stage.name != progress.stage);
        current.get_or_insert_with(|| Stage::new(progress.stage, share)).show(share);
    }

    fn stage(&self) -> MutexGuard<'_, Option<Stage>> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stage {
    fn new(name: &str, head_start: f64) -> Self {
        let is_drawable = std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let bar = is_drawable.then(|| {
            let style = ProgressStyle::with_template("{prefix} [{bar:30}] {percent:>3}% {msg}");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
            ProgressBar::new(STEPS as u64).with_style(style).with_prefix(name.to_owned())
        });
        let began = Instant::now();
        Self { name: name.to_owned(), began, head_start, next_line: began + FIRST_LINE_AFTER, bar }
    }

    fn show(&mut self, share: f64) {
        let left = time_left(self.began.elapsed(), self.head_start, share).unwrap_or_default();
        if let Some(bar) = &self.bar {
            bar.set_message(left);
            bar.set_position((share * STEPS) as u64);
        } else if Instant::now() >= self.next_line {
            self.next_line = Instant::now() + LINE_INTERVAL;
            note(format!("{} {:.0}% {left}", self.name, share * 100.0).trim_end());
        }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Estimates the time left from the pace so far; `None` until there is a pace.
fn time_left(elapsed: Duration, from: f64, to: f64) -> Option<String> {
    let seconds = (to - from > 0.005 && to < 1.0).then(|| (elapsed.as_secs_f64() * (1.0 - to) / (to - from)).ceil())?;
    Some(if seconds < 100.0 { format!("(~{seconds} s)") } else { format!("(~{} min)", (seconds / 60.0).round()) })
}

#[test]
fn time_left_counts_only_this_run() {
    assert_eq!(time_left(Duration::from_secs(10), 0.5, 0.75).as_deref(), Some("(~10 s)"));
    assert_eq!(time_left(Duration::from_secs(60), 0.0, 0.25).as_deref(), Some("(~3 min)"));
    assert_eq!(time_left(Duration::from_secs(1), 0.5, 0.5), None);
}
