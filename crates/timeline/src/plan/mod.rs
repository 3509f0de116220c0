//! The render plan: all that a renderer must draw and play for a sequence, with nothing of why.

mod audio;
mod key;
mod picture;
mod text;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::subtitles::{AnyTypeface, Delivery, Typeface};
use crate::{Asset, Corner, Fit, Format, Kind, Placed, Sequence, Span};
pub use audio::{AudioClip, AudioGraph, Ducking, Gain, MusicTrack};
pub use key::ContentKey;
pub use picture::{Footage, Grade, Layer, LayerContent, Opacity};
pub use text::{BurnedText, TextEvent, TextTrack};

/// Frames are those of the sequence, and a source is an index into its sources.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RenderPlan {
    pub format: Format,
    pub frames: i64,
    /// The segments follow one another without a gap. A sequence with no picture has none.
    pub segments: Vec<Segment>,
    /// The text that is burned in, over all layers.
    pub text: Option<TextTrack>,
    pub has_subtitle_track: bool,
    /// See [`followed_spans`].
    pub followed_spans: BTreeMap<usize, Vec<Span>>,
    /// `None` for a sequence with no sound.
    pub audio: Option<AudioGraph>,
    pub chosen: Vec<ChosenFootage>,
}

/// A stretch of the picture in which no layer begins or ends.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Segment {
    pub frames: Range<i64>,
    /// The layers, from the bottom up. The first is opaque and fills the frame.
    pub layers: Vec<Layer>,
    /// The events of [`RenderPlan::text`] that show in the segment, by index.
    pub text: Vec<usize>,
    pub key: ContentKey,
}

/// Frames, outside the fades, that a generator chose as good footage. A render in which they are black is faulty.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ChosenFootage {
    pub frames: Range<i64>,
    /// Whether a frozen picture is a fault too.
    pub should_move: bool,
}

/// Lays text out by nominal widths. A renderer that has chosen its fonts calls [`compile_with`].
pub fn compile(sequence: &Sequence) -> RenderPlan {
    compile_with(sequence, &AnyTypeface)
}

pub fn compile_with(sequence: &Sequence, typeface: &dyn Typeface) -> RenderPlan {
    let (runs, followed_spans) = (joined_whatever_the_gain(sequence), followed_spans(sequence));
    let text = TextTrack::of(sequence, typeface);
    let stretches = if sequence.has_picture() { picture::stretches(&runs) } else { Vec::new() };
    let shown = text::shown_in(text.as_ref(), &stretches, sequence.format.rate);
    let keys = key::Keys::new(sequence, &followed_spans, text.as_ref());
    let segment = |((frames, layers), text): ((Range<i64>, Vec<Layer>), Vec<usize>)| Segment {
        key: keys.of(&frames, &layers, &text),
        frames,
        layers,
        text,
    };
    RenderPlan {
        format: sequence.format,
        frames: sequence.frames(),
        segments: stretches.into_iter().zip(shown).map(segment).collect(),
        has_subtitle_track: sequence.subtitles().is_some_and(|settings| settings.delivery == Delivery::Track),
        audio: sequence.has_sound().then(|| AudioGraph::of(sequence, &runs)),
        chosen: chosen_footage(sequence),
        text,
        followed_spans,
    }
}

/// For each source that is cropped to its subject, all that is used of it. The crop's path is planned over these spans
/// at once, so that it does not jump from one clip to the next.
pub fn followed_spans(sequence: &Sequence) -> BTreeMap<usize, Vec<Span>> {
    let is_followed =
        |source: &usize| sequence.fit == Some(Fit::Follow) && sequence.sources[*source].kind != Kind::Sound;
    sequence.shown_sources().into_iter().filter(is_followed).map(|source| (source, sequence.used_of(source))).collect()
}

impl RenderPlan {
    pub fn seconds(&self) -> f64 {
        self.format.rate.time_of(self.frames)
    }

    /// The watermark's image, corner and opacity. It is the top layer of every segment, so an encoder can draw it.
    pub fn image_overlay(&self) -> Option<(&Asset, Corner, f64)> {
        let Layer { content, opacity } = self.segments.first()?.layers.last()?;
        if let LayerContent::Image { image, corner } = content { Some((image, *corner, opacity.first)) } else { None }
    }
}

/// The sequence with each stretch where a source runs on made one clip. A change of gain divides no stretch, or it
/// would change the picture's keys and what voice matching measures.
fn joined_whatever_the_gain(sequence: &Sequence) -> Sequence {
    let mut joined = sequence.clone();
    joined.clips.iter_mut().for_each(|clip| clip.gain = 0.0);
    joined.clips = joined.runs();
    joined
}

fn chosen_footage(sequence: &Sequence) -> Vec<ChosenFootage> {
    let (rate, effects) = (sequence.format.rate, &sequence.effects);
    let unfaded = rate.frame_at(effects.fade_in)..sequence.frames() - rate.frame_at(effects.fade_out);
    let chosen = |Placed { clip, at }: Placed<'_>| ChosenFootage {
        frames: at.max(unfaded.start)..(at + clip.frames()).min(unfaded.end),
        should_move: clip.has_speech == Some(false)
            && clip.speed >= 1.0
            && sequence.sources[clip.source].kind == Kind::Video,
    };
    sequence.placed().filter(|placed| placed.clip.is_vouched_for()).map(chosen).collect()
}

#[cfg(test)]
mod tests;
