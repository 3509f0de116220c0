//! Runs that wait for a person or for a tool, holding nothing meanwhile.

use serde_json::{Value, json};

use crate::backend::Backend;
use crate::service::Client;
use crate::service_runs::at;
use crate::workdir::Workdir;

const AGENT: [&str; 2] = ["--config", "agent.yaml"];

fn header<'a>(head: &'a str, name: &str) -> &'a str {
    head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap()
}

#[test]
fn only_a_token_with_the_right_approves_and_the_webhook_is_told() {
    let workdir = Workdir::new();
    let backend = Backend::at(&workdir, json!({}));
    let served = workdir.serve(&[&AGENT[..], &["--webhook", &format!("{}/hook", backend.url)]].concat());
    let (bot, person) = (served.user("ann", json!({}), &[]), served.user("ann", json!({}), &["approve"]));
    let session = bot.post("agent/run", json!({"input": "pay 2"})).with_status(200)["session_id"].clone();
    let (_, told) = backend.awaited("/hook", 1);
    assert_eq!(
        [&told["user"], &told["session_id"], &told["waiting_for"]],
        [&json!("ann"), &session, &json!("approval")]
    );

    for (route, body) in [
        (at(&session, "/approve"), json!({"approved": true})),
        (at(&session, "/resume"), json!({"answer": "yes"})),
        (at(&session, "/resume"), json!({"approve_all": true})),
        (at(&session, "/fork"), json!({"at": 1, "approve_all": true})),
        (at(&session, "/calls"), json!({"tool": "pay"})),
        ("agent/chat".to_owned(), json!({"session_id": session, "input": "yes"})),
        ("agent/run".to_owned(), json!({"input": "pay 1", "approve_all": true})),
    ] {
        bot.post(&route, body).refused(403, "approve");
    }
    assert!(backend.requests_to("/pay").is_empty());

    let first = json!({"approved": true, "event_id": person.get(&at(&session, "")).json["last_event_id"]});
    assert_eq!(person.post(&at(&session, "/approve"), first.clone()).json["waiting_for"], "approval");
    person.post(&at(&session, "/approve"), first).refused(409, "something else");
    let report = person.post(&at(&session, "/approve"), json!({"approved": false, "reason": "ok"})).with_status(200);
    assert_eq!((&report["status"], &report["steps"][1]["error"]), (&json!("completed"), &json!("denied")));
    assert_eq!(header(&backend.awaited("/pay", 1).0, "x-clipwright-user"), "ann");

    person.post("agent/sessions/typed/calls", json!({"tool": "pay"})).with_status(200);
    bot.post("agent/sessions/typed/fork", json!({"at": 1})).refused(403, "approve");
    assert_eq!(backend.requests_to("/pay").len(), 2);
}

#[test]
fn a_decision_names_one_call_and_a_message_that_is_no_decision_leaves_it_waiting() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let client = &served.owner;
    let done = client.stream("agent/run/stream", json!({"input": "pay 2", "session_id": "s"})).last().unwrap();
    let first = &done.data["approval"];
    assert_eq!(first["call"], json!({"tool": "pay", "args": {"step": 1}}));
    for input in ["ok?", "and send me the receipt"] {
        client.post("agent/chat", json!({"input": input, "session_id": "s"})).refused(409, "still waits");
    }
    let yes = json!({"approved": true, "approval_hash": first["hash"]});
    let second = client.post("agent/sessions/s/approve", yes.clone()).with_status(200)["approval"].clone();
    for (route, late) in [
        ("agent/sessions/s/approve", yes),
        ("agent/sessions/s/resume", json!({"answer": "yes", "approval_hash": first["hash"]})),
        ("agent/chat", json!({"input": "yes", "session_id": "s", "event_id": done.id})),
    ] {
        client.post(route, late).refused(409, "again");
    }
    assert_eq!(backend.requests_to("/pay").len(), 1);
    let yes = json!({"approved": true, "approval_hash": second["hash"]});
    assert_eq!(client.post("agent/sessions/s/approve", yes).json["status"], "completed");
}

