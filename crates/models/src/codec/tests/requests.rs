//! What is sent.

use clipwright_harness::{Image, Opaque, Said, ToolSpec};

use super::*;

fn tools() -> [ToolSpec; 1] {
    [ToolSpec { name: "f".into(), description: "Does it.".into(), parameters: json!({"type": "object"}) }]
}

#[test]
fn settings_take_each_provider_s_names() {
    let check = |provider, params, mut expected: Value| {
        expected.as_object_mut().unwrap().extend([("model".into(), json!("m")), ("stream".into(), json!(true))]);
        let mut body = encode(&codec(provider, params), asking(&[]));
        body.as_object_mut().unwrap().remove("messages");
        assert_eq!(body, expected, "{provider}");
    };
    let usage = json!({"include_usage": true});
    check(
        "openai",
        json!({"max_output_tokens": 9, "temperature": 0.2, "thinking": true, "reasoning_effort": "low"}),
        json!({"stream_options": usage, "max_completion_tokens": 9, "temperature": 0.2, "reasoning_effort": "low"}),
    );
    check(
        "deepseek",
        json!({"max_output_tokens": 9, "thinking": false}),
        json!({"stream_options": usage, "max_tokens": 9, "thinking": {"type": "disabled"}}),
    );
    check(
        "anthropic",
        json!({"thinking_budget": 20_000}),
        json!({"max_tokens": 36_384, "thinking": {"type": "enabled", "budget_tokens": 20_000}}),
    );
    check(
        "vllm",
        json!({"thinking": true, "extra_body": {"stream_options": null, "chat_template_kwargs": {"n": 1}}}),
        json!({"chat_template_kwargs": {"enable_thinking": true, "n": 1}}),
    );
}

#[test]
fn a_tool_choice_goes_only_with_tools() {
    let codec = codec("openai", json!({"extra_body": {"tool_choice": "required"}}));
    assert_eq!(encode(&codec, ModelRequest { tools: &tools(), ..asking(&[]) })["tool_choice"], "required");
    assert_eq!(encode(&codec, asking(&[])).get("tool_choice"), None);
}

#[test]
fn a_schema_goes_the_best_way_that_the_provider_has() {
    let schema = json!({"type": "object", "title": "Brief"});
    let check = |provider, tools: &[ToolSpec], format: Value, is_in_prompt| {
        let request = ModelRequest { system: "Be brief.", tools, schema: Some(&schema), ..asking(&[]) };
        let body = encode(&codec(provider, json!({})), request);
        let system = body["system"][0]["text"].as_str().or(body["messages"][0]["content"].as_str()).unwrap();
        assert!(system.starts_with("Be brief."));
        assert_eq!(
            (&body["response_format"], system.ends_with(&schema.to_string())),
            (&format, is_in_prompt),
            "{provider}"
        );
    };
    let native = json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
    check("openai", &[], native.clone(), false);
    check("llamacpp", &[], native, true);
    check("deepseek", &[], json!({"type": "json_object"}), true);
    check("anthropic", &[], Value::Null, true);
    check("llamacpp", &tools(), Value::Null, true);
}

#[test]
fn images_go_only_to_a_model_that_takes_them() {
    let image = Image { media_type: "image/png".into(), base64: "AAAA".into() };
    let messages = [Message::User { text: "See".into(), images: vec![image] }];
    let content = |provider| encode(&codec(provider, json!({})), asking(&messages))["messages"][0]["content"].take();
    let text = json!({"type": "text", "text": "See"});
    assert_eq!(
        content("openai"),
        json!([text, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}])
    );
    let source = json!({"type": "base64", "media_type": "image/png", "data": "AAAA"});
    assert_eq!(content("anthropic"), json!([{"type": "image", "source": source}, text]));
    assert_eq!(content("deepseek"), "See\n\n[Images were left out: this model does not take them.]");
}

#[test]
fn no_model_sees_another_s_reasoning() {
    let foreign = |value| Some(Opaque { model: "other:m".into(), value });
    let calls = vec![RequestedCall { extra: foreign(json!({"signature": "secret"})), ..call("a", "f", json!({})) }];
    let sent = |provider, reasoning| {
        let said = Said { text: String::new(), calls: calls.clone(), reasoning: foreign(reasoning) };
        let message = encode(&codec(provider, json!({})), asking(&[Message::Assistant(said)]))["messages"][0].take();
        assert!(!message.to_string().contains("secret"), "{message}");
        message
    };
    assert_eq!(sent("deepseek", json!({"reasoning_content": "secret"}))["reasoning_content"], "");
    let stand_in = json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
    assert_eq!(sent("gemini", json!({"reasoning": "secret"}))["tool_calls"][0]["extra_content"], stand_in);
    sent("anthropic", json!([{"type": "thinking", "thinking": "secret"}]));
}

