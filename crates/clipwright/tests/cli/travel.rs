//! Finding out why a run went wrong, and trying it again.

mod sharing;

use std::fs;

use serde_json::{Value, json};

use crate::desk::{Desk, Ran};
use crate::server::{Server, calls, says};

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

fn write_agent(desk: &Desk, name: &str, server: &Server, params: &str) {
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
    fs::write(desk.path(name), file).unwrap();
}

/// With the session `s`, whose window was too small.
fn after_a_wrong_answer() -> (Desk, Server) {
    let (desk, server) = (Desk::new(), clerk());
    write_agent(&desk, "small.yaml", &server, "window: 4000");
    write_agent(&desk, "large.yaml", &server, "window: 32000");
    let request = "Open an order, read the terms, and tell me its number.";
    assert_eq!(desk.ok(&["run", request, "--config", "small.yaml", "--session", "s"]), "Your order is 12.\n");
    (desk, server)
}

fn json_of(desk: &Desk, command: &str) -> Value {
    desk.run(&command.split(' ').collect::<Vec<_>>()).json()
}

#[test]
fn the_step_at_which_a_window_lost_an_order_number_is_found_and_a_fork_with_a_larger_one_mends_it() {
    let (desk, server) = after_a_wrong_answer();
    let log = desk.ok(&["sessions", "export", "s", "-o", "-"]);
    let sightings = json_of(&desk, "sessions show s --find 48213 --json");
    assert_eq!([&sightings[0]["is_present"], &sightings[1]["is_present"]], [true, false]);
    let lost = sightings[1]["seq"].as_u64().unwrap();
    let request_at = |seq: u64| json_of(&desk, &format!("sessions show s --request {seq}"))["messages"].to_string();
    assert!(request_at(lost - 1).contains("48213") && !request_at(lost).contains("48213"));
    assert!(request_at(lost).contains("earlier messages were dropped"));
    assert_eq!(json_of(&desk, &format!("sessions show s --state {lost}"))["calls"][0][1]["data"], "number 48213\n");

    let asked = server.prompts().len();
    assert!(desk.ok(&["replay", "s"]).contains("identical"));
    let divergence = &json_of(&desk, "replay s --config large.yaml --json")[0]["divergence"];
    assert_eq!((&divergence["seq"], &divergence["at"]), (&lost.into(), &"model_request.messages[0].text".into()));
    assert_eq!(server.prompts().len(), asked);

    let fork = json_of(&desk, &format!("fork s --at {lost} --config large.yaml --session mended --json"));
    assert_eq!(fork["output"], "Your order is 48213.");
    assert_eq!(desk.ok(&["sessions", "export", "mended", "-o", "-"]).matches("effect_started").count(), 1);
    assert_eq!(desk.ok(&["sessions", "export", "s", "-o", "-"]), log);
    assert!(desk.ok(&["replay", "mended"]).contains("identical"));
    assert_eq!(json_of(&desk, "replay s --config large.yaml --live --json")[0]["live"]["output"], fork["output"]);
    desk.ok(&["run", "Another.", "--config", "large.yaml", "--session", "s"]);
    let second = log.lines().count();
    assert_eq!(
        json_of(&desk, &format!("fork s --at {second} --json --yes"))["output"],
        fork["output"],
        "with its own config"
    );
    desk.run(&["fork", "s", "--at", "999"]).refused(2, &["no event 999"]);
}

