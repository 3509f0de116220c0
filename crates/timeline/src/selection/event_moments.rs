//! The candidates that hold an event whole, with more or less of its run-up and its landing.

use super::Reason;
use super::events::Event;
use super::moments::{EXCITING, Moment, PADDING, UsableRange};
use crate::Span;
use crate::language::{Closure, closure};

/// The seconds before an event and after it that are tried. Each edge can then move by up to [`PLAY`].
const RUN_UPS: [f64; 5] = [0.4, 1.2, 2.2, 3.4, 5.0];
const LANDINGS: [f64; 4] = [0.4, 1.2, 2.2, 3.4];
const PLAY: f64 = 0.6;
/// A viewer needs about so many seconds to take in a scene, and to see how it ended.
const GOOD_RUN_UP: f64 = 1.2;
const GOOD_LANDING: f64 = 1.0;
/// What the strongest event of raw footage gains, in seconds of its peak.
const MAIN_EVENT: f64 = 3.0;
const LONGEST_REACTION: f64 = 2.0;
/// The interest is smoothed, so an event can seem to reach so many seconds into the next shot.
const BLURRED_EDGE: f64 = 1.0;
/// An edge moves at most this far to get out of speech.
const FURTHEST_PAUSE: f64 = 4.0;

/// Where an edge may lie without cutting a word, and what it loses there in seconds of perfect footage.
#[derive(Clone, Copy)]
struct Pause {
    span: Span,
    cost: f64,
}

