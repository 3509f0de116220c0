//! The cache of model responses: whom it serves, and what it holds.

use serde_json::{Value, json};

use crate::server::{Server, says};
use crate::service::Client;
use crate::workdir::Workdir;

fn desk_with(model: &Server) -> Workdir {
    let (workdir, params) =
        (Workdir::new(), json!({"model": "m", "base_url": format!("{}/v1", model.url), "cache": true}));
    let agent = json!({
        "policy": {"provider": "react_loop"},
        "model": {"provider": "openai", "params": params},
        "masking": {"phone": true, "email": true},
    });
    std::fs::write(workdir.path("agent.yaml"), json!({"agent": agent}).to_string()).unwrap();
    workdir
}

#[test]
fn an_entry_serves_only_the_user_whom_it_was_made_for() {
    let model = Server::reciting((1..=5).map(says));
    let workdir = desk_with(&model);
    let served = workdir.serve(&["--config", "agent.yaml"]);
    let ann = served.user("ann", json!({}), &[]);
    let ask = |(client, user): (&Client, Option<&str>)| {
        client.post("agent/run", json!({"input": "Hello.", "user": user})).with_status(200)["output"].take()
    };
    // In their sessions both addresses have the same placeholder.
    let (first, second) = (Some("a@example.com"), Some("b@example.com"));
    let askers = [(&served.owner, None), (&ann, None), (&ann, first), (&ann, second), (&served.owner, first)];
    for _ in 0..2 {
        assert_eq!(Value::from_iter(askers.map(ask)), json!(["1", "2", "3", "4", "5"]));
    }
}

#[test]
fn entries_are_masked_and_give_their_values_back() {
    let replies = ["Rang 13812345678.", "Rang 13900001111.", "Try 13700002222.", "Try 13700002222 again."];
    let model = Server::reciting(replies.map(says));
    let workdir = desk_with(&model);
    let run = |request: &str| workdir.ok(&["run", request, "--config", "agent.yaml"]).trim().to_owned();
    for _ in 0..2 {
        assert_eq!([run("Ring 13812345678."), run("Ring 13900001111.")], replies[..2]);
    }
    // No request holds this number, so no entry could give it back.
    assert_eq!([run("Whom?"), run("Whom?")], replies[2..]);
    let entries: Vec<_> =
        workdir.list("home/responses").iter().map(|name| workdir.read(&format!("home/responses/{name}"))).collect();
    assert!(entries.len() == 2 && entries.iter().all(|entry| entry.contains("Rang ⟦phone_1⟧.")), "{entries:?}");
}
