//! What chose a timeline's clips, and how it chooses again around what the user has changed since.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::selection::LENGTH_TOLERANCE;
use crate::{Clip, Edge, PUBLISHING_LUFS, Removal, Sequence, SourceRange, SourceRanges, Timeline};

#[derive(Debug, Clone, PartialEq)]
pub struct Generator {
    pub kind: GeneratorKind,
    /// The tempo of the music that the clips were cut to.
    pub bpm: Option<f64>,
    pub dissolves: bool,
    /// What a highlight was to show most.
    pub theme: Option<String>,
    /// The footage that it may choose from.
    pub pool: SourceRanges,
    /// What the user took out of an earlier choice.
    pub excluded: SourceRanges,
    /// Its latest choice, in order. What of that is no longer in the cut, the user has taken out.
    pub chosen: Vec<SourceRange>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GeneratorKind {
    Highlight,
    Montage,
    /// Seconds.
    Shorts {
        shortest: f64,
        longest: f64,
    },
}

/// What a generator must leave alone, and what it has to choose from.
#[derive(Debug, Clone)]
pub struct Candidates {
    kind: GeneratorKind,
    kept: Vec<Clip>,
    /// Its clips are the footage on offer.
    pub from: Sequence,
    /// How much of that is wanted.
    pub seconds: f64,
    /// What the user has seen of it, which is to be preferred.
    pub seen: SourceRanges,
    /// The one at which the choice will play.
    speed: f64,
}

impl Generator {
    pub fn is(&self, kind: GeneratorKind) -> bool {
        std::mem::discriminant(&self.kind) == std::mem::discriminant(&kind)
    }

    /// `follow` changes a source's index, or says that it has gone.
    pub(crate) fn follow_sources(&mut self, follow: impl Fn(&mut usize) -> bool) {
        let moved = |mut range: SourceRange| follow(&mut range.source).then_some(range);
        self.pool = self.pool.iter().filter_map(moved).collect();
        self.excluded = self.excluded.iter().filter_map(moved).collect();
        self.chosen = self.chosen.drain(..).filter_map(moved).collect();
    }
}

impl Candidates {
    /// The tempo to cut the footage to, for the result to have this one.
    pub fn bpm_for(&self, bpm: f64) -> f64 {
        (bpm / self.speed).clamp(20.0, 400.0)
    }
}

impl Timeline {
    /// What a generator chose and the user took out.
    pub fn excluded(&self) -> SourceRanges {
        let taken = self.generator.as_ref().map(|it| it.excluded.clone().with(it.chosen.iter().cloned()));
        taken.unwrap_or_default().without(self.shown().iter())
    }

    /// All that a generator may use: what is in the cut, and what it passed over. So it brings back nothing that the
    /// user took out.
    pub fn pool(&self) -> SourceRanges {
        let pool = self.generator.as_ref().map(|generator| generator.pool.clone()).unwrap_or_default();
        pool.without(self.excluded().iter()).with(self.shown().iter())
    }

    /// A highlight or a montage that the user has not touched is made afresh from its pool. One that they have touched
    /// is made shorter within its clips, and a highlight is made longer by adding to them.
    pub fn candidates(&self, kind: GeneratorKind, seconds: f64) -> Candidates {
        let cut = self.stringout();
        let (mut kept, mut offered): (Vec<_>, Vec<_>) = cut.clips.iter().cloned().partition(|clip| clip.is_pinned);
        // An added file that leaves no room for the rest is cut down with it, the longest first.
        while !offered.is_empty() && frames_of(&kept) >= cut.format.rate.frame_at(seconds) {
            let whole = kept.iter().enumerate().filter(|(_, clip)| cut.used_by(clip) == cut.whole(clip.source));
            let Some((longest, _)) = whole.max_by_key(|(_, clip)| clip.frames()) else { break };
            offered.push(kept.remove(longest));
        }
        let (spare, mut seen) = (self.pool().without(self.shown().iter()), SourceRanges::default());
        let grows = seconds > self.seconds() + LENGTH_TOLERANCE && !spare.is_empty();
        match &self.generator {
            _ if frames_of(&kept) > cut.format.rate.frame_at(seconds + LENGTH_TOLERANCE) => {
                offered = std::mem::take(&mut kept)
            }
            Some(generator) if !generator.is(kind) || kept.is_empty() && generator.chosen == self.runs() => {
                offered =
                    self.pool().without(kept.iter().map(|clip| cut.used_by(clip))).iter().map(|it| it.clip()).collect();
                seen = if generator.is(kind) { self.shown() } else { seen };
            }
            Some(_) if grows && kind == GeneratorKind::Highlight => return self.candidates_to_add(seconds),
            Some(_) if grows => {
                // A file whose clips were all dropped stays out.
                let shown = cut.shown_sources();
                let is_wanted =
                    |range: &SourceRange| shown.contains(&range.source) || *range == cut.whole(range.source);
                offered.extend(spare.iter().filter(is_wanted).map(|range| range.clip()));
            }
            _ => {}
        }
        Candidates { seen, ..self.candidates_around(kind, kept, offered, seconds) }
    }

