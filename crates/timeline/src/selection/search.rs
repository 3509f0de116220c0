//! Finds the best set of moments: a knapsack over length, with a beam so that choices can depend on each other.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::moments::Moment;
use super::{Footage, Goal, LENGTH_TOLERANCE, Reason, ramp};
use crate::Span;

/// Partial cuts are kept apart by length, in this many steps up to the goal.
const LENGTH_STEPS: f64 = 90.0;
/// Talk is what tells the story, so a highlight is rewarded for as large a share of it as the footage has, up to this.
const SPOKEN_SHARE: f64 = 0.4;
const BEAM_WIDTH: usize = 6;
/// How many earlier clips a moment is compared with.
const MEMORY: usize = 10;
/// Two moments this close are shown as one, since a cut between them would only look like a glitch.
const RUN_ON_SECONDS: f64 = 1.0;
/// The strength of its best event from which raw footage begins to be about its events, and wholly is.
const EVENTFUL: [f64; 2] = [0.6, 1.2];
/// Events take the pull towards an even spread from raw footage. Narrated footage gets more, or they would crowd it out.
const SPREAD_CHANGES: [f64; 2] = [-0.92, 0.5];
/// In raw footage with events: what each cut costs, and an ending in which nothing happens.
const CUT_COST: f64 = 0.5;
const DULL_ENDING_COST: f64 = 2.5;

/// A cut so far: its last moment, and the cut before that.
struct Partial {
    last: usize,
    before: Option<Rc<Partial>>,
    value: f64,
    seconds: f64,
    /// How much of the speech that is wanted it has.
    spoken: f64,
    /// The least and the most that it can last.
    lengths: Span,
}

/// The chosen moments in order, neighbours that run on made one. `moments` are in order of their start.
pub(super) fn best(moments: &[Moment], goal: &Goal, footage: &[Footage]) -> Vec<Moment> {
    let spoken = moments.iter().filter(|moment| moment.meaning.is_some()).map(|moment| moment.place);
    let talk: f64 = Span::merged(spoken, 0.0).iter().map(|place| place.length()).sum();
    let (narration, has_events) = (narration(footage), ramp(super::strongest_event(footage), EVENTFUL));
    let search = Search {
        moments,
        goal,
        wanted_speech: goal.seconds * talk.min(SPOKEN_SHARE),
        eventfulness: (1.0 - narration) * has_events,
        spread: 1.0 + has_events * (SPREAD_CHANGES[0] + (SPREAD_CHANGES[1] - SPREAD_CHANGES[0]) * narration),
    };
    let step_of = |partial: &Partial| (partial.seconds / goal.seconds * LENGTH_STEPS) as usize;
    let mut beams: BTreeMap<usize, Vec<Rc<Partial>>> = BTreeMap::new();
    // Cuts whose last moment overlaps the moment at hand, by that last moment.
    let mut waiting: Vec<(usize, Vec<Rc<Partial>>)> = Vec::new();
    let mut winner: Option<(f64, Rc<Partial>)> = None;
    for (index, moment) in moments.iter().enumerate() {
        for partial in waiting.extract_if(.., |(last, _)| ends_before(&moments[*last], moment)).flat_map(|(_, all)| all)
        {
            let beam = beams.entry(step_of(&partial)).or_default();
            beam.push(partial);
            beam.sort_by(|a, b| search.promise(b, moment).total_cmp(&search.promise(a, moment)));
            beam.truncate(BEAM_WIDTH);
        }
        let mut likeness = BTreeMap::new();
        let mut extended: BTreeMap<usize, Partial> = BTreeMap::new();
        for before in beams.values().flatten().map(Some).chain([None]) {
            let partial = search.extend(before, index, &mut likeness);
            let is_best =
                extended.get(&step_of(&partial)).is_none_or(|rival| search.worth(&partial) > search.worth(rival));
            if is_best && partial.lengths.start <= goal.seconds + LENGTH_TOLERANCE * 0.8 {
                extended.insert(step_of(&partial), partial);
            }
        }
        let extended: Vec<_> = extended.into_values().map(Rc::new).collect();
        for partial in &extended {
            let total = search.final_value(partial);
            if winner.as_ref().is_none_or(|(best, _)| total > *best) {
                winner = Some((total, Rc::clone(partial)));
            }
        }
        waiting.push((index, extended));
    }
    let mut chosen: Vec<_> =
        winner.iter().flat_map(|(_, partial)| partial.backwards()).map(|index| &moments[index]).collect();
    chosen.reverse();
    explained(joined(&chosen))
}

