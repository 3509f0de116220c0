//! Spectra of stretches of sound, and how two stretches correlate.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

pub(super) type Spectrum = Vec<Complex<f32>>;

const PLANNED: &str = "the buffers have the planned lengths";

pub(super) struct Fft {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

impl Fft {
    pub(super) fn new(length: usize, planner: &mut RealFftPlanner<f32>) -> Self {
        Self { forward: planner.plan_fft_forward(length), inverse: planner.plan_fft_inverse(length) }
    }

    /// The spectrum of these values, padded with zeros.
    pub(super) fn spectrum(&self, values: impl Iterator<Item = f32>) -> Spectrum {
        let mut padded: Vec<_> = values.chain(std::iter::repeat(0.0)).take(self.forward.len()).collect();
        let mut spectrum = self.forward.make_output_vec();
        self.forward.process(&mut padded, &mut spectrum).expect(PLANNED);
        spectrum
    }

    /// The cross-spectrum. Its [`Self::inverse`] is the circular cross-correlation of `b` with `a`.
    pub(super) fn cross(&self, a: impl Iterator<Item = f32>, b: impl Iterator<Item = f32>) -> Spectrum {
        self.spectrum(a).iter().zip(self.spectrum(b)).map(|(a, b)| a * b.conj()).collect()
    }

    pub(super) fn inverse(&self, mut spectrum: Spectrum) -> Vec<f32> {
        let (length, mut wave) = (self.inverse.len(), self.inverse.make_output_vec());
        // The transform refuses rounding errors in the two bins that must be real.
        (spectrum[0].im, spectrum[length / 2].im) = (0.0, 0.0);
        self.inverse.process(&mut spectrum, &mut wave).expect(PLANNED);
        wave.iter_mut().for_each(|value| *value /= length as f32);
        wave
    }
}

/// A Hann window, which passes 3/8 of the power.
pub(super) fn taper(length: usize) -> Vec<f32> {
    (0..length).map(|index| (PI * (index as f32 + 0.5) / length as f32).sin().powi(2)).collect()
}