    /// For a highlight that keeps all of its clips.
    pub fn candidates_to_add(&self, seconds: f64) -> Candidates {
        let spare = self.pool().without(self.shown().iter()).iter().map(|range| range.clip()).collect();
        self.candidates_around(GeneratorKind::Highlight, self.clips().cloned().collect(), spare, seconds)
    }

    /// Makes the timeline one sequence of the clips that `candidates` keeps and those that were chosen from it.
    pub fn choose(
        &mut self,
        Candidates { kind, kept, speed, .. }: Candidates,
        chosen: Vec<Clip>,
        bpm: Option<f64>,
        dissolves: bool,
    ) {
        let (cut, is_mixed) = (self.stringout(), !kept.is_empty());
        let as_before = |clip: Clip| {
            let old = cut.nearest_to(&clip).map(|index| &cut.clips[index]).filter(|old| overlap(old, &clip));
            let gain = old.map(|old| old.gain).or(cut.common(|clip| clip.gain)).unwrap_or(0.0);
            Clip { id: old.map(|old| old.id).unwrap_or_default(), speed, gain, ..clip }
        };
        let mut sequence = Sequence { clips: kept, ..cut.clone() };
        sequence.clips.extend(chosen.into_iter().map(as_before));
        let place = |clip: &Clip| (cut.nearest_to(clip), clip.source, clip.start);
        let is_reordered = self.generator.is_some() && !sequence.clips.is_sorted_by_key(place);
        // Otherwise the choice's own joins stand, for which it has looked at the frames around them.
        let has_new_joins = is_mixed || is_reordered || speed != 1.0;
        if has_new_joins {
            // A pinned clip that the user has moved to an end stays there.
            let in_footage = |clip: &Clip| (clip.source, clip.start);
            let is_moved = |end: Option<&Clip>, natural: Option<&Clip>, clip: &Clip| {
                clip.is_pinned && end == Some(clip) && end != natural
            };
            let (earliest, latest) =
                (cut.clips.iter().min_by_key(|it| in_footage(it)), cut.clips.iter().max_by_key(|it| in_footage(it)));
            sequence.clips.sort_by_cached_key(|clip| {
                (!is_moved(cut.clips.first(), earliest, clip), is_moved(cut.clips.last(), latest, clip), place(clip))
            });
            sequence.clips.iter_mut().for_each(|clip| clip.dissolve = None);
        }
        if dissolves && (has_new_joins || kind == GeneratorKind::Montage) {
            sequence.clips = sequence.dissolved();
        }
        self.set_generated(vec![sequence], kind, bpm, dissolves);
    }

    /// The footage that shorts are cut from, as one sequence.
    pub fn footage_for_shorts(&self) -> Sequence {
        let cut = self.stringout();
        let Some(generator) = &self.generator else { return cut };
        let speed = cut.common(|clip| clip.speed).unwrap_or(1.0);
        let gain = cut.common(|clip| clip.gain).unwrap_or(0.0);
        let is_pooled = |range: &SourceRange| generator.pool.iter().any(|pooled| pooled.source == range.source);
        Sequence {
            clips: self.pool().iter().filter(is_pooled).map(|it| Clip { speed, gain, ..it.clip() }).collect(),
            ..cut
        }
    }

    /// Makes a sequence of each of these stretches of [`Self::footage_for_shorts`]. Each keeps any intro and outro.
    pub fn make_shorts(&mut self, stretches: impl IntoIterator<Item = Range<i64>>, kind: GeneratorKind) {
        let (footage, clips) = (self.footage_for_shorts(), &self.first().clips);
        let sources = footage.shown_sources();
        let is_added = |clip: &&Clip| !sources.contains(&clip.source);
        let intro = &clips[..clips.iter().take_while(is_added).count()];
        let outro = &clips[intro.len().max(clips.len() - clips.iter().rev().take_while(is_added).count())..];
        let short = |frames: Range<i64>| {
            let mut short = Sequence { clips: footage.clips_within([frames]), ..footage.clone() };
            let edges = |clip: &Clip| [clip.start, clip.end].map(|frame| Some(Edge { source: clip.source, frame }));
            let own: Vec<_> = short.clips.iter().flat_map(edges).collect();
            short.removals.retain(|Removal { follows, precedes, .. }| own.contains(follows) && own.contains(precedes));
            short.insert_clips(short.clips.len(), outro.to_vec());
            short.insert_clips(0, intro.to_vec());
            short
        };
        let (shorts, pool) =
            (stretches.into_iter().map(short).collect(), footage.clips.iter().map(|it| footage.used_by(it)).collect());
        self.set_generated(shorts, kind, None, false);
        self.generator.iter_mut().for_each(|generator| generator.pool = SourceRanges::clone(&pool));
    }