struct Search<'a> {
    moments: &'a [Moment],
    goal: &'a Goal,
    wanted_speech: f64,
    /// From 0, for footage that is narrated or in which nothing stands out, to 1.
    eventfulness: f64,
    /// The pull towards an even spread, which is 1 without events.
    spread: f64,
}

impl Search<'_> {
    /// `likeness` remembers how like each earlier moment this one is.
    fn extend(&self, before: Option<&Rc<Partial>>, index: usize, likeness: &mut BTreeMap<usize, f64>) -> Partial {
        let moment = &self.moments[index];
        // Edges fall on frames, which takes a little from each end of the range.
        let rounding = self.goal.rate.time_of(1).min(moment.lengths().length() / 2.0);
        let (seconds, lengths) = (moment.span.length(), moment.lengths().padded(-rounding));
        let spoken_before = before.map_or(0.0, |before| before.spoken);
        let spoken = (spoken_before + seconds * f64::from(moment.meaning.is_some())).min(self.wanted_speech);
        let own_value = moment.value + spoken - spoken_before;
        let Some(before) = before else {
            let value = own_value + self.edge_weight() * moment.hook - self.skipped(0.0, moment.place.start);
            return Partial { last: index, before: None, value, seconds, spoken, lengths };
        };
        let previous = &self.moments[before.last];
        let repetition = (before.backwards().take(MEMORY))
            .map(|earlier| *likeness.entry(earlier).or_insert_with(|| alike(&self.moments[earlier], moment)))
            .fold(0.0, f64::max);
        let (mut seconds, mut lengths) = (
            before.seconds + seconds,
            Span::new(before.lengths.start + lengths.start, before.lengths.end + lengths.end),
        );
        if runs_on(previous, moment) {
            seconds += moment.span.start - previous.span.end;
            lengths.start += moment.starts.end - previous.ends.start;
            lengths.end += moment.starts.start - previous.ends.end;
        } else if previous.source == moment.source {
            // Close neighbours cannot both grow into the gap between them.
            lengths.end -= (previous.ends.end - moment.starts.start).max(0.0);
        }
        let is_monotonous = previous.meaning.is_none() && moment.meaning.is_none();
        let value = before.value + own_value
            // A second event in the same scene is no repeat.
            - repetition * moment.span.length() / (1.0 + 2.0 * moment.interest.max(0.0))
            - CUT_COST * self.eventfulness * f64::from(!runs_on(previous, moment))
            - 0.08 * moment.span.length() * f64::from(is_monotonous)
            - self.skipped(previous.place.end, moment.place.start);
        Partial { last: index, before: Some(Rc::clone(before)), value, seconds, spoken, lengths }
    }

    /// Compares cuts of nearly the same length fairly.
    fn worth(&self, partial: &Partial) -> f64 {
        partial.value - 0.6 * partial.seconds
    }

    /// The same, counting the footage that each has passed over since its last moment.
    fn promise(&self, partial: &Partial, next: &Moment) -> f64 {
        self.worth(partial) - self.skipped(self.moments[partial.last].place.end, next.place.start)
    }

    fn final_value(&self, partial: &Partial) -> f64 {
        let (last, wanted) = (&self.moments[partial.last], self.goal.seconds);
        let miss = (partial.lengths.start - wanted).max(wanted - partial.lengths.end).max(0.0);
        let out_of_tolerance = if miss > LENGTH_TOLERANCE * 0.7 { 40.0 + 15.0 * miss } else { 3.0 * miss };
        // Length that comes from stretching or squeezing is worth less than length that was chosen.
        let stretch = (partial.seconds - wanted).abs() + 0.6 * (partial.seconds - wanted);
        partial.value + self.edge_weight() * last.payoff
            - self.skipped(last.place.end, 1.0)
            - DULL_ENDING_COST
                * self.eventfulness
                * (1.0 - ramp(last.interest, [0.2, 0.7]))
                * f64::from(last.meaning.is_none())
            - stretch
            - out_of_tolerance
    }

    /// The cost of passing over footage grows with the square, so an even spread loses least.
    fn skipped(&self, from: f64, to: f64) -> f64 {
        0.6 * self.goal.seconds * (to - from).powi(2) * self.spread
    }

    fn edge_weight(&self) -> f64 {
        (self.goal.seconds * 0.06).min(3.0)
    }
}

