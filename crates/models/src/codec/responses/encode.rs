//! The request, serialised straight from the borrowed history.

use std::borrow::Cow;
use std::collections::HashSet;

use clipwright_harness::{Image, Message, ModelRequest, RequestedCall, Said};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::BETWEEN_MESSAGES;
use crate::StructuredOutput;
use crate::codec::{Codec, Content, Function, as_data_url, as_json_text, items_of, settings, text_of, valid_call_id};

/// The server refuses a lower limit, and a budget may have less left.
const LEAST_OUTPUT_TOKENS: u64 = 16;

#[derive(Serialize)]
pub struct Body<'a> {
    #[serde(flatten)]
    settings: Cow<'a, Map<String, Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: Cow<'a, str>,
    input: Vec<Item<'a>>,
}

pub fn body<'a>(codec: &'a Codec, request: ModelRequest<'a>) -> Body<'a> {
    let mut settings = codec.settings_for(request);
    if settings.get("max_output_tokens").and_then(Value::as_u64).is_some_and(|limit| limit < LEAST_OUTPUT_TOKENS) {
        settings.to_mut().insert("max_output_tokens".into(), LEAST_OUTPUT_TOKENS.into());
    }
    let (way, mut instructions) = codec.structured_output_for(request);
    let mut input = Vec::new();
    let format = match way {
        StructuredOutput::JsonSchema | StructuredOutput::Grammar => {
            Some(json!({"type": "json_schema", "name": "answer", "schema": request.schema, "strict": false}))
        }
        StructuredOutput::JsonObject => {
            // The server wants the word JSON in the input, and does not look in the instructions.
            input.push(Item::Message { role: "system", content: Content::Text(std::mem::take(&mut instructions)) });
            Some(json!({"type": "json_object"}))
        }
        StructuredOutput::Prompt => None,
    };
    if let Some(format) = format {
        settings::merge(settings.to_mut(), &json!({"text": {"format": format}}));
    }

    let mut sent_ids = HashSet::new();
    for message in request.messages {
        match message {
            Message::User { text, images } => input.push(user(codec, text, images)),
            Message::Assistant(said) => input.extend(assistant(codec, said, &mut sent_ids)),
            Message::Tool { id, text, .. } => {
                input.push(Item::FunctionCallOutput { call_id: valid_call_id(id), output: text });
            }
        }
    }
    let tools = request.tools.iter().map(|tool| Tool { function: codec.function(tool), strict: false }).collect();
    Body { settings, tools, instructions, input }
}

fn user<'a>(codec: &Codec, text: &'a str, images: &'a [Image]) -> Item<'a> {
    let (text, images) = codec.user_content(text, images);
    if images.is_empty() {
        return Item::Message { role: "user", content: Content::Text(text) };
    }
    let text = (!text.is_empty()).then_some(Part::InputText { text });
    let images = images.iter().map(|image_url| Part::InputImage { image_url, detail: "auto" });
    Item::Message { role: "user", content: Content::Parts(text.into_iter().chain(images).collect()) }
}

/// The server takes a reasoning item only with the item that followed it, and that item's id only with the reasoning.
/// So a reply goes back either with all of both or with none.
fn assistant<'a>(codec: &Codec, said: &'a Said, sent_ids: &mut HashSet<&'a str>) -> Vec<Item<'a>> {
    let mut layout = codec.own(said.reasoning.as_ref()).map_or(&[][..], items_of);
    while let [before @ .., last] = layout
        && last["type"] == "reasoning"
    {
        layout = before;
    }
    let Some(texts) = texts_of_messages(layout, said) else {
        let text = (!said.text.is_empty()).then(|| assistant_message(&said.text, None, None));
        return text.into_iter().chain(said.calls.iter().map(|call| function_call(call, None))).collect();
    };
    let has_new_ids = layout.iter().filter_map(|item| item["id"].as_str()).all(|id| sent_ids.insert(id));
    let is_whole = codec.passes_reasoning && has_new_ids && layout.iter().all(is_self_contained);
    let (mut texts, mut calls) = (texts.into_iter(), said.calls.iter());
    let items = layout.iter().filter_map(|item| {
        let id = item["id"].as_str().filter(|_| is_whole);
        match text_of(&item["type"]) {
            "message" => Some(assistant_message(texts.next()?, id, item["phase"].as_str())),
            "function_call" => Some(function_call(calls.next()?, id)),
            _ => is_whole.then_some(Item::Untouched(item)),
        }
    });
    items.collect()
}

/// Each message's part of the text. `None` if the layout is not that of this reply, as when a guardrail has changed it.
fn texts_of_messages<'a>(layout: &[Value], said: &'a Said) -> Option<Vec<&'a str>> {
    let (mut texts, mut rest) = (Vec::new(), said.text.as_str());
    for message in layout.iter().filter(|item| item["type"] == "message") {
        if !texts.is_empty() {
            rest = rest.strip_prefix(BETWEEN_MESSAGES)?;
        }
        let (text, after) = rest.split_at_checked(message["length"].as_u64()?.try_into().ok()?)?;
        texts.push(text);
        rest = after;
    }
    let calls = layout.iter().filter(|item| item["type"] == "function_call").count();
    (rest.is_empty() && calls == said.calls.len()).then_some(texts)
}

/// The server would look for reasoning without content among what it has stored, which is nothing.
fn is_self_contained(item: &Value) -> bool {
    item["type"] != "reasoning" || item["encrypted_content"].is_string() || !items_of(&item["content"]).is_empty()
}

fn assistant_message<'a>(text: &'a str, id: Option<&'a str>, phase: Option<&'a str>) -> Item<'a> {
    let content = match id {
        Some(_) => Content::Parts(vec![Part::OutputText { text, annotations: [] }]),
        None => Content::Text(text.into()),
    };
    Item::AssistantMessage { id, role: "assistant", status: id.and(Some("completed")), phase, content }
}

fn function_call<'a>(call: &'a RequestedCall, id: Option<&'a str>) -> Item<'a> {
    Item::FunctionCall { id, call_id: valid_call_id(&call.id), name: &call.tool, arguments: &call.args }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    function: Function<'a>,
    /// Unless told, the server makes the schema strict, and the model then fills in every optional argument.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    #[serde(rename = "message")]
    AssistantMessage {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        role: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        status: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
        content: Content<'a, Part<'a>>,
    },
    FunctionCall {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        call_id: Cow<'a, str>,
        name: &'a str,
        #[serde(serialize_with = "as_json_text")]
        arguments: &'a Value,
    },
    FunctionCallOutput {
        call_id: Cow<'a, str>,
        output: &'a str,
    },
    #[serde(untagged)]
    Message {
        role: &'a str,
        content: Content<'a, Part<'a>>,
    },
    #[serde(untagged)]
    Untouched(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    InputText {
        text: Cow<'a, str>,
    },
    InputImage {
        #[serde(serialize_with = "as_data_url")]
        image_url: &'a Image,
        detail: &'a str,
    },
    OutputText {
        text: &'a str,
        annotations: [Value; 0],
    },
}
