//! Decides which of the open effects may start now, under today's permissions and limits.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::live::{EffectKind, LiveRun, RunningEffect};
use super::models::PreparedRequest;
use super::{EffectRequest, Gate, OpenEffect, State, Stop, running};
use crate::approval::is_approval;
use crate::event::Deferral;
use crate::masking::{Reader, Requester};
use crate::text::prompt;
use crate::{
    CallId, Effect, ErrorKind, Header, ModelError, Outcome, Payload, Permission, Status, ToolCall, ToolContext,
    ToolError, ToolResult,
};

pub(super) enum Admission {
    Start(RunningEffect, BoxFuture<'static, Payload>),
    Answer(Payload),
    /// The effect must wait for earlier ones.
    Later,
    /// The effect cannot start. Once nothing else runs, the turn ends like this.
    Hold(Outcome),
}

impl LiveRun {
    pub(super) fn admit(&mut self, id: CallId, gate: &Gate, state: &mut State) -> Result<Admission, Stop> {
        let Some(OpenEffect { want, seq, .. }) = state.open.get(&id).map(Box::as_ref) else {
            return Ok(Admission::Later);
        };
        match want {
            EffectRequest::Model(prepared) => Ok(self.admit_model(id, prepared.clone(), *seq, gate)),
            EffectRequest::Memory(ask) => Ok(self.admit_memory(id, ask.clone(), gate)),
            EffectRequest::Answer { question, is_approval } => {
                let asking = match is_approval {
                    true => gate.plan_approval_request(id, question.clone()),
                    false => Outcome::of(Status::Waiting, question),
                };
                let answered = |text| Admission::Answer(Payload::UserAnswered { id, text });
                Ok(self.answer_to(asking).map_or_else(Admission::Hold, answered))
            }
            EffectRequest::Tool { settled: Some(result), .. } => {
                // A resume counts every result, so this one counts now.
                self.budget.count_tool();
                Ok(Admission::Answer(Payload::ToolResult { id, result: result.clone() }))
            }
            EffectRequest::Tool { call, effect, settled: None } => {
                let earlier = state.open.range(..id).filter_map(|(_, open)| match open.want {
                    EffectRequest::Tool { effect, .. } => Some((effect, open.is_running)),
                    _ => None,
                });
                let beside: Vec<_> = earlier.collect();
                let all_read = *effect == Effect::Reads && beside.iter().all(|other| *other == (Effect::Reads, true));
                if !beside.is_empty() && (!all_read || beside.len() >= gate.agent.limits.max_parallel_reads) {
                    return Ok(Admission::Later);
                }
                let (call, effect, seq) = (call.clone(), *effect, *seq);
                let admission = self.admit_tool(id, call, effect, seq, gate, state)?;
                if !matches!(admission, Admission::Hold(_)) {
                    self.budget.count_tool();
                }
                Ok(admission)
            }
        }
    }

    fn admit_model(&mut self, id: CallId, mut prepared: PreparedRequest, seq: u64, gate: &Gate) -> Admission {
        let Some(model) = gate.model(prepared.role) else {
            let message = "this agent has no model; name one".to_owned();
            return Admission::Answer(Payload::ModelResponse { id, reply: Err(ModelError::Rejected { message }) });
        };
        let output_limit = match self.budget.admit_model(id, prepared.tokens, &model.info(), &gate.agent.limits) {
            Ok(limit) => limit,
            Err(over) => return Admission::Hold(over),
        };
        let (masks, is_form) = (&self.recorder.masks, prepared.header.schema.is_some());
        let requester = Requester {
            request: Arc::clone(&gate.request),
            masks: masks.clone(),
            header: Arc::clone(&prepared.header),
            messages: Arc::clone(&prepared.messages),
        };
        if masks.is_used() {
            prepared.header = Arc::new(masks.reveal(Reader::Model, Header::clone(&prepared.header)));
            prepared.messages = Arc::new(masks.reveal(Reader::Model, prepared.messages.to_vec()));
        }
        let hooks = Arc::clone(&self.context.hooks);
        let reply = running::model(Arc::clone(model), prepared, output_limit, hooks, requester, seq);
        Admission::Start(
            RunningEffect { id, work: EffectKind::Model { is_form } },
            reply.map(move |reply| Payload::ModelResponse { id, reply }).boxed(),
        )
    }

