//! Where the talk turns to another topic: the sentences before a place mean something else than those after it.

use super::super::{mean, ramp};

/// So many sentences on either side are compared, and a change is the greatest among so many places on either side.
const WINDOW: usize = 4;
const NEIGHBOURS: usize = 2;
/// The depths, in cosine, from which a dip begins to be a change of topic, and surely is one.
const DEPTH: [f64; 2] = [0.06, 0.22];

/// From 0 to 1, for the place before each sentence and the one after the last. `vectors` are the sentences' embeddings.
pub(super) fn of(vectors: &[Vec<f32>]) -> Vec<f64> {
    let count = vectors.len();
    let sum = |some: &[Vec<f32>]| -> Vec<f64> {
        (0..some[0].len()).map(|index| some.iter().map(|vector| f64::from(vector[index])).sum()).collect()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let likeness = |place: usize| {
        let (before, after) =
            (sum(&vectors[place.saturating_sub(WINDOW)..place]), sum(&vectors[place..count.min(place + WINDOW)]));
        dot(&before, &after) / (dot(&before, &before) * dot(&after, &after)).sqrt().max(1e-9)
    };
    // One sentence by itself is unlike any others, so a topic has two at least.
    let alike: Vec<_> = (2..count.saturating_sub(1)).map(likeness).collect();
    let near = |index: usize, reach: usize| &alike[index.saturating_sub(reach)..alike.len().min(index + reach + 1)];
    let mut changes = vec![0.0; count + 1];
    for (index, own) in alike.iter().enumerate() {
        if near(index, NEIGHBOURS).iter().all(|other| own <= other) {
            changes[index + 2] = ramp(mean(near(index, 2 * WINDOW).iter().copied()) - own, DEPTH);
        }
    }
    changes
}

#[test]
fn a_change_lies_between_two_runs_of_like_sentences() {
    let about = |topic: usize| (0..3).map(|index| if index == topic { 1.0 } else { 0.2 }).collect::<Vec<f32>>();
    let changes = of(&[0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2].map(about));
    let places: Vec<_> = (0..changes.len()).filter(|place| changes[*place] > 0.5).collect();
    assert_eq!(places, [5, 11]);
    assert!([0, 1, 3, 9].into_iter().all(|count| of(&vec![about(0); count]) == vec![0.0; count + 1]));
}
