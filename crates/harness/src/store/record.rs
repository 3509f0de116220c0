//! An event as it is stored: one line of JSON.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::Blobs;
use crate::{Event, History, Result, SessionId};

const SCHEMA_VERSION: u32 = 1;
/// A larger payload goes into a blob, so that logs stay quick to scan.
const LARGEST_INLINE_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub seq: u64,
    pub ts: Timestamp,
    pub session_id: SessionId,
    pub turn_id: u32,
    /// The session's id, a colon and `seq`.
    pub event_id: String,
    pub parent_event_id: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub schema_version: u32,
    /// The payload, or `{"$blob": hash}`. Left as text, since a tree for each event of a long log wears the allocator out.
    pub payload: Box<RawValue>,
}

#[derive(Deserialize)]
struct Tagged {
    #[serde(rename = "type")]
    kind: String,
    payload: Box<RawValue>,
}

#[derive(Deserialize)]
struct InBlob {
    #[serde(rename = "$blob")]
    hash: String,
}

/// All that could be read of a log.
#[derive(Debug, Clone, Default)]
pub struct Contents {
    pub records: Vec<Record>,
    pub damage: Vec<Damage>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {why}")]
pub struct Damage {
    /// The line's number, from 1.
    pub line: u64,
    pub why: String,
}

impl Record {
    pub(crate) async fn encode(session: &SessionId, event: &Event, blobs: &dyn Blobs) -> Result<Self> {
        let mut record = Self::whole(session, event)?;
        let bytes = record.payload.get().as_bytes();
        if bytes.len() > LARGEST_INLINE_BYTES {
            let hash = blake3::hash(bytes).to_string();
            blobs.put(session, &hash, bytes).await?;
            record.payload = to_raw_value(&json!({"$blob": hash}))?;
        }
        Ok(record)
    }

    /// The record with its payload inline, however large.
    pub fn whole(session: &SessionId, event: &Event) -> Result<Self> {
        let Tagged { kind, payload } = serde_json::from_str(&serde_json::to_string(&event.payload)?)?;
        Ok(Self {
            seq: event.seq,
            ts: event.ts,
            session_id: session.clone(),
            turn_id: event.turn,
            event_id: format!("{session}:{}", event.seq),
            parent_event_id: event.parent.map(|seq| format!("{session}:{seq}")),
            kind,
            schema_version: SCHEMA_VERSION,
            payload,
        })
    }

    async fn decode(mut self, blobs: &dyn Blobs) -> Result<Event, Box<dyn std::error::Error + Send + Sync>> {
        if self.schema_version > SCHEMA_VERSION {
            return Err("written by a later release; upgrade to read it".into());
        }
        if self.payload.get().contains("$blob")
            && let Ok(InBlob { hash }) = serde_json::from_str(self.payload.get())
        {
            // Parsing the hash also keeps a log from naming a path.
            let hash: blake3::Hash = hash.parse()?;
            let bytes = blobs.get(&self.session_id, &hash.to_hex()).await?;
            if blake3::hash(&bytes) != hash {
                return Err(format!("blob {hash} has been altered").into());
            }
            self.payload = serde_json::from_slice(&bytes)?;
        }
        let payload = serde_json::from_str(&format!(r#"{{"type":{},"payload":{}}}"#, json!(self.kind), self.payload))?;
        let parent = self.parent_event_id.and_then(|id| id.rsplit(':').next()?.parse().ok());
        Ok(Event { seq: self.seq, ts: self.ts, turn: self.turn_id, parent, payload })
    }
}

impl Contents {
    /// Reads JSON lines. A torn last line is what a crash leaves, so it is dropped and not called damage.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut contents = Self::default();
        let mut expected = 0;
        for (line, text) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
            match serde_json::from_slice::<Record>(text) {
                Ok(record) => {
                    if record.seq != expected {
                        let why = format!("event {} stands where {expected} should", record.seq);
                        contents.damage.push(Damage { line, why });
                    }
                    expected = record.seq.saturating_add(1);
                    contents.records.push(record);
                }
                Err(_) if !text.ends_with(b"\n") || text.trim_ascii().is_empty() => {}
                Err(error) => {
                    contents.damage.push(Damage { line, why: error.to_string() });
                    expected = expected.saturating_add(1);
                }
            }
        }
        contents
    }

    /// A record that cannot be decoded becomes damage.
    pub async fn into_history(self, session: SessionId, blobs: &dyn Blobs) -> History {
        let mut history = History { session, events: Vec::new(), damage: self.damage };
        for record in self.records {
            let line = record.seq.saturating_add(1);
            match record.decode(blobs).await {
                Ok(event) => history.events.push(event),
                Err(error) => history.damage.push(Damage { line, why: error.to_string() }),
            }
        }
        history
    }
}
