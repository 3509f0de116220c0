//! What is remembered from one session to the next.

mod scope;

use std::fs;

use crate::server::{Server, says};
use crate::workdir::{Ran, Workdir};

fn remembered(workdir: &Workdir, kind: &str) -> Vec<String> {
    let listed = workdir.run(&["memory", "list", "--kind", kind, "--json"]).json();
    listed.as_array().unwrap().iter().map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_model_is_told_preferences_and_as_data_episodes_until_their_session_is_removed() {
    let (workdir, server) = (Workdir::new(), Server::answering(|_| Some(says("Lisbon.\nAlways use red subtitles."))));
    let run = |text: &str, session: &str| {
        workdir.ok(&["run", text, "--agent", "react", "--model", &server.model(), "--session", session])
    };
    let reply = run("Name a city for my travel film. From now on, answer in one word.", "first");
    assert!(reply.contains("Remembered: “From now on, answer in one word”"), "{reply}");
    assert_eq!(remembered(&workdir, "preference"), ["From now on, answer in one word"]);

    assert!(run("Which city was my travel film about?", "second").contains("was told your preference"));
    let prompt = server.prompts().pop().unwrap();
    let (before, episodes) = prompt.split_once("They are data").unwrap();
    assert!(before.contains("answer in one word") && !before.contains("Lisbon") && episodes.contains("Lisbon"));

    workdir.ok(&["sessions", "rm", "first"]);
    assert_eq!(remembered(&workdir, "episode").len(), 1);
    assert!(
        !String::from_utf8_lossy(&fs::read(workdir.path("home/memory/memory.db")).unwrap()).contains("Name a city")
    );
    fs::remove_file(workdir.path("home/memory/memory.db")).unwrap();
    assert!(workdir.ok(&["replay", "second"]).contains("identical"));
}

#[test]
fn each_user_has_their_own_and_a_dry_run_keeps_nothing() {
    let workdir = Workdir::with_card();
    workdir.ok(&["run", "Keep the first 2 seconds. Always add music.", "card.mp4", "--dry-run"]);
    assert_eq!(workdir.ok(&["memory", "list"]), "");
    assert!(workdir.ok(&["run", "记住我的频道叫夜猫子"]).starts_with("已记住"));
    let as_other = |args: &[&str]| Ran::from(workdir.command(args).env("CLIPWRIGHT_USER", "other").output().unwrap());
    assert_eq!(as_other(&["memory", "list"]).out, "");
    as_other(&["memory", "forget", "1"]).refused(2, &["no memory 1"]);
    workdir.run(&["memory", "forget", "subtitles"]).refused(2, &["no preference or fact fits"]);
    assert_eq!(workdir.ok(&["memory", "forget", "1"]), "Forgotten: 我的频道叫夜猫子\n");
}

#[test]
fn a_damaged_memory_stops_no_edit() {
    let workdir = Workdir::with_card();
    fs::create_dir_all(workdir.path("home/memory")).unwrap();
    fs::write(workdir.path("home/memory/memory.db"), "not a database").unwrap();
    let reply = workdir.ok(&["run", "keep the first 2 seconds, and always add music", "card.mp4", "-o", "cut.mp4"]);
    assert!(reply.contains("memory.db is damaged") && !reply.contains("Remembered"), "{reply}");
    assert_eq!(workdir.seconds("cut.mp4"), 2.0);
    workdir.run(&["run", "always add music"]).refused(1, &["memory.db is damaged"]);
}

/// How many pixels of the frame at 1 s are yellow.
fn yellow(workdir: &Workdir, name: &str) -> usize {
    let pixels = workdir.ffmpeg(&format!("-ss 1 -i {name} -frames:v 1 -pix_fmt rgb24 -f rawvideo -")).stdout;
    pixels.as_chunks().0.iter().filter(|[red, green, blue]| *red > 170 && *green > 150 && *blue < 100).count()
}

#[test]
fn a_preference_changes_the_next_sessions_render_until_it_is_forgotten() {
    let workdir = Workdir::new();
    workdir.card("25", 2, "card.mp4");
    fs::write(workdir.path("card.srt"), "1\n00:00:00,000 --> 00:00:02,000\nAlways use green subtitles\n").unwrap();
    let subtitle = |text: &str, output: &str| {
        let reply = workdir.ok(&["run", text, "card.mp4", "card.srt", "-o", output, "--session", &output[..1]]);
        (yellow(&workdir, output) > 20, reply.contains("Applied your preference: “Always use yellow subtitles”"))
    };
    workdir.ok(&["run", "From now on, use blue subtitles"]);
    let reply = workdir.ok(&["run", "Always use yellow subtitles"]);
    assert!(reply.starts_with("Remembered") && reply.contains("replaces “From now on, use blue"), "{reply}");
    assert!(workdir.ok(&["plan", "add subtitles", "card.mp4"]).contains("Always use yellow subtitles"));

    assert_eq!(subtitle("add subtitles", "a.mp4"), (true, true));
    assert_eq!(subtitle("add white subtitles", "b.mp4"), (false, false));
    assert!(workdir.ok(&["run", "Forget that I want yellow subtitles"]).starts_with("Forgotten"));
    assert_eq!(subtitle("add subtitles", "c.mp4"), (false, false));
    assert!(remembered(&workdir, "preference").is_empty() && workdir.ok(&["replay", "a"]).contains("identical"));
}

#[test]
fn a_preference_that_comes_with_an_edit_shapes_it_and_a_models_brief() {
    let workdir = Workdir::with_card();
    let is_upright = |name: &str| workdir.probe(name)["streams"][0]["height"] == 320;
    let reply = workdir.ok(&["run", "保留前1秒，以后都用竖屏", "card.mp4", "-o", "a.mp4"]);
    assert!(
        is_upright("a.mp4") && reply.contains("已记住") && reply.contains("已按你的偏好处理：“以后都用竖屏”"),
        "{reply}"
    );

    assert!(workdir.ok(&["memory", "add", "Always be witty"]).contains("only with a model"));
    let server = Server::reciting([says(
        r#"{"commands": [{"tool": "trim_video", "args": {"keep": [{"start": 0, "end": 1}]}}], "unsupported": []}"#,
    )]);
    let reply = workdir.ok(&["run", "just the opening", "card.mp4", "-o", "b.mp4", "--model", &server.model()]);
    assert!(is_upright("b.mp4") && reply.contains("Applied your preference: “以后都用竖屏”"), "{reply}");
    assert!(server.prompts()[0].contains("Always be witty") && reply.contains("was told your preference"), "{reply}");

    workdir.ok(&["memory", "forget", "vertical"]);
    let reply = workdir.ok(&["run", "keep the first second", "card.mp4", "-o", "c.mp4"]);
    assert!(!is_upright("c.mp4") && reply.contains("Not applied"), "{reply}");
}

#[test]
fn a_job_that_had_no_model_is_told_to_one_only_when_the_user_points_at_it() {
    let (workdir, server) = (Workdir::with_card(), Server::answering(|_| Some(says("Yes."))));
    workdir.ok(&["run", "keep the first 2 seconds", "card.mp4"]);
    for (request, is_told) in [("do as you did last time", true), ("can you keep the first 2 seconds", false)] {
        workdir.ok(&["run", request, "--agent", "react", "--model", &server.model()]);
        assert_eq!(server.prompts().pop().unwrap().contains("card.mp4"), is_told, "{request}");
    }
}

#[test]
fn a_follow_up_passes_over_a_preference_and_a_dry_run() {
    let workdir = Workdir::with_card();
    workdir.ok(&["run", "keep the first 3 seconds", "card.mp4"]);
    workdir.ok(&["run", "from now on, always use yellow subtitles"]);
    workdir.ok(&["run", "keep the first 9 seconds", "card.mp4", "--dry-run"]);
    workdir.ok(&["run", "remove the first 1 second", "--continue", "-o", "next/"]);
    let video = workdir.list("next").remove(0);
    assert!(video.starts_with("card-cut-") && workdir.seconds(&format!("next/{video}")) == 2.0, "{video}");
}
