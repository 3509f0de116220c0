//! A camera's timecode in the three timeline formats, and back.

use std::fs;

use serde_json::Value;

use crate::workdir::Workdir;

const EXPORT: &str = "keep 1s to 3s, and export FCPXML and Premiere XML";

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part} is not in {text}"));
}

#[test]
fn drop_frame_timecode_reaches_every_format() {
    let workdir = Workdir::new();
    workdir.card("30000/1001", 4, "-ac 2 -timecode 01:00:00;00 camera.mov");
    workdir.ok(&["run", EXPORT, "camera.mov", "-o", "cut.mp4"]);
    // An hour of it is 107,892 frames, and the clip starts 30 later.
    let starts = ["start=\"107999892/30000s\"", "start=\"108029922/30000s\""];
    assert_holds(&workdir.read("cut.fcpxml"), &[starts[0], starts[1], "offset=\"0s\"", "tcFormat=\"DF\""]);
    let timecode = "<string>01:00:00;00</string><frame>107892</frame><displayformat>DF</displayformat>";
    let premiere = workdir.read("cut.xml");
    assert_holds(&premiere, &[timecode, "<in>30</in><out>90</out>", "<channelcount>2</channelcount>"]);
    for clip in ["video-1-1", "audio-1-1", "audio-2-1"] {
        assert_eq!(premiere.matches(&format!("<linkclipref>clipitem-{clip}<")).count(), 3, "{premiere}");
    }
    assert!((workdir.ranges("cut.otio")[0].0 - 107_922.0 * 1.001 / 30.0).abs() < 1e-6);
}

#[test]
fn a_timeline_renders_the_same_however_it_counts() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=64x36:25:d=4 -timecode 09:30:00:10 camera.mov");
    workdir.ok(&["run", "keep 1s to 3s", "camera.mov", "-o", "cut.mp4"]);
    let written: Value = serde_json::from_str(&workdir.read("cut.otio")).unwrap();
    let frames = |name: &str| workdir.ffmpeg(&format!("-i {name} -f md5 -")).stdout;
    // As it is written, as the first release wrote it, and as programs do that know less of the file.
    for (file_start, clip_start) in
        [(Some(855_010), 855_035), (Some(0), 25), (None, 855_035), (None, 25), (Some(0), 855_035)]
    {
        let mut otio = written.clone();
        let clip = &mut otio["tracks"]["children"][0]["children"][0];
        clip["source_range"]["start_time"]["value"] = clip_start.into();
        match file_start {
            Some(start) => clip["media_reference"]["available_range"]["start_time"]["value"] = start.into(),
            None => clip["media_reference"]["available_range"] = Value::Null,
        }
        fs::write(workdir.path("edit.otio"), otio.to_string()).unwrap();
        workdir.ok(&["run", "render it", "edit.otio", "-o", "again.mp4", "--overwrite"]);
        assert_eq!(
            (frames("again.mp4"), workdir.ranges("again.otio")),
            (frames("cut.mp4"), workdir.ranges("cut.otio"))
        );
    }
}

#[test]
fn a_second_camera_at_another_rate_and_a_sound_recorder_keep_their_own_clocks() {
    let workdir = Workdir::new();
    workdir.card("25", 2, "a.mov");
    workdir.card("24000/1001", 2, "-timecode 00:00:10:00 b.mov");
    workdir.ok(&["run", "join these, export FCPXML and Premiere XML, no video", "a.mov", "b.mov", "-o", "cut.otio"]);
    assert_holds(&workdir.read("cut.fcpxml"), &["offset=\"50/25s\" start=\"240240/24000s\""]);
    assert_holds(&workdir.read("cut.xml"), &["<ntsc>TRUE</ntsc></rate><string>00:00:10:00</string><frame>240<"]);

    workdir.ffmpeg("-f lavfi -i sine=r=48000:d=4 -write_bext 1 -metadata time_reference=480000 recorder.wav");
    workdir.ok(&["run", EXPORT, "recorder.wav", "-o", "talk.wav"]);
    assert_holds(&workdir.read("talk.fcpxml"), &["start=\"480000/48000s\"", "start=\"528000/48000s\""]);
    assert_holds(&workdir.read("talk.xml"), &["<string>00:00:10:00</string>", "<channelcount>1</channelcount>"]);
}
