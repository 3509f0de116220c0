//! Sound settings, and the choice of tracks.

use serde_json::{Value, json};

use crate::workdir::Workdir;

#[track_caller]
pub fn call(workdir: &Workdir, tool: &str, args: Value) -> Value {
    let printed: Value =
        serde_json::from_str(&workdir.ok(&["tool", tool, &args.to_string(), "--session", "s"])).unwrap();
    printed["data"].clone()
}

#[track_caller]
pub fn export(workdir: &Workdir, name: &str) {
    call(workdir, "export_video", json!({"output_path": name}));
}

/// Decibels over these seconds, after this filter.
pub fn level(workdir: &Workdir, name: &str, filter: &str, seconds: std::ops::Range<usize>) -> f64 {
    let levels = &workdir.levels(name, filter)[seconds.start * 200..seconds.end * 200];
    10.0 * (levels.iter().map(|level| 10_f64.powf(level / 10.0)).sum::<f64>() / levels.len() as f64).log10()
}

#[test]
fn a_setting_stays_until_it_is_changed_and_mute_leaves_no_track() {
    let workdir = Workdir::new();
    workdir.card("25", 2, "card.mp4");
    let settings = |data: Value| ["level", "denoise", "mute", "has_sound"].map(|name| data[name].as_bool().unwrap());
    let first = call(&workdir, "adjust_sound", json!({"video_path": "card.mp4", "level": true, "denoise": true}));
    assert_eq!(settings(first), [true, true, false, true]);
    let second = call(&workdir, "adjust_sound", json!({"level": null, "denoise": false, "mute": true}));
    assert_eq!(settings(second), [true, false, true, true]);
    export(&workdir, "muted.mp4");
    assert_eq!(workdir.probe("muted.mp4")["streams"].as_array().unwrap().len(), 1);
    assert_eq!(call(&workdir, "adjust_sound", json!({"video_path": "muted.mp4", "level": true}))["has_sound"], false);
}

#[test]
fn tracks_with_speech_are_mixed_unless_others_are_chosen() {
    let workdir = Workdir::new();
    workdir.say("host.wav", "Welcome to the show, tell us about your trip.");
    workdir.say("guest.wav", "It rained every single day, but we loved it.");
    workdir.ffmpeg(
        "-i host.wav -i guest.wav -f lavfi -i anoisesrc=a=0.1:d=2:seed=1,adelay=8000 -filter_complex \
         [0]apad=whole_dur=10,asplit[host][copy];[1]adelay=4000,apad=whole_dur=10[guest] \
         -map [host] -map [copy] -map [guest] -map 2 -c:a flac show.mka",
    );
    let host = level(&workdir, "host.wav", "anull", 0..2);
    for (name, tracks, heard) in [
        ("usual.mp4", json!(null), [true, true, false]),
        ("third.mp4", json!([3]), [false, true, false]),
        ("all.mp4", json!([]), [true, true, true]),
    ] {
        call(&workdir, "adjust_sound", json!({"video_path": "show.mka", "tracks": tracks}));
        export(&workdir, name);
        let levels = [0..2, 4..6, 8..9].map(|seconds| level(&workdir, name, "pan=mono|c0=c0", seconds));
        assert_eq!(levels.map(|level| level > -60.0), heard, "{name}: {levels:?}");
        assert!(!heard[0] || (levels[0] - host).abs() < 0.5, "{name} doubles the copy: {levels:?} against {host}");
    }
    for (tracks, cause) in [("[5]", "has 4 sound track(s) and so no track 5"), ("[0]", "counted from 1")] {
        let args = format!(r#"{{"video_path": "show.mka", "tracks": {tracks}}}"#);
        workdir.run(&["tool", "adjust_sound", &args]).refused(2, &[cause]);
    }
}

#[test]
fn surround_sound_keeps_its_dialogue_in_the_middle_and_its_sides_apart() {
    let workdir = Workdir::new();
    let channels = "0|0|0.5*sin(3000*t)*lt(t\\,1)|0|0.5*sin(3000*t)*gt(t\\,1.1)|0";
    workdir.ffmpeg(&format!("-f lavfi -i aevalsrc={channels}:c=5.1:s=48000:d=2 surround.flac"));
    call(&workdir, "export_video", json!({"video_path": "surround.flac", "output_path": "stereo.mp4"}));
    let [left, right] = ["pan=mono|c0=c0", "pan=mono|c0=c1"]
        .map(|side| [0..1, 1..2].map(|seconds| level(&workdir, "stereo.mp4", side, seconds)));
    assert!(left[0] > -21.0 && (left[0] - right[0]).abs() < 0.1, "{left:?} {right:?}");
    assert!(left[1] > -22.0 && right[1] < -50.0, "{left:?} {right:?}");
}

#[test]
fn treated_sound_stays_with_the_picture_after_a_hundred_cuts() {
    let workdir = Workdir::new();
    workdir.card("30000/1001", 105, "-s 96x54 -preset ultrafast card.mp4");
    let keep: Vec<_> =
        (1..=101).map(|second| json!({"start": f64::from(second) - 0.11, "end": f64::from(second) + 0.12})).collect();
    call(&workdir, "trim_video", json!({"video_path": "card.mp4", "keep": keep}));
    call(&workdir, "adjust_sound", json!({"denoise": true}));
    export(&workdir, "cut.mp4");
    let (flashes, beeps) = workdir.marks("cut.mp4");
    assert_eq!((flashes.len(), beeps.len()), (101, 101));
    assert!(flashes.iter().zip(&beeps).all(|(flash, beep)| (flash - beep).abs() <= 0.045), "{flashes:?} {beeps:?}");
}

#[test]
fn the_music_and_one_clip_keep_their_own_volume() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=gray:64x36:25:d=12 -f lavfi -i aevalsrc=0.1*sin(1885*t):d=12 hum.mp4");
    workdir.ffmpeg("-f lavfi -i aevalsrc=0.3*sin(25133*t):d=20 song.wav");
    // The loudness of the footage in each clip, and of the music.
    let heard = |request: &str, files: &[&str]| {
        workdir.ok(&[&["run", request, "--session", "s", "-o", "cut.mp4", "--overwrite"], files].concat());
        let (low, high) = ("lowpass=600,lowpass=600,lowpass=600", "highpass=2500,highpass=2500,highpass=2500");
        [(1, low), (5, low), (3, high)].map(|(from, band)| {
            workdir.ffmpeg(&format!("-y -ss {from} -t 2 -i cut.mp4 -vn -af {band} part.wav"));
            workdir.loudness("part.wav").0
        })
    };
    let first = heard("keep 0s to 4s and 6s to 10s, add music", &["hum.mp4", "song.wav"]);
    for (request, expected) in [
        ("turn the music down", [0.0, 0.0, -6.0]),
        ("turn down clip 2 by 10 dB", [0.0, -10.0, -6.0]),
        ("音乐音量调到25%", [0.0, -10.0, -12.0]),
        ("make it black and white", [0.0, -10.0, -12.0]),
    ] {
        let now = heard(request, &[]);
        assert!((0..3).all(|it| (now[it] - first[it] - expected[it]).abs() < 0.7), "{request}: {first:?} {now:?}");
    }
}
