//! `clipwright mcp`, and `/mcp` of the service.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::backend::Backend;
use crate::server::{Server, calls, says};
use crate::service::{Client, eventually};
use crate::workdir::Workdir;

/// For tests that want each result at once, however slow the machine.
const PATIENT: [&str; 2] = ["--mcp-answer-within", "1h"];

/// A host that has shaken hands with `clipwright mcp`.
struct Host {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    asked: u32,
}

impl Host {
    fn at(workdir: &Workdir, args: &[&str]) -> Self {
        let mut child =
            workdir.command(&["mcp"]).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut host = Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, asked: 0 };
        host.ask("initialize", greeting());
        host.result();
        host.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        host
    }

    fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.asked += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.asked, "method": method, "params": params}));
    }

    /// Every line on the way must be a message of the protocol.
    fn first(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let messages = self.lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.inspect(|message| assert_eq!(message["jsonrpc"], "2.0")).find(is_wanted).unwrap()
    }

    fn result(&mut self) -> Value {
        self.first(|message| message.get("id").is_some())["result"].take()
    }

    fn begin(&mut self, tool: &str, args: Value) {
        self.ask("tools/call", json!({"name": tool, "arguments": args, "_meta": {"progressToken": self.asked + 1}}));
    }

    /// The structured content.
    fn call(&mut self, tool: &str, args: Value) -> Value {
        self.begin(tool, args);
        let asked = self.asked;
        let mut result = self.first(|message| message["id"] == asked)["result"].take();
        assert_eq!(result["isError"], result["structuredContent"]["error"].is_object(), "{result}");
        result["structuredContent"].take()
    }

    /// The same, once the call is no longer running.
    fn call_to_end(&mut self, tool: &str, args: Value) -> Value {
        let mut result = self.call(tool, args);
        while result["status"] == "running" {
            result = self.call("wait_for_result", json!({"session_id": result["session_id"]}));
        }
        result
    }

    /// The ids of its FFmpegs, once there is one.
    fn ffmpegs(&self) -> Vec<String> {
        let is_own = |id: &String| {
            let stat = stat_of(id);
            stat.contains("(ffmpeg)") && stat.split(' ').nth(3) == Some(&self.child.id().to_string())
        };
        let ids = || std::fs::read_dir("/proc").unwrap().flatten().flat_map(|entry| entry.file_name().into_string());
        eventually(|| Some(Vec::from_iter(ids().filter(is_own))).filter(|own| !own.is_empty()))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(super) fn is_alive(id: &str) -> bool {
    stat_of(id).rsplit_once(") ").is_some_and(|(_, state)| !state.starts_with('Z'))
}

fn stat_of(id: &str) -> String {
    std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default()
}

fn greeting() -> Value {
    json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}})
}

