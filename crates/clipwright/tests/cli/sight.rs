//! Choosing, finding and framing by what the footage shows, with the real models.

use serde_json::{Value, json};

use crate::damaged_models::run_with_own_caches;
use crate::server::{Server, calls, says};
use crate::workdir::{Workdir, corpus};

/// `day.mp4` has 4 s each of wheat, a dog, coffee and a sunset.
fn day() -> Workdir {
    let (workdir, names) =
        (Workdir::new(), ["wheat-field", "woman-plays-with-dog", "pouring-coffee", "sunset-sea-waves"]);
    let inputs = names.map(|name| format!("-i {}", corpus(&format!("seen/clips/{name}.mp4")))).join(" ");
    let parts =
        [0, 1, 2, 3].map(|index| format!("[{index}:v]fps=25,trim=0:4,scale=640:360,setsar=1[{index}v];")).concat();
    workdir.ffmpeg(&format!("{inputs} -filter_complex {parts}[0v][1v][2v][3v]concat=4 -preset ultrafast day.mp4"));
    workdir
}

fn tool(workdir: &Workdir, name: &str, args: Value) -> Value {
    workdir.run(&["tool", name, &args.to_string(), "--session", "s", "--json"]).json()
}

#[track_caller]
fn assert_ranges(workdir: &Workdir, name: &str, expected: &[(f64, f64)]) {
    let ranges = workdir.ranges(name);
    let is_near =
        |(found, wanted): (&(f64, f64), &(f64, f64))| (found.0 - wanted.0).abs() + (found.1 - wanted.1).abs() < 0.1;
    assert!(ranges.len() == expected.len() && ranges.iter().zip(expected).all(is_near), "{ranges:?}");
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn shots_are_kept_dropped_moved_and_named_by_what_they_show() {
    let workdir = day();
    workdir.ok(&["run", "only the shots with the dog", "day.mp4", "-o", "dog.mp4"]);
    assert_ranges(&workdir, "dog.otio", &[(4.0, 8.0)]);
    workdir.ok(&["run", "不要拍咖啡的那段", "day.mp4", "-o", "rest.mp4"]);
    assert_ranges(&workdir, "rest.otio", &[(0.0, 8.0), (12.0, 16.0)]);
    workdir.ok(&["run", "start with the sunset", "--continue", "-o", "moved.mp4"]);
    assert_ranges(&workdir, "moved.otio", &[(12.0, 16.0), (0.0, 8.0)]);
    // This subject is not of the vocabulary, so the text model reads it.
    workdir.ok(&["run", "only the shots of a steel kettle and a blue mug", "day.mp4", "-o", "kettle.mp4"]);
    assert_ranges(&workdir, "kettle.otio", &[(8.0, 12.0)]);

    let about = workdir.ok(&["run", "这个视频讲了什么？", "day.mp4"]);
    assert!(["日落", "咖啡"].iter().all(|name| about.contains(name)), "{about}");
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn a_subject_that_is_not_there_is_asked_about_before_any_file_is_written() {
    let workdir = day();
    let asked = workdir.run(&["run", "only the shots with the elephant", "day.mp4", "-o", "cut.mp4", "--session", "s"]);
    assert!(asked.code == Some(3) && asked.out.contains("could not find “the elephant”"), "{asked:?}");
    assert_eq!(workdir.list(""), ["day.mp4", "home"]);
    workdir.ok(&["resume", "s", "the coffee"]);
    assert_ranges(&workdir, "cut.otio", &[(8.0, 12.0)]);
    assert!(workdir.ok(&["replay", "s"]).contains("identical ("));
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn a_crop_holds_a_still_subject_that_has_no_face() {
    let workdir = Workdir::new();
    let butterfly = corpus("seen/clips/butterfly.mp4");
    workdir.ffmpeg(&format!("-i {butterfly} -vf scale=200:112,pad=640:360:420:124:0x406080 -frames:v 1 wide.png"));
    workdir.ffmpeg("-loop 1 -i wide.png -t 3 -pix_fmt yuv420p wide.mp4");
    workdir.ok(&["run", "make it 9:16", "wide.mp4", "-o", "tall.mp4"]);
    let row = workdir.greys("tall.mp4", "fps=1,crop=iw:2:0:ih/2,scale=100:2");
    let backdrop = workdir.greys("wide.mp4", "fps=1,crop=2:2:0:0")[0];
    assert!(row.iter().filter(|grey| grey.abs_diff(backdrop) > 4).count() * 2 > row.len(), "{row:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_the_model_a_highlight_says_that_it_chose_blind_and_a_search_is_refused() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:25:d=12 clip.mp4");
    let run = |request: &str, has_hub| run_with_own_caches(&workdir, &["run", request, "clip.mp4"], has_hub);
    assert_eq!(run("keep 1s to 3s", true).code, Some(0));
    assert_eq!(workdir.list("cache/clipwright/models"), [""; 0], "a plain trim fetched a model");

    let blind = run("a 4 second highlight", false);
    assert!(blind.code == Some(0) && blind.out.contains("I chose blind"), "{blind:?}");
    run("only the shots with the dog", false).refused(1, &["cannot look for “the dog”", "HF_ENDPOINT"]);
}

#[test]
fn frames_of_a_file_and_of_the_cut_can_be_looked_at() {
    let workdir = Workdir::with_card();
    let greys = |looked: &Value| -> Vec<_> {
        let paths = looked["data"]["frames"].as_array().unwrap().iter().map(|frame| frame["path"].as_str().unwrap());
        paths.map(|path| workdir.greys(path, "crop=2:2:100:100")[0] > 200).collect()
    };
    // The card is white for the first fifth of each second.
    let of_file = tool(&workdir, "look_at", json!({"video_path": "card.mp4", "times": [3.1, 3.5, -0.9]}));
    assert_eq!(greys(&of_file), [true, false, true], "{of_file}");
    assert_eq!(workdir.probe(of_file["data"]["frames"][0]["path"].as_str().unwrap())["streams"][0]["width"], 1024);
    tool(&workdir, "trim_video", json!({"video_path": "card.mp4", "start": 2.5, "end": 6}));
    assert_eq!(greys(&tool(&workdir, "look_at", json!({"times": [0.1, 0.6]}))), [false, true]);
    assert_eq!(tool(&workdir, "look_at", json!({"times": [4]}))["error"]["kind"], "bad_input");
}

#[test]
fn a_model_that_looks_is_sent_the_frames() {
    let workdir = Workdir::with_card();
    let server =
        Server::reciting([calls("look_at", json!({"video_path": "card.mp4", "times": [1, 2]})), says("Grey.")]);
    workdir.ok(&["run", "What colour is it?", "card.mp4", "--model", &server.model(), "--agent", "react"]);
    assert_eq!(server.prompts()[1].matches("data:image/jpeg;base64,/9j/").count(), 2);
}
