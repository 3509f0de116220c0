//! The timeline as a session's log stores it.

use clipwright_timeline::selection::Reason;
use clipwright_timeline::subtitles::{Colour, CueEdit, Term, Translation};
use clipwright_timeline::{Arrangement, AspectRatio, Asset, Clip, ConnectedClip, Content, Corner, Cut, EditLog, Fit};
use clipwright_timeline::{GeneratorKind, Kind, Look, Mark, Mood, Music, MusicChoice, Preset, RemovalKind, Span};
use clipwright_timeline::{SyncedRecording, TimeRange, Timeline, TimelineFormat, TrackKind, UndoStack, Watermark};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{footage, phrase, seeded, timeline};

pub(crate) const GOLDEN: &str = include_str!("version-2.jsonl");
pub(crate) const KINDS_OF_EDIT: usize = 17;

/// One edit of each kind, in order, makes [`GOLDEN`]. `at` is from 0 to 1. An edit that is refused changes nothing.
pub(crate) fn edited(before: &Timeline, kind: usize, at: f64) -> Timeline {
    let mut timeline = before.clone();
    let pick = |count: usize| (at * count as f64) as usize;
    let (number, source) = (pick(before.clips().count()) as i64 + 1, pick(before.sources().len()));
    let sequence = &mut timeline.sequences[pick(before.sequences.len())];
    let (frame, frames) = (pick(sequence.frames() as usize) as i64, sequence.frames());
    let (stretch, span) = (frame..frames.min(frame + 10), Span::new(at * 8.0, at * 8.0 + 1.0));
    match kind {
        0 => timeline.edit_sources(|sources| {
            let transcript = &mut sources[source].transcript;
            transcript.phrases.retain(|phrase| phrase.span.end <= span.start);
            transcript.phrases.push(phrase(span.start, span.end, "We left. 好"));
            transcript.heard = vec![Span::new(0.0, span.end)];
        }),
        1 => {
            let candidates = timeline.candidates(GeneratorKind::Highlight, 20.0);
            let middle = |clip: &Clip| Clip::new(clip.source, clip.start + (clip.end - clip.start) / 5..clip.end);
            let chosen = candidates.from.clips.iter().map(|clip| middle(clip).chosen_for(vec![Reason::Hook])).collect();
            timeline.choose(candidates, chosen, Some(60.0 + at * 60.0), true);
        }
        2 => _ = timeline.nudge(number, at - 0.25, -at),
        3 => sequence.clips = sequence.retimed(&[(stretch, 0.75 + at)]),
        4 => sequence.edit_within(&[stretch], |clip| clip.gain = -12.0 * at),
        5 => {
            let (cut, number) = (
                Cut { frames: stretch, kind: RemovalKind::Filler, text: "um".to_owned() },
                before.next_removal_number(),
            );
            sequence.remove(&[cut], number);
        }
        6 => {
            let mut arrangement = Arrangement::without(before, []).unwrap();
            arrangement.move_to(number, 1).unwrap();
            timeline.sequences = arrangement.sequences();
        }
        7 => {
            let starts = [0.0, -1.0, at * sequence.seconds()];
            let anchors = starts
                .map(|start| sequence.anchor_for(TimeRange { start, end: (start >= 0.0).then_some(start + 1.0) }));
            let title = |anchor| ConnectedClip::new(anchor, Content::Title("港口".to_owned()));
            sequence.set_track(TrackKind::Titles, anchors.into_iter().flatten().map(title));
        }
        8 => {
            let choice = Some(MusicChoice { mood: Mood::Calm, library: None, variation: 1 });
            let (path, digest) = ("/music/calm.wav".into(), "m".to_owned());
            sequence.set_music(Some(Music { path, digest, span: Span::new(1.0, 9.0), gain: -at, choice }));
            sequence.set_watermark(Some(Watermark { mark: Mark::Text("@me".to_owned()), corner: Corner::TopLeft }));
        }
        9 => {
            (sequence.format, sequence.fit) =
                (AspectRatio::Vertical.applied_to(sequence.native_format), Some(Fit::Blur));
            (sequence.effects.fade_in, sequence.effects.look, sequence.audio.denoise) = (at, Look::Warm, true);
            sequence.effects.lut = Some(Asset { path: "/look.cube".into(), digest: "l".to_owned() });
            (sequence.export.preset, sequence.export.timelines) = (Preset::Douyin, vec![TimelineFormat::Fcpxml]);
        }
        10 => {
            (sequence.shows_subtitles, sequence.subtitle_settings.colour) = (Some(at < 0.8), Colour::Yellow);
            sequence.subtitle_settings.glossary = vec![Term { spelling: "Leith".to_owned(), misheard: None }];
        }
        11 => timeline.edit_sources(|sources| {
            let (transcript, language) = (&mut sources[source].transcript, "zh".to_owned());
            transcript
                .edits
                .push(CueEdit { language: language.clone(), spans: vec![span], text: "走\n了".to_owned() });
            let (said, text) = ("We left.".to_owned(), "我们走了。".to_owned());
            transcript.translations.push(Translation { span, said, language, text });
        }),
        12 => timeline.edit_sources(|sources| {
            let (path, digest, kind) = ("/mic.wav".into(), "s".to_owned(), Kind::Sound);
            let synced = SyncedRecording { path, digest, kind, offset: -at, seconds: 12.0, drift: 0.0, is_heard: true };
            let source = &mut sources[source];
            (source.synced, source.tracks, source.language) = (vec![synced], Some(vec![1]), Some("en".to_owned()));
        }),
        13 => {
            let frames = timeline.footage_for_shorts().frames();
            timeline.make_shorts(
                [0..frames / 3, frames / 2..frames],
                GeneratorKind::Shorts { shortest: 1.0, longest: 20.0 },
            );
        }
        14 => timeline.insert_footage(&footage(&[(source, pick(90) as i64..95)])),
        15 => sequence.restore_all(&[]),
        _ => timeline.retain_sources(|other| other != 0),
    }
    if timeline.tidy().is_ok() { timeline } else { before.clone() }
}

