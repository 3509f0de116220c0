//! What real providers sent, from the `wire` and `wire-responses` folders of the corpus.

use std::path::PathBuf;

use clipwright_harness::{Finish, ToolSpec};

use super::*;
use crate::codec::{items_of, text_of};
use crate::fault::Fault;

/// Cutting a body in two at each byte takes quadratic time, so longer ones are only fed byte by byte.
const MAX_BYTES_TO_HALVE: usize = 6000;
const POTATO_CALL: &str = "call_LabG58Uhrq9kZvR52BYKjToD";

fn folder(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CLIPWRIGHT_CORPUS").expect("CLIPWRIGHT_CORPUS is set")).join(name)
}

/// In `wire` each file's name starts with its provider's. Here one in `wire-responses` starts with `responses-`.
fn open(name: &str) -> (Codec, Vec<Value>) {
    let (file, codec) = match name.split_once('-').unwrap() {
        ("responses", rest) => (folder("wire-responses").join(rest), codec("openai", json!({"api": "responses"}))),
        (provider, _) => (folder("wire").join(name), codec(provider, json!({}))),
    };
    let recording: Value = serde_json::from_slice(&std::fs::read(file.with_extension("json")).unwrap()).unwrap();
    (codec, items_of(&recording["exchanges"]).to_vec())
}

/// Decodes an exchange, and checks that the outcome is the same however the body is cut.
fn outcome(codec: &Codec, exchange: &Value) -> Result<ModelReply, ModelError> {
    let (status, body) = (exchange["status"].as_u64().unwrap() as u16, text_of(&exchange["body"]).as_bytes());
    if status != 200 {
        return Err(Fault::from_response(status, body).into_error(&codec.model, None));
    }
    let whole = decode(codec, asking(&[]), [body]);
    assert_eq!(decode(codec, asking(&[]), body.chunks(1)), whole);
    for cut in (0..body.len()).filter(|_| body.len() <= MAX_BYTES_TO_HALVE) {
        assert_eq!(decode(codec, asking(&[]), [&body[..cut], &body[cut..]]), whole, "cut at {cut}");
    }
    let (outcome, [streamed, _]) = whole;
    outcome.inspect(|reply| assert_eq!(streamed, reply.said.text))
}

