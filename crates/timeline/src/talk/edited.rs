//! Compares an edited transcript with what is said, and cuts what it no longer has.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::slivers::shortest_piece;
use super::tokens::split;
use super::transcript::Line;
use super::{AFTER_SPEECH, BEFORE_SPEECH, EditedTranscript, SequenceSpeech, runs_of};
use crate::{RemovalKind, Sequence, Span};

/// No exported line lasts more seconds, so a longer one has had its times changed.
const LONGEST_LINE: f64 = 60.0;
/// How far the edges of a line may lie from those of its words, if these had to be recognised again.
const DRIFT: f64 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub struct Applied {
    pub sequence: Sequence,
    /// How many lines are said as they stand.
    pub recognised: usize,
    pub is_reordered: bool,
    pub ignored: Vec<Ignored>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ignored {
    /// The line's number in the file, from 1.
    pub line: usize,
    pub text: String,
    pub why: IgnoreReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IgnoreReason {
    /// It was never said.
    Added,
    /// It has words that are not said there. All that is said there stays.
    Reworded,
    /// Its speech is no longer on the sequence.
    AlreadyCut,
    /// It stands in the file twice, so no line was moved.
    Repeated,
    /// It was moved, but the timeline holds several videos or shows its footage twice.
    Unmovable,
}

/// Words of one source in the source's order, as indices into the talk.
type Words = Vec<usize>;

impl SequenceSpeech<'_> {
    /// `sources` are from [`EditedTranscript::sources_on`]. The talk must hold only what [`EditedTranscript::heard`]
    /// says.
    pub fn apply(
        &self,
        transcript: &EditedTranscript,
        sources: &[usize],
        first_number: usize,
        may_reorder: bool,
    ) -> Applied {
        let mut by_source: Words = (0..self.words.len()).collect();
        let key = |index: usize| (self.words[index].source, self.words[index].in_source.middle());
        by_source.sort_by(|a, b| key(*a).0.cmp(&key(*b).0).then(key(*a).1.total_cmp(&key(*b).1)));
        let shows_twice = by_source.windows(2).any(|pair| key(pair[0]) == key(pair[1]));
        let copies = by_source.clone();
        by_source.dedup_by_key(|index| key(*index));
        let said_at = |(number, span): (usize, Span), drift: f64| {
            let heading = transcript.headings.iter().position(|heading| heading.number == number);
            let source = heading.map_or(number.saturating_sub(1), |heading| sources[heading]);
            let place = |time: f64| by_source.partition_point(|index| key(*index) < (source, time));
            let is_plausible = (0.0..LONGEST_LINE).contains(&span.length());
            if is_plausible { &by_source[place(span.start - drift)..place(span.end + drift)] } else { &[] }
        };

        // For each word, the line that keeps it.
        let (mut keeper, mut ignored, mut recognised) = (vec![None; self.words.len()], Vec::new(), 0);
        let (mut lines, mut unstamped) = (transcript.lines.iter().enumerate().peekable(), Vec::new());
        let mut ignore = |line: &Line, why| ignored.push(Ignored { line: line.number, text: line.text.clone(), why });
        while let Some((position, line)) = lines.next() {
            let Some(stamp) = line.stamp else {
                unstamped.push((position, line));
                continue;
            };
            let (said, mut text) = (said_at(stamp, 0.0), line.text.clone());
            // An editor may have wrapped the line.
            while let Some((_, rest)) = lines.next_if(|(_, next)| {
                next.stamp.is_none() && self.spelling(said, &format!("{text} {}", next.text)).is_some()
            }) {
                text = format!("{text} {}", rest.text);
            }
            let spelt = self.spelling(said, &text).or_else(|| self.spelling(said_at(stamp, DRIFT), &text));
            recognised += usize::from(spelt.as_ref().is_some_and(|kept| !kept.is_empty()));
            match &spelt {
                None if said.is_empty() => ignore(line, IgnoreReason::AlreadyCut),
                None => ignore(line, IgnoreReason::Reworded),
                Some(kept) if kept.iter().any(|word| keeper[*word].is_some()) => ignore(line, IgnoreReason::Repeated),
                Some(_) => {}
            }
            spelt.as_deref().unwrap_or(said).iter().for_each(|word| _ = keeper[*word].get_or_insert(position));
        }
        // A line may have lost only its time.
        let mut free: Vec<_> = (self.sentences().into_iter())
            .filter(|sentence| !unstamped.is_empty() && keeper[sentence.clone()].iter().all(Option::is_none))
            .map(|sentence| (split(&self.text(sentence.clone())), sentence))
            .collect();
        for (position, line) in unstamped {
            let typed = split(&line.text);
            match free.iter().position(|(said, _)| *said == typed) {
                Some(found) => keeper[free.remove(found).1].fill(Some(position)),
                None if typed.is_empty() => {}
                None => ignore(line, IgnoreReason::Added),
            }
        }
        for pair in copies.windows(2).filter(|pair| key(pair[0]) == key(pair[1])) {
            keeper[pair[1]] = keeper[pair[0]];
        }

        let gone = runs_of(&keeper.iter().map(Option::is_none).collect::<Vec<_>>());
        let cuts = self.cuts_of(gone.into_iter().map(|run| self.with_pauses(run)));
        let mut sequence = self.sequence.clone();
        sequence.remove(&cuts, first_number);
        let mut blocks = self.blocks(
            &keeper,
            &sequence.edit_points(),
            &cuts.iter().map(|cut| cut.frames.clone()).collect::<Vec<_>>(),
        );
        let moved = blocks.windows(2).find(|pair| pair[0].0 > pair[1].0).map(|pair| pair[0].0.min(pair[1].0));
        let is_fixed = shows_twice || !may_reorder;
        if let Some(line) = moved.filter(|_| is_fixed) {
            ignore(&transcript.lines[line], IgnoreReason::Unmovable);
        }
        let is_reordered =
            moved.is_some() && !is_fixed && ignored.iter().all(|line| line.why != IgnoreReason::Repeated);
        if is_reordered {
            let (opening, ending) = (0..blocks[0].1.start, blocks[blocks.len() - 1].1.end..sequence.frames());
            blocks.sort_by_key(|(line, _)| *line);
            let mut order: Vec<_> =
                [opening].into_iter().chain(blocks.into_iter().map(|it| it.1)).chain([ending]).collect();
            order.dedup_by(|later, earlier| (earlier.end == later.start).then(|| earlier.end = later.end).is_some());
            sequence.clips = sequence.clips_within(order);
        }
        ignored.sort_by_key(|line| line.line);
        Applied { sequence, recognised, is_reordered, ignored }
    }

    /// The frames that move with each line, once `cuts` are made. Wordless footage goes with the line before it.
    /// The `edit_points` are those of the sequence that the cuts leave.
    fn blocks(&self, keeper: &[Option<usize>], edit_points: &[i64], cuts: &[Range<i64>]) -> Vec<(usize, Range<i64>)> {
        let (mut passed, mut taken) = (0, 0);
        let mut frame_at = |time: f64| {
            let frame = self.sequence.format.rate.frame_at(time);
            while let Some(cut) = cuts.get(passed).filter(|cut| cut.end <= frame) {
                (passed, taken) = (passed + 1, taken + cut.end - cut.start);
            }
            cuts.get(passed).map_or(frame, |cut| frame.min(cut.start)) - taken
        };
        let kept: Vec<_> = keeper.iter().enumerate().filter_map(|(word, line)| Some(((*line)?, word))).collect();
        // An edge between two words moves to a jump nearby, so that no sliver of a clip goes with another's line.
        let reach = self.sequence.format.rate.frame_at(shortest_piece(RemovalKind::Words));
        let mut edge = |earlier: Option<usize>, time: f64, later: Option<usize>| {
            let from = frame_at(earlier.map_or(0.0, |word| self.words[word].span.end.min(time)));
            let (wanted, to) =
                (frame_at(time), frame_at(later.map_or(self.seconds, |word| self.words[word].span.start.max(time))));
            let near = &edit_points[edit_points.partition_point(|frame| *frame < from.max(wanted - reach))..];
            let near = near.iter().take_while(|frame| **frame <= to.min(wanted + reach));
            near.copied().min_by_key(|frame| frame.abs_diff(wanted)).unwrap_or(wanted)
        };
        let (mut starts, mut earlier) = (Vec::new(), None);
        for words in kept.chunk_by(|a, b| a.0 == b.0) {
            let (line, first) = words[0];
            starts.push((line, edge(earlier, self.with_margins(first..first + 1).start, Some(first))));
            earlier = words.last().map(|(_, word)| *word);
        }
        let end = earlier.map(|word| {
            let after = self.gap_before(word + 1);
            edge(earlier, after.end.min(after.start + AFTER_SPEECH + BEFORE_SPEECH), None)
        });
        let ends = starts.iter().skip(1).map(|(_, start)| *start).chain(end);
        starts.iter().zip(ends).map(|((line, start), end)| (*line, *start..end)).collect()
    }

    /// The `words` that spell `text`, with as few cuts between them as can be. `None` if none do.
    fn spelling(&self, words: &[usize], text: &str) -> Option<Words> {
        let (said, typed) = (self.tokens(words.iter().copied()), split(text));
        if typed.len() > said.len() {
            return None;
        }
        // For each count of typed tokens: the fewest cuts that spell them, with the last token kept or cut, and how.
        type Alignment = Option<(usize, Words)>;
        let better = |a: Alignment, b: Alignment| a.into_iter().chain(b).min_by_key(|way| way.0);
        let mut ways: Vec<(Alignment, Alignment)> = vec![(None, None); typed.len() + 1];
        ways[0].0 = Some((0, Vec::new()));
        for token in &said {
            for count in (0..=typed.len()).rev() {
                let (kept, cut) = std::mem::take(&mut ways[count]);
                if typed.get(count) == Some(&token.text) {
                    ways[count + 1].0 = better(kept.clone(), cut.clone());
                    ways[count + 1].0.iter_mut().for_each(|way| way.1.push(token.words.start));
                }
                ways[count].1 = better(cut, kept.map(|(cuts, words)| (cuts + 1, words)));
            }
        }
        ways.pop().and_then(|(kept, cut)| better(kept, cut)).map(|way| way.1)
    }
}
