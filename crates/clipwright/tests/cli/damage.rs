//! Footage that is damaged in its middle.

use std::fs;

use serde_json::json;

use crate::tools::call;
use crate::workdir::Workdir;

/// 20 s at an even bit rate, with the bytes from about 8 s to 12 s zeroed.
fn damaged(workdir: &Workdir, sound: &str, name: &str) {
    let picture = "-f lavfi -i testsrc2=160x90:10:d=20,noise=alls=20:allf=t";
    workdir
        .ffmpeg(&format!("{picture} {sound} -c:v libx264 -preset ultrafast -qp 30 -g 10 -movflags +faststart {name}"));
    let mut bytes = fs::read(workdir.path(name)).unwrap();
    let fifth = bytes.len() / 5;
    bytes[2 * fifth..3 * fifth].fill(0);
    fs::write(workdir.path(name), bytes).unwrap();
}

const TONE: &str = "-f lavfi -i sine=d=20";

#[test]
fn a_render_says_where_its_footage_is_damaged() {
    let workdir = Workdir::new();
    for (sound, name) in [(TONE, "a.mp4"), (TONE, "a.mkv"), (TONE, "a.ts"), ("", "mute.mp4")] {
        damaged(&workdir, sound, name);
        let output = format!("{name}.mp4");
        let exported = call(&workdir, "export_video", json!({"video_path": name, "output_path": output}));
        let found = exported["damaged"].as_array().unwrap();
        let [start, end] = ["start", "end"].map(|edge| found[0][edge].as_f64().unwrap());
        assert!(found.len() == 1 && (7.0..8.5).contains(&start) && (11.5..13.6).contains(&end), "{name}: {found:?}");
    }
    let reply = workdir.ok(&["run", "keep 0:09 to 0:11", "a.mp4"]);
    assert!(reply.contains("damaged at a.mp4 0:09–0:11."), "{reply}");
    workdir.ok(&["run", "keep 0:06 to 0:14", "mute.mp4", "--session", "mute"]);
    let reply = workdir.ok(&["run", "add calm music", "--session", "mute"]);
    assert!(reply.contains("damaged at mute.mp4"), "{reply}");
    let reply = workdir.ok(&["run", "只要音频", "a.mkv"]);
    assert!(reply.contains("已损坏：a.mkv 0:0"), "{reply}");
    let reply = workdir.ok(&["run", "keep 1s to 6s and 15s to 19s", "a.ts"]);
    assert!(!reply.contains("damaged"), "{reply}");
}

#[test]
fn a_choice_of_moments_keeps_out_of_damage() {
    let workdir = Workdir::new();
    damaged(&workdir, TONE, "a.mp4");
    damaged(&workdir, "", "mute.mp4");
    for (request, file) in [
        ("a 14-second highlight", "mute.mp4"),
        ("a 25-second highlight", "a.mp4"),
        ("a 12-second montage with no music", "a.mp4"),
    ] {
        let reply = workdir.ok(&["run", request, file, "-o", "cut.mp4", "--overwrite"]);
        let ranges = workdir.ranges("cut.otio");
        assert!(ranges.iter().all(|(start, end)| *end < 8.5 || *start > 11.5), "{request}: {ranges:?}");
        assert!(
            !reply.contains("is damaged at") && (reply.contains("(damaged)") || request.contains("montage")),
            "{reply}"
        );
    }
}

#[test]
fn a_screen_recording_that_stands_still_is_not_damaged() {
    let workdir = Workdir::new();
    let still = "-vf select=not(between(t\\,1\\,3)) -fps_mode vfr -c:v libx264";
    // Its name has a word of FFmpeg's complaints, and its second half was recorded apart.
    let mut joined = Vec::new();
    for start in [10, 14] {
        workdir.card("30", 4, &format!("{still} -output_ts_offset {start} part.ts"));
        joined.extend(fs::read(workdir.path("part.ts")).unwrap());
    }
    fs::write(workdir.path("EBML talk.ts"), joined).unwrap();
    let reply = workdir.ok(&["run", "keep 0.5s to 7.5s", "EBML talk.ts"]);
    assert!(!reply.contains("damaged"), "{reply}");
}
