//! Questions, plans, and what can be done with a session afterwards.

use std::fs;

use crate::workdir::Workdir;

fn log_path(workdir: &Workdir) -> String {
    format!("home/logs/{}/s.session.jsonl", workdir.list("home/logs")[0])
}

#[test]
fn an_unknown_clause_is_quoted_before_anything_is_rendered() {
    let workdir = Workdir::with_card();
    for (session, request, quoted, answer) in [
        ("en", "keep the first 4 seconds and make the sky purple", "“make the sky purple”", "skip"),
        ("zh", "保留前4秒，把天空变成紫色", "“把天空变成紫色”", "跳过"),
    ] {
        let output = format!("{session}/cut.mp4");
        let asked = workdir.run(&["run", request, "card.mp4", "--session", session, "-o", &output]);
        assert!(asked.code == Some(3) && asked.out.contains(quoted), "{asked:?}");
        assert!(
            !workdir.path(session).exists() && !workdir.ok(&["sessions", "show", session]).contains("concat_videos")
        );
        assert_eq!(workdir.run(&["resume", session, "with fireworks"]).code, Some(3));
        workdir.ok(&["resume", session, answer]);
        assert_eq!(workdir.seconds(&output), 4.0);
    }
    assert_eq!(workdir.run(&["run", "hello", "card.mp4"]).code, Some(3));
    assert_eq!(workdir.run(&["run", "keep the first 4 seconds of card.mp4", "card.mp4", "en/cut.mp4"]).code, Some(3));
}

#[test]
fn plan_shows_steps_with_their_goals_and_changes_nothing() {
    let workdir = Workdir::with_card();
    let request = "帮我把这段5分钟的vlog剪成一个30秒的精华版，加上字幕和轻快的背景音乐";
    let plan = workdir.run(&["plan", request, "card.mp4", "--json"]).json();
    let steps = plan["steps"].as_array().unwrap();
    assert_eq!((&steps[2]["args"]["duration"], &steps[4]["args"]["mood"]), (&30.0.into(), &"upbeat".into()));
    let tools: Vec<_> = steps.iter().map(|step| step["tool"].as_str().unwrap()).collect();
    assert_eq!(
        tools.join(" "),
        "concat_videos analyze_video select_segments generate_subtitles recommend_bgm add_audio export_video"
    );
    assert!(steps.iter().all(|step| step["success"][0]["goal"].is_string()));
    assert!(workdir.ok(&["plan", request, "card.mp4"]).contains("succeeds if: no longer than 30 s"));
    assert_eq!(workdir.list(""), ["card.mp4"]);
    assert!(workdir.ok(&["run", request, "card.mp4", "--dry-run"]).contains("\n  export_video {}"));
    assert_eq!((workdir.list("output").len(), workdir.list("home/analyses").len()), (0, 0));
}

#[test]
fn a_crash_just_after_publishing_resumes_over_its_own_files() {
    let workdir = Workdir::with_card();
    workdir.ok(&["run", "keep 3s to 5s", "card.mp4", "-o", "cut.mp4", "--session", "s"]);
    let log = workdir.read(&log_path(&workdir));
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    let exported = lines.iter().rposition(|line| line.contains(r#""type":"tool_result""#)).unwrap();
    let forget_the_export = || fs::write(workdir.path(&log_path(&workdir)), lines[..exported].concat()).unwrap();
    forget_the_export();
    workdir.ok(&["resume", "s"]);

    forget_the_export();
    fs::write(workdir.path("cut.otio"), "edited by hand").unwrap();
    workdir.run(&["resume", "s"]).refused(2, &["cut.otio already exists"]);
    assert_eq!(workdir.read("cut.otio"), "edited by hand");

    workdir.card("25", 8, "card.mp4");
    workdir.run(&["resume", "s"]).refused(2, &["card.mp4 has changed"]);
}

#[test]
fn sessions_are_listed_shown_replayed_and_removed() {
    let workdir = Workdir::with_card();
    workdir.ok(&["run", "keep 3s to 5s", "card.mp4", "-o", "cut.mp4", "--session", "s"]);
    let listed = workdir.run(&["sessions", "list", "--json"]).json();
    assert_eq!([&listed[0]["session_id"], &listed[0]["status"]], ["s", "completed"]);
    assert!(workdir.ok(&["sessions", "show", "s"]).contains("call    trim_video"));
    assert!(workdir.ok(&["replay", "home/logs"]).starts_with("s: identical"));

    fs::write(workdir.path("altered.jsonl"), workdir.read(&log_path(&workdir)).replacen("keep 3s", "keep 4s", 1))
        .unwrap();
    let differs = workdir.run(&["replay", "altered.jsonl"]);
    assert!(differs.code == Some(1) && differs.out.contains("differs at event 4"), "{differs:?}");

    workdir.ok(&["sessions", "rm", "s"]);
    workdir.run(&["resume", "s"]).refused(2, &["no session s"]);
    assert_eq!((workdir.list("home/sessions").len(), workdir.seconds("cut.mp4")), (0, 2.0));
}

#[test]
fn completions_name_the_commands() {
    assert!(Workdir::new().ok(&["completions", "bash"]).contains("--overwrite"));
}

#[test]
fn a_turn_that_failed_leaves_the_timeline_as_it_was() {
    let workdir = Workdir::with_card();
    fs::write(workdir.path("bad.mp3"), "not music").unwrap();
    workdir.ok(&["run", "keep 2s to 8s", "card.mp4", "--session", "s"]);
    for request in ["add music", "remove the first second and add music"] {
        assert_eq!(workdir.run(&["run", request, "--music", "bad.mp3", "--session", "s"]).code, Some(2));
    }
    workdir.ok(&["run", "remove the first second", "--session", "s", "-o", "cut.mp4"]);
    assert_eq!(workdir.ranges("cut.otio"), [(3.0, 8.0)]);
}

#[test]
fn a_name_inside_another_does_not_change_the_order() {
    let workdir = Workdir::new();
    ["1.mp4", "2.mp4", "11.mp4"].iter().for_each(|name| fs::write(workdir.path(name), "").unwrap());
    let plan = workdir.run(&["plan", "join 11.mp4, 2.mp4 and 1.mp4", "1.mp4", "2.mp4", "11.mp4", "--json"]).json();
    let order = plan["steps"][0]["args"]["video_paths"]
        .as_array()
        .unwrap()
        .iter()
        .map(|path| path.as_str().unwrap().rsplit('/').next().unwrap());
    assert_eq!(order.collect::<Vec<_>>(), ["11.mp4", "2.mp4", "1.mp4"]);
}