#[test]
fn a_session_tells_a_call_that_was_cut_off_from_one_that_never_ran() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    backend.hold(Some(1));
    for (tool, is_approved, expected) in
        [("pay", false, "not_run"), ("pay", true, "outcome_unknown"), ("look", true, "stopped")]
    {
        let asked = json!({"input": format!("{tool} 1"), "approve_all": is_approved, "background": is_approved});
        let session = served.owner.post("agent/run", asked).json["session_id"].clone();
        if is_approved {
            backend.awaited(&format!("/{tool}"), 1);
        }
        served.owner.post(&at(&session, "/cancel"), json!({})).with_status(200);
        let unfinished = served.owner.awaited(&session, "cancelled")["turns"][0]["unfinished"].clone();
        assert_eq!(Vec::from_iter(unfinished.as_object().unwrap().values()), [expected]);
    }
}

#[test]
fn a_tool_calls_back_across_a_restart_while_the_run_holds_nothing() {
    let workdir = Workdir::new();
    let (backend, served) =
        (Backend::at(&workdir, json!({})), workdir.serve(&[&AGENT[..], &["--max-runs", "1"]].concat()));
    let report = served.owner.post("agent/run", json!({"input": "later 1", "approve_all": true})).with_status(200);
    let (session, (head, _)) = (&report["session_id"], backend.awaited("/later", 1));
    assert_eq!(report["waiting_for"], "callback");
    assert_eq!(header(&head, "x-clipwright-callback"), format!("{}/api/v1/callbacks", served.owner.url));
    assert_eq!(served.owner.post("agent/run", json!({"input": "hello"})).json["status"], "completed");
    served.owner.post("agent/chat", json!({"session_id": session, "input": "yes"})).refused(409, "call back");
    served.owner.post(&at(session, "/resume"), json!({})).refused(409, "call back");
    let last = served.owner.get(&at(session, "/log")).json.as_array().unwrap().len() - 1;
    assert_eq!(
        served.owner.post(&at(session, "/fork"), json!({"at": last})).json["steps"][0]["error"],
        "outcome_unknown"
    );
    drop(served);

    let (served, token) = (workdir.serve(&AGENT), header(&head, "x-clipwright-callback-token"));
    let tool = Client::of(&served.owner.url).with_token(token);
    served.owner.post("callbacks", json!("forged")).refused(401, "token");
    tool.get(&at(session, "")).refused(401, "token");
    for result in ["first", "second"] {
        tool.post("callbacks", json!({"result": result})).with_status(202);
    }
    let output = served.owner.awaited(session, "completed")["turns"][0]["report"]["output"].clone();
    assert!(output.as_str().unwrap().contains("first"), "{output}");
    assert_eq!(backend.requests_to("/later").len(), 1);
    assert!(!served.owner.get(&at(session, "/log")).json.to_string().contains(token));
    assert!(workdir.ok(&["replay", session.as_str().unwrap()]).contains("identical"));
}

#[test]
fn a_callback_may_come_before_the_202_or_never() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let error_of = |input: &str, meanwhile: &dyn Fn()| -> Value {
        let begun = served.owner.post("agent/run", json!({"input": input, "approve_all": true, "background": true}));
        meanwhile();
        served.owner.awaited(&begun.json["session_id"], "completed")["turns"][0]["report"]["steps"][0]["error"].clone()
    };
    backend.hold(Some(1));
    let early = || {
        let (head, _) = backend.awaited("/later", 1);
        let tool = served.owner.with_token(header(&head, "x-clipwright-callback-token"));
        tool.send("POST", "callbacks?failed=true", b"out of stock").with_status(202);
        backend.hold(None);
    };
    assert_eq!(error_of("later 1", &early), "failed");
    assert_eq!(error_of("later_briefly 1", &|| ()), "outcome_unknown");
    assert_eq!(backend.requests_to("/later_briefly").len(), 1);
}
