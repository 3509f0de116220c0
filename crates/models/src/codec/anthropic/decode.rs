//! Events into a draft.

use clipwright_harness::{Delta, Finish, OnDelta};
use serde_json::{Value, json};

use crate::codec::draft::{Draft, DraftCall, Usage, update_count};
use crate::codec::reader::{Decoder, MAX_PARTS, Step, parse_event, too_large};
use crate::codec::{items_of, text_of};
use crate::fault::Fault;

#[derive(Default)]
pub struct AnthropicDecoder {
    blocks: Vec<Block>,
    stop_reason: String,
    /// The usage as reported, so `input` leaves out the cached parts.
    usage: Usage,
}

struct Block {
    index: Option<u64>,
    /// The block's opening JSON, always an object.
    start: Value,
    /// The block's text, thinking or arguments.
    content: String,
    signature: String,
}

impl Decoder for AnthropicDecoder {
    fn event(&mut self, data: &str, on_delta: OnDelta<'_>) -> Result<Step, Fault> {
        let event = parse_event(data.as_bytes())?;
        let index = event["index"].as_u64();
        match text_of(&event["type"]) {
            "message_start" => self.take_outcome(&event["message"], &event["message"]["usage"]),
            "message_delta" => self.take_outcome(&event["delta"], &event["usage"]),
            "content_block_start" => self.start_block(index, &event["content_block"], on_delta)?,
            "content_block_delta" => {
                let block = self.blocks.iter_mut().rfind(|block| block.index == index);
                block
                    .ok_or_else(|| Fault::transient("the stream lost a block's start"))?
                    .extend(&event["delta"], on_delta);
            }
            "message_stop" => return Ok(Step::Closed),
            _ => return Ok(Step::KeepAlive),
        }
        Ok(Step::Progress)
    }

    fn whole(&mut self, body: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault> {
        self.take_outcome(body, &body["usage"]);
        items_of(&body["content"]).iter().try_for_each(|block| self.start_block(None, block, on_delta))
    }

    fn finish(self: Box<Self>) -> Result<Draft, Fault> {
        let finish = match self.stop_reason.as_str() {
            "" => return Err(Fault::transient("the reply ended without a stop reason")),
            "max_tokens" | "model_context_window_exceeded" => Finish::Length,
            "pause_turn" => Finish::Pause,
            "refusal" => Finish::Refusal,
            _ => Finish::Stop,
        };
        let usage = Usage { input: self.usage.input + self.usage.cache_read + self.usage.cache_write, ..self.usage };
        let last_call_is_whole = self.blocks.last().is_some_and(|block| block.start["type"] != "tool_use");
        let mut draft = Draft { finish, usage, last_call_is_whole, ..Draft::default() };
        let layout: Vec<_> = self.blocks.into_iter().filter_map(|block| block.add_to(&mut draft)).collect();
        let has_more = layout.iter().any(|block| !matches!(text_of(&block["type"]), "text" | "tool_use"));
        draft.reasoning = has_more.then(|| layout.into());
        Ok(draft)
    }
}

impl AnthropicDecoder {
    fn take_outcome(&mut self, message: &Value, usage: &Value) {
        if let Some(reason) = message["stop_reason"].as_str().filter(|reason| !reason.is_empty()) {
            reason.clone_into(&mut self.stop_reason);
        }
        update_count(&mut self.usage.input, &usage["input_tokens"]);
        update_count(&mut self.usage.output, &usage["output_tokens"]);
        update_count(&mut self.usage.cache_read, &usage["cache_read_input_tokens"]);
        update_count(&mut self.usage.cache_write, &usage["cache_creation_input_tokens"]);
    }

    fn start_block(&mut self, index: Option<u64>, start: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault> {
        if !start.is_object() {
            return Err(Fault::transient("the reply holds a block that is no object"));
        }
        if self.blocks.len() >= MAX_PARTS {
            return Err(too_large());
        }
        let mut block = Block { index, start: start.clone(), content: String::new(), signature: String::new() };
        block.extend(start, on_delta);
        self.blocks.push(block);
        Ok(())
    }
}

impl Block {
    /// A block's start and its deltas name their fields alike.
    fn extend(&mut self, piece: &Value, on_delta: OnDelta<'_>) {
        let [text, thinking, arguments] = ["text", "thinking", "partial_json"].map(|field| text_of(&piece[field]));
        self.content.extend([text, thinking, arguments]);
        self.signature.push_str(text_of(&piece["signature"]));
        if !thinking.is_empty() {
            on_delta(Delta::Reasoning(thinking));
        }
        if !text.is_empty() {
            on_delta(Delta::Text(text));
        }
    }

    /// Returns what stands for the block in the opaque reasoning.
    fn add_to(mut self, draft: &mut Draft) -> Option<Value> {
        match text_of(&self.start["type"]) {
            "text" => {
                draft.text.push_str(&self.content);
                Some(json!({"type": "text"}))
            }
            "tool_use" => {
                let given_whole = self.start.get("input").filter(|_| self.content.is_empty());
                let arguments = given_whole.map_or(self.content, Value::to_string);
                let [id, tool] = ["id", "name"].map(|field| text_of(&self.start[field]).to_owned());
                draft.calls.push(DraftCall { id, tool, arguments, extra: None });
                Some(json!({"type": "tool_use"}))
            }
            // It was cut off, and would be refused.
            "thinking" if self.signature.is_empty() => None,
            "thinking" => {
                self.start["thinking"] = self.content.into();
                self.start["signature"] = self.signature.into();
                Some(self.start)
            }
            _ => {
                if let Ok(input) = serde_json::from_str(&self.content) {
                    self.start["input"] = input;
                }
                Some(self.start)
            }
        }
    }
}