#[test]
fn a_rerun_and_a_live_replay_ask_before_an_external_call_that_the_permissions_allow() {
    let (desk, server) = after_a_wrong_answer();
    write_agent(&desk, "warm.yaml", &server, "window: 4000, temperature: 0.5");
    let live = desk.run(&["replay", "s", "--config", "warm.yaml", "--live"]);
    assert!(live.code == Some(3) && live.out.contains("in model_request.sampling"), "{live:?}");
    assert!(live.out.contains("Run open_order"), "{live:?}");

    assert_eq!(desk.run(&["rerun", "s", "--config", "large.yaml", "--session", "again"]).code, Some(3));
    desk.ok(&["resume", "again", "yes"]);
    assert_eq!(json_of(&desk, "sessions compare s again --json")["turns"][0]["differences"], json!(["answer"]));
    let shown = desk.ok(&["rerun", "s", "--config", "large.yaml", "--yes"]);
    let answers = shown.lines().find(|line| line.starts_with("* answer")).unwrap();
    assert!(answers.contains("is 12.") && answers.ends_with("is 48213.") && shown.contains("  tokens"), "{shown}");
}

#[test]
fn a_folder_is_replayed_into_junit_and_a_log_is_stepped_through() {
    let (desk, _server) = after_a_wrong_answer();
    let log = desk.read(desk.ok(&["sessions", "export", "s", "-o", "logs/"]).trim());
    desk.run(&["sessions", "export", "s", "-o", "logs/"]).refused(2, &["already exists"]);
    fs::write(desk.path("logs/altered.jsonl"), log.replacen("Open an", "<Open> & an", 1)).unwrap();
    fs::write(desk.path("logs/broken.jsonl"), "not a log\n").unwrap();
    assert_eq!(desk.run(&["replay", "logs", "--junit", "out/replay.xml"]).code, Some(2));
    let xml = desk.read("out/replay.xml");
    assert!(xml.contains(r#"tests="3" failures="1" errors="1""#) && xml.contains("&lt;Open&gt; &amp; an"), "{xml}");

    fs::write(desk.path("keys"), "\n7\nr\nq\n").unwrap();
    let mut step = desk.command(&["replay", "logs/s.session.jsonl", "--step"]);
    let Ran { out, .. } = step.stdin(fs::File::open(desk.path("keys")).unwrap()).output().unwrap().into();
    let stops: Vec<_> = out.lines().take(3).map(|line| line.split_whitespace().take(2).collect::<String>()).collect();
    assert!(stops == ["0config", "1user", "7request"] && out.contains("number 48213"), "{out}");
}

#[test]
fn a_video_is_forked_and_rerun_to_new_files_and_the_fork_keeps_its_music() {
    let desk = Desk::with_card();
    desk.ok(&["run", "keep 2s to 5s and add music", "card.mp4", "-o", "cut.mp4", "--overwrite", "--session", "s"]);
    let written = || desk.path("cut.mp4").metadata().unwrap().modified().unwrap();
    let (first, last) = (written(), json_of(&desk, "sessions show s --json").as_array().unwrap().len() - 1);
    desk.run(&["fork", "s", "--at", "1", "-o", "cut.mp4"]).refused(2, &["cut.mp4"]);
    let rerun = json_of(&desk, "rerun s --json");
    assert!(rerun["artifacts"][0]["path"].as_str().unwrap().contains("/output/card-cut-"), "{rerun}");

    desk.ok(&["fork", "s", "--at", &last.to_string(), "-o", "fork.mp4", "--session", "f"]);
    assert_eq!((desk.seconds("fork.mp4"), written()), (3.0, first));
    desk.ok(&["sessions", "rm", "s", rerun["session_id"].as_str().unwrap()]);
    assert!(!desk.list("home/analyses").is_empty(), "the fork still uses the footage");
    desk.ok(&["tool", "export_video", "--session", "f", "-o", "later.mp4"]);
    assert_eq!(fs::read(desk.path("later.music.wav")).unwrap(), fs::read(desk.path("cut.music.wav")).unwrap());
    desk.ok(&["fork", "f", "--at", "1", "keep the first second", "-o", "other.mp4", "--session", "g"]);
    assert!(desk.seconds("other.mp4") == 1.0 && desk.run(&["replay", "f", "g"]).code == Some(0));

    desk.ok(&["sessions", "rm", "f", "g"]);
    assert_eq!((desk.list("home/analyses"), desk.list("home/sessions")), (vec![], vec![]));
    assert_eq!(desk.seconds("later.mp4"), 3.0);
}

#[test]
fn a_rerun_keeps_the_kind_of_file_and_a_fork_advises_no_flag_that_it_lacks() {
    let desk = Desk::with_card();
    desk.ok(&["run", "keep the first second", "card.mp4", "-o", "cut.gif", "--session", "s"]);
    let rerun = json_of(&desk, "rerun s --json");
    assert!(rerun["artifacts"][0]["path"].as_str().unwrap().ends_with(".gif"), "{rerun}");
    let taken = desk.run(&["fork", "s", "--at", "1", "-o", "cut.gif"]);
    assert!(taken.code == Some(2) && !format!("{taken:?}").contains("--overwrite"), "{taken:?}");
}

/// Its model makes one external call and answers. `ask.yaml` and `allow.yaml` are its agents.
fn refunder() -> (Desk, Server) {
    let server = Server::answering(|body| {
        let is_new = body["messages"].as_array().unwrap().last().unwrap()["role"] == "user";
        Some(if is_new { calls("refund", json!({"order": 17})) } else { says("Done.") })
    });
    let (desk, url) = (Desk::new(), &server.url);
    for permission in ["ask", "allow"] {
        let agent = json!({"agent": {
            "policy": {"provider": "react_loop"},
            "model": {"provider": "openai", "params": {"model": "mock", "base_url": format!("{url}/v1")}},
            "permissions": {"external": permission},
            "tools": [{"provider": "http", "params": {"name": "refund", "url": format!("{url}/tool")}}],
        }});
        fs::write(desk.path(&format!("{permission}.yaml")), agent.to_string()).unwrap();
    }
    (desk, server)
}

#[test]
fn a_session_remembers_its_cassette() {
    let (desk, server) = refunder();
    for mode in ["record", "play"] {
        let mut run = desk.command(&["run", "Refund.", "--config", "ask.yaml", "--session", mode]);
        run.envs([("CLIPWRIGHT_CASSETTE", "tape.jsonl"), ("CLIPWRIGHT_CASSETTE_MODE", mode)]);
        assert_eq!(run.output().unwrap().status.code(), Some(3));
        desk.ok(&["resume", mode, "yes"]);
    }
    let fork = json_of(&desk, "fork play --at 1 --yes --json");
    assert!(fork["steps"][0]["tool"] == "refund" && fork["steps"][0]["error"].is_null(), "{fork}");
    assert_eq!((server.requests_to("/tool").len(), desk.read("tape.jsonl").matches("POST").count()), (1, 1));
}

#[test]
fn a_call_that_would_now_ask_or_no_longer_ask_is_a_difference() {
    let (desk, _server) = refunder();
    for (own, other, now) in [("ask", "allow", "refund runs without asking"), ("allow", "ask", "refund asks first")] {
        desk.ok(&["run", "Refund.", "--config", &format!("{own}.yaml"), "--session", own, "--yes"]);
        assert!(desk.ok(&["replay", own, "--config", &format!("{own}.yaml")]).contains("identical"));
        assert_eq!(json_of(&desk, &format!("replay {own} --config {other}.yaml --json"))[0]["divergence"]["now"], now);
    }
}

#[test]
fn a_fork_with_a_new_request_tells_the_model_only_what_is_so() {
    let (desk, server) = refunder();
    desk.ok(&["run", "Refund.", "--config", "allow.yaml", "--session", "s"]);
    let log = desk.ok(&["sessions", "export", "s", "-o", "-"]);
    let started = log.lines().position(|line| line.contains("effect_started")).unwrap();
    desk.ok(&["fork", "s", "--at", &started.to_string(), "Apologise."]);
    let told = server.prompts().pop().unwrap();
    assert!(told.contains("already made, and what they did stands") && !told.contains("was changed"), "{told}");
}
