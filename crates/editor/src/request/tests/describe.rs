//! A parsed request in a few words, as the tables and the manual give it.

use clipwright_timeline::{Clock, TimeRange};
use serde::Serialize;

use crate::commands::*;
use crate::request::{ParseErrorKind, Parsed};
use crate::target::Target;

pub(super) fn describe(parsed: &Parsed) -> String {
    let commands = parsed.commands();
    let mut commands: Vec<_> = commands.iter().collect();
    commands.sort_by_key(|command| ORDER.split_whitespace().position(|name| name == command.name()));
    let mut parts: Vec<_> = commands.into_iter().flat_map(command).collect();
    // One command takes off all the layers, but each is listed where its own command would be.
    let is_layer = |part: &String| LAYERS.iter().position(|name| part.split(' ').take(2).any(|word| word == *name));
    parts.chunk_by_mut(|a, b| is_layer(a).and(is_layer(b)).is_some()).for_each(|layers| layers.sort_by_key(is_layer));
    parts.extend(parsed.errors.iter().map(|error| {
        let kind = match error.kind {
            ParseErrorKind::NotUnderstood => "unknown".to_owned(),
            ParseErrorKind::NeedsShape => "needs a shape".to_owned(),
            kind => name(kind).replace('-', " "),
        };
        format!("{kind} «{}»", error.clause)
    }));
    if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") }
}

/// Commands are listed in this order, after any that it lacks.
const ORDER: &str = "set_length select_segments make_montage select_shorts trim_video concat_videos tighten
    set_spoken_language restore_removals edit_by_sight move_shot edit_by_words edit_by_topic export_transcript apply_transcript arrange_clips
    generate_subtitles recommend_bgm add_transitions remove_layers reframe_video adjust_sound align_recordings
    add_effects export_video";
const LAYERS: [&str; 4] = ["subtitles", "music", "piece", "transitions"];

fn command(command: &AnyCommand) -> Vec<String> {
    use AnyCommand as C;
    let length = |seconds: Option<f64>| around("", seconds, " s ");
    let part = match command {
        C::UndoEdit(it) => format!("undo{}", around(" ", it.steps, "")),
        C::RedoEdit(it) => format!("redo{}", around(" ", it.steps, "")),
        C::AddSources(it) => format!("add {}{}", files(&it.video_paths), around(" after ", it.after, "")),
        C::RemoveSources(it) => format!("remove {}", files(&it.files)),
        C::IncludeFootage(it) => format!("include {}", target(&it.target)),
        C::SetVolume(it) => {
            let amount = it.decibels.map(|it| format!("{it} dB")).or(it.percent.map(|it| format!("{it}%")));
            let subject = it.music.map(|music| if music { "music" } else { "footage" }.to_owned());
            given([Some("volume".to_owned()), subject, it.target.as_ref().map(target), it.direction.map(name), amount])
                .join(" ")
        }
        C::SetLength(it) => match it.by.or(it.factor.map(|factor| factor - 1.0)) {
            Some(change) if it.seconds.is_none() => {
                format!("{}{}", length(it.by.map(f64::abs)), if change < 0.0 { "shorter" } else { "longer" })
            }
            _ => format!("{}highlight", length(it.seconds)),
        },
        C::SelectSegments(it) => {
            format!("{}highlight{}", length(it.duration), around(" about ‹", it.theme.as_ref(), "›"))
        }
        C::MakeMontage(it) => format!("{}montage", length(it.duration)),
        C::SelectShorts(SelectShorts { count, shortest, longest }) => {
            let lengths = shortest.or(*longest).map(|_| format!("{}..{}", shown(*shortest), shown(*longest)));
            format!("{}shorts{}", around("", *count, " "), around(" of ", lengths, " s"))
        }
        C::TrimVideo(it) => return keep_and_remove(&it.keep, &it.remove, |part| range(part, it.clock)),
        C::ConcatVideos(_) => "join".to_owned(),
        C::Tighten(it) => {
            let kinds = [("silences", it.silences), ("fillers", it.fillers), ("retakes", it.retakes)];
            let kind = |(name, cuts): (_, Option<_>)| Some(format!("{} {name}", if cuts? { "cut" } else { "keep" }));
            return kinds.into_iter().filter_map(kind).collect();
        }
        C::SetSpokenLanguage(it) => format!("speech in {}", it.language),
        C::RestoreRemovals(it) => format!("restore {}", numbered(&it.numbers)),
        C::EditByWords(it) => {
            let sentences = it.remove_sentences.iter().map(|place| format!("remove sentence {place}"));
            return [keep_and_remove(&it.keep, &it.remove, |words| format!("‹{words}›")), sentences.collect()].concat();
        }
        C::EditByTopic(it) => return keep_and_remove(&it.keep, &it.remove, |topic| format!("talk of ‹{topic}›")),
        C::EditBySight(it) => return keep_and_remove(&it.keep, &it.remove, |subject| format!("shots of ‹{subject}›")),
        C::MoveShot(it) => format!("‹{}› {}", it.subject, name(it.to)),
        C::DescribeVideo(_) => "describe".to_owned(),
        C::ExportTranscript(_) => "export transcript".to_owned(),
        C::ApplyTranscript(_) => "apply transcript".to_owned(),
        C::ArrangeClips(it) => return it.changes.iter().map(clip).collect(),
        C::GenerateSubtitles(it) => subtitles(it),
        C::RecommendBgm(it) => {
            let music = format!("{}music", around("", it.mood.map(name), " "));
            return given([Some(music), switch("another piece", (it.variation > 0).then_some(true))]);
        }
        C::AddTransitions(_) => "transitions".to_owned(),
        C::RemoveLayers(it) => {
            let layers = [("subtitles", it.subtitles), ("music", it.music), ("transitions", it.transitions)];
            return given(layers.map(|(name, goes)| switch(name, goes.then_some(false))));
        }
        C::ReframeVideo(it) => {
            return given([labelled("shape", it.shape.map(name)), labelled("fit", it.fit.map(name))]);
        }
        C::AdjustSound(it) => {
            let tracks = labelled("tracks", it.tracks.as_deref().map(numbered));
            return given([switch("level", it.level), switch("denoise", it.denoise), switch("mute", it.mute), tracks]);
        }
        C::AlignRecordings(it) => shown(switch("align", Some(it.required))),
        C::AddEffects(it) => return effects(it),
        C::ExportVideo(it) => {
            let (preset, timelines) = (labelled("as", it.preset.map(name)), it.timelines.iter().map(name));
            return preset.into_iter().chain(timelines).chain(switch("render", it.render)).collect();
        }
        other => format!("{} {}", other.name(), serde_json::Value::from(other.args())),
    };
    vec![part]
}

