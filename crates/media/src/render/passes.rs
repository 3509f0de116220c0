//! Shares a sequence's clips out among decoders.

use std::ops::Range;

use clipwright_timeline::{Dissolve, Format, Kind, Sequence, Span};

use crate::picture::DecodeRequest;

/// Decoding through a gap this short costs less than a new decoder, which starts at the key frame before its clip.
const WIDEST_GAP_SECONDS: f64 = 2.0;
/// Of the source. It bounds the filters that follow a subject.
const LONGEST_SECONDS: f64 = 120.0;
pub(super) const NO_DISSOLVE: Dissolve = Dissolve { before: 0, after: 0, holds: false };

/// One decoder's work: a take, and which of its frames are shown.
#[derive(Debug, Clone)]
pub(super) struct Pass {
    pub(super) source: usize,
    pub(super) take: DecodeRequest,
    /// In order. They include the frames beyond a clip that a dissolve shows.
    pub(super) shown: Vec<Range<i64>>,
    /// From the pass before.
    pub(super) dissolve: Dissolve,
}

pub(super) fn of(sequence: &Sequence, format: Format) -> Vec<Pass> {
    let (runs, rate) = (sequence.runs(), format.rate);
    let dissolve_into =
        |index: usize| runs.get(index).and_then(|clip| clip.dissolve).filter(|_| index > 0).unwrap_or(NO_DISSOLVE);
    let mut passes: Vec<Pass> = Vec::new();
    for (index, clip) in runs.iter().enumerate() {
        let (entering, is_video) = (dissolve_into(index), sequence.sources[clip.source].kind == Kind::Video);
        let leaving = dissolve_into(index + 1);
        let frames = entering.before + clip.frames() + if leaving.holds { 0 } else { leaving.after };
        let start = rate.time_of(clip.start) - rate.time_of(entering.before) * clip.speed;
        let whole = DecodeRequest { start, frames, speed: clip.speed, format };
        // A dissolve needs its frames from one decoder.
        let most = (frames / (2 * (entering.before + entering.after + leaving.before + leaving.after)).max(1)).max(1);
        let count =
            if is_video { ((whole.time_of(frames) - start) / LONGEST_SECONDS).ceil() as i64 } else { 1 }.clamp(1, most);
        for part in 0..count {
            let [from, to] = [part, part + 1].map(|part| frames * part / count);
            let take = DecodeRequest { start: whole.time_of(from), frames: to - from, ..whole };
            let dissolve = if part == 0 { entering } else { NO_DISSOLVE };
            let pass = Pass { source: clip.source, take, shown: std::iter::once(0..take.frames).collect(), dissolve };
            if !(is_video && passes.last_mut().is_some_and(|last| last.takes_in(&pass))) {
                passes.push(pass);
            }
        }
    }
    passes
}

impl Pass {
    pub(super) fn frames(&self) -> i64 {
        self.shown.iter().map(|frames| frames.end - frames.start).sum()
    }

    /// In the source.
    pub(super) fn spans(&self) -> Vec<Span> {
        self.shown
            .iter()
            .map(|frames| Span::new(self.take.time_of(frames.start), self.take.time_of(frames.end)))
            .collect()
    }

    /// Goes on to the end of `next`, if that is near.
    fn takes_in(&mut self, next: &Self) -> bool {
        let rate = self.take.format.rate;
        let first = rate.frame_at(next.take.start - self.take.start);
        let is_near = (0..=rate.frame_at(WIDEST_GAP_SECONDS)).contains(&(first - self.take.frames));
        let is_alike = (self.source, self.take.speed, next.take.speed) == (next.source, 1.0, 1.0);
        let fits = rate.time_of(first + next.take.frames) <= LONGEST_SECONDS;
        let joins = is_near && is_alike && fits && next.dissolve == NO_DISSOLVE;
        if joins {
            self.take.frames = first + next.take.frames;
            self.shown.push(first..self.take.frames);
        }
        joins
    }
}

#[cfg(test)]
mod tests {
    use clipwright_timeline::{Clip, Rate, Source};

    use super::*;

    #[test]
    fn near_clips_share_a_decoder_and_long_ones_are_divided() {
        let format = Format { width: 64, height: 36, rate: Rate::new(10, 1) };
        let mut sequence = Sequence::of(format, vec![Source { frames: 9000, ..Source::default() }]);
        sequence.clips = [10..30, 40..50, 200..210, 100..110, 1000..3000].map(|frames| Clip::new(0, frames)).into();
        let spans = |pass: &Pass| pass.spans().iter().map(|span| (span.start, span.end)).collect::<Vec<_>>();
        assert_eq!(
            of(&sequence, format).iter().map(spans).collect::<Vec<_>>(),
            [
                vec![(1.0, 3.0), (4.0, 5.0)],
                vec![(20.0, 21.0)],
                vec![(10.0, 11.0)],
                vec![(100.0, 200.0)],
                vec![(200.0, 300.0)]
            ]
        );
    }
}
