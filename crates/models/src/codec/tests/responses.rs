//! What is sent to Responses, and replies of it that no recording holds.

use clipwright_harness::{Finish, Image, Said, ToolSpec};

use super::*;
use crate::profile::Protocol;

fn responses() -> Codec {
    codec("openai", json!({"api": "responses"}))
}

fn message(id: &str, phase: &str, text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
    json!({"type": "message", "id": id, "role": "assistant", "status": "completed", "phase": phase, "content": content})
}

fn function_call(call_id: &str, arguments: &str) -> Value {
    json!({"type": "function_call", "id": format!("fc_{call_id}"), "call_id": call_id, "name": "f", "arguments": arguments})
}

pub(super) fn reasoned_call() -> Vec<Value> {
    vec![
        json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}),
        message("msg_1", "commentary", "我看看。"),
        message("msg_2", "commentary", "Now."),
        function_call("a", "{\"n\":1}"),
    ]
}

/// A stream in which each item is stated only when it is done.
pub(super) fn stream(items: &[Value], response: Value) -> String {
    let done = |(index, item)| json!({"type": "response.output_item.done", "output_index": index, "item": item});
    let mut all: Vec<_> = items.iter().enumerate().map(done).collect();
    all.push(json!({"type": format!("response.{}", response["status"].as_str().unwrap()), "response": response}));
    events(&all)
}

fn said_in(items: &[Value]) -> Said {
    read(&responses(), &stream(items, json!({"status": "completed"}))).unwrap().said
}

fn sent_back(replies: &[Said]) -> Value {
    encode(&responses(), asking(&Vec::from_iter(replies.iter().cloned().map(Message::Assistant))))["input"].take()
}

#[test]
fn openai_s_own_host_or_the_param_chooses_responses() {
    for (provider, params, protocol) in [
        ("openai", json!({"base_url": null}), Protocol::Responses),
        ("openai", json!({"base_url": "https://eu.api.openai.com/v1/"}), Protocol::Responses),
        ("openai", json!({"base_url": null, "api": "chat"}), Protocol::Chat),
        ("openai", json!({"base_url": "https://api.openai.com.box.test/v1"}), Protocol::Chat),
        ("vllm", json!({"api": "responses"}), Protocol::Responses),
        ("deepseek", json!({"base_url": null}), Protocol::Chat),
    ] {
        assert_eq!(codec(provider, params.clone()).protocol, protocol, "{provider} {params}");
    }
}

#[test]
fn settings_images_tools_and_schemas_take_its_names() {
    let params = json!({"api": "responses", "max_output_tokens": 99, "reasoning_effort": "low", "extra_body": {"verbosity": "low"}});
    let (codec, schema) = (codec("openai", params), json!({"type": "object"}));
    let image = Image { media_type: "image/png".into(), base64: "AAAA".into() };
    let messages = [Message::User { text: "See".into(), images: vec![image] }];
    let request = ModelRequest { system: "Be brief.", schema: Some(&schema), ..asking(&messages) };
    let expected = json!({
        "model": "m", "stream": true, "store": false, "include": ["reasoning.encrypted_content"],
        "max_output_tokens": 99, "reasoning": {"effort": "low"}, "instructions": "Be brief.",
        "text": {"verbosity": "low", "format": {"type": "json_schema", "name": "answer", "schema": schema, "strict": false}},
        "input": [{"role": "user", "content": [
            {"type": "input_text", "text": "See"},
            {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "auto"},
        ]}],
    });
    assert_eq!(encode(&codec, request), expected);

    let tools = [ToolSpec { name: "f".into(), description: "Does it.".into(), parameters: schema.clone() }];
    let body = encode(&codec, ModelRequest { tools: &tools, output_limit: Some(3), ..request });
    let tool =
        json!({"type": "function", "name": "f", "description": "Does it.", "parameters": schema, "strict": false});
    assert_eq!((&body["tools"], &body["max_output_tokens"]), (&json!([tool]), &json!(16)));
}

#[test]
fn a_reply_goes_back_item_by_item() {
    let said = said_in(&reasoned_call());
    assert_eq!((said.text.as_str(), &said.calls), ("我看看。\n\nNow.", &vec![call("a", "f", json!({"n": 1}))]));
    assert_eq!(sent_back(&[said]), json!(reasoned_call()));
}

#[test]
fn reasoning_and_ids_go_back_together_or_not_at_all() {
    let (whole, mut unsealed) = (said_in(&reasoned_call()), reasoned_call());
    unsealed[0]["encrypted_content"].take();
    let mut foreign = whole.clone();
    foreign.reasoning.as_mut().unwrap().model = "other:m".into();
    for said in [
        said_in(&unsealed),
        foreign,
        Said { text: "Rewritten.".into(), ..whole.clone() },
        Said { calls: Vec::new(), ..whole.clone() },
    ] {
        let sent = sent_back(std::slice::from_ref(&said)).to_string();
        assert!(!sent.contains("\"id\"") && !sent.contains("reasoning"), "{sent}");
        assert!(said.text.split("\n\n").all(|text| sent.contains(text)), "{sent}");
        assert_eq!(sent.matches("call_id").count(), said.calls.len());
    }
    assert_eq!(sent_back(&[whole.clone(), whole]).to_string().matches("rs_1").count(), 1);
    assert_eq!(sent_back(&[said_in(&reasoned_call()[..1])]), json!([]));
}

#[test]
fn only_whole_calls_of_an_unfinished_reply_may_run() {
    let items = [function_call("a", "{}"), function_call("b", "{}")];
    let ending = |reason: &str| {
        let response = json!({"status": "incomplete", "incomplete_details": {"reason": reason}});
        read(&responses(), &stream(&items, response)).unwrap()
    };
    let cut = ending("max_output_tokens");
    assert_eq!(
        (cut.finish, cut.said.calls),
        (Finish::Length, vec![call("a", "f", json!({})), unusable("b", "f", CUT_OFF)])
    );
    let filtered = ending("content_filter");
    assert!(filtered.finish == Finish::Refusal && filtered.said.calls.iter().all(|call| call.unusable.is_some()));

    let refusal = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]});
    let refused = read(&responses(), &json!({"status": "completed", "output": [refusal]}).to_string()).unwrap();
    assert_eq!((refused.finish, refused.said.text.as_str()), (Finish::Refusal, "No."));
}

#[test]
fn a_stream_that_fails_or_never_ends_is_an_error_of_its_kind() {
    let kind = |body: String| json!(read(&responses(), &body).unwrap_err())["kind"].take();
    let failed =
        |code: &str| stream(&reasoned_call(), json!({"status": "failed", "error": {"code": code, "message": "No"}}));
    let text = events(&[json!({"type": "response.output_text.delta", "output_index": 0, "delta": "Hi"})]);
    assert_eq!(kind(failed("server_error")), "retry");
    assert_eq!(kind(failed("invalid_prompt")), "rejected");
    assert_eq!(kind(failed("context_length_exceeded")), "context_full");
    assert_eq!(kind(events(&[json!({"type": "error", "code": "insufficient_quota", "message": "No"})])), "quota_gone");
    assert_eq!(kind(text.clone() + "data: [DONE]\n\n"), "retry");
    assert_eq!(kind(text), "retry");
}
