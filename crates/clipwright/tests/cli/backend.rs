//! A scripted model and its tools that answer many runs at once, and can be made to stall.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};

use serde_json::{Value, json};

use crate::server::{calls, read_request};
use crate::service::eventually;
use crate::workdir::Workdir;

/// A request of "TOOL N" has the model call that tool N times, and then repeat the last result.
#[derive(Clone)]
pub struct Backend {
    pub url: String,
    shared: Arc<(Mutex<Seen>, Condvar)>,
}

#[derive(Default)]
struct Seen {
    /// The path, the header lines and the body of each request that is not for the model.
    requests: Vec<(String, String, Value)>,
    /// A call of this step gets no answer for now.
    held_step: Option<u64>,
}

impl Backend {
    /// Writes `agent.yaml`, with `more` among the agent's keys.
    pub fn at(workdir: &Workdir, more: Value) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let backend = Self { url: format!("http://{}", listener.local_addr().unwrap()), shared: Arc::default() };
        let tool = |name: &str, effect: &str, callback: Option<&str>| {
            let params =
                json!({"name": name, "url": format!("{}/{name}", backend.url), "effect": effect, "callback": callback});
            json!({"provider": "http", "params": params})
        };
        let mut agent = json!({
            "policy": {"provider": "react_loop"},
            "model": {"provider": "openai", "params": {"model": "mock", "base_url": format!("{}/v1", backend.url)}},
            "tools": [
                tool("look", "reads", None),
                tool("pay", "external", None),
                tool("later", "external", Some("1h")),
                tool("later_briefly", "reads", Some("300ms")),
            ],
        });
        agent.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        std::fs::write(workdir.path("agent.yaml"), json!({"agent": agent}).to_string()).unwrap();
        let serving = backend.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let backend = serving.clone();
                std::thread::spawn(move || backend.answer(stream));
            }
        });
        backend
    }

    pub fn hold(&self, step: Option<u64>) {
        self.shared.0.lock().unwrap().held_step = step;
        self.shared.1.notify_all();
    }

    /// The header lines and the body of each.
    pub fn requests_to(&self, wanted: &str) -> Vec<(String, Value)> {
        let seen = self.shared.0.lock().unwrap();
        seen.requests
            .iter()
            .filter(|(path, ..)| path == wanted)
            .map(|(_, head, body)| (head.clone(), body.clone()))
            .collect()
    }

    /// The request that makes it this many.
    #[track_caller]
    pub fn awaited(&self, path: &str, count: usize) -> (String, Value) {
        eventually(|| self.requests_to(path).into_iter().nth(count - 1))
    }

    fn answer(&self, mut stream: TcpStream) {
        let (path, head, body) = read_request(&stream);
        let (status, kind, reply) = match path.as_str() {
            "/v1/chat/completions" => ("200 OK", "text/event-stream", reply_to(&body)),
            "/away" => ("307 Moved\r\nLocation: http://localhost:1/", "text/plain", String::new()),
            tool => {
                let mut seen = self.shared.0.lock().unwrap();
                seen.requests.push((path.clone(), head, body.clone()));
                drop(self.shared.1.wait_while(seen, |seen| seen.held_step.is_some_and(|step| body["step"] == step)));
                (
                    if tool.starts_with("/later") { "202 Accepted" } else { "200 OK" },
                    "application/json",
                    body.to_string(),
                )
            }
        };
        let _ = write!(stream, "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nConnection: close\r\n\r\n{reply}");
    }
}

fn reply_to(request: &Value) -> String {
    let messages = request["messages"].as_array().unwrap();
    let turn = &messages[messages.iter().rposition(|message| message["role"] == "user").unwrap()..];
    let words: Vec<_> = turn[0]["content"].as_str().unwrap().split_whitespace().collect();
    let (done, wanted) = (turn.len() / 2, words.get(1).and_then(|count| count.parse().ok()).unwrap_or(0));
    let deltas = match done < wanted {
        true => [json!({"content": "Working."}), calls(words[0], json!({"step": done + 1}))],
        false => [json!({"content": "Done: "}), json!({"content": turn[turn.len() - 1]["content"]})],
    };
    let [first, last] = deltas.map(|delta| json!({"index": 0, "delta": delta}));
    let end = json!({"index": 0, "delta": {}, "finish_reason": "stop"});
    let chunk = |choice| {
        format!("data: {}\n\n", json!({"choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 10}}))
    };
    [first, last, end].map(chunk).concat() + "data: [DONE]\n\n"
}
