//! What stands of an order through later requests.

use clipwright_harness::{Payload, Turn};
use clipwright_media::render::Preset;
use clipwright_timeline::Timeline;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::tools::{TimelineView, timeline_after};
use crate::{Brief, Order, WeightedRange};

/// A moment that the user has seen beats a like one, but not a clearly better fit. It is too little to be given as a reason.
const SEEN_WEIGHT: f64 = 0.25;

/// How the timeline's moments were chosen, so that a new length is met in the same way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub is_montage: bool,
    /// Whether the template found its music, which is made or picked for one length.
    pub has_music: bool,
    pub transitions: Option<bool>,
}

/// What a highlight was cut to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tempo {
    /// `None` for no steady beat.
    pub bpm: Option<f64>,
}

/// The highlight that an order came to. A library may have changed since, so it is not worked out again.
#[derive(Debug, Clone, PartialEq)]
pub struct LastCut {
    pub(crate) tempo: Tempo,
    pub(crate) moments: Vec<WeightedRange>,
}

impl LastCut {
    pub(crate) fn of(turn: &Turn) -> Option<Self> {
        let payloads = || turn.events.iter().rev().map(|event| &event.payload);
        let (asked, args) = payloads().find_map(|payload| match payload {
            Payload::ToolCall { id, call, .. } if call.tool == "select_segments" => Some((id, &call.args)),
            _ => None,
        })?;
        let chosen = payloads().find_map(|payload| match payload {
            Payload::ToolResult { id, result } if id == asked => TimelineView::deserialize(&result.data).ok(),
            _ => None,
        })?;
        let moments = chosen.clips.into_iter().map(|clip| WeightedRange {
            source: clip.source,
            span: clip.span,
            weight: SEEN_WEIGHT,
        });
        Some(Self { tempo: Tempo::deserialize(args).ok()?, moments: moments.collect() })
    }
}

impl Choice {
    /// Once `brief`, which has its defaults, has been carried out.
    pub(crate) fn after(earlier: Option<Self>, brief: &Brief) -> Option<Self> {
        let chooses = brief.highlight || brief.montage;
        let earlier = earlier.or(chooses.then(Self::default)).filter(|_| brief.shorts.is_none())?;
        Some(Self {
            is_montage: if chooses { earlier.makes_a_montage_for(brief) } else { earlier.is_montage },
            has_music: brief.music.unwrap_or(earlier.has_music),
            transitions: brief.transitions.or(earlier.transitions),
        })
    }

    /// A new length alone leaves a montage one.
    pub(crate) fn makes_a_montage_for(self, brief: &Brief) -> bool {
        brief.montage || self.is_montage && brief.length.is_some()
    }
}

impl Order {
    /// What is left of the last order after calls by hand or by a model, whose operations are `since`. Wherever they
    /// have changed the timeline, it counts and the order does not.
    pub(crate) fn after_free_work(order: Option<Self>, before: Vec<Value>, since: Vec<Value>) -> Self {
        let is_same_timeline = timeline_after(&since).is_none();
        let then = timeline_after(&before).filter(|_| is_same_timeline);
        let (Some(mut order), Some(then), Some(now)) = (order, then, timeline_after(&[before, since].concat())) else {
            return Self { is_on_timeline: true, ..Self::default() };
        };
        let brief = &mut order.brief;
        brief.subtitles = Some(now.subtitles.is_some());
        if now.music != then.music {
            brief.music = Some(false);
        }
        let dissolves = |timeline: &Timeline| timeline.clips.iter().any(|clip| clip.dissolve.is_some());
        if dissolves(&now) != dissolves(&then) && now.clips.len() > 1 {
            brief.transitions = Some(dissolves(&now));
        }
        if now.format != then.format {
            brief.shape = None;
            brief.export.preset.take_if(|preset| *preset == Preset::Douyin);
        }
        Self { is_on_timeline: true, ..order }
    }
}
