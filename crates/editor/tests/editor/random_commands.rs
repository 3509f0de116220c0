//! Random calls that suit a timeline, each with what it may change.

use std::path::PathBuf;

use clipwright_timeline::{Sequence, Timeline};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::snapshot::cues;

const CUT: &[&str] = &["clips", "dissolves", "removals"];
const ARRANGEMENT: &[&str] = &["clips", "dissolves", "removals", "generator"];
const CHOICE: &[&str] = &["clips", "dissolves", "removals", "generator", "loudness"];

pub(crate) struct RandomCommand {
    pub(crate) tool: &'static str,
    pub(crate) args: Value,
    /// The names of the timeline's parts.
    pub(crate) may_change: &'static [&'static str],
    /// What must then play, where that can be worked out without the editor.
    pub(crate) plays: Option<Vec<Frame>>,
}

/// A frame of a file.
pub(crate) type Frame = (PathBuf, i64);

/// One for each frame of the sequence.
pub(crate) fn played(sequence: &Sequence) -> Vec<Frame> {
    played_by_clip(sequence).concat()
}

fn played_by_clip(sequence: &Sequence) -> Vec<Vec<Frame>> {
    let each = sequence.clips.iter().map(|clip| {
        (0..clip.frames()).map(|at| (sequence.sources[clip.source].path.clone(), clip.source_frame(at))).collect()
    });
    each.collect()
}

/// `number` makes a title's text unique.
pub(crate) fn random_command(timeline: &Timeline, number: usize, random: &mut Rng) -> RandomCommand {
    let (cut, is_single) = (timeline.stringout(), timeline.sequences.len() == 1);
    let (mut clips, mut frames) = (played_by_clip(&cut), played(&cut));
    // At another speed, a cut within a clip rounds the lengths of its parts.
    let is_exact = cut.clips.iter().all(|clip| clip.speed == 1.0);
    let [clip, other] = [(); 2].map(|()| random.usize(..clips.len()));
    let from = random.usize(..frames.len());
    let to = frames.len().min(from + random.usize(10..200));
    let time = |frame: usize| timeline.rate().time_of(frame as i64);
    let range = json!({"start": time(from), "end": time(to)});
    let (is_on, file) = (random.bool(), random.choice(["a.mp4", "pauses.mp4", "outro.mp4", "photo.jpg"]).unwrap());

    let (tool, args, may_change, plays): (_, _, &[&str], _) = match random.usize(..27) {
        0 | 1 => {
            frames.drain(from..to);
            ("trim_video", json!({"remove": [range]}), CUT, is_exact.then_some(frames))
        }
        2 => {
            let plays = is_exact.then(|| frames[from / 4..].to_vec());
            ("trim_video", json!({"start": time(from / 4)}), CUT, plays)
        }
        3 => {
            clips.remove(clip);
            (
                "arrange_clips",
                json!({"changes": [{"change": "drop", "clip": clip + 1}]}),
                ARRANGEMENT,
                Some(clips.concat()),
            )
        }
        4 => {
            clips.swap(clip, other);
            let change = json!({"change": "swap", "clip": clip + 1, "with": other + 1});
            ("arrange_clips", json!({"changes": [change]}), ARRANGEMENT, is_single.then(|| clips.concat()))
        }
        5 => {
            clips.reverse();
            ("arrange_clips", json!({"changes": [{"change": "reverse"}]}), ARRANGEMENT, Some(clips.concat()))
        }
        6 => {
            let plays = (is_exact && clips[clip].len() > 10).then(|| {
                clips[clip].drain(..10);
                clips.concat()
            });
            ("nudge_clip", json!({"clip": clip + 1, "start_by": time(10)}), CUT, plays)
        }
        7 => (
            "nudge_clip",
            json!({"clip": clip + 1, "start_by": -random.f64(), "end_by": 3.0 * random.f64()}),
            CUT,
            None,
        ),
        8 => {
            let speed = json!({"factor": random.choice([0.5, 1.0, 1.5, 2.0]), "range": is_on.then_some(range)});
            ("add_effects", json!({"speed": [speed]}), CUT, None)
        }
        9..=11 if is_single && from > 0 => {
            let title = json!({"text": format!("Title {number}"), "range": range});
            ("add_effects", json!({"titles": [title], "keep_titles": true}), &["titles"], None)
        }
        12 => ("add_effects", json!({"look": if is_on { "warm" } else { "natural" }}), &["effects"], None),
        13 => ("add_effects", json!({"watermark_text": format!("Mark {number}")}), &["watermark"], None),
        14 => ("reframe_video", json!({"shape": random.choice(["9:16", "1:1", "source"])}), &["frame"], None),
        15 => ("adjust_sound", json!({"denoise": is_on}), &["sound"], None),
        16 => ("add_audio", json!({"audio_path": "song.mp3", "start": random.u8(..9)}), &["music"], None),
        17 if is_on => ("add_transitions", json!({}), &["dissolves", "generator"], None),
        17 => ("remove_layers", json!({"subtitles": true, "music": true}), &["subtitles", "music"], None),
        18 => {
            let args = json!({"video_paths": [file], "after": clip + 1});
            ("add_sources", args, &["clips", "dissolves", "sources"], None)
        }
        19 => {
            frames.retain(|(path, _)| !path.ends_with(file));
            let may_change = &["clips", "dissolves", "removals", "sources", "generator", "titles", "corrections"];
            ("remove_sources", json!({"files": [file]}), may_change, Some(frames))
        }
        20 => {
            let start = random.u8(..110);
            let target = json!({"kind": "file", "file": "talk.mp4", "range": {"start": start, "end": start + 4}});
            ("include_footage", json!({"target": target}), CUT, None)
        }
        21 => ("strike_sentence", json!({"at": time(from)}), CUT, None),
        22 => ("set_length", json!({"factor": if is_on { 1.33 } else { 0.75 }}), CHOICE, None),
        23 if is_on => ("make_montage", json!({"duration": 20}), CHOICE, None),
        23 => ("select_shorts", json!({"count": 2, "shortest": 6, "longest": 16}), CHOICE, None),
        24 | 25 if cut.subtitles().is_some() && !cues(timeline.first()).is_empty() => {
            let cue = random.choice(cues(timeline.first())).unwrap();
            let args = json!({"at": cue.span.middle(), "text": cue.lines.join("\n").to_uppercase()});
            ("mend_subtitle", args, &["corrections"], None)
        }
        _ => ("generate_subtitles", json!({"colour": if is_on { "red" } else { "white" }}), &["subtitles"], None),
    };
    RandomCommand { tool, args, may_change, plays }
}
