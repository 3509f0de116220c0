//! Finds several passages of one sequence that each stand alone.

mod boundaries;
mod topic_changes;

use std::ops::Range;

use self::boundaries::Boundary;
use super::meaning::{Meaning, Topics};
use super::{FAVOURED_WORTH, Footage, Reason, mean};
use crate::language::whole_words;
use crate::talk::SequenceSpeech;
use crate::{Flaw, Span, Word};

/// The most shorts, unless a count is asked for.
const MOST_SHORTS: usize = 10;
/// The footage is scored in steps of these seconds.
const STEP: f64 = 0.25;
const EXCITING: f64 = 0.5;
/// A short may run on into a pause for these seconds.
const LONGEST_LINGER: f64 = 1.5;
/// A short stands well alone from this share of the best one's score.
const GOOD_SHARE: f64 = 0.6;
/// What a short gains by starting or ending where the topic changes, and loses by running across such a place, in a score
/// of about 1.
const AT_TOPIC_CHANGE: f64 = 0.3;
const ACROSS_TOPIC_CHANGE: f64 = 0.25;

#[derive(Debug, Clone, Copy)]
pub struct ShortsGoal {
    /// Without a count, there are as many as are good.
    pub count: Option<usize>,
    /// The lengths are in seconds.
    pub shortest: f64,
    pub longest: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Short {
    /// Its frames on the sequence.
    pub frames: Range<i64>,
    pub said: String,
    pub reasons: Vec<Reason>,
}

struct Search<'a> {
    talk: &'a SequenceSpeech<'a>,
    sentences: Vec<(Range<usize>, Meaning)>,
    /// See [`topic_changes::of`].
    topic_changes: Vec<f64>,
    boundaries: Vec<Boundary>,
    /// The worth of the sequence up to each step, and its excitement.
    sums: Vec<(f64, f64)>,
    lengths: Range<i64>,
    /// When damaged footage plays on the sequence.
    damage: Vec<Span>,
}

/// The shorts are in order and do not overlap. Footage that is too short for one makes one all the same.
///
/// `vectors` has an embedding for each of [`SequenceSpeech::spoken`], or none.
pub fn shorts(talk: &SequenceSpeech<'_>, vectors: &[Vec<f32>], footage: &[Footage], wanted: ShortsGoal) -> Vec<Short> {
    let (rate, frames) = (talk.sequence.format.rate, talk.sequence.frames());
    let [shortest, longest] = [wanted.shortest, wanted.longest].map(|seconds| seconds * rate.per_second());
    let lengths = (shortest.ceil().min(longest.floor()) as i64).max(1)..longest.floor() as i64 + 1;
    let topics = Topics::of(footage);
    let meant = |sentence: Range<usize>| {
        let meaning = topics.meaning(&whole_words_of(talk, &sentence), talk.words[sentence.start].language);
        (sentence, meaning)
    };
    let sentences: Vec<_> = talk.sentences().into_iter().map(meant).collect();
    let (sums, damage) = (sums(talk, footage, &sentences), damage(talk, footage));
    let topic_changes = topic_changes::of(vectors);
    let mut search = Search { talk, sums, sentences, topic_changes, boundaries: Vec::new(), lengths, damage };
    search.boundaries = search.boundaries();

    let is_whole =
        |from: &Boundary, to: &Boundary| search.damage.iter().all(|it| it.overlap(search.span(from, to)) == 0.0);
    let stands_alone = |from: &Boundary, to: &Boundary| {
        !from.dangles && !to.breaks_off && search.score(from, to) > 0.0 && is_whole(from, to)
    };
    let mut chosen = search.best(1, &stands_alone);
    if let Some(best) = chosen.first().map(|(from, to)| search.score(from, to)) {
        let least = if wanted.count.is_some() { 0.0 } else { GOOD_SHARE * best };
        let is_good = |from: &Boundary, to: &Boundary| stands_alone(from, to) && search.score(from, to) >= least;
        chosen = search.best(wanted.count.unwrap_or(MOST_SHORTS), &is_good);
        return chosen.into_iter().map(|(from, to)| search.short(from, to)).collect();
    }
    let best = search.best(1, &is_whole).pop().or_else(|| search.best(1, &|_, _| true).pop());
    let (frames, reason) = match best {
        Some((from, to)) => (search.frames(from, to), Reason::BestAvailable),
        None if frames < search.lengths.end => (0..frames, Reason::AllThereIs),
        None => return Vec::new(),
    };
    let said = talk.text(talk.within(Span::new(rate.time_of(frames.start), rate.time_of(frames.end))));
    vec![Short { frames, said, reasons: vec![reason] }]
}

