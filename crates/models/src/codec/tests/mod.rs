mod quirks;
mod recordings;
mod requests;
mod responses;

use std::sync::Mutex;

use clipwright_harness::{Delta, Message, ModelError, ModelReply, ModelRequest, RequestedCall};
use serde_json::{Value, json};

use super::Codec;
use crate::profile::Profile;

const CUT_OFF: &str = "the reply was cut off before this call's arguments ended";

/// A codec for a model called `m`.
fn codec(provider: &str, mut params: Value) -> Codec {
    params.as_object_mut().unwrap().entry("model").or_insert(json!("m"));
    // `openai` speaks Chat Completions at any host but its own.
    params.as_object_mut().unwrap().entry("base_url").or_insert(json!("http://127.0.0.1/v1"));
    let (profile, params) = (Profile::named(provider).unwrap(), serde_json::from_value(params).unwrap());
    Codec::new(profile, profile.protocol_for(&params).unwrap(), &params).unwrap()
}

fn asking(messages: &[Message]) -> ModelRequest<'_> {
    ModelRequest { messages, ..ModelRequest::default() }
}

fn encode(codec: &Codec, request: ModelRequest<'_>) -> Value {
    serde_json::from_slice(&codec.encode(request)).unwrap()
}

/// The outcome, and the text and reasoning that were streamed.
fn decode<'a>(
    codec: &Codec,
    request: ModelRequest<'_>,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> (Result<ModelReply, ModelError>, [String; 2]) {
    let streamed = Mutex::new([String::new(), String::new()]);
    let on_delta = |delta: Delta<'_>| match delta {
        Delta::Text(text) => streamed.lock().unwrap()[0].push_str(text),
        Delta::Reasoning(text) => streamed.lock().unwrap()[1].push_str(text),
        Delta::Reset => panic!("a decoder never retries"),
    };
    let mut reader = codec.reader();
    let fed = pieces.into_iter().try_for_each(|piece| reader.feed(piece, &on_delta));
    let reply = fed.and_then(|()| codec.reply(request, reader.finish(&on_delta)?));
    (reply.map_err(|fault| fault.into_error(&codec.model, None)), streamed.into_inner().unwrap())
}

fn events(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn read(codec: &Codec, body: &str) -> Result<ModelReply, ModelError> {
    decode(codec, asking(&[]), body.as_bytes().chunks(7)).0
}

fn call(id: &str, tool: &str, args: Value) -> RequestedCall {
    RequestedCall { id: id.into(), tool: tool.into(), args, unusable: None, extra: None }
}

fn unusable(id: &str, tool: &str, why: &str) -> RequestedCall {
    RequestedCall { unusable: Some(why.into()), ..call(id, tool, json!({})) }
}

fn result(id: &str, text: &str) -> Message {
    Message::Tool { id: id.into(), text: text.into(), is_error: false }
}