pub(crate) fn uncut() -> Timeline {
    timeline(&[(0, 0..100), (1, 0..100), (2, 0..100)])
}

/// A session's operations, each of which has been through text as in a log.
#[derive(Default)]
struct Session {
    operations: Vec<Value>,
    turn_ends: Vec<usize>,
}

impl Session {
    fn log(&self) -> EditLog<'_> {
        EditLog::new(&self.operations, &self.turn_ends)
    }

    fn timeline(&self) -> Timeline {
        self.log().timeline().unwrap().unwrap()
    }

    fn store(&mut self, after: &Timeline) {
        let operation = EditLog::change(self.log().timeline().unwrap().as_ref(), after);
        self.operations.push(serde_json::from_str(&operation.to_string()).unwrap());
    }

    fn end_turn(&mut self) {
        self.turn_ends.push(self.operations.len());
    }

    fn undo(&mut self) {
        self.operations.push(EditLog::undo(self.log().undo_stack().undo.pop().unwrap()));
        self.end_turn();
    }

    fn redo(&mut self) {
        self.operations.push(EditLog::redo(self.log().undo_stack().redo.pop().unwrap()));
        self.end_turn();
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_edits_read_back_the_same_and_each_turn_is_undone_and_redone_exactly(
        turns in prop::collection::vec(prop::collection::vec((0..KINDS_OF_EDIT, 0.0..1.0), 1..4), 1..7),
    ) {
        let (mut session, mut revisions) = (Session::default(), vec![uncut()]);
        session.store(&uncut());
        for edits in turns {
            for (kind, at) in edits {
                let after = edited(&session.timeline(), kind, at);
                session.store(&after);
                prop_assert_eq!(session.timeline(), after);
            }
            session.end_turn();
            revisions.push(session.timeline());
        }
        for earlier in revisions.iter().rev().skip(1) {
            session.undo();
            prop_assert_eq!(&session.timeline(), earlier);
        }
        prop_assert!(session.log().undo_stack().undo.is_empty());
        for later in &revisions[1..] {
            session.redo();
            prop_assert_eq!(&session.timeline(), later);
        }
        prop_assert!(session.log().undo_stack().redo.is_empty());
    }
}

