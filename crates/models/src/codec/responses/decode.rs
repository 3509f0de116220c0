//! Events into a draft.

use clipwright_harness::{Delta, Finish, OnDelta};
use serde_json::{Value, json};

use super::BETWEEN_MESSAGES;
use crate::codec::draft::{Draft, DraftCall, Usage, update_count};
use crate::codec::reader::{Decoder, MAX_PARTS, Step, parse_event, too_large};
use crate::codec::{items_of, text_of};
use crate::fault::Fault;

#[derive(Default)]
pub struct ResponsesDecoder {
    items: Vec<Item>,
    /// Why the response ended; `None` until it has.
    finish: Option<Finish>,
    usage: Usage,
    is_refused: bool,
    has_text: bool,
}

#[derive(Default)]
struct Item {
    index: u64,
    /// The item as the server last stated it.
    stated: Value,
    /// A message's text or a call's arguments.
    content: String,
    is_done: bool,
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, data: &str, on_delta: OnDelta<'_>) -> Result<Step, Fault> {
        // Gateways add the closing marker of Chat Completions.
        if data == "[DONE]" {
            return Ok(Step::Closed);
        }
        let event = parse_event(data.as_bytes())?;
        let (kind, delta) = (text_of(&event["type"]), text_of(&event["delta"]));
        let latest = self.items.last().map(|item| item.index);
        let index = event["output_index"].as_u64();
        let continued = index.or(latest).unwrap_or_default();
        match kind {
            "response.output_item.added" => {
                let place = self.place_of(index.unwrap_or(self.items.len() as u64))?;
                self.items[place].stated = event["item"].clone();
            }
            "response.output_item.done" => {
                let is_open = self.items.last().is_some_and(|item| !item.is_done);
                let index = index.or(latest.filter(|_| is_open)).unwrap_or(self.items.len() as u64);
                let place = self.place_of(index)?;
                self.complete_item(place, &event["item"], on_delta);
            }
            "response.output_text.delta" | "response.refusal.delta" => {
                self.is_refused |= kind == "response.refusal.delta";
                let place = self.place_of(continued)?;
                self.add_text(place, delta, on_delta);
            }
            "response.function_call_arguments.delta" => {
                let place = self.place_of(continued)?;
                self.items[place].content.push_str(delta);
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                on_delta(Delta::Reasoning(delta));
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.take_response(&event["response"], kind.trim_start_matches("response."), on_delta)?;
                return Ok(Step::Closed);
            }
            "error" => return Err(Fault::from_event(&event)),
            _ => return Ok(Step::KeepAlive),
        }
        Ok(Step::Progress)
    }

    fn whole(&mut self, body: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault> {
        self.take_response(body, "", on_delta)
    }

    fn finish(self: Box<Self>) -> Result<Draft, Fault> {
        let last = self.items.last().map(|item| &item.stated);
        let finish = match self.finish {
            None => return Err(Fault::transient("the reply ended without a status")),
            _ if self.is_refused => Finish::Refusal,
            Some(Finish::Stop) if last.is_some_and(|item| item["status"] == "incomplete") => Finish::Length,
            Some(finish) => finish,
        };
        let last_call_is_whole = last.is_some_and(|item| item["type"] != "function_call");
        let mut draft = Draft { finish, usage: self.usage, last_call_is_whole, ..Draft::default() };
        let layout: Vec<_> = self.items.into_iter().filter_map(|item| item.add_to(&mut draft)).collect();
        let has_more = layout.iter().any(|item| item["type"] == "reasoning" || item["phase"].is_string());
        draft.reasoning = has_more.then(|| layout.into());
        Ok(draft)
    }
}

