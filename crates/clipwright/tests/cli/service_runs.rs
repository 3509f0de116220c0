//! Runs through the service: streams, keys, stopping, and surviving its end.

use serde_json::{Value, json};

use crate::backend::Backend;
use crate::service::{Client, Frame, eventually};
use crate::workdir::Workdir;

const AGENT: [&str; 2] = ["--config", "agent.yaml"];

fn logged(frames: impl Iterator<Item = Frame>) -> Vec<Frame> {
    frames.filter(|frame| frame.id.is_some()).collect()
}

fn begin(client: &Client, input: &str) -> Value {
    client.post("agent/run", json!({"input": input, "background": true, "approve_all": true})).with_status(202)["session_id"].clone()
}

pub fn at(session: &Value, route: &str) -> String {
    format!("agent/sessions/{}{route}", session.as_str().unwrap())
}

#[test]
fn a_stream_tells_each_step_and_resumes_from_any_frame_with_no_gap_or_repeat() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let (asked, client) = (json!({"input": "look 3", "session_id": "会话"}), &served.owner);
    backend.hold(Some(2));
    let mut first = client.stream("agent/run/stream", asked.clone());
    let mut frames: Vec<_> = first.by_ref().take_while(|frame| frame.data["args"]["step"] != 2).collect();
    drop(first);
    let resumed = |frame: &Frame| {
        client.with("last-event-id", frame.id.as_ref().unwrap()).stream("agent/run/stream", asked.clone())
    };
    let rest = resumed(frames.iter().rfind(|frame| frame.id.is_some()).unwrap());
    backend.hold(None);
    frames.extend(rest);

    let whole = logged(client.stream("agent/sessions/%E4%BC%9A%E8%AF%9D/events", Value::Null));
    assert_eq!(logged(frames.iter().cloned()), whole);
    let kinds: Vec<_> = whole.iter().map(|frame| frame.data["type"].as_str().unwrap_or(&frame.name)).collect();
    let round = ["thought", "action", "observation"];
    assert_eq!(kinds, [&["accepted"][..], &round, &round, &round, &["final_answer", "done"]].concat());
    let done = &whole[11].data;
    assert_eq!((&done["status"], &done["token_usage"]["input_tokens"]), (&json!("completed"), &json!(360)));
    let last_text = frames.iter().rev().skip(2).take_while(|frame| frame.name == "text").collect::<Vec<_>>();
    assert_eq!(
        last_text.iter().rev().map(|frame| frame.data["text"].as_str().unwrap()).collect::<String>(),
        done["output"]
    );
    for (index, frame) in whole.iter().enumerate() {
        assert_eq!(logged(resumed(frame)), whole[index + 1..]);
    }
    assert_eq!(backend.requests_to("/look").len(), 3);
}

#[test]
fn a_killed_service_loses_no_accepted_run_and_repeats_no_external_call() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    backend.hold(Some(2));
    let mut sessions: Vec<_> = ["look 3", "pay 3", "look 3"].iter().map(|input| begin(&served.owner, input)).collect();
    let events = served.owner.stream(&at(&sessions[1], "/events"), Value::Null);
    let seen = logged(events.take_while(|frame| frame.data["args"]["step"] != 2));
    backend.awaited("/pay", 2);
    sessions.push(begin(&served.owner, "look 2"));
    drop(served);
    backend.hold(None);

    let served = workdir.serve(&AGENT);
    let resumed = served.owner.with("last-event-id", seen.last().unwrap().id.as_ref().unwrap());
    let rest = logged(resumed.stream(&at(&sessions[1], "/events"), Value::Null));
    assert_eq!([seen, rest.clone()].concat(), logged(served.owner.stream(&at(&sessions[1], "/events"), Value::Null)));
    assert!(rest.iter().any(|frame| frame.data["error"] == "outcome_unknown"));
    for session in &sessions {
        served.owner.awaited(session, "completed");
        assert!(workdir.ok(&["replay", session.as_str().unwrap()]).contains("identical"));
    }
    assert_eq!(Vec::from_iter(backend.requests_to("/pay").iter().map(|(_, body)| body["step"].clone())), [1, 2, 3]);
}

