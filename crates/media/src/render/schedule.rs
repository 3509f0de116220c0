//! Shares a plan's footage out among decoders.

use std::ops::{Range, RangeInclusive};

use clipwright_timeline::plan::{Footage, LayerContent, RenderPlan};
use clipwright_timeline::{Format, Span};

use crate::picture::DecodeRequest;

/// Decoding through a gap this short costs less than a new decoder, which starts at the key frame before its clip.
const WIDEST_GAP_SECONDS: f64 = 2.0;
/// The most of a source that one decoder covers. This bounds the filters that follow a subject.
const LONGEST_SECONDS: f64 = 120.0;

/// One decoder's work.
#[derive(Debug, Clone)]
pub(super) struct DecodeTask<'a> {
    /// The first layer that the task serves. The others have its source, fit and grade.
    pub(super) footage: &'a Footage,
    pub(super) runs: RangeInclusive<usize>,
    /// The plan's frames that the task serves. Where they outnumber the shown ones, the last of those is held.
    pub(super) frames: Range<i64>,
    pub(super) request: DecodeRequest,
    /// The request's frames that are shown, in order.
    pub(super) shown: Vec<Range<i64>>,
}

/// The tasks, in the order in which they start. A photo is decoded once for each run, however long that is.
pub(super) fn tasks(plan: &RenderPlan, format: Format, is_photo: impl Fn(usize) -> bool) -> Vec<DecodeTask<'_>> {
    let mut tasks: Vec<DecodeTask<'_>> = Vec::new();
    for run in whole_runs(plan, format) {
        if is_photo(run.footage.source) {
            tasks.push(run);
            continue;
        }
        for part in run.divided() {
            if !tasks.last_mut().is_some_and(|last| last.absorb(&part)) {
                tasks.push(part);
            }
        }
    }
    tasks.sort_by_key(|task| task.frames.start);
    tasks
}

/// One task for each run, through all the segments that show it.
fn whole_runs(plan: &RenderPlan, format: Format) -> Vec<DecodeTask<'_>> {
    let mut runs: Vec<DecodeTask<'_>> = Vec::new();
    for segment in &plan.segments {
        for layer in &segment.layers {
            let LayerContent::Footage(footage) = &layer.content else { continue };
            if runs.last().is_none_or(|last| last.footage.run < footage.run) {
                let request = DecodeRequest { start: footage.start, frames: 0, speed: footage.speed, format };
                let (numbers, frames) = (footage.run..=footage.run, segment.frames.clone());
                runs.push(DecodeTask { footage, runs: numbers, frames, request, shown: Vec::new() });
            }
            let index = runs.partition_point(|run| run.footage.run < footage.run);
            let run = &mut runs[index];
            run.frames.end = segment.frames.end;
            if footage.speed > 0.0 {
                run.request.frames = run.frames.end - run.frames.start;
                run.shown = std::iter::once(0..run.request.frames).collect();
            }
        }
    }
    runs
}

impl DecodeTask<'_> {
    /// What is shown, in the source's time.
    pub(super) fn spans(&self) -> Vec<Span> {
        let span =
            |frames: &Range<i64>| Span::new(self.request.time_of(frames.start), self.request.time_of(frames.end));
        self.shown.iter().map(span).collect()
    }

    /// A whole run in equal parts, none of which is too long.
    fn divided(&self) -> impl Iterator<Item = Self> {
        let whole = self.request;
        let seconds = whole.time_of(whole.frames) - whole.start;
        let count = ((seconds / LONGEST_SECONDS).ceil() as i64).clamp(1, whole.frames);
        (0..count).map(move |part| {
            let [from, to] = [part, part + 1].map(|part| whole.frames * part / count);
            let end = if part + 1 == count { self.frames.end } else { self.frames.start + to };
            Self {
                frames: self.frames.start + from..end,
                request: DecodeRequest { start: whole.time_of(from), frames: to - from, ..whole },
                shown: std::iter::once(0..to - from).collect(),
                ..self.clone()
            }
        })
    }

    /// Goes on to the end of `next`, if that follows at once and is near in the source.
    fn absorb(&mut self, next: &Self) -> bool {
        let (rate, [own, other]) = (self.request.format.rate, [self.footage, next.footage]);
        let first = rate.frame_at(next.request.start - self.request.start);
        let is_near = (0..=rate.frame_at(WIDEST_GAP_SECONDS)).contains(&(first - self.request.frames));
        let is_alike = (own.source, own.fit, &own.grade) == (other.source, other.fit, &other.grade)
            && (own.speed, other.speed) == (1.0, 1.0);
        let fits = rate.time_of(first + next.request.frames) <= LONGEST_SECONDS;
        let joins = is_near && is_alike && fits && self.frames.end == next.frames.start;
        if joins {
            self.request.frames = first + next.request.frames;
            self.shown.push(first..self.request.frames);
            (self.runs, self.frames.end) = (own.run..=other.run, next.frames.end);
        }
        joins
    }
}

#[cfg(test)]
mod tests {
    use clipwright_timeline::plan::compile;
    use clipwright_timeline::{Clip, Dissolve, Rate, Sequence, Source};

    use super::*;

    #[test]
    fn near_clips_share_a_decoder_and_long_ones_are_divided() {
        let format = Format { width: 64, height: 36, rate: Rate::new(10, 1) };
        let mut sequence = Sequence::of(format, vec![Source { frames: 9000, ..Source::default() }]);
        let clips = [10..30, 40..50, 60..70, 200..210, 100..110, 1000..3000];
        sequence.clips = clips.map(|frames| Clip::new(0, frames)).into();
        sequence.clips[2].dissolve = Some(Dissolve { before: 0, after: 3, holds: true });
        sequence.effects.fade_in = 0.5;
        let spans = |task: &DecodeTask<'_>| task.spans().iter().map(|span| (span.start, span.end)).collect::<Vec<_>>();
        assert_eq!(
            tasks(&compile(&sequence), format, |_| false).iter().map(spans).collect::<Vec<_>>(),
            [
                vec![(1.0, 3.0), (4.0, 5.0)],
                vec![(6.0, 7.0)],
                vec![(20.0, 21.0)],
                vec![(10.0, 11.0)],
                vec![(100.0, 200.0)],
                vec![(200.0, 300.0)]
            ]
        );
    }
}
