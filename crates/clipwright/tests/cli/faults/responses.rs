//! The agent on default settings, against a Responses server and a tool that misbehave.
//!
//! A run must end with the whole answer, having run each step of an `external` tool exactly once and sent only valid
//! input. It must then replay without a request, and leave no key on disk.

use std::collections::BTreeSet;
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::server::read_request;
use crate::service::eventually;
use crate::workdir::{Ran, Workdir};

const ANSWER: &str = "Fertig, 完成.";
const KEY: &str = "sk-test-9876543210zyxwvutsrq";
const CUT_ARGUMENTS: &str = r#"{"step": "s0 and th"#;
const WINDOW_BYTES: usize = 90_000;
const RETRY_AFTER: Duration = Duration::from_millis(700);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    None,
    MalformedArguments,
    EmptyArguments,
    UnknownTool,
    RepeatedIds,
    /// Responses has no finish reason; here the message before the call is labelled as the final answer.
    CallLabelledStop,
    SameCallForever,
    RateLimited,
    NoCredit,
    ServerErrors,
    ConnectionDropped,
    StreamEndsInText,
    StreamEndsInCall,
    CallCutByLength,
    ContextOverflow,
    ToolHangs,
    ToolFails,
    HugeResult,
    KilledInTool,
}

struct Scripted {
    fault: Fault,
    steps: usize,
    /// When each request to the model came, and its size.
    requests: Vec<(Instant, usize)>,
    /// What was wrong with any of them.
    flaws: Vec<&'static str>,
    reasoning_passed_back: usize,
    /// The argument of each call that reached the tool.
    done: Vec<Value>,
    /// Connections that get no answer.
    held: Vec<TcpStream>,
}

