//! One conversation with a model, as the log holds it: a header, and messages that only grow within an epoch.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::text::tokens_in;
use crate::{Header, Message, Payload, Turn};

#[derive(Debug, Clone, Default)]
pub(crate) struct Thread {
    pub(crate) header: Option<Arc<Header>>,
    /// The last request's messages, as they were sent.
    pub(crate) sent: Arc<Vec<Message>>,
    pub(crate) fingerprint: String,
    pub(super) tokens: u64,
    /// The model really answered another request than `sent`, so the next one starts an epoch.
    pub(super) is_unlogged: bool,
}

/// The messages of a conversation. Those that it has sent are its thread's own, so they are held once.
#[derive(Debug, Default)]
pub(crate) struct Transcript {
    sent: Arc<Vec<Message>>,
    later: Vec<Message>,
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
    pub(super) fn advance(&mut self, header: Header, transcript: &mut Transcript) -> (Option<Header>, usize) {
        let Transcript { sent: earlier, later } = std::mem::take(transcript);
        let mut is_same_epoch = !self.is_unlogged && self.header.as_deref() == Some(&header);
        let added = if is_same_epoch && Arc::ptr_eq(&earlier, &self.sent) {
            // Shared with nobody, the thread's messages grow in place.
            drop(earlier);
            later
        } else {
            let mut all = Arc::unwrap_or_clone(earlier);
            all.extend(later);
            is_same_epoch &= all.len() >= self.sent.len() && self.sent.iter().zip(&all).all(is_sent_form);
            all.split_off(if is_same_epoch { self.sent.len() } else { 0 })
        };
        if !is_same_epoch {
            let text = serde_json::to_string(&header).unwrap_or_default();
            *self = Self { fingerprint: chained("", &text), tokens: tokens_in(&text), ..Self::default() };
            self.header = Some(Arc::new(header.clone()));
        }
        let kept = self.sent.len();
        for mut message in added {
            // Reasoning may be signed together with all that came before it, so none crosses into a new epoch.
            if let Message::Assistant(said) = &mut message {
                said.reasoning.take_if(|_| !is_same_epoch);
            }
            self.fingerprint = chained(&self.fingerprint, &serde_json::to_string(&message).unwrap_or_default());
            self.tokens += message.tokens();
            Arc::make_mut(&mut self.sent).push(message);
        }
        *transcript = self.transcript();
        ((!is_same_epoch).then_some(header), kept)
    }

    pub(super) fn transcript(&self) -> Transcript {
        Transcript { sent: Arc::clone(&self.sent), later: Vec::new() }
    }

    /// The estimated tokens of `sent`.
    pub(super) fn message_tokens(&self) -> u64 {
        self.tokens.saturating_sub(tokens_in(&serde_json::to_string(&self.header).unwrap_or_default()))
    }
}

impl Transcript {
    pub(crate) fn push(&mut self, message: Message) {
        self.later.push(message);
    }

    /// A copy, which no thread shares.
    pub(crate) fn to_vec(&self) -> Vec<Message> {
        [&self.sent[..], &self.later].concat()
    }
}

impl From<Vec<Message>> for Transcript {
    fn from(later: Vec<Message>) -> Self {
        Self { sent: Arc::default(), later }
    }
}

/// Whether two messages are equal, apart from reasoning that a new epoch removed.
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
