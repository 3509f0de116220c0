//! One source of a montage: where it is usable, and how good each part of it is.

use std::ops::Range;

use crate::selection::{EXCITING, FLASH_SECONDS, Footage, Reason};
use crate::{Clip, Flaw, Flawed, Kind, Rate, Span};

/// A flaw was measured at the source's own rate, and a frame of it must not slip in at another.
const FLAW_MARGIN_SECONDS: f64 = 0.05;
const VOICE_MARGIN_SECONDS: f64 = 0.04;
const STEP_SECONDS: f64 = 0.07;
/// In a long stretch the steps grow, so that an hour costs no more than some minutes.
const MOST_STEPS: i64 = 3000;
/// The hand is still on the button at the ends of a recording, and a part that is next to another is no new sight.
const EDGE_SECONDS: f64 = 0.8;
/// What a photo gets in place of movement and sound.
const PHOTO_MERIT: f64 = 0.12;
/// What a part gains by an interest of 1, and loses by having been filmed by accident.
const INTEREST_MERIT: f64 = 0.3;
const ACCIDENT_COST: f64 = 0.6;

#[derive(Debug, Clone, Default)]
pub struct MontageSource {
    /// Its index on the sequence.
    pub source: usize,
    pub kind: Kind,
    /// No words are needed: `unheard` holds every voice, in order.
    pub footage: Footage,
}

/// What footage must be, to be used.
#[derive(Debug, Clone, Copy)]
pub(super) enum MinQuality {
    /// Not damaged, black, out of focus or shaken. A still scene is as good as a photo.
    Clean,
    /// Not damaged or black.
    Visible,
    Any,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub(super) start: i64,
    /// About 1 for perfect footage.
    pub(super) merit: f64,
}

impl MontageSource {
    pub(super) fn has_picture(&self) -> bool {
        self.kind != Kind::Sound
    }

    pub(super) fn moves(&self) -> bool {
        self.kind == Kind::Video
    }

    /// The unbroken stretches that meet that quality, in frames. A photo has one, of `photo_frames`.
    pub(super) fn usable_ranges(&self, quality: MinQuality, rate: Rate, photo_frames: i64) -> Vec<Range<i64>> {
        let is_barred = |flawed: &&Flawed| match quality {
            MinQuality::Clean => flawed.flaw != Flaw::Frozen,
            MinQuality::Visible => matches!(flawed.flaw, Flaw::Black | Flaw::Damaged),
            MinQuality::Any => false,
        };
        let holes = || self.footage.picture.flaws.iter().filter(is_barred).map(|flawed| flawed.span);
        if self.kind == Kind::Photo {
            let is_usable = holes().next().is_none() && !self.footage.ranges.is_empty();
            return is_usable.then_some(0..photo_frames).into_iter().collect();
        }
        let holes = || holes().map(|hole| hole.padded(FLAW_MARGIN_SECONDS));
        let frames = |span: Span| {
            (span.start * rate.per_second() - 1e-6).ceil() as i64..(span.end * rate.per_second() + 1e-6).floor() as i64
        };
        let usable = self.footage.ranges.iter().flat_map(|range| range.without(holes())).map(frames);
        usable.filter(|range| !range.is_empty()).collect()
    }

    /// `None` if no usable range holds `frames`.
    pub(super) fn best_window(&self, usable: &[Range<i64>], frames: i64, rate: Rate) -> Option<Window> {
        let slack = |range: &Range<i64>| range.end - range.start - frames;
        let all_slack: i64 = usable.iter().map(|range| slack(range).max(0)).sum();
        let step = rate.frame_at(STEP_SECONDS).max(all_slack / MOST_STEPS).max(1) as usize;
        let best_in = |range: &Range<i64>| {
            let (whole, flaws) = (span_of(range, rate), &self.footage.picture.flaws);
            let flaws: Vec<_> = flaws.iter().filter(|flawed| flawed.span.overlap(whole) > 0.0).copied().collect();
            let window = |start: i64| {
                let span = span_of(&(start..start + frames), rate);
                let clearance = (span.start - whole.start).min(whole.end - span.end).min(EDGE_SECONDS) / EDGE_SECONDS;
                let clearance = if self.kind == Kind::Photo { 1.0 } else { clearance };
                Window { start, merit: self.merit(span, &flaws) - 0.1 * (1.0 - clearance) }
            };
            let last = if self.kind == Kind::Photo { range.start } else { range.end - frames };
            (range.start..last).step_by(step).chain([last]).map(window).min_by(Window::best_first)
        };
        usable.iter().filter(|range| slack(range) >= 0).filter_map(best_in).min_by(Window::best_first)
    }