impl Scripted {
    fn serve(&mut self, mut stream: TcpStream) {
        let (path, _, request) = read_request(&stream);
        let (status, headers, body) = match path.as_str() {
            "/v1/responses" => self.model(&request),
            "/tool" => {
                self.done.push(request["step"].clone());
                match (self.fault, self.done.len()) {
                    (Fault::ToolHangs | Fault::KilledInTool, 2) => return self.held.push(stream),
                    (Fault::ToolFails, 2) => (500, String::new(), "out of paper".to_owned()),
                    (Fault::HugeResult, 2) => (200, String::new(), "row ".repeat(1_250_000)),
                    (Fault::ContextOverflow, _) => (200, String::new(), "row ".repeat(2000)),
                    _ => (200, String::new(), "row ".repeat(250)),
                }
            }
            _ => refusal(404, "not_found", "No such route"),
        };
        let is_dropped = self.fault == Fault::ConnectionDropped && self.requests.len() == 1;
        let length = body.len() + usize::from(is_dropped);
        let _ = write!(
            stream,
            "HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
    }

    fn model(&mut self, request: &Value) -> (u16, String, String) {
        let (input, size) = (request["input"].as_array().unwrap(), request.to_string().len());
        self.requests.push((Instant::now(), size));
        self.reasoning_passed_back += input.iter().filter(|item| item["type"] == "reasoning").count();
        let number = self.requests.len();
        if let Some(flaw) = flaw_in(request).or((number > 80).then_some("too many requests")) {
            self.flaws.push(flaw);
            return refusal(400, "invalid_value", flaw);
        }
        let call = |id: &str, tool: &str, arguments: &str| {
            let item_id = format!("fc_{number}_{}", arguments.bytes().map(usize::from).sum::<usize>());
            json!({"type": "function_call", "id": item_id, "call_id": id, "name": tool, "arguments": arguments})
        };
        let message = |text: &str| {
            let content = json!([{"type": "output_text", "text": text}]);
            json!({"type": "message", "id": format!("msg_{number}"), "phase": "final_answer", "content": content})
        };
        let (id, step) = (format!("call_{number}"), |step: usize| json!({"step": format!("s{step}")}).to_string());
        let wants_summary = request["tools"].is_null() || input.last().unwrap().to_string().contains("<summary>");
        let (items, status) = match (self.fault, number) {
            (Fault::RateLimited, 1..=3) => {
                let (status, _, body) = refusal(429, "rate_limit_exceeded", "Too fast");
                return (status, format!("Retry-After: {}\r\n", RETRY_AFTER.as_secs_f64()), body);
            }
            (Fault::NoCredit, _) => return refusal(429, "insufficient_quota", "The account is empty"),
            (Fault::ServerErrors, 1) => return refusal(500, "server_error", "Broken"),
            (Fault::ServerErrors, 2) => (vec![call(&id, "work", &step(9))], Some("failed")),
            (Fault::ContextOverflow, _) if size > WINDOW_BYTES => {
                return refusal(400, "context_length_exceeded", "Your input exceeds the context window of this model.");
            }
            _ if wants_summary => (vec![message("<summary>Some steps are done.</summary>")], Some("completed")),
            (Fault::SameCallForever, _) => (vec![call(&id, "work", &step(0))], Some("completed")),
            (Fault::MalformedArguments, 1..=2) => {
                (vec![call(&id, "work", &format!("{{step: {number},}}"))], Some("completed"))
            }
            (Fault::EmptyArguments, 1) => (vec![call(&id, "work", "")], Some("completed")),
            (Fault::UnknownTool, 1) => (vec![call(&id, "play", &step(0))], Some("completed")),
            (Fault::RepeatedIds, 1) => {
                (vec![call(&id, "work", &step(0)), call(&id, "work", &step(1))], Some("completed"))
            }
            (Fault::CallLabelledStop, 1) => (vec![message("On it."), call(&id, "work", &step(0))], Some("completed")),
            (Fault::ConnectionDropped | Fault::StreamEndsInText, 1) => (vec![message("Fert")], None),
            (Fault::StreamEndsInCall, 1) => (vec![call(&id, "work", CUT_ARGUMENTS)], None),
            (Fault::CallCutByLength, 1) => (vec![call(&id, "work", CUT_ARGUMENTS)], Some("incomplete")),
            _ if self.done.len() >= self.steps => (vec![message(ANSWER)], Some("completed")),
            _ => (vec![call(&id, "work", &step(self.done.len()))], Some("completed")),
        };
        let reasoning =
            json!({"type": "reasoning", "id": format!("rs_{number}"), "summary": [], "encrypted_content": "x"});
        (200, String::new(), stream_of(&[vec![reasoning], items].concat(), status, size / 4))
    }
}

fn refusal(status: u16, code: &str, message: &str) -> (u16, String, String) {
    (status, String::new(), json!({"error": {"code": code, "message": message}}).to_string())
}

/// With no `status` it stops within its last item.
fn stream_of(items: &[Value], status: Option<&str>, input_tokens: usize) -> String {
    let mut events = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let begun = json!({"type": item["type"], "id": item["id"], "call_id": item["call_id"], "name": item["name"]});
        let (kind, delta) = match item["type"].as_str() {
            Some("message") => ("response.output_text.delta", &item["content"][0]["text"]),
            Some("function_call") => ("response.function_call_arguments.delta", &item["arguments"]),
            _ => ("response.reasoning_summary_text.delta", &Value::Null),
        };
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": begun}));
        events.push(json!({"type": kind, "output_index": index, "delta": delta}));
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }
    match status {
        None => drop(events.pop()),
        Some(status) => events.push(json!({"type": format!("response.{status}"), "response": {
            "status": status,
            "output": items,
            "error": (status == "failed").then(|| json!({"code": "server_error", "message": "Broken"})),
            "incomplete_details": (status == "incomplete").then(|| json!({"reason": "max_output_tokens"})),
            "usage": {"input_tokens": input_tokens, "output_tokens": 10},
        }})),
    }
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect()
}

/// What a real server would refuse the request for.
fn flaw_in(request: &Value) -> Option<&'static str> {
    let input = request["input"].as_array()?;
    let (mut ids, mut unanswered, mut follows_reasoning) = (BTreeSet::new(), BTreeSet::new(), false);
    for (place, item) in input.iter().enumerate() {
        let (kind, call_id) = (item["type"].as_str().unwrap_or("user"), item["call_id"].as_str().unwrap_or_default());
        let arguments = serde_json::from_str::<Value>(item["arguments"].as_str().unwrap_or_default());
        let flaw = match kind {
            _ if item["id"].as_str().is_some_and(|id| !ids.insert(id)) => Some("a repeated item id"),
            "reasoning" if !item["encrypted_content"].is_string() => Some("reasoning that was not stored"),
            "reasoning" if input.get(place + 1).is_none_or(|next| next["id"].is_null()) => Some("reasoning alone"),
            "message" | "function_call" if item["id"].is_string() && !follows_reasoning => {
                Some("an id without its reasoning")
            }
            "function_call" if call_id.is_empty() || !ids.insert(call_id) => Some("an empty or repeated call id"),
            "function_call" if arguments.is_err() => Some("arguments that are not JSON"),
            "function_call_output" if !unanswered.remove(call_id) => Some("a result without its call"),
            "user" | "reasoning" if !unanswered.is_empty() => Some("a call without its result"),
            _ => None,
        };
        if flaw.is_some() {
            return flaw;
        }
        unanswered.extend((kind == "function_call").then_some(call_id));
        follows_reasoning = kind == "reasoning" || follows_reasoning && item["id"].is_string();
    }
    let is_stored = (request["store"] != false).then_some("it would be stored");
    is_stored.or((!unanswered.is_empty()).then_some("a call without its result"))
}

