//! A scripted Chat Completions model and its one tool, on loopback. They cost next to nothing, so what a load run
//! measures is the harness.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use axum::Router;
use axum::routing::post;
use axum::serve::ListenerExt;
use clipwright_harness::{Error, Result, fill};
use serde_json::{Value, json};
use tokio::sync::oneshot;

pub(super) const TOOL_CALLS: usize = 2;

/// Serves from a thread of its own until it is dropped.
pub struct ScriptedModel {
    url: String,
    _stop: oneshot::Sender<()>,
}

impl ScriptedModel {
    /// Starts the server. Each reply comes after `delay`.
    pub fn start(delay: Duration) -> Result<Self> {
        let (stop, stopped) = oneshot::channel();
        let start = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            let url = format!("http://{}", listener.local_addr()?);
            std::thread::spawn(move || {
                runtime.block_on(async {
                    tokio::select! {
                        _ = serve(listener, delay) => {}
                        _ = stopped => {}
                    }
                });
            });
            Ok(url)
        };
        Ok(Self { url: start().map_err(Error::at("a loopback port".as_ref()))?, _stop: stop })
    }

    /// The agent that uses it, as it would stand under `agent:` in a file.
    pub fn agent(&self) -> Result<Value> {
        Ok(serde_json::from_str(&fill(include_str!("../../data/load-agent.json"), &[("url", &self.url)]))?)
    }
}

async fn serve(listener: TcpListener, delay: Duration) -> io::Result<()> {
    let model = async move |body: String| {
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        let chunk = reply_to(&serde_json::from_str(&body).unwrap_or_default());
        ([("content-type", "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"))
    };
    let routes =
        Router::new().route("/v1/chat/completions", post(model)).route("/tool", post(async |body: String| body));
    axum::serve(tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true))), routes)
        .await
}

/// Looks the request up in parts, and then repeats what the tool said.
fn reply_to(request: &Value) -> Value {
    let said_by = |role: &'static str| {
        let messages = request["messages"].as_array().into_iter().flatten();
        messages.filter(move |message| message["role"] == role).filter_map(|message| message["content"].as_str())
    };
    let results: Vec<_> = said_by("tool").collect();
    let delta = if results.len() < TOOL_CALLS {
        let args = json!({"key": key_of(said_by("user").next().unwrap_or_default(), results.len())});
        let function = json!({"name": "look_up", "arguments": args.to_string()});
        json!({"tool_calls": [{"index": 0, "id": format!("call-{}", results.len()), "function": function}]})
    } else {
        json!({"content": results.join("\n")})
    };
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]})
}

pub(super) fn key_of(request: &str, part: usize) -> String {
    format!("{request}/{part}")
}
