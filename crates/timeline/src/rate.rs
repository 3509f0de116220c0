//! The clock of an edit: frames, samples and seconds all derive from one exact rate.

use serde::{Deserialize, Serialize};

/// Frames a second, as an exact fraction: 30000/1001 is not 30.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rate {
    #[serde(rename = "frames")]
    pub numerator: u32,
    #[serde(rename = "seconds")]
    pub denominator: u32,
}

impl Rate {
    pub const fn new(numerator: u32, denominator: u32) -> Self {
        Self { numerator, denominator }
    }

    pub fn per_second(self) -> f64 {
        f64::from(self.numerator) / f64::from(self.denominator)
    }

    /// The whole number of frames that timecode counts in a second.
    pub fn timebase(self) -> u32 {
        self.per_second().round() as u32
    }

    /// Whether it is 0.1% under its timebase, as 29.97 is.
    pub fn is_ntsc(self) -> bool {
        (self.per_second() * 1.001 / f64::from(self.timebase()) - 1.0).abs() < 2e-5
    }

    /// When this frame starts.
    pub fn time_of(self, frame: i64) -> f64 {
        frame as f64 * f64::from(self.denominator) / f64::from(self.numerator)
    }

    /// The frame boundary nearest to `seconds`.
    pub fn frame_at(self, seconds: f64) -> i64 {
        (seconds * self.per_second()).round() as i64
    }

    /// The first sound sample of this frame. Lengths are differences of these, so rounding never adds up.
    pub fn sample_of(self, frame: i64, sample_rate: u32) -> i64 {
        frame * i64::from(sample_rate) * i64::from(self.denominator) / i64::from(self.numerator)
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.numerator, self.denominator)
    }
}