fn keep_and_remove<T>(keep: &[T], remove: &[T], show: impl Fn(&T) -> String) -> Vec<String> {
    let kept = keep.iter().map(|part| format!("keep {}", show(part)));
    kept.chain(remove.iter().map(|part| format!("remove {}", show(part)))).collect()
}

fn clip(change: &ClipChange) -> String {
    match change {
        ClipChange::Drop { clip } => format!("drop {clip}"),
        ClipChange::Move { clip, to } => format!("move {clip} to {to}"),
        ClipChange::Swap { clip, with } => format!("swap {clip} {with}"),
        ClipChange::Order { clips } => format!("order {}", numbered(clips)),
        ClipChange::Reverse => "reverse".to_owned(),
        ClipChange::Replace { clip, file } => {
            format!("replace {clip}{}", around(" ", file.as_ref().map(|file| file.display()), ""))
        }
    }
}

fn target(target: &Target) -> String {
    match target {
        Target::Everything => "everything".to_owned(),
        Target::Clip { clip } => format!("clip {clip}"),
        Target::Range { range: part, clock } => range(part, *clock),
        Target::File { file, range: part } => {
            format!("{}{}", around("", part.map(|part| range(&part, Clock::Cut)), " of "), file.display())
        }
        Target::Words { quote } => format!("‹{quote}›"),
        Target::Topic { topic } => format!("talk of ‹{topic}›"),
        Target::Seen { subject } => format!("shots of ‹{subject}›"),
    }
}

fn subtitles(it: &GenerateSubtitles) -> String {
    let mut parts = given([
        it.style.map(name),
        it.colour.map(name),
        it.size.map(name),
        it.position.map(name),
        it.delivery.map(name),
    ]);
    parts.extend(it.formats.iter().flatten().map(name));
    parts.extend(given([it.script.map(name), it.language.clone(), switch("bilingual", it.bilingual)]));
    let terms = it.glossary.iter().flatten();
    parts.extend(terms.map(|term| format!("{}‹{}›", around("‹", term.misheard.as_ref(), "›→"), term.spelling)));
    if parts.is_empty() { "subtitles".to_owned() } else { format!("subtitles ({})", parts.join(" ")) }
}

fn effects(it: &AddEffects) -> Vec<String> {
    let during = |part: Option<TimeRange>| around(" ", part.map(|part| range(&part, it.clock)), "");
    let mut parts: Vec<_> = it.speed.iter().map(|speed| format!("{}x{}", speed.factor, during(speed.range))).collect();
    parts.extend(given([labelled("fade in", it.fade_in), labelled("fade out", it.fade_out)]));
    parts.extend(it.look.map(|look| format!("{} look", name(look))));
    parts.extend(switch("lut", it.lut));
    parts.extend(it.titles.as_ref().filter(|titles| titles.is_empty()).map(|_| "no titles".to_owned()));
    parts.extend(it.titles.iter().flatten().map(|title| format!("title ‹{}›{}", title.text, during(title.range))));
    let (text, corner) =
        (around(" ‹", it.watermark_text.as_ref(), "›"), around(" ", it.watermark_corner.map(name), ""));
    parts.extend(switch("watermark", it.watermark).map(|name| format!("{name}{text}{corner}")));
    parts
}

fn range(range: &TimeRange, clock: Clock) -> String {
    format!("{}..{}{}", range.start, shown(range.end), if clock == Clock::Footage { " of the original" } else { "" })
}

fn files(paths: &[std::path::PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    if names.is_empty() { "the attached".to_owned() } else { names.join(" ") }
}

fn numbered(numbers: &[impl ToString]) -> String {
    let numbers: Vec<_> = numbers.iter().map(ToString::to_string).collect();
    if numbers.is_empty() { "all".to_owned() } else { numbers.join(" ") }
}

fn given<const N: usize>(parts: [Option<String>; N]) -> Vec<String> {
    parts.into_iter().flatten().collect()
}

fn switch(name: &str, wanted: Option<bool>) -> Option<String> {
    Some(format!("{}{name}", if wanted? { "" } else { "no " }))
}

fn labelled(label: &str, value: Option<impl ToString>) -> Option<String> {
    Some(format!("{label} {}", value?.to_string()))
}

/// Empty if there is no value.
fn around(before: &str, value: Option<impl ToString>, after: &str) -> String {
    value.map(|value| format!("{before}{}{after}", value.to_string())).unwrap_or_default()
}

fn shown(value: Option<impl ToString>) -> String {
    around("", value, "")
}

fn name(value: impl Serialize) -> String {
    serde_json::to_value(value).unwrap().as_str().unwrap().replace('_', "-")
}
