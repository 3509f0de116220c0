//! Whole models against a server on loopback.

use clipwright_harness::{Message, Model, ModelError, ModelReply};
use serde_json::json;

use crate::server::{Answer, Server};
use crate::{asking, complete, model};

/// Cargo sets it for every test, and setting a variable from a test is unsafe.
const KEY_VARIABLE: &str = "CARGO_PKG_NAME";
const KEY: &str = env!("CARGO_PKG_NAME");

fn unfinished(text: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": {"content": text}}]}))
}

fn whole(text: &str) -> String {
    format!("{}data: {}\n\ndata: [DONE]\n\n", unfinished(text), json!({"choices": [{"finish_reason": "stop"}]}))
}

fn refusal(status: u16, headers: &str, message: &str) -> Answer {
    Answer::Status(status, headers.into(), json!({"error": {"message": message}}).to_string())
}

async fn ask(model: &dyn Model) -> (Result<ModelReply, ModelError>, Vec<String>) {
    complete(model, asking(&[Message::user("Hi")])).await
}

#[tokio::test]
async fn calls_share_one_connection() {
    let server = Server::start(["a", "b", "c"].map(|text| Answer::Stream(whole(text)))).await;
    let model = model("compatible", &format!("{}/?api-version=1", server.url), json!({}));
    for text in ["a", "b", "c"] {
        let (reply, deltas) = ask(&*model).await;
        assert_eq!((reply.unwrap().said.text, deltas), (text.into(), vec![text.into()]));
    }
    let last = &server.received()[2];
    assert!(last.head.starts_with("POST /v1/chat/completions?api-version=1 ") && !last.head.contains("authorization"));
    assert_eq!((last.connection, &last.body["messages"]), (0, &json!([{"role": "user", "content": "Hi"}])));
}

#[tokio::test]
async fn broken_attempts_are_reset_and_retried() {
    let script = [
        refusal(500, "", "Oops"),
        Answer::ThenHangUp(unfinished("a")),
        Answer::Stream(unfinished("b")),
        // A closing marker is enough, though the response never ends.
        Answer::ThenSilence(whole("c")),
    ];
    let server = Server::start(script).await;
    let (reply, deltas) = ask(&*model("compatible", &server.url, json!({"retry": {"first_delay": "1ms"}}))).await;
    assert_eq!((reply.unwrap().said.text, deltas.concat()), ("c".into(), "!a!b!c".into()));
}

#[tokio::test]
async fn retry_after_is_read() {
    let server = Server::start([refusal(429, "Retry-After: 120\r\n", "Slow down")]).await;
    let outcome = ask(&*model("compatible", &server.url, json!({}))).await.0;
    assert!(matches!(outcome, Err(ModelError::Retry { after: Some(wait), .. }) if wait.as_secs() == 120));
}

#[tokio::test]
async fn silence_and_endless_keep_alives_time_out() {
    for (answer, param) in
        [(Answer::ThenSilence(unfinished("a")), "idle_timeout"), (Answer::KeepAlives, "queue_timeout")]
    {
        let server = Server::start([answer]).await;
        let outcome = ask(&*model("compatible", &server.url, json!({param: "30ms", "retry": {"attempts": 1}}))).await.0;
        assert!(matches!(&outcome, Err(ModelError::Retry { message, .. }) if message.contains(param)), "{outcome:?}");
    }
}

#[tokio::test]
async fn the_key_is_sent_and_never_quoted() {
    for (provider, lines) in [
        ("openai", ["POST /v1/chat/completions ", "authorization: Bearer clipwright-models\r\n", "application/json"]),
        ("anthropic", ["POST /v1/messages ", "x-api-key: clipwright-models\r\n", "anthropic-version: 2023-06-01"]),
    ] {
        let server = Server::start([refusal(401, "", &format!("Incorrect key: {KEY}."))]).await;
        let outcome = ask(&*model(provider, &server.url, json!({"api_key_env": KEY_VARIABLE}))).await.0;
        let message = format!("{provider}:m: status 401: Incorrect key: [key]; check the key in {KEY_VARIABLE}");
        assert_eq!(outcome, Err(ModelError::Rejected { message }));
        let head = &server.received()[0].head;
        assert!(lines.iter().all(|line| head.contains(line)), "{head}");
    }
}

