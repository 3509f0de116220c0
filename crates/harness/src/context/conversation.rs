//! A model's history, which grows until it has to be condensed.

use super::Budget;
use crate::gate::Transcript;
use crate::text::{abridged, prompt, tokens_in};
use crate::{Answered, Gate, Message, ModelError, ModelReply, Older, Outcome, Prompt, Role, ToolSpec, Turn};

const RECENT_MESSAGES: usize = 5;
/// After this many failed summaries in a row none is tried again in the turn.
const BREAKER_FAILURES: u32 = 3;
const MOST_OVERFLOWS: usize = 3;
const RECENT_FILES: usize = 10;

pub(crate) struct Conversation<'a> {
    gate: &'a Gate,
    role: Role,
    thread: String,
    pub(crate) tools: Vec<ToolSpec>,
    messages: Transcript,
    /// The estimated tokens of the messages.
    size: u64,
    /// The text that is restated after each compaction: the task, and all else that the user said in the turn.
    pinned_text: Vec<String>,
    pub(crate) budget: Budget,
    /// Real tokens for each estimated one, as the provider last reported.
    calibration: f64,
    failed_summaries: u32,
    pub(crate) is_spoken: bool,
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(gate: &'a Gate, role: Role, thread: String) -> Self {
        Self {
            gate,
            role,
            thread,
            tools: Vec::new(),
            messages: Transcript::default(),
            size: 0,
            pinned_text: Vec::new(),
            budget: Budget::of(role, gate),
            calibration: 1.0,
            failed_summaries: 0,
            is_spoken: false,
        }
    }

    /// Starts from the messages of the thread's last request.
    pub(crate) fn load_thread(&mut self) {
        (self.messages, self.size) = self.gate.sent_on(&self.thread);
    }

    pub(crate) fn messages(&self) -> Vec<Message> {
        self.messages.to_vec()
    }

    pub(crate) fn push(&mut self, message: Message) {
        self.size += message.tokens();
        self.messages.push(message);
    }

    /// Keeps these words through any compaction.
    pub(crate) fn remember(&mut self, pinned_text: &str) {
        self.pinned_text.push(pinned_text.to_owned());
    }

    /// Asks the model, making room first if need be. The reply is not added.
    pub(crate) async fn ask(&mut self) -> Result<Answered<ModelReply>, Outcome> {
        let overhead =
            tokens_in(self.gate.system_prompt()) + tokens_in(&serde_json::to_string(&self.tools).unwrap_or_default());
        let mut overflows = 0;
        self.gate.discarded_effects().into_iter().for_each(|reminder| self.push(Message::user(reminder)));
        loop {
            let size = self.calibrated(overhead + self.size);
            let passes = |line: u64| overflows > 0 || self.gate.decided_by_size(usize::from(size >= line)) > 0;
            if passes(self.budget.threshold()) {
                let is_forced = passes(self.budget.forced_threshold());
                self.compact(is_forced).await;
            }
            let estimate = overhead + self.size;
            let (tools, is_spoken) = (&self.tools, self.is_spoken);
            let asked =
                Prompt { tools, is_spoken, ..Prompt::new(self.role, &self.thread, self.gate.system_prompt(), &[]) };
            let Answered { id, value } = self.gate.complete_on(&mut self.messages, asked).await;
            match value {
                Ok(reply) => {
                    if reply.usage.input_tokens > 0 {
                        self.calibration = (reply.usage.input_tokens as f64 / estimate as f64).clamp(0.7, 3.0);
                    }
                    return Ok(Answered { id, value: reply });
                }
                Err(ModelError::ContextFull { window, .. }) if overflows < MOST_OVERFLOWS => {
                    overflows += 1;
                    self.learn_window(window, self.calibrated(estimate));
                }
                Err(error) => return Err(error.ending(id)),
            }
        }
    }

    fn calibrated(&self, estimate: u64) -> u64 {
        (estimate as f64 * self.calibration) as u64
    }

    /// A request of `refused` tokens did not fit, whatever window the provider names.
    fn learn_window(&mut self, named: Option<u64>, refused: u64) {
        self.budget.window = named.unwrap_or(refused * 9 / 10).min(refused).min(self.budget.window);
        self.budget.note_for(self.role, self.gate);
    }

    /// Replaces the older messages with what the memory makes of them. If `is_forced`, they go even when it fails.
    async fn compact(&mut self, is_forced: bool) {
        let mut messages = self.messages.to_vec();
        let split = self.gate.decided_by_size(self.first_recent(&messages)).min(messages.len());
        if split == 0 {
            return;
        }
        let mut condensed = None;
        if self.failed_summaries < BREAKER_FAILURES {
            let budget = Budget { window: (self.budget.window as f64 / self.calibration.max(1.0)) as u64 };
            let next = Prompt::new(self.role, &self.thread, self.gate.system_prompt(), &messages);
            let next_request = (!is_forced).then_some(Prompt { tools: &self.tools, ..next });
            let older = Older { messages: &messages[..split], next_request };
            condensed = self.gate.memory().condense(older, budget, self.gate).await.ok();
            self.failed_summaries = if condensed.is_some() { 0 } else { self.failed_summaries + 1 };
        }
        let Some(condensed) = condensed.or(is_forced.then(|| prompt("context.dropped", &[("count", &split)]))) else {
            return;
        };
        let restart = Message::user(prompt("context.restart", &[("condensed", &condensed), ("facts", &self.facts())]));
        messages.splice(..split, [restart]);
        (self.size, self.messages) = (messages.iter().map(Message::tokens).sum(), messages.into());
    }

    /// Where the messages that stay whole begin: never between a call and its result, and never so early that they
    /// alone would fill the window again.
    fn first_recent(&self, messages: &[Message]) -> usize {
        let (wanted, most) = (self.gate.memory().recent_tokens(self.budget), self.budget.threshold() * 6 / 10);
        let (mut first, mut tokens) = (messages.len(), 0);
        for (index, message) in messages.iter().enumerate().skip(1).rev() {
            tokens += self.calibrated(message.tokens());
            if tokens > most {
                break;
            }
            if !matches!(message, Message::Tool { .. }) {
                first = index;
                if tokens >= wanted && messages.len() - first >= RECENT_MESSAGES {
                    break;
                }
            }
        }
        // What the user has only just said is never condensed before the model has read it.
        let is_unread = matches!(messages.last(), Some(Message::User { images, .. }) if images.is_empty());
        first.min(messages.len() - usize::from(is_unread))
    }

    /// What no summary may lose.
    fn facts(&self) -> String {
        let room = self.budget.reserve() as usize / 2;
        let earlier = self.gate.earlier_turns().iter().filter_map(Turn::text);
        let mut said: Vec<_> = earlier.map(|text| abridged(text, room / 8)).collect();
        said.drain(..said.len().saturating_sub(8));
        said.extend(self.pinned_text.iter().map(|text| abridged(text, room)));
        let mut facts = format!("The user's own words, oldest first:\n- {}", said.join("\n- "));
        facts.extend(self.gate.noted("plan").map(|plan| format!("\nThe plan: {}", abridged(&plan.to_string(), room))));

        let now = self.gate.with_finished(|finished| {
            let telling = finished
                .iter()
                .map(|(.., result)| result)
                .filter(|result| !result.operations.is_empty() || !result.artifacts.is_empty());
            telling.cloned().collect::<Vec<_>>()
        });
        let results: Vec<_> = self.gate.earlier_turns().iter().flat_map(Turn::results).chain(&now).collect();
        let revisions: Vec<_> = results.iter().filter(|result| !result.operations.is_empty()).collect();
        facts.extend(
            revisions
                .last()
                .map(|last| format!("\nThe session's state is at revision {}: {}", revisions.len(), last.content)),
        );
        let requests = self.gate.earlier_turns().iter().map(|turn| &turn.request).chain([self.gate.request()]);
        let given = requests.flat_map(|request| &request.files).map(|file| &file.path);
        let made = results.iter().flat_map(|result| &result.artifacts).map(|artifact| &artifact.path);
        for (label, paths) in [("given", given.collect::<Vec<_>>()), ("made", made.collect())] {
            let recent = &paths[paths.len().saturating_sub(RECENT_FILES)..];
            facts.extend(recent.iter().map(|path| format!("\nFile {label}: {}", path.display())));
        }
        facts
    }
}
