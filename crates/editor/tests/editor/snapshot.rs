//! A timeline as a few lines of text, each with a name.

use std::collections::BTreeMap;
use std::path::Path;

use clipwright_media::music::tempo_of;
use clipwright_timeline::subtitles::{AnyTypeface, Caption, Cue, Dialogue, Style, SubtitleSettings};
use clipwright_timeline::{AudioSettings, Clip, Effects, Mark, Sequence, Span, Timeline};
use serde::Serialize;
use serde_json::{Value, json};

use crate::canned::SONG_BPM;

pub(crate) type Snapshot = BTreeMap<&'static str, String>;

/// Times are seconds, and shorts are parted by `|`. A setting that has its default reads `none`.
pub(crate) fn snapshot(timeline: &Timeline) -> Snapshot {
    let each = |describe: fn(&Sequence) -> String| {
        let mut all: Vec<_> = timeline.sequences.iter().map(describe).collect();
        all.dedup();
        Some(all.join(" | ")).filter(|text| !text.is_empty()).unwrap_or("none".to_owned())
    };
    Snapshot::from([
        ("clips", each(|it| list(it.clips.iter().map(|clip| describe_clip(clip, it))))),
        ("files", each(|it| list(it.shown_sources().iter().map(|source| stem(&it.sources[*source].path))))),
        ("length", number(timeline.longest_seconds())),
        ("videos", timeline.sequences.len().to_string()),
        ("dissolves", timeline.clips().filter(|clip| clip.dissolve.is_some()).count().to_string()),
        ("frame", each(frame)),
        ("titles", each(|it| list(it.titles().iter().map(|title| format!("{} {}", title.text, times(title.span)))))),
        ("watermark", each(watermark)),
        ("music", each(music)),
        ("beat", each(beat)),
        ("subtitles", each(subtitles)),
        ("cues", each(|it| list(cues(it).iter().map(|cue| cue.lines.join("/"))))),
        ("effects", each(|it| changed(&it.effects, &Effects::default()))),
        ("sound", each(|it| changed(&AudioSettings { loudness: None, ..it.audio }, &AudioSettings::default()))),
        ("export", each(|it| changed(&it.export, &Default::default()))),
    ])
}

pub(crate) fn cues(sequence: &Sequence) -> Vec<Cue> {
    Dialogue::of(sequence).lay_out(&Style::of(sequence), &AnyTypeface).iter().map(Caption::cue).collect()
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

fn describe_clip(clip: &Clip, sequence: &Sequence) -> String {
    let speed = if clip.speed == 1.0 { String::new() } else { format!(" x{}", clip.speed) };
    let gain = if clip.gain == 0.0 { String::new() } else { format!(" {:+} dB", clip.gain) };
    format!("{} {}{speed}{gain}", stem(&sequence.sources[clip.source].path), times(clip.span(sequence.format.rate)))
}

fn frame(sequence: &Sequence) -> String {
    let (width, height) = (sequence.format.width, sequence.format.height);
    let shape =
        [(16, 9), (9, 16), (1, 1)].into_iter().find(|(across, down)| (width * down).abs_diff(height * across) < 32);
    shape.map_or(format!("{width}x{height}"), |(across, down)| format!("{across}:{down}"))
}

fn watermark(sequence: &Sequence) -> String {
    list(sequence.watermark().map(|watermark| match &watermark.mark {
        Mark::Text(text) => format!("{text} {}", word(&json!(watermark.corner))),
        Mark::Image(image) => stem(&image.path),
    }))
}

/// Composed music goes by its mood.
fn music(sequence: &Sequence) -> String {
    list(sequence.music().map(|music| match music.choice.as_ref().filter(|choice| choice.library.is_none()) {
        Some(choice) => word(&json!(choice.mood)),
        None => stem(&music.path),
    }))
}

/// Whether every cut is within a frame of a beat of the music, but for those that end a pinned clip.
fn beat(sequence: &Sequence) -> String {
    list(sequence.music().map(|music| {
        let composed = music.choice.as_ref().filter(|choice| choice.library.is_none());
        let frames = 60.0 / composed.map_or(SONG_BPM, |it| tempo_of(it.mood)) * sequence.format.rate.per_second();
        let is_on = |at: f64| (at - (at / frames).round() * frames).abs() <= 1.0;
        let mut ends = sequence.clips.iter().zip(sequence.placed().skip(1));
        if ends.all(|(clip, next)| clip.is_pinned || is_on(next.at as f64)) { "on" } else { "off" }.to_owned()
    }))
}

fn subtitles(sequence: &Sequence) -> String {
    let style = sequence.subtitles().map(|settings| changed(settings, &SubtitleSettings::default()));
    list(style.map(|style| if style.is_empty() { "plain".to_owned() } else { style }))
}

fn changed<T: Serialize>(settings: &T, default: &T) -> String {
    let (settings, default) = (json!(settings), json!(default));
    let own = settings.as_object().unwrap().iter().filter(|(name, value)| default[name] != **value);
    list(own.map(|(name, value)| if *value == true { name.clone() } else { format!("{name} {}", word(value)) }))
}

fn word(value: &Value) -> String {
    value.to_string().replace(['"', '[', ']'], "")
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn times(span: Span) -> String {
    format!("{}-{}", number(span.start), number(span.end))
}

fn number(seconds: f64) -> String {
    ((seconds * 100.0).round() / 100.0).to_string()
}
