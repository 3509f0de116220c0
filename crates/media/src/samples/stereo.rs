//! How the two channels of a stereo signal relate, and their sum.

/// The length of a block in which polarity is judged, in frames, and how much the earlier blocks still count.
const BLOCK_FRAMES: usize = 512;
const MEMORY: f32 = 0.9;
/// The correlation under which one channel is the other upside down.
pub(crate) const INVERTED: f32 = -0.6;

/// Sums of squares and of products.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Covariance {
    pub(crate) left: f32,
    pub(crate) right: f32,
    product: f32,
}

/// Folds stereo to mono. Channels that are out of phase would cancel, so their difference is taken instead.
#[derive(Debug, Default)]
pub(crate) struct MonoDownmixer {
    recent: Covariance,
    is_inverted: bool,
}

impl Covariance {
    pub(crate) fn of(stereo: &[f32]) -> Self {
        let frame = |[left, right]: &[f32; 2]| Self { left: left * left, right: right * right, product: left * right };
        stereo.as_chunks().0.iter().map(frame).sum()
    }

    /// The channels' correlation, from -1 to 1. It is 0 if a channel is silent.
    pub(crate) fn correlation(self) -> f32 {
        self.product / (self.left.sqrt() * self.right.sqrt()).max(f32::MIN_POSITIVE)
    }

    fn scaled(self, factor: f32) -> Self {
        Self { left: self.left * factor, right: self.right * factor, product: self.product * factor }
    }
}

impl std::iter::Sum for Covariance {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            left: sum.left + part.left,
            right: sum.right + part.right,
            product: sum.product + part.product,
        })
    }
}

impl MonoDownmixer {
    pub(crate) fn mono(&mut self, stereo: &[f32]) -> impl Iterator<Item = f32> {
        stereo.chunks(2 * BLOCK_FRAMES).flat_map(|block| {
            self.recent = [self.recent.scaled(MEMORY), Covariance::of(block)].into_iter().sum();
            self.is_inverted = self.recent.correlation() < if self.is_inverted { 0.0 } else { INVERTED };
            let sign = if self.is_inverted { -1.0 } else { 1.0 };
            block.as_chunks().0.iter().map(move |[left, right]| (left + sign * right) / 2.0)
        })
    }
}
