//! Teams, sub-agents and composite tools through the built program. The model is scripted, so these test the product's
//! handling and not a model's skill.

use std::process::Stdio;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

/// A request as a script sees it.
struct Asked {
    name: String,
    /// How many replies the same speaker has given before.
    round: usize,
    text: String,
    latest: String,
}

fn team_model(mut script: impl FnMut(Asked) -> Value + Send + 'static) -> Server {
    Server::answering(move |body| {
        let messages = body["messages"].as_array().unwrap();
        let before_name = messages[0]["content"].as_str().unwrap().split_once(", a member of a team");
        Some(script(Asked {
            name: before_name.and_then(|(before, _)| before.rsplit(' ').next()).unwrap_or("lead").to_owned(),
            round: messages.iter().filter(|message| message["role"] == "assistant").count(),
            text: body["messages"].to_string(),
            latest: messages.last().unwrap()["content"].as_str().unwrap_or_default().to_owned(),
        }))
    })
}

fn together(replies: impl IntoIterator<Item = Value>) -> Value {
    let numbered = replies.into_iter().enumerate().map(|(index, reply)| {
        json!({"index": index, "id": format!("c{index}"), "function": reply["tool_calls"][0]["function"]})
    });
    json!({"tool_calls": numbered.collect::<Vec<_>>()})
}

fn spawn(name: &str, role: &str, from: Option<&str>) -> Value {
    calls("spawn_member", json!({"name": name, "role": role, "instructions": "Do your part.", "from": from}))
}

/// Two editors make cuts of 3 s and 1 s. The first is checked and adopted.
fn video_team(Asked { name, round, text, latest }: Asked) -> Value {
    match (name.as_str(), round) {
        ("lead", 0) => together([spawn("a", "scout", None), spawn("b", "scout", None)]),
        ("lead", _) if text.contains("Checked: ") => calls("hand_in", json!({"result": "Cut.", "adopt": ["editor"]})),
        ("lead", _) if text.matches("Edited.").count() == 2 && !text.contains("checker is at work") => {
            spawn("checker", "checker", Some("editor"))
        }
        ("lead", _) if text.matches("Scouted.").count() == 2 && !text.contains("editor is at work") => together([
            calls("task_create", json!({"subject": "Brief", "description": "Both clips, 3 s."})),
            spawn("editor", "editor", None),
            spawn("rival", "editor", None),
        ]),
        ("lead", _) => says("Waiting."),
        ("a" | "b", 0) => {
            calls("analyze_video", json!({"video_path": format!("{name}.mp4"), "analysis_type": "scene"}))
        }
        ("a" | "b", _) => says("Scouted."),
        ("editor", 0) => together([
            calls("task_update", json!({"id": 1, "status": "in_progress"})),
            calls("concat_videos", json!({"video_paths": ["a.mp4", "b.mp4"]})),
        ]),
        ("editor", 1) => together([
            calls("trim_video", json!({"start": 0, "end": 3})),
            calls("task_update", json!({"id": 1, "status": "completed"})),
        ]),
        ("rival", 0) => calls("trim_video", json!({"video_path": "b.mp4", "start": 0, "end": 1})),
        ("checker", 0) => calls("export_video", json!({})),
        ("checker", _) => says(format!("Checked: {latest}")),
        _ => says("Edited."),
    }
}