#[tokio::test]
async fn a_missing_key_is_named_before_any_request() {
    let server = Server::start([]).await;
    let outcome = ask(&*model("openai", &server.url, json!({"api_key_env": "CLIPWRIGHT_UNSET"}))).await.0;
    let message = "openai:m: CLIPWRIGHT_UNSET is not set; set it to your API key".into();
    assert_eq!((outcome, server.received().len()), (Err(ModelError::Rejected { message }), 0));
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([Answer::Stream(whole("a"))]).await;
    let server = Server::start([refusal(307, &format!("Location: {}\r\n", elsewhere.url), "Moved")]).await;
    let outcome = ask(&*model("compatible", &server.url, json!({}))).await.0;
    assert!(
        matches!(&outcome, Err(ModelError::Rejected { message }) if message.contains("redirects are not followed"))
    );
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn a_refused_connection_is_given_up_soon_for_the_fallback() {
    // Bound but not listening, so the port stays ours and refuses.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let (url, once) = (format!("http://{}", closed.local_addr().unwrap()), json!({"attempts": 1}));
    let Err(ModelError::Retry { message, after }) = ask(&*model("llamacpp", &url, json!({"retry": once}))).await.0
    else {
        panic!("a refused connection may pass");
    };
    assert!(message.contains(&format!("cannot connect to {url}")) && message.contains("start the server"), "{message}");
    assert!(after.unwrap().as_millis() <= 500);

    let server = Server::start([Answer::Stream(whole("a"))]).await;
    let fallback = json!({"provider": "vllm", "params": {"model": "n", "base_url": server.url}});
    let reply = ask(&*model("llamacpp", &url, json!({"retry": once, "fallback": fallback}))).await.0.unwrap();
    assert_eq!((&*reply.model, &*reply.said.text), ("vllm:n", "a"));
}

fn response(text: &str) -> Answer {
    let message = json!({"type": "message", "content": [{"type": "output_text", "text": text}]});
    Answer::Stream(json!({"status": "completed", "output": [message]}).to_string())
}

fn paths(server: &Server) -> Vec<String> {
    server.received().iter().map(|request| request.head.split(' ').nth(1).unwrap().replace("/v1/", "")).collect()
}

#[tokio::test]
async fn a_server_that_asks_for_responses_gets_them_from_then_on_unless_chat_is_set() {
    let asks = || refusal(400, "", "Tools are not supported here. Please use /v1/responses instead.");
    let server = Server::start([asks(), refusal(404, "", "No route"), asks(), response("a"), response("b")]).await;
    let moving = model("openai", &server.url, json!({}));
    let error = ask(&*moving).await.0.unwrap_err().to_string();
    assert!(error.contains("No route") && error.contains("Tools are not supported"), "{error}");
    for text in ["a", "b"] {
        assert_eq!(ask(&*moving).await.0.unwrap().said.text, text);
    }
    assert_eq!(paths(&server), ["chat/completions", "responses", "chat/completions", "responses", "responses"]);

    let server = Server::start([asks(), refusal(400, "", "Unknown field")]).await;
    let error = ask(&*model("openai", &server.url, json!({"api": "chat"}))).await.0.unwrap_err();
    assert!(error.to_string().ends_with("set `api: responses`"), "{error}");
    assert!(ask(&*model("openai", &server.url, json!({}))).await.0.is_err());
    assert_eq!(paths(&server), ["chat/completions"; 2]);
}

#[tokio::test]
async fn reasoning_that_a_server_refuses_is_left_out() {
    for (message, asks_again) in
        [("Encrypted content is not supported here.", false), ("invalid_encrypted_content", true)]
    {
        let server = Server::start([refusal(400, "", message), response("a"), response("b")]).await;
        let model = model("openai", &server.url, json!({"api": "responses"}));
        assert!(ask(&*model).await.0.is_ok() && ask(&*model).await.0.is_ok());
        let asks: Vec<_> = server.received().iter().map(|request| request.body["include"] != json!([])).collect();
        assert_eq!(asks, [true, false, asks_again]);
    }
}

#[tokio::test]
async fn the_waits_for_a_per_minute_limit_grow_to_outlast_it() {
    let limited = || refusal(429, "", "insufficient_quota, see error-code#token-limit");
    let server =
        Server::start([limited(), limited(), limited(), limited(), Answer::Stream(whole("a")), limited()]).await;
    let (model, mut waits) =
        (model("qwen", &server.url, json!({"retry": {"attempts": 1}, "breaker": {"failures": 9}})), Vec::new());
    for _ in 0..6 {
        if let Err(ModelError::Retry { after: Some(wait), .. }) = ask(&*model).await.0 {
            waits.push(wait.as_secs());
        }
    }
    assert_eq!(waits, [1, 4, 16, 60, 1]);
}