impl Partial {
    fn backwards(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self), |partial| partial.before.as_deref()).map(|partial| partial.last)
    }
}

impl Drop for Partial {
    /// Unlinks in a loop: a long cut would overflow the stack if each link dropped the next.
    fn drop(&mut self) {
        let mut next = self.before.take();
        while let Some(mut partial) = next.and_then(Rc::into_inner) {
            next = partial.before.take();
        }
    }
}

fn narration(footage: &[Footage]) -> f64 {
    let narrated: f64 = footage.iter().map(|source| source.narration() * source.seconds()).sum();
    narrated / footage.iter().map(Footage::seconds).sum::<f64>()
}

fn ends_before(earlier: &Moment, later: &Moment) -> bool {
    earlier.source < later.source || earlier.span.end <= later.span.start + 1e-6
}

fn runs_on(earlier: &Moment, later: &Moment) -> bool {
    let only_quiet_between = earlier.ends.end >= later.starts.start - 1e-6;
    earlier.source == later.source && only_quiet_between && later.span.start - earlier.span.end <= RUN_ON_SECONDS
}

/// The share of a moment's length that is wasted by having seen or heard the other.
fn alike(a: &Moment, b: &Moment) -> f64 {
    let looks = a.appearance.likeness(&b.appearance);
    match (&a.meaning, &b.meaning) {
        (Some(a), Some(b)) => 0.2 * looks + a.likeness(b).powi(2),
        (None, None) => 0.5 * looks,
        _ => 0.3 * looks,
    }
}

fn joined(chosen: &[&Moment]) -> Vec<Moment> {
    let mut joined: Vec<Moment> = Vec::new();
    for moment in chosen {
        match joined.last_mut().filter(|last| runs_on(last, moment)) {
            Some(last) => {
                (last.span.end, last.reach.end) = (moment.span.end, moment.reach.end);
                (last.ends, last.payoff) = (moment.ends, moment.payoff);
                last.meaning = last.meaning.take().or_else(|| moment.meaning.clone());
                last.reasons.extend(&moment.reasons);
            }
            None => joined.push((*moment).clone()),
        }
    }
    joined
}

/// Adds the reasons that come from a moment's place in the cut.
fn explained(mut chosen: Vec<Moment>) -> Vec<Moment> {
    let count = chosen.len();
    for (position, moment) in chosen.iter_mut().enumerate() {
        let reasons = &mut moment.reasons;
        reasons.extend((position == 0 && count > 1 && moment.hook >= 0.4).then_some(Reason::Hook));
        reasons.extend((position + 1 == count && count > 1 && moment.payoff >= 0.4).then_some(Reason::Payoff));
        reasons.extend(reasons.is_empty().then_some(Reason::Variety));
        if reasons.contains(&Reason::SpokenPassage) {
            reasons.retain(|reason| *reason != Reason::WholeThought);
        }
        reasons.sort();
        reasons.dedup();
    }
    chosen
}
