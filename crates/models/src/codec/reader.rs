//! Cuts a response's bytes into JSON events for a protocol's decoder.

use std::num::NonZeroUsize;

use clipwright_harness::OnDelta;
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};

use super::draft::Draft;
use crate::fault::{Fault, FaultKind};

/// A stream spends about 350 bytes on a token, so this holds the longest replies that providers allow.
const MAX_BYTES: NonZeroUsize = NonZeroUsize::new(64 << 20).expect("it is not zero");
/// Calls or content blocks in one reply.
pub const MAX_PARTS: usize = 4096;

pub trait Decoder: Send {
    /// Takes the `data` of one event.
    fn event(&mut self, data: &str, on_delta: OnDelta<'_>) -> Result<Step, Fault>;

    /// Takes the body from a server that did not stream.
    fn whole(&mut self, body: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault>;

    fn finish(self: Box<Self>) -> Result<Draft, Fault>;
}

pub enum Step {
    KeepAlive,
    Progress,
    /// The stream's closing marker.
    Closed,
}

pub struct Reader {
    decoder: Box<dyn Decoder>,
    framing: Framing,
    bytes: usize,
    events: usize,
}

/// The response's format. It is detected from the first byte, because servers mislabel their content.
enum Framing {
    Unknown,
    Json(Vec<u8>),
    Events(Box<SseDecoder>),
    Closed,
}

impl Reader {
    pub(super) fn new(decoder: Box<dyn Decoder>) -> Self {
        Self { decoder, framing: Framing::Unknown, bytes: 0, events: 0 }
    }

    pub fn feed(&mut self, mut bytes: &[u8], on_delta: OnDelta<'_>) -> Result<(), Fault> {
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES.get() {
            return Err(too_large());
        }
        if let Framing::Unknown = self.framing {
            bytes = bytes.trim_ascii_start();
            self.framing = match bytes.first() {
                None => Framing::Unknown,
                Some(b'{' | b'[') => Framing::Json(Vec::new()),
                Some(_) => Framing::Events(Box::new(SseDecoder::with_limit(MAX_BYTES))),
            };
        }
        if let Framing::Json(body) = &mut self.framing {
            body.extend_from_slice(bytes);
        }
        while let Framing::Events(stream) = &mut self.framing
            && let Some(event) = stream.next(&mut bytes)
        {
            match event.map_err(|_| too_large())? {
                SseEvent::Message(message) if !message.data.trim().is_empty() => {
                    match self.decoder.event(message.data.trim(), on_delta)? {
                        Step::KeepAlive => {}
                        Step::Progress => self.events += 1,
                        Step::Closed => self.framing = Framing::Closed,
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// How many events so far were more than keep-alives.
    pub fn progress(&self) -> usize {
        self.events
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.framing, Framing::Closed)
    }

    pub fn finish(mut self, on_delta: OnDelta<'_>) -> Result<Draft, Fault> {
        // Some servers leave out the blank line after their last event.
        self.feed(b"\n\n", on_delta)?;
        match &self.framing {
            Framing::Closed => {}
            Framing::Json(body) => self.decoder.whole(&parse_event(body)?, on_delta)?,
            _ if self.events > 0 => return Err(Fault::transient("the stream ended before its closing marker")),
            _ => return Err(Fault::new(FaultKind::Retry, "the response held no reply", "check `base_url`")),
        }
        self.decoder.finish()
    }
}

/// An event that carries an error is that error.
pub fn parse_event(data: &[u8]) -> Result<Value, Fault> {
    let event: Value = serde_json::from_slice(data)
        .map_err(|error| Fault::transient(format!("the reply is cut off or is not JSON ({error})")))?;
    let first = event.get(0).unwrap_or(&event);
    if !first["error"].is_null() || first["object"] == "error" { Err(Fault::from_event(&event)) } else { Ok(event) }
}

pub fn too_large() -> Fault {
    let cause = format!("the reply passed {} MiB or {MAX_PARTS} parts", MAX_BYTES.get() >> 20);
    Fault::new(FaultKind::Rejected, cause, "set `max_output_tokens`")
}