#[test]
fn shutdown_lets_runs_finish_and_leaves_slow_ones_for_the_next_start() {
    let workdir = Workdir::new();
    let backend = Backend::at(&workdir, json!({}));
    for (drain, calls_before_exit) in [("1m", 2), ("0s", 3)] {
        let served = workdir.serve(&[&AGENT[..], &["--drain", drain]].concat());
        backend.hold(Some(1));
        let earlier = backend.requests_to("/pay").len();
        let session = begin(&served.owner, "pay 2");
        backend.awaited("/pay", earlier + 1);
        served.terminate();
        eventually(|| (served.owner.get("health").status == 503).then_some(()));
        served.owner.post("agent/run", json!({"input": "look 1"})).refused(503, "shutting down");
        backend.hold(None);
        assert_eq!(served.exit_code(), Some(0));
        assert_eq!(backend.requests_to("/pay").len(), calls_before_exit);
        let served = workdir.serve(&AGENT);
        let again = served.owner.with("last-event-id", &format!("{}:1", session.as_str().unwrap()));
        assert_eq!(again.stream("agent/run/stream", json!({})).last().unwrap().data["status"], "completed");
        let steps = served.owner.awaited(&session, "completed")["turns"][0]["report"]["steps"].clone();
        assert_eq!((&steps[0]["error"], &steps[1]["args"]), (&Value::Null, &json!({"step": 2})));
    }
}

#[test]
fn a_pause_lets_the_step_end_and_outlasts_a_restart_and_a_cancel_ends_the_turn() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    backend.hold(Some(1));
    let (paused, cancelled) = (begin(&served.owner, "pay 2"), begin(&served.owner, "look 2"));
    backend.awaited("/pay", 1);
    served.owner.post("agent/chat", json!({"session_id": paused, "input": "look 1"})).refused(409, "at work");
    assert_eq!(served.owner.post(&at(&cancelled, "/cancel"), json!({})).with_status(200)["status"], "cancelled");
    assert_eq!(served.owner.post(&at(&paused, "/pause"), json!({})).with_status(200)["status"], "running");
    backend.hold(None);
    served.owner.awaited(&paused, "paused");
    drop(served);

    let served = workdir.serve(&AGENT);
    served.owner.post(&at(&paused, "/pause"), json!({})).refused(409, "not at work");
    assert_eq!(served.owner.get(&at(&cancelled, "")).json["status"], "cancelled");
    assert_eq!(served.owner.post(&at(&paused, "/resume"), json!({})).with_status(200)["waiting_for"], "approval");
    assert_eq!(served.owner.post(&at(&paused, "/cancel"), json!({})).with_status(200)["status"], "cancelled");
    assert_eq!(backend.requests_to("/pay").len(), 1);
    assert!(workdir.ok(&["replay", paused.as_str().unwrap()]).contains("identical"));
}

#[test]
fn a_cancel_holds_even_as_the_run_comes_to_a_wait() {
    let workdir = Workdir::new();
    Backend::at(&workdir, json!({}));
    let served = workdir.serve(&AGENT);
    for delay in 0..20 {
        let session =
            served.owner.post("agent/run", json!({"input": "pay 1", "background": true})).json["session_id"].clone();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        assert_eq!(served.owner.post(&at(&session, "/cancel"), json!({})).with_status(200)["status"], "cancelled");
    }
}

#[test]
fn an_idempotency_key_begins_one_run_however_often_it_is_sent() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let (asked, client) = (json!({"input": "pay 1", "approve_all": true}), served.owner.with("idempotency-key", "k"));
    client.post("agent/run", json!({"input": "pay 1", "files": ["none.txt"]})).refused(400, "none.txt");
    let reports = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| client.post("agent/run", asked.clone()).with_status(200)))
            .map(|sent| sent.join().unwrap())
    });
    let session = &reports[0]["session_id"];
    assert!(reports.iter().all(|report| report["session_id"] == *session && report["status"] == "completed"));
    served.owner.post("agent/chat", json!({"session_id": session, "input": "look 2"})).with_status(200);
    drop(served);

    let served = workdir.serve(&AGENT);
    let client = served.owner.with("idempotency-key", "k");
    assert_eq!(client.post("agent/run", asked.clone()).json["steps"][0]["tool"], "pay");
    assert_eq!(client.stream("agent/run/stream", asked).last().unwrap().data["output"], reports[0]["output"]);
    client.post("agent/run", json!({"input": "pay 2"})).refused(422, "another request");
    assert_eq!(backend.requests_to("/pay").len(), 1);
}

