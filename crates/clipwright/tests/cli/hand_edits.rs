//! Corrections by hand, as the studio makes them, and what later requests leave of them.

use serde_json::{Value, json};

use crate::service::Client;
use crate::tools::spans;
use crate::workdir::Workdir;

const SUBTITLES: &str = "1\n00:00:00,500 --> 00:00:01,500\nWelcome to the harbor.\n\n\
                         2\n00:00:04,200 --> 00:00:05,500\nThis one is dropped.\n\n\
                         3\n00:00:07,200 --> 00:00:08,400\nThis one is struck.\n\n\
                         4\n00:00:09,200 --> 00:00:10,800\nThe boats come home.\n";

struct Session<'a>(&'a Client);

impl Session<'_> {
    #[track_caller]
    fn ask(&self, input: &str, files: &[&str]) -> Value {
        let report = self.0.post("agent/run", json!({"input": input, "files": files, "session_id": "s"}));
        assert_eq!(report.json["status"], "completed", "{}", report.json);
        self.timeline()
    }

    fn attempt(&self, tool: &str, args: Value) -> Value {
        self.0.post("agent/sessions/s/calls", json!({"tool": tool, "args": args})).json
    }

    #[track_caller]
    fn call(&self, tool: &str, args: Value) -> Value {
        let report = self.attempt(tool, args);
        assert_eq!(report["status"], "completed", "{report}");
        self.timeline()
    }

    fn timeline(&self) -> Value {
        self.0.get("agent/sessions/s/timeline").with_status(200)
    }
}

/// Each with the tenth of a second at which it comes up.
fn cues(timeline: &Value) -> Vec<String> {
    let line = |cue: &Value| format!("{:.1} {}", cue["start"].as_f64().unwrap(), cue["lines"][0].as_str().unwrap());
    timeline["cues"].as_array().unwrap().iter().map(line).collect()
}

/// The arguments of the last call of this tool.
fn last_args<'a>(report: &'a Value, tool: &str) -> &'a Value {
    &report["steps"].as_array().unwrap().iter().rfind(|step| step["tool"] == tool).unwrap()["args"]
}

#[test]
fn after_edits_by_hand_a_cut_grows_around_them_and_keeps_its_music() {
    let workdir = Workdir::new();
    for (name, filter) in [("a", "null"), ("b", "negate"), ("c", "hflip")] {
        workdir.ffmpeg(&format!("-f lavfi -i testsrc2=160x90:10:d=10 -vf {filter},format=yuv420p {name}.mp4"));
    }
    let served = workdir.serve(&[]);
    let session = Session(&served.owner);
    let shown = |timeline: &Value| -> Vec<_> {
        let sources = timeline["clips"].as_array().unwrap().iter().map(|clip| clip["source"].as_u64().unwrap());
        sources.zip(spans(&timeline["clips"])).collect()
    };
    for (kind, tool) in [("highlight", "select_segments"), ("montage", "make_montage")] {
        let request = format!("make a 9 second {kind} with calm music, as a preview");
        let first = shown(&session.ask(&request, &["a.mp4", "b.mp4", "c.mp4"]));
        session.call("arrange_clips", json!({"changes": [{"change": "drop", "clip": -1}]}));
        let pinned = shown(&session.call("nudge_clip", json!({"clip": 1, "end_by": -0.3})))[0];
        // The mood must outlast a request in between, too.
        session.ask("fade out", &[]);

        let report = served.owner.post("agent/run", json!({"input": "make it 14 seconds", "session_id": "s"})).json;
        let longer = session.timeline();
        assert!((longer["duration"].as_f64().unwrap() - 14.0).abs() <= 0.5, "{report}");
        let (clips, (source, (start, end))) = (shown(&longer), first[first.len() - 1]);
        assert!(clips.contains(&pinned), "{pinned:?} {clips:?}");
        assert!(clips.iter().all(|(of, (from, to))| *of != source || *to <= start || end <= *from), "{clips:?}");
        assert_eq!(last_args(&report, tool)["duration"], 14.0);
        assert_eq!(last_args(&report, "recommend_bgm")["mood"], "calm");
        assert!(last_args(&report, "export_video")["preset"].is_null(), "a preview is not a setting");
    }
    session.call("remove_layers", json!({"music": true}));
    assert_eq!(session.ask("make it 5 seconds", &[])["has_music"], false);
}

