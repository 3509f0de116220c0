//! What `sessions export` leaves out.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

#[test]
fn an_export_masks_personal_data_unless_told_not_to_and_replays_elsewhere() {
    let values = ["ann@example.com", "+44 20 7946 0958", "078-05-1120", "5555-5555-5555-4444", "help@example.org"];
    let said = values[..4].join(" or ");
    let (workdir, server) = (Workdir::new(), Server::reciting([calls("notify", json!({"to": said})), says(&said)]));
    let agent = json!({"agent": {
        "system_prompt": "Escalate to help@example.org.",
        "model": {"provider": "compatible", "params": {"model": "m", "base_url": format!("{}/v1", server.url)}},
        "tools": [{"provider": "http", "params": {"name": "notify", "url": format!("{}/tool", server.url)}}, {"provider": "memory"}],
    }});
    fs::write(workdir.path("agent.yaml"), agent.to_string()).unwrap();
    workdir.ok(&["run", &format!("Tell {said}"), "--config", "agent.yaml", "--session", "s", "--yes"]);
    let (masked, plain) = (
        workdir.ok(&["sessions", "export", "s", "-o", "-"]),
        workdir.ok(&["sessions", "export", "s", "-o", "-", "--no-mask"]),
    );
    assert!(values.iter().all(|value| plain.contains(value) && !masked.contains(value)), "{masked}");

    let elsewhere = Workdir::new();
    fs::write(elsewhere.path("s.jsonl"), masked).unwrap();
    fs::write(elsewhere.path("same.yaml"), agent.to_string()).unwrap();
    fs::write(elsewhere.path("other.yaml"), agent.to_string().replace("Escalate", "Write")).unwrap();
    assert!(elsewhere.ok(&["replay", "s.jsonl"]).contains("identical"));
    assert!(elsewhere.ok(&["replay", "s.jsonl", "--config", "same.yaml"]).contains("identical"));
    assert_eq!(elsewhere.run(&["replay", "s.jsonl", "--config", "other.yaml"]).code, Some(1));
    elsewhere.run(&["rerun", "s.jsonl"]).refused(2, &["cannot go live"]);
}

#[test]
fn a_masked_column_stays_out_of_the_log_under_any_name() {
    let workdir = Workdir::new();
    let rows =
        "CREATE TABLE people (name, address, password); INSERT INTO people VALUES ('Ann', '4 Elm Row', 'hunter2')";
    let fill = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    assert!(
        Command::new("python3").args(["-c", fill]).arg(workdir.path("people.db")).arg(rows).status().unwrap().success()
    );
    let agent = "agent: {model: {provider: ollama, params: {model: m}}, masking: {fields: [address]},
        tools: [{provider: sqlite, params: {path: people.db}}]}";
    fs::write(workdir.path("agent.yaml"), agent).unwrap();
    for (session, columns) in [("all", "*"), ("renamed", "name, address AS a, trim(password)")] {
        let query = json!({"sql": format!("SELECT {columns} FROM people")}).to_string();
        assert!(
            workdir.ok(&["tool", "query", &query, "--config", "agent.yaml", "--session", session]).contains("Elm Row")
        );
        let log = workdir.ok(&["sessions", "export", session, "-o", "-", "--no-mask"]);
        assert!(log.contains("Ann") && !log.contains("Elm Row") && !log.contains("hunter2"), "{log}");
    }
}
