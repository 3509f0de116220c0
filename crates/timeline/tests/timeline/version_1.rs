//! Logs and OTIO files that the first release wrote mean what they meant to it.

use std::path::PathBuf;

use clipwright_timeline::subtitles::to_srt;
use clipwright_timeline::{
    Anchor, EditLog, Fit, GeneratorKind, Origin, PUBLISHING_LUFS, Span, Timeline, Title, TrackKind,
};
use serde_json::{Value, json};

use crate::otio::{cues, opened};
use crate::{footage, ranges};

pub(crate) fn stored_file(name: &str) -> String {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../clipwright/tests/cli/stored/version-1");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

pub(crate) fn operations(session: &str) -> Vec<Value> {
    fn find(value: &Value) -> Vec<Value> {
        match value {
            Value::Object(fields) if fields.contains_key("op") => vec![value.clone()],
            Value::Object(fields) => fields.values().flat_map(find).collect(),
            Value::Array(items) => items.iter().flat_map(find).collect(),
            _ => Vec::new(),
        }
    }
    let log = stored_file(&format!("home/logs/2027-01-02/{session}.session.jsonl"));
    log.lines().flat_map(|event| find(&serde_json::from_str(event).unwrap())).collect()
}

fn upgraded(operations: &[Value]) -> Timeline {
    EditLog::new(operations, &[]).timeline().unwrap().unwrap()
}

#[test]
fn a_log_and_its_otio_give_the_cut_and_the_subtitles_that_were_exported() {
    for (session, index, name, clips) in [
        ("highlight", 0, "highlight", vec![(0, 25..87), (0, 115..153)]),
        ("by-hand", 0, "by-hand", vec![(0, 2..19), (0, 57..70), (0, 100..156)]),
        ("montage", 0, "montage", vec![(1, 11..21), (0, 8..28), (2, 8..38)]),
        ("shorts", 0, "shorts-1", vec![(0, 57..109)]),
        ("shorts", 1, "shorts-2", vec![(0, 115..155)]),
    ] {
        let logged = upgraded(&operations(session)).sequences.swap_remove(index);
        let read =
            opened(&stored_file(&format!("out/{name}.otio")), &logged.sources, logged.format).unwrap().stringout();
        for sequence in [&logged, &read] {
            assert_eq!(ranges(&sequence.clips), clips, "{name}");
            if session != "montage" {
                // The exported lines were broken for the real font.
                let words = |srt: String| srt.split_whitespace().collect::<Vec<_>>().join(" ");
                assert_eq!(words(to_srt(&cues(sequence))), words(stored_file(&format!("out/{name}.srt"))));
            }
        }
        assert_eq!((read.format, read.fit, read.titles()), (logged.format, logged.fit, logged.titles()), "{name}");
        assert_eq!(read.music().map(|music| music.span), logged.music().map(|music| music.span), "{name}");
        assert!(read.clips.iter().zip(&logged.clips).all(|(a, b)| (a.dissolve, a.origin) == (b.dissolve, b.origin)));
    }
}

#[test]
fn a_highlight_keeps_its_title_its_mastering_and_the_footage_that_it_passed_over() {
    let timeline = upgraded(&operations("highlight"));
    let generator = timeline.generator.as_ref().unwrap();
    assert_eq!((generator.kind, generator.dissolves), (GeneratorKind::Highlight, true));
    assert_eq!(timeline.pool(), footage(&[(0, 0..156)]));
    assert_eq!(timeline.first().titles(), [Title { text: "Harbour".to_owned(), span: Span::new(0.0, 3.0) }]);
    assert_eq!(timeline.first().audio.loudness, Some(PUBLISHING_LUFS));
    assert!(timeline.clips().all(|clip| (clip.origin, clip.has_speech) == (Origin::Chosen, Some(true))));
}

#[test]
fn hand_edits_keep_their_pins_and_removals_and_are_not_mastered() {
    let mut timeline = upgraded(&operations("by-hand"));
    assert_eq!(timeline.clips().map(|clip| clip.is_pinned).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!((&timeline.generator, timeline.first().loudness_target()), (&None, None));
    timeline.sequences[0].restore(&[1]);
    assert_eq!(ranges(timeline.clips()), [(0, 2..70), (0, 100..156)]);
}

#[test]
fn montages_and_shorts_know_what_made_them() {
    assert_eq!(upgraded(&operations("montage")).generator.unwrap().kind, GeneratorKind::Montage);
    let shorts = upgraded(&operations("shorts"));
    assert!(matches!(shorts.generator.as_ref().unwrap().kind, GeneratorKind::Shorts { .. }));
    assert_eq!(ranges(&shorts.footage_for_shorts().clips), [(0, 0..156)]);
    for short in &shorts.sequences {
        assert_eq!((short.format.width, short.native_format.width, short.fit), (72, 128, Some(Fit::Follow)));
    }
}

#[test]
fn titles_stay_at_their_times_and_then_follow_their_footage_or_their_end() {
    let spans = [(0.0, 1.0), (1.0, 2.0), (4.0, 5.0), (8.0, 10.0)].map(|(start, end)| Span::new(start, end));
    let titles = spans.map(|span| Title { text: "A".to_owned(), span });
    let mut operations = operations("highlight");
    operations.push(json!({"op": "set_effects", "effects": {"titles": titles}}));
    let timeline = upgraded(&operations);
    assert_eq!(timeline.first().titles(), titles);
    let anchors: Vec<_> = timeline.first().track(TrackKind::Titles).iter().map(|title| &title.anchor).collect();
    assert!(matches!(
        anchors[..],
        [Anchor::Start { .. }, Anchor::Start { .. }, Anchor::Footage { .. }, Anchor::End { .. }]
    ));
}

#[test]
fn an_old_session_takes_a_new_edit_and_goes_back_to_any_old_revision() {
    let mut operations = operations("highlight");
    let (old, revision) = (upgraded(&operations), operations.len());
    let mut nudged = old.clone();
    nudged.nudge(1, 0.5, 0.0).unwrap();
    operations.push(EditLog::change(Some(&old), &nudged));
    assert_eq!(upgraded(&operations), nudged);
    operations.push(EditLog::undo(revision));
    assert_eq!(upgraded(&operations), old);
    operations.push(EditLog::revert(1));
    assert_eq!(ranges(upgraded(&operations).clips()), [(0, 0..156)]);
}
