//! The gate's calls to the long-term memory.

use futures_util::FutureExt;
use jiff::Timestamp;
use serde_json::Value;

use super::admission::Admission;
use super::live::{EffectKind, LiveRun, RunningEffect};
use super::{EffectRequest, Gate};
use crate::masking::Reader;
use crate::{CallId, MemoryScope, Outcome, Payload, Request};

impl Gate {
    /// See [`LongTermMemory::serve`](crate::LongTermMemory::serve).
    pub async fn consult_memory(&self, ask: Value) -> Result<Value, String> {
        match self
            .request_effect(|_, id| (Payload::MemoryAsked { id, ask: ask.clone() }, EffectRequest::Memory(ask)))
            .await
        {
            Payload::MemoryAnswered { answer, .. } => answer,
            other => self.unexpected_answer(&other).await,
        }
    }

    /// Like [`Self::noted`], but never from an earlier turn.
    pub fn noted_in_turn(&self, name: &str) -> Option<Value> {
        self.state().notes.get(name).cloned()
    }

    /// Whether a template serves this turn, and not a model that plans freely.
    pub fn follows_brief(&self) -> bool {
        self.state().notes.contains_key(crate::policy::BRIEF)
    }

    /// Runs the policy between what the memory recalls and what it keeps.
    pub(super) async fn run_remembering(&self, request: Request) -> Outcome {
        let Some(memory) = &self.agent.long_term else {
            self.reviewed.get_or_init(|| request);
            return self.agent.policy.run(self).await;
        };
        let opening = memory.before(request.clone(), self).await;
        self.reviewed.get_or_init(|| opening.clone().unwrap_or(request));
        match opening {
            Ok(_) => memory.after(self.agent.policy.run(self).await, self).await,
            Err(served) => served,
        }
    }
}

impl LiveRun {
    pub(super) fn admit_memory(&self, id: CallId, ask: Value, gate: &Gate) -> Admission {
        let Some(memory) = gate.agent.long_term.clone() else {
            let answer = Err("this agent has no long-term memory".to_owned());
            return Admission::Answer(Payload::MemoryAnswered { id, answer });
        };
        // Read as the user would, so that no key from the environment is kept.
        let masks = &self.recorder.masks;
        let ask = masks.reveal(Reader::User, ask);
        let Request { user, end_user, is_anonymous, .. } = masks.reveal(Reader::User, Request::clone(&gate.request));
        let episodes_before = if is_anonymous { Timestamp::MIN } else { self.parent_began.unwrap_or(Timestamp::MAX) };
        let session = self.recorder.history.session.clone();
        let memory_scope = MemoryScope {
            user,
            end_user,
            session,
            turn: gate.number,
            episodes_before,
            sessions: gate.agent.store.clone(),
        };
        let work = async move { Payload::MemoryAnswered { id, answer: memory.serve(ask, memory_scope).await } };
        Admission::Start(RunningEffect { id, work: EffectKind::Memory }, work.boxed())
    }
}
