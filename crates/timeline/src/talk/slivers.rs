//! Keeps cuts from leaving a wordless piece of a clip that would only flash by.

use super::SequenceSpeech;
use crate::{Cut, RemovalKind, Span};

impl SequenceSpeech<'_> {
    /// The cuts that take these spans, which are in order and apart, and any sliver beside them.
    pub(crate) fn cuts_without_slivers(&self, mut spans: Vec<(Span, RemovalKind)>) -> Vec<Cut> {
        let rate = self.sequence.format.rate;
        let edits: Vec<_> = self.sequence.edit_points().into_iter().map(|frame| rate.time_of(frame)).collect();
        let taken: Vec<_> = spans.iter().map(|(span, _)| *span).collect();
        let is_taken = |time: f64| !Span::new(time, time).touching(&taken, |span| *span).is_empty();
        let is_sliver = |piece: Span, kind: RemovalKind| {
            let mut words = piece.touching(&self.words, |word| word.span).iter().map(|word| word.span);
            piece.length() < shortest_piece(kind) && words.all(|it| it.overlap(piece) < 1e-6 || is_taken(it.middle()))
        };
        // Silences come last, so that what lies between a silence and a filler goes with the filler.
        let mut order: Vec<_> = (0..spans.len()).collect();
        order.sort_by_key(|index| spans[*index].1 == RemovalKind::Silence);
        for index in order {
            let (span, kind) = spans[index];
            let earlier_edit = edits[..edits.partition_point(|time| *time <= span.start + 1e-6)].last();
            let later_edit = edits.get(edits.partition_point(|time| *time < span.end - 1e-6));
            let earlier_cut = index.checked_sub(1).map(|earlier| spans[earlier].0.end);
            let later_cut = spans.get(index + 1).map(|(later, _)| later.start);
            let from = earlier_edit.copied().into_iter().chain(earlier_cut).reduce(f64::max);
            let to = later_edit.copied().into_iter().chain(later_cut).reduce(f64::min);
            let start = from.filter(|from| is_sliver(Span::new(*from, span.start), kind)).unwrap_or(span.start);
            let end = to.filter(|to| is_sliver(Span::new(span.end, *to), kind)).unwrap_or(span.end);
            spans[index].0 = Span::new(start, end);
        }
        spans.into_iter().filter_map(|(span, kind)| self.cut(span, kind)).collect()
    }
}

/// The seconds below which a wordless piece beside such a cut is a sliver.
pub(super) fn shortest_piece(kind: RemovalKind) -> f64 {
    match kind {
        // Nobody may have listened for words, so a sound with a margin on each side stays.
        RemovalKind::Silence => super::AFTER_SPEECH + super::BEFORE_SPEECH,
        RemovalKind::Filler | RemovalKind::Retake => 0.35,
        RemovalKind::Words | RemovalKind::Seen => 0.5,
    }
}
