//! Content keys. Each field below is something that pixels depend on; whatever a new kind of layer draws belongs here.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use serde::Serialize;

use super::{Footage, Layer, LayerContent, Opacity, TextTrack};
use crate::{Corner, Fit, Format, Look, Sequence, Span};

/// Segments with equal keys show the same frames, wherever they stand and whatever their files are called. A key is for
/// caches: another build of the program may give another.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct ContentKey(String);

/// Gives the segments of one sequence their keys.
pub(super) struct Keys<'a> {
    sequence: &'a Sequence,
    /// The key of each followed source's crop path.
    crops: BTreeMap<usize, ContentKey>,
    text: Option<&'a TextTrack>,
}

#[derive(Serialize)]
struct SegmentKey<'a> {
    format: Format,
    frames: i64,
    layers: Vec<(LayerKey<'a>, Opacity)>,
    text: Vec<TextKey<'a>>,
}

/// Files are named by their digests.
#[derive(Serialize)]
enum LayerKey<'a> {
    Footage {
        file: &'a str,
        start_microseconds: i64,
        speed: f64,
        fit: Fit,
        crop: Option<&'a ContentKey>,
        lut: Option<&'a str>,
        look: Look,
    },
    Solid {
        luma: u8,
    },
    Image {
        file: &'a str,
        corner: Corner,
    },
}

/// Among several faces the crop goes to the one that speaks, so it depends on the recordings that are heard.
#[derive(Serialize)]
struct CropKey<'a> {
    spans: &'a [Span],
    tracks: Option<&'a [usize]>,
    /// The digest, offset and drift of each recording that is heard in place of the source.
    heard: Vec<(&'a str, f64, f64)>,
}

/// Times count from the segment's start.
#[derive(Serialize)]
struct TextKey<'a> {
    style: Option<&'a str>,
    drawing: &'a str,
    frames: Range<i64>,
    /// An animation depends on the event's exact start and end, in microseconds.
    animation: Option<[i64; 2]>,
}

impl ContentKey {
    fn of(content: &impl Serialize) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&serde_json::to_vec(content).expect("a key is plain data"));
        Self(format!("{:016x}", hasher.finish()))
    }
}

impl<'a> Keys<'a> {
    pub(super) fn new(
        sequence: &'a Sequence,
        followed: &BTreeMap<usize, Vec<Span>>,
        text: Option<&'a TextTrack>,
    ) -> Self {
        let crop = |(index, spans): (&usize, &Vec<Span>)| {
            let source = &sequence.sources[*index];
            let heard = source.synced.iter().filter(|recording| recording.is_heard);
            let heard = heard.map(|recording| (recording.digest.as_str(), recording.offset, recording.drift)).collect();
            (*index, ContentKey::of(&CropKey { spans, tracks: source.tracks.as_deref(), heard }))
        };
        Self { sequence, crops: followed.iter().map(crop).collect(), text }
    }

    pub(super) fn of(&self, frames: &Range<i64>, layers: &[Layer], events: &[usize]) -> ContentKey {
        ContentKey::of(&SegmentKey {
            format: self.sequence.format,
            frames: frames.end - frames.start,
            layers: layers.iter().map(|layer| (self.layer(&layer.content), layer.opacity)).collect(),
            text: events.iter().filter_map(|event| self.text(*event, frames)).collect(),
        })
    }

    fn layer<'b>(&'b self, content: &'b LayerContent) -> LayerKey<'b> {
        match content {
            LayerContent::Footage(Footage { run: _, source, start, speed, fit, grade }) => LayerKey::Footage {
                file: &self.sequence.sources[*source].digest,
                start_microseconds: microseconds(*start),
                speed: *speed,
                fit: *fit,
                crop: self.crops.get(source),
                lut: grade.lut.as_ref().map(|lut| lut.digest.as_str()),
                look: grade.look,
            },
            LayerContent::Solid { luma } => LayerKey::Solid { luma: *luma },
            LayerContent::Image { image, corner } => LayerKey::Image { file: &image.digest, corner: *corner },
        }
    }

    fn text(&self, index: usize, segment: &Range<i64>) -> Option<TextKey<'a>> {
        let (text, rate) = (self.text?, self.sequence.format.rate);
        let event = &text.events[index];
        let (shown, origin) = (event.frames(rate), microseconds(rate.time_of(segment.start)));
        let times = [event.milliseconds.start, event.milliseconds.end].map(|time| time * 1000 - origin);
        Some(TextKey {
            style: text.style_of(event),
            drawing: event.drawing(),
            frames: shown.start.max(segment.start) - segment.start..shown.end.min(segment.end) - segment.start,
            animation: event.is_animated().then_some(times),
        })
    }
}

fn microseconds(seconds: f64) -> i64 {
    (seconds * 1e6).round() as i64
}
