//! A sequence written as OTIO and read back in.

use std::path::{Path, PathBuf};

use clipwright_messages::Message;
use clipwright_timeline::exchange::{Details, Imported, ResolvedMedia, to_otio};
use clipwright_timeline::subtitles::{AnyTypeface, Caption, Cue, Dialogue, Style};
use clipwright_timeline::{Clip, Format, Origin, Sequence, Source, Timeline, file_name};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::stored::{KINDS_OF_EDIT, edited, uncut};
use crate::{phrase, ranges, seeded, subtitled, timeline};

/// As if the `sources` were on this machine, and any other file that it names were too.
pub(crate) fn opened(text: &str, sources: &[Source], format: Format) -> Result<Timeline, Message> {
    let mut imported = Imported::read(text)?;
    let file = |target: String| {
        let [path, _] = Imported::places(&target, Path::new("/"));
        // Footage whose name is not Unicode is refused before this.
        let path = PathBuf::from(path.to_string_lossy().as_ref());
        let known = sources.iter().find(|source| file_name(&source.path) == file_name(&path));
        let (digest, frames, has_sound) =
            known.map(|it| (it.digest.clone(), it.frames, it.has_sound)).unwrap_or(("m".to_owned(), 100, true));
        (target, Source { path, digest, frames, has_sound, ..Source::default() })
    };
    let (files, black) =
        (imported.targets().into_iter().map(file).collect(), imported.has_gaps().then(Source::default));
    imported.relinked(&ResolvedMedia { format, files, black, details: Details::new() })
}

pub(crate) fn cues(sequence: &Sequence) -> Vec<Cue> {
    Dialogue::of(sequence).lay_out(&Style::of(sequence), &AnyTypeface).iter().map(Caption::cue).collect()
}

pub(crate) fn written(sequence: &Sequence) -> Value {
    to_otio(sequence, &Details::new(), "cut", &cues(sequence), &[])
}

fn reopened(otio: &Value) -> Result<Timeline, Message> {
    opened(&otio.to_string(), uncut().sources(), uncut().first().format)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_sequence_reads_back_the_same(edits in prop::collection::vec((0..KINDS_OF_EDIT, 0.0..1.0), 0..14)) {
        let timeline = edits.into_iter().fold(uncut(), |timeline, (kind, at)| edited(&timeline, kind, at));
        for was in &timeline.sequences {
            let now = reopened(&written(was)).unwrap().stringout();
            let clips = |it: &Sequence| {
                let named = |clip: &Clip| (it.sources[clip.source].path.clone(), Clip { source: 0, ..clip.clone() });
                it.clips.iter().map(named).collect::<Vec<_>>()
            };
            prop_assert_eq!(now.clips.len(), was.clips.len());
            for (now, was) in clips(&now).into_iter().zip(clips(was)) {
                prop_assert_eq!(now, was);
            }
            prop_assert_eq!((now.titles(), now.watermark(), now.music()), (was.titles(), was.watermark(), was.music()));
            let lines = |it: &Sequence| cues(it).into_iter().map(|cue| cue.lines).collect::<Vec<_>>();
            prop_assert_eq!((lines(&now), now.subtitles()), (lines(was), was.subtitles()));
            let settings = |it: &Sequence| (it.format, it.native_format, it.fit, it.audio, it.effects.look, it.export.clone());
            prop_assert_eq!(settings(&now), settings(was));
        }
    }
}

#[test]
fn a_file_tells_nothing_of_what_was_cut_out() {
    let said = vec![phrase(1.0, 2.0, "This stays."), phrase(6.0, 7.0, "A secret.")];
    let mut sequence = subtitled(edited(&uncut(), 7, 0.5).stringout(), said);
    sequence.clips.truncate(1);
    sequence.clips[0].end = 50;
    let text = written(&sequence).to_string();
    assert!(text.contains("stays") && !text.contains("secret") && !text.contains("clip 1"), "{text}");
    sequence.shows_subtitles = Some(false);
    assert!(!written(&sequence).to_string().contains("stays"));
}

#[test]
fn a_title_follows_what_another_editor_did_to_the_clips() {
    let mut otio = written(edited(&uncut(), 7, 0.5).first());
    for track in otio["tracks"]["children"].as_array_mut().unwrap() {
        track["children"].as_array_mut().unwrap().remove(0);
    }
    let timeline = reopened(&otio).unwrap();
    assert_eq!((ranges(timeline.clips()), timeline.sources().len()), (vec![(0, 0..100), (1, 0..100)], 2));
    assert_eq!(timeline.first().titles().iter().map(|title| title.span.start).collect::<Vec<_>>(), [0.0, 19.0, 5.0]);
}

#[test]
fn another_programs_file_is_a_plain_cut() {
    let mut otio = written(timeline(&[(2, 10..30), (0, 50..60)]).first());
    otio["metadata"].take();
    let timeline = reopened(&otio).unwrap();
    assert_eq!(ranges(timeline.clips()), [(0, 10..30), (1, 50..60)]);
    assert!(timeline.clips().all(|clip| clip.origin == Origin::User) && timeline.first().loudness_target().is_none());
}

#[test]
fn what_cannot_be_opened_is_refused_with_the_cause() {
    let music_end = "/metadata/clipwright/timeline/sequences/0/tracks/0/clips/0/content/music/span/end";
    for (field, value, error) in [
        ("/metadata/clipwright/version", json!(3), "otio.later_release"),
        ("/metadata/clipwright/timeline/sequences", json!([]), "otio.damaged_metadata"),
        ("/metadata/clipwright/timeline", json!(null), "otio.damaged_metadata"),
        ("/metadata/clipwright/timeline/sequences/0/settings/format/width", json!(0), "otio.implausible_format"),
        ("/tracks/children/0/children/0/source_range/start_time/value", json!(500), "otio.beyond_file"),
        (music_end, json!(1e300), "otio.damaged_metadata"),
        ("/tracks/children/2/children/0/source_range/start_time/value", json!(1e9), "otio.beyond_file"),
        ("/tracks/children", json!([]), "otio.no_media"),
    ] {
        let mut sequence = edited(&uncut(), 8, 0.5).stringout();
        sequence.trim(&[0..20, 20..50], &[]);
        let mut otio = written(&sequence);
        *otio.pointer_mut(field).unwrap() = value;
        assert_eq!(reopened(&otio).unwrap_err().id(), error, "{field}");
    }
}
