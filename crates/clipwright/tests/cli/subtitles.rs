//! Subtitle files in and out, and how text looks on the picture.

use std::fs;

use serde_json::{Value, json};

use crate::workdir::{Workdir, corpus};

const WIDTH: usize = 320;

#[track_caller]
fn call(workdir: &Workdir, tool: &str, args: Value) -> Value {
    let ran = workdir.run(&["tool", tool, &args.to_string(), "--session", "s"]);
    assert_eq!(ran.code, Some(0), "{ran:?}");
    ran.json()["data"].clone()
}

fn lines(data: &Value) -> Vec<String> {
    let cues = data["cues"].as_array().unwrap().iter();
    cues.flat_map(|cue| cue["lines"].as_array().unwrap()).map(|line| line.as_str().unwrap().to_owned()).collect()
}

/// A grey video of 4 s, and these subtitles for it.
fn desk_with(subtitles: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=gray:320x180:10:d=4 grey.mp4");
    fs::write(workdir.path("grey.srt"), subtitles).unwrap();
    workdir
}

/// The columns and rows of the pixels of this colour.
fn pixels(workdir: &Workdir, seconds: f64, is_wanted: fn(&[u8]) -> bool) -> (Vec<usize>, Vec<usize>) {
    let frame = workdir.ffmpeg(&format!("-ss {seconds} -i out.mp4 -frames:v 1 -pix_fmt rgb24 -f rawvideo -")).stdout;
    frame.chunks(3).enumerate().filter(|(_, pixel)| is_wanted(pixel)).map(|(at, _)| (at % WIDTH, at / WIDTH)).unzip()
}

fn export(workdir: &Workdir) {
    call(workdir, "export_video", json!({"output_path": "out.mp4", "overwrite": true}));
}

