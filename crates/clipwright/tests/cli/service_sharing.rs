//! How users share the service's queue and disk.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::backend::Backend;
use crate::service::{Client, Served, TOKEN, eventually};
use crate::service_runs::at;
use crate::workdir::Workdir;

/// A service whose renders stall at their start while the file `hold` exists. Each then writes `held` in its working folder.
fn serve_with_hold(workdir: &Workdir, args: &[&str]) -> Served {
    let path = std::env::var("PATH").unwrap();
    let (hold, ffmpeg) = (workdir.path("hold"), which::which("ffmpeg").unwrap());
    let wait = format!("while [ -e '{}' ]; do touch held; sleep 0.1; done", hold.display());
    let script = format!("#!/bin/sh\ncase $PWD in *.tmp-render*) {wait};; esac\nexec '{}' \"$@\"\n", ffmpeg.display());
    std::fs::create_dir(workdir.path("bin")).unwrap();
    std::fs::write(workdir.path("bin/ffmpeg"), script).unwrap();
    std::fs::set_permissions(workdir.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = workdir.command(&[&["serve", "--folder", "."], args].concat());
    Served::start(
        command.env("CLIPWRIGHT_TOKEN", TOKEN).env("PATH", format!("{}:{path}", workdir.path("bin").display())),
    )
}

fn render_in_background() -> Value {
    json!({"input": "keep 1 to 2 seconds, warm colours", "files": ["card.mp4"], "background": true})
}

pub fn upload(client: &Client, name: &str, bytes: &[u8]) -> Value {
    client.send("POST", &format!("files?name={name}"), bytes).with_status(201)
}

#[test]
fn a_user_with_many_renders_leaves_others_a_place_and_holds_up_no_light_work() {
    let workdir = Workdir::with_card();
    let served = serve_with_hold(&workdir, &["--max-runs", "3"]);
    let [ann, bob] = ["ann", "bob"].map(|name| served.user(name, json!({}), &[]));
    std::fs::write(workdir.path("hold"), "").unwrap();
    let renders =
        [(); 2].map(|()| ann.post("agent/run", render_in_background()).with_status(202)["session_id"].clone());
    ann.post("agent/run", render_in_background()).refused(429, "your share");
    for session in &renders {
        ann.stream(&at(session, "/events"), Value::Null).find(|frame| frame.data["tool"] == "export_video").unwrap();
    }
    let call = |client: &Client, tool: &str, args: Value| {
        let report = client.post("agent/sessions/hand/calls", json!({"tool": tool, "args": args})).with_status(200);
        assert_eq!(report["status"], "completed", "{report}");
    };
    call(&bob, "concat_videos", json!({"video_paths": ["card.mp4"]}));
    let bobs = bob.post("agent/run", render_in_background()).with_status(202)["session_id"].clone();
    served.owner.post("agent/run", render_in_background()).refused(429, "3 runs");
    for client in [&ann, &bob] {
        call(client, "trim_video", json!({"video_path": "card.mp4", "end": 5}));
        call(client, "nudge_clip", json!({"clip": 1, "end_by": -0.5}));
    }
    assert_eq!(ann.post(&at(&renders[1], "/pause"), json!({})).with_status(200)["session_id"], renders[1]);

    std::fs::remove_file(workdir.path("hold")).unwrap();
    ann.awaited(&renders[0], "completed");
    ann.awaited(&renders[1], "paused");
    bob.awaited(&bobs, "completed");
}

#[test]
fn an_edit_by_hand_waits_for_a_render_only_if_it_must_listen() {
    let workdir = Workdir::with_card();
    // A file of this size is probed for its limits before it is hashed.
    std::fs::copy(workdir.path("card.mp4"), workdir.path("large.mp4")).unwrap();
    std::fs::File::options().write(true).open(workdir.path("large.mp4")).unwrap().set_len(257 << 20).unwrap();
    let served = serve_with_hold(&workdir, &[]);
    let client = &served.owner;
    std::fs::write(workdir.path("hold"), "").unwrap();
    for _ in 0..(std::thread::available_parallelism().unwrap().get() / 8).max(1) {
        let session = client.post("agent/run", render_in_background()).with_status(202)["session_id"].clone();
        let held = workdir.path(&format!("home/sessions/{}/files/.tmp-render/0/held", session.as_str().unwrap()));
        eventually(|| held.exists().then_some(()));
    }
    let waits = |session: &str, tool: &str, args: Value| {
        let call = json!({"tool": tool, "args": args, "background": true});
        client.post(&format!("agent/sessions/{session}/calls"), call).with_status(202);
        let mut frames = client.stream(&format!("agent/sessions/{session}/events"), Value::Null);
        frames.any(|frame| frame.data["stage"] == "Waiting for other work")
    };
    for session in ["large", "card"] {
        assert!(!waits(session, "trim_video", json!({"video_path": format!("{session}.mp4"), "end": 5})));
        assert!(!waits(session, "nudge_clip", json!({"clip": 1, "end_by": 0.5})));
        assert_eq!(client.get(&format!("agent/sessions/{session}/timeline")).json["duration"], 5.5);
    }
    assert!(waits("card", "strike_sentence", json!({"at": 1})));
    client.post("agent/sessions/card/cancel", json!({})).with_status(200);
    client.awaited(&json!("card"), "cancelled");
    std::fs::remove_file(workdir.path("hold")).unwrap();
}

#[test]
fn a_user_who_has_used_up_a_quota_can_deny_cancel_and_delete() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&["--config", "agent.yaml"]));
    for (name, limits, status) in
        [("ann", json!({"storage_bytes": 1}), 413), ("bob", json!({"tokens_per_day": 1}), 429)]
    {
        let client = served.user(name, json!({}), &["approve"]);
        for session in ["a", "b", "c", "d"] {
            client.post("agent/run", json!({"input": "pay 1", "session_id": session})).with_status(200);
        }
        served.user(name, limits, &[]);
        client.post("agent/sessions/a/approve", json!({"approved": true})).refused(status, "quota");
        client.post("agent/chat", json!({"input": "yes", "session_id": "a"})).refused(status, "quota");
        let spent = client.get("me").json["tokens_today"].as_u64().unwrap();
        for (route, denial) in [
            ("agent/sessions/a/approve", json!({"approved": false})),
            ("agent/sessions/b/resume", json!({"answer": "no, too dear"})),
            ("agent/chat", json!({"input": "No thanks", "session_id": "c"})),
        ] {
            assert_eq!(client.post(route, denial).with_status(200)["steps"][0]["error"], "denied", "{name} {route}");
        }
        if name == "bob" {
            assert_eq!(client.get("me").json["tokens_today"], spent);
        }
        assert_eq!(client.post("agent/sessions/d/cancel", json!({})).with_status(200)["status"], "cancelled");
        client.delete("agent/sessions/a?files=true").with_status(204);
    }
    assert!(backend.requests_to("/pay").is_empty());
}

