//! A real llama-server, which `scripts/with-llama-server` starts. Its model is tiny, so only form is checked.

use clipwright_harness::{Finish, Message, ModelError, ModelRequest, RequestedCall, Said, ToolSpec};
use serde_json::{Value, json};

use crate::{asking, complete, model};

#[tokio::test]
#[ignore = "needs CLIPWRIGHT_LLAMA_URL"]
async fn llama_server_streams_fits_a_schema_calls_a_tool_and_overflows() {
    let url = std::env::var("CLIPWRIGHT_LLAMA_URL").expect("CLIPWRIGHT_LLAMA_URL is set");
    let forced = json!({"tool_choice": "required", "parallel_tool_calls": false});
    let llama = |limit: u8| {
        model("llamacpp", &url, json!({"temperature": 0, "max_output_tokens": limit, "extra_body": forced}))
    };

    let (reply, deltas) = complete(&*llama(8), asking(&[Message::user("Tell a long story.")])).await;
    let reply = reply.unwrap();
    assert!(deltas.len() > 1 && reply.usage.input_tokens > 5, "{reply:?}");
    assert_eq!((reply.said.text, reply.finish, reply.usage.output_tokens), (deltas.concat(), Finish::Length, 8));

    let cities = json!(["Paris", "Rome", "Tokyo"]);
    let is_city = |value: &Value| cities.as_array().unwrap().contains(&value["city"]);
    let properties = json!({"city": {"type": "string", "enum": cities}});
    let schema =
        json!({"type": "object", "properties": properties, "required": ["city"], "additionalProperties": false});
    let question = [Message::user("Name the capital of France.")];
    let reply = complete(&*llama(64), ModelRequest { schema: Some(&schema), ..asking(&question) }).await.0.unwrap();
    assert!(is_city(&serde_json::from_str(&reply.said.text).unwrap()), "{reply:?}");

    let tools =
        [ToolSpec { name: "weather".into(), description: "Tells a city's weather.".into(), parameters: schema }];
    let mut messages = [example_call("Paris"), example_call("Rome")].concat();
    messages.push(Message::user("What is the weather in Tokyo?"));
    let reply = complete(&*llama(64), ModelRequest { tools: &tools, ..asking(&messages) }).await.0.unwrap();
    let [call] = &reply.said.calls[..] else { panic!("{reply:?}") };
    assert!(call.tool == "weather" && call.unusable.is_none() && is_city(&call.args), "{call:?}");

    let outcome = complete(&*llama(8), asking(&[Message::user("word ".repeat(5000))])).await.0;
    assert!(matches!(outcome, Err(ModelError::ContextFull { window: Some(4096), .. })), "{outcome:?}");
}

#[tokio::test]
#[ignore = "needs CLIPWRIGHT_LLAMA_URL"]
async fn llama_server_streams_calls_a_tool_and_overflows_over_responses() {
    let url = std::env::var("CLIPWRIGHT_LLAMA_URL").expect("CLIPWRIGHT_LLAMA_URL is set");
    let forced = json!({"tool_choice": "required", "parallel_tool_calls": false});
    let params = json!({"api": "responses", "temperature": 0, "max_output_tokens": 48, "extra_body": forced});
    let llama = model("llamacpp", &url, params);

    let messages = [Message::user("Hello."), Message::assistant("Hello!"), Message::user("Tell a long story.")];
    let (reply, deltas) = complete(&*llama, ModelRequest { system: "Be kind.", ..asking(&messages) }).await;
    let reply = reply.unwrap();
    assert!(deltas.len() > 1 && reply.usage.input_tokens > 5 && reply.said.text == deltas.concat(), "{reply:?}");

    let city = json!({"type": "string", "enum": ["Paris", "Rome", "Tokyo"]});
    let parameters = json!({"type": "object", "properties": {"city": city}, "required": ["city"]});
    let tools = [ToolSpec { name: "weather".into(), description: "Tells a city's weather.".into(), parameters }];
    let mut messages = [example_call("Paris"), example_call("Rome")].concat();
    messages.push(Message::user("What is the weather in Tokyo?"));
    let reply = complete(&*llama, ModelRequest { tools: &tools, ..asking(&messages) }).await.0.unwrap();
    let [call] = &reply.said.calls[..] else { panic!("{reply:?}") };
    assert!(call.tool == "weather" && !call.id.is_empty() && call.args["city"].is_string(), "{call:?}");

    let outcome = complete(&*llama, asking(&[Message::user("word ".repeat(5000))])).await.0;
    assert!(matches!(outcome, Err(ModelError::ContextFull { window: Some(4096), .. })), "{outcome:?}");
}

/// So small a model calls a tool only after seeing it done.
fn example_call(city: &str) -> [Message; 3] {
    let args = json!({"city": city});
    let call = RequestedCall { id: city.into(), tool: "weather".into(), args, unusable: None, extra: None };
    [
        Message::user(format!("What is the weather in {city}?")),
        Message::Assistant(Said { calls: vec![call], ..Said::default() }),
        Message::Tool { id: city.into(), text: "Sunny.".into(), is_error: false },
    ]
}
