//! The candidate moments and their values. A value counts seconds of perfect footage.

use super::meaning::{Meaning, Topics};
use super::thoughts::{self, Thought};
use super::{Appearance, Event, Footage, Goal, Reason};
use crate::sequence::DISSOLVE_SECONDS;
use crate::{Flaw, Span};

/// The pause that is kept around speech: least, usual and most.
pub(super) const PADDING: [f64; 3] = [0.06, 0.15, 0.2];
/// A shot that shows for less than this at the edge of a clip is a flash.
pub(crate) const FLASH_SECONDS: f64 = 0.3;
/// How far the edge of a wordless moment may move, and how long a spoken one may linger.
const PLAY: f64 = 0.8;
const SHORTEST_WORDLESS: f64 = 1.2;
const SHORT_WORDLESS: f64 = 2.5;
/// A longer stretch between words is something to look at.
const LONGEST_PAUSE: f64 = 3.0;
const LONGEST_REACTION: f64 = 2.5;
/// Excitement from this level up is worth a mention.
pub(crate) const EXCITING: f64 = 0.5;
/// What a second gains by an interest of 1, in raw footage and in narrated.
const INTEREST_WORTH: [f64; 2] = [0.7, 0.18];
/// What a moment gains by holding all of an event, and loses by each edge within one, in seconds of that event's peak.
const WHOLE_EVENT: f64 = 1.5;
const BROKEN_EVENT: f64 = 1.0;
/// The strength from which an event is worth a mention.
const PLAIN_EVENT: f64 = 1.3;
/// What a second loses by having been filmed by accident.
const ACCIDENT_COST: f64 = 0.4;

#[derive(Debug, Clone)]
pub(super) struct Moment {
    pub(super) source: usize,
    /// Where it would start and end by itself.
    pub(super) span: Span,
    /// Where its start may lie.
    pub(super) starts: Span,
    /// Where its end may lie.
    pub(super) ends: Span,
    /// All that it could come to show, with a dissolve at each end.
    pub(super) reach: Span,
    /// Where it lies in all of the footage, from 0 to 1.
    pub(super) place: Span,
    pub(super) value: f64,
    /// How well it would open the highlight, and close it, from 0 to 1.
    pub(super) hook: f64,
    pub(super) payoff: f64,
    /// The mean of [`super::Events::interest`].
    pub(super) interest: f64,
    pub(super) appearance: Appearance,
    /// `None` if it is wordless.
    pub(super) meaning: Option<Meaning>,
    pub(super) reasons: Vec<Reason>,
}

/// All candidates, in order of their start.
pub(super) fn list(footage: &[Footage], goal: &Goal) -> Vec<Moment> {
    let topics = Topics::of(footage);
    let total: f64 = footage.iter().flat_map(|source| &source.ranges).map(|range| range.length()).sum();
    let longest = (goal.seconds * 0.5).clamp(12.0, 30.0).min(goal.seconds);
    let (mut moments, mut earlier, strongest) = (Vec::new(), 0.0, super::strongest_event(footage));
    for (index, source) in footage.iter().enumerate() {
        let mut thoughts = thoughts::list(source, longest).peekable();
        let narration = source.narration();
        for range in &source.ranges {
            let setting = UsableRange { index, source, range: *range, goal, narration, strongest };
            let mut found = [setting.wordless(), setting.events()].concat();
            while let Some(thought) = thoughts.next_if(|thought| thought.span.start < range.end) {
                found.extend(setting.spoken(&thought, &topics));
            }
            found.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
            moments.extend(found.into_iter().map(|moment| {
                let Span { start, end } = moment.span.shifted(earlier - range.start);
                Moment { place: Span::new(start / total, end / total), ..moment }
            }));
            earlier += range.length();
        }
    }
    moments
}

impl Moment {
    /// The least and the most that it can last.
    pub(super) fn lengths(&self) -> Span {
        Span::new(self.ends.start - self.starts.end, self.ends.end - self.starts.start)
    }
}

/// One usable range of one source.
pub(super) struct UsableRange<'a> {
    index: usize,
    pub(super) source: &'a Footage,
    pub(super) range: Span,
    pub(super) goal: &'a Goal,
    /// See [`Footage::narration`].
    pub(super) narration: f64,
    /// The strength of the strongest event of all sources.
    pub(super) strongest: f64,
}

