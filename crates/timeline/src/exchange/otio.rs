//! Writes OpenTimelineIO.

use serde_json::{Value, json};

use super::tracks::{self, Item, Track};
use super::{Details, Metadata, url_of};
use crate::stored::version_2::ClipFacts;
use crate::subtitles::Cue;
use crate::{Rate, Sequence, file_name};

/// The first video track lists the source ranges, which count from their file's timecode.
pub fn to_otio(sequence: &Sequence, details: &Details, name: &str, cues: &[Cue], subtitle_digests: &[String]) -> Value {
    let tracks = tracks::of(sequence, details);
    let tracks: Vec<_> =
        tracks.iter().filter(|track| !track.items.is_empty()).map(|each| track(each, sequence)).collect();
    let mut otio = json!({
        "OTIO_SCHEMA": "Timeline.1",
        "name": name,
        "metadata": {},
        "global_start_time": time(0.0, sequence.format.rate),
        "tracks": item("Stack.1", "tracks", Value::Null, json!({"children": tracks})),
    });
    // `json!` would copy it.
    otio["metadata"]["clipwright"] = Metadata::stored(sequence, cues, subtitle_digests);
    otio
}

fn track(track: &Track<'_>, sequence: &Sequence) -> Value {
    let rate = sequence.format.rate;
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
    children.extend(gap(sequence.frames() - reached));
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
    let mut facts = json!(ClipFacts::of(clip));
    if clip.speed != 1.0 {
        facts["source_frames"] = (clip.end - clip.start).into();
    }
    let own = json!({"media_reference": reference, "effects": effects, "metadata": {"clipwright": facts}});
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
