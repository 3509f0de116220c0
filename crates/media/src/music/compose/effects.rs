//! A filter and a reverb.

use std::f32::consts::PI;

use super::{Frame, RATE, gain};

/// The delays are in samples. They are primes, so that no two echoes keep coinciding.
const ECHO_DELAYS: [usize; 8] = [1433, 1721, 2053, 2383, 2753, 3169, 3571, 4049];
const DIFFUSER_DELAYS: [usize; 3] = [211, 337, 557];
/// The share of the treble that an echo keeps each time round.
const TREBLE_FEEDBACK: f32 = 0.55;
/// Bass in a reverb is only mud.
const LOWEST_REVERB_HERTZ: f32 = 220.0;

/// A two-pole state-variable filter.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    slope: f32,
    damping: f32,
    scale: f32,
    state: [f32; 2],
}

pub(super) struct FilterOutputs {
    /// The band-pass output, with unity gain at the filter's frequency.
    pub(super) band: f32,
    pub(super) high: f32,
}

impl Filter {
    pub(super) fn new(hertz: f32, quality: f32) -> Self {
        let (slope, damping) = ((PI * hertz / RATE as f32).tan(), quality.recip());
        Self { slope, damping, scale: (1.0 + slope * (slope + damping)).recip(), state: [0.0; 2] }
    }

    pub(super) fn process(&mut self, sample: f32) -> FilterOutputs {
        let high = (sample - (self.slope + self.damping) * self.state[0] - self.state[1]) * self.scale;
        let band = self.slope * high + self.state[0];
        let low = self.slope * band + self.state[1];
        self.state = [band + self.slope * high, low + self.slope * band];
        FilterOutputs { band: band * self.damping, high }
    }
}

/// A feedback delay network: eight echoes that each feed all the others.
pub(super) struct Reverb {
    bass_cut: Filter,
    diffusers: [Delay; 3],
    echoes: [Delay; 8],
    losses: [f32; 8],
    damped: [f32; 8],
}

impl Reverb {
    /// The reverb falls by 60 dB in `seconds` (RT60).
    pub(super) fn new(seconds: f32) -> Self {
        Self {
            bass_cut: Filter::new(LOWEST_REVERB_HERTZ, 0.7),
            diffusers: DIFFUSER_DELAYS.map(Delay::new),
            echoes: ECHO_DELAYS.map(Delay::new),
            losses: ECHO_DELAYS.map(|delay| gain(-60.0 * delay as f32 / (seconds * RATE as f32))),
            damped: [0.0; 8],
        }
    }

    pub(super) fn process(&mut self, sample: f32) -> Frame {
        let mut input = self.bass_cut.process(sample).high;
        for diffuser in &mut self.diffusers {
            let delayed = diffuser.oldest();
            let stored = input + 0.6 * delayed;
            diffuser.push(stored);
            input = delayed - 0.6 * stored;
        }
        for ((damped, echo), loss) in self.damped.iter_mut().zip(&self.echoes).zip(self.losses) {
            *damped += TREBLE_FEEDBACK * (echo.oldest() * loss - *damped);
        }
        // A Householder reflection mixes the echoes without changing their energy.
        let reflection = self.damped.iter().sum::<f32>() / 4.0;
        for (echo, damped) in self.echoes.iter_mut().zip(self.damped) {
            echo.push(input + damped - reflection);
        }
        let [a, b, c, d, e, f, g, h] = self.damped;
        [0.35 * (a - c + e - g), 0.35 * (b - d + f - h)]
    }
}

struct Delay {
    samples: Vec<f32>,
    at: usize,
}

impl Delay {
    fn new(length: usize) -> Self {
        Self { samples: vec![0.0; length], at: 0 }
    }

    fn oldest(&self) -> f32 {
        self.samples[self.at]
    }

    fn push(&mut self, sample: f32) {
        self.samples[self.at] = sample;
        self.at = if self.at + 1 == self.samples.len() { 0 } else { self.at + 1 };
    }
}
