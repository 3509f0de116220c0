//! Recordings that were made at the same time, and some that only seem to be.

use serde_json::{Value, json};

use crate::sound::{call, export, level};
use crate::workdir::Workdir;

const TALK: &str = "Good evening, and thank you all for coming. Last spring we set out to map every footpath in the \
    valley. We thought it would take a month. It took eleven. The old surveys were wrong about the river, and two \
    bridges had simply vanished. Farmers told us where the walls used to run. Children showed us short cuts that \
    nobody had written down. By autumn we had walked nine hundred miles, worn out six pairs of boots, and lost one \
    very expensive compass. Tonight I want to show you what we found, and ask for your help with what comes next.";
const OTHER_TALK: &str = "Heat the oil in a wide pan, then add the onions with a pinch of salt. Leave them alone for \
    ten minutes. Meanwhile rinse the rice until the water runs clear. Stir in the spices, pour over the stock, and \
    cover it tightly. Do not lift the lid, however much you want to.";

/// A camera across the room, which films these seconds of `talk.wav`.
fn film(workdir: &Workdir, name: &str, size: &str, from: f64, seconds: f64, noise: f64) {
    workdir.ffmpeg(&format!(
        "-f lavfi -i color=gray:{size}:10:d={seconds} -i talk.wav -f lavfi -i anoisesrc=c=pink:a={noise}:seed={seconds} \
         -filter_complex [1]aresample=44100,atrim=start={from},asetpts=N/SR/TB,aecho=1:0.3:23|61|140:0.6|0.4|0.3,highpass=250,apad[far];\
         [far][2]amix=normalize=0 -t {seconds} -preset ultrafast {name}"
    ));
}

fn align(workdir: &Workdir, files: &[&str], required: bool) -> Value {
    call(workdir, "concat_videos", json!({"video_paths": files}));
    call(workdir, "align_recordings", json!({"required": required}))
}

fn name(path: &Value) -> &str {
    path.as_str().unwrap().rsplit('/').next().unwrap()
}

/// Each is a file, its source, its offset to within 5 ms, and whether it is heard.
#[track_caller]
fn assert_aligned(data: &Value, expected: &[(&str, &str, f64, bool)]) {
    let found = data["aligned"].as_array().unwrap();
    let is_right = |(found, (path, with, offset, is_heard)): (&Value, &(&str, &str, f64, bool))| {
        (name(&found["path"]), name(&found["with"]), found["is_heard"].as_bool()) == (*path, *with, Some(*is_heard))
            && (found["offset"].as_f64().unwrap() - offset).abs() < 0.005
    };
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_right), "{data:#}");
}

fn parts(list: &Value, path: &str) -> Vec<String> {
    let seconds = |time: &Value| time.as_f64().unwrap();
    let part =
        |part: &Value| format!("{} {:.0}-{:.0}", name(&part[path]), seconds(&part["start"]), seconds(&part["end"]));
    list.as_array().unwrap().iter().map(part).collect()
}

#[test]
fn a_microphone_is_heard_in_place_of_the_camera_for_as_long_as_it_ran() {
    let workdir = Workdir::new();
    workdir.say("talk.wav", TALK);
    film(&workdir, "camera.mp4", "64x36", 7.317, 28.0, 0.05);
    // Its clock runs 0.03% fast, and the other is a worse copy of it.
    workdir.ffmpeg("-i talk.wav -af aresample=100030,asetrate=100000,aresample=48000 -t 29 lapel.flac");
    workdir.ffmpeg("-i talk.wav -f lavfi -i anoisesrc=a=0.01:seed=5 -filter_complex amix=normalize=0 -ar 16000 -ss 2 -t 26 phone.mp3");
    let data = align(&workdir, &["lapel.flac", "camera.mp4", "phone.mp3"], false);
    assert_aligned(&data, &[("lapel.flac", "camera.mp4", -7.317, true), ("phone.mp3", "camera.mp4", -5.317, false)]);
    assert!((data["aligned"][0]["drift"].as_f64().unwrap() + 1.08).abs() < 0.1, "{data:#}");
    assert_eq!(parts(&data["clips"], "source"), ["camera.mp4 0-28"]);
    assert_eq!(parts(&data["left_out"], "path"), ["lapel.flac 0-7", "phone.mp3 0-5"]);
    assert_eq!(call(&workdir, "align_recordings", json!({}))["clips"], data["clips"]);

    export(&workdir, "out.mp4");
    workdir.ffmpeg("-i out.mp4 -i talk.wav -filter_complex [0]pan=mono|c0=c0[out];\
                 [1]aresample=48000,atrim=start=7.317,asetpts=N/SR/TB,volume=-1[talk];[out][talk]amix=normalize=0 rest.wav");
    let [talk, rest] = ["out.mp4", "rest.wav"].map(|file| level(&workdir, file, "pan=mono|c0=c0,lowpass=500", 0..21));
    assert!(talk - rest > 10.0, "it is the talk itself, in step throughout: {talk} {rest}");
    let filled =
        level(&workdir, "out.mp4", "pan=mono|c0=c0", 23..28) - level(&workdir, "out.mp4", "pan=mono|c0=c0", 0..21);
    assert!(filled.abs() < 3.0, "the camera fills in at the same level: {filled}");
}

