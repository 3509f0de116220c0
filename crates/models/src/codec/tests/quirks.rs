//! Replies that no recording holds, written from the vendors' documentation and bug reports.

use clipwright_harness::{Finish, Said, TokenUsage, ToolSpec};

use super::*;

/// Reports 10 tokens in and 5 out.
fn chat(deltas: &[Value], finish: &str) -> String {
    let mut chunks: Vec<_> = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).collect();
    chunks.push(json!({"choices": [{"delta": {}, "finish_reason": finish}]}));
    chunks.push(json!({"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}));
    events(&chunks) + "data: [DONE]\n\n"
}

fn piece(index: Option<u8>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments.into()}}]})
}

fn anthropic(blocks: &[Value], stop_reason: &str) -> String {
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 10});
    let mut all = vec![json!({"type": "message_start", "message": {"usage": usage}})];
    let start = |(index, block)| json!({"type": "content_block_start", "index": index, "content_block": block});
    all.extend(blocks.iter().enumerate().map(start));
    all.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 5}}));
    all.push(json!({"type": "message_stop"}));
    events(&all)
}

fn calls(deltas: &[Value], finish: &str) -> Vec<RequestedCall> {
    read(&codec("openai", json!({})), &chat(deltas, finish)).unwrap().said.calls
}

fn sent_back(codec: &Codec, body: &str) -> Value {
    encode(codec, asking(&[Message::Assistant(read(codec, body).unwrap().said)]))["messages"][0].take()
}

