//! Finding out why a run went wrong, and trying it again.

mod sharing;

use std::fs;

use serde_json::{Value, json};

use crate::server::{Server, calls, says};
use crate::workdir::{Ran, Workdir};

/// Opens an order, reads twelve pages, and gives the order's number if the request still holds it.
fn clerk() -> Server {
    Server::answering(|body| {
        let messages = body["messages"].as_array().unwrap();
        let latest = messages.last().unwrap();
        let read = latest["content"].as_str().unwrap().split("\"page\":").nth(1);
        Some(match read.map(|rest| rest.split(',').next().unwrap().parse::<u32>().unwrap()) {
            None if latest["role"] == "user" => calls("open_order", json!({})),
            Some(12) if body.to_string().contains("48213") => says("Your order is 48213."),
            Some(12) => says("Your order is 12."),
            page => calls("read", json!({"page": page.unwrap_or(0) + 1, "text": "terms ".repeat(100)})),
        })
    })
}

fn write_agent(workdir: &Workdir, name: &str, server: &Server, params: &str) {
    let url = &server.url;
    let file = format!(
        "agent:
  policy: {{provider: react_loop}}
  model: {{provider: openai, params: {{model: mock, base_url: '{url}/v1', {params}}}}}
  memory: {{provider: sliding_window}}
  permissions: {{external: allow}}
  tools:
    - {{provider: command, params: {{name: open_order, command: [echo, 'number 48213']}}}}
    - {{provider: http, params: {{name: read, url: '{url}/tool', effect: reads}}}}
"
    );
    fs::write(workdir.path(name), file).unwrap();
}

/// With the session `s`, whose window was too small.
fn after_a_wrong_answer() -> (Workdir, Server) {
    let (workdir, server) = (Workdir::new(), clerk());
    write_agent(&workdir, "small.yaml", &server, "window: 4000");
    write_agent(&workdir, "large.yaml", &server, "window: 32000");
    let request = "Open an order, read the terms, and tell me its number.";
    assert_eq!(workdir.ok(&["run", request, "--config", "small.yaml", "--session", "s"]), "Your order is 12.\n");
    (workdir, server)
}

fn json_of(workdir: &Workdir, command: &str) -> Value {
    workdir.run(&command.split(' ').collect::<Vec<_>>()).json()
}

#[test]
fn the_step_at_which_a_window_lost_an_order_number_is_found_and_a_fork_with_a_larger_one_mends_it() {
    let (workdir, server) = after_a_wrong_answer();
    let log = workdir.ok(&["sessions", "export", "s", "-o", "-"]);
    let occurrences = json_of(&workdir, "sessions show s --find 48213 --json");
    assert_eq!([&occurrences[0]["is_present"], &occurrences[1]["is_present"]], [true, false]);
    let lost = occurrences[1]["seq"].as_u64().unwrap();
    let request_at = |seq: u64| json_of(&workdir, &format!("sessions show s --request {seq}"))["messages"].to_string();
    assert!(request_at(lost - 1).contains("48213") && !request_at(lost).contains("48213"));
    assert!(request_at(lost).contains("earlier messages were dropped"));
    assert_eq!(json_of(&workdir, &format!("sessions show s --state {lost}"))["calls"][0][1]["data"], "number 48213\n");

    let asked = server.prompts().len();
    assert!(workdir.ok(&["replay", "s"]).contains("identical"));
    let divergence = &json_of(&workdir, "replay s --config large.yaml --json")[0]["divergence"];
    assert_eq!((&divergence["seq"], &divergence["at"]), (&lost.into(), &"model_request.messages[0].text".into()));
    assert_eq!(server.prompts().len(), asked);

    let fork = json_of(&workdir, &format!("fork s --at {lost} --config large.yaml --session mended --json"));
    assert_eq!(fork["output"], "Your order is 48213.");
    assert_eq!(workdir.ok(&["sessions", "export", "mended", "-o", "-"]).matches("effect_started").count(), 1);
    assert_eq!(workdir.ok(&["sessions", "export", "s", "-o", "-"]), log);
    assert!(workdir.ok(&["replay", "mended"]).contains("identical"));
    assert_eq!(json_of(&workdir, "replay s --config large.yaml --live --json")[0]["live"]["output"], fork["output"]);
    workdir.ok(&["run", "Another.", "--config", "large.yaml", "--session", "s"]);
    let second = log.lines().count();
    assert_eq!(
        json_of(&workdir, &format!("fork s --at {second} --json --yes"))["output"],
        fork["output"],
        "with its own config"
    );
    workdir.run(&["fork", "s", "--at", "999"]).refused(2, &["no event 999"]);
}

