//! A reply as it was sent, and the judgement, common to all protocols, of which of its calls may run.

use clipwright_harness::{Finish, ModelReply, Opaque, RequestedCall, Said, TokenUsage};
use serde_json::{Map, Value};

use crate::Prices;

const CUT_OFF: &str = "the reply was cut off before this call's arguments ended";
const REFUSED: &str = "the provider stopped the reply that held this call";

#[derive(Default)]
pub struct Draft {
    pub text: String,
    pub calls: Vec<DraftCall>,
    pub reasoning: Option<Value>,
    pub finish: Finish,
    /// Something other than a call came after the last one, so no cut can have touched it.
    pub last_call_is_whole: bool,
    pub usage: Usage,
}

#[derive(Default)]
pub struct DraftCall {
    pub id: String,
    pub tool: String,
    pub arguments: String,
    pub extra: Option<Value>,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The cached parts included.
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Draft {
    pub fn into_reply(self, model: &str, prices: Option<Prices>) -> ModelReply {
        let opaque = |value| Opaque { model: model.into(), value };
        let count = self.calls.len();
        let calls = self.calls.into_iter().enumerate().map(|(place, call)| {
            let args = match self.finish {
                Finish::Refusal => Err(REFUSED.into()),
                Finish::Length if place + 1 == count && !self.last_call_is_whole => Err(CUT_OFF.into()),
                _ => parse_arguments(&call.arguments),
            };
            let unusable = args.as_ref().err().cloned();
            let args = Value::Object(args.unwrap_or_default());
            RequestedCall { id: call.id, tool: call.tool, args, unusable, extra: call.extra.map(opaque) }
        });
        let said = Said { text: self.text, calls: calls.collect(), reasoning: self.reasoning.map(opaque) };
        ModelReply { said, finish: self.finish, usage: self.usage.priced(prices), model: model.into() }
    }
}

impl Usage {
    fn priced(self, prices: Option<Prices>) -> TokenUsage {
        let cost = prices.map(|prices| {
            let uncached = self.input.saturating_sub(self.cache_read + self.cache_write);
            let parts = [
                (uncached, prices.input),
                (self.cache_read, prices.cached_input.unwrap_or(prices.input)),
                (self.cache_write, prices.cache_write.unwrap_or(prices.input)),
                (self.output, prices.output),
            ];
            parts.into_iter().map(|(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6
        });
        TokenUsage { input_tokens: self.input, output_tokens: self.output, cached_tokens: self.cache_read, cost }
    }
}

/// Sets `count` unless the provider left it out or sent zero. Its size is bounded, so that no sum overflows.
pub fn update_count(count: &mut u64, reported: &Value) {
    if let Some(reported @ 1..) = reported.as_u64() {
        *count = reported.min(u32::MAX.into());
    }
}

fn parse_arguments(text: &str) -> Result<Map<String, Value>, String> {
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    match serde_json::from_str(text) {
        Ok(Value::Object(args)) => Ok(args),
        Ok(_) => Err("the arguments are not a JSON object".into()),
        Err(error) if error.is_eof() => Err(CUT_OFF.into()),
        Err(error) => Err(format!("the arguments are not JSON: {error}")),
    }
}
