//! The flawed footage that a choice passed over.

use super::Footage;
use crate::{Flaw, Flawed, Span};

const SHORTEST_FLAW_TO_MENTION: f64 = 3.0;

impl Footage {
    /// The flawed stretches worth a mention that lie outside the `used` ones.
    pub fn flaws_outside(&self, used: &[Span]) -> Vec<Flawed> {
        let mut parts = Vec::new();
        for Flawed { flaw, span } in self.picture.flaws.iter().copied() {
            // A still picture under speech is no flaw.
            let spoken = self.phrases.iter().filter(|_| flaw == Flaw::Frozen).map(|phrase| phrase.span);
            // Damage looks frozen or black too, and is named only as what it is.
            let damaged = self.picture.spans_with(Flaw::Damaged).filter(|_| flaw != Flaw::Damaged);
            let unused = span.without(used.iter().copied().chain(spoken).chain(damaged));
            let offered = unused.iter().flat_map(|span| self.ranges.iter().filter_map(|it| it.intersection(*span)));
            let long = offered.filter(|span: &Span| flaw == Flaw::Damaged || span.length() >= SHORTEST_FLAW_TO_MENTION);
            parts.extend(long.map(|span| Flawed { flaw, span }));
        }
        parts
    }
}
