//! Questions, plans, and what can be done with a session afterwards.

use std::fs;

use crate::desk::Desk;

fn log_path(desk: &Desk) -> String {
    format!("home/logs/{}/s.session.jsonl", desk.list("home/logs")[0])
}

#[test]
fn an_unknown_clause_is_quoted_before_anything_is_rendered() {
    let desk = Desk::with_card();
    for (session, request, quoted, answer) in [
        ("en", "keep the first 4 seconds and make the sky purple", "“make the sky purple”", "skip"),
        ("zh", "保留前4秒，把天空变成紫色", "我不知道该怎么处理“把天空变成紫色”", "跳过"),
    ] {
        let output = format!("{session}/cut.mp4");
        let asked = desk.run(&["run", request, "card.mp4", "--session", session, "-o", &output]);
        assert!(asked.code == Some(3) && asked.out.contains(quoted), "{asked:?}");
        assert!(!desk.path(session).exists() && !desk.ok(&["sessions", "show", session]).contains("call "));
        assert_eq!(desk.run(&["resume", session, "with fireworks"]).code, Some(3));
        desk.ok(&["resume", session, answer]);
        assert_eq!(desk.seconds(&output), 4.0);
    }
    assert_eq!(desk.run(&["run", "hello", "card.mp4"]).code, Some(3));
    assert_eq!(desk.run(&["run", "keep the first 4 seconds of card.mp4", "card.mp4", "en/cut.mp4"]).code, Some(3));
}

#[test]
fn plan_shows_steps_with_their_goals_and_changes_nothing() {
    let desk = Desk::with_card();
    let request = "帮我把这段5分钟的vlog剪成一个30秒的精华版，加上字幕和轻快的背景音乐";
    let plan = desk.run(&["plan", request, "card.mp4", "--json"]).json();
    let steps = plan["steps"].as_array().unwrap();
    assert_eq!((&steps[2]["args"]["duration"], &steps[4]["args"]["mood"]), (&30.0.into(), &"upbeat".into()));
    let tools: Vec<_> = steps.iter().map(|step| step["tool"].as_str().unwrap()).collect();
    assert_eq!(
        tools.join(" "),
        "concat_videos analyze_video select_segments generate_subtitles recommend_bgm add_audio export_video"
    );
    assert!(steps.iter().all(|step| step["success"][0]["goal"].is_string()));
    assert!(desk.ok(&["plan", request, "card.mp4"]).contains("succeeds if: moments are chosen; no longer than 30 s"));
    assert_eq!(desk.list(""), ["card.mp4"]);
    assert!(desk.ok(&["run", request, "card.mp4", "--dry-run"]).contains("\n  export_video {}"));
    assert_eq!((desk.list("output").len(), desk.list("home/analyses").len()), (0, 0));
}

#[test]
fn a_crash_just_after_publishing_resumes_over_its_own_files() {
    let desk = Desk::with_card();
    desk.ok(&["run", "keep 3s to 5s", "card.mp4", "-o", "cut.mp4", "--session", "s"]);
    let log = desk.read(&log_path(&desk));
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    let exported = lines.iter().rposition(|line| line.contains(r#""type":"tool_result""#)).unwrap();
    let forget_the_export = || fs::write(desk.path(&log_path(&desk)), lines[..exported].concat()).unwrap();
    forget_the_export();
    desk.ok(&["resume", "s"]);

    forget_the_export();
    fs::write(desk.path("cut.otio"), "edited by hand").unwrap();
    desk.run(&["resume", "s"]).refused(2, &["cut.otio already exists"]);
    assert_eq!(desk.read("cut.otio"), "edited by hand");

    desk.card("25", 8, "card.mp4");
    desk.run(&["resume", "s"]).refused(2, &["card.mp4 has changed"]);
}

#[test]
fn sessions_are_listed_shown_replayed_and_removed() {
    let desk = Desk::with_card();
    desk.ok(&["run", "keep 3s to 5s", "card.mp4", "-o", "cut.mp4", "--session", "s"]);
    let listed = desk.run(&["sessions", "list", "--json"]).json();
    assert_eq!([&listed[0]["session_id"], &listed[0]["status"]], ["s", "completed"]);
    assert!(desk.ok(&["sessions", "show", "s"]).contains("call    trim_video"));
    assert!(desk.ok(&["replay", "home/logs"]).starts_with("s: identical"));

    fs::write(desk.path("altered.jsonl"), desk.read(&log_path(&desk)).replacen("keep 3s", "keep 4s", 1)).unwrap();
    let differs = desk.run(&["replay", "altered.jsonl"]);
    assert!(differs.code == Some(1) && differs.out.contains("differs at event 4"), "{differs:?}");

    desk.ok(&["sessions", "rm", "s"]);
    desk.run(&["resume", "s"]).refused(2, &["no session s"]);
    assert_eq!((desk.list("home/sessions").len(), desk.seconds("cut.mp4")), (0, 2.0));
}

#[test]
fn completions_name_the_commands() {
    assert!(Desk::new().ok(&["completions", "bash"]).contains("--overwrite"));
}

#[test]
fn a_turn_that_failed_leaves_the_timeline_as_it_was() {
    let desk = Desk::with_card();
    fs::write(desk.path("bad.mp3"), "not music").unwrap();
    desk.ok(&["run", "keep 2s to 8s", "card.mp4", "--session", "s"]);
    for request in ["add music", "remove the first second and add music"] {
        assert_eq!(desk.run(&["run", request, "--music", "bad.mp3", "--session", "s"]).code, Some(2));
    }
    desk.ok(&["run", "remove the first second", "--session", "s", "-o", "cut.mp4"]);
    assert_eq!(desk.ranges("cut.otio"), [(3.0, 8.0)]);
}

#[test]
fn a_name_inside_another_does_not_change_the_order() {
    let desk = Desk::new();
    ["1.mp4", "2.mp4", "11.mp4"].iter().for_each(|name| fs::write(desk.path(name), "").unwrap());
    let plan = desk.run(&["plan", "join 11.mp4, 2.mp4 and 1.mp4", "1.mp4", "2.mp4", "11.mp4", "--json"]).json();
    let order = plan["steps"][0]["args"]["video_paths"]
        .as_array()
        .unwrap()
        .iter()
        .map(|path| path.as_str().unwrap().rsplit('/').next().unwrap());
    assert_eq!(order.collect::<Vec<_>>(), ["11.mp4", "2.mp4", "1.mp4"]);
}