#[test]
fn calls_are_told_apart_whatever_their_ids_and_indexes() {
    let (one, two) = (r#"{"n":1}"#, r#"{"n":2}"#);
    let both = |first, second| [call(first, "f", json!({"n": 1})), call(second, "f", json!({"n": 2}))];
    assert_eq!(calls(&[piece(None, "", "f", one), piece(None, "", "f", two)], "stop"), both("", ""));
    assert_eq!(calls(&[piece(Some(0), "a", "f", one), piece(Some(0), "b", "f", two)], "stop"), both("a", "b"));
    assert_eq!(
        calls(&[piece(Some(0), "a", "f", one), piece(Some(1), "a", "f", json!({"n": 2}))], "stop"),
        both("a", "a")
    );
    let interleaved = [
        piece(Some(0), "a", "f", r#"{"n""#),
        piece(Some(1), "b", "f", r#"{"n""#),
        piece(Some(0), "a", "f", ":1}"),
        piece(Some(1), "", "", ":2}"),
    ];
    assert_eq!(calls(&interleaved, "tool_calls"), both("a", "b"));
}

#[test]
fn only_whole_objects_may_run() {
    let check = |arguments: &str, finish, expected| {
        assert_eq!(calls(&[piece(Some(0), "a", "f", arguments)], finish), [expected])
    };
    check("", "tool_calls", call("a", "f", json!({})));
    check("{}", "length", unusable("a", "f", CUT_OFF));
    check(r#"{"n": "#, "tool_calls", unusable("a", "f", CUT_OFF));
    check("[1]", "tool_calls", unusable("a", "f", "the arguments are not a JSON object"));
    check("{,}", "stop", unusable("a", "f", "the arguments are not JSON: key must be a string at line 1 column 2"));
    check("{}", "content_filter", unusable("a", "f", "the provider stopped the reply that held this call"));
}

#[test]
fn vllm_is_not_believed_at_the_output_limit() {
    let body = chat(&[piece(Some(0), "a", "f", "{}")], "tool_calls");
    let under = |limit: u8| read(&codec("vllm", json!({"max_output_tokens": limit})), &body).unwrap().said.calls;
    assert_eq!((under(5), under(6)), (vec![unusable("a", "f", CUT_OFF)], vec![call("a", "f", json!({}))]));
}

#[test]
fn a_broken_stream_is_worth_a_retry() {
    let (words, text) = ([json!({"content": "Hi"})], [json!({"type": "text", "text": "Hi"})]);
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    for (provider, body, cause) in [
        ("openai", chat(&words, "stop").replace("data: [DONE]\n\n", ""), "before its closing marker"),
        ("openai", chat(&words, ""), "without a finish reason"),
        ("openai", chat(&words, "stop")[..20].into(), "cut off or is not JSON"),
        ("openai", "<html>Welcome</html>".into(), "check `base_url`"),
        ("deepseek", chat(&words, "insufficient_system_resource"), "broke off"),
        ("anthropic", anthropic(&text, "end_turn").replace("message_stop", "ping"), "before its closing marker"),
        ("anthropic", events(&[overloaded]), "Overloaded"),
    ] {
        let outcome = read(&codec(provider, json!({})), &body);
        assert!(matches!(&outcome, Err(ModelError::Retry { message, .. }) if message.contains(cause)), "{outcome:?}");
    }
}

#[test]
fn line_endings_do_not_matter() {
    let body = chat(&[json!({"content": "答案"})], "stop").replace('\n', "\r\n");
    assert_eq!(read(&codec("openai", json!({})), body.trim_end()).unwrap().said.text, "答案");
}

#[test]
fn an_endless_reply_is_refused() {
    let comment = format!(":{}\n", "x".repeat(1 << 20));
    let outcome = decode(&codec("openai", json!({})), asking(&[]), std::iter::repeat_n(comment.as_bytes(), 65)).0;
    assert!(matches!(&outcome, Err(ModelError::Rejected { message }) if message.contains("64 MiB")), "{outcome:?}");
}

#[test]
fn refusals_pauses_and_empty_turns_are_replies() {
    let refusal = read(&codec("openai", json!({})), &chat(&[json!({"refusal": "No."})], "stop")).unwrap();
    assert_eq!((refusal.finish, &*refusal.said.text), (Finish::Refusal, "No."));
    for (reason, finish) in [("end_turn", Finish::Stop), ("pause_turn", Finish::Pause), ("refusal", Finish::Refusal)] {
        assert_eq!(read(&codec("anthropic", json!({})), &anthropic(&[], reason)).unwrap().finish, finish);
    }
}

#[test]
fn anthropic_cuts_only_the_last_block() {
    let (tool_use, text) = (json!({"type": "tool_use", "id": "a", "name": "f", "input": {}}), json!({"type": "text"}));
    let calls =
        |blocks: &[Value]| read(&codec("anthropic", json!({})), &anthropic(blocks, "max_tokens")).unwrap().said.calls;
    assert_eq!(calls(&[text.clone(), tool_use.clone()]), [unusable("a", "f", CUT_OFF)]);
    assert_eq!(calls(&[tool_use, text]), [call("a", "f", json!({}))]);
}

#[test]
fn cached_input_is_counted_and_priced() {
    let prices = json!({"input": 1e6, "output": 2e6, "cached_input": 1e4, "cache_write": 3e6});
    let usage = read(&codec("anthropic", json!({"prices": prices})), &anthropic(&[], "end_turn")).unwrap().usage;
    let cost = Some(100.0 + 10.0 + 10.0 + 30.0);
    assert_eq!(usage, TokenUsage { input_tokens: 1110, output_tokens: 5, cached_tokens: 1000, cost });
}

#[test]
fn thinking_goes_back_in_its_place() {
    let thinking = |signature: &str| json!({"type": "thinking", "thinking": "Hm.", "signature": signature});
    let tool_use = |id: &str| json!({"type": "tool_use", "id": id, "name": "f", "input": {"n": 1}});
    let blocks = [thinking("s1"), tool_use("a"), thinking("s2"), tool_use("b"), thinking("")];
    assert_eq!(
        sent_back(&codec("anthropic", json!({})), &anthropic(&blocks, "tool_use"))["content"],
        json!(blocks[..4])
    );
}

#[test]
fn reasoning_goes_back_under_the_name_that_it_came_with() {
    let detail =
        |text: &str, signature: &str| json!([{"type": "reasoning.text", "text": text, "signature": signature}]);
    let deltas = [
        json!({"reasoning": "a", "reasoning_details": detail("a", "")}),
        json!({"reasoning": "b", "reasoning_details": detail("b", "s"), "content": "Hi"}),
    ];
    let (codec, body) = (codec("openrouter", json!({})), chat(&deltas, "stop"));
    assert_eq!(decode(&codec, asking(&[]), [body.as_bytes()]).1, ["Hi", "ab"]);
    let expected =
        json!({"role": "assistant", "content": "Hi", "reasoning": "ab", "reasoning_details": detail("ab", "s")});
    assert_eq!(sent_back(&codec, &body), expected);
}

#[test]
fn a_signature_goes_back_on_its_call() {
    let (mut signed, extra) = (piece(None, "a", "f", "{}"), json!({"google": {"thought_signature": "s"}}));
    signed["tool_calls"][0]["extra_content"] = extra.clone();
    let calls =
        &sent_back(&codec("gemini", json!({})), &chat(&[signed, piece(None, "b", "f", "{}")], "stop"))["tool_calls"];
    assert_eq!((&calls[0]["extra_content"], calls[1].get("extra_content")), (&extra, None));
}

#[test]
fn a_prompt_that_ollama_cut_is_an_overflow() {
    let body = chat(&[json!({"content": "Hi"})], "stop");
    let outcome = |provider, words| {
        decode(&codec(provider, json!({})), asking(&[Message::user("word ".repeat(words))]), [body.as_bytes()]).0
    };
    assert!(matches!(outcome("ollama", 100), Err(ModelError::ContextFull { .. })));
    assert!(outcome("ollama", 10).is_ok() && outcome("openai", 100).is_ok());
}

#[test]
fn tools_and_calls_count_towards_what_ollama_must_have_read() {
    let is_cut = |request, tokens: u64| {
        let body = json!({"choices": [{"message": {}, "finish_reason": "stop"}], "usage": {"prompt_tokens": tokens}});
        decode(&codec("ollama", json!({})), request, [body.to_string().as_bytes()]).0.is_err()
    };
    let text = "word ".repeat(5200);
    let tools = [ToolSpec { name: "f".into(), description: String::new(), parameters: json!({"description": text}) }];
    let said = [Message::Assistant(Said { calls: vec![call("a", "f", json!({"text": text}))], ..Said::default() })];
    for request in [ModelRequest { tools: &tools, ..asking(&[]) }, asking(&said)] {
        let cuts = [2050, 4095, 4096, 5200, 8192].map(|tokens| is_cut(request, tokens));
        assert_eq!(cuts, [true, true, true, false, false]);
    }
}

#[test]
fn a_structured_reply_loses_its_fence() {
    let (codec, body) = (codec("compatible", json!({})), chat(&[json!({"content": "```json\n{}\n```"})], "stop"));
    let text = |schema| decode(&codec, ModelRequest { schema, ..asking(&[]) }, [body.as_bytes()]).0.unwrap().said.text;
    assert_eq!([text(Some(&json!({}))), text(None)], ["{}", "```json\n{}\n```"]);
}

#[test]
fn fuzzed_streams_read_alike_however_they_arrive() {
    let deltas = [
        json!({"reasoning_content": "想", "content": "<think>hm</think>Hi"}),
        piece(Some(0), "a", "cut", "{\"end\":"),
        piece(Some(0), "", "", "3}"),
        piece(None, "b", "look", json!({"at": 1})),
    ];
    let blocks = [
        json!({"type": "thinking", "thinking": "hm", "signature": "s"}),
        json!({"type": "text", "text": "Hi"}),
        json!({"type": "tool_use", "id": "a", "name": "cut", "input": {}}),
    ];
    let more = events(&[
        json!({"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": "你好"}}),
        json!({"type": "content_block_delta", "index": 2, "delta": {"type": "input_json_delta", "partial_json": "{}"}}),
        json!({"type": "content_block_stop", "index": 2}),
    ]);
    let ending = "data: {\"type\":\"message_delta";
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 12, "prompt_tokens_details": {"cached_tokens": 4}});
    let seeds = [
        chat(&deltas, "tool_calls"),
        responses::stream(&responses::reasoned_call(), json!({"status": "completed"})),
        anthropic(&blocks, "tool_use").replace(ending, &(more + ending)),
        json!({"choices": [{"message": deltas[3], "finish_reason": "stop"}], "usage": usage}).to_string(),
        json!({"content": blocks, "stop_reason": "end_turn", "usage": {"input_tokens": 3, "output_tokens": 1}})
            .to_string(),
        events(&[json!({"error": {"message": "try again in 20s", "code": 429}})]),
    ];
    let prices = json!({"prices": {"input": 2, "output": 8}});
    let mut codecs = Vec::from(["openai", "ollama", "anthropic"].map(|provider| codec(provider, prices.clone())));
    codecs.push(codec("openai", json!({"api": "responses"})));
    clipwright_fuzz::fuzz(&seeds, 500, |body| {
        for codec in &codecs {
            let read = |size| format!("{:?}", decode(codec, asking(&[]), body.as_bytes().chunks(size)));
            assert_eq!(read(usize::MAX), read(7));
        }
    });
}