    fn admit_tool(
        &mut self,
        id: CallId,
        call: ToolCall,
        effect: Effect,
        seq: u64,
        gate: &Gate,
        state: &mut State,
    ) -> Result<Admission, Stop> {
        let refuse = |error: ToolError| Ok(Admission::Answer(Payload::ToolResult { id, result: error.into() }));
        let (agent, name) = (&gate.agent, call.tool.as_str());
        if let Some(admission) = self.admit_deferred(id, &call, state) {
            return Ok(admission);
        }
        // An adoption that was cut off is finished by making it again.
        let may_repeat = effect == Effect::External && gate.tools().branch_tools().contains(&call.tool);
        let earlier = state.take_already_started(&call);
        if let Some(result) = earlier.or_else(|| state.not_to_repeat(&call, effect).filter(|_| !may_repeat)) {
            return Ok(Admission::Answer(Payload::ToolResult { id, result }));
        }
        if let Err(over) = self.budget.check_tool(&agent.limits) {
            return Ok(Admission::Hold(over));
        }
        let masks = self.recorder.masks.clone();
        let real = match masks.reveal_whole(call.clone()) {
            Ok(real) => gate.tools().coerced(real),
            Err(variable) => {
                let lack = format!("{name} needs the key that {variable} held when it was masked; set it to that key");
                return refuse(ToolError::new(ErrorKind::Unavailable, lack));
            }
        };
        // The call has passed plan mode and its scope's `max_effect` as a weaker effect.
        if gate.tools().effect(&call) > effect && gate.request.call.as_ref() != Some(&call) {
            return refuse(ToolError::bad_input(format!("{name} has changed since the call was made; call it again")));
        }
        let (tool, breaker) = match gate.tools().checked(&real) {
            Ok(checked) => checked,
            Err(error) => return refuse(ToolError { message: masks.hide(error.message), ..error }),
        };
        let effect = effect.max(tool.effect(&real.args));
        let (permission, is_routine) = (gate.permission(name, effect), tool.routine().is_some());
        let scope = state.open.get(&id).map(|open| open.scope.clone()).unwrap_or_default();
        if permission == Permission::Deny {
            return refuse(denial(name));
        }
        if scope.stop.is_cancelled() {
            return refuse(ToolError::new(ErrorKind::Denied, format!("{name} was not run: its caller was stopped")));
        }
        // What a routine does is judged call by call.
        let effect = if is_routine { Effect::Reads } else { effect };
        if gate.request.dry_run && effect != Effect::Reads {
            return Ok(Admission::Answer(Payload::ToolResult { id, result: ToolResult::simulated() }));
        }
        if let Err(error) = breaker.check(name) {
            return refuse(error);
        }
        let warning = self.repeat_warning(&real, gate).filter(|_| effect == Effect::External);
        let may_be_twice = warning.is_some() || self.is_repeated && effect == Effect::External;
        let is_approved = self.controls.approve_all || !may_be_twice && gate.request.call.as_ref() == Some(&call);
        let must_ask = (permission == Permission::Ask || may_be_twice) && !is_approved;
        let request = Arc::new(masks.reveal(Reader::Tool, gate.request().clone()));
        let context = ToolContext { request, branch: scope.branch.clone(), ..self.context.clone() };
        let asking = (must_ask || self.controls.answer.is_some()).then(|| {
            let warning = warning.map(str::to_owned);
            let preview = tool.preview(&real.args, context.clone()).map(|preview| masks.hide(preview));
            let preview = warning.into_iter().chain(preview).reduce(|warning: String, more| warning + "\n" + &more);
            gate.approval_request(id, &call, scope.branch.as_deref(), preview)
        });
        if let Some(asking) = asking.filter(|asking| must_ask || self.has_answer_to(asking)) {
            let answer = match self.answer_to(asking) {
                Ok(answer) => answer,
                Err(waiting) => return Ok(Admission::Hold(waiting)),
            };
            state.journal.append(Some(seq), Payload::ApprovalDecided { id, approved: is_approval(&answer) })?;
            if !is_approval(&answer) {
                return refuse(ToolError::new(
                    ErrorKind::Denied,
                    format!("the user did not approve {name}, and said: {answer}"),
                ));
            }
        }
        if is_routine {
            return Ok(Admission::Answer(Payload::CallEntered { id }));
        }
        if effect == Effect::External {
            state.journal.append(Some(seq), Payload::EffectStarted { id, call: call.clone() })?;
        }
        // The arguments are part of the key, since after a change of code another call may stand in this place.
        let place = format!("{} {} {} {}", self.origin, gate.number, id.0, serde_json::json!(call));
        let operations = self.operations_on(scope.branch.as_deref(), gate, state);
        let key = blake3::hash(place.as_bytes()).to_hex()[..32].to_owned();
        let context = ToolContext {
            callback: self.controls.callbacks.as_ref().map(|callbacks| (callbacks.address_of)(&key)),
            callback_due: Arc::default(),
            idempotency_key: key.clone(),
            operations,
            brief: state.notes.get(crate::policy::BRIEF).cloned().map(Arc::new),
            cancel: self.context.cancel.child_token(),
            ..context
        };
        let (work, due) =
            (EffectKind::Tool { effect, is_timed: tool.timeout().is_some() }, Arc::clone(&context.callback_due));
        let (stop, cancel) = (Some(scope.stop).filter(|_| effect != Effect::External), context.cancel.clone());
        let ended = running::until_stopped(running::tool(tool, breaker, real, effect, context), stop, cancel);
        let ended = ended.map(move |result| match due.get() {
            Some(&due) if result.error.is_none() => Payload::CallDeferred { id, call, deferral: Deferral { key, due } },
            _ => Payload::ToolResult { id, result },
        });
        Ok(Admission::Start(RunningEffect { id, work }, ended.boxed()))
    }

    /// The operations on a branch, with their real values. The trunk's are revealed once, as they come.
    fn operations_on(&mut self, branch: Option<&str>, gate: &Gate, state: &State) -> Arc<Vec<Value>> {
        let (earlier, shown) = (gate.earlier.operations.len(), &mut self.context.operations);
        let reveal = |operations: &[Value]| self.recorder.masks.reveal(Reader::Tool, operations.to_vec());
        if branch.is_some() {
            return Arc::new([&shown[..earlier], &reveal(state.operations.on(branch))].concat());
        }
        let new = &state.operations.on(None)[shown.len() - earlier..];
        if !new.is_empty() {
            Arc::make_mut(shown).extend(reveal(new));
        }
        Arc::clone(shown)
    }
}

pub(super) fn denial(tool: &str) -> ToolError {
    ToolError::new(ErrorKind::Denied, format!("the agent's permissions deny {tool}"))
}

impl ToolResult {
    /// What a call gives in a dry run.
    pub fn simulated() -> Self {
        Self { content: prompt("result.dry_run", &[]), simulated: true, ..Self::default() }
    }
}