#[test]
fn an_empty_reply_goes_back_with_content() {
    let body = encode(&codec("openai", json!({})), asking(&[Message::Assistant(Said::default())]));
    assert_eq!(body["messages"], json!([{"role": "assistant", "content": "(no reply)"}]));
}

#[test]
fn anthropic_gets_alternating_turns_without_blanks_and_four_breakpoints() {
    let calls = vec![call("a", "f", json!({})), call("functions.f:1", "f", json!({}))];
    let messages = [
        Message::user("Start"),
        Message::Assistant(Said { text: "Yes?".into(), ..Said::default() }),
        Message::user(""),
        Message::Assistant(Said { text: " ".into(), ..Said::default() }),
        Message::user("Go"),
        Message::Assistant(Said { calls, ..Said::default() }),
        result("a", ""),
        Message::Tool { id: "functions.f:1".into(), text: "Failed".into(), is_error: true },
        Message::user("More"),
    ];
    let request = ModelRequest { system: "Be brief.", tools: &tools(), ..asking(&messages) };
    let body = encode(&codec("anthropic", json!({})), request);
    let text = |text: &str| json!({"type": "text", "text": text});
    let marked = |text: &str| json!({"type": "text", "text": text, "cache_control": {"type": "ephemeral"}});
    let mended = body["messages"][3]["content"][1]["id"].as_str().unwrap();
    assert!(mended.starts_with("call_") && !mended.contains(['.', ':']));
    let tool_use = |id| json!({"type": "tool_use", "id": id, "name": "f", "input": {}});
    let failed = json!({"type": "tool_result", "tool_use_id": mended, "content": "Failed", "is_error": true});
    let expected = json!([
        {"role": "user", "content": [text("Start")]},
        {"role": "assistant", "content": [text("Yes?")]},
        {"role": "user", "content": [text("(empty)"), marked("Go")]},
        {"role": "assistant", "content": [tool_use("a"), tool_use(mended)]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a"}, failed, marked("More")]},
    ]);
    assert_eq!((&body["messages"], &body["system"]), (&expected, &json!([marked("Be brief.")])));
    assert_eq!(body.to_string().matches("cache_control").count(), 4);
}

#[test]
fn claude_is_asked_to_cache_a_conversation_through_openrouter() {
    let asks = |params, tools: &[ToolSpec]| {
        encode(&codec("openrouter", params), ModelRequest { tools, ..asking(&[Message::user("Hi")]) })["cache_control"]
            .take()
    };
    assert_eq!(asks(json!({"model": "anthropic/claude-x"}), &tools()), json!({"type": "ephemeral"}));
    assert_eq!(asks(json!({"model": "anthropic/claude-x"}), &[]), Value::Null);
    assert_eq!(asks(json!({"model": "openai/gpt-x"}), &tools()), Value::Null);
    assert_eq!(
        asks(json!({"model": "anthropic/claude-x", "extra_body": {"cache_control": null}}), &tools()),
        Value::Null
    );
}

#[test]
fn gemini_gets_plain_schemas_through_any_provider() {
    let parameters = json!({"type": "object", "properties": {"n": {"type": ["number", "null"]}}});
    let tools = [ToolSpec { parameters, ..tools()[0].clone() }];
    for (provider, model, is_plain) in [
        ("gemini", "m", true),
        ("openrouter", "google/gemini-x", true),
        ("compatible", "Gemini-X", true),
        ("openrouter", "m", false),
    ] {
        let body = encode(&codec(provider, json!({"model": model})), ModelRequest { tools: &tools, ..asking(&[]) });
        assert_eq!(body["tools"][0]["function"]["parameters"]["properties"]["n"]["type"] == "number", is_plain);
    }
}

#[test]
fn the_budget_and_a_small_window_lower_the_output_limit() {
    let limit = |provider, params, output_limit| {
        let body = encode(&codec(provider, params), ModelRequest { output_limit, ..asking(&[]) });
        body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64())
    };
    assert_eq!(limit("openai", json!({}), Some(500)), Some(500));
    assert_eq!(limit("deepseek", json!({"max_output_tokens": 9}), Some(500)), Some(9));
    assert_eq!(limit("anthropic", json!({"window": 7000}), None), Some(1000));
}
