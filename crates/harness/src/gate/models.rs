//! The gate's model calls.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Answered, EffectRequest, Gate, Transcript};
use crate::registry::coerce;
use crate::text::{json_in, prompt};
use crate::{CallId, ToolSpec, schema_of};
use crate::{ErrorKind, Failure, Header, Message, Model, ModelError, ModelInfo, ModelReply, Outcome, Payload, Role};

/// How often a model is asked to repair a form that it filled in wrongly.
const REPAIRS: usize = 2;

/// A request to a model.
#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    pub role: Role,
    /// Names the conversation. A request that extends the thread's last one is logged by what it adds.
    pub thread: &'a str,
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    pub schema: Option<&'a Value>,
    /// Whether the reply's text is for the user. It is then streamed, and belongs in [`Gate::say`] or
    /// [`Gate::answer`].
    pub is_spoken: bool,
}

/// A request as the driver sends it.
#[derive(Clone)]
pub(super) struct PreparedRequest {
    pub(super) role: Role,
    pub(super) thread: String,
    pub(super) header: Arc<Header>,
    pub(super) messages: Arc<Vec<Message>>,
    pub(super) tokens: u64,
    pub(super) streams: bool,
}

impl<'a> Prompt<'a> {
    pub fn new(role: Role, thread: &'a str, system: &'a str, messages: &'a [Message]) -> Self {
        Self { role, thread, system, messages, tools: &[], schema: None, is_spoken: false }
    }
}

impl Gate {
    /// Describes the model for this role; `None` if the agent has no model.
    pub fn model_info(&self, role: Role) -> Option<ModelInfo> {
        self.model(role).map(|model| model.info())
    }

    /// The reply's call ids are unique in its thread.
    pub async fn complete(&self, prompt: Prompt<'_>) -> Answered<Result<ModelReply, ModelError>> {
        self.complete_on(&mut prompt.messages.to_vec().into(), prompt).await
    }

    /// Like [`Self::complete`], with the messages of `transcript` in place of the prompt's. The transcript then shares
    /// them with the thread.
    pub(crate) async fn complete_on(
        &self,
        transcript: &mut Transcript,
        prompt: Prompt<'_>,
    ) -> Answered<Result<ModelReply, ModelError>> {
        let Prompt { role, thread: name, system, messages: _, tools, schema, is_spoken } = prompt;
        let name = self.scope.thread(name);
        let model = self.model_info(role).map(|info| info.name).unwrap_or_default();
        let own_role = if self.agent.models.contains_key(&role) { role } else { Role::Act };
        let wanted = Header {
            model,
            system: self.masked_params(system),
            tools: tools.to_vec(),
            schema: schema.cloned(),
            sampling: self.agent.sampling.get(&own_role).cloned().unwrap_or_default(),
        };
        let streams = is_spoken && !self.holds_output();
        let answer = self.request_effect(|state, id| {
            let thread = state.threads.entry(name.clone()).or_default();
            let (header, kept) = thread.advance(wanted, transcript);
            let (added, fingerprint, tokens) =
                (thread.sent[kept..].to_vec(), thread.fingerprint.clone(), thread.tokens);
            let prepared = PreparedRequest {
                role,
                thread: name.clone(),
                header: thread.header.clone().unwrap_or_default(),
                messages: Arc::clone(&thread.sent),
                tokens,
                streams,
            };
            let thread = name;
            (
                Payload::ModelRequest { id, role, thread, header, kept, added, fingerprint, estimated_tokens: tokens },
                EffectRequest::Model(prepared),
            )
        });
        match answer.await {
            Payload::ModelResponse { id, reply } => Answered { id, value: reply },
            other => self.unexpected_answer(&other).await,
        }
    }

    /// Asks a model for a `T`, and for repairs while `accept` or the type refuses it. The exchange is added to
    /// `messages`. The error is how the turn would end: as `Unavailable` if the model did not answer at all.
    pub async fn fill_in<T: DeserializeOwned + JsonSchema, U>(
        &self,
        (role, thread, system): (Role, &str, &str),
        messages: &mut Vec<Message>,
        accept: impl Fn(T) -> Result<U, String>,
    ) -> Result<U, Outcome> {
        let schema = schema_of::<T>();
        let mut repairs = 0..REPAIRS;
        messages.extend((role == Role::Plan).then(|| self.discarded_effects()).flatten().map(Message::user));
        loop {
            let asked = Prompt { schema: Some(&schema), ..Prompt::new(role, thread, system, messages) };
            let Answered { id, value } = self.complete(asked).await;
            let mut said = value.map_err(|error| error.ending(id))?.said;
            let form = serde_json::from_str(json_in(&said.text)).and_then(|mut form| {
                coerce(&mut form, &schema);
                serde_json::from_value(form)
            });
            let filled = form.map_err(|error| error.to_string()).and_then(&accept);
            // No tool was offered, and a call without its result would spoil the history.
            said.calls.clear();
            messages.push(Message::Assistant(said));
            match filled {
                Ok(filled) => return Ok(filled),
                Err(why) if repairs.next().is_some() => {
                    messages.push(Message::user(prompt("form.again", &[("why", &why)])))
                }
                Err(why) => {
                    let failure = Failure { kind: ErrorKind::Failed, call: Some(id) };
                    return Err(Outcome::failed(format!("the model's reply cannot be used: {why}"), failure));
                }
            }
        }
    }

    /// The messages of the thread's last request, and their estimated tokens.
    pub(crate) fn sent_on(&self, thread: &str) -> (Transcript, u64) {
        self.state()
            .threads
            .get(&self.scope.thread(thread))
            .map(|thread| (thread.transcript(), thread.message_tokens()))
            .unwrap_or_default()
    }

    pub(super) fn model(&self, role: Role) -> Option<&Arc<dyn Model>> {
        self.agent.models.get(&role).or(self.agent.models.get(&Role::Act))
    }
}

impl ModelError {
    /// How a turn ends that cannot go on without the reply. Resuming it asks again.
    pub fn ending(&self, call: CallId) -> Outcome {
        let kind = if matches!(self, Self::ContextFull { .. }) { ErrorKind::Failed } else { ErrorKind::Unavailable };
        Outcome::failed(self.to_string(), Failure { kind, call: Some(call) })
    }
}
