//! Logistic regression with any number of labels for one example, over named features and an embedding.

use std::collections::HashMap;

/// A stored weight is a whole number of these.
const WEIGHT_STEP: f32 = 1.0 / 16.0;
/// AdaGrad starts from this sum of squares, so that a tiny gradient makes a tiny step and most weights stay at zero.
const INITIAL_SQUARES: f32 = 0.05;
/// The value of the feature that every example has.
const BIAS: f32 = 2.0;
/// Beyond this, squared gradients would be subnormal numbers, which are slow.
const LARGEST_LOGIT: f32 = 20.0;

/// An example's features, each by the hash of its name and with its value.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Features {
    named: Vec<(u32, f32)>,
    /// These are never dropped in training.
    steady: Vec<(u32, f32)>,
}

pub struct Example {
    pub features: Features,
    pub labels: Vec<usize>,
}

pub struct Training {
    pub epochs: usize,
    pub learning_rate: f32,
    /// The share of an example's named features that each step hides.
    pub dropout: f32,
    /// Smaller weights are not stored.
    pub least_weight: f32,
    /// Whether every example has a label. Such a classifier's logits go to [`given_a_label`], and not to a sigmoid.
    pub has_a_label: bool,
}

/// Its stored form is a run of rows: a feature's hash, a count, and so many pairs of a label and a weight, a byte each.
pub struct Classifier<'a> {
    label_count: usize,
    rows: HashMap<u32, &'a [u8]>,
}

impl Features {
    /// A name that comes twice counts once.
    pub fn new(names: &[String], value: f32, embedding: &[f32]) -> Self {
        let hash = |name: &String| u32::from_le_bytes(blake3::hash(name.as_bytes()).as_bytes().as_chunks().0[0]);
        let mut hashes: Vec<_> = names.iter().map(hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        // The bias and the embedding take the lowest numbers in place of hashes.
        let steady = (0..).zip([&[BIAS], embedding].concat()).collect();
        Self { named: hashes.into_iter().map(|hash| (hash, value)).collect(), steady }
    }
}

impl<'a> Classifier<'a> {
    pub fn new(mut stored: &'a [u8], label_count: usize) -> Self {
        let mut rows = HashMap::new();
        while let Some(([hash @ .., count], rest)) = stored.split_first_chunk::<5>()
            && let Some((row, rest)) = rest.split_at_checked(2 * usize::from(*count))
        {
            rows.insert(u32::from_le_bytes(*hash), row);
            stored = rest;
        }
        Self { label_count, rows }
    }

    /// The log-odds of each label.
    pub fn logits(&self, features: &Features) -> Vec<f32> {
        let mut logits = vec![0.0; self.label_count];
        for (hash, value) in features.steady.iter().chain(&features.named) {
            for [label, weight] in self.rows.get(hash).map_or(&[][..], |row| row.as_chunks().0) {
                if let Some(logit) = logits.get_mut(usize::from(*label)) {
                    *logit += value * f32::from(weight.cast_signed()) * WEIGHT_STEP;
                }
            }
        }
        logits
    }
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The probability that some label is true.
pub fn any_label(logits: &[f32]) -> f32 {
    -(-logits.iter().map(|logit| logit.exp().ln_1p()).sum::<f32>()).exp_m1().min(-f32::MIN_POSITIVE)
}

/// Each label's probability if at least one is true. Labels then compete, as in a softmax, yet several can be likely.
pub fn given_a_label(logits: &[f32]) -> Vec<f32> {
    let any = any_label(logits);
    logits.iter().map(|logit| sigmoid(*logit) / any).collect()
}

/// The stored form of a classifier with up to 255 labels. A feature that only one example has is left out.
pub fn fit(examples: &[Example], label_count: u8, training: &Training) -> Vec<u8> {
    let mut counts = HashMap::<u32, usize>::new();
    for Example { features, .. } in examples {
        features.steady.iter().chain(&features.named).for_each(|(hash, _)| *counts.entry(*hash).or_default() += 1);
    }
    let mut hashes: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 1).map(|(hash, _)| hash).collect();
    hashes.sort_unstable();
    let rows_of = |features: &[(u32, f32)]| -> Vec<_> {
        features.iter().filter_map(|(hash, value)| Some((hashes.binary_search(hash).ok()?, *value))).collect()
    };
    let mut examples: Vec<_> =
        examples.iter().map(|it| (rows_of(&it.features.steady), rows_of(&it.features.named), &it.labels)).collect();

