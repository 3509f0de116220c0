//! Turns the frames that show a subject into stretches of footage that an edit can keep or leave out.

use clipwright_messages::message;
use clipwright_timeline::{Kind, Picture, Span};

use crate::sight::{FrameEmbeddings, Match, matches, subjects_named_in};
use crate::{Analyzer, Job, Media, Result};

/// A subject that enters or leaves within a shot is kept for so many seconds more on that side.
const MARGIN: f64 = 0.7;
/// A shot counts whole if the subject is in this share of it, and so does an end of a shot that is this short.
const MOST_OF_A_SHOT: f64 = 0.6;
const SHORTEST_REST: f64 = 2.0;
/// A subject that is out of sight for no longer than this has stayed.
const LONGEST_ABSENCE: f64 = 2.5;
/// Frames that look alike share an embedding, so a shot can change this many seconds from where a match begins or ends.
const LAG: f64 = 1.0;
/// Each edge of a moment may move by this share of its length to miss a word.
const FURTHEST_PAUSE: f64 = 0.35;

/// A stretch of a source that shows the subject.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Occurrence {
    pub span: Span,
    /// The time at which it shows most plainly, and the evidence there.
    pub best: f64,
    pub evidence: f32,
}

/// What each of these files shows. One with no picture shows nothing.
pub fn see_all(analyzer: &dyn Analyzer, all: &[Media], job: &Job) -> Result<Vec<FrameEmbeddings>> {
    analyzer.fetch_sight(job)?;
    let see = |media: &Media, job: &Job| {
        media.video.as_ref().map_or(Ok(FrameEmbeddings::default()), |_| analyzer.see(media, job))
    };
    job.each(message!("stage.looking"), all, see)
}

/// The stretches are in order and apart. If `is_exact`, the frames around each edge are examined for a change of shot.
pub fn occurrences(
    analyzer: &dyn Analyzer,
    media: &Media,
    found: &[Match],
    is_exact: bool,
    job: &Job,
) -> Result<Vec<Occurrence>> {
    let whole = Span::new(0.0, media.duration);
    let mut picture = Picture::default();
    if media.kind() == Kind::Video && !found.is_empty() {
        picture = analyzer.survey(media, job)?;
        let edges = found.iter().flat_map(edges_of).filter(|edge| is_exact && edge.length().is_finite());
        let edges = Span::merged(edges.filter_map(|edge| edge.padded(LAG).intersection(whole)), 0.0);
        let unexamined: Vec<_> = edges.iter().flat_map(|edge| edge.without(picture.examined.iter().copied())).collect();
        picture.learn(analyzer.examine(media, &unexamined, job)?);
    }
    let mut occurrences: Vec<Occurrence> = Vec::new();
    for found in found {
        let own = Occurrence { span: stretch_of(found, &picture, whole), best: found.best, evidence: found.evidence };
        let goes_on = |last: &&mut Occurrence| {
            let gap = Span::new(last.span.end, own.span.start);
            gap.length() <= 1e-3 || gap.length() <= LONGEST_ABSENCE && picture.changes_in(gap.padded(0.01)).count() == 0
        };
        match occurrences.last_mut().filter(goes_on) {
            Some(last) => {
                let plainer = if own.evidence > last.evidence { own } else { *last };
                *last = Occurrence { span: last.span.hull(own.span), ..plainer };
            }
            None => occurrences.push(own),
        }
    }
    for Occurrence { span, .. } in &mut occurrences {
        *span = with_rest_of_shots(*span, &picture, whole);
    }
    occurrences.dedup_by(|later, earlier| {
        let meets = later.span.start <= earlier.span.end;
        earlier.span = if meets { earlier.span.hull(later.span) } else { earlier.span };
        meets
    });
    Ok(occurrences)
}

/// For each file, the stretches that suit a theme. One that names subjects of the vocabulary goes by those, and so needs no
/// text model.
pub fn of_theme(
    analyzer: &dyn Analyzer,
    theme: &str,
    all: &[&Media],
    sights: &[FrameEmbeddings],
    job: &Job,
) -> Result<Vec<Vec<Span>>> {
    let (named, mut spans) = (subjects_named_in(theme), vec![Vec::new(); all.len()]);
    for subject in if named.is_empty() { vec![theme] } else { named } {
        for ((spans, media), found) in spans.iter_mut().zip(all).zip(matches(&analyzer.query(subject, job)?, sights)) {
            spans.extend(
                occurrences(analyzer, media, &found, false, job)?.into_iter().map(|occurrence| occurrence.span),
            );
        }
    }
    Ok(spans.into_iter().map(|spans| Span::merged(spans, 0.0)).collect())
}

impl Occurrence {
    /// About so many `seconds` around its best frame. `voice` is where someone is heard, in order.
    pub fn moment(&self, seconds: f64, voice: &[Span]) -> Span {
        if self.span.length() <= 1.5 * seconds {
            return self.span;
        }
        let start = (self.best - seconds / 2.0).clamp(self.span.start, self.span.end - seconds);
        let pauses = self.span.without(voice.iter().copied());
        let in_pause = |time: f64| {
            let nearest = pauses.iter().map(|pause| time.clamp(pause.start, pause.end));
            let nearest = nearest.min_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()));
            nearest.filter(|it| (it - time).abs() <= FURTHEST_PAUSE * seconds).unwrap_or(time)
        };
        Span::new(in_pause(start), in_pause(start + seconds))
    }
}

/// The times between which the subject comes, and those between which it goes.
fn edges_of(found: &Match) -> [Span; 2] {
    [Span::new(found.bounds.start, found.frames.start), Span::new(found.frames.end, found.bounds.end)]
}

fn stretch_of(found: &Match, picture: &Picture, whole: Span) -> Span {
    let change_near = |edge: Span| {
        let distance = |at: &f64| (at - at.clamp(edge.start, edge.end)).abs();
        picture.changes_in(edge.padded(LAG)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let [comes, goes] = edges_of(found);
    let edge = |edge: Span, margin: f64| {
        change_near(edge).filter(|_| edge.length().is_finite()).unwrap_or(edge.middle() + margin)
    };
    let around = Span::new(comes.middle() - MARGIN, goes.middle() + MARGIN);
    let span = Some(Span::new(edge(comes, -MARGIN), edge(goes, MARGIN))).filter(|it| it.contains(found.best));
    span.unwrap_or(around).intersection(whole).unwrap_or(whole)
}

/// Only where every frame was examined is it known how far a shot goes.
fn with_rest_of_shots(span: Span, picture: &Picture, whole: Span) -> Span {
    let start = picture.changes_in(Span::new(whole.start, span.start + 0.01)).next_back().unwrap_or(whole.start);
    let end = picture.changes_in(Span::new(span.end - 0.01, whole.end)).next().unwrap_or(whole.end);
    let is_known = picture.examined.iter().any(|seen| seen.start <= start && end <= seen.end + 1e-3);
    let is_most = is_known && span.length() >= MOST_OF_A_SHOT * (end - start);
    let reach = |edge: f64, own: f64| if is_most || (edge - own).abs() <= SHORTEST_REST { edge } else { own };
    Span::new(reach(start, span.start), reach(end, span.end))
}
