//! One conversation with a model, as the log holds it: a header, and messages that only grow within an epoch.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::text::tokens_in;
use crate::{CallId, Header, Message, Payload, Turn};

#[derive(Debug, Clone, Default)]
pub(crate) struct Thread {
    pub(crate) header: Option<Arc<Header>>,
    /// The last request's messages, as they were sent.
    pub(crate) sent: Arc<Vec<Message>>,
    pub(crate) fingerprint: String,
    pub(super) tokens: u64,
    /// The last request, if this turn made it.
    pub(super) last: Option<CallId>,
    /// The model really answered another request than `sent`, so the next one starts an epoch.
    pub(super) is_unlogged: bool,
}

impl Thread {
    pub(crate) fn all_in(turns: &[Turn]) -> BTreeMap<String, Self> {
        let mut threads = BTreeMap::<String, Self>::new();
        for event in turns.iter().flat_map(|turn| &turn.events) {
            if let Payload::ModelRequest { thread, .. } = &event.payload {
                threads.entry(thread.clone()).or_default().follow(&event.payload);
            }
        }
        threads
    }

    /// Makes a logged request the thread's own.
    pub(crate) fn follow(&mut self, request: &Payload) {
        if let Payload::ModelRequest { header, kept, added, fingerprint, estimated_tokens, .. } = request {
            self.header = header.clone().map(Arc::new).or(self.header.take());
            let sent = Arc::make_mut(&mut self.sent);
            sent.truncate(*kept);
            sent.extend(added.iter().cloned());
            (self.fingerprint, self.tokens) = (fingerprint.clone(), *estimated_tokens);
        }
    }

    /// Makes this the thread's request. Returns the header if it starts an epoch, and how many messages were kept.
    /// Messages that are known to extend the last request need not be compared with it.
    pub(super) fn advance(
        &mut self,
        header: &Arc<Header>,
        messages: &[Message],
        extends: Option<CallId>,
    ) -> (Option<Header>, usize) {
        let is_extended = || {
            extends.is_some() && extends == self.last
                || messages.len() >= self.sent.len() && self.sent.iter().zip(messages).all(is_sent_form)
        };
        let is_same_epoch = !self.is_unlogged && self.header.as_ref() == Some(header) && is_extended();
        if !is_same_epoch {
            let text = serde_json::to_string(header).unwrap_or_default();
            *self = Self { fingerprint: chained("", &text), tokens: tokens_in(&text), ..Self::default() };
            self.header = Some(Arc::clone(header));
        }
        let kept = self.sent.len();
        for message in &messages[kept..] {
            let mut sent = message.clone();
            // Reasoning may be signed together with all that came before it, so none crosses into a new epoch.
            if let Message::Assistant(said) = &mut sent {
                said.reasoning.take_if(|_| !is_same_epoch);
            }
            self.fingerprint = chained(&self.fingerprint, &serde_json::to_string(&sent).unwrap_or_default());
            self.tokens += sent.tokens();
            Arc::make_mut(&mut self.sent).push(sent);
        }
        ((!is_same_epoch).then(|| Header::clone(header)), kept)
    }

    /// The estimated tokens of `sent`.
    pub(super) fn message_tokens(&self) -> u64 {
        self.tokens.saturating_sub(tokens_in(&serde_json::to_string(&self.header).unwrap_or_default()))
    }
}

/// The same message, but for reasoning that a new epoch took out.
fn is_sent_form((sent, given): (&Message, &Message)) -> bool {
    match (sent, given) {
        (Message::Assistant(sent), Message::Assistant(given)) if sent.reasoning.is_none() => {
            (&sent.text, &sent.calls) == (&given.text, &given.calls)
        }
        _ => sent == given,
    }
}

fn chained(before: &str, text: &str) -> String {
    blake3::Hasher::new().update(before.as_bytes()).update(text.as_bytes()).finalize().to_hex()[..32].to_owned()
}