#[test]
fn the_video_team_renders_the_adopted_cut_and_the_next_turn_goes_on_from_it() {
    let (workdir, model) = (Workdir::new(), team_model(video_team));
    workdir.card("10", 2, "a.mp4");
    workdir.card("10", 2, "-vf negate b.mp4");
    let run = ["run", "cut these", "a.mp4", "b.mp4", "-o", "out/cut.mp4", "--session", "s", "--json"];
    let report = workdir.run(&[&run[..], &["--agent", "team", "--model", &model.model()]].concat()).json();
    assert!(report["output"].as_str().unwrap().starts_with("Cut.\nWrote "), "{report}");
    assert!(report["steps"].as_array().unwrap().iter().all(|step| step["error"].is_null()), "{report}");
    assert_eq!(workdir.list("out"), ["cut.mp4", "cut.otio"]);
    assert_eq!(report["artifacts"].as_array().unwrap().len(), 2);
    assert_eq!(workdir.ranges("out/cut.otio"), [(0.0, 2.0), (0.0, 1.0)]);
    assert!((workdir.seconds("out/cut.mp4") - 3.0).abs() < 0.05);
    assert!(model.prompts().pop().unwrap().contains("previews/1-checker/cut.mp4 (3.00 s)"));

    let shown = workdir.serve(&[]).owner.get("agent/sessions/s/timeline").with_status(200);
    assert_eq!(shown["duration"], 3.0, "the studio shows only the adopted branch: {shown}");

    let next = workdir.run(&["tool", "trim_video", r#"{"start": 0.5, "end": 9}"#, "--session", "s"]).json();
    assert_eq!(next["data"]["duration"], 2.5, "{next}");
    drop(model);
    assert!(workdir.ok(&["replay", "s"]).contains("identical ("));
}

#[test]
fn after_kill_9_a_team_resumes_with_no_task_and_no_external_call_done_twice() {
    let (workdir, bank) = (Workdir::new(), Server::reciting([]));
    let ((has_paid, paid), (has_killed, killed)) = (mpsc::channel(), mpsc::channel());
    let mut once = Some((has_paid, killed));
    let model = team_model(move |Asked { name, round, text, .. }| {
        let task =
            |status: &str| calls("task_update", json!({"id": name[1..].parse::<u32>().unwrap(), "status": status}));
        match (name.as_str(), round) {
            ("lead", 0) => together((1..=3).flat_map(|number| {
                [calls("task_create", json!({"subject": "Pay"})), spawn(&format!("m{number}"), "worker", None)]
            })),
            ("lead", _) if text.matches("Paid.").count() == 3 => calls("hand_in", json!({"result": "All paid."})),
            ("lead", _) => says("Waiting."),
            (_, 0) => together([task("in_progress"), calls("pay", json!({"who": name}))]),
            (_, 1) => {
                if let Some((has_paid, killed)) = once.take() {
                    has_paid.send(()).unwrap();
                    killed.recv().unwrap()
                }
                task("completed")
            }
            _ => says("Paid."),
        }
    });
    let pay = json!({"name": "pay", "description": "Pays.", "url": format!("{}/tool", bank.url), "parameters": {"type": "object", "properties": {"who": {"type": "string"}}}});
    let agent = json!({"agent": {"policy": {"provider": "team"}, "tools": [{"provider": "http", "params": pay}]}});
    std::fs::write(workdir.path("agent.yaml"), agent.to_string()).unwrap();
    let run = ["run", "pay all", "--config", "agent.yaml", "--model", &model.model(), "--session", "s", "--yes"];
    let mut child = workdir.command(&run).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    paid.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    has_killed.send(()).unwrap();
    assert!(workdir.ok(&["sessions", "list"]).contains("unfinished"));

    assert!(workdir.ok(&["resume", "s", "--yes"]).contains("All paid."));
    let mut payers: Vec<_> = bank.requests_to("/tool").into_iter().map(|(_, body)| body["who"].to_string()).collect();
    payers.sort();
    // One that the kill cut off may never have arrived, and is not sent again.
    assert!(payers.len() >= 2 && payers.windows(2).all(|pair| pair[0] != pair[1]), "{payers:?}");
    let day = workdir.list("home/logs").pop().unwrap();
    let log = workdir.read(&format!("home/logs/{day}/s.session.jsonl"));
    assert_eq!((log.matches(r#""effect_started""#).count(), log.matches(r#""content":"Updated task"#).count()), (3, 6));
    assert!(workdir.ok(&["replay", "s"]).contains("identical ("));
}

#[test]
fn the_composite_tool_and_the_sub_agent_in_the_manual_work_and_a_fault_names_its_line() {
    let manual = include_str!("../../../../docs/teams.md");
    let example = manual.split("```yaml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let workdir = Workdir::new();
    workdir.card("10", 3, "vlog.mp4");
    let model = Server::reciting([calls("analyze_video", json!({"video_path": "vlog.mp4"})), says("It lasts 3 s.")]);
    let with = |file: &str, args: &[&str]| {
        std::fs::write(workdir.path("agent.yaml"), file).unwrap();
        workdir.run(&[args, &["--config", "agent.yaml", "--model", &model.model()]].concat())
    };
    let teaser = with(example, &["tool", "teaser", r#"{"video_path": "vlog.mp4", "seconds": 1}"#]).json();
    assert_eq!(teaser["data"]["seconds"], 1.0, "{teaser}");
    assert!((workdir.seconds(teaser["data"]["video"].as_str().unwrap()) - 1.0).abs() < 0.05);
    let viewed = with(example, &["tool", "viewer", r#"{"task": "How long is vlog.mp4?"}"#]).json();
    assert_eq!(viewed["data"], "It lasts 3 s.");

    let line = example.lines().position(|line| line.contains("trim_video")).unwrap() + 1;
    with(&example.replace("trim_video", "trim_vidoe"), &["tools"])
        .refused(2, &[&format!("line {line},"), "steps.0.tool", "the nearest is trim_video"]);
}

/// A team in the folder `project`, whose commands may take far longer than any test.
#[cfg(target_os = "linux")]
fn coding_team(workdir: &Workdir, model: &Server) -> crate::workdir::Ran {
    let workspace = json!({"provider": "workspace", "params": {"root": "project", "shell": {"timeout": "5m"}}});
    let agent =
        json!({"policy": {"provider": "team"}, "tools": [workspace], "permissions": {"tools": {"shell": "allow"}}});
    std::fs::create_dir_all(workdir.path("project")).unwrap();
    std::fs::write(workdir.path("agent.yaml"), json!({"agent": agent}).to_string()).unwrap();
    workdir.run(&["run", "Go.", "--config", "agent.yaml", "--model", &model.model(), "--session", "s", "--json"])
}

#[test]
#[cfg(target_os = "linux")]
fn stopping_a_member_ends_its_command_that_only_reads() {
    let model = team_model(|Asked { name, round, text, latest }| match (name.as_str(), round) {
        ("lead", 0) => spawn("ann", "worker", None),
        ("lead", _) if latest.contains("ann has stopped") => calls("hand_in", json!({"result": "Stopped."})),
        ("lead", _) if text.contains("Starting.") => calls("stop_member", json!({"name": "ann"})),
        ("lead", _) => says("Waiting."),
        _ => together([
            calls("send_message", json!({"to": "lead", "text": "Starting."})),
            calls("shell", json!({"command": "sleep 60"})),
        ]),
    });
    let report = coding_team(&Workdir::new(), &model).json();
    let command = report["steps"].as_array().unwrap().iter().find(|step| step["tool"] == "shell").unwrap();
    assert_eq!((&report["output"], &command["observation"]), (&json!("Stopped."), &json!("it was stopped")));
}

#[test]
#[cfg(target_os = "linux")]
fn the_approval_of_an_adoption_lists_its_files_and_holds_only_for_that_list() {
    let model = team_model(|Asked { name, round, text, .. }| match (name.as_str(), round) {
        ("lead", 0) => spawn("ann", "worker", None),
        ("lead", _) if text.contains("Through.") => calls("hand_in", json!({"result": "Kept.", "adopt": ["ann"]})),
        ("lead", _) => says("Waiting."),
        (_, 0) => calls("shell", json!({"command": "rm old; touch a $'b\\nc'; ln -s a link", "write": true})),
        _ => says("Through."),
    });
    let workdir = Workdir::new();
    std::fs::create_dir(workdir.path("project")).unwrap();
    std::fs::write(workdir.path("project/old"), "").unwrap();
    let asked = coding_team(&workdir, &model).out;
    let asked = serde_json::from_str::<Value>(&asked).unwrap()["output"].as_str().unwrap().to_owned();
    let listed = "would:\nremove \"old\"\nwrite \"a\"\nwrite \"b\\nc\"\nlink \"link\" to \"a\"\n(yes or no)";
    assert!(asked.starts_with("Run workspace_copy") && asked.ends_with(listed), "{asked}");

    std::fs::write(workdir.path("project/a"), "").unwrap();
    let again = workdir.run(&["resume", "s", "yes"]);
    assert!(again.code == Some(3) && !again.out.contains("write \"a\""), "{again:?}");
    assert_eq!(workdir.list("project"), ["a", "old"]);
    assert_eq!(workdir.ok(&["resume", "s", "yes"]), "Kept.\n");
    assert_eq!(workdir.list("project"), ["a", "b\nc", "link"]);
    assert!(workdir.ok(&["replay", "s"]).contains("identical ("));
}