#[test]
fn a_follow_up_changes_one_thing_and_loses_nothing() {
    let workdir =
        desk_with("1\n00:00:00,500 --> 00:00:01,500\nMeet clip right.\n\n2\n00:00:02,500 --> 00:00:03,500\nIt cuts.\n");
    fs::write(workdir.path("names.txt"), "Clipwright\n").unwrap();
    let args = json!({"video_path": "grey.mp4", "subtitle_paths": ["grey.srt"], "glossary_path": "names.txt", "language": "en"});
    let data = call(&workdir, "generate_subtitles", args);
    assert_eq!(lines(&data), ["Meet Clipwright.", "It cuts."]);
    assert_eq!((&data["corrections"][0]["from"], &data["to_translate"]), (&json!("clip right"), &json!([])));

    let data = call(
        &workdir,
        "generate_subtitles",
        json!({"bilingual": true, "language": "zh-TW", "style": null, "glossary": null}),
    );
    assert_eq!(data["to_translate"][1], json!({"text": "It cuts.", "language": "zh"}));
    workdir
        .run(&["tool", "translate_subtitles", r#"{"translations": ["一"]}"#, "--session", "s"])
        .refused(2, &["for 2"]);
    call(&workdir, "translate_subtitles", json!({"translations": ["认识一下", "它会剪辑"]}));

    call(&workdir, "trim_video", json!({"start": 2}));
    let data = call(&workdir, "generate_subtitles", json!({"size": "small"}));
    assert_eq!((&data["to_translate"], &data["languages"]), (&json!([]), &json!(["zh", "en"])));
    assert!(data["imported"][0].as_str().unwrap().ends_with("grey.srt") && data["is_complete"] == true);
    export(&workdir);
    assert_eq!(workdir.read("out.srt"), "1\n00:00:00,500 --> 00:00:01,500\n它會剪輯\nIt cuts.\n\n");
}

#[test]
fn styles_show_on_the_picture() {
    let workdir = desk_with("1\n00:00:01,000 --> 00:00:03,000\nMMMMMMM WWWWWWW\n");
    let is_yellow = |pixel: &[u8]| pixel[0].min(pixel[1]) > pixel[2].saturating_add(60);
    let is_dark = |pixel: &[u8]| pixel.iter().all(|level| *level < 70);
    let args =
        json!({"video_path": "grey.mp4", "subtitle_paths": ["grey.srt"], "style": "word_by_word", "size": "large"});
    call(&workdir, "generate_subtitles", args);
    export(&workdir);
    let [before, first, second, after] = [0.9, 1.0, 2.9, 3.0].map(|seconds| pixels(&workdir, seconds, is_yellow));
    assert!(before.0.is_empty() && after.0.is_empty() && first.0.len() > 50 && second.0.len() > 50);
    assert!(first.0.iter().max() < second.0.iter().min() && first.1.iter().all(|row| (140..170).contains(row)));
    let outline = pixels(&workdir, 2.0, is_dark).0.len();

    call(&workdir, "generate_subtitles", json!({"style": "boxed", "colour": "yellow", "position": "top"}));
    export(&workdir);
    let (letters, ground) = (pixels(&workdir, 2.0, is_yellow), pixels(&workdir, 2.0, is_dark));
    assert!(letters.0.len() > first.0.len() && ground.0.len() > 2 * outline);
    assert!(ground.1.iter().all(|row| (10..40).contains(row)));

    call(&workdir, "generate_subtitles", json!({"delivery": "file"}));
    export(&workdir);
    assert!(pixels(&workdir, 2.0, is_dark).0.is_empty() && workdir.read("out.srt").contains("WWW"));
}

#[test]
fn ffmpeg_reads_markup_back_as_text() {
    let workdir = desk_with("WEBVTT\n\n00:01.000 --> 00:02.000\n&lt;b&gt;a\\Nb 50% --&gt; c\n");
    call(
        &workdir,
        "generate_subtitles",
        json!({"video_path": "grey.mp4", "subtitle_paths": ["grey.srt"], "formats": ["vtt", "ass"]}),
    );
    export(&workdir);
    for name in ["out.srt", "out.vtt", "out.ass"] {
        let read = String::from_utf8(workdir.ffmpeg(&format!("-i {name} -c:s text -f srt -")).stdout).unwrap();
        assert_eq!(
            read.replace('\u{2060}', "").trim(),
            "1\n00:00:01,000 --> 00:00:02,000\n<b>a\\Nb 50% --> c",
            "{name}"
        );
    }
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_the_cause() {
    let workdir = desk_with("1\n01:00:00,000 --> 01:00:02,000\nLate\n");
    fs::write(workdir.path("notes.srt"), "Dear diary").unwrap();
    for (wishes, causes) in [
        (r#""subtitle_paths": ["grey.srt"]"#, ["grey.srt does not fit grey.mp4", "3600.0 s"]),
        (r#""subtitle_paths": ["notes.srt"]"#, ["notes.srt", "no subtitles"]),
        (r#""subtitle_paths": ["grey.srt", "notes.srt"]"#, ["notes.srt", "name each like its footage"]),
        (r#""glossary_path": "grey.mp4""#, ["grey.mp4", "neither a term"]),
        (r#""language": "Elvish""#, ["Elvish", "no language code"]),
        (r#""color": "red""#, ["color", "color"]),
    ] {
        workdir
            .run(&["tool", "generate_subtitles", &format!(r#"{{"video_path": "grey.mp4", {wishes}}}"#)])
            .refused(2, &causes);
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn real_subtitle_files_are_read() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=gray:320x180:1:d=30 grey.mp4");
    for (file, line) in [
        ("style-colours.ass", "First line in RED (&H000000FF)."),
        ("typical.ass", "This is the third subtitle, with a comma."),
        ("typical.srt", "Second subtitle with second line."),
        ("utf16le.srt", "Second subtitle with second line."),
        ("utf8-bom.srt", "This is the first subtitle."),
        ("white-house-weekly-address.vtt", "private sector jobs in November."),
        ("with-comments.vtt", "This is the second subtitle."),
        ("with-positioning.vtt", "This is the eighth subtitle."),
        ("with-tags.srt", "This is the third subtitle."),
        ("with-tags.vtt", "This is the <fourth> &subtitle."),
    ] {
        let args = json!({"video_path": "grey.mp4", "subtitle_paths": [corpus(&format!("subtitles/{file}"))]});
        let shown = lines(&call(&workdir, "generate_subtitles", args));
        assert!(shown.iter().any(|it| it == line) && !shown.concat().contains("NOTE"), "{file}: {shown:?}");
    }
}

#[test]
fn the_timeline_file_holds_no_word_that_was_cut_out() {
    let workdir =
        desk_with("0:00.2 --> 0:01\nHello all.\n\n0:01.5 --> 0:02.5\nMy salary.\n\n0:03 --> 0:03.8\nGoodbye.\n");
    call(
        &workdir,
        "generate_subtitles",
        json!({"video_path": "grey.mp4", "subtitle_paths": ["grey.srt"], "language": "zh"}),
    );
    call(&workdir, "translate_subtitles", json!({"translations": ["大家好", "我的工资", "再见"]}));
    workdir.ok(&["run", "remove 1.2s to 2.8s", "--session", "s", "-o", "cut.mp4"]);
    let otio = workdir.read("cut.otio");
    assert_eq!(["Goodbye", "再见", "salary", "工资"].map(|word| otio.contains(word)), [true, true, false, false]);
    workdir.ok(&["run", "render this timeline", "cut.otio", "-o", "again.mp4"]);
    assert_eq!(workdir.read("again.srt"), workdir.read("cut.srt"));

    let mut longer: Value = serde_json::from_str(&otio).unwrap();
    for track in longer["tracks"]["children"].as_array_mut().unwrap() {
        track["children"][0]["source_range"]["duration"]["value"] = json!(28);
    }
    fs::write(workdir.path("longer.otio"), longer.to_string()).unwrap();
    workdir.run(&["run", "add subtitles", "longer.otio"]).refused(2, &["name grey.srt too"]);

    // This session has been given the file.
    call(&workdir, "open_timeline", json!({"timeline_path": "cut.otio"}));
    call(&workdir, "nudge_clip", json!({"clip": 1, "end_by": 1.4}));
    call(&workdir, "export_video", json!({"output_path": "nudged.srt"}));
    assert!(workdir.read("nudged.srt").contains("salary"));
}

#[test]
fn overwriting_keeps_a_copy_of_subtitles_that_the_user_wrote_or_changed() {
    let original = "0:01 --> 0:02\nHello.\n";
    let workdir = desk_with(original);
    let render = |request: &str, files: &[&str]| {
        workdir.ok(&[&["run", request, "-o", "o/cut.mp4", "--overwrite"], files].concat())
    };
    fs::create_dir(workdir.path("o")).unwrap();
    fs::write(workdir.path("o/cut.srt"), "mine").unwrap();
    assert!(render("add subtitles", &["grey.mp4", "grey.srt"]).contains("cut.srt.bak"));
    render("add subtitles", &["grey.mp4", "grey.srt"]);
    assert_eq!(workdir.list("o"), ["cut.mp4", "cut.otio", "cut.srt", "cut.srt.bak"]);
    fs::write(workdir.path("o/cut.srt"), "mended").unwrap();
    render("keep the first 2 seconds", &["grey.mp4"]);
    assert!(!workdir.path("o/cut.srt").exists());
    assert_eq!(["o/cut.srt.bak", "o/cut.srt.bak.bak"].map(|name| workdir.read(name)), ["mine", "mended"]);
}
