//! Timeline files, read back and rendered. `scripts/check_timelines.py` has other programs read them.

use std::fs;

use serde_json::{Value, json};

use crate::workdir::{Workdir, corpus};

fn range(start: f64, frames: f64) -> Value {
    let time = |value: f64| json!({"OTIO_SCHEMA": "RationalTime.1", "rate": 30, "value": value});
    json!({"OTIO_SCHEMA": "TimeRange.1", "start_time": time(start), "duration": time(frames)})
}

#[test]
fn our_own_timeline_renders_the_same_after_its_folder_moves() {
    let workdir = Workdir::new();
    fs::create_dir(workdir.path("old")).unwrap();
    workdir.card("30000/1001", 8, "old/card.mp4");
    fs::write(workdir.path("old/card.srt"), "1\n00:00:05,000 --> 00:00:06,500\nStill here\n").unwrap();
    let request = r#"keep 1s to 3s and 5s to 7s with transitions, speed up 2s to 3s 2x, add the title "Hi", fade out, add calm music"#;
    workdir.ok(&["run", request, "old/card.mp4", "old/card.srt", "-o", "old/cut.mp4"]);
    fs::rename(workdir.path("old"), workdir.path("new")).unwrap();

    let reply = workdir.ok(&["run", "render this timeline", "new/cut.otio", "-o", "again.mp4"]);
    assert!(!reply.contains("cannot"), "{reply}");
    assert_eq!(
        (workdir.ranges("again.otio"), workdir.read("again.srt")),
        (workdir.ranges("new/cut.otio"), workdir.read("new/cut.srt"))
    );
    let digest = |name: &str| workdir.ffmpeg(&format!("-i {name} -f md5 -")).stdout;
    assert_eq!(digest("again.mp4"), digest("new/cut.mp4"));

    fs::remove_file(workdir.path("new/card.mp4")).unwrap();
    workdir.run(&["run", "render it", "new/cut.otio"]).refused(2, &["cut.otio", "not found (card.mp4)"]);
}

#[test]
fn another_programs_timeline_is_flattened_and_what_is_lost_is_named() {
    let workdir = Workdir::new();
    for (name, grey) in [("a", "0x505050"), ("b", "white")] {
        workdir.ffmpeg(&format!("-f lavfi -i color={grey}:320x180:30:d=4 -f lavfi -i sine=d=4 {name}.mp4"));
    }
    // The camera's clock stood at one hour.
    let clip = |file: &str, start: f64, frames: f64| {
        let media = json!({"OTIO_SCHEMA": "ExternalReference.1", "target_url": format!("D:\\shoot\\{file}"), "available_range": range(108_000.0, 120.0)});
        json!({"OTIO_SCHEMA": "Clip.2", "name": file, "source_range": range(108_000.0 + start, frames),
               "active_media_reference_key": "DEFAULT_MEDIA", "media_references": {"DEFAULT_MEDIA": media}})
    };
    let gap = |frames: f64| json!({"OTIO_SCHEMA": "Gap.1", "source_range": range(0.0, frames)});
    let track = |name: &str, kind: &str, children: &[Value]| json!({"OTIO_SCHEMA": "Track.1", "name": name, "kind": kind, "children": children});
    let mut blurred = clip("a.mp4", 60.0, 30.0);
    blurred["effects"] = json!([{"OTIO_SCHEMA": "Effect.1", "name": "Gaussian Blur"}]);
    let timeline = |first: Value| {
        let tracks = [
            track("V1", "Video", &[first, gap(15.0), blurred.clone()]),
            track("V2", "Video", &[gap(10.0), clip("b.mp4", 0.0, 10.0)]),
            track("Narration", "Audio", &[gap(40.0), clip("b.mp4", 90.0, 10.0)]),
        ];
        json!({"OTIO_SCHEMA": "Timeline.1", "tracks": {"OTIO_SCHEMA": "Stack.1", "children": tracks}}).to_string()
    };
    fs::write(workdir.path("edit.otio"), timeline(clip("a.mp4", 15.0, 30.0))).unwrap();
    let reply = workdir.ok(&["run", "渲染这个时间线", "edit.otio", "-o", "cut.mp4"]);
    assert!(["Gaussian Blur", "Narration", "V2"].iter().all(|lost| reply.contains(lost)), "{reply}");
    let greys = workdir.greys("cut.mp4", "crop=20:20,scale=1:1");
    let runs: Vec<_> =
        greys.chunk_by(|a, b| a.abs_diff(*b) < 5).map(|run| (run[0].saturating_add(8) / 16, run.len())).collect();
    assert_eq!(runs, [(5, 10), (15, 10), (5, 10), (0, 15), (5, 30)]);

    fs::write(workdir.path("edit.otio"), timeline(clip("a.mp4", 200.0, 30.0))).unwrap();
    workdir.run(&["run", "render it", "edit.otio"]).refused(2, &["of a.mp4, which that file does not have"]);
    fs::write(workdir.path("edit.otio"), "<xml/>").unwrap();
    workdir.run(&["run", "render it", "edit.otio"]).refused(2, &["not an OpenTimelineIO file"]);
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn the_opentimelineio_samples_render_with_media_that_is_named() {
    let workdir = Workdir::new();
    fs::create_dir(workdir.path("media")).unwrap();
    for name in ["titles", "wind-up", "punchline", "credits"] {
        workdir.card("24", 1, &format!("media/{name}.mov"));
    }
    for (sample, frames) in [("simple-cut", 19.0), ("transition", 19.0), ("multiple-track", 19.0)] {
        let output = format!("{sample}.mp4");
        workdir.ok(&["run", "render it", &corpus(&format!("timelines/{sample}.otio")), "media", "-o", &output]);
        assert_eq!((workdir.seconds(&output) * 24.0).round(), frames, "{sample}");
    }
}