impl ResponsesDecoder {
    /// The place of the item with this `output_index`, which is added if it is new.
    fn place_of(&mut self, index: u64) -> Result<usize, Fault> {
        if let Some(place) = self.items.iter().rposition(|item| item.index == index) {
            return Ok(place);
        }
        if self.items.len() >= MAX_PARTS {
            return Err(too_large());
        }
        self.items.push(Item { index, stated: json!({"type": "message"}), ..Item::default() });
        Ok(self.items.len() - 1)
    }

    fn add_text(&mut self, place: usize, text: &str, on_delta: OnDelta<'_>) {
        if text.is_empty() {
            return;
        }
        let content = &mut self.items[place].content;
        if content.is_empty() && self.has_text {
            on_delta(Delta::Text(BETWEEN_MESSAGES));
        }
        self.has_text = true;
        content.push_str(text);
        on_delta(Delta::Text(text));
    }

    /// The finished item holds all that its deltas did, and some servers send no deltas.
    fn complete_item(&mut self, place: usize, stated: &Value, on_delta: OnDelta<'_>) {
        if stated["type"] == "message" {
            let parts = items_of(&stated["content"]);
            self.is_refused |= parts.iter().any(|part| part["type"] == "refusal");
            let text: String = parts.iter().flat_map(|part| [&part["text"], &part["refusal"]]).map(text_of).collect();
            if let Some(unstreamed) = text.strip_prefix(&self.items[place].content) {
                self.add_text(place, unstreamed, on_delta);
            }
        }
        let item = &mut self.items[place];
        match &stated["arguments"] {
            Value::String(text) if !text.is_empty() => item.content.clone_from(text),
            parsed @ Value::Object(_) => item.content = parsed.to_string(),
            _ => {}
        }
        (item.stated, item.is_done) = (stated.clone(), true);
    }

    /// `announced` is the status that the event's type names, if the response came in one.
    fn take_response(&mut self, response: &Value, announced: &str, on_delta: OnDelta<'_>) -> Result<(), Fault> {
        if !response["error"].is_null() {
            return Err(Fault::from_event(response));
        }
        let status = response["status"].as_str().filter(|_| matches!(announced, "" | "completed"));
        self.finish = Some(match status.unwrap_or(announced) {
            "completed" => Finish::Stop,
            "incomplete" if response["incomplete_details"]["reason"] == "content_filter" => Finish::Refusal,
            "incomplete" => Finish::Length,
            "" => return Ok(()),
            status => return Err(Fault::transient(format!("the provider broke off the reply ({status})"))),
        });
        for (index, stated) in (0..).zip(items_of(&response["output"])) {
            let place = self.place_of(index)?;
            if !self.items[place].is_done {
                self.complete_item(place, stated, on_delta);
            }
        }
        let (reported, usage) = (&response["usage"], &mut self.usage);
        update_count(&mut usage.input, &reported["input_tokens"]);
        update_count(&mut usage.output, &reported["output_tokens"]);
        update_count(&mut usage.cache_read, &reported["input_tokens_details"]["cached_tokens"]);
        update_count(&mut usage.cache_write, &reported["input_tokens_details"]["cache_write_tokens"]);
        Ok(())
    }
}

impl Item {
    /// Returns what stands for the item in the opaque reasoning.
    fn add_to(self, draft: &mut Draft) -> Option<Value> {
        let stated = &self.stated;
        match text_of(&stated["type"]) {
            "message" if !self.content.is_empty() => {
                if !draft.text.is_empty() {
                    draft.text.push_str(BETWEEN_MESSAGES);
                }
                draft.text.push_str(&self.content);
                let length = self.content.len();
                Some(json!({"type": "message", "id": stated["id"], "phase": stated["phase"], "length": length}))
            }
            "function_call" => {
                let [id, tool] = ["call_id", "name"].map(|field| text_of(&stated[field]).to_owned());
                draft.calls.push(DraftCall { id, tool, arguments: self.content, extra: None });
                Some(json!({"type": "function_call", "id": stated["id"]}))
            }
            "reasoning" => Some(self.stated),
            _ => None,
        }
    }
}
