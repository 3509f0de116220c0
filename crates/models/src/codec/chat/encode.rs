//! The request, serialised straight from the borrowed history.

use std::borrow::Cow;

use clipwright_harness::{Image, Message, ModelRequest, Said};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::StructuredOutput;
use crate::codec::{Codec, Content, Function, as_data_url, as_json_text};

#[derive(Serialize)]
pub struct Body<'a> {
    #[serde(flatten)]
    settings: Cow<'a, Map<String, Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<WireMessage<'a>>,
}

pub fn body<'a>(codec: &'a Codec, request: ModelRequest<'a>) -> Body<'a> {
    let mut settings = codec.settings_for(request);
    let (way, system) = codec.structured_output_for(request);
    let format = match way {
        StructuredOutput::JsonSchema | StructuredOutput::Grammar => {
            Some(json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": request.schema}}))
        }
        StructuredOutput::JsonObject => Some(json!({"type": "json_object"})),
        StructuredOutput::Prompt => None,
    };
    if let Some(format) = format {
        settings.to_mut().insert("response_format".into(), format);
    }

    let system = (!system.is_empty()).then_some(WireMessage::System { content: system });
    let history = request.messages.iter().map(|message| match message {
        Message::User { text, images } => user(codec, text, images),
        Message::Assistant(said) => assistant(codec, said),
        Message::Tool { id, text, .. } => WireMessage::Tool { tool_call_id: id, content: text },
    });
    let tools = request.tools.iter().map(|tool| Tool { function: codec.function(tool) }).collect();
    Body { settings, tools, messages: system.into_iter().chain(history).collect() }
}

fn user<'a>(codec: &Codec, text: &'a str, images: &'a [Image]) -> WireMessage<'a> {
    let (text, images) = codec.user_content(text, images);
    if images.is_empty() {
        return WireMessage::User { content: Content::Text(text) };
    }
    let text = (!text.is_empty()).then_some(Part::Text { text });
    let images = images.iter().map(|url| Part::ImageUrl { image_url: ImageUrl { url } });
    WireMessage::User { content: Content::Parts(text.into_iter().chain(images).collect()) }
}

fn assistant<'a>(codec: &'a Codec, said: &'a Said) -> WireMessage<'a> {
    let reasoning = codec.own(said.reasoning.as_ref()).and_then(Value::as_object);
    let has_reasoning_content = reasoning.is_some_and(|fields| fields.contains_key("reasoning_content"));
    let calls = said.calls.iter().enumerate().map(|(place, call)| {
        // Only the first of parallel calls is signed.
        let stand_in = codec.profile.unsigned_call_extra.as_ref().filter(|_| place == 0);
        let extra_content = codec.own(call.extra.as_ref()).or(stand_in);
        Call { id: &call.id, function: CalledFunction { name: &call.tool, arguments: &call.args }, extra_content }
    });
    WireMessage::Assistant {
        // Several servers refuse a message that has neither text nor calls.
        content: if said.text.is_empty() && said.calls.is_empty() { "(no reply)" } else { &said.text },
        reasoning,
        reasoning_content: (codec.profile.requires_reasoning_content && !has_reasoning_content).then_some(""),
        tool_calls: calls.collect(),
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Function<'a>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum WireMessage<'a> {
    System {
        content: Cow<'a, str>,
    },
    User {
        content: Content<'a, Part<'a>>,
    },
    Assistant {
        content: &'a str,
        #[serde(flatten)]
        reasoning: Option<&'a Map<String, Value>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: Cow<'a, str> },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    #[serde(serialize_with = "as_data_url")]
    url: &'a Image,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: CalledFunction<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct CalledFunction<'a> {
    name: &'a str,
    #[serde(serialize_with = "as_json_text")]
    arguments: &'a Value,
}