    /// The clip of these frames, with the reasons for it.
    pub(super) fn clip(&self, frames: Range<i64>, rate: Rate) -> Clip {
        let (footage, span) = (&self.footage, span_of(&frames, rate));
        let has_voice = footage.unheard.iter().any(|voice| voice.overlap(span) > 0.1);
        let spoils = |flawed: &Flawed| flawed.span.overlap(span) > 0.0 && !(has_voice && flawed.flaw == Flaw::Frozen);
        let is_flawed = footage.picture.flaws.iter().any(spoils);
        let reasons = [
            (self.kind == Kind::Photo, Reason::Photo),
            (
                footage.events.during(span).iter().any(|it| it.span.overlap(span) > 0.9 * it.span.length()),
                Reason::Event,
            ),
            (has_voice, Reason::Voice),
            (footage.excitement_in(span).0 >= EXCITING, Reason::ExcitingSound),
            (footage.motion(span) >= 0.4, Reason::Motion),
            (footage.beauty(span) >= 0.6 && !is_flawed, Reason::ClearPicture),
            (is_flawed, Reason::BestAvailable),
        ];
        let mut reasons: Vec<_> = reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect();
        reasons.extend(reasons.is_empty().then_some(Reason::Variety));
        Clip { subject: footage.subject_of(span), ..Clip::new(self.source, frames).chosen_for(reasons) }
    }

    fn merit(&self, span: Span, flaws: &[Flawed]) -> f64 {
        let (footage, picture) = (&self.footage, &self.footage.picture);
        let share = |other: Span| other.overlap(span) / span.length();
        let spoiled = |flawed: &Flawed| share(flawed.span) * if flawed.flaw == Flaw::Frozen { 0.5 } else { 4.0 };
        let favour: f64 = footage.favoured.iter().map(|(stretch, weight)| share(*stretch) * weight).sum();
        let looks = 0.6 * footage.beauty(span) + favour
            - flaws.iter().map(spoiled).sum::<f64>()
            - ACCIDENT_COST * footage.accidental_share(span);
        if self.kind == Kind::Photo {
            return looks + PHOTO_MERIT;
        }
        let broken_words = [span.start, span.end].into_iter().filter(|edge| self.is_in_voice(*edge)).count();
        // A shot change is a cut that is off the beat, and near an edge it is a flash.
        let changes =
            picture.changes_in(span).map(|at| if span.padded(-FLASH_SECONDS).contains(at) { 0.3 } else { 1.2 });
        // What is known to be good beats what only seems so, and so choosing again settles.
        let unknown = if picture.examined.iter().any(|seen| share(*seen) > 0.98) { 0.0 } else { 0.1 };
        looks
            + 0.2 * footage.motion(span)
            + 0.2 * footage.excitement_in(span).0
            + INTEREST_MERIT * footage.events.interest.mean(span).clamp(-0.5, 2.0)
            - broken_words as f64
            - changes.sum::<f64>()
            - unknown
    }

    fn is_in_voice(&self, time: f64) -> bool {
        let voices = &self.footage.unheard;
        let next = voices.partition_point(|voice| voice.end + VOICE_MARGIN_SECONDS <= time);
        voices.get(next).is_some_and(|voice| voice.padded(VOICE_MARGIN_SECONDS).contains(time))
    }
}

impl Window {
    fn best_first(&self, other: &Self) -> std::cmp::Ordering {
        other.merit.total_cmp(&self.merit)
    }
}

pub(super) fn span_of(frames: &Range<i64>, rate: Rate) -> Span {
    Span::new(rate.time_of(frames.start), rate.time_of(frames.end))
}
