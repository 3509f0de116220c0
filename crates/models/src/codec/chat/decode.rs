//! Chunks into a draft. They are read as loose JSON, because no two servers agree on which fields may be missing.

use clipwright_harness::{Delta, Finish, OnDelta};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::codec::draft::{Draft, DraftCall, update_count};
use crate::codec::reader::{Decoder, MAX_PARTS, Step, parse_event, too_large};
use crate::codec::{items_of, text_of};
use crate::fault::Fault;

#[derive(Default)]
pub struct ChatDecoder {
    draft: Draft,
    /// The `index` that each of the draft's calls came with.
    indexes: Vec<Option<u64>>,
    reasoning: Map<String, Value>,
    reasoning_details: Vec<Value>,
    finish_reason: String,
    refused: bool,
}

impl Decoder for ChatDecoder {
    fn event(&mut self, data: &str, on_delta: OnDelta<'_>) -> Result<Step, Fault> {
        if data == "[DONE]" {
            return Ok(Step::Closed);
        }
        let chunk = parse_event(data.as_bytes())?;
        let delta = &chunk["choices"][0]["delta"];
        self.take_outcome(&chunk)?;
        self.take_words(delta, on_delta);
        for piece in items_of(&delta["tool_calls"]) {
            self.take_call(self.call_continued_by(piece), piece)?;
        }
        let mut fields = delta.as_object().into_iter().flatten();
        let says_something = fields.any(|(name, value)| name != "role" && !is_blank(value));
        Ok(if says_something { Step::Progress } else { Step::KeepAlive })
    }

    fn whole(&mut self, body: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault> {
        let message = &body["choices"][0]["message"];
        self.take_outcome(body)?;
        self.take_words(message, on_delta);
        items_of(&message["tool_calls"]).iter().try_for_each(|call| self.take_call(None, call))
    }

    fn finish(mut self: Box<Self>) -> Result<Draft, Fault> {
        self.draft.finish = match self.finish_reason.as_str() {
            // Gateways close the stream properly even when the model behind them broke off.
            "" => return Err(Fault::transient("the reply ended without a finish reason")),
            reason @ ("error" | "abort" | "insufficient_system_resource") => {
                return Err(Fault::transient(format!("the provider broke off the reply ({reason})")));
            }
            _ if self.refused => Finish::Refusal,
            "length" | "max_tokens" | "model_length" => Finish::Length,
            reason if reason.starts_with("content_filter") => Finish::Refusal,
            _ => Finish::Stop,
        };
        if !self.reasoning_details.is_empty() {
            self.reasoning.insert("reasoning_details".into(), self.reasoning_details.into());
        }
        self.draft.reasoning = (!self.reasoning.is_empty()).then_some(Value::Object(self.reasoning));
        Ok(self.draft)
    }
}

impl ChatDecoder {
    fn take_outcome(&mut self, chunk: &Value) -> Result<(), Fault> {
        let choice = &chunk["choices"][0];
        if !choice["error"].is_null() {
            return Err(Fault::from_event(choice));
        }
        // A later chunk must not pass off a cut reply as whole.
        if self.finish_reason != "length" {
            set_unless_empty(&mut self.finish_reason, &choice["finish_reason"]);
        }
        let (reported, usage) = (&chunk["usage"], &mut self.draft.usage);
        update_count(&mut usage.input, &reported["prompt_tokens"]);
        update_count(&mut usage.output, &reported["completion_tokens"]);
        update_count(&mut usage.cache_read, &reported["prompt_cache_hit_tokens"]);
        update_count(&mut usage.cache_read, &reported["prompt_tokens_details"]["cached_tokens"]);
        update_count(&mut usage.cache_write, &reported["prompt_tokens_details"]["cache_write_tokens"]);
        // Gemini bills its thinking as output, and counts it only in the total.
        let mut total = 0;
        update_count(&mut total, &reported["total_tokens"]);
        usage.output = usage.output.max(total.saturating_sub(usage.input));
        Ok(())
    }

