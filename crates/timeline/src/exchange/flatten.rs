//! Reduces an OTIO item, however nested, to what shows at each moment, and names what that loses.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Span;
use crate::stored::version_2::ClipFacts;

/// A piece of fewer seconds than this comes of rounding.
pub(super) const SLIVER: f64 = 1e-3;

/// A stretch of one file.
#[derive(Debug, Clone, PartialEq)]
pub struct FlatClip {
    /// The file as the timeline names it: a URL or a path.
    pub target: String,
    /// When it plays on the timeline.
    pub span: Span,
    /// The second of the file at which it starts.
    pub start: f64,
    /// Whether the timeline says what time the file starts at. If not, `start` may count from the file's timecode.
    pub(super) has_origin: bool,
    pub speed: f64,
    /// The dissolve's seconds before and after its start, and whether the piece before holds its last frame.
    pub(super) dissolve: Option<(f64, f64, bool)>,
    pub(super) facts: ClipFacts,
    /// How many it had when we wrote it. OTIO has only its length on the timeline, which a speed rounds.
    pub(super) source_frames: Option<i64>,
}

/// Something in a timeline file that a render of it does not have.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lost {
    pub what: Loss,
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Effect,
    /// It has no clip on one side, or no frames to spare.
    Transition,
    /// It is shown as a dissolve.
    TransitionStyle,
    /// A generator, an image sequence or a clip with no file. What lies under it shows, or black.
    Clip,
    /// It covers the track under it wholly, and is not blended with it.
    Layer,
    /// It is neither the picture's own sound nor one piece of music.
    SoundTrack,
    Marker,
}

/// The item's pieces, in order and apart, and the item's length.
pub(super) fn flatten(item: &Value, lost: &mut Vec<Lost>) -> (Vec<FlatClip>, f64) {
    let reference = match item["media_references"].as_object() {
        Some(all) => all.get(item["active_media_reference_key"].as_str().unwrap_or_default()).unwrap_or(&Value::Null),
        None => &item["media_reference"],
    };
    let available = range(&reference["available_range"]).filter(|_| schema(item) == "Clip");
    let (mut pieces, whole) = match schema(item) {
        "Track" | "Sequence" => in_sequence(children(item), lost),
        "Stack" => layered(children(item), lost),
        _ => (Vec::new(), 0.0),
    };
    let used = range(&item["source_range"]).or(available).unwrap_or(Span::new(0.0, whole));
    if item["enabled"] == false {
        return (Vec::new(), used.length());
    }
    let mut speed = 1.0;
    for effect in item["effects"].as_array().into_iter().flatten().filter(|effect| effect["enabled"] != false) {
        match effect["time_scalar"].as_f64().filter(|factor| schema(item) == "Clip" && (0.1..=100.0).contains(factor)) {
            Some(factor) => speed *= factor,
            None => lost.push(Lost::of(Loss::Effect, effect)),
        }
    }
    lost.extend(item["markers"].as_array().into_iter().flatten().map(|marker| Lost::of(Loss::Marker, marker)));
    match reference["target_url"].as_str().filter(|target| !target.is_empty()) {
        Some(target) => pieces.push(FlatClip {
            target: target.to_owned(),
            span: used,
            // Cameras start a file at the time of day.
            start: used.start - available.map_or(0.0, |available| available.start),
            has_origin: available.is_some(),
            speed,
            dissolve: None,
            facts: ClipFacts::deserialize(&item["metadata"]["clipwright"]).unwrap_or_default(),
            source_frames: item["metadata"]["clipwright"]["source_frames"].as_i64(),
        }),
        None if ["Track", "Sequence", "Stack", "Gap", "Filler"].contains(&schema(item)) => {}
        None => lost.push(Lost::of(Loss::Clip, item)),
    }
    (pieces.iter().filter_map(|piece| Some(piece.within(used)?.shifted(-used.start))).collect(), used.length())
}

