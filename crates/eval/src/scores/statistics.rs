//! Intervals and tests.

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_964;
const RESAMPLES: usize = 1000;
/// With fewer samples, resampling gives an interval that is far too narrow.
const FEWEST_TO_RESAMPLE: usize = 10;

pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The percentile by nearest rank, so it is always a value that was measured.
pub(crate) fn percentile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let rank = ((share * values.len() as f64).ceil() as usize).max(1).min(values.len()).checked_sub(1)?;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// Wilson's score interval. A case whose repeats disagree varies less than a coin, so this errs on the wide side.
pub(super) fn wilson(rate: f64, cases: usize) -> [f64; 2] {
    let (n, z2) = (cases as f64, Z * Z);
    let (centre, half) = (rate + z2 / (2.0 * n), Z * (rate * (1.0 - rate) / n + z2 / (4.0 * n * n)).sqrt());
    [centre - half, centre + half].map(|bound| (bound / (1.0 + z2 / n)).clamp(0.0, 1.0))
}

/// The percentile bootstrap. Its seed is fixed, so that the same results give the same report.
pub(super) fn bootstrap<T: Copy>(samples: &[T], statistic: impl Fn(&[T]) -> Option<f64>) -> Option<[f64; 2]> {
    if samples.len() < FEWEST_TO_RESAMPLE {
        return None;
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut resample = || samples.iter().map(|_| samples[random.usize(..samples.len())]).collect::<Vec<_>>();
    let values: Vec<_> = (0..RESAMPLES).filter_map(|_| statistic(&resample())).collect();
    // If every case agrees, resampling shows nothing of how the next might differ.
    Some([percentile(values.clone(), 0.025)?, percentile(values, 0.975)?]).filter(|[low, high]| low < high)
}

/// The chance of a split at least this uneven between equals, in either direction.
pub(crate) fn sign_test(wins: usize, losses: usize) -> f64 {
    let all = (wins + losses) as f64;
    let log_chances = (0..=wins.min(losses)).scan(all * 0.5_f64.ln(), |log_chance, count| {
        let next = *log_chance + ((all - count as f64) / (count as f64 + 1.0)).ln();
        Some(std::mem::replace(log_chance, next))
    });
    (2.0 * log_chances.map(f64::exp).sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_textbook() {
        assert_eq!(format!("{:.4?} {:.4?}", wilson(0.8, 10), wilson(1.0, 40)), "[0.4902, 0.9433] [0.9124, 1.0000]");
        let tests = [sign_test(9, 1), sign_test(0, 3), sign_test(0, 0), sign_test(1000, 1100)];
        assert_eq!(format!("{tests:.3?}"), "[0.021, 0.250, 1.000, 0.031]");
        let hundred: Vec<_> = (1..=100).rev().map(f64::from).collect();
        assert_eq!([0.5, 0.95, 1.0].map(|share| percentile(hundred.clone(), share)), [50.0, 95.0, 100.0].map(Some));
        // The mean's standard error is 2.89.
        let [low, high] = bootstrap(&hundred, |values| mean(values.iter().copied())).unwrap();
        assert!((low - 44.8).abs() < 1.0 && (high - 56.2).abs() < 1.0, "{low} {high}");
    }
}
