//! Names the first thing in which a replay differs from its log.

use serde::Serialize;
use serde_json::{Value, json};

use super::SentRequest;
use crate::gate::ReplayMismatch;
use crate::{History, Payload, Result};

/// The first point at which a replay did not do what the log holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Divergence {
    pub seq: u64,
    /// The logged event's type and the place in it, such as `model_request.messages[3].text`.
    pub at: String,
    pub logged: String,
    pub now: String,
}

impl Divergence {
    pub(super) fn of(ReplayMismatch { logged, now }: ReplayMismatch, history: &History) -> Result<Self> {
        let (seq, then) = (logged.seq, json!(logged.payload));
        let kind = then["type"].as_str().unwrap_or_default().to_owned();
        let sides = match (&logged.payload, &now) {
            (Payload::ModelRequest { .. }, Some(now @ Payload::ModelRequest { .. })) => {
                let before = history.until(seq.saturating_sub(1))?.turns();
                let whole = [&logged.payload, now].map(|request| SentRequest::after(&before, seq, request));
                // The fingerprint differs whenever any part does, and says least.
                let parts =
                    whole.clone().map(|sent| sent.map(|sent| SentRequest { fingerprint: String::new(), ..sent }));
                if parts[0] == parts[1] { whole } else { parts }.map(|sent| json!(sent))
            }
            (_, Some(now)) if json!(now)["type"] == kind => [then["payload"].clone(), json!(now)["payload"].take()],
            _ => {
                let now = now.map_or("the agent waits for an answer".to_owned(), |now| json!(now).to_string());
                return Ok(Self { seq, at: kind, logged: then.to_string(), now });
            }
        };
        let (mut at, [mut logged, mut now]) = (kind, [Some(&sides[0]), Some(&sides[1])]);
        while let Some((step, sides)) = logged.zip(now).and_then(|(logged, now)| first_difference(logged, now)) {
            at += &step;
            [logged, now] = sides;
        }
        Ok(Self { seq, at, logged: shown(logged), now: shown(now) })
    }
}

/// The first member in which two lists or two objects differ.
fn first_difference<'a>(logged: &'a Value, now: &'a Value) -> Option<(String, [Option<&'a Value>; 2])> {
    let differs = |(_, [logged, now]): &(String, [Option<&Value>; 2])| logged != now;
    match (logged, now) {
        (Value::Array(logged), Value::Array(now)) => {
            (0..logged.len().max(now.len())).map(|at| (format!("[{at}]"), [logged.get(at), now.get(at)])).find(differs)
        }
        // Messages of two roles have nothing to compare, and say more whole.
        (Value::Object(logged), Value::Object(now)) if logged.get("role") == now.get("role") => logged
            .keys()
            .chain(now.keys())
            .map(|name| (format!(".{name}"), [logged.get(name), now.get(name)]))
            .find(differs),
        _ => None,
    }
}

fn shown(value: Option<&Value>) -> String {
    value.map_or("nothing".to_owned(), |value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}
