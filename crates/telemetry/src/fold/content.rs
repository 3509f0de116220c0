//! What was said, as the GenAI conventions shape it. Images and reasoning are left out.

use clipwright_harness::{Message, Request, Said, ToolCall};
use serde_json::{Value, json};

pub(super) const INPUT: &str = "gen_ai.input.messages";
pub(super) const OUTPUT: &str = "gen_ai.output.messages";
/// Collectors refuse a whole batch that is too large.
const LONGEST_TEXT_CHARACTERS: usize = 4000;
const MOST_MESSAGES: usize = 16;

pub(super) fn of_request(request: &Request) -> String {
    of_messages(&[Message::user(&request.text)])
}

pub(super) fn of_messages(messages: &[Message]) -> String {
    let shaped = |message: &Message| match message {
        Message::User { text, .. } => json!({"role": "user", "parts": [text_part(text)]}),
        Message::Assistant(said) => json!({"role": "assistant", "parts": parts_of(said)}),
        Message::Tool { id, text, .. } => {
            json!({"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": cut(text)}]})
        }
    };
    messages[messages.len().saturating_sub(MOST_MESSAGES)..].iter().map(shaped).collect::<Value>().to_string()
}

pub(super) fn of_said(said: &Said, finish_reason: &str) -> String {
    json!([{"role": "assistant", "parts": parts_of(said), "finish_reason": finish_reason}]).to_string()
}

pub(super) fn of_reply(text: &str) -> String {
    of_said(&Said { text: text.to_owned(), ..Said::default() }, "stop")
}

pub(super) fn of_arguments(call: &ToolCall) -> String {
    cut(&call.args.to_string())
}

pub(crate) fn cut(text: &str) -> String {
    format!("{text:.LONGEST_TEXT_CHARACTERS$}")
}

fn parts_of(said: &Said) -> Vec<Value> {
    let calls = said.calls.iter().map(
        |call| json!({"type": "tool_call", "id": call.id, "name": call.tool, "arguments": cut(&call.args.to_string())}),
    );
    (!said.text.is_empty()).then(|| text_part(&said.text)).into_iter().chain(calls).collect()
}

fn text_part(text: &str) -> Value {
    json!({"type": "text", "content": cut(text)})
}