fn check(fault: Fault) {
    let (workdir, listener) = (Workdir::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", listener.local_addr().unwrap());
    let steps = if fault == Fault::ContextOverflow { 16 } else { 3 };
    let (requests, flaws, done, held) = Default::default();
    let server = Arc::new(Mutex::new(Scripted { fault, steps, requests, flaws, reasoning_passed_back: 0, done, held }));
    let serving = Arc::clone(&server);
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| serving.lock().unwrap().serve(stream)));

    let parameters = json!({"type": "object", "properties": {"step": {"type": "string"}}, "required": ["step"]});
    let timeout = if fault == Fault::ToolHangs { "2s" } else { "5m" };
    let tool = json!({"name": "work", "parameters": parameters, "url": format!("{url}/tool"), "timeout": timeout});
    let agent = json!({
        "policy": {"provider": "react_loop"},
        "model": {"provider": "openai", "params": {"model": "m", "base_url": format!("{url}/v1"), "api": "responses"}},
        "tools": [{"provider": "http", "params": tool}],
    });
    std::fs::write(workdir.path("agent.yaml"), json!({"agent": agent}).to_string()).unwrap();
    let start = |args: &[&str]| {
        let mut command = workdir.command(args);
        command.env("OPENAI_API_KEY", KEY).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut child = start(&["run", "Work.", "--config", "agent.yaml", "--session", "s", "--yes", "--json"]);
    if fault == Fault::KilledInTool {
        eventually(|| (!server.lock().unwrap().held.is_empty()).then_some(()));
        child.kill().unwrap();
        child.wait().unwrap();
        child = start(&["resume", "s", "--yes", "--json"]);
    }
    let ran = Ran::from(child.wait_with_output().unwrap());
    let requests = server.lock().unwrap().requests.clone();
    assert_eq!(server.lock().unwrap().flaws, [""; 0]);
    if let Fault::SameCallForever | Fault::NoCredit = fault {
        let most = if fault == Fault::NoCredit { 1 } else { 6 };
        assert!(ran.code == Some(1) && (1..=most).contains(&requests.len()), "{} requests: {ran:?}", requests.len());
        return;
    }
    assert!(ran.code == Some(0) && ran.json()["output"] == ANSWER, "{ran:?}");
    assert!(requests.iter().all(|(_, size)| *size <= 200_000));
    match fault {
        Fault::RateLimited => assert!(requests[..4].windows(2).all(|pair| pair[1].0 - pair[0].0 >= RETRY_AFTER)),
        Fault::ContextOverflow => assert!(requests.iter().any(|(_, size)| *size > WINDOW_BYTES)),
        _ => {}
    }

    assert!(workdir.ok(&["replay", "s"]).contains("identical"));
    let server = server.lock().unwrap();
    assert_eq!(server.done, Vec::from_iter((0..steps).map(|step| json!(format!("s{step}")))));
    assert!(server.requests.len() == requests.len() && server.reasoning_passed_back > 0);
    let mut files =
        walkdir::WalkDir::new(workdir.path("")).into_iter().flatten().flat_map(|file| std::fs::read(file.path()));
    assert!(!files.any(|bytes| String::from_utf8_lossy(&bytes).contains(KEY)));
}

macro_rules! faults {
    ($($test:ident: $fault:ident,)*) => {$(
        #[test]
        fn $test() {
            check(Fault::$fault);
        }
    )*};
}

faults! {
    no_fault: None,
    malformed_arguments: MalformedArguments,
    empty_arguments: EmptyArguments,
    unknown_tool: UnknownTool,
    repeated_ids: RepeatedIds,
    call_labelled_stop: CallLabelledStop,
    same_call_forever: SameCallForever,
    rate_limited: RateLimited,
    no_credit: NoCredit,
    server_errors: ServerErrors,
    connection_dropped: ConnectionDropped,
    stream_ends_in_text: StreamEndsInText,
    stream_ends_in_call: StreamEndsInCall,
    call_cut_by_length: CallCutByLength,
    context_overflow: ContextOverflow,
    tool_hangs: ToolHangs,
    tool_fails: ToolFails,
    huge_result: HugeResult,
    killed_in_tool: KilledInTool,
}