impl UsableRange<'_> {
    fn spoken(&self, thought: &Thought<'_>, topics: &Topics) -> Option<Moment> {
        let (speech, [least, usual, most]) = (thought.span, PADDING);
        let is_damaged = self.source.picture.spans_with(Flaw::Damaged).any(|damage| damage.overlap(speech) > 0.0);
        if is_damaged || speech.overlap(self.range) < speech.length() - least {
            return None;
        }
        // The pause is shared with the speech on its other side.
        let margin = |pause: f64| (pause / 2.0).min(least);
        let (before, after) = (speech.start - thought.quiet.start, thought.quiet.end - speech.end);
        let quiet = Span::new(thought.quiet.start + margin(before), thought.quiet.end - margin(after));
        let free = quiet.intersection(self.range).unwrap_or(speech);
        let is_flawed = self.source.flaws_under_speech().any(|flawed| flawed.overlap(speech) > 0.0);
        let clean =
            free.without(self.source.flaws_under_speech()).into_iter().find(|part| part.contains(speech.middle()));
        let bounds = clean.filter(|_| !is_flawed).unwrap_or(free);
        let within = |time: f64| time.clamp(bounds.start, bounds.end);

        let is_lively = |seconds: &f64| {
            self.source.excitement_in(Span::new(0.0, 0.5).shifted(speech.end + seconds - 0.5)).0 >= EXCITING
        };
        let halves = (1..).map(|count| f64::from(count) * 0.5).take_while(|seconds| *seconds <= LONGEST_REACTION);
        let reaction = halves.take_while(|seconds| speech.end + seconds <= bounds.end).take_while(is_lively).last();
        let tail = reaction.filter(|seconds| *seconds >= 1.0);
        let span = Span::new(within(speech.start - usual), within(speech.end + tail.unwrap_or(usual)));
        let starts = Span::new(within(speech.start - most), within(speech.start - least));
        let earliest_end = speech.end + tail.map_or(least, |seconds| seconds * 0.6);
        let ends = Span::new(within(earliest_end), within(span.end + PLAY));

        let meaning = topics.meaning(&thought.words, thought.language);
        let mut moment = self.moment(span, starts, ends);
        let (excitement, _) = self.source.excitement_in(span);
        let strength = 0.12
            + 0.65 * meaning.worth
            + 0.25 * self.source.beauty(span)
            + 0.1 * excitement
            + 0.1 * f64::from(tail.is_some());
        let drags = (span.length() - (self.goal.seconds / 4.0).clamp(5.0, 15.0)).max(0.0);
        moment.value += strength * span.length() - thought.cost - 0.15 * drags - self.flaw_cost(is_flawed, span);
        // The recording may have stopped in the middle of it.
        let is_cut_off = self.range.end - speech.end < least;
        moment.value -= 4.0 * f64::from(is_cut_off);
        moment.hook = moment.hook.max(f64::from(meaning.opens)).max(0.7 * f64::from(meaning.has_feeling));
        moment.payoff = moment.payoff.max(f64::from(meaning.concludes || tail.is_some()));
        let reasons = [
            (true, if thought.is_whole && !is_cut_off { Reason::WholeThought } else { Reason::SpokenPassage }),
            (meaning.centrality > 0.53, Reason::MainTopic),
            (meaning.has_feeling, Reason::Feeling),
            (tail.is_some(), Reason::Reaction),
            (is_flawed, Reason::BestAvailable),
        ];
        moment.reasons.extend(reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)));
        Some(Moment { meaning: Some(meaning), ..moment })
    }

    fn wordless(&self) -> Vec<Moment> {
        let (picture, flaws) = (&self.source.picture, &self.source.picture.flaws);
        let unusable = picture.spans_with(Flaw::Black).chain(picture.spans_with(Flaw::Damaged));
        let free = self.range.without(self.source.speech().map(|speech| speech.padded(PADDING[2])).chain(unusable));
        let mut moments = Vec::new();
        for stretch in free {
            let clean = stretch.without(flaws.iter().map(|flawed| flawed.span));
            let spoiled = stretch.without(clean.iter().copied());
            for (bounds, is_flawed) in
                clean.iter().map(|bounds| (*bounds, false)).chain(spoiled.iter().map(|bounds| (*bounds, true)))
            {
                moments.extend(self.windows(bounds).into_iter().map(|span| self.scene(span, bounds, is_flawed)));
            }
        }
        moments
    }

    /// Windows of a short and a long kind, every half second or more, from one end of the bounds to the other.
    fn windows(&self, bounds: Span) -> Vec<Span> {
        let lengths = [SHORT_WORDLESS, 4.0].map(|seconds| seconds.min(bounds.length()).min(self.goal.seconds));
        let mut windows = Vec::new();
        for length in lengths.into_iter().filter(|length| *length >= SHORTEST_WORDLESS.min(self.goal.seconds)) {
            let slack = bounds.length() - length;
            let steps = slack.ceil();
            let start = |step: u32| bounds.start + slack * f64::from(step) / steps.max(1.0);
            windows.extend((0..=steps as u32).map(|step| Span::new(start(step), start(step) + length)));
        }
        windows.dedup();
        windows
    }

    fn scene(&self, span: Span, bounds: Span, is_flawed: bool) -> Moment {
        let inward = ((span.length() - SHORTEST_WORDLESS) / 2.0).clamp(0.0, PLAY * 0.7);
        let outward = if is_flawed { PADDING[2] } else { PLAY };
        let starts = Span::new((span.start - outward).max(bounds.start).min(span.start), span.start + inward);
        let ends = Span::new(span.end - inward, (span.end + outward).min(bounds.end).max(span.end));
        let mut moment = self.moment(span, starts, ends);
        let (excitement, _) = self.source.excitement_in(span);
        let strength = self.wordless_strength(span);
        // A quiet pause in talk is dead air, whatever it looks like, and a voice without words is talk that was missed.
        let is_dead_air = bounds.length() < LONGEST_PAUSE && excitement < EXCITING && self.source.speaks_near(bounds);
        let unheard: f64 = self.source.unheard.iter().map(|voice| voice.overlap(span)).sum();
        let scrappy = (SHORT_WORDLESS.min(self.goal.seconds) - span.length()).max(0.0);
        moment.value += strength * span.length() * f64::from(!is_dead_air) - scrappy - 1.5 * unheard;
        moment.value -= self.flaw_cost(is_flawed, span);
        let reasons = [
            (excitement >= EXCITING, Reason::ExcitingSound),
            (self.source.motion(span) >= 0.4, Reason::Motion),
            (self.source.beauty(span) >= 0.6 && !is_flawed, Reason::ClearPicture),
            (is_flawed, Reason::BestAvailable),
        ];
        moment.reasons.extend(reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)));
        moment
    }

    /// What a second without words is worth for its picture and its sound, whatever happens in it.
    pub(super) fn wordless_strength(&self, span: Span) -> f64 {
        let (source, (excitement, _)) = (self.source, self.source.excitement_in(span));
        0.22 + 0.25 * source.beauty(span) + 0.15 * source.motion(span) + 0.25 * excitement
            - ACCIDENT_COST * source.accidental_share(span)
    }

    /// What a second of the event's peak is worth.
    pub(super) fn weight_of(&self, event: &Event) -> f64 {
        self.interest_worth(event.span) * event.strength
    }

    /// Someone who wants a stretch out has overruled what happens in it.
    fn interest_worth(&self, span: Span) -> f64 {
        let unwanted = self.source.favoured.iter().map(|(stretch, weight)| stretch.overlap(span) * weight.min(0.0));
        let [raw, narrated] = INTEREST_WORTH;
        (raw + (narrated - raw) * self.narration) * (1.0 + unwanted.sum::<f64>() / span.length()).max(0.0)
    }

    /// What all kinds of moment have in common.
    pub(super) fn moment(&self, span: Span, starts: Span, ends: Span) -> Moment {
        let picture = &self.source.picture;
        // A shot change that no choice of edge can keep clear of.
        let traps =
            [Span::new(starts.end, starts.start + FLASH_SECONDS), Span::new(ends.end - FLASH_SECONDS, ends.start)];
        let flashes = traps.into_iter().flat_map(|trap| picture.changes_in(trap)).count();
        let reach =
            Span::new(starts.start, ends.end).padded(DISSOLVE_SECONDS / 2.0).intersection(self.range).unwrap_or(span);
        // What is known to be good beats what only seems so, and so choosing again settles.
        let is_examined = picture.examined.iter().any(|seen| seen.overlap(reach) > reach.length() - 1e-3);
        let (excitement, peak) = self.source.excitement_in(span);
        let favoured: f64 = self.source.favoured.iter().map(|(stretch, weight)| stretch.overlap(span) * weight).sum();
        let (interest, events) = (self.source.events.interest.mean(span), self.source.events.during(span));
        let is_at_cut = |edge: f64| picture.changes_in(Span::new(edge, edge).padded(0.1)).next().is_some();
        let broken_edges = |event: &Event| {
            u8::from(span.start > event.span.start + 0.3 && !is_at_cut(span.start))
                + u8::from(span.end < event.span.end - 0.3 && !is_at_cut(span.end))
        };
        let wholeness = |event: &Event| match broken_edges(event) {
            0 => WHOLE_EVENT * self.weight_of(event) * event.span.overlap(span) / event.span.length(),
            edges => -BROKEN_EVENT * self.weight_of(event) * f64::from(edges),
        };
        let happening =
            self.interest_worth(span) * interest * span.length() + events.iter().map(wholeness).sum::<f64>();
        let reasons = [
            (favoured > 0.3 * span.length(), Reason::Favoured),
            (events.iter().any(|event| event.strength >= PLAIN_EVENT && broken_edges(event) == 0), Reason::Event),
        ];
        Moment {
            source: self.index,
            span,
            starts,
            ends,
            reach,
            place: Span::default(),
            value: 0.12 * span.length() * f64::from(is_examined) - 4.0 * flashes as f64
                + super::FAVOURED_WORTH * favoured
                + happening,
            hook: (0.5 * self.source.motion(span) + 0.5 * peak).max(interest.min(1.0)),
            payoff: excitement.max(interest.min(1.0)),
            interest,
            appearance: self.source.appearance(span),
            meaning: None,
            reasons: reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect(),
        }
    }

    /// More than any clean moment can lose, and less than missing the length.
    fn flaw_cost(&self, is_flawed: bool, span: Span) -> f64 {
        f64::from(is_flawed) * (self.goal.seconds.min(20.0) + 3.0 * span.length())
    }
}
