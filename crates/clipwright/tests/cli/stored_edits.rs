//! Sessions and timelines in version 1 of their formats. An earlier release made them in a folder `/videos`, from
//! generated footage, and they are never written anew.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::workdir::Workdir;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/stored/version-1");
/// Each session, and how the names of its videos end.
const SESSIONS: [(&str, &[&str]); 5] =
    [("highlight", &[""]), ("by-hand", &[""]), ("shorts", &["-1", "-2"]), ("montage", &[""]), ("team", &[""])];

fn with_stored_home() -> Workdir {
    let workdir = Workdir::new();
    let folder = workdir.path("").canonicalize().unwrap();
    for entry in walkdir::WalkDir::new(STORED).min_depth(1) {
        let stored = entry.unwrap().into_path();
        let copy = folder.join(stored.strip_prefix(STORED).unwrap());
        if stored.is_dir() {
            fs::create_dir(copy).unwrap();
        } else if stored.extension().is_some_and(|extension| extension == "jsonl" || extension == "otio") {
            let moved = fs::read_to_string(stored).unwrap().replace("/videos", folder.to_str().unwrap());
            fs::write(copy, moved).unwrap();
        } else {
            fs::copy(stored, copy).unwrap();
        }
    }
    workdir
}

/// Each track's clips: the file, the first frame from its start, and the length.
fn clips(workdir: &Workdir, name: &str) -> Vec<Vec<(String, f64, f64)>> {
    let otio: Value = serde_json::from_str(&workdir.read(&format!("{name}.otio"))).unwrap();
    let clip = |item: &Value| {
        let (file, used) = (&item["media_reference"], &item["source_range"]);
        let start = used["start_time"]["value"].as_f64()? - file["available_range"]["start_time"]["value"].as_f64()?;
        Some((item["name"].as_str()?.to_owned(), start, used["duration"]["value"].as_f64()?))
    };
    let track = |track: &Value| track["children"].as_array().unwrap().iter().filter_map(clip).collect();
    otio["tracks"]["children"].as_array().unwrap().iter().map(track).collect()
}

#[track_caller]
fn assert_same_cut(workdir: &Workdir, stored: &str, rendered: &str) {
    let had = clips(workdir, stored);
    assert_eq!(clips(workdir, rendered), had, "{stored}");
    let frames: f64 = had[0].iter().map(|(_, _, frames)| frames).sum();
    assert_eq!(workdir.greys(&format!("{rendered}.mp4"), "scale=1:1").len() as f64, frames, "{stored}");
    let subtitles = |name: &str| fs::read_to_string(workdir.path(name).with_extension("srt")).ok();
    assert_eq!(subtitles(rendered), subtitles(stored), "{stored}");
    let had: Value = serde_json::from_str(&workdir.read(&format!("{stored}.otio"))).unwrap();
    let session = rendered.replace('/', "-");
    let call = |tool: &str, args: Value| workdir.run(&["tool", tool, &args.to_string(), "--session", &session]).json();
    call("open_timeline", json!({"timeline_path": format!("{rendered}.otio")}));
    assert_eq!(call("add_effects", json!({}))["data"]["effects"], had["metadata"]["clipwright"]["effects"], "{stored}");
}

#[test]
fn each_session_renders_the_cut_that_it_had_and_takes_a_follow_up() {
    let workdir = with_stored_home();
    for (session, endings) in SESSIONS {
        assert!(workdir.ok(&["sessions", "show", session]).contains("export_video"));
        let export = format!(r#"{{"output_path": "again/{session}.mp4"}}"#);
        workdir.ok(&["tool", "export_video", &export, "--session", session]);
        let muted = format!("muted/{session}.mp4");
        workdir.ok(&["run", "mute it", "--agent", "workflow", "--session", session, "-o", &muted]);
        for name in endings.iter().map(|ending| format!("{session}{ending}")) {
            assert_same_cut(&workdir, &format!("out/{name}"), &format!("again/{name}"));
            let followed: Value = serde_json::from_str(&workdir.read(&format!("muted/{name}.otio"))).unwrap();
            let settings = &followed["metadata"]["clipwright"]["timeline"]["sequences"][0]["settings"];
            assert_eq!(settings["audio"]["mute"], true, "{name}");
            assert_eq!(clips(&workdir, &format!("muted/{name}"))[0], clips(&workdir, &format!("out/{name}"))[0]);
        }
    }
}

#[test]
fn each_timeline_renders_the_cut_that_it_had() {
    let workdir = with_stored_home();
    let timelines = workdir.list("out").into_iter().filter(|name| Path::new(name).extension().unwrap() == "otio");
    let names: Vec<_> = timelines.map(|name| name.replace(".otio", "")).collect();
    assert_eq!(names.len(), 6);
    for name in names {
        workdir.ok(&["run", "render it", &format!("out/{name}.otio"), "-o", &format!("again/{name}.mp4")]);
        assert_same_cut(&workdir, &format!("out/{name}"), &format!("again/{name}"));
    }
}
