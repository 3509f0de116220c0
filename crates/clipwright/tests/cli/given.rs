//! What each named file is taken for, and follow-ups that undo a job.

use std::fs;

use serde_json::Value;

use crate::workdir::Workdir;

#[test]
fn each_file_is_taken_for_what_it_is() {
    let workdir = Workdir::new();
    fs::create_dir(workdir.path("tracks")).unwrap();
    for name in ["a.mp4", "mic.wav", "song.mp3", "tracks/one.mp3", "logo.png", "names.txt"] {
        fs::write(workdir.path(name), "Siobhan").unwrap();
    }
    fs::write(workdir.path("edited.txt"), "[0:01.0-0:02.0] Hello there.\n").unwrap();
    let names = |paths: &Value| {
        let paths =
            paths.as_array().map_or(std::slice::from_ref(paths), Vec::as_slice).iter().filter_map(Value::as_str);
        paths.map(|path| path.rsplit('/').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    for (request, files, footage, (place, taken)) in [
        ("add music", "mic.wav song.mp3", "mic.wav", ("library", "song.mp3")),
        ("sync the recordings and add music", "a.mp4 mic.wav song.mp3", "a.mp4 mic.wav", ("library", "song.mp3")),
        ("sync the recordings and add music", "a.mp4 mic.wav", "a.mp4 mic.wav", ("library", "")),
        ("add music", "a.mp4 tracks", "a.mp4", ("library", "tracks")),
        ("fade in", "a.mp4 logo.png", "a.mp4", ("watermark_path", "logo.png")),
        ("add subtitles", "a.mp4 names.txt", "a.mp4", ("glossary_path", "names.txt")),
        ("add subtitles", "a.mp4 edited.txt", "a.mp4", ("transcript_path", "edited.txt")),
    ] {
        let args: Vec<_> = ["plan", "--json", request].into_iter().chain(files.split(' ')).collect();
        let plan = workdir.run(&args).json();
        let argument = |name: &str| -> String {
            plan["steps"].as_array().unwrap().iter().map(|step| names(&step["args"][name])).collect()
        };
        let found = (argument("video_paths"), argument(place));
        assert_eq!(found, (footage.to_owned(), taken.to_owned()), "{request}: {files}");
    }
}

#[test]
fn a_song_is_never_shown_as_footage() {
    let workdir = Workdir::with_card();
    workdir.ffmpeg("-f lavfi -i anoisesrc=d=8 song.mp3");
    workdir
        .run(&["run", "a 5 second highlight", "card.mp4", "song.mp3"])
        .refused(2, &["song.mp3 has no picture", "music"]);
}

#[test]
fn a_job_is_undone_after_later_edits() {
    let workdir = Workdir::new();
    workdir.ffmpeg(
        "-f lavfi -i color=gray:64x36:25:d=12 -f lavfi -i aevalsrc=0.3*sin(2764*t)*lt(mod(t\\,4)\\,1.5):d=12 talk.mp4",
    );
    let follow = |request: &str, files: &[&str], output: &str| {
        workdir.ok(&[&["run", request, "--session", "s", "-o", output, "--overwrite"], files].concat());
        workdir.seconds(output)
    };
    let tight = follow("remove the silences", &["talk.mp4"], "cut.mp4");
    let restored = follow("restore 1", &[], "cut.mp4");
    assert!(tight < 7.0 && (tight + 1.5..10.0).contains(&restored), "{tight} {restored}");
    follow("make a GIF", &[], "cut.gif");
    assert_eq!(follow("keep the pauses", &[], "whole.mp4"), 12.0);
}
