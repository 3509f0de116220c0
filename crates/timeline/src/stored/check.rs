//! Checks a timeline that was read for what later code relies on, and a damaged file may lack.

use clipwright_messages::{Message, message};

use crate::{Anchor, Clip, Sequence, SourceRange, Timeline, Transcript};

/// These bounds lie far beyond any real timeline, and keep sums of frames and samples from overflowing.
const MOST_FRAMES: i64 = 1 << 28;
const MOST_SECONDS: f64 = 1e7;
const SPEEDS: std::ops::RangeInclusive<f64> = 1e-3..=1e4;
const FRAME_RATES: std::ops::RangeInclusive<f64> = 0.01..=1e4;

pub(super) fn check(timeline: &Timeline) -> Result<(), Message> {
    let first = timeline.sequences.first().ok_or_else(|| message!("stored.no_clip"))?;
    timeline.sequences.iter().try_for_each(check_sequence)?;
    let mut generated = (timeline.generator.iter())
        .flat_map(|it| it.pool.iter().chain(it.excluded.iter()).chain(it.chosen.iter().cloned()));
    require(generated.all(|range| has_footage(first, &range)), "stored.no_such_footage")
}

/// Checks the revision that a log ends in. OTIO metadata has no clips, since the file's tracks hold them.
pub(super) fn check_revision(timeline: &Timeline) -> Result<(), Message> {
    require(timeline.sequences.iter().all(|sequence| !sequence.clips.is_empty()), "stored.no_clip")?;
    check_times(&timeline.sequences)
}

fn check_sequence(sequence: &Sequence) -> Result<(), Message> {
    let has_clip = |clip: &Clip| {
        let mut handles = clip.dissolve.iter().flat_map(|dissolve| [dissolve.before, dissolve.after]);
        has_footage(sequence, &clip.source_range())
            && SPEEDS.contains(&clip.speed)
            && handles.all(|frames| (0..MOST_FRAMES).contains(&frames))
    };
    let mut clips = sequence.clips.iter().chain(sequence.removals.iter().map(|removal| &removal.clip));
    let mut edges = sequence.removals.iter().flat_map(|removal| removal.follows.iter().chain(&removal.precedes));
    let mut anchored = sequence.connected().map(|clip| &clip.anchor).flat_map(Anchor::footage);
    let is_whole = clips.all(has_clip)
        && edges.all(|edge| edge.source < sequence.sources.len())
        && anchored.all(|range| has_footage(sequence, range))
        && sequence.sources.iter().all(|source| (0..MOST_FRAMES).contains(&source.frames))
        && sequence.removals.iter().all(|removal| u32::try_from(removal.number).is_ok());
    require(is_whole, "stored.no_such_footage")?;
    require(FRAME_RATES.contains(&sequence.format.rate.per_second()), "stored.bad_rate")
}

/// This reads every word, so it is done once for a revision and not for each operation.
pub(crate) fn check_times(sequences: &[Sequence]) -> Result<(), Message> {
    let sources = &sequences[0].sources;
    let mut music = sequences.iter().filter_map(Sequence::music);
    let mut synced = sources.iter().flat_map(|source| &source.synced);
    let has_timed_sound = synced.all(|it| is_time(it.offset) && is_time(it.seconds))
        && music.all(|it| is_time(it.span.start) && is_time(it.span.end));
    require(has_timed_sound, "stored.no_such_footage")?;
    let is_timed = |Transcript { phrases, heard, excerpt, translations, edits, .. }: &Transcript| {
        let words = phrases.iter().flat_map(|phrase| &phrase.words).map(|word| &word.span);
        let mut spans = (phrases.iter().map(|phrase| &phrase.span).chain(words))
            .chain(heard.iter().chain(excerpt.iter().flatten()))
            .chain(translations.iter().map(|translation| &translation.span))
            .chain(edits.iter().flat_map(|edit| &edit.spans));
        spans.all(|span| is_time(span.start) && is_time(span.end))
    };
    require(sources.iter().all(|source| is_timed(&source.transcript)), "stored.bad_times")
}

pub(crate) fn is_time(seconds: f64) -> bool {
    seconds.abs() < MOST_SECONDS
}

fn has_footage(sequence: &Sequence, SourceRange { source, frames }: &SourceRange) -> bool {
    *source < sequence.sources.len() && (0..frames.end).contains(&frames.start) && frames.end < MOST_FRAMES
}

fn require(holds: bool, id: &'static str) -> Result<(), Message> {
    if holds { Ok(()) } else { Err(Message::new(id)) }
}
