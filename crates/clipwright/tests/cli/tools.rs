//! Tools, called one at a time.

use serde_json::{Value, json};

use crate::workdir::Workdir;

#[track_caller]
pub fn call(workdir: &Workdir, tool: &str, args: Value) -> Value {
    let printed: Value =
        serde_json::from_str(&workdir.ok(&["tool", tool, &args.to_string(), "--session", "s"])).unwrap();
    assert_eq!(printed.as_object().unwrap().keys().collect::<Vec<_>>(), ["content", "data", "error"]);
    printed["data"].clone()
}

pub fn spans(list: &Value) -> Vec<(f64, f64)> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| (item["start"].as_f64().unwrap(), item["end"].as_f64().unwrap()))
        .collect()
}

#[test]
fn calls_in_one_session_build_one_timeline() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-filter_complex testsrc2=320x180:25:d=4[a];mandelbrot=320x180:25,trim=end=6[b];[a][b]concat,format=yuv420p shots.mp4");
    let scenes = call(&workdir, "analyze_video", json!({"video_path": "shots.mp4", "analysis_type": "scene"}));
    assert_eq!(spans(&scenes["scenes"]), [(0.0, 4.0), (4.0, 10.0)]);
    let analysis = call(&workdir, "analyze_video", json!({"video_path": "shots.mp4", "analysis_type": "highlight"}));
    assert!(spans(&analysis["highlights"]).len() >= 2);

    call(&workdir, "trim_video", json!({"video_path": "shots.mp4", "start": 1, "end": -2}));
    assert_eq!(spans(&call(&workdir, "split_scenes", json!({}))["scenes"]), [(1.0, 4.0), (4.0, 8.0)]);
    let chosen = spans(&call(&workdir, "select_segments", json!({"duration": 4}))["clips"]);
    assert!(chosen.iter().all(|(start, end)| *start >= 1.0 && *end <= 8.0), "{chosen:?}");
    let music = call(&workdir, "recommend_bgm", json!({"mood": "epic"}));
    std::fs::copy(music["tracks"][0]["path"].as_str().unwrap(), workdir.path("epic.wav")).unwrap();
    call(&workdir, "add_audio", json!({"audio_path": "epic.wav"}));
    let exported = call(&workdir, "export_video", json!({"output_path": "cut.mp4"}));
    let checks: Vec<_> =
        exported["checks"].as_array().unwrap().iter().map(|check| check["name"].as_str().unwrap()).collect();
    assert_eq!(checks, ["format", "length", "glyphs", "picture", "sync", "loudness"]);
    assert_eq!(workdir.seconds("cut.mp4"), 4.0);
    assert!(workdir.ok(&["replay", "s"]).contains("identical (8 turn(s)"));

    workdir.card("25", 8, "shots.mp4");
    workdir.run(&["tool", "export_video", "--session", "s"]).refused(2, &["shots.mp4 has changed"]);
}

#[test]
fn a_bad_call_ends_in_the_same_envelope() {
    let workdir = Workdir::with_card();
    for (tool, args, cause) in [
        ("trim_vidoe", "{}", "the nearest is trim_video"),
        ("trim_video", "{start: 3}", "not JSON"),
        ("trim_video", r#"{"video_path": "card.mp4", "start": "three"}"#, "start: \"three\" is not of type"),
        ("trim_video", r#"{"start": 3}"#, "no timeline yet"),
        ("analyze_video", r#"{"video_path": "card.mp4", "analysis_type": "smell"}"#, "highlight"),
        ("analyze_video", r#"{"video_path": "absent.mp4"}"#, "does not exist"),
        ("export_video", r#"{"video_path": "card.mp4", "output_path": "card.mp4", "overwrite": true}"#, "is a source"),
    ] {
        let ran = workdir.run(&["tool", tool, args]);
        ran.refused(2, &[cause]);
        assert_eq!((&ran.json()["error"]["kind"], &ran.json()["data"]), (&"bad_input".into(), &Value::Null));
    }
}

#[test]
fn the_manual_lists_every_tool_with_its_arguments() {
    let manual = include_str!("../../../../docs/tools.md");
    let specs = Workdir::new().run(&["tools", "--json"]).json();
    assert_eq!(specs.as_array().unwrap().len(), 45);
    for spec in specs.as_array().unwrap() {
        let row =
            manual.lines().find(|line| line.starts_with(&format!("| `{}`", spec["name"].as_str().unwrap()))).unwrap();
        for argument in spec["parameters"]["properties"].as_object().unwrap().keys() {
            assert!(row.contains(&format!("`{argument}`")), "{row} lacks {argument}");
        }
    }
}