enum Expected {
    /// Text, in which `…` stands for any middle; calls; finish; input, output and cached tokens.
    Reply(&'static str, Vec<RequestedCall>, Finish, [u64; 3]),
    Rejected(&'static str),
    Retry(&'static str),
    ContextFull(u64),
}

#[rustfmt::skip]
fn expectations() -> Vec<(&'static str, Vec<Expected>)> {
    use Expected::*;
    use Finish::{Length, Stop};
    let bare = |id, tool| call(id, tool, json!({}));
    let weather = |id| vec![call(id, "get_weather", json!({"city": "Tokyo, Japan"}))];
    let capital = |id, country| vec![call(id, "get_capital", json!({"country": country}))];
    let (first, second) = ("call_REDACTED_1", "call_REDACTED_2");
    let (harbor, orchard) = ("lookup_harbor_label", "lookup_orchard_label");
    let forced = || Rejected("status 400: Thinking mode does not support this tool_choice");
    let limited = || Retry("status 429: Provider returned error: google/gemini-2.0-flash-exp:free is temporarily");
    vec![
        ("anthropic-401", vec![Rejected("status 401: API key is invalid")]),
        ("anthropic-no-argument-call", vec![Reply("", vec![bare("toolu_REDACTED_1", "ping")], Stop, [575, 35, 0])]),
        ("anthropic-parallel-calls", vec![Reply(
            "I'll call both tools simultaneously right now!",
            vec![bare("toolu_REDACTED_1", harbor), bare("toolu_REDACTED_2", orchard)], Stop, [700, 70, 0],
        )]),
        ("anthropic-redacted-thinking", vec![Reply("OK", vec![], Stop, [100, 13, 0])]),
        ("anthropic-thinking-round-trip", vec![
            Reply("Sure! Let me check…in Tokyo right away!", weather("toolu_REDACTED_1"), Stop, [671, 113, 0]),
            Reply("Here's the current weather…Enjoy your trip! 🎌", vec![], Stop, [825, 264, 0]),
        ]),
        ("deepseek-empty-arguments-on-length", vec![
            Reply("", vec![unusable(first, "file_report", CUT_OFF)], Length, [372, 16, 256]),
        ]),
        ("deepseek-forced-tool-400", vec![forced(), forced()]),
        ("deepseek-reasoning-round-trip", vec![
            Reply("", weather(first), Stop, [381, 74, 256]),
            Reply("**Current Weather in Tokyo…🧴\n\nEnjoy your trip to Tokyo!", vec![], Stop, [494, 164, 384]),
        ]),
        ("deepseek-second-call-cut", vec![Reply(
            "", vec![call(first, "page_oncall", json!({"team": "platform"})), unusable(second, "file_report", CUT_OFF)],
            Length, [434, 56, 384],
        )]),
        ("gemini-call-without-id", vec![
            Reply("", vec![bare("", "get_current_time")], Stop, [35, 74, 0]),
            Reply("The current time is Noon.", vec![], Stop, [66, 34, 0]),
        ]),
        ("llamacpp-overflow-400", vec![ContextFull(512)]),
        ("llamacpp-tools-unsupported-500", vec![Rejected("start llama-server with --jinja")]),
        ("openai-call-cut-by-length", vec![
            Reply("", vec![unusable(first, "file_report", CUT_OFF)], Length, [101, 32, 0]),
        ]),
        ("openai-parallel-calls", vec![
            Reply("", vec![bare(first, harbor), bare(second, orchard)], Stop, [157, 45, 0]),
        ]),
        ("openai-text-then-call", vec![
            Reply("I will now look up…the harbor label.", vec![bare(first, harbor)], Stop, [90, 33, 0]),
        ]),
        ("openrouter-429", vec![limited(), limited(), limited()]),
        ("openrouter-error-inside-200", vec![Rejected("Token limit reached")]),
        ("responses-call-then-text", vec![
            Reply("", capital("call_kL0PCQV7M2WMoVX8V8OtYSAL", "France"), Stop, [255, 16, 0]),
            Reply("The capital of France is Paris.", vec![], Stop, [278, 9, 0]),
        ]),
        ("responses-commentary-then-call", vec![
            Reply("I’ll check…PotatoLand.”", capital(POTATO_CALL, "PotatoLand"), Stop, [63, 69, 0]),
            Reply("The capital of PotatoLand is **Potato City**.", vec![], Stop, [147, 16, 0]),
        ]),
        ("responses-error-400", vec![Rejected("status 400: Invalid 'temperature'")]),
        ("responses-reasoning-and-usage", vec![Reply(
            "", vec![call("call_CWXgs68YprAjp6t0371hiPOI", "final_result", json!({"result": 6666}))], Stop, [53, 469, 0],
        )]),
    ]
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn every_recording_decodes_however_it_is_cut() {
    let mut names = Vec::new();
    for (name, prefix) in [("wire", ""), ("wire-responses", "responses-")] {
        let files = folder(name).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.extend(files.filter_map(|file| Some(format!("{prefix}{}", file.strip_suffix(".json")?))));
    }
    names.sort();
    assert_eq!(names, expectations().iter().map(|(name, _)| *name).collect::<Vec<_>>());

    for (name, expected) in expectations() {
        let (codec, exchanges) = open(name);
        assert_eq!(exchanges.len(), expected.len(), "{name}");
        for (exchange, expected) in exchanges.iter().zip(expected) {
            match (outcome(&codec, exchange), expected) {
                (Ok(ModelReply { said, finish, usage, .. }), Expected::Reply(text, calls, ending, tokens)) => {
                    let around = |(start, end)| said.text.starts_with(start) && said.text.ends_with(end);
                    assert!(text.split_once('…').map_or(said.text == text, around), "{name}: {}", said.text);
                    let counted = [usage.input_tokens, usage.output_tokens, usage.cached_tokens];
                    assert_eq!((said.calls, finish, counted), (calls, ending, tokens), "{name}");
                }
                (Err(ModelError::Rejected { message }), Expected::Rejected(part))
                | (Err(ModelError::Retry { message, .. }), Expected::Retry(part)) => {
                    assert!(message.contains(part), "{name}: {message}");
                }
                (Err(ModelError::ContextFull { window, .. }), Expected::ContextFull(size)) => {
                    assert_eq!(window, Some(size))
                }
                (outcome, _) => panic!("{name}: {outcome:?}"),
            }
        }
    }
}

/// The recording's second request, and ours for the same history.
fn second_requests(name: &str, id: &str, tool_says: &str) -> (Value, Value) {
    let (codec, exchanges) = open(name);
    let first = &exchanges[0]["request"];
    let words = |content: &Value| content.as_str().unwrap_or(text_of(&content[0]["text"])).to_owned();
    let by_role = |role: &str| items_of(&first["messages"]).iter().find(|message| message["role"] == role);
    let system = words(by_role("system").map_or(&first["system"], |message| &message["content"]));
    let tool = first["tools"][0].get("function").unwrap_or(&first["tools"][0]);
    let tools = [ToolSpec {
        name: text_of(&tool["name"]).into(),
        description: text_of(&tool["description"]).into(),
        parameters: tool.get("parameters").unwrap_or(&tool["input_schema"]).clone(),
    }];
    let mut said = decode(&codec, asking(&[]), [text_of(&exchanges[0]["body"]).as_bytes()]).0.unwrap().said;
    said.calls[0].id = id.into();
    let question = Message::user(words(&by_role("user").unwrap()["content"]));
    let messages = [question, Message::Assistant(said), result(id, tool_says)];
    let ours = encode(&codec, ModelRequest { system: &system, tools: &tools, ..asking(&messages) });
    (exchanges[1]["request"].clone(), ours)
}

fn remove(value: &mut Value, place: &str, field: &str) {
    value.pointer_mut(place).unwrap().as_object_mut().unwrap().remove(field).unwrap();
}

const WEATHER: &str = "Weather in Tokyo, Japan: 72F (22C), sunny with light clouds, humidity 45%, wind 8 mph NW";

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn deepseek_gets_its_reasoning_back() {
    let (mut recorded, ours) = second_requests("deepseek-reasoning-round-trip", "call_REDACTED_1", WEATHER);
    remove(&mut recorded, "/messages/2/tool_calls/0", "index");
    for field in ["messages", "tools", "stream", "stream_options"] {
        assert_eq!(ours[field], recorded[field], "{field}");
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn anthropic_gets_its_signed_thinking_back() {
    let (mut recorded, mut ours) = second_requests("anthropic-thinking-round-trip", "toolu_REDACTED_1", WEATHER);
    for place in ["/tools/0", "/system/0", "/messages/0/content/0", "/messages/2/content/0"] {
        remove(&mut ours, place, "cache_control");
    }
    // A string is short for one text block.
    let content = &mut recorded["messages"][2]["content"][0]["content"];
    *content = content[0]["text"].clone();
    for field in ["messages", "tools", "system", "stream", "max_tokens"] {
        assert_eq!(ours[field], recorded[field], "{field}");
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn gemini_gets_its_call_back_under_a_mended_id() {
    let (mut recorded, mut ours) =
        second_requests("gemini-call-without-id", "pyd_ai_cee885c699414386a7e14b7ec43cadbc", "Noon");
    remove(&mut recorded, "/tools/0/function/parameters", "additionalProperties");
    remove(&mut ours, "/messages/1", "content");
    remove(&mut ours, "/messages/1/tool_calls/0", "extra_content");
    assert_eq!((&ours["messages"], &ours["tools"]), (&recorded["messages"], &recorded["tools"]));
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn anthropic_gets_redacted_thinking_back() {
    let (codec, exchanges) = open("anthropic-redacted-thinking");
    let said = outcome(&codec, &exchanges[0]).unwrap().said;
    let ours = encode(&codec, asking(&[Message::user("?"), Message::Assistant(said), Message::user("!")]));
    let redacted = |n: u8| json!({"type": "redacted_thinking", "data": format!("redacted_thinking_REDACTED_{n}")});
    assert_eq!(ours["messages"][1]["content"], json!([redacted(1), redacted(2), {"type": "text", "text": "OK"}]));
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn responses_gets_its_reasoning_and_phase_back() {
    let (codec, exchanges) = open("responses-commentary-then-call");
    let (said, mut recorded) = (outcome(&codec, &exchanges[0]).unwrap().said, exchanges[1]["request"].clone());
    // The recorder has straightened the quotation marks in its requests.
    recorded["input"][2]["content"][0]["text"] = said.text.as_str().into();
    let question = Message::user(text_of(&recorded["input"][0]["content"]));
    let messages = [question, Message::Assistant(said), result(POTATO_CALL, "Potato City")];
    let mut ours = encode(&codec, ModelRequest { system: text_of(&recorded["instructions"]), ..asking(&messages) });
    remove(&mut ours, "/input/1", "content");
    for field in ["input", "instructions", "include", "stream"] {
        assert_eq!(ours[field], recorded[field], "{field}");
    }
}