#[test]
fn past_the_bound_a_run_is_turned_away_until_there_is_room() {
    let workdir = Workdir::new();
    let (backend, served) =
        (Backend::at(&workdir, json!({})), workdir.serve(&[&AGENT[..], &["--max-runs", "2"]].concat()));
    backend.hold(Some(1));
    let sessions = [(); 2].map(|()| begin(&served.owner, "look 1"));
    let refusal = served.owner.post("agent/run", json!({"input": "look 1"}));
    refusal.refused(429, "2 runs");
    assert_eq!(refusal.headers["retry-after"], "10");
    served.owner.delete(&at(&sessions[0], "")).with_status(204);
    assert_eq!(served.owner.post("agent/run", json!({"input": "hello"})).json["status"], "completed");
    assert_eq!(served.owner.get("agent/sessions").json.as_array().unwrap().len(), 2);
}

#[test]
fn a_stream_shows_masked_values_but_nothing_that_a_guardrail_held_back() {
    let workdir = Workdir::new();
    let guard =
        json!({"provider": "content_guardrail", "params": {"rules": [{"pattern": "step", "stages": ["result"]}]}});
    Backend::at(&workdir, json!({"hooks": [guard], "masking": {"email": true}}));
    let served = workdir.serve(&AGENT);
    let frames: Vec<_> = served.owner.stream("agent/run/stream", json!({"input": "look 1"})).collect();
    let observation = frames.iter().find(|frame| frame.data["type"] == "observation").unwrap();
    assert_eq!([&observation.data["content"], &observation.data["data"]], [&Value::Null; 2]);

    let done = served.owner.stream("agent/run/stream", json!({"input": "ann@example.com"})).last().unwrap().data;
    assert_eq!(done["output"], "Done: ann@example.com");
    let inspected = served.owner.get(&at(&done["session_id"], "/requests/2")).with_status(200).to_string();
    assert!(inspected.contains("messages") && !inspected.contains("ann@"), "{inspected}");
}

#[test]
fn an_upload_is_cut_downloaded_in_ranges_and_forked() {
    let workdir = Workdir::with_card();
    let (served, card) = (workdir.serve(&[]), std::fs::read(workdir.path("card.mp4")).unwrap());
    let upload = served.owner.send("POST", "files?name=%E6%88%91%E7%9A%84%20clip%23.mp4", &card).with_status(201);
    let report = served
        .owner
        .post("agent/run", json!({"input": "keep 1 to 2 seconds", "files": [upload["id"]]}))
        .with_status(200);
    let (session, video) = (&report["session_id"], &report["artifacts"][0]);
    let (path, url) = (video["path"].as_str().unwrap(), video["url"].as_str().unwrap());
    assert_eq!(workdir.seconds(path), 1.0);
    let part = served.owner.with("range", "bytes=4-11").get(url);
    assert_eq!((part.status, &part.bytes[..]), (206, &std::fs::read(path).unwrap()[4..12]));
    served.owner.with("range", "bytes=99999999-").get(url).refused(416, "range");

    let fork =
        served.owner.post(&at(session, "/fork"), json!({"at": 1, "input": "keep 1 to 3 seconds"})).with_status(200);
    assert_eq!((workdir.seconds(fork["artifacts"][0]["path"].as_str().unwrap()), workdir.seconds(path)), (2.0, 1.0));
    let ticket = served.owner.post(&at(session, "/ticket"), json!({})).json["ticket"].clone();
    let with_ticket =
        |url: &str| Client::of(&served.owner.url).get(&format!("{url}?ticket={}", ticket.as_str().unwrap())).status;
    assert_eq!(
        [url, fork["artifacts"][0]["url"].as_str().unwrap(), &at(session, "")].map(with_ticket),
        [200, 401, 401]
    );

    served.owner.delete(&at(session, "")).with_status(204);
    served.owner.get(url).refused(404, "no session");
    let files = served.owner.get("files").json;
    let kept = files.as_array().unwrap().iter().find(|file| file["path"] == path).unwrap();
    assert_eq!(served.owner.get(kept["url"].as_str().unwrap()).bytes, std::fs::read(path).unwrap());
}
