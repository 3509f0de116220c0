//! Which stored files count as used, and how the others are removed.

use serde_json::{Value, json};

use crate::backend::Backend;
use crate::service_sharing::upload;
use crate::workdir::Workdir;

const AGENT: [&str; 2] = ["--config", "agent.yaml"];

fn names(files: Value) -> Vec<String> {
    let mut names = Vec::from_iter(files.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()));
    names.sort();
    names
}

#[test]
fn a_file_that_another_session_names_in_any_way_is_kept() {
    let workdir = Workdir::new();
    let (_backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let client = &served.owner;
    let files = ["path", "id", "command", "message", "alone"].map(|name| upload(client, name, b"x"));
    let ids = Vec::from_iter(files.iter().map(|file| &file["id"]));
    client.post("agent/run", json!({"input": "hello", "files": ids, "session_id": "first"})).with_status(200);
    let command = format!("wc -c '{}'", files[2]["path"].as_str().unwrap());
    let args = json!({"file": files[0]["path"], "more": [{"id": files[1]["id"]}], "command": command});
    client.post("agent/sessions/second/calls", json!({"tool": "look", "args": args})).with_status(200);
    client.post("agent/run", json!({"input": format!("read {}", files[3]["path"])})).with_status(200);

    client.delete("agent/sessions/first?files=true").with_status(204);
    assert_eq!(names(client.get("files").json), ["command", "id", "message", "path"]);
}

#[test]
fn only_files_that_are_both_named_and_unused_are_pruned() {
    let workdir = Workdir::new();
    let (_backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let [ann, bob] = ["ann", "bob"].map(|name| served.user(name, json!({}), &[]));
    let [left, unsent, used, _unnamed] = ["left", "unsent", "used", "unnamed"].map(|name| upload(&ann, name, b"x"));
    for (session, file) in [("gone", &left), ("kept", &used)] {
        ann.post("agent/run", json!({"input": "hello", "files": [file["id"]], "session_id": session})).with_status(200);
    }
    ann.delete("agent/sessions/gone").with_status(204);
    assert_eq!(names(ann.get("files?unused=true").json), ["left", "unnamed", "unsent"]);

    let named = json!({"files": [left["id"], unsent["id"], used["id"], "no/such", ""]});
    assert_eq!(bob.post("files/prune", named.clone()).with_status(200), json!([]));
    assert_eq!(names(ann.post("files/prune", named).with_status(200)), ["left", "unsent"]);
    assert_eq!(names(ann.get("files").json), ["unnamed", "used"]);
    assert_eq!(workdir.list("home/users/ann/files").len(), 2);
}

#[test]
fn no_file_is_taken_for_unused_while_a_log_is_damaged() {
    let workdir = Workdir::new();
    let (_backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let client = &served.owner;
    let file = upload(client, "common", b"x");
    for session in ["whole", "damaged"] {
        let asked = json!({"input": "hello", "files": [file["id"]], "session_id": session});
        client.post("agent/run", asked).with_status(200);
    }
    let mut logs =
        workdir.list("home/logs").into_iter().map(|folder| format!("home/logs/{folder}/damaged.session.jsonl"));
    let log = logs.find(|log| workdir.path(log).exists()).unwrap();
    let damage = |line: &str| if line.contains("user_message") { "lost\n".to_owned() } else { format!("{line}\n") };
    std::fs::write(workdir.path(&log), workdir.read(&log).lines().map(damage).collect::<String>()).unwrap();

    client.delete("agent/sessions/whole?files=true").with_status(204);
    assert_eq!(client.post("files/prune", json!({"files": [file["id"]]})).with_status(200), json!([]));
    client.get("files?unused=true").refused(409, "session damaged");
    assert_eq!(client.get("agent/sessions").json[0]["session_id"], "damaged");
    client.delete("agent/sessions/damaged").with_status(204);
    assert_eq!(names(client.get("files?unused=true").json), ["common"]);
}