#[test]
fn the_longest_camera_is_seen_the_cleanest_is_heard_and_no_talk_is_lost() {
    let workdir = Workdir::new();
    workdir.say("talk.wav", TALK);
    film(&workdir, "wide.mp4", "64x36", 9.0, 26.0, 0.08);
    film(&workdir, "close.mp4", "128x72", 2.5, 20.0, 0.005);
    workdir.card("10", 3, "-s 64x36 card.mp4");
    let data = align(&workdir, &["card.mp4", "close.mp4", "wide.mp4"], true);
    assert_aligned(&data, &[("close.mp4", "wide.mp4", -6.5, true)]);
    assert_eq!(parts(&data["clips"], "source"), ["card.mp4 0-3", "close.mp4 0-6", "wide.mp4 0-26"]);
    assert_eq!(data["unmatched"].as_array().unwrap().iter().map(name).collect::<Vec<_>>(), ["card.mp4"]);
}

#[test]
fn each_speaker_s_microphone_is_mixed_in() {
    let workdir = Workdir::new();
    workdir.say("talk.wav", TALK);
    for (file, near) in [("host.wav", "lt"), ("guest.wav", "gte")] {
        workdir.ffmpeg(&format!("-i talk.wav -af volume=0.03+0.97*{near}(mod(t\\,10)\\,5):eval=frame -t 20 {file}"));
    }
    let data = align(&workdir, &["host.wav", "guest.wav"], false);
    assert_aligned(&data, &[("guest.wav", "host.wav", 0.0, true)]);
    export(&workdir, "out.mp4");
    for turn in [0..5, 5..10] {
        let [out, talk] = ["out.mp4", "talk.wav"].map(|file| level(&workdir, file, "pan=mono|c0=c0", turn.clone()));
        assert!((out - talk).abs() < 1.0, "{out} {talk}");
    }
}

#[test]
fn other_talks_other_takes_and_shared_music_are_not_simultaneous() {
    let workdir = Workdir::new();
    workdir.say("talk.wav", TALK);
    workdir.say("other.wav", OTHER_TALK);
    workdir.ffmpeg("-i talk.wav -af asetrate=24000,aresample=22050,atempo=0.925 -t 20 retake.wav");
    workdir.ffmpeg("-f lavfi -i anoisesrc=c=pink:a=0.6:r=22050:seed=3,volume=0.1+lt(mod(t*t\\,0.9)\\,0.4):eval=frame -t 18 music.wav");
    workdir.ffmpeg("-t 5 -i music.wav -t 15 -i talk.wav -t 5 -i music.wav -filter_complex concat=3:0:1 episode1.wav");
    workdir.ffmpeg("-t 5 -i music.wav -t 15 -i other.wav -filter_complex concat=2:0:1 episode2.wav");
    for talk in ["talk", "other"] {
        workdir.ffmpeg(&format!("-i {talk}.wav -i music.wav -filter_complex [1]volume=0.12[bed];[0][bed]amix=duration=shortest {talk}-bed.wav"));
    }
    for files in [
        ["talk.wav", "other.wav"],
        ["talk.wav", "retake.wav"],
        ["episode1.wav", "episode2.wav"],
        ["talk-bed.wav", "other-bed.wav"],
    ] {
        let data = align(&workdir, &files, false);
        assert_eq!((parts(&data["clips"], "source").len(), &data["aligned"]), (2, &json!([])), "{files:?}");
        let ran = workdir.run(&["tool", "align_recordings", r#"{"required": true}"#, "--session", "s"]);
        ran.refused(2, &["no two of the files have the same sound"]);
    }
}

#[test]
fn a_guest_whom_only_the_camera_hears_stays() {
    let workdir = Workdir::new();
    workdir.say("host.wav", TALK);
    workdir.say("guest.wav", OTHER_TALK);
    workdir.ffmpeg("-t 22 -i host.wav -t 8 -i guest.wav -filter_complex concat=2:0:1 talk.wav");
    workdir.ffmpeg("-t 22 -i host.wav -af apad=whole_dur=30 lapel.wav");
    film(&workdir, "camera.mp4", "64x36", 1.0, 28.0, 0.002);
    assert_aligned(&align(&workdir, &["camera.mp4", "lapel.wav"], true), &[("lapel.wav", "camera.mp4", -1.0, true)]);
    export(&workdir, "out.mp4");
    let [host, guest] = [0..20, 22..28].map(|seconds| level(&workdir, "out.mp4", "pan=mono|c0=c0", seconds));
    assert!(host - guest < 15.0, "{host} {guest}");
}
