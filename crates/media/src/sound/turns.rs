//! Groups utterances into turns of one loudness. A speaker's own rise and fall stays within a turn.

use std::ops::Range;

use clipwright_timeline::Span;

/// The loudnesses that a turn can have, a decibel apart.
const LOUDNESSES: Range<i16> = -80..0;
/// What a new turn costs, against seconds of speech times the square of how many decibels they are off. It takes
/// 4 dB for 3 s, or 20 dB for a syllable.
const NEW_TURN: f64 = 24.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Utterance {
    pub(super) span: Span,
    /// The utterance's loudness in LUFS.
    pub(super) loudness: f64,
}

/// The cheapest division, found in one pass: for each loudness, the cost of ending in a turn that has it.
pub(super) fn of(utterances: &[Utterance]) -> Vec<&[Utterance]> {
    // Each cost is kept with the utterance that its turn began at.
    let mut endings = vec![(0.0, 0); LOUDNESSES.len()];
    let (mut least, mut beginnings) = (0.0, Vec::new());
    for (index, utterance) in utterances.iter().enumerate() {
        for (loudness, ending) in LOUDNESSES.zip(&mut endings) {
            if least + NEW_TURN < ending.0 {
                *ending = (least + NEW_TURN, index);
            }
            ending.0 += utterance.span.length() * (utterance.loudness - f64::from(loudness)).powi(2);
        }
        let best = endings.iter().copied().min_by(|a, b| f64::total_cmp(&a.0, &b.0)).unwrap_or_default();
        least = best.0;
        beginnings.push(best.1);
    }
    let (mut turns, mut end) = (Vec::new(), utterances.len());
    while end > 0 {
        turns.push(&utterances[beginnings[end - 1]..end]);
        end = beginnings[end - 1];
    }
    turns.reverse();
    turns
}

pub(super) fn seconds(turn: &[Utterance]) -> f64 {
    turn.iter().map(|utterance| utterance.span.length()).sum()
}

/// The turn's loudness in LUFS.
pub(super) fn loudness(turn: &[Utterance]) -> f64 {
    let energy: f64 = turn.iter().map(|said| said.span.length() * 10_f64.powf(said.loudness / 10.0)).sum();
    10.0 * (energy / seconds(turn)).log10()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(said: &[(f64, f64)]) -> Vec<usize> {
        let utterance =
            |(seconds, loudness): &(f64, f64)| Utterance { span: Span::new(0.0, *seconds), loudness: *loudness };
        of(&said.iter().map(utterance).collect::<Vec<_>>()).iter().map(|turn| turn.len()).collect()
    }

    #[test]
    fn another_speaker_starts_a_turn_and_a_soft_word_does_not() {
        assert_eq!(lengths(&[(2.0, -20.0), (0.3, -28.0), (2.0, -22.5), (1.5, -18.0), (3.0, -20.0)]), [5]);
        assert_eq!(lengths(&[(2.0, -20.0), (2.0, -21.0), (0.4, -40.0), (3.0, -20.0)]), [2, 1, 1]);
        assert_eq!(lengths(&[(4.0, -20.0), (2.0, -25.0), (2.0, -26.0), (4.0, -20.0)]), [1, 2, 1]);
        assert!(lengths(&[]).is_empty());
    }
}