fn damage(talk: &SequenceSpeech<'_>, footage: &[Footage]) -> Vec<Span> {
    let (rate, mut damage) = (talk.sequence.format.rate, Vec::new());
    for placed in talk.sequence.placed() {
        let in_source = footage[placed.clip.source].picture.spans_with(Flaw::Damaged);
        let shown = in_source.filter_map(|span| span.intersection(placed.clip.span(rate)));
        damage.extend(shown.map(|span| placed.when(span, rate)));
    }
    damage
}

fn whole_words_of(talk: &SequenceSpeech<'_>, words: &Range<usize>) -> Vec<Word> {
    let said = talk.words[words.clone()].iter().map(|word| Word { text: word.text.to_owned(), span: word.span });
    whole_words(&said.collect::<Vec<_>>())
}

/// Running totals of worth and excitement. Speech is worth what it says, and other footage what it shows and sounds.
fn sums(talk: &SequenceSpeech<'_>, footage: &[Footage], sentences: &[(Range<usize>, Meaning)]) -> Vec<(f64, f64)> {
    let (rate, mut sums) = (talk.sequence.format.rate, vec![(0.0, 0.0)]);
    let spoken =
        |words: &Range<usize>| Span::new(talk.words[words.start].span.start, talk.words[words.end - 1].span.end);
    for placed in talk.sequence.placed() {
        let (source, clip) = (&footage[placed.clip.source], placed.when(placed.clip.span(rate), rate));
        while (sums.len() - 1) as f64 * STEP < clip.end {
            let time = (sums.len() - 1) as f64 * STEP;
            let in_source =
                Span::new(0.0, STEP).shifted(placed.clip.span(rate).start + (time - clip.start) * placed.clip.speed);
            let next = sentences.partition_point(|(words, _)| spoken(words).end + 0.4 < time);
            let said = sentences.get(next).filter(|(words, _)| spoken(words).start - 0.4 < time);
            let (excitement, _) = source.excitement_in(in_source);
            let features = source.picture.features_in(in_source).iter();
            let sight = mean(features.map(|frame| 0.3 * frame.motion + 0.05 * (frame.sharpness + frame.exposure)));
            let mut flaws = source.picture.flaws.iter().filter(|flawed| flawed.span.contains(in_source.middle()));
            // A still picture under a voice is a slide.
            let is_flawed = flaws.any(|flawed| said.is_none() || flawed.flaw != Flaw::Frozen);
            let worth = said.map_or(0.05 + sight, |(_, meaning)| 0.2 + 0.7 * meaning.worth) + 0.5 * excitement;
            let favoured = source.favoured.iter().filter(|(stretch, _)| stretch.contains(in_source.middle()));
            let worth = worth + FAVOURED_WORTH * favoured.map(|(_, weight)| weight).sum::<f64>();
            let (worths, excitements) = sums[sums.len() - 1];
            sums.push((worths + if is_flawed { -2.0 } else { worth }, excitements + excitement));
        }
    }
    sums
}

