//! Notices a model that goes in a circle: the same rounds again, with the same results.

use std::collections::BTreeSet;

const LONGEST_CYCLE: usize = 16;

#[derive(Debug, Default)]
pub(super) struct LoopDetector {
    /// A hash of each round's calls and results. Polling that makes progress never gives the same one twice.
    rounds: Vec<[u8; 32]>,
    /// The cycles that the model was told of, and after how many rounds.
    told: Vec<(BTreeSet<[u8; 32]>, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    Progress,
    WarnModel,
    Stop,
}

impl LoopDetector {
    pub(super) fn after(&mut self, round: blake3::Hash) -> Finding {
        self.rounds.push(round.into());
        let count = self.rounds.len();
        let repeats = |period: &usize| {
            // Asking twice is a fair way to see whether something has changed.
            let needed = period * if *period == 1 { 3 } else { 2 };
            count >= needed
                && (count - needed..count - period).all(|index| self.rounds[index] == self.rounds[index + period])
        };
        let Some(period) = (1..=LONGEST_CYCLE).find(repeats) else { return Finding::Progress };
        let cycle: BTreeSet<_> = self.rounds[count - period..].iter().copied().collect();
        match self.told.iter().find(|(known, _)| *known == cycle) {
            Some((_, when)) if count >= when + period => Finding::Stop,
            Some(_) => Finding::Progress,
            None => {
                self.told.push((cycle, count));
                Finding::WarnModel
            }
        }
    }
}

#[test]
fn repeats_and_cycles_are_told_once_and_then_stopped() {
    for (rounds, expected) in [
        ("aaaa", "..!x"),
        ("ababab", "...!.x"),
        ("xabcabcabc", "......!..x"),
        ("aaabcd", "..!..."),
        ("aaabaaa", "..!...x"),
        ("aabbccdd", "........"),
        ("abacadae", "........"),
    ] {
        let mut detector = LoopDetector::default();
        let mark = |round: u8| match detector.after(blake3::hash(&[round])) {
            Finding::Progress => '.',
            Finding::WarnModel => '!',
            Finding::Stop => 'x',
        };
        assert_eq!(rounds.bytes().map(mark).collect::<String>(), expected, "{rounds}");
    }
}
