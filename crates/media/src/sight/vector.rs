//! Arithmetic on SigLIP 2's embeddings.

pub(super) const WIDTH: usize = 768;
/// The model's own scale and bias, which turn a cosine into the log odds that a text describes a picture.
const LOGIT_SCALE: f32 = 112.67;
const LOGIT_BIAS: f32 = -16.77;
/// So many numbers keep the cosine of two like frames to within about 0.02.
const FOLDED_WIDTH: usize = 96;

/// Several running sums let the compiler use vector instructions.
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

pub(super) fn logit(picture: &[f32], text: &[f32]) -> f32 {
    LOGIT_SCALE * dot(picture, text) + LOGIT_BIAS
}

pub(super) fn normalised(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}

/// The mean direction.
pub(super) fn mean(vectors: &[impl AsRef<[f32]>]) -> Vec<f32> {
    normalised((0..WIDTH).map(|index| vectors.iter().map(|vector| vector.as_ref()[index]).sum()).collect())
}

/// A random projection to a few numbers, which are quicker to compare.
pub(super) fn folded(vector: &[f32]) -> Vec<f32> {
    let (mut sums, mut signs) = (vec![0.0; FOLDED_WIDTH], fastrand::Rng::with_seed(0));
    for (index, value) in vector.iter().enumerate() {
        sums[index % FOLDED_WIDTH] += if signs.bool() { *value } else { -value };
    }
    normalised(sums)
}
