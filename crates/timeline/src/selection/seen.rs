//! What a model saw in a source's frames, and how alike two stretches look.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Footage, mean, ramp};
use crate::Span;

/// The cosines of embeddings from which two stretches begin to repeat each other, and show the same.
const ALIKE: [f64; 2] = [0.72, 0.94];
/// A stretch is named after a subject that has this share of it.
const NAMING_SHARE: f64 = 0.4;
const NAMING_STEP: f64 = 0.25;

#[derive(Debug, Clone, PartialEq)]
pub struct SeenFrame {
    pub at: f64,
    /// The frame's embedding, folded to a few numbers, with a length of 1.
    pub embedding: Arc<[f32]>,
    /// In logits: how much more it is like an event than like a dull scene.
    pub drama: f32,
    /// It shows a floor, a ceiling or a finger.
    pub is_accidental: bool,
    /// The English name of what it shows, unless that is unsure.
    pub subject: Option<&'static str>,
}

/// What a stretch looks like. Without a picture it is empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Appearance {
    /// The mean of the frames' thumbnails.
    cells: Vec<f64>,
    embedding: Option<Arc<[f32]>>,
}

impl Footage {
    /// The index of the seen frame that is nearest to this time.
    pub(super) fn seen_index(&self, time: f64) -> Option<usize> {
        let later = self.seen.partition_point(|frame| frame.at < time).min(self.seen.len().checked_sub(1)?);
        let earlier = later.saturating_sub(1);
        Some(if time - self.seen[earlier].at < self.seen[later].at - time { earlier } else { later })
    }

    /// Each subject that names some of these spans, with its seconds. The longest comes first.
    pub fn subjects_in(&self, spans: &[Span]) -> Vec<(&'static str, f64)> {
        self.weighted_subjects(spans, |_| NAMING_STEP).0
    }

    /// What happens counts most, so a plane that flies past names its clip, and not the sky.
    pub fn subject_of(&self, span: Span) -> Option<String> {
        let event = self.events.during(span).iter().max_by(|a, b| a.strength.total_cmp(&b.strength));
        let name = |span: Span| {
            let weight_at = |at| (0.5 + self.events.interest.at(at).max(0.0)).powi(2);
            let (subjects, all) = self.weighted_subjects(&[span], weight_at);
            subjects.first().filter(|(_, weight)| *weight >= NAMING_SHARE * all).map(|(name, _)| (*name).to_owned())
        };
        event.and_then(|event| name(event.span.intersection(span)?)).or_else(|| name(span))
    }

    /// Also gives the weight of all of the spans.
    fn weighted_subjects(&self, spans: &[Span], weight_at: impl Fn(f64) -> f64) -> (Vec<(&'static str, f64)>, f64) {
        let (mut weights, mut all) = (BTreeMap::new(), 0.0);
        for span in spans {
            let steps = (span.length() / NAMING_STEP).round().max(1.0);
            for at in (0..steps as u32).map(|step| span.start + (f64::from(step) + 0.5) * span.length() / steps) {
                all += weight_at(at);
                if let Some(subject) = self.seen_index(at).and_then(|index| self.seen[index].subject) {
                    *weights.entry(subject).or_default() += weight_at(at);
                }
            }
        }
        let mut subjects = Vec::from_iter(weights);
        subjects.sort_by(|a: &(_, f64), b| b.1.total_cmp(&a.1));
        (subjects, all)
    }

    /// The share of `span` that was filmed by accident.
    pub(crate) fn accidental_share(&self, span: Span) -> f64 {
        let frames = self.seen_index(span.start).zip(self.seen_index(span.end));
        frames.map_or(0.0, |(first, last)| mean(self.seen[first..=last].iter().map(|it| f64::from(it.is_accidental))))
    }

    pub(crate) fn appearance(&self, span: Span) -> Appearance {
        let features = self.picture.features_in(span);
        let cells = features.first().map_or(0, |frame| frame.look.len());
        Appearance {
            cells: (0..cells).map(|cell| mean(features.iter().map(|frame| f64::from(frame.look[cell])))).collect(),
            embedding: self.seen_index(span.middle()).map(|index| Arc::clone(&self.seen[index].embedding)),
        }
    }
}

impl Appearance {
    /// From 0 to 1. It goes by what the frames show if both were seen, and else by their colours.
    pub(crate) fn likeness(&self, other: &Self) -> f64 {
        match (&self.embedding, &other.embedding) {
            (Some(own), Some(other)) => ramp(cosine(own, other), ALIKE),
            _ => self.likeness_of_colours(other),
        }
    }

    /// Whether the two show the same thing, from nearly the same place.
    pub(crate) fn is_near_duplicate(&self, other: &Self) -> bool {
        let is_seen = self.embedding.is_some() && other.embedding.is_some();
        is_seen && self.likeness(other) >= 0.95 && self.likeness_of_colours(other) >= 0.6
    }

    fn likeness_of_colours(&self, other: &Self) -> f64 {
        let distance = mean(self.cells.iter().zip(&other.cells).map(|(a, b)| (a - b).abs()));
        if self.cells.is_empty() || other.cells.is_empty() { 0.0 } else { (1.0 - distance / 16.0).max(0.0) }
    }
}

/// Both vectors have a length of 1.
pub(crate) fn cosine(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>().into()
}