impl UsableRange<'_> {
    pub(super) fn events(&self) -> Vec<Moment> {
        self.source.events.during(self.range).iter().flat_map(|event| self.candidates_for(event)).collect()
    }

    fn candidates_for(&self, event: &Event) -> Vec<Moment> {
        let (picture, near) = (&self.source.picture, event.span.padded(RUN_UPS[4] + FURTHEST_PAUSE));
        let inner = event.span.padded(-BLURRED_EDGE.min(event.span.length() / 3.0));
        let cuts = picture.changes_in(near).filter(|at| !inner.contains(*at));
        let shot = cuts.fold(near, |shot, at| match at < event.span.middle() {
            true => Span::new(shot.start.max(at), shot.end),
            false => Span::new(shot.start, shot.end.min(at)),
        });
        let parts = self.range.without(picture.flaws.iter().filter_map(|flawed| event.barred_by(flawed)));
        let bounds = parts.into_iter().filter_map(|part| part.intersection(shot));
        let Some(bounds) = bounds.max_by(|a, b| a.overlap(event.span).total_cmp(&b.overlap(event.span))) else {
            return Vec::new();
        };
        let Some(core) = event.span.intersection(bounds) else { return Vec::new() };

        // Narrated footage has better things to fill a cut with than a long wait.
        let kinds = if self.narration < 0.5 { usize::MAX } else { 2 };
        let with_landings = |run_up: f64| {
            LANDINGS.iter().take(kinds).map(move |landing| Span::new(core.start - run_up, core.end + landing))
        };
        let mut wanted: Vec<_> = (RUN_UPS.into_iter().take(kinds))
            .flat_map(with_landings)
            .filter_map(|span| span.intersection(bounds))
            .collect();
        // An event that is longer than the cut gives each stretch of the cut's length.
        let beyond = (core.padded(RUN_UPS[0]).length() - self.goal.seconds).max(0.0);
        let starts = (0..=(2.0 * beyond) as u32)
            .filter(|_| beyond > 0.0)
            .map(|half| core.start - RUN_UPS[0] + f64::from(half) / 2.0);
        wanted.extend(starts.filter_map(|start| Span::new(start, start + self.goal.seconds).intersection(bounds)));
        let pauses = self.pauses(bounds);
        let mut moments: Vec<_> =
            wanted.into_iter().filter_map(|span| self.holding(event, core, span, &pauses)).collect();
        moments.sort_by(|a, b| a.span.start.total_cmp(&b.span.start).then(a.span.end.total_cmp(&b.span.end)));
        moments.dedup_by_key(|moment| moment.span);
        moments
    }

    /// The candidate that is nearest to `wanted` and cuts no word.
    fn holding(&self, event: &Event, core: Span, wanted: Span, pauses: &[Pause]) -> Option<Moment> {
        let within = |pause: &Pause, time: f64| time.clamp(pause.span.start, pause.span.end);
        let nearest = |time: f64, allowed: Span| {
            let loss = |pause: &&Pause| pause.cost + 0.5 * (within(pause, time) - time).abs();
            let usable = pauses.iter().filter(|pause| allowed.padded(1e-6).contains(within(pause, time)));
            let pause = usable.min_by(|a, b| loss(a).total_cmp(&loss(b)))?;
            let edge = within(pause, time);
            Some((
                edge,
                Span::new(within(pause, edge - PLAY), within(pause, (edge + PLAY).min(allowed.end))),
                pause.cost,
            ))
        };
        let (start, starts, start_cost) =
            nearest(wanted.start, Span::new(wanted.start - FURTHEST_PAUSE, wanted.start.max(core.start)))?;
        let (end, ends, end_cost) =
            nearest(wanted.end, Span::new(wanted.end.min(core.end), wanted.end + FURTHEST_PAUSE))?;
        // No later change of length may take the least run-up and landing away.
        let starts = Span::new(starts.start, starts.end.min(core.start - RUN_UPS[0]).max(start));
        let ends = Span::new(ends.start.max((core.end + LANDINGS[0]).min(end)), ends.end);
        let span = Some(Span::new(start, end)).filter(|span| span.length() >= 1.5_f64.min(self.goal.seconds))?;

        let mut moment = self.moment(span, starts, ends);
        let cheered = event.reaction.map_or(0.0, |reaction| reaction.overlap(span).min(LONGEST_REACTION));
        let framing = (core.start - start).clamp(0.0, GOOD_RUN_UP) + (end - core.end).clamp(0.0, GOOD_LANDING);
        let speaks = self.source.speech().any(|speech| speech.overlap(span) > 0.0);
        moment.value +=
            self.wordless_strength(span) * span.length() + self.weight_of(event) * (0.7 * framing + 0.3 * cheered);
        // The interest of a long, mild event adds up to more than that of the brief one which the footage is about.
        let is_whole = span.overlap(event.span) >= event.span.length() - 1e-3;
        let prominence = (event.strength / self.strongest).powi(4) * f64::from(is_whole) * (1.0 - self.narration);
        moment.value += MAIN_EVENT * self.weight_of(event) * prominence;
        moment.value -= (start_cost + end_cost) * (0.15 + self.narration);
        let reasons = [
            (speaks, Reason::SpokenPassage),
            (cheered > 0.5, Reason::Reaction),
            (self.source.excitement_in(span).1 >= EXCITING && !speaks, Reason::ExcitingSound),
        ];
        moment.reasons.extend(reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)));
        Some(moment)
    }

    /// The quiet between phrases and, at a cost, the instants between words.
    fn pauses(&self, bounds: Span) -> Vec<Pause> {
        let phrases = bounds.padded(PADDING[2]).touching(&self.source.phrases, |phrase| phrase.span);
        let quiet = bounds.without(phrases.iter().map(|phrase| phrase.span.padded(PADDING[1])));
        let between_phrases = quiet.into_iter().map(|span| {
            let before =
                self.source.phrases[..self.source.phrases.partition_point(|it| it.span.end <= span.start)].last();
            let is_open =
                before.and_then(|it| it.words.last()).is_some_and(|word| closure(&word.text) != Closure::Sentence);
            Pause { span, cost: if is_open && span.length() < 1.0 { 6.0 } else { 0.0 } }
        });
        let words: Vec<_> = phrases.iter().flat_map(|phrase| &phrase.words).collect();
        let instants = words.windows(2).map(|pair| pair[0].span.end.midpoint(pair[1].span.start));
        let between_words =
            instants.filter(|at| bounds.contains(*at)).map(|at| Pause { span: Span::new(at, at), cost: 12.0 });
        between_phrases.chain(between_words).collect()
    }
}