    /// Takes the cut as it stands for the generator's own choice.
    pub fn accept_as_chosen(&mut self) {
        let (excluded, chosen) = (self.excluded(), self.runs());
        self.generator.iter_mut().for_each(|it| (it.excluded, it.chosen) = (excluded.clone(), chosen.clone()));
    }

    /// The footage of the clips in order, with each stretch where a source runs on made one.
    pub(crate) fn runs(&self) -> Vec<SourceRange> {
        let mut runs: Vec<_> = self.clips().map(|clip| self.first().used_by(clip)).collect();
        runs.dedup_by(|later, earlier| {
            let runs_on = (earlier.source, earlier.frames.end) == (later.source, later.frames.start);
            earlier.frames.end = if runs_on { later.frames.end } else { earlier.frames.end };
            runs_on
        });
        runs
    }

    fn set_generated(&mut self, sequences: Vec<Sequence>, kind: GeneratorKind, bpm: Option<f64>, dissolves: bool) {
        let (pool, excluded) = (self.pool().with(self.excluded().iter()), self.excluded());
        self.sequences = sequences;
        self.sequences.iter_mut().for_each(|sequence| sequence.audio.loudness = Some(PUBLISHING_LUFS));
        let theme = self.generator.take().and_then(|generator| generator.theme);
        self.generator = Some(Generator { kind, bpm, dissolves, theme, pool, excluded, chosen: self.runs() });
    }

    fn candidates_around(
        &self,
        kind: GeneratorKind,
        kept: Vec<Clip>,
        mut clips: Vec<Clip>,
        seconds: f64,
    ) -> Candidates {
        let cut = self.stringout();
        let unpinned =
            Sequence { clips: cut.clips.iter().filter(|clip| !clip.is_pinned).cloned().collect(), ..cut.clone() };
        let speed = unpinned.common(|clip| clip.speed).or(cut.common(|clip| clip.speed)).unwrap_or(1.0);
        let left = seconds - cut.format.rate.time_of(frames_of(&kept));
        clips.retain(|_| kept.is_empty() || left > LENGTH_TOLERANCE);
        // Slow motion stretches what the choice overshoots by, too.
        let seconds = (left * speed - LENGTH_TOLERANCE * (1.0 - speed).max(0.0)).max(left * speed / 2.0);
        Candidates { kind, kept, from: Sequence { clips, ..cut }, seconds, seen: SourceRanges::default(), speed }
    }
}

impl Sequence {
    /// The index of the clip that this one comes from, or else lies nearest to in the footage. So an order that the user
    /// gave the clips stands.
    fn nearest_to(&self, clip: &Clip) -> Option<usize> {
        let distance = |old: &Clip| {
            let middle = clip.start.midpoint(clip.end);
            let gap = match old.source.cmp(&clip.source) {
                std::cmp::Ordering::Less => -old.end,
                std::cmp::Ordering::Equal => (old.start - middle).max(middle + 1 - old.end).max(0),
                std::cmp::Ordering::Greater => old.start,
            };
            (old.source.abs_diff(clip.source), old.source > clip.source, gap, old.is_pinned != clip.is_pinned)
        };
        (0..self.clips.len()).min_by_key(|index| distance(&self.clips[*index]))
    }
}

fn frames_of(clips: &[Clip]) -> i64 {
    clips.iter().map(Clip::frames).sum()
}

fn overlap(one: &Clip, other: &Clip) -> bool {
    one.source == other.source && one.start < other.end && other.start < one.end
}

impl Timeline {
    /// Whether the moments were chosen from a trim of the footage that cannot fill `seconds`, and none was ruled out.
    pub fn outgrows_its_trim(&self, seconds: f64) -> bool {
        let pooled: i64 = self.pool().iter().map(|range| range.frames.end - range.frames.start).sum();
        let (all, speed): (i64, _) =
            (self.sources().iter().map(|it| it.frames).sum(), self.first().common(|it| it.speed));
        let has_exclusions = self.generator.iter().any(|generator| !generator.excluded.is_empty());
        pooled < all && !has_exclusions && seconds > self.rate().time_of(pooled) / speed.unwrap_or(1.0)
    }

    /// Brings back all that a generator chose from, as a plain cut.
    pub fn undo_the_choice(&mut self) {
        if self.generator.is_some() {
            self.insert_footage(&self.pool());
            self.generator = None;
        }
    }
}
