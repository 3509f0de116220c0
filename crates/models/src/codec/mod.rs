//! Requests into bytes and bytes into replies, without I/O.

mod anthropic;
mod chat;
mod draft;
mod reader;
mod responses;
mod settings;
#[cfg(test)]
mod tests;
mod truncation;

use std::borrow::Cow;

use clipwright_harness::{Finish, Image, ModelReply, ModelRequest, Opaque, ToolSpec, plain_schema};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use self::draft::Draft;
pub use self::reader::Reader;
use crate::fault::{Fault, FaultKind};
use crate::profile::{Profile, Protocol};
use crate::{ModelParams, Prices, StructuredOutput};

const SCHEMA_PROMPT: &str = include_str!("../../data/schema-prompt.txt");
const IMAGES_LEFT_OUT: &str = "[Images were left out: this model does not take them.]";
const LONGEST_CALL_ID: usize = 64;

/// One model's side of its provider's protocol.
#[derive(Debug)]
pub struct Codec {
    /// The model's name, as `provider:name`.
    pub model: String,
    pub protocol: Protocol,
    pub takes_images: bool,
    profile: &'static Profile,
    needs_plain_schemas: bool,
    /// Whether Responses is asked for encrypted reasoning and given it back.
    passes_reasoning: bool,
    structured_output: StructuredOutput,
    /// The fields that every request has.
    settings: Map<String, Value>,
    output_limit: Option<u64>,
    output_limit_field: String,
    prices: Option<Prices>,
}

/// A tool as OpenAI's APIs declare it. It is spelt out, so that a field that the harness adds to its spec is not sent.
#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    description: &'a str,
    parameters: Cow<'a, Value>,
}

/// A message's content in OpenAI's APIs.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a, Part> {
    Text(Cow<'a, str>),
    Parts(Vec<Part>),
}

impl Codec {
    pub fn new(profile: &'static Profile, protocol: Protocol, params: &ModelParams) -> Result<Self, String> {
        let settings = settings::of(profile, protocol, params)?;
        let (name, output_limit_field) = (params.model.to_lowercase(), settings::output_limit_field(profile, protocol));
        Ok(Self {
            model: format!("{}:{}", profile.name, params.model),
            protocol,
            profile,
            needs_plain_schemas: profile.plain_schemas_for.iter().any(|part| name.contains(part)),
            passes_reasoning: true,
            takes_images: params.images.unwrap_or(profile.images),
            structured_output: params.structured_output.unwrap_or(profile.structured_output),
            output_limit: settings.get(output_limit_field).and_then(Value::as_u64),
            output_limit_field: output_limit_field.to_owned(),
            settings,
            prices: params.prices,
        })
    }

    /// The codec for a server that refuses encrypted reasoning.
    pub fn without_reasoning(mut self) -> Self {
        if let Some(Value::Array(included)) = self.settings.get_mut("include") {
            included.retain(|part| part != settings::ENCRYPTED_REASONING);
        }
        Self { passes_reasoning: false, ..self }
    }

    /// All that decides what is sent, besides the request.
    pub fn identity(&self) -> String {
        serde_json::json!([self.model, self.takes_images, self.structured_output, self.settings]).to_string()
    }

    pub fn encode(&self, request: ModelRequest<'_>) -> Vec<u8> {
        let body = match self.protocol {
            Protocol::Chat => serde_json::to_vec(&chat::encode::body(self, request)),
            Protocol::Responses => serde_json::to_vec(&responses::encode::body(self, request)),
            Protocol::Anthropic => serde_json::to_vec(&anthropic::encode::body(self, request)),
        };
        body.expect("a request has only strings for keys")
    }

    pub fn reader(&self) -> Reader {
        match self.protocol {
            Protocol::Chat => Reader::new(Box::<chat::decode::ChatDecoder>::default()),
            Protocol::Responses => Reader::new(Box::<responses::decode::ResponsesDecoder>::default()),
            Protocol::Anthropic => Reader::new(Box::<anthropic::decode::AnthropicDecoder>::default()),
        }
    }

    /// The reply to `request`, from what a [`Reader`] made of the response.
    pub fn reply(&self, request: ModelRequest<'_>, mut draft: Draft) -> Result<ModelReply, Fault> {
        self.check_whole_prompt_was_read(request, draft.usage.input)?;
        let at_limit = self.output_limit.is_some_and(|limit| draft.usage.output >= limit);
        if self.profile.mislabels_cut_calls && at_limit && !draft.calls.is_empty() {
            draft.finish = Finish::Length;
        }
        let mut reply = draft.into_reply(&self.model, self.prices);
        if request.schema.is_some()
            && let Some(json) = inside_fence(&reply.said.text)
        {
            reply.said.text = json.into();
        }
        Ok(reply)
    }

