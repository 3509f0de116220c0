//! Tightening, and editing by what is said.

use serde_json::{Value, json};

use crate::workdir::{Workdir, corpus};

const LINES: [&str; 3] = [
    "Good morning, today we are going to the beach.",
    "The water was very cold this year.",
    "We drove home before dinner.",
];

#[track_caller]
fn call(workdir: &Workdir, session: &str, tool: &str, args: Value) -> Value {
    let printed = workdir.ok(&["tool", tool, &args.to_string(), "--session", session]);
    serde_json::from_str::<Value>(&printed).unwrap()["data"].take()
}

/// Seconds from `start` to `end` that the spans in this list cover.
fn covered(list: &Value, start: f64, end: f64) -> f64 {
    let time = |item: &Value, edge: &str| item[edge].as_f64().unwrap();
    list.as_array().unwrap().iter().map(|it| (time(it, "end").min(end) - time(it, "start").max(start)).max(0.0)).sum()
}

/// `talk.mp4`, with a line every 5 s from 1 s on, over this other sound.
fn record(workdir: &Workdir, lines: &[&str], other: &str) {
    let (mut inputs, mut graph, count) = (String::new(), String::new(), lines.len());
    for (index, line) in lines.iter().enumerate() {
        workdir.say(&format!("{index}.wav"), line);
        inputs += &format!("-i {index}.wav ");
        graph += &format!("[{index}]adelay={}[s{index}];", 1000 + 5000 * index);
    }
    graph.extend((0..count).map(|index| format!("[s{index}]")));
    workdir.ffmpeg(&format!(
        "{inputs} -f lavfi -i {other} -f lavfi -i testsrc2=160x90:25 -filter_complex {graph}[{count}]amix={}:normalize=0 \
         -t {} -pix_fmt yuv420p talk.mp4",
        count + 1,
        1 + 5 * count
    ));
}

