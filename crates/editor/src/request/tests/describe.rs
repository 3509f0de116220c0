//! A reading in a few words, as the tables and the manual give it.

use serde::Serialize;

use crate::brief::{Brief, Range};
use crate::commands::{CaptionWishes, ClipChange, EffectWishes, ExportWishes, Shorts, SoundWishes, Tighten};
use crate::request::{ParseErrorKind, Parsed};

pub(super) fn describe(Parsed { brief, errors }: &Parsed) -> String {
    let mut parts = cuts(brief);
    parts.extend(speech(brief));
    parts.extend(brief.clips.iter().map(clip));
    parts.extend(switch("subtitles", brief.subtitles).map(|name| name + &captions(&brief.captions)));
    let mood = brief.mood.map(|mood| name(mood) + " ").unwrap_or_default();
    assert!(brief.music == Some(true) || mood.is_empty());
    assert!(brief.subtitles.is_some() || brief.captions == CaptionWishes::default());
    parts.extend(switch(&format!("{mood}music"), brief.music));
    parts.extend(brief.other_music.then(|| "another piece".to_owned()));
    parts.extend(switch("transitions", brief.transitions));
    parts.extend(brief.shape.map(|shape| format!("shape {}", name(shape))));
    parts.extend(brief.fit.map(|fit| format!("fit {}", name(fit))));
    parts.extend(sound(&brief.sound));
    parts.extend(effects(&brief.effects));
    parts.extend(export(&brief.export));
    parts.extend(errors.iter().map(|doubt| {
        let kind = match doubt.kind {
            ParseErrorKind::NotUnderstood => "unknown",
            ParseErrorKind::Contradiction => "contradiction",
            ParseErrorKind::BadTime => "bad time",
            ParseErrorKind::KeepOrRemove => "keep or remove",
            ParseErrorKind::NeedsShape => "needs a shape",
        };
        format!("{kind} «{}»", doubt.clause)
    }));
    if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") }
}

fn cuts(brief: &Brief) -> Vec<String> {
    let length = brief.length.map(|seconds| format!("{seconds} s ")).unwrap_or_default();
    assert!(brief.highlight || brief.montage || length.is_empty());
    let mut parts = Vec::from_iter(brief.highlight.then(|| format!("{length}highlight")));
    parts.extend(brief.montage.then(|| format!("{length}montage")));
    parts.extend(brief.shorts.map(|Shorts { count, shortest, longest }| {
        let lengths = shortest.or(longest).map(|_| format!(" of {}..{} s", shown(shortest), shown(longest)));
        format!("{} shorts{}", shown(count), shown(lengths)).trim().to_owned()
    }));
    parts.extend(brief.keep.iter().map(|kept| format!("keep {}", range(kept))));
    parts.extend(brief.remove.iter().map(|removed| format!("remove {}", range(removed))));
    parts.extend(brief.join.then(|| "join".to_owned()));
    parts
}

fn speech(brief: &Brief) -> Vec<String> {
    let Tighten { silences, fillers, retakes } = brief.tighten;
    let removals = [("silences", silences), ("fillers", fillers), ("retakes", retakes)].into_iter();
    let mut parts: Vec<_> =
        removals.filter_map(|(name, cuts)| Some(format!("{} {name}", if cuts? { "cut" } else { "keep" }))).collect();
    parts.extend(brief.spoken_language.as_ref().map(|code| format!("speech in {code}")));
    parts.extend(brief.restore.as_ref().map(|numbers| format!("restore {}", numbered(numbers))));
    parts.extend(brief.keep_words.iter().map(|words| format!("keep ‹{words}›")));
    parts.extend(brief.remove_words.iter().map(|words| format!("remove ‹{words}›")));
    parts.extend(brief.keep_topics.iter().map(|topic| format!("keep talk of ‹{topic}›")));
    parts.extend(brief.remove_topics.iter().map(|topic| format!("remove talk of ‹{topic}›")));
    parts.extend(brief.transcript.map(|transcript| format!("{} transcript", name(transcript))));
    parts
}