fn post(client: &Client, method: &str, params: Value) -> crate::service::Reply {
    let client = client.with("accept", "application/json, text/event-stream").with("content-type", "application/json");
    client.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

fn connected(client: &Client) -> Client {
    client.with("mcp-session-id", post(client, "initialize", greeting()).headers["mcp-session-id"].to_str().unwrap())
}

fn result_over_http(client: &Client, method: &str, params: Value) -> Value {
    let stream = String::from_utf8(post(client, method, params).bytes).unwrap();
    serde_json::from_str::<Value>(stream.rsplit("data: ").next().unwrap().lines().next().unwrap()).unwrap()["result"]
        .take()
}

#[test]
fn a_host_keeps_several_timelines_and_follows_a_request_up() {
    let workdir = Workdir::new();
    workdir.card("30", 4, "card.mp4");
    let mut host = Host::at(&workdir, &PATIENT);
    let first = host.call("trim_video", json!({"video_path": "card.mp4", "end": 3}))["session_id"].take();
    assert_eq!(host.call("trim_video", json!({"start": 1}))["data"]["duration"], 2.0);
    host.call("trim_video", json!({"video_path": "card.mp4", "start": 3, "session_id": "other"}));
    // Calls that come together take turns.
    (0..2).for_each(|_| host.begin("trim_video", json!({"start": 0.5, "session_id": first})));
    assert!((0..2).all(|_| host.result()["isError"] == false));
    let exported = host.call("export_video", json!({"session_id": first}));
    assert_eq!(workdir.seconds(exported["artifacts"][0]["path"].as_str().unwrap()), 1.0);

    host.begin("look_at", json!({"times": [0, -0.5], "session_id": first}));
    let looked = host.result();
    assert!([1, 2].iter().all(|block| looked["content"][block]["mimeType"] == "image/jpeg"), "{looked}");

    let outside = tempfile::NamedTempFile::new().unwrap();
    for (tool, args, part) in [
        ("export_video", json!({"output_path": "x.mp4"}), "names its outputs"),
        ("trim_video", json!({"video_path": outside.path()}), "folder being served"),
        ("trim_video", json!({"session_id": "../x"}), "cannot name a session"),
        ("trim_video", json!({"strat": 1}), "strat"),
        ("trim", json!({}), "no tool named"),
        ("edit_video", json!({"files": ["card.mp4"]}), "request"),
    ] {
        let error = host.call(tool, args)["error"].take();
        assert!(error["kind"] == "bad_input" && error["message"].as_str().unwrap().contains(part), "{error}");
    }

    let asked = host.call("edit_video", json!({"request": "make it nice for zorp", "files": r#"["card.mp4"]"#}));
    assert_eq!(asked["waiting_for"], "answer", "{asked}");
    host.begin("edit_video", json!({"request": "keep 1s to 2s", "session_id": asked["session_id"]}));
    let edited = host.result();
    assert_eq!(edited["content"][1]["mimeType"], "image/jpeg", "{edited}");
    // With structured content, some hosts would drop the image.
    assert_eq!(edited.get("structuredContent"), None);
    let data: Value = serde_json::from_str(edited["content"][2]["text"].as_str().unwrap()).unwrap();
    assert_eq!(workdir.seconds(data["artifacts"][0]["path"].as_str().unwrap()), 1.0);

    host.child.stdin = None;
    assert!(host.child.wait().unwrap().success());
    // The sheet's session has gone.
    assert_eq!(workdir.run(&["sessions", "list", "--json"]).json().as_array().unwrap().len(), 3);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
fn a_cancellation_or_the_end_of_the_input_stops_a_render() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=s=640x360:r=30:d=1 -preset ultrafast second.mp4");
    workdir.ffmpeg("-stream_loop 300 -i second.mp4 -c copy long.mp4");
    let mut host = Host::at(&workdir, &PATIENT);
    for session in ["cancelled", "left"] {
        host.begin("export_video", json!({"video_path": "long.mp4", "session_id": session}));
        let call = host.asked;
        host.first(|news| news["params"]["progressToken"] == call && news.to_string().contains("Rendering"));
        let ffmpegs = host.ffmpegs();
        if session == "left" {
            host.child.stdin = None;
            assert!(host.child.wait().unwrap().success());
        } else {
            host.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": call}}));
        }
        let log = || workdir.read(&format!("home/logs/{}/{session}.session.jsonl", workdir.list("home/logs")[0]));
        eventually(|| {
            (log().contains(r#""status":"cancelled""#) && !ffmpegs.iter().any(|id| is_alive(id))).then_some(())
        });
    }
    assert_eq!(workdir.list("output"), [""; 0]);
}

#[test]
fn a_host_approves_nothing_and_reaches_no_other_users_session() {
    let (workdir, model) = (Workdir::new(), Server::reciting([calls("pay", json!({})), says("Paid."), says("Hello.")]));
    let tool = |name, effect| json!({"provider": "http", "params": {"name": name, "effect": effect, "url": format!("{}/tool", model.url)}});
    let agent = json!({"agent": {"tools": [tool("pay", "external"), tool("look", "reads")]}});
    std::fs::write(workdir.path("agent.yaml"), agent.to_string()).unwrap();
    let served = workdir.serve(&["--config", "agent.yaml", "--model", &model.model()]);
    let call = |client: &Client, tool: &str, args: Value| {
        result_over_http(client, "tools/call", json!({"name": tool, "arguments": args}))["structuredContent"].take()
    };

    // The owner's token has the right to approve.
    let owner = connected(&served.owner);
    let tools = result_over_http(&owner, "tools/list", json!({}))["tools"].take();
    let hints = tools.as_array().unwrap().iter().map(|tool| json!([tool["name"], tool["annotations"]["readOnlyHint"]]));
    assert_eq!(
        Value::from_iter(hints),
        json!([["ask_agent", false], ["look", true], ["wait_for_result", true], ["cancel_run", false]])
    );
    assert_eq!(call(&owner, "pay", json!({}))["error"]["kind"], "denied");
    let waiting = call(&owner, "ask_agent", json!({"request": "Pay the secret bill.", "session_id": "s"}));
    assert_eq!(waiting["waiting_for"], "approval");
    assert_eq!(call(&owner, "ask_agent", json!({"request": "yes", "session_id": "s"}))["error"]["kind"], "denied");
    assert!(model.requests_to("/tool").is_empty());
    assert_eq!(
        served.owner.post("agent/sessions/s/resume", json!({"answer": "yes"})).with_status(200)["output"],
        "Paid."
    );

    let ann = served.user("ann", json!({}), &[]);
    let borrowed = ann.with("mcp-session-id", &owner.headers.last().unwrap().1);
    assert_eq!(post(&borrowed, "tools/list", json!({})).status, 404);
    assert_eq!(call(&connected(&ann), "ask_agent", json!({"request": "Hi.", "session_id": "s"}))["content"], "Hello.");
    assert!(model.prompts()[1].contains("secret bill") && !model.prompts()[2].contains("secret bill"));
}

#[test]
fn a_long_call_goes_on_after_its_answer_and_can_be_waited_for_or_cancelled() {
    let workdir = Workdir::new();
    let backend = Backend::at(&workdir, json!({}));
    let args = ["--config", "agent.yaml", "--mcp-answer-within", "200ms"];
    let (mut host, session) = (Host::at(&workdir, &args), json!({"session_id": "s"}));
    backend.hold(Some(1));
    let running = host.call("ask_agent", json!({"request": "look 1", "session_id": "s"}));
    assert!(
        running["status"] == "running" && running["note"].as_str().unwrap().contains("wait_for_result"),
        "{running}"
    );
    backend.awaited("/look", 1);
    assert_eq!(host.call("look", json!({"step": 7, "session_id": "s"}))["status"], "running");
    assert_eq!(host.call("wait_for_result", session.clone())["status"], "running");
    // A host that gives up on waiting stops nothing.
    host.begin("wait_for_result", session.clone());
    let cancellation = json!({"requestId": host.asked});
    host.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": cancellation}));
    host.ask("tools/list", json!({}));
    host.first(|message| message["result"]["tools"].is_array());

    backend.hold(None);
    let ended = host.call_to_end("wait_for_result", session.clone());
    assert_eq!((&ended["status"], &ended["data"]), (&json!("completed"), &json!({"step": 7})), "{ended}");
    assert!(ended["earlier"][0]["content"].as_str().unwrap().starts_with("Done"), "{ended}");
    assert_eq!(backend.requests_to("/look").len(), 2);
    // Another process has the result from the log.
    assert_eq!(Host::at(&workdir, &args).call_to_end("wait_for_result", session.clone())["data"], ended["data"]);
    assert_eq!(host.call_to_end("wait_for_result", json!({"session_id": "none"}))["error"]["kind"], "bad_input");

    backend.hold(Some(1));
    assert_eq!(host.call("look", json!({"step": 1, "session_id": "s"}))["status"], "running");
    backend.awaited("/look", 3);
    assert_eq!(host.call_to_end("cancel_run", session)["status"], "cancelled");
}

#[test]
fn every_schema_on_offer_is_plain() {
    fn check(schema: &Value) {
        let keywords = "type description enum properties required items minimum maximum minItems maxItems minLength maxLength pattern";
        let Some(choices) = schema["anyOf"].as_array() else {
            assert!(schema["type"].as_str().is_some_and(|kind| kind != "null"), "{schema}");
            assert!(
                schema.as_object().unwrap().keys().all(|key| keywords.split(' ').any(|known| known == key)),
                "{schema}"
            );
            assert!(schema["enum"].as_array().into_iter().flatten().all(Value::is_string), "{schema}");
            let properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
            return properties.chain(schema.get("items")).for_each(check);
        };
        choices.iter().for_each(check);
    }
    let workdir = Workdir::new();
    let mut host = Host::at(&workdir, &[]);
    host.ask("tools/list", json!({}));
    let tools = host.result()["tools"].take();
    tools.as_array().unwrap().iter().for_each(|tool| check(&tool["inputSchema"]));
    let analyze = tools.as_array().unwrap().iter().find(|tool| tool["name"] == "analyze_video").unwrap();
    assert!(
        analyze["inputSchema"]["properties"]["analysis_type"]["enum"].as_array().unwrap().contains(&json!("scene"))
    );
}