impl Search<'_> {
    /// The mean worth and excitement.
    fn means(&self, span: Span) -> (f64, f64) {
        let [from, to] = [span.start, span.end].map(|time| ((time / STEP).round() as usize).min(self.sums.len() - 1));
        let steps = to.saturating_sub(from).max(1) as f64;
        ((self.sums[to].0 - self.sums[from].0) / steps, (self.sums[to].1 - self.sums[from].1) / steps)
    }

    fn span(&self, from: &Boundary, to: &Boundary) -> Span {
        Span::new(self.talk.sequence.format.rate.time_of(from.start), self.talk.sequence.format.rate.time_of(to.end))
    }

    /// How far a short that is not long enough may run on into the pause at this boundary.
    fn linger(&self, to: &Boundary) -> i64 {
        (to.start - to.end).clamp(0, self.talk.sequence.format.rate.frame_at(LONGEST_LINGER))
    }

    fn frames(&self, from: &Boundary, to: &Boundary) -> Range<i64> {
        from.start..to.end.max(from.start + self.lengths.start)
    }

    fn score(&self, from: &Boundary, to: &Boundary) -> f64 {
        let (worth, _) = self.means(self.span(from, to));
        let broken = f64::from(from.dangles) + f64::from(to.breaks_off);
        let crossed = (to.topics_before - from.topics_before - from.topic_change).clamp(0.0, 2.0);
        let topics = AT_TOPIC_CHANGE * (from.topic_change + to.topic_change) - ACROSS_TOPIC_CHANGE * crossed;
        worth + worth.abs() * (from.opening + to.closing + topics - 0.4 * broken)
    }

    /// Chooses as many shorts as are allowed and fit, up to `most`, with the best total score.
    fn best(&self, most: usize, is_allowed: &dyn Fn(&Boundary, &Boundary) -> bool) -> Vec<(&Boundary, &Boundary)> {
        let boundaries = &self.boundaries;
        // For each count and boundary: the best total up to there, and the boundaries of its last short.
        let mut totals = vec![vec![Some((0.0, 0, 0)); boundaries.len()]];
        while totals.len() <= most {
            let (fewer, mut row) = (&totals[totals.len() - 1], Vec::<Option<(f64, usize, usize)>>::new());
            for (last, to) in boundaries.iter().enumerate() {
                let reach = |length: i64| boundaries[..last].partition_point(|from| to.end - from.start >= length);
                let allowed = (reach(self.lengths.end)..reach(self.lengths.start - self.linger(to)))
                    .filter(|it| is_allowed(&boundaries[*it], to));
                let ways = allowed
                    .filter_map(|first| Some((fewer[first]?.0 + self.score(&boundaries[first], to), first, last)));
                row.push(ways.chain(row.last().copied().flatten()).max_by(|a, b| a.0.total_cmp(&b.0)));
            }
            if row.last().copied().flatten().is_none() {
                break;
            }
            totals.push(row);
        }
        let (mut chosen, mut until) = (Vec::new(), boundaries.len() - 1);
        for row in totals[1..].iter().rev() {
            let Some((_, first, last)) = row[until] else { break };
            chosen.insert(0, (&boundaries[first], &boundaries[last]));
            until = first;
        }
        chosen
    }

    fn short(&self, from: &Boundary, to: &Boundary) -> Short {
        let words = self.talk.within(self.span(from, to));
        let own = self.sentences.iter().filter(|(sentence, _)| words.contains(&sentence.start));
        let meanings: Vec<_> = own.map(|(_, meaning)| meaning).collect();
        let (_, excitement) = self.means(self.span(from, to));
        let reasons = [
            (meanings.first().is_some_and(|meaning| meaning.opens), Reason::Hook),
            (meanings.last().is_some_and(|meaning| meaning.concludes), Reason::Payoff),
            (!meanings.is_empty(), Reason::WholeThought),
            (mean(meanings.iter().map(|meaning| meaning.centrality)) > 0.5, Reason::MainTopic),
            (meanings.iter().any(|meaning| meaning.has_feeling), Reason::Feeling),
            (to.has_reaction, Reason::Reaction),
            (excitement >= EXCITING / 2.0, Reason::ExcitingSound),
            (meanings.is_empty() && excitement < EXCITING / 2.0, Reason::Variety),
        ];
        let reasons = reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect();
        Short { frames: self.frames(from, to), said: self.talk.text(words), reasons }
    }
}
