//! Writes OpenTimelineIO.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tracks::{self, Item, Track};
use super::{Details, url_of};
use crate::subtitles::{Captions, Cue};
use crate::{Effects, Fit, Format, Music, Rate, Sound, Source, Timeline, file_name};

const FORMAT_VERSION: u32 = 1;

/// What OTIO has no place for. It stands under `clipwright` in the timeline's `metadata`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Own {
    pub version: u32,
    pub format: Format,
    pub fit: Option<Fit>,
    /// `captions` go by their order.
    pub sources: Vec<Source>,
    pub music: Option<Music>,
    pub effects: Effects,
    pub sound: Sound,
    /// Without what was cut out.
    pub captions: Option<Captions>,
    /// As they were rendered.
    pub subtitles: Vec<Cue>,
    /// Of the subtitle files that were written with it.
    #[serde(default)]
    pub subtitle_digests: Vec<String>,
}

/// The first video track lists the source ranges, which count from their file's timecode.
pub fn to_otio(timeline: &Timeline, details: &Details, name: &str, cues: &[Cue], subtitle_digests: &[String]) -> Value {
    let Timeline { format, sources, music, fit, effects, sound, .. } = timeline.clone();
    let own = Own {
        version: FORMAT_VERSION,
        format,
        fit,
        sources,
        music,
        effects,
        sound,
        captions: timeline.shown_subtitles(),
        subtitles: cues.to_vec(),
        subtitle_digests: subtitle_digests.to_vec(),
    };
    let tracks = tracks::of(timeline, details);
    let tracks: Vec<_> =
        tracks.iter().filter(|track| !track.items.is_empty()).map(|each| track(each, timeline)).collect();
    json!({
        "OTIO_SCHEMA": "Timeline.1",
        "name": name,
        "metadata": {"clipwright": own},
        "global_start_time": time(0.0, format.rate),
        "tracks": item("Stack.1", "tracks", Value::Null, json!({"children": tracks})),
    })
}

impl Own {
    /// `None` for a timeline that another program wrote, or a later release.
    pub fn of(otio: &Value) -> Option<Self> {
        Self::deserialize(otio.pointer("/metadata/clipwright")?).ok().filter(|own| own.version <= FORMAT_VERSION)
    }
}

fn track(track: &Track<'_>, timeline: &Timeline) -> Value {
    let rate = timeline.format.rate;
    let gap = |frames: i64| (frames > 0).then(|| item("Gap.1", "", range(0.0, frames, rate), json!({})));
    let (mut children, mut reached) = (Vec::new(), 0);
    for item in &track.items {
        children.extend(gap(item.at - std::mem::replace(&mut reached, item.end())));
        children.extend(item.clip.dissolve.map(|dissolve| {
            json!({
                "OTIO_SCHEMA": "Transition.1", "name": "Dissolve", "transition_type": "SMPTE_Dissolve",
                "metadata": {"clipwright": {"holds": dissolve.holds}},
                "in_offset": time(dissolve.before as f64, rate), "out_offset": time(dissolve.after as f64, rate),
            })
        }));
        children.push(clip(item, rate));
    }
    children.extend(gap(timeline.frames() - reached));
    let kind = if track.is_picture { "Video" } else { "Audio" };
    item("Track.1", &track.name, Value::Null, json!({"kind": kind, "enabled": track.is_on, "children": children}))
}

fn clip(Item { file, clip, .. }: &Item<'_>, rate: Rate) -> Value {
    let name = file_name(file.path);
    // It is no whole number of frames where the file has another rate than the timeline.
    let origin = file.timecode().map_or(0.0, |timecode| {
        let [above, below] = [[timecode.rate.denominator, rate.numerator], [timecode.rate.numerator, rate.denominator]];
        let product = |[a, b]: [u32; 2]| f64::from(a) * f64::from(b);
        timecode.frames as f64 * (product(above) / product(below))
    });
    let reference = json!({
        "OTIO_SCHEMA": "ExternalReference.1", "name": name, "metadata": {},
        "available_range": range(origin, file.frames, rate), "target_url": url_of(file.path),
    });
    let warp = json!({
        "OTIO_SCHEMA": "LinearTimeWarp.1", "name": "Speed", "metadata": {}, "effect_name": "LinearTimeWarp",
        "time_scalar": clip.speed,
    });
    let effects = Vec::from_iter((clip.speed != 1.0).then_some(warp));
    let own = json!({"media_reference": reference, "effects": effects, "metadata": {"clipwright": {"reasons": clip.reasons}}});
    item("Clip.1", &name, range(origin + clip.start as f64, clip.frames(), rate), own)
}

fn item(schema: &str, name: &str, source_range: Value, own_fields: Value) -> Value {
    let mut item = json!({
        "OTIO_SCHEMA": schema, "name": name, "metadata": {}, "source_range": source_range, "effects": [], "markers": [],
    });
    for (field, value) in own_fields.as_object().into_iter().flatten() {
        item[field] = value.clone();
    }
    item
}

fn range(start: f64, frames: i64, rate: Rate) -> Value {
    json!({"OTIO_SCHEMA": "TimeRange.1", "start_time": time(start, rate), "duration": time(frames as f64, rate)})
}

fn time(frames: f64, rate: Rate) -> Value {
    json!({"OTIO_SCHEMA": "RationalTime.1", "rate": rate.per_second(), "value": frames})
}
