//! Finds where footage shows what a user asks for, or that it does not.
//!
//! A logit by itself separates present from absent only roughly, since some frames score high with every text. So it is
//! judged against the frame's logits for all subjects, and for those most like the one that is asked for.

use clipwright_inference::vision::Network;
use clipwright_messages::message;
use clipwright_timeline::Span;

use super::FrameEmbeddings;
use super::vector::{self, dot, logit};
use super::vocabulary::{self, Prompts, Subject, VOCABULARY, subjects_named_in};
use crate::{Error, Job, MediaEngine, Result};

/// The share of a frame's median logit that is taken off.
const BACKGROUND_SHARE: f32 = 0.7;
/// So many of the subjects that are most like the query are its rivals. It loses this share of its lag behind the best.
const RIVALS: usize = 8;
const RIVAL_SHARE: f32 = 0.25;
/// The evidence that the best frame needs for the subject to be there at all, and from which any frame shows it.
const PRESENT: f32 = 3.9;
pub(super) const SURE: f32 = 5.4;
/// Once the subject is there, a frame shows it if it has this much evidence and is this near to the best frame.
const LIKELY: f32 = 2.4;
const NEAR_THE_BEST: f32 = 3.0;
/// A subject does not vanish between two frames, so the neighbours of a frame that shows it need this much less.
const STAYS: f32 = 3.0;
/// Frames with at least this cosine show the same scene.
const SAME_SCENE: f32 = 0.8;

/// A subject that is looked for.
#[derive(Debug, Clone)]
pub struct Query {
    vector: Vec<f32>,
}

/// Frames in a row that show the subject.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    /// The span runs from the first of them to the last.
    pub frames: Span,
    /// The span runs from the frame before them to the frame after. It is open where there is none.
    pub bounds: Span,
    /// The time of the frame that shows it most plainly, and the evidence there.
    pub best: f64,
    pub evidence: f32,
}

/// A frame's logit for each subject of the vocabulary.
pub(super) struct SubjectLogits {
    logits: Vec<f32>,
    median: f32,
}

impl MediaEngine {
    /// A subject of the vocabulary needs no model. Any other fetches the text model once.
    pub fn query(&self, subject: &str, job: &Job) -> Result<Query> {
        if let Some(query) = Query::of_known(subject) {
            return Ok(query);
        }
        let texts = Prompts::load().about(&vocabulary::plain(subject));
        let embedded = self.with_vision(Network::Texts, job, |vision| vision.embed_texts(texts, job))?;
        let mut vectors = embedded.map_err(|why| Error::Unavailable(message!("sight.cannot_search", subject, why)))?;
        // The model reads English best, so the vocabulary's English helps with other words that hold one of its subjects.
        let known = subjects_named_in(subject).into_iter().filter(|_| !subject.is_ascii()).filter_map(Query::of_known);
        vectors.extend(known.map(|query| query.vector));
        Ok(Query { vector: vector::mean(&vectors) })
    }
}

impl Query {
    /// `None` unless the words name a subject of the vocabulary.
    pub fn of_known(words: &str) -> Option<Self> {
        VOCABULARY.find(words).map(|subject| Self { vector: subject.vector.clone() })
    }

    /// For each embedding.
    fn evidence_in(&self, sight: &FrameEmbeddings) -> Vec<f32> {
        let mut rivals: Vec<_> =
            VOCABULARY.subjects.iter().map(|it| dot(&it.vector, &self.vector)).enumerate().collect();
        rivals.retain(|(_, likeness)| *likeness < 0.995);
        rivals.sort_by(|a, b| b.1.total_cmp(&a.1));
        let evidence = |embedding: &Vec<f32>| {
            let (all, own) = (SubjectLogits::of(embedding), logit(embedding, &self.vector));
            let best_rival = rivals.iter().take(RIVALS).map(|(index, _)| all.logits[*index]).fold(own, f32::max);
            all.evidence(own) - RIVAL_SHARE * (best_rival - own)
        };
        sight.embeddings.iter().map(evidence).collect()
    }
}