fn clip(change: &ClipChange) -> String {
    match change {
        ClipChange::Drop { clip } => format!("drop {clip}"),
        ClipChange::Move { clip, to } => format!("move {clip} to {to}"),
        ClipChange::Swap { clip, with } => format!("swap {clip} {with}"),
        ClipChange::Order { clips } => format!("order {}", numbered(clips)),
        ClipChange::Reverse => "reverse".to_owned(),
        ClipChange::Replace { clip, file } => format!("replace {clip} {}", shown(file.as_ref())).trim().to_owned(),
    }
}

fn captions(captions: &CaptionWishes) -> String {
    let CaptionWishes { style, colour, size, position, delivery, formats, script, glossary, language, bilingual } =
        captions;
    let chosen = [style.map(name), colour.map(name), size.map(name), position.map(name), delivery.map(name)];
    let mut parts: Vec<_> = chosen.into_iter().flatten().chain(formats.iter().map(name)).collect();
    parts.extend([script.map(name), language.clone(), switch("bilingual", *bilingual)].into_iter().flatten());
    parts.extend(glossary.iter().map(|term| {
        format!("{}‹{}›", shown(term.misheard.as_ref().map(|misheard| format!("‹{misheard}›→"))), term.spelling)
    }));
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(" ")) }
}

fn sound(SoundWishes { level, denoise, mute, tracks, align }: &SoundWishes) -> impl Iterator<Item = String> {
    let tracks = tracks.as_ref().map(|tracks| format!("tracks {}", numbered(tracks)));
    [switch("level", *level), switch("denoise", *denoise), switch("mute", *mute), tracks, switch("align", *align)]
        .into_iter()
        .flatten()
}

fn effects(effects: &EffectWishes) -> Vec<String> {
    let EffectWishes { speed, fade_in, fade_out, look, lut, titles, watermark, watermark_text, watermark_corner } =
        effects;
    let during = |part: Option<Range>| shown(part.map(|part| format!(" {}", range(&part))));
    let mut parts: Vec<_> = speed.iter().map(|speed| format!("{}x{}", speed.factor, during(speed.range))).collect();
    parts.extend(fade_in.map(|seconds| format!("fade in {seconds}")));
    parts.extend(fade_out.map(|seconds| format!("fade out {seconds}")));
    parts.extend(look.map(|look| format!("{} look", name(look))));
    parts.extend(switch("lut", *lut));
    parts.extend(titles.as_ref().filter(|titles| titles.is_empty()).map(|_| "no titles".to_owned()));
    parts.extend(titles.iter().flatten().map(|title| format!("title ‹{}›{}", title.text, during(title.range))));
    let text = shown(watermark_text.as_ref().map(|text| format!(" ‹{text}›")));
    let corner = shown(watermark_corner.map(|corner| format!(" {}", name(corner))));
    parts.extend(switch("watermark", *watermark).map(|name| format!("{name}{text}{corner}")));
    parts
}

fn export(ExportWishes { preset, timelines, render }: &ExportWishes) -> impl Iterator<Item = String> {
    let preset = preset.map(|preset| format!("as {}", name(preset)));
    preset.into_iter().chain(timelines.iter().map(name)).chain(switch("render", *render))
}

fn range(range: &Range) -> String {
    format!("{}..{}", range.start, shown(range.end))
}

fn switch(name: &str, wanted: Option<bool>) -> Option<String> {
    Some(format!("{}{name}", if wanted? { "" } else { "no " }))
}

fn numbered(numbers: &[impl ToString]) -> String {
    if numbers.is_empty() {
        "all".to_owned()
    } else {
        numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }
}

fn shown(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn name(value: impl Serialize) -> String {
    serde_json::to_value(value).unwrap().as_str().unwrap().replace('_', "-")
}
