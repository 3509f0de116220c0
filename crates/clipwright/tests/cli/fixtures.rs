//! A stored log of each policy must still replay. After a deliberate change to a policy, prompt or tool, write them anew:
//!
//! `CLIPWRIGHT_WRITE_FIXTURES=1 cargo test --workspace --test cli fixtures`

use std::fs;
use std::path::Path;

use clipwright::store::Contents;
use clipwright::{Catalogue, SessionId};
use serde_json::{Value, json};

use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/stored");

/// `record` makes the session `policy` on an empty folder.
fn check(policy: &str, record: impl FnOnce(&Workdir)) {
    let (workdir, fixture) = (Workdir::new(), Path::new(STORED).join(format!("policies/{policy}.session.jsonl")));
    if std::env::var_os("CLIPWRIGHT_WRITE_FIXTURES").is_some() {
        record(&workdir);
        let (log, folder) =
            (workdir.ok(&["sessions", "export", policy, "-o", "-"]), workdir.path("").canonicalize().unwrap());
        let user = log.split("\"user\":").nth(1).unwrap().split(',').next().unwrap();
        let log =
            log.replace(folder.to_str().unwrap(), "/videos").replace(&format!("\"user\":{user}"), "\"user\":\"local\"");
        fs::write(&fixture, log).unwrap();
    }
    let replayed = Workdir::new().run(&["replay", fixture.to_str().unwrap()]);
    assert!(replayed.code == Some(0) && replayed.out.contains("identical (2 turn(s)"), "{replayed:?}");
}

fn check_shop(policy: &str, requests: [&str; 2], replies: Vec<Value>) {
    check(policy, |workdir| {
        let server = Server::reciting(replies);
        let url = &server.url;
        let file = format!(
            "agent:
  system_prompt: You look after the shop's orders.
  policy: {{provider: {policy}}}
  model: {{provider: openai, params: {{model: scripted, base_url: '{url}/v1', temperature: 0.2}}}}
  masking: {{phone: true}}
  hooks: [{{provider: content_guardrail}}]
  tools:
    - {{provider: http, params: {{name: look_up, url: '{url}/tool', effect: reads}}}}
    - {{provider: http, params: {{name: refund, url: '{url}/tool'}}}}
"
        );
        fs::write(workdir.path("agent.yaml"), file).unwrap();
        assert_eq!(workdir.run(&["run", requests[0], "--config", "agent.yaml", "--session", policy]).code, Some(3));
        workdir.ok(&["resume", policy, "yes"]);
        workdir.ok(&["run", requests[1], "--session", policy]);
    });
}

fn step(id: &str, tool: &str, needs: &[&str]) -> Value {
    json!({"id": id, "tool": tool, "args": {"order": id}, "needs": needs, "success": [{"goal": "it works", "test": "succeeds"}]})
}

fn refund_plan() -> Value {
    says(json!({"steps": [step("a", "look_up", &[]), step("b", "look_up", &[]), step("c", "refund", &["a", "b"])]}))
}

#[test]
fn react_loop() {
    let look_up = calls("look_up", json!({"phone": "13800138000"}));
    let replies = vec![look_up, calls("refund", json!({"order": 17})), says("Refunded."), says("You are welcome.")];
    check_shop("react_loop", ["Refund the order of 13800138000.", "Thanks."], replies);
}

#[test]
fn plan_execute() {
    let check = says(json!({"steps": [step("c", "look_up", &[])]}));
    let replies = vec![refund_plan(), says("Refunded."), check, says("It went through.")];
    check_shop("plan_execute", ["Refund the later of the two orders.", "Did it go through?"], replies);
}

#[test]
fn router() {
    let long =
        "Look up the first order, then look up the second; after that compare them, and finally refund the later.";
    let replies = vec![refund_plan(), says("Refunded."), calls("look_up", json!({"order": "c"})), says("It did.")];
    check_shop("router", [long, "Did it go through?"], replies);
}

