//! The request, serialised straight from the borrowed history.

use std::borrow::Cow;

use clipwright_harness::{Image, Message, ModelRequest, RequestedCall, Said};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::codec::{Codec, is_worth_caching, items_of, system_with_schema, text_of, valid_call_id};

#[derive(Serialize)]
pub struct Body<'a> {
    #[serde(flatten)]
    settings: Cow<'a, Map<String, Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Cacheable<Tool<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Cacheable<Block<'a>>>,
    messages: Vec<Turn<'a>>,
}

pub fn body<'a>(codec: &'a Codec, request: ModelRequest<'a>) -> Body<'a> {
    let mut turns = Vec::<Turn<'a>>::new();
    for message in request.messages {
        let (role, blocks) = match message {
            Message::User { text, images } => (Role::User, user(codec, text, images)),
            Message::Assistant(said) => (Role::Assistant, assistant(codec, said)),
            Message::Tool { id, text, is_error } => {
                let content = Some(text.as_str()).filter(|text| *is_error || !text.trim().is_empty()).map(or_filler);
                (Role::User, vec![Block::ToolResult { tool_use_id: valid_call_id(id), content, is_error: *is_error }])
            }
        };
        match turns.last_mut() {
            _ if blocks.is_empty() => {}
            Some(turn) if turn.role == role => turn.content.extend(blocks.into_iter().map(Cacheable::new)),
            _ => turns.push(Turn { role, content: blocks.into_iter().map(Cacheable::new).collect() }),
        }
    }
    // A reply that is to be continued must not end in white space.
    if let Some(Turn { role: Role::Assistant, content }) = turns.last_mut()
        && let Some(Cacheable { item: Block::Text { text }, .. }) = content.last_mut()
    {
        *text = text.trim_end().to_owned().into();
    }

    let tools = request.tools.iter().map(|tool| {
        Cacheable::new(Tool { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
    });
    let system = text_block(system_with_schema(request.system, request.schema)).map(Cacheable::new);
    let (settings, system) = (codec.settings_for(request), system.into_iter().collect());
    let mut body = Body { settings, tools: tools.collect(), system, messages: turns };
    body.set_breakpoints(request);
    body
}

impl Body<'_> {
    /// The four that are allowed: after the tools, the system prompt, this request and the one before, since the
    /// server looks back only twenty blocks from each.
    fn set_breakpoints(&mut self, request: ModelRequest<'_>) {
        mark_last(&mut self.tools);
        mark_last(&mut self.system);
        if is_worth_caching(request) {
            let user_turns = self.messages.iter_mut().rev().filter(|turn| turn.role == Role::User);
            user_turns.take(2).for_each(|turn| mark_last(&mut turn.content));
        }
    }
}

fn mark_last<T>(items: &mut [Cacheable<T>]) {
    if let Some(last) = items.last_mut() {
        last.cache_control = Some(CacheControl::Ephemeral);
    }
}

fn user<'a>(codec: &Codec, text: &'a str, images: &'a [Image]) -> Vec<Block<'a>> {
    let (text, images) = codec.user_content(if images.is_empty() { or_filler(text) } else { text }, images);
    let images = images.iter().map(|image| Source { media_type: &image.media_type, data: &image.base64 });
    images.map(|source| Block::Image { source }).chain(text_block(text)).collect()
}

/// The blocks of a reply. There are none for a reply with neither text nor calls, which the server would refuse,
/// thinking or not.
fn assistant<'a>(codec: &Codec, said: &'a Said) -> Vec<Block<'a>> {
    let mut text = text_block(said.text.as_str().into());
    if text.is_none() && said.calls.is_empty() {
        return Vec::new();
    }
    let tool_use =
        |call: &'a RequestedCall| Block::ToolUse { id: valid_call_id(&call.id), name: &call.tool, input: &call.args };
    let mut calls = said.calls.iter().map(tool_use);
    let mut blocks = Vec::new();
    for block in codec.own(said.reasoning.as_ref()).map_or(&[][..], items_of) {
        blocks.extend(match text_of(&block["type"]) {
            "text" => text.take(),
            "tool_use" => calls.next(),
            _ => Some(Block::Untouched(block)),
        });
    }
    blocks.extend(text.into_iter().chain(calls));
    blocks
}

/// The server refuses a blank one.
fn text_block(text: Cow<'_, str>) -> Option<Block<'_>> {
    (!text.trim().is_empty()).then_some(Block::Text { text })
}

fn or_filler(text: &str) -> &str {
    if text.trim().is_empty() { "(empty)" } else { text }
}

#[derive(Serialize)]
struct Cacheable<T> {
    #[serde(flatten)]
    item: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
}

impl<T> Cacheable<T> {
    fn new(item: T) -> Self {
        Self { item, cache_control: None }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CacheControl {
    Ephemeral,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: Role,
    content: Vec<Cacheable<Block<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    User,
    Assistant,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: Cow<'a, str>,
    },
    Image {
        source: Source<'a>,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: &'a str,
        input: &'a Value,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
    #[serde(untagged)]
    Untouched(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}