#[test]
fn a_rerun_and_a_live_replay_ask_before_an_external_call_that_the_permissions_allow() {
    let (workdir, server) = after_a_wrong_answer();
    write_agent(&workdir, "warm.yaml", &server, "window: 4000, temperature: 0.5");
    let live = workdir.run(&["replay", "s", "--config", "warm.yaml", "--live"]);
    assert!(live.code == Some(3) && live.out.contains("in model_request.sampling"), "{live:?}");
    assert!(live.out.contains("Run open_order"), "{live:?}");

    assert_eq!(workdir.run(&["rerun", "s", "--config", "large.yaml", "--session", "again"]).code, Some(3));
    workdir.ok(&["resume", "again", "yes"]);
    assert_eq!(json_of(&workdir, "sessions compare s again --json")["turns"][0]["differences"], json!(["answer"]));
    let shown = workdir.ok(&["rerun", "s", "--config", "large.yaml", "--yes"]);
    let answers = shown.lines().find(|line| line.starts_with("* answer")).unwrap();
    assert!(answers.contains("is 12.") && answers.ends_with("is 48213.") && shown.contains("  tokens"), "{shown}");
}

#[test]
fn a_folder_is_replayed_into_junit_and_a_log_is_stepped_through() {
    let (workdir, _server) = after_a_wrong_answer();
    let log = workdir.read(workdir.ok(&["sessions", "export", "s", "-o", "logs/"]).trim());
    workdir.run(&["sessions", "export", "s", "-o", "logs/"]).refused(2, &["already exists"]);
    fs::write(workdir.path("logs/altered.jsonl"), log.replacen("Open an", "<Open> & an", 1)).unwrap();
    fs::write(workdir.path("logs/broken.jsonl"), "not a log\n").unwrap();
    assert_eq!(workdir.run(&["replay", "logs", "--junit", "out/replay.xml"]).code, Some(2));
    let xml = workdir.read("out/replay.xml");
    assert!(xml.contains(r#"tests="3" failures="1" errors="1""#) && xml.contains("&lt;Open&gt; &amp; an"), "{xml}");

    fs::write(workdir.path("keys"), "\n7\nr\nq\n").unwrap();
    let mut step = workdir.command(&["replay", "logs/s.session.jsonl", "--step"]);
    let Ran { out, .. } = step.stdin(fs::File::open(workdir.path("keys")).unwrap()).output().unwrap().into();
    let stops: Vec<_> = out.lines().take(3).map(|line| line.split_whitespace().take(2).collect::<String>()).collect();
    assert!(stops == ["0config", "1user", "7request"] && out.contains("number 48213"), "{out}");
}

#[test]
fn a_video_is_forked_and_rerun_to_new_files_and_the_fork_keeps_its_music() {
    let workdir = Workdir::with_card();
    workdir.ok(&["run", "keep 2s to 5s and add music", "card.mp4", "-o", "cut.mp4", "--overwrite", "--session", "s"]);
    let written = || workdir.path("cut.mp4").metadata().unwrap().modified().unwrap();
    let (first, last) = (written(), json_of(&workdir, "sessions show s --json").as_array().unwrap().len() - 1);
    workdir.run(&["fork", "s", "--at", "1", "-o", "cut.mp4"]).refused(2, &["cut.mp4"]);
    let rerun = json_of(&workdir, "rerun s --json");
    assert!(rerun["artifacts"][0]["path"].as_str().unwrap().contains("/output/card-cut-"), "{rerun}");

    workdir.ok(&["fork", "s", "--at", &last.to_string(), "-o", "fork.mp4", "--session", "f"]);
    assert_eq!((workdir.seconds("fork.mp4"), written()), (3.0, first));
    workdir.ok(&["sessions", "rm", "s", rerun["session_id"].as_str().unwrap()]);
    assert!(!workdir.list("home/analyses").is_empty(), "the fork still uses the footage");
    workdir.ok(&["tool", "export_video", "--session", "f", "-o", "later.mp4"]);
    assert_eq!(fs::read(workdir.path("later.music.wav")).unwrap(), fs::read(workdir.path("cut.music.wav")).unwrap());
    workdir.ok(&["fork", "f", "--at", "1", "keep the first second", "-o", "other.mp4", "--session", "g"]);
    assert!(workdir.seconds("other.mp4") == 1.0 && workdir.run(&["replay", "f", "g"]).code == Some(0));

    workdir.ok(&["sessions", "rm", "f", "g"]);
    assert_eq!((workdir.list("home/analyses"), workdir.list("home/sessions")), (vec![], vec![]));
    assert_eq!(workdir.seconds("later.mp4"), 3.0);
}

#[test]
fn a_rerun_keeps_the_kind_of_file_and_a_fork_advises_no_flag_that_it_lacks() {
    let workdir = Workdir::with_card();
    workdir.ok(&["run", "keep the first second", "card.mp4", "-o", "cut.gif", "--session", "s"]);
    let rerun = json_of(&workdir, "rerun s --json");
    assert!(rerun["artifacts"][0]["path"].as_str().unwrap().ends_with(".gif"), "{rerun}");
    let taken = workdir.run(&["fork", "s", "--at", "1", "-o", "cut.gif"]);
    assert!(taken.code == Some(2) && !format!("{taken:?}").contains("--overwrite"), "{taken:?}");
}

/// Its model makes one external call and answers. `ask.yaml` and `allow.yaml` are its agents.
fn refunder() -> (Workdir, Server) {
    let server = Server::answering(|body| {
        let is_new = body["messages"].as_array().unwrap().last().unwrap()["role"] == "user";
        Some(if is_new { calls("refund", json!({"order": 17})) } else { says("Done.") })
    });
    let (workdir, url) = (Workdir::new(), &server.url);
    for permission in ["ask", "allow"] {
        let agent = json!({"agent": {
            "policy": {"provider": "react_loop"},
            "model": {"provider": "openai", "params": {"model": "mock", "base_url": format!("{url}/v1")}},
            "permissions": {"external": permission},
            "tools": [{"provider": "http", "params": {"name": "refund", "url": format!("{url}/tool")}}],
        }});
        fs::write(workdir.path(&format!("{permission}.yaml")), agent.to_string()).unwrap();
    }
    (workdir, server)
}

#[test]
fn a_session_remembers_its_cassette() {
    let (workdir, server) = refunder();
    for mode in ["record", "play"] {
        let mut run = workdir.command(&["run", "Refund.", "--config", "ask.yaml", "--session", mode]);
        run.envs([("CLIPWRIGHT_CASSETTE", "tape.jsonl"), ("CLIPWRIGHT_CASSETTE_MODE", mode)]);
        assert_eq!(run.output().unwrap().status.code(), Some(3));
        workdir.ok(&["resume", mode, "yes"]);
    }
    let fork = json_of(&workdir, "fork play --at 1 --yes --json");
    assert!(fork["steps"][0]["tool"] == "refund" && fork["steps"][0]["error"].is_null(), "{fork}");
    assert_eq!((server.requests_to("/tool").len(), workdir.read("tape.jsonl").matches("POST").count()), (1, 1));
}

#[test]
fn a_call_that_would_now_ask_or_no_longer_ask_is_a_difference() {
    let (workdir, _server) = refunder();
    for (own, other, now) in [("ask", "allow", "refund runs without asking"), ("allow", "ask", "refund asks first")] {
        workdir.ok(&["run", "Refund.", "--config", &format!("{own}.yaml"), "--session", own, "--yes"]);
        assert!(workdir.ok(&["replay", own, "--config", &format!("{own}.yaml")]).contains("identical"));
        assert_eq!(
            json_of(&workdir, &format!("replay {own} --config {other}.yaml --json"))[0]["divergence"]["now"],
            now
        );
    }
}

#[test]
fn a_fork_with_a_new_request_tells_the_model_only_what_is_so() {
    let (workdir, server) = refunder();
    workdir.ok(&["run", "Refund.", "--config", "allow.yaml", "--session", "s"]);
    let log = workdir.ok(&["sessions", "export", "s", "-o", "-"]);
    let started = log.lines().position(|line| line.contains("effect_started")).unwrap();
    workdir.ok(&["fork", "s", "--at", &started.to_string(), "Apologise."]);
    let told = server.prompts().pop().unwrap();
    assert!(told.contains("already made, and what they did stands") && !told.contains("was changed"), "{told}");
}