pub(super) fn schema(item: &Value) -> &str {
    item["OTIO_SCHEMA"].as_str().and_then(|schema| schema.split('.').next()).unwrap_or_default()
}

pub(super) fn children(item: &Value) -> &[Value] {
    item["children"].as_array().map_or(&[], Vec::as_slice)
}

/// The last is on top.
fn layered(layers: &[Value], lost: &mut Vec<Lost>) -> (Vec<FlatClip>, f64) {
    let (mut shown, mut length) = (Vec::<FlatClip>::new(), 0.0_f64);
    for layer in layers {
        let (upper, seconds) = flatten(layer, lost);
        let covering = |piece: &FlatClip| {
            let later = &upper[upper.partition_point(|over| over.span.end <= piece.span.start + SLIVER)..];
            later
                .iter()
                .map(|over| over.span)
                .take_while(|over| over.start < piece.span.end - SLIVER)
                .collect::<Vec<_>>()
        };
        if shown.iter().any(|piece| !covering(piece).is_empty()) {
            lost.push(Lost::of(Loss::Layer, layer));
        }
        let uncovered = |piece: &FlatClip| {
            piece.span.without(covering(piece)).iter().filter_map(|part| piece.within(*part)).collect::<Vec<_>>()
        };
        shown = shown.iter().flat_map(uncovered).collect();
        shown.extend(upper);
        shown.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        length = length.max(seconds);
    }
    (shown, length)
}

fn in_sequence(items: &[Value], lost: &mut Vec<Lost>) -> (Vec<FlatClip>, f64) {
    let (mut all, mut reached, mut transition) = (Vec::<FlatClip>::new(), 0.0, None);
    for item in items {
        if schema(item) == "Transition" {
            transition = Some(item);
            continue;
        }
        let (mut pieces, seconds) = flatten(item, lost);
        if let Some(transition) = transition.take() {
            let has_earlier = all.last().is_some_and(|last| last.span.end > reached - SLIVER);
            match pieces.first_mut().filter(|first| has_earlier && first.span.start < SLIVER) {
                Some(first) => {
                    let [before, after] =
                        ["in_offset", "out_offset"].map(|side| time(&transition[side]).unwrap_or(0.0));
                    first.dissolve = Some((before, after, transition["metadata"]["clipwright"]["holds"] == true));
                    lost.extend(
                        (transition["transition_type"] != "SMPTE_Dissolve")
                            .then(|| Lost::of(Loss::TransitionStyle, transition)),
                    );
                }
                None => lost.push(Lost::of(Loss::Transition, transition)),
            }
        }
        all.extend(pieces.into_iter().map(|piece| piece.shifted(reached)));
        reached += seconds;
    }
    lost.extend(transition.map(|transition| Lost::of(Loss::Transition, transition)));
    (all, reached)
}

impl FlatClip {
    fn within(&self, window: Span) -> Option<Self> {
        let span = self.span.intersection(window).filter(|span| span.length() > SLIVER)?;
        let cut = span.start - self.span.start;
        Some(Self {
            span,
            start: self.start + cut * self.speed,
            dissolve: self.dissolve.filter(|_| cut < SLIVER),
            ..self.clone()
        })
    }

    fn shifted(self, seconds: f64) -> Self {
        Self { span: self.span.shifted(seconds), ..self }
    }
}

impl Lost {
    pub(super) fn of(what: Loss, item: &Value) -> Self {
        let named =
            ["name", "effect_name"].into_iter().filter_map(|field| item[field].as_str()).find(|name| !name.is_empty());
        Self { what, name: named.unwrap_or(schema(item)).to_owned() }
    }
}

fn range(range: &Value) -> Option<Span> {
    Some(Span::new(0.0, time(&range["duration"])?.max(0.0)).shifted(time(&range["start_time"])?))
}

fn time(time: &Value) -> Option<f64> {
    Some(time["value"].as_f64()? / time["rate"].as_f64()?).filter(|seconds| seconds.is_finite())
}
