//! Montages, and changes to their clips.

use std::fs;

use serde_json::{Value, json};

use crate::folders::name_of;
use crate::tools::{call, spans};
use crate::workdir::Workdir;

/// Unlike clips and a photo, each of its own brightness at the centre. The first is black for its first 3 s.
fn with_trip() -> Workdir {
    let workdir = Workdir::new();
    fs::create_dir(workdir.path("trip")).unwrap();
    for (shape, shade, rest) in [
        ("320x180:30:d=8", "0x303030", "-vf drawbox=c=black:t=fill:enable=lt(t\\,3) trip/1.mp4"),
        ("180x320:25:d=4", "0x606060", "trip/2.mov"),
        ("400x300", "0x909090", "-frames:v 1 trip/3.jpg"),
        ("320x180:30:d=4", "0xc0c0c0", "-vf gblur=9 trip/4.mp4"),
        ("640x360:50:d=4", "0xf0f0f0", "trip/5.mp4"),
    ] {
        let picture = format!("testsrc2={shape},drawbox=iw/4:ih/4:iw/2:ih/2:{shade}:fill");
        workdir.ffmpeg(&format!("-f lavfi -i {picture} -preset ultrafast {rest}"));
    }
    call(&workdir, "concat_videos", json!({"video_paths": ["trip"]}));
    workdir
}

fn names(timeline: &Value) -> Vec<&str> {
    timeline["clips"].as_array().unwrap().iter().map(|clip| name_of(&clip["source"])).collect()
}

fn starts(timeline: &Value) -> Vec<f64> {
    timeline["clips"].as_array().unwrap().iter().map(|clip| clip["at"].as_f64().unwrap()).collect()
}

#[test]
fn every_cut_of_the_render_is_within_a_frame_of_a_click_across_the_loop() {
    let workdir = with_trip();
    workdir.ffmpeg("-f lavfi -i aevalsrc=gte(t\\,0.83)*exp(-60*mod(t-0.83\\,60/113))*sin(5000*t)/2:d=6 clicks.mp3");
    let music = call(&workdir, "recommend_bgm", json!({"library": "clicks.mp3", "duration": 10}));
    let montage = call(&workdir, "make_montage", json!({"duration": 10, "bpm": music["beat"]}));
    assert_eq!(names(&montage), ["1.mp4", "2.mov", "3.jpg", "5.mp4"]);
    assert!(spans(&montage["clips"])[0].0 >= 3.0, "{montage}");
    assert_eq!((name_of(&montage["unused"][0]["path"]), &montage["unused"][0]["reason"]), ("4.mp4", &json!("flawed")));

    let Value::Object(track) = &music["tracks"][0] else { panic!("{music}") };
    call(&workdir, "add_audio", json!({"audio_path": track["path"], "start": track["start"], "end": track["end"]}));
    call(&workdir, "export_video", json!({"output_path": "cut.mp4"}));
    assert!((workdir.seconds("cut.mp4") - 10.0).abs() <= 0.5);
    let centre = workdir.greys("cut.mp4", "crop=10:10,scale=1:1");
    let cuts = (1..centre.len()).filter(|at| centre[*at].abs_diff(centre[at - 1]) > 30).map(|at| at as f64 / 30.0);
    let (cuts, clicks): (Vec<_>, _) = (cuts.collect(), workdir.marks("cut.mp4").1);
    assert_eq!(cuts.len(), 3);
    assert!(cuts.iter().all(|cut| clicks.iter().any(|click| (click - cut).abs() < 1.0 / 30.0)), "{cuts:?} {clicks:?}");
}