/// For each recording, in order of time. All are empty if the subject is in none.
pub fn matches(query: &Query, sights: &[FrameEmbeddings]) -> Vec<Vec<Match>> {
    let evidence: Vec<_> = sights.iter().map(|sight| query.evidence_in(sight)).collect();
    let best = evidence.iter().flatten().copied().fold(f32::MIN, f32::max);
    let enough = if best < PRESENT { f32::INFINITY } else { (best - NEAR_THE_BEST).clamp(LIKELY, SURE) };
    sights.iter().zip(&evidence).map(|(sight, evidence)| sight.matches(evidence, enough)).collect()
}

impl FrameEmbeddings {
    /// A recording whose frames show these subjects of the vocabulary, for tests that run no model.
    #[doc(hidden)]
    pub fn of_subjects<'a>(frames: impl IntoIterator<Item = (f64, &'a str)>) -> Self {
        let centre = vector::mean(&Vec::from_iter(VOCABULARY.subjects.iter().map(|subject| &subject.vector)));
        let frame = |(at, words)| {
            let text = Query::of_known(words).map_or_else(|| centre.clone(), |query| query.vector);
            let own: Vec<_> =
                text.iter().zip(&centre).map(|(own, common)| own - dot(&text, &centre) * common).collect();
            // A picture's cosine with a text that fits it is about this.
            let scale = 0.14 / dot(&own, &text).max(0.01);
            Self {
                frames: vec![(at, 0)],
                embeddings: vec![own.iter().map(|value| value * scale).collect()],
                blindness: None,
            }
        };
        Self::joined(frames.into_iter().map(frame))
    }

    fn matches(&self, evidence: &[f32], enough: f32) -> Vec<Match> {
        let own = |frame: usize| evidence[self.frames[frame].1];
        let embedding = |frame: usize| &self.embeddings[self.frames[frame].1];
        let mut shows: Vec<_> = (0..self.frames.len()).map(|frame| own(frame) >= enough).collect();
        let steps = (1..shows.len()).map(|frame| (frame - 1, frame));
        for (from, to) in steps.clone().chain(steps.rev().map(|(earlier, later)| (later, earlier))) {
            shows[to] |= shows[from] && own(to) >= enough - STAYS && dot(embedding(from), embedding(to)) >= SAME_SCENE;
        }
        let frames: Vec<_> = (0..shows.len()).collect();
        let runs = frames.chunk_by(|a, b| shows[*a] == shows[*b]).filter(|run| shows[run[0]]);
        let time = |frame: Option<usize>| Some(self.frames.get(frame?)?.0);
        let found = |run: &[usize]| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let best = run.iter().copied().max_by(|a, b| own(*a).total_cmp(&own(*b))).unwrap_or(first);
            Match {
                frames: Span::new(self.frames[first].0, self.frames[last].0),
                bounds: Span::new(
                    time(first.checked_sub(1)).unwrap_or(f64::NEG_INFINITY),
                    time(Some(last + 1)).unwrap_or(f64::INFINITY),
                ),
                best: self.frames[best].0,
                evidence: own(best),
            }
        };
        runs.map(found).collect()
    }
}

impl SubjectLogits {
    pub(super) fn of(embedding: &[f32]) -> Self {
        let logits: Vec<_> = VOCABULARY.subjects.iter().map(|subject| logit(embedding, &subject.vector)).collect();
        let median = *logits.clone().select_nth_unstable_by(logits.len() / 2, f32::total_cmp).1;
        Self { logits, median }
    }

    /// What a text's logit for this frame is worth, given how the frame scores with texts at large.
    pub(super) fn evidence(&self, logit: f32) -> f32 {
        logit - BACKGROUND_SHARE * self.median
    }

    pub(super) fn best(&self, is_wanted: impl Fn(&Subject) -> bool) -> Option<(&'static Subject, f32)> {
        let all = VOCABULARY.subjects.iter().zip(self.logits.iter().copied());
        all.filter(|(subject, _)| is_wanted(subject)).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
