//! A text file for node_exporter, to which one command after another adds.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use clipwright_harness::store::unless_missing;

use super::table::{ALL, SENTINEL_FAILING, Samples, text_of};

const FIRST_LINE: &str = "# Written by Clipwright.\n";
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Counters and histograms rise by what `now` has over `saved`. Gauges take their values from `now`.
pub(super) fn add(path: &Path, now: &Samples, saved: &Samples) -> io::Result<()> {
    let _lock = lock(&path.with_added_extension("lock"))?;
    let text = unless_missing(fs::read_to_string(path))?;
    if !text.is_empty() && !text.starts_with(FIRST_LINE) {
        return Err(io::Error::other("it holds something else"));
    }
    let mut merged = samples_in(&text);
    let saved: HashMap<_, _> = saved.values().flatten().map(|(series, value)| (series, *value)).collect();
    for (metric, samples) in now {
        let kept = merged.entry(*metric).or_default();
        // A case that has left the set must not fail for ever.
        kept.retain(|_| *metric != SENTINEL_FAILING);
        for (series, value) in samples {
            match kept.iter_mut().find(|(known, _)| known == series) {
                Some((_, kept)) if metric.kind == "gauge" => *kept = *value,
                Some((_, kept)) => *kept += value - saved.get(series).unwrap_or(&0.0),
                None => kept.push((series.clone(), *value)),
            }
        }
    }
    let partial = path.with_added_extension("partial");
    fs::write(&partial, FIRST_LINE.to_owned() + &text_of(&merged))?;
    fs::rename(partial, path)
}

/// A process that was stopped while it held the lock must not hold up all others.
fn lock(path: &Path) -> io::Result<File> {
    // Windows cannot lock a file that is open only for appending.
    let (file, began) = (File::options().create(true).read(true).append(true).open(path)?, Instant::now());
    while let Err(error) = file.try_lock() {
        if began.elapsed() > LONGEST_WAIT {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(file)
}

fn samples_in(text: &str) -> Samples {
    let sample = |line: &str| {
        let (series, value) = line.rsplit_once(' ').filter(|_| !line.starts_with('#'))?;
        Some((series.to_owned(), value.parse().ok()?))
    };
    let family = |block: &str| {
        let metric = ALL.iter().find(|metric| block.split(' ').next() == Some(metric.name))?;
        Some((*metric, block.lines().skip(1).filter_map(sample).collect()))
    };
    text.split("\n# TYPE ").filter_map(family).collect()
}
