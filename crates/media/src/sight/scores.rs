//! What a frame's embedding says when it is held against the vocabulary: how dramatic it is, and what to call it.

use clipwright_timeline::selection::SeenFrame;

use super::FrameEmbeddings;
use super::search::{SURE, SubjectLogits};
use super::vector::{self, logit};
use super::vocabulary::VOCABULARY;

const NAMING_EVIDENCE: f32 = 4.7;
/// A shot is not named after a subject that a more general one beats by this many logits.
const LARGEST_LAG: f32 = 2.5;
/// An accident must beat every subject that could name the shot by this many logits.
const ACCIDENT_LEAD: f32 = 0.0;

impl FrameEmbeddings {
    /// The frames as the choice of moments takes them.
    pub fn seen_frames(&self) -> Vec<SeenFrame> {
        let judged = |embedding: &Vec<f32>| {
            let logits = SubjectLogits::of(embedding);
            SeenFrame {
                at: 0.0,
                embedding: vector::folded(embedding).into(),
                drama: drama(embedding),
                is_accidental: is_accidental(embedding, &logits),
                subject: name(&logits),
            }
        };
        let judged: Vec<_> = self.embeddings.iter().map(judged).collect();
        self.frames.iter().map(|(at, index)| SeenFrame { at: *at, ..judged[*index].clone() }).collect()
    }
}

fn name(logits: &SubjectLogits) -> Option<&'static str> {
    let (subject, own) = logits.best(|subject| subject.names_shots)?;
    (logits.evidence(own) >= NAMING_EVIDENCE && logits.best(|_| true)?.1 - own <= LARGEST_LAG).then(|| subject.name())
}

/// Half is how exciting the frame looks at all, and half how like it is to some kind of event. Each counts against how
/// dull it looks.
fn drama(embedding: &[f32]) -> f32 {
    let logits = |texts: &[Vec<f32>]| texts.iter().map(|text| logit(embedding, text)).collect::<Vec<_>>();
    let mean = |logits: &[f32]| logits.iter().sum::<f32>() / logits.len() as f32;
    let any = |logits: &[f32]| logits.iter().map(|logit| logit.exp()).sum::<f32>().ln();
    let [exciting, events, dull] =
        [&VOCABULARY.exciting, &VOCABULARY.events, &VOCABULARY.dull].map(|texts| logits(texts));
    (mean(&exciting) - mean(&dull)).midpoint(any(&events) - any(&dull))
}

fn is_accidental(embedding: &[f32], logits: &SubjectLogits) -> bool {
    let accident = VOCABULARY.accidental.iter().map(|text| logit(embedding, text)).fold(f32::MIN, f32::max);
    logits.evidence(accident) >= SURE
        && logits.best(|subject| subject.names_shots).is_none_or(|(_, named)| accident - named >= ACCIDENT_LEAD)
}