#[test]
fn edits_by_hand_keep_subtitles_in_step_and_outlast_later_requests() {
    let workdir = Workdir::with_card();
    std::fs::write(workdir.path("card.srt"), SUBTITLES).unwrap();
    let served = workdir.serve(&[]);
    let session = Session(&served.owner);
    let first = session.ask("keep 0s to 2s, 4s to 6s and 7s to 12s, add subtitles", &["card.mp4", "card.srt"]);
    assert_eq!(spans(&first["clips"]), [(0.0, 2.0), (4.0, 6.0), (7.0, 12.0)]);
    assert_eq!((&first["is_out_of_date"], &first["redo_to"]), (&json!(false), &Value::Null));

    let dropped = session.call("arrange_clips", json!({"changes": [{"change": "drop", "clip": 2}]}));
    assert_eq!(dropped["is_out_of_date"], true);
    let mut undone = session.call("revert_timeline", json!({"revision": dropped["undo_to"]}));
    assert!(undone["redo_to"].is_number());
    undone["redo_to"] = Value::Null;
    assert_eq!(undone, first);

    session.call("arrange_clips", json!({"changes": [{"change": "drop", "clip": 2}]}));
    let nudged = session.call("nudge_clip", json!({"clip": 1, "start_by": -5, "end_by": 0.5}));
    assert_eq!(spans(&nudged["clips"]), [(0.0, 2.5), (7.0, 12.0)]);
    assert_eq!(cues(&nudged), ["0.5 Welcome to the harbor.", "2.7 This one is struck.", "4.7 The boats come home."]);
    session.call("mend_subtitle", json!({"at": 1, "text": "Welcome to our old harbour!"}));
    let struck = session.call("strike_sentence", json!({"at": 3}));
    let sentences: Vec<_> = struck["sentences"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
    assert_eq!(sentences, ["Welcome to our old harbour!", "The boats come home."]);
    let last_clip = struck["clips"].as_array().unwrap().last().unwrap();
    let due = last_clip["at"].as_f64().unwrap() + 9.2 - last_clip["start"].as_f64().unwrap();
    assert_eq!(cues(&struck)[1], format!("{due:.1} The boats come home."));

    for (tool, args, cause) in [
        ("nudge_clip", json!({"clip": 1, "start_by": -1}), "cannot move"),
        ("nudge_clip", json!({"clip": 1, "end_by": -9}), "nothing would be left"),
        ("mend_subtitle", json!({"at": 0.1, "text": "Hello"}), "no subtitle is up"),
        ("mend_subtitle", json!({"at": 1, "text": " "}), "needs a word"),
        ("strike_sentence", json!({"at": 99}), "nothing is being said"),
        ("revert_timeline", json!({"revision": 999}), "no timeline at revision"),
    ] {
        assert!(session.attempt(tool, args).to_string().contains(cause), "{cause}");
    }
    assert_eq!(session.call("export_video", json!({}))["is_out_of_date"], false);

    let scored = session.ask("add music", &[]);
    assert_eq!(
        (&scored["clips"], &scored["cues"], &scored["has_music"]),
        (&struck["clips"], &struck["cues"], &json!(true))
    );
    let shortened = session.ask("make it 4 seconds", &[]);
    let clips = spans(&shortened["clips"]);
    assert!(clips[0] == (0.0, 2.5) && clips[1..].iter().all(|(start, _)| *start > 8.4), "{clips:?}");
    assert!((shortened["duration"].as_f64().unwrap() - 4.0).abs() <= 0.5, "{clips:?}");
    assert_eq!(cues(&shortened)[0], "0.5 Welcome to our old harbour!");
    assert!(!shortened["clips"][1]["why"]["zh"].as_str().unwrap().is_ascii());

    let frame = served.owner.get("agent/sessions/s/frame?source=0&at=12");
    assert!(frame.bytes.starts_with(&[0xff, 0xd8]) && frame.bytes.len() < 20_000, "{frame:?}");
    for (query, cause) in [("1&at=0", "no source 1"), ("0&at=13", "no frame"), ("0&at=NaN", "no frame")] {
        served.owner.get(&format!("agent/sessions/s/frame?source={query}")).refused(400, cause);
    }
    std::fs::write(workdir.path("card.mp4"), "no longer a video").unwrap();
    assert_eq!(served.owner.get("agent/sessions/s/frame?source=0&at=1").status, 400);
}