#[test]
fn dead_air_goes_in_a_noisy_room_with_no_model_and_comes_back() {
    let workdir = Workdir::new();
    record(&workdir, &LINES, "anoisesrc=c=pink:a=0.04:seed=1");
    let args = json!({"video_path": "talk.mp4", "silences": true}).to_string();
    let mut command = workdir.command(&["tool", "tighten", &args, "--session", "s"]);
    let ran: crate::workdir::Ran = command.env("CLIPWRIGHT_WHISPER_MODEL", "absent").output().unwrap().into();
    let tight = &ran.json()["data"];
    assert_eq!(tight["removed"].as_array().unwrap().len(), 4, "{ran:?}");
    for (index, start) in [1.0, 6.0, 11.0].into_iter().enumerate() {
        let levels = workdir.levels(&format!("{index}.wav"), "anull");
        let end = start + levels.iter().rposition(|level| *level > -45.0).unwrap() as f64 / 200.0;
        assert_eq!(covered(&tight["removed"], start - 0.05, end + 0.05), 0.0, "{tight}");
        assert!(covered(&tight["clips"], start - 1.0, start + 4.0) < end - start + 0.55, "{tight}");
    }
    call(&workdir, "s", "export_video", json!({"output_path": "tight.mp4"}));
    assert!((workdir.seconds("tight.mp4") - tight["duration"].as_f64().unwrap()).abs() < 0.01);

    let partly = call(&workdir, "s", "restore_removals", json!({"numbers": [2]}));
    assert_eq!(covered(&partly["clips"], 1.0, 7.0), 6.0);
    workdir.run(&["tool", "restore_removals", r#"{"numbers": [2]}"#, "--session", "s"]).refused(2, &["no removal 2"]);
    assert_eq!(call(&workdir, "s", "restore_removals", json!({}))["duration"], 16.0);
}

#[test]
fn sound_on_any_track_is_no_dead_air_and_silent_footage_stays_whole() {
    let workdir = Workdir::new();
    record(&workdir, &LINES[..2], "anullsrc=cl=mono");
    workdir.ffmpeg(
        "-i talk.mp4 -f lavfi -i aevalsrc=0.02*(sin(1645*t)+sin(2463*t))*between(t\\,3\\,6.5):d=11 -map 0 -map 1 -c:v copy two.mp4",
    );
    let removed = &call(&workdir, "a", "tighten", json!({"video_path": "two.mp4", "silences": true}))["removed"];
    assert!(covered(removed, 1.0, 7.0) == 0.0 && covered(removed, 7.0, 11.0) > 1.5, "{removed}");

    workdir.ffmpeg("-i talk.mp4 -c:v copy -an no_sound.mp4 -c:v copy -af volume=0 silent.mp4");
    for why in ["no_sound", "silent"] {
        let data = call(&workdir, why, "tighten", json!({"video_path": format!("{why}.mp4")}));
        assert_eq!((&data["duration"], &data["left_whole"][0]["why"]), (&json!(11.0), &json!(why)));
    }
}

#[test]
fn the_earlier_take_goes_and_shorts_are_whole_sentences() {
    let workdir = Workdir::new();
    // The second line is broken off, and the last is repeated for effect.
    record(&workdir, &[LINES[0], "The water was very", LINES[1], LINES[2], LINES[2]], "anullsrc=cl=mono");
    let removed = &call(&workdir, "s", "tighten", json!({"video_path": "talk.mp4", "retakes": true}))["removed"];
    assert_eq!((removed.as_array().unwrap().len(), &removed[0]["kind"]), (1, &json!("retake")), "{removed}");
    assert!(covered(removed, 6.0, 7.0) == 1.0 && covered(removed, 11.0, 26.0) == 0.0, "{removed}");

    record(&workdir, &[LINES[0], LINES[1], LINES[2], "Next week we will visit the mountains."], "anullsrc=cl=mono");
    let data = call(
        &workdir,
        "t",
        "select_shorts",
        json!({"video_path": "talk.mp4", "count": 3, "shortest": 7, "longest": 10}),
    );
    assert_eq!((data["shorts"].as_array().unwrap().len(), &data["missing"]), (2, &json!(1)), "{data}");
    assert!(data["shorts"][0]["said"].as_str().unwrap().starts_with("Good morning"), "{data}");
    workdir.ok(&["run", "make them 5 seconds", "--session", "t", "-o", "short.mp4"]);
    assert!(["short-1.mp4", "short-2.mp4"].iter().all(|name| workdir.seconds(name) <= 5.0));
}

#[test]
fn speech_is_cut_by_quote_and_by_transcript() {
    let workdir = Workdir::new();
    record(&workdir, &LINES, "anullsrc=cl=mono");
    let quoted = call(
        &workdir,
        "s",
        "edit_by_words",
        json!({"video_path": "talk.mp4", "keep": ["the WATER was very cold, this year"]}),
    );
    assert!(covered(&quoted["clips"], 6.0, 8.0) == 2.0 && quoted["duration"].as_f64().unwrap() < 3.0, "{quoted}");
    let unsaid =
        workdir.run(&["tool", "edit_by_words", r#"{"remove": ["the water is lovely and warm"]}"#, "--session", "s"]);
    unsaid.refused(2, &["nobody says", "The water was very cold this year"]);
    call(&workdir, "s", "restore_removals", json!({}));

    let exported = call(&workdir, "s", "export_transcript", json!({}));
    let text = workdir.read(exported["files"][0].as_str().unwrap());
    assert_eq!(exported["lines"], text.lines().filter(|line| line.starts_with('[')).count());
    let lines = text.lines().filter(|line| !line.contains("water")).chain(["The end."]);
    let edited: String = lines.map(|line| format!("{line}\r\n")).collect();
    std::fs::write(workdir.path("edited.txt"), edited.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    let applied =
        call(&workdir, "later", "apply_transcript", json!({"video_path": "talk.mp4", "transcript_path": "edited.txt"}));
    assert!(covered(&applied["clips"], 6.0, 8.0) == 0.0 && covered(&applied["removed"], 0.0, 16.0) < 3.0, "{applied}");
    assert_eq!(applied["ignored"], json!([{"line": edited.lines().count(), "text": "The end.", "why": "added"}]));

    workdir.card("25", 2, "card.mp4");
    let other =
        workdir.run(&["tool", "apply_transcript", r#"{"video_path": "card.mp4", "transcript_path": "edited.txt"}"#]);
    other.refused(2, &["other footage (talk.mp4)"]);
}

/// Tightens a recording whose word times are published. Returns the data, and each word with the seconds it lost and had.
fn tightened(stem: &str, extension: &str, saved_as: &str) -> (Value, Vec<(String, f64, f64)>) {
    let workdir = Workdir::new();
    workdir.ffmpeg(&format!("-i {} {saved_as}", corpus(&format!("{stem}.{extension}"))));
    let data = call(&workdir, "s", "tighten", json!({"video_path": saved_as.rsplit(' ').next()}));
    let timings: Value =
        serde_json::from_slice(&std::fs::read(corpus(&format!("{stem}.words.json"))).unwrap()).unwrap();
    let lost = |word: &Value| {
        let [start, end] = ["start", "end"].map(|edge| word[edge].as_f64().unwrap());
        (word["word"].as_str().unwrap().to_owned(), covered(&data["removed"], start, end), end - start)
    };
    let words = timings["words"].as_array().unwrap().iter().map(lost).collect();
    (data, words)
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn both_ums_go_and_no_word_is_lost() {
    // In a video a cut is rounded to a frame.
    for (saved_as, rounding) in [("talk.wav", 0.0), ("-f lavfi -i testsrc2=64x36:30 -shortest talk.mp4", 0.5 / 30.0)] {
        let (data, words) = tightened("speech/en-spontaneous-fillers-1", "wav", saved_as);
        assert_eq!(words.iter().filter(|(word, ..)| word == "um").count(), 2);
        for (word, lost, length) in words {
            let is_right =
                if word == "um" { lost > 0.9 * length } else { lost < 0.06_f64.min(length / 4.0) + rounding };
            assert!(is_right, "{saved_as}: {lost} s of {word}: {data}");
        }
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn sentences_that_are_alike_on_purpose_stay() {
    let (data, _) = tightened("footage/talking-head-en-grid-20-sentences", "mp4", "-c copy talk.mp4");
    let removed = data["removed"].as_array().unwrap();
    assert!(removed.len() > 10 && removed.iter().all(|removal| removal["kind"] == "silence"), "{data}");
}
