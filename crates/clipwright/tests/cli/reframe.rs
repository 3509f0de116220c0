//! Reframing, faces and liveliness.

use serde_json::{Value, json};

use crate::workdir::{Workdir, corpus};

/// A face of 80x100 on grey, drawn in soft spots: an oval, eyes, brows, sockets, a nose and a mouth that opens while
/// `TALKS`.
const FACE: &str = "color=s=80x100:r=10:d=6,format=gray,geq=lum='st(0,X/W-0.5);st(1,Y/H-0.5);\
    if(lt(hypot(ld(0)/0.36,ld(1)/0.48),1),190-60*pow(ld(0)/0.36,2)\
    -130*exp(-pow((abs(ld(0))-0.15)/0.065,2)-pow((ld(1)+0.07)/0.03,2))\
    -80*exp(-pow((abs(ld(0))-0.16)/0.09,2)-pow((ld(1)+0.15)/0.02,2))\
    -40*exp(-pow((abs(ld(0))-0.13)/0.1,2)-pow((ld(1)+0.08)/0.08,2))\
    -80*exp(-pow(ld(0)/0.07,2)-pow((ld(1)-0.12)/0.025,2))\
    -120*exp(-pow(ld(0)/0.12,4)-pow((ld(1)-0.25)/(0.02+0.03*(TALKS)*abs(sin(T*11))),2)),70)'";

fn face(talks: &str) -> String {
    FACE.replace("TALKS", talks)
}

#[track_caller]
fn call(workdir: &Workdir, tool: &str, args: Value) -> Value {
    let printed: Value =
        serde_json::from_str(&workdir.ok(&["tool", tool, &args.to_string(), "--session", "s"])).unwrap();
    printed["data"].clone()
}

/// Writes `out.mp4`, and returns the seconds that were followed.
#[track_caller]
fn reframe(workdir: &Workdir, args: Value) -> impl Fn(&str) -> f64 + use<> {
    let data = call(workdir, "reframe_video", args);
    call(workdir, "export_video", json!({"output_path": "out.mp4", "overwrite": true}));
    move |subject| data["followed"][subject].as_f64().unwrap()
}

/// For each frame of `out.mp4`, from where to where it is bright, as shares of its width.
fn bright_across(workdir: &Workdir, first: &str) -> Vec<Option<(f64, f64)>> {
    let extent = |frame: &[u8]| {
        let is_bright = |column: &usize| frame.iter().skip(*column).step_by(50).any(|grey| *grey > 115);
        Some(((0..50).find(is_bright)? as f64 / 50.0, ((0..50).rfind(is_bright)? + 1) as f64 / 50.0))
    };
    workdir.greys("out.mp4", &format!("{first},scale=50:50")).chunks(2500).map(extent).collect()
}

#[track_caller]
fn assert_inside(extents: &[Option<(f64, f64)>], narrowest: f64) {
    let is_inside = |(from, to): (f64, f64)| from > 0.0 && to < 1.0 && to - from > narrowest;
    assert!(!extents.is_empty() && extents.iter().all(|extent| extent.is_some_and(is_inside)), "{extents:?}");
}

fn events(workdir: &Workdir, path: &str) -> Vec<(String, f64)> {
    let data = call(workdir, "analyze_video", json!({"video_path": path, "analysis_type": "emotion"}));
    let event = |event: &Value| (event["kind"].as_str().unwrap().to_owned(), event["start"].as_f64().unwrap());
    data["events"].as_array().unwrap().iter().map(event).collect()
}

#[test]
fn a_face_stays_in_a_still_frame_across_a_cut_and_is_listed() {
    let workdir = Workdir::new();
    // The pixels are not square, and the second shot starts between two looks.
    let shots = "split[a][b];[a]trim=end=2.5,pad=320:180:30:30:0x464646[a];\
                 [b]trim=start=2.5,setpts=PTS-STARTPTS,pad=320:180:220:50:0x282828[b];[a][b]concat,scale=480:180";
    workdir.ffmpeg(&format!("-filter_complex {},{shots},format=yuv420p faces.mp4", face("0")));
    let analysis = call(&workdir, "analyze_video", json!({"video_path": "faces.mp4", "analysis_type": "face"}));
    let tracks = analysis["tracks"].as_array().unwrap();
    assert_eq!(tracks.len(), 2, "{analysis}");
    for (track, (start, middle)) in tracks.iter().zip([(0.0, 70.0 / 320.0), (2.5, 260.0 / 320.0)]) {
        let side = |name: &str| track["boxes"][0][name].as_f64().unwrap();
        assert!(track["start"] == start && (side("x") + side("width") / 2.0 - middle).abs() < 0.02, "{track}");
    }

    assert_eq!(reframe(&workdir, json!({"video_path": "faces.mp4", "shape": "9:16"}))("face"), 6.0);
    let extents = bright_across(&workdir, "null");
    assert_inside(&extents, 0.4);
    assert!(extents.iter().flatten().all(|(from, to)| (from + to - 1.0).abs() < 0.15), "{extents:?}");
}

