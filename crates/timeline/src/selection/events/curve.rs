//! A measure of a recording, at even steps of its time.

use std::ops::Range;

use crate::Span;

pub(super) const STEP: f64 = 0.25;

#[derive(Debug, Clone, Default)]
pub struct Curve(pub(super) Vec<f64>);

impl Curve {
    /// `value` is given the middle of each step.
    pub(super) fn over(seconds: f64, value: impl FnMut(f64) -> f64) -> Self {
        Self((0..(seconds / STEP).ceil() as usize).map(time_of).map(value).collect())
    }

    pub fn at(&self, time: f64) -> f64 {
        self.0.get((time / STEP) as usize).copied().unwrap_or(0.0)
    }

    /// The mean is 0 beyond the curve's end.
    pub fn mean(&self, span: Span) -> f64 {
        let steps = self.steps(span);
        self.0[steps.clone()].iter().sum::<f64>() / steps.len().max(1) as f64
    }

    pub(super) fn peak(&self, span: Span) -> f64 {
        self.0[self.steps(span)].iter().copied().fold(0.0, f64::max)
    }

    pub(super) fn steps(&self, span: Span) -> Range<usize> {
        let [from, to] = [span.start, span.end].map(|time| ((time / STEP).round() as usize).min(self.0.len()));
        from..to.max(from + 1).min(self.0.len())
    }

    pub(super) fn map(&self, change: impl Fn(f64, f64) -> f64) -> Self {
        Self(self.0.iter().enumerate().map(|(step, value)| change(time_of(step), *value)).collect())
    }

    /// A weighted mean, whose weights fall to nothing `seconds` away.
    pub(super) fn smoothed(&self, seconds: f64) -> Self {
        self.map(|time, _| {
            let weighted = self.steps(Span::new(time, time).padded(seconds)).map(|step| {
                let weight = (1.0 - (time_of(step) - time).abs() / seconds).max(0.0);
                (weight * self.0[step], weight)
            });
            let (sum, weights) =
                weighted.fold((0.0, 0.0), |(sum, weights), (own, weight)| (sum + own, weights + weight));
            sum / f64::max(weights, 1e-9)
        })
    }

    /// How far each value stands above the usual one, in units of the usual spread. `least_spread` keeps a curve that
    /// is flat but for noise from having peaks.
    pub(super) fn standardised(&self, least_spread: f64) -> Self {
        let usual = quantile(self.0.clone(), 0.5);
        let spread = (quantile(self.0.clone(), 0.75) - quantile(self.0.clone(), 0.1)) / 2.0;
        self.map(|_, value| ((value - usual) / spread.hypot(least_spread)).clamp(-1.5, 4.0))
    }
}

pub(super) fn time_of(step: usize) -> f64 {
    (step as f64 + 0.5) * STEP
}

/// 0 if there are no values.
pub(super) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
}