    // Embeddings share a large mean, which would slow the descent. It is taken out here, and put into the bias below.
    let mut means = vec![0.0; examples.first().map_or(0, |(steady, ..)| steady.len())];
    for (steady, ..) in &examples {
        means.iter_mut().zip(steady).skip(1).for_each(|(mean, (_, value))| *mean += value / examples.len() as f32);
    }
    examples.iter_mut().for_each(|(steady, ..)| steady.iter_mut().zip(&means).for_each(|(it, mean)| it.1 -= mean));

    let width = usize::from(label_count);
    let (mut weights, mut squares) = (vec![0.0; hashes.len() * width], vec![INITIAL_SQUARES; hashes.len() * width]);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..training.epochs {
        random.shuffle(&mut examples);
        for (steady, named, labels) in &examples {
            let kept = named.iter().filter(|_| random.f32() >= training.dropout);
            let kept = kept.map(|(row, value)| (*row, value / (1.0 - training.dropout)));
            let active: Vec<_> = steady.iter().copied().chain(kept).collect();
            let mut logits = vec![0.0_f32; width];
            for (row, value) in &active {
                logits.iter_mut().zip(&weights[row * width..]).for_each(|(logit, weight)| *logit += value * weight);
            }
            logits.iter_mut().for_each(|logit| *logit = logit.clamp(-LARGEST_LOGIT, LARGEST_LOGIT));
            let mut errors =
                if training.has_a_label { given_a_label(&logits) } else { logits.into_iter().map(sigmoid).collect() };
            labels.iter().for_each(|label| errors[*label] -= 1.0);
            for (row, value) in &active {
                let own = weights[row * width..].iter_mut().zip(&mut squares[row * width..]);
                for ((weight, squares), error) in own.zip(&errors) {
                    let gradient = value * error;
                    *squares += gradient * gradient;
                    *weight -= training.learning_rate * gradient / squares.sqrt();
                }
            }
        }
    }

    for (row, mean) in means.iter().enumerate().skip(1) {
        (0..width).for_each(|label| weights[label] -= weights[row * width + label] * mean / BIAS);
    }
    let mut stored = Vec::new();
    for (hash, row) in hashes.iter().zip(weights.chunks(width)) {
        // An embedding's small weights add up, so they all stay.
        let is_steady = (*hash as usize) < means.len();
        let kept = (0..label_count).zip(row).filter(|(_, weight)| is_steady || weight.abs() >= training.least_weight);
        let pairs: Vec<_> =
            kept.map(|(label, weight)| [label, ((weight / WEIGHT_STEP).round() as i8).cast_unsigned()]).collect();
        if !pairs.is_empty() {
            stored.extend(hash.to_le_bytes().into_iter().chain([pairs.len() as u8]).chain(pairs.concat()));
        }
    }
    stored
}

#[test]
fn a_fitted_classifier_gives_each_label_that_a_name_or_the_embedding_calls_for() {
    let features =
        |names: &str, sign: f32| Features::new(&names.split(' ').map(str::to_owned).collect::<Vec<_>>(), 1.0, &[sign]);
    let cases: [(&str, f32, &[usize]); 4] =
        [("red", -1.0, &[0]), ("round", -1.0, &[1]), ("plain", -1.0, &[]), ("plain", 1.0, &[2])];
    let example =
        |&(names, sign, labels): &(_, _, &[_])| Example { features: features(names, sign), labels: labels.into() };
    let examples: Vec<_> = cases.iter().cycle().take(40).map(example).collect();
    let stored = fit(
        &examples,
        3,
        &Training { epochs: 20, learning_rate: 0.5, dropout: 0.0, least_weight: 0.1, has_a_label: false },
    );
    let labels =
        |features| Classifier::new(&stored, 3).logits(&features).iter().map(|it| *it > 0.0).collect::<Vec<_>>();
    assert_eq!(labels(features("red unseen", -1.0)), [true, false, false]);
    assert_eq!(labels(features("plain", -1.0)), [false; 3]);
    assert_eq!(labels(features("plain", 1.0)), [false, false, true]);
}

#[test]
fn given_a_label_weak_logits_compete_and_strong_ones_are_all_likely() {
    let rounded = |logits: &[f32]| Vec::from_iter(given_a_label(logits).iter().map(|it| (it * 100.0).round()));
    assert_eq!(rounded(&[-10.0, -10.0 - 3.0_f32.ln()]), [75.0, 25.0]);
    assert_eq!(rounded(&[9.0, 9.0, -9.0]), [100.0, 100.0, 0.0]);
}