#[test]
fn a_cut_falls_between_sentences() {
    let workdir = Workdir::new();
    workdir.say("voice.wav", "Look over there.");
    let voice = "-af aresample=16000,apad=whole_dur=1.7,aloop=-1:27200";
    workdir.ffmpeg(&format!("-f lavfi -i testsrc2=320x180:25 -i voice.wav {voice} -t 9 -preset ultrafast talk.mp4"));
    call(&workdir, "concat_videos", json!({"video_paths": ["talk.mp4"]}));
    let montage = call(&workdir, "make_montage", json!({"duration": 3, "bpm": 120}));
    let levels = workdir.levels("talk.mp4", "anull");
    for edge in spans(&montage["clips"]).into_iter().flat_map(<[f64; 2]>::from) {
        let around = levels.iter().skip(((edge - 0.02) * 200.0) as usize).take(8);
        assert!(around.into_iter().all(|level| *level < -50.0), "{edge} in {montage}");
    }
    assert!(montage["clips"][0]["reasons"].as_array().unwrap().contains(&json!("voice")), "{montage}");
}

#[test]
fn replacing_keeps_every_cut_in_its_place() {
    let workdir = with_trip();
    let arrange = |changes: Value| call(&workdir, "arrange_clips", json!({"changes": changes}));
    workdir.ffmpeg("-f lavfi -i testsrc=320x180:25:d=5 Spare.mp4 -t 0.4 brief.mp4");
    call(&workdir, "analyze_video", json!({"video_path": "Spare.mp4", "analysis_type": "scene"}));
    let montage = call(&workdir, "make_montage", json!({"duration": 4, "bpm": 120}));

    let mut shown = vec![spans(&montage["clips"])[0]];
    for _ in 0..2 {
        let other = arrange(json!([{"change": "replace", "clip": 1}]));
        let (start, end) = spans(&other["clips"])[0];
        let is_new =
            names(&other)[0] != "1.mp4" || start >= 3.0 && shown.iter().all(|old| old.1 <= start || end <= old.0);
        assert!(is_new && starts(&other) == starts(&montage), "{other} after {shown:?}");
        shown.push((start, end));
    }
    let changed = arrange(json!([
        {"change": "replace", "clip": 1, "file": "3.jpg"},
        {"change": "replace", "clip": -2, "file": "spare.mp4"},
        {"change": "swap", "clip": 2, "with": 4},
    ]));
    assert_eq!((names(&changed), starts(&changed)), (vec!["3.jpg", "5.mp4", "Spare.mp4", "2.mov"], starts(&montage)));
    call(&workdir, "export_video", json!({"output_path": "cut.mp4"}));
    assert_eq!(workdir.seconds("cut.mp4"), 4.0);

    call(&workdir, "analyze_video", json!({"video_path": "brief.mp4", "analysis_type": "scene"}));
    let shorter =
        arrange(json!([{"change": "replace", "clip": 2, "file": "brief.mp4"}, {"change": "drop", "clip": 1}]));
    assert_eq!((&shorter["duration"], &shorter["shortened"]), (&json!(2.4), &json!([2])));
    let too_far = json!({"changes": [{"change": "drop", "clip": 4}]}).to_string();
    workdir.run(&["tool", "arrange_clips", &too_far, "--session", "s"]).refused(2, &["no clip 4", "from 1 to 3"]);
}

#[test]
fn what_was_trimmed_away_does_not_come_back_as_a_replacement() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=160x90:25:d=12 long.mp4");
    call(&workdir, "trim_video", json!({"video_path": "long.mp4", "start": 4, "end": 6}));
    call(&workdir, "make_montage", json!({}));
    let replace = json!({"changes": [{"change": "replace", "clip": 1}]}).to_string();
    workdir.run(&["tool", "arrange_clips", &replace, "--session", "s"]).refused(2, &["in use already", "name a file"]);
}

#[test]
fn a_highlight_of_clips_and_photos_follows_the_timeline() {
    let workdir = with_trip();
    call(&workdir, "arrange_clips", json!({"changes": [{"change": "reverse"}]}));
    let highlight = call(&workdir, "select_segments", json!({"duration": 15}));
    let shown = names(&highlight);
    assert!(shown.iter().rev().is_sorted() && shown.contains(&"3.jpg") && !shown.contains(&"4.mp4"), "{highlight}");
    call(&workdir, "export_video", json!({"output_path": "cut.mp4"}));
    assert!((workdir.seconds("cut.mp4") - 15.0).abs() <= 0.5);
}