    fn take_words(&mut self, delta: &Value, on_delta: OnDelta<'_>) {
        // A server that sends both fields says the same in each.
        let mut shown = false;
        for field in ["reasoning_content", "reasoning"] {
            let Some(piece) = delta[field].as_str() else { continue };
            append(self.reasoning.entry(field).or_insert(Value::Null), piece);
            if !piece.is_empty() && !std::mem::replace(&mut shown, true) {
                on_delta(Delta::Reasoning(piece));
            }
        }
        items_of(&delta["reasoning_details"]).iter().for_each(|detail| self.take_reasoning_detail(detail));

        self.refused |= !text_of(&delta["refusal"]).is_empty();
        let parts = items_of(&delta["content"]).iter().map(|part| &part["text"]);
        for piece in parts.chain([&delta["content"], &delta["refusal"]]).map(text_of).filter(|piece| !piece.is_empty())
        {
            self.draft.text.push_str(piece);
            on_delta(Delta::Text(piece));
        }
    }

    /// OpenRouter streams a signed block in pieces, and takes it back only whole.
    fn take_reasoning_detail(&mut self, detail: &Value) {
        let open = self.reasoning_details.last_mut().filter(|last| {
            last["type"] == detail["type"]
                && last["index"] == detail["index"]
                && detail["type"] != "reasoning.encrypted"
        });
        let (Some(Value::Object(open)), Value::Object(fields)) = (open, detail) else {
            return self.reasoning_details.push(detail.clone());
        };
        for (name, value) in fields.iter().filter(|(_, value)| !is_blank(value)) {
            let field = open.entry(name).or_insert(Value::Null);
            match name.as_str() {
                "text" | "summary" => append(field, text_of(value)),
                _ => *field = value.clone(),
            }
        }
    }

    /// Gemini and Ollama may give parallel calls the same index or none, and others repeat id and name in each piece.
    fn call_continued_by(&self, piece: &Value) -> Option<usize> {
        let index = piece["index"].as_u64();
        let place = self.indexes.iter().rposition(|own| index.is_none() || *own == index)?;
        let (call, function) = (&self.draft.calls[place], &piece["function"]);
        let differs = |own: &str, new: &Value| !own.is_empty() && !text_of(new).is_empty() && own != text_of(new);
        let starts_over = || {
            !is_blank(&function["arguments"])
                && call.arguments.ends_with('}')
                && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok()
        };
        let is_new = !is_blank(&function["name"])
            && (differs(&call.id, &piece["id"]) || differs(&call.tool, &function["name"]) || starts_over());
        (!is_new).then_some(place)
    }

    fn take_call(&mut self, place: Option<usize>, piece: &Value) -> Result<(), Fault> {
        let place = place.unwrap_or_else(|| {
            self.indexes.push(piece["index"].as_u64());
            self.draft.calls.push(DraftCall::default());
            self.indexes.len() - 1
        });
        if place >= MAX_PARTS {
            return Err(too_large());
        }
        let call = &mut self.draft.calls[place];
        set_unless_empty(&mut call.id, &piece["id"]);
        set_unless_empty(&mut call.tool, &piece["function"]["name"]);
        match &piece["function"]["arguments"] {
            Value::Null => {}
            Value::String(text) => call.arguments.push_str(text),
            parsed => call.arguments.push_str(&parsed.to_string()),
        }
        if !is_blank(&piece["extra_content"]) {
            call.extra = Some(piece["extra_content"].clone());
        }
        Ok(())
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

fn set_unless_empty(target: &mut String, value: &Value) {
    if !text_of(value).is_empty() {
        text_of(value).clone_into(target);
    }
}

fn append(target: &mut Value, piece: &str) {
    match target {
        Value::String(text) => text.push_str(piece),
        _ => *target = piece.into(),
    }
}