#[test]
fn an_upright_picture_is_cropped_at_the_height_of_the_face() {
    let workdir = Workdir::new();
    workdir.ffmpeg(&format!("-filter_complex {},pad=180:400:50:280:0x464646,format=yuv420p -t 2 low.mp4", face("0")));
    assert_eq!(reframe(&workdir, json!({"video_path": "low.mp4", "shape": "1:1"}))("face"), 2.0);
    assert_inside(&bright_across(&workdir, "transpose"), 0.45);
}

#[test]
fn of_two_faces_the_speaker_is_shown_or_else_both() {
    let workdir = Workdir::new();
    workdir
        .say("talk.wav", "We have been talking about this plan for many weeks now and we are going to go on with it");
    let pair = |left: &str, right: &str| {
        // The right half is darker, which tells who is shown.
        let (left, right) = (face(left), face(right));
        workdir.ffmpeg(&format!(
            "-stream_loop 1 -i talk.wav -filter_complex {left},pad=160:180:30:30:0x464646[l];\
             {right},pad=160:180:50:30:0x202020[r];[l][r]hstack,format=yuv420p -t 6 pair.mp4"
        ));
        let followed = reframe(&workdir, json!({"video_path": "pair.mp4", "shape": "9:16"}));
        (followed, workdir.greys("out.mp4", "crop=iw:ih/10:0:0,scale=1:1:flags=area"), bright_across(&workdir, "null"))
    };
    let (followed, backgrounds, extents) = pair("lt(T,3)", "gte(T,3)");
    assert_eq!(followed("speaker"), 6.0);
    assert_inside(&extents, 0.4);
    let sides: Vec<_> = backgrounds.chunk_by(|a, b| a.abs_diff(*b) < 4).map(<[u8]>::len).collect();
    assert!(backgrounds[0] > 60 && sides.len() == 2 && (24..=37).contains(&sides[0]), "{backgrounds:?}");

    let (followed, _, extents) = pair("1", "1");
    assert_eq!(followed("both"), 6.0);
    assert_inside(&extents, 0.65);
}

#[test]
fn one_decoder_changes_between_a_crop_and_the_whole_picture() {
    let workdir = Workdir::new();
    let shots = "split=3[a][l][r];[a]trim=end=2,pad=320:180:230:30:0x464646[a];[l]pad=160:180:30:30:0x202020[l];\
                 [r]pad=160:180:50:30:0x202020[r];[l][r]hstack,trim=end=2[b];[a][b]concat";
    workdir.ffmpeg(&format!("-filter_complex {},{shots},format=yuv420p shots.mp4", face("0")));
    let followed = reframe(&workdir, json!({"video_path": "shots.mp4", "shape": "9:16"}));
    assert_eq!([followed("face"), followed("both")], [2.0, 2.0]);
    let extents = bright_across(&workdir, "null");
    assert_inside(&extents[..20], 0.4);
    assert_inside(&extents[20..], 0.65);
    assert!(extents[..20].iter().flatten().all(|(from, to)| to - from < 0.65), "{extents:?}");
}

#[test]
fn what_moves_is_followed_smoothly_from_one_decoder_to_the_next() {
    let workdir = Workdir::new();
    // It bobs all the time, and crosses the picture at 61 s, where the second decoder starts.
    let ball = "color=0x303030:128x72:10:d=122[a];color=white:8x8:10:d=122[b];\
                [a][b]overlay=x='20+80*clip((t-57)/8,0,1)':y='30+20*sin(3*t)':format=yuv444,format=yuv420p";
    workdir.ffmpeg(&format!("-filter_complex {ball} ball.mp4"));
    let followed = reframe(&workdir, json!({"video_path": "ball.mp4", "shape": "9:16"}));
    assert_eq!((followed("motion") + followed("subject")).round(), 122.0);
    let extents = bright_across(&workdir, "null");
    assert_inside(&extents, 0.1);
    let places: Vec<_> = extents.iter().flatten().map(|(from, _)| *from).collect();
    assert!(places.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.11), "{places:?}");
}