    fn check_whole_prompt_was_read(&self, request: ModelRequest<'_>, tokens_read: u64) -> Result<(), Fault> {
        let Some(remedy) = &self.profile.silent_truncation_remedy else { return Ok(()) };
        let Some(sent) = truncation::characters_if_cut(request, tokens_read) else { return Ok(()) };
        let cause = format!("the server read only {tokens_read} tokens of a prompt of {sent} characters");
        Err(Fault::new(FaultKind::ContextFull, cause, remedy))
    }

    fn settings_for(&self, request: ModelRequest<'_>) -> Cow<'_, Map<String, Value>> {
        let mut settings = Cow::Borrowed(&self.settings);
        // Servers refuse these in a request without tools.
        for field in ["tool_choice", "parallel_tool_calls"] {
            if request.tools.is_empty() && settings.contains_key(field) {
                settings.to_mut().shift_remove(field);
            }
        }
        if settings.contains_key("cache_control") && !is_worth_caching(request) {
            settings.to_mut().shift_remove("cache_control");
        }
        if let Some(limit) = request.output_limit.filter(|limit| self.output_limit.is_none_or(|own| *limit < own)) {
            settings.to_mut().insert(self.output_limit_field.clone(), limit.into());
        }
        settings
    }

    /// How OpenAI's APIs hold the reply to the request's schema, and the system prompt that goes with that way.
    fn structured_output_for<'a>(&self, request: ModelRequest<'a>) -> (StructuredOutput, Cow<'a, str>) {
        // A format leaves the model no way to call a tool, and vendors take only objects.
        let enforceable = request.schema.filter(|schema| request.tools.is_empty() && schema["type"] == "object");
        let way = if enforceable.is_some() { self.structured_output } else { StructuredOutput::Prompt };
        (way, system_with_schema(request.system, request.schema.filter(|_| way != StructuredOutput::JsonSchema)))
    }

    fn function<'a>(&self, ToolSpec { name, description, parameters }: &'a ToolSpec) -> Function<'a> {
        let parameters =
            if self.needs_plain_schemas { Cow::Owned(plain_schema(parameters)) } else { Cow::Borrowed(parameters) };
        Function { name, description, parameters }
    }

    /// A fallback may be handed images that were meant for the model before it.
    fn user_content<'a>(&self, text: &'a str, images: &'a [Image]) -> (Cow<'a, str>, &'a [Image]) {
        if self.takes_images || images.is_empty() {
            (text.into(), images)
        } else {
            (format!("{text}\n\n{IMAGES_LEFT_OUT}").into(), &[])
        }
    }

    fn own<'a>(&self, opaque: Option<&'a Opaque>) -> Option<&'a Value> {
        opaque.filter(|opaque| opaque.model == self.model).map(|opaque| &opaque.value)
    }
}

fn system_with_schema<'a>(system: &'a str, schema: Option<&Value>) -> Cow<'a, str> {
    match schema {
        None => system.into(),
        Some(schema) if system.is_empty() => format!("{SCHEMA_PROMPT}{schema}").into(),
        Some(schema) => format!("{system}\n\n{SCHEMA_PROMPT}{schema}").into(),
    }
}

/// Writing to Anthropic's prompt cache costs extra, which a lone question would never earn back.
fn is_worth_caching(request: ModelRequest<'_>) -> bool {
    request.messages.len() > 1 || !request.tools.is_empty()
}

/// Another provider's id may be longer than this one takes, or hold characters that it refuses.
fn valid_call_id(id: &str) -> Cow<'_, str> {
    if id.len() <= LONGEST_CALL_ID && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
    {
        id.into()
    } else {
        format!("call_{}", &blake3::hash(id.as_bytes()).to_hex()[..24]).into()
    }
}

fn as_data_url<S: Serializer>(image: &Image, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("data:{};base64,{}", image.media_type, image.base64))
}

fn as_json_text<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

/// Models that are only asked for JSON like to put it in a Markdown block.
fn inside_fence(text: &str) -> Option<&str> {
    let inside = text.trim().strip_prefix("```")?.strip_suffix("```")?;
    Some(inside.strip_prefix("json").unwrap_or(inside).trim())
}

/// A missing or `null` field reads as empty.
fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