#[test]
fn team() {
    check("team", |workdir| {
        let server = Server::answering(|request| {
            let said = request["messages"].to_string();
            let spawn = json!({"name": "clerk", "role": "worker", "instructions": "Look the order up."});
            Some(match (said.contains("You are clerk"), said.contains("It has shipped.")) {
                (true, _) if said.contains("tool_call_id") => says("It has shipped."),
                (true, _) => calls("look_up", json!({"order": 17})),
                (false, true) => calls("hand_in", json!({"result": "It has shipped."})),
                (false, false) if said.contains("is at work") => says("Waiting."),
                (false, false) => calls("spawn_member", spawn),
            })
        });
        let tool = json!({"name": "look_up", "url": format!("{}/tool", server.url), "effect": "reads"});
        let agent = json!({"policy": {"provider": "team"}, "tools": [{"provider": "http", "params": tool}]});
        fs::write(workdir.path("agent.yaml"), json!({"agent": agent}).to_string()).unwrap();
        workdir.ok(&[
            "run",
            "Where is order 17?",
            "--config",
            "agent.yaml",
            "--model",
            &server.model(),
            "--session",
            "team",
        ]);
        workdir.ok(&["run", "Say it again.", "--session", "team"]);
    });
}

#[test]
fn workflow() {
    check("workflow", |workdir| {
        workdir.card("30", 6, "card.mp4");
        workdir.ok(&["run", "keep 1s to 5s and add music", "card.mp4", "--session", "workflow"]);
        workdir.ok(&["run", "remove the first second", "--session", "workflow"]);
    });
}

/// The first release wrote this log, and the brief has gained fields since. It is never written anew.
#[test]
fn a_log_whose_policy_has_changed_shows_whole_and_replay_names_the_first_difference() {
    let (workdir, log) = (Workdir::new(), format!("{STORED}/version-1.session.jsonl"));
    let shown = workdir.ok(&["sessions", "show", &log]);
    assert!(shown.contains("answer  skip") && shown.contains("Moments kept, and why"), "{shown}");
    let stored = fs::read_to_string(&log).unwrap();
    assert_eq!(
        workdir.run(&["sessions", "show", &log, "--json"]).json().as_array().unwrap().len(),
        stored.lines().count()
    );

    let replayed = workdir.run(&["replay", &log, "--json"]);
    let divergence = &replayed.json()[0]["divergence"];
    let event: Value =
        serde_json::from_str(stored.lines().nth(divergence["seq"].as_u64().unwrap() as usize).unwrap()).unwrap();
    assert!(divergence["at"].as_str().unwrap().starts_with(event["type"].as_str().unwrap()), "{divergence}");
    assert!(replayed.code == Some(1) && divergence["logged"] != divergence["now"]);
}

#[test]
fn fuzzed_logs_are_read_and_replayed_or_refused() {
    let logs = fs::read_dir(Path::new(STORED).join("policies")).unwrap();
    let mut logs: Vec<_> = logs.map(|log| fs::read_to_string(log.unwrap().path()).unwrap()).collect();
    logs.sort();
    let (workdir, runtime) = (Workdir::new(), tokio::runtime::Runtime::new().unwrap());
    let catalogue = Catalogue::new(workdir.path("home"));
    clipwright_fuzz::fuzz(&logs, 300, |log| {
        let (contents, store) = (Contents::parse(log.as_bytes()), catalogue.store());
        let history = runtime.block_on(contents.into_history(SessionId::random(), &*store.blobs));
        for event in history.events.iter().step_by(5) {
            drop((history.totals(event.turn), history.state_at(event.seq), history.request_at(event.seq)));
        }
        if let Ok(exported) = history.export() {
            let again = Contents::parse(exported.as_bytes());
            assert!(again.damage.is_empty() && again.records.len() == history.events.len(), "an export is not whole");
            drop(runtime.block_on(clipwright::replay(&history, |config| catalogue.rebuild(config))));
        }
    });
}