#[test]
fn shapes_change_without_shrinking_and_blur_shows_the_whole_picture() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-filter_complex color=0xc8c8c8:320x180:10:d=1,drawbox=0:0:10:180:black:fill plain.mp4");
    let frame = |args: Value| {
        let data = call(&workdir, "reframe_video", args);
        format!("{}x{} {}", data["width"], data["height"], data["fit"].as_str().unwrap())
    };
    assert_eq!(frame(json!({"video_path": "plain.mp4", "shape": "4:5"})), "180x226 follow");
    assert_eq!(frame(json!({"shape": "1:1", "fit": "bars"})), "180x180 bars");
    assert_eq!(frame(json!({"shape": "source", "fit": null})), "320x180 bars");
    assert_eq!(frame(json!({"shape": "9:16"})), "180x320 follow");
    assert_eq!(reframe(&workdir, json!({}))("subject"), 1.0);
    assert_eq!(reframe(&workdir, json!({"shape": null, "fit": "blur"}))("whole"), 1.0);
    let frame = workdir.greys("out.mp4", "trim=end_frame=1");
    let [edge, sharp, behind] = [(2, 160), (90, 160), (90, 20)].map(|(x, y)| frame[y * 180 + x]);
    assert!(
        frame.len() == 180 * 320 && edge < 20 && sharp > 190 && (135..165).contains(&behind),
        "{edge} {sharp} {behind}"
    );
}

#[test]
fn a_recording_with_no_picture_has_energy_laughter_and_highlights() {
    let workdir = Workdir::new();
    workdir.say("talk.wav", "The committee will publish its report on the harbour before the winter.");
    workdir.say("laugh.wav", "huh huh huh huh huh huh huh");
    let parts = "[0]apad=whole_dur=5,asplit[a][b];[a]volume=0.2[a];[1]apad=pad_dur=1[c];[a][b][c]concat=3:0:1";
    workdir.ffmpeg(&format!("-i talk.wav -i laugh.wav -filter_complex {parts} all.wav"));
    let data = call(&workdir, "analyze_video", json!({"video_path": "all.wav", "analysis_type": "emotion"}));
    let voice = |second: usize| data["energy"][second]["voice"].as_f64().unwrap();
    assert!(voice(6) > voice(1) + 0.3 && data["energy"][1]["picture"].is_null(), "{data}");
    assert!(data["measures"].as_str().unwrap().contains("not measure feelings"));
    let found = events(&workdir, "all.wav");
    assert!(matches!(&found[..], [(kind, start)] if kind == "laughter" && (9.9..11.0).contains(start)), "{found:?}");

    let data = call(&workdir, "analyze_video", json!({"video_path": "all.wav", "contact_sheet": true}));
    assert!(data["width"].is_null() && data["highlights"][0]["end"].is_f64(), "{data}");
    let faces = r#"{"video_path": "all.wav", "analysis_type": "face"}"#;
    workdir.run(&["tool", "analyze_video", faces]).refused(2, &["picture"]);
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn real_faces_stay_whole_in_an_upright_frame() {
    for number in 1..=3 {
        let (workdir, path) = (Workdir::new(), corpus(&format!("footage/talking-head-en-weekly-address-{number}.mp4")));
        assert!(reframe(&workdir, json!({"video_path": path, "shape": "9:16"}))("face") > 2.0);
        let data = call(&workdir, "analyze_video", json!({"video_path": "out.mp4", "analysis_type": "face"}));
        assert!(data["face_seconds"].as_f64().unwrap() > data["duration"].as_f64().unwrap() - 0.1, "{data}");
        for found in data["tracks"][0]["boxes"].as_array().unwrap() {
            let [x, y, width, height] = ["x", "y", "width", "height"].map(|side| found[side].as_f64().unwrap());
            // A box ends at the edge of the picture. These heads fill up to nine tenths of the frame's width.
            assert!((x + width / 2.0 - 0.5).abs() < 0.08 && width > 0.6 && y + height < 0.9, "{number}: {found}");
        }
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn real_applause_is_found_and_rain_speech_and_music_raise_no_alarm() {
    let workdir = Workdir::new();
    for file in ["sounds/applause.wav", "sounds/crowd-cheering.wav"] {
        let found = events(&workdir, &corpus(file));
        assert!(!found.is_empty() && found.iter().all(|(kind, _)| kind == "applause"), "{file}: {found:?}");
    }
    for file in [
        "sounds/rain.wav",
        "speech/en-ljspeech-printing.flac",
        "speech/zh-aishell-speaker-0150.flac",
        "music/upbeat-piano-gold-rush-120bpm.mp3",
        "music/upbeat-jazz-vibe-ace-130bpm.ogg",
        "music/epic-uplifting-orchestra.mp3",
    ] {
        assert_eq!(events(&workdir, &corpus(file)), [], "{file}");
    }
}