#[test]
fn an_edit_after_an_undo_builds_on_the_earlier_revision_and_ends_the_redo() {
    let mut session = Session::default();
    for revision in [uncut(), edited(&uncut(), 2, 0.5)] {
        session.store(&revision);
        session.operations.push(json!({"note": "another tool's value"}));
        session.end_turn();
    }
    session.undo();
    assert_eq!(session.log().undo_stack(), UndoStack { undo: vec![], redo: vec![4] });
    session.store(&edited(&uncut(), 8, 0.5));
    assert_eq!((session.log().seen(), session.timeline()), (5, edited(&uncut(), 8, 0.5)));
    assert_eq!(session.log().undo_stack(), UndoStack { undo: vec![5], redo: vec![] });

    session.end_turn();
    session.operations.push(EditLog::revert(3));
    assert_eq!((session.log().seen(), session.timeline()), (7, edited(&uncut(), 2, 0.5)));
    session.end_turn();
    session.undo();
    assert_eq!(session.timeline(), edited(&uncut(), 8, 0.5));
}

#[test]
fn an_operation_is_as_small_as_its_change() {
    let mut before = uncut();
    before.edit_sources(|sources| {
        let said = |second: i32| phrase(f64::from(second), f64::from(second) + 0.9, "We left at dawn.");
        (sources[0].frames, sources[0].transcript.phrases) = (20_000, (0..2000).map(said).collect());
    });
    before.sequences[0].clips = vec![Clip::new(0, 0..20_000)];
    let clip = |index: i64| Clip::new(0, index * 40..index * 40 + 30).chosen_for(vec![Reason::WholeThought]);
    before.choose(before.candidates(GeneratorKind::Highlight, 1500.0), (0..500).map(clip).collect(), None, false);
    before.set_dissolves(true);
    before.tidy().unwrap();
    for (name, kind, most_bytes) in [("a nudge", 2, 600), ("a move", 6, 1000), ("a correction", 11, 800)] {
        let after = edited(&before, kind, 0.3);
        let stored = EditLog::change(Some(&before), &after).to_string();
        assert!(after != before && stored.len() < most_bytes, "{name} stores {stored}");
    }
}

#[test]
fn an_operation_that_cannot_be_read_is_an_error() {
    let change = |sequence: Value| json!({"op": "change", "version": 2, "last_id": 3, "sequences": [sequence]});
    let clip = |clip: Value| change(json!({"clips": [{"add": [clip]}]}));
    for operation in [
        json!({"op": "explode", "version": 2}),
        json!({"op": "explode"}),
        json!({"op": 7, "version": 2}),
        json!({"op": "remove_music"}),
        json!({"op": "change", "version": 2}),
        json!({"op": "change", "version": 2, "last_id": 3, "sequences": []}),
        json!({"op": "undo", "version": 2, "to": 2}),
        change(json!({"base": 1})),
        change(json!({"clips": []})),
        change(json!({"clips": [{"keep": [0, 4]}]})),
        clip(json!({"source": 3, "start": 0, "end": 10})),
        clip(json!({"source": 0, "start": 10, "end": 10})),
        clip(json!({"source": 0, "start": 0, "end": i64::MAX})),
        clip(json!({"source": 0, "start": 0, "end": 10, "speed": 1e-300})),
    ] {
        let operations = [EditLog::change(None, &uncut()), operation];
        let error = EditLog::new(&operations, &[]).timeline().expect_err(&operations[1].to_string());
        assert!(error.to_string().starts_with("operation 2 of"), "{error}");
        assert_eq!(EditLog::new(&operations, &[]).at(1), Ok(Some(uncut())));
    }
    let later = [EditLog::change(None, &uncut()), json!({"op": "change", "version": 3})];
    assert_eq!(EditLog::new(&later, &[]).timeline().unwrap_err().id(), "log.later_release");
}

/// Users have such operations in their logs. If this fails, the format has changed, and needs a new version.
#[test]
fn version_2_is_written_and_read_as_it_always_was() {
    let mut session = Session::default();
    session.store(&uncut());
    for kind in 0..KINDS_OF_EDIT {
        session.store(&edited(&session.timeline(), kind, 0.5));
        session.end_turn();
    }
    session.undo();
    session.redo();
    session.operations.push(EditLog::revert(14));
    let golden: Vec<Value> = GOLDEN.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(golden.len(), session.operations.len());
    for (index, operation) in golden.iter().enumerate() {
        assert_eq!(session.operations[index], *operation);
    }
    let expected = (0..13).fold(uncut(), |timeline, kind| edited(&timeline, kind, 0.5));
    assert_eq!(EditLog::new(&golden, &[]).timeline(), Ok(Some(expected)));
}
