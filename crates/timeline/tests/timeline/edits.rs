//! Operations, time and OTIO.

use clipwright_timeline::{Clip, EditLog, Music, Rate, Span};
use serde_json::json;

use crate::{NTSC, ranges, sequence};

#[test]
fn a_stretch_of_the_timeline_can_cross_sources() {
    let sequence = sequence(640, 360, Rate::new(25, 1), &[4.0, 4.0]);
    assert_eq!(
        sequence.clips_within([150..175, 90..110]),
        [Clip::new(1, 50..75), Clip::new(0, 90..100), Clip::new(1, 0..10)]
    );
}

#[test]
fn a_trim_keeps_the_dissolves_that_it_does_not_touch() {
    let mut sequence = sequence(640, 360, Rate::new(25, 1), &[4.0; 4]);
    sequence.clips = sequence.dissolved();
    let dissolves: Vec<_> =
        sequence.clips_within([95..250, 300..400]).iter().map(|clip| clip.dissolve.is_some()).collect();
    assert_eq!(dissolves, [false, false, true, false]);
}

#[test]
fn stored_operations_fold_into_the_last_revision() {
    let stored = json!([
        {"op": "set_clips", "clips": []},
        {"op": "open", "format": {"width": 640, "height": 360, "rate": {"frames": 25, "seconds": 1}},
         "sources": [{"path": "/a.mp4", "digest": "d", "frames": 250, "has_sound": true}]},
        {"op": "set_clips", "clips": [{"source": 0, "start": 25, "end": 50}, {"source": 0, "start": 50, "end": 100}]},
    ]);
    let log = EditLog::new(stored.as_array().unwrap(), &[]);
    assert_eq!(log.at(1), Ok(None));
    let sequence = log.timeline().unwrap().unwrap().stringout();
    assert_eq!((sequence.seconds(), ranges(&sequence.runs())), (3.0, vec![(0, 25..100)]));
    assert!(sequence.dissolved().iter().all(|clip| clip.dissolve.is_none()), "the source runs on");
}

#[test]
fn samples_do_not_drift_from_frames() {
    assert_eq!(NTSC.sample_of(30_000 * 36, 48_000), 48_000 * 1001 * 36);
}

#[test]
fn otio_keeps_the_exact_rate_and_all_tracks_end_together() {
    let mut sequence = sequence(640, 360, NTSC, &[10.0, 10.0]);
    sequence.sources_mut()[1].has_sound = false;
    sequence.clips = sequence.dissolved();
    sequence.set_music(Some(Music { path: "/m.wav".into(), span: Span::new(1.0, 9.0), ..Music::default() }));
    let otio = clipwright_timeline::exchange::to_otio(&sequence, &Default::default(), "cut", &[], &[]);
    let tracks = otio["tracks"]["children"].as_array().unwrap();
    let outline = |index: usize| {
        let children = tracks[index]["children"].as_array().unwrap();
        let frames: f64 = children.iter().filter_map(|child| child["source_range"]["duration"]["value"].as_f64()).sum();
        (children.iter().map(|child| child["OTIO_SCHEMA"].as_str().unwrap()).collect::<Vec<_>>().join(" "), frames)
    };
    assert_eq!(outline(0), ("Clip.1 Transition.1 Clip.1".to_owned(), 600.0));
    assert_eq!(outline(1), ("Clip.1 Gap.1".to_owned(), 600.0));
    assert_eq!(outline(2), ("Clip.1 Clip.1 Clip.1".to_owned(), 600.0));
    let first = &tracks[0]["children"][0];
    assert_eq!(first["source_range"]["duration"]["rate"], 30000.0 / 1001.0);
    assert_eq!(first["media_reference"]["target_url"], "file:///footage/%E6%88%91%E7%9A%84%20clip%200.mp4");
}