#[test]
fn every_user_but_the_owner_has_a_storage_quota() {
    let workdir = Workdir::new();
    assert_eq!(
        workdir.serve(&[]).user("ann", json!({}), &[]).get("me").json["limits"]["storage_bytes"],
        50_000_000_000_u64
    );
    let served = workdir.serve(&["--storage-quota", "10KB"]);
    let (ann, bob) = (served.user("ann", json!({}), &[]), served.user("bob", json!({"storage_bytes": 20_000}), &[]));
    for client in [&bob, &served.owner] {
        upload(client, "large.bin", &[1; 15_000]);
    }
    let statuses = std::thread::scope(|scope| {
        let uploads = [(); 6].map(|()| scope.spawn(|| ann.send("POST", "files?name=a.bin", &[1; 6000]).status));
        uploads.map(|upload| upload.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|status| **status == 201).count(), 1, "{statuses:?}");
    let last = upload(&ann, "b.bin", &[1; 4000]);
    assert_eq!(ann.get("me").json["stored_bytes"], 10_000);
    ann.send("POST", "files?name=c.bin", b"x").refused(413, "quota of 10.0 kB");
    ann.post("agent/run", json!({"input": "join", "files": [last["id"]]})).refused(413, "remove sessions or files");
    ann.delete(last["url"].as_str().unwrap()).with_status(204);
    upload(&ann, "c.bin", b"x");
}

#[test]
fn a_render_that_outgrows_the_quota_is_paused_and_says_why() {
    let workdir = Workdir::with_card();
    let served = serve_with_hold(&workdir, &[]);
    let ann = served.user("ann", json!({"storage_bytes": 1_000_000}), &[]);
    std::fs::write(workdir.path("hold"), "").unwrap();
    let session = ann.post("agent/run", render_in_background()).with_status(202)["session_id"].clone();
    let scratch = workdir.path(&format!("home/users/ann/sessions/{}/files/.tmp-render", session.as_str().unwrap()));
    // It stands for what the held FFmpeg would write.
    eventually(|| std::fs::write(scratch.join("picture"), vec![0; 2_000_000]).ok());
    let output = ann.awaited(&session, "paused")["turns"][0]["report"]["output"].clone();
    assert!(output.as_str().unwrap().contains("storage quota of 1.0 MB"), "{output}");
    assert!(!scratch.exists());

    std::fs::remove_file(workdir.path("hold")).unwrap();
    assert_eq!(ann.post(&at(&session, "/resume"), json!({})).json["status"], "completed");
}

#[test]
fn a_session_takes_with_it_the_files_that_no_other_uses() {
    let workdir = Workdir::with_card();
    let served = workdir.serve(&[]);
    let (client, card) = (&served.owner, std::fs::read(workdir.path("card.mp4")).unwrap());
    let [common, own, _unused] = ["common.mp4", "own.mp4", "unused.mp4"].map(|name| upload(client, name, &card));
    let asked = json!({"input": "keep the first second", "files": [own["id"]], "session_id": "first"});
    let made = client.post("agent/run", asked).with_status(200)["artifacts"].as_array().unwrap().len();
    for session in ["first", "second"] {
        let call = json!({"tool": "trim_video", "args": {"video_path": common["path"], "end": 1}});
        client.post(&format!("agent/sessions/{session}/calls"), call).with_status(200);
    }
    let names = |route: &str, is_wanted: fn(&Value) -> bool| {
        let files = client.get(route).with_status(200).as_array().unwrap().clone();
        Vec::from_iter(files.into_iter().filter(is_wanted).map(|file| file["name"].as_str().unwrap().to_owned()))
    };
    assert_eq!(names("agent/sessions/first/files", |file| file["is_shared"] == true), ["common.mp4"]);
    let alone = names("agent/sessions/first/files", |file| file["is_shared"] == false);
    assert!(made > 0 && alone.len() == 1 + made && alone[0] == "own.mp4", "{alone:?}");

    client.delete("agent/sessions/first?files=true").with_status(204);
    assert_eq!(names("files", |_| true), ["unused.mp4", "common.mp4"]);
    client.delete("agent/sessions/second").with_status(204);
    assert_eq!(workdir.list("home/files").len(), 2);
}

#[test]
fn metrics_need_a_right_and_the_owners_token_16_characters() {
    let workdir = Workdir::new();
    let refusal = workdir.command(&["serve", "--listen", "0"]).env("CLIPWRIGHT_TOKEN", &TOKEN[..15]).output().unwrap();
    crate::workdir::Ran::from(refusal).refused(2, &["at least 16 characters"]);
    let served = workdir.serve(&[]);
    served.user("ann", json!({}), &["approve", "inspect"]).get("/metrics").refused(403, "metrics");
    for right in ["metrics", "admin"] {
        served.user("ann", json!({}), &[right]).get("/metrics").with_status(200);
    }
}
