//! The answers that the log does not have: starts the admitted effects as tasks, and waits for the first to end.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::task::{self, JoinSet};
use tokio::time::{Instant, sleep, timeout};

use super::admission::Admission;
use super::budget::{BudgetUsage, out_of_time};
use super::report_builder::ReportBuilder;
use super::{Gate, Stop};
use crate::masking::Reader;
use crate::store::Recorder;
use crate::{
    Attachment, CallId, Controls, Effect, ErrorKind, ModelError, Outcome, Payload, Result, Status, ToolCall,
    ToolContext, ToolError,
};

/// How long cancelled tools get to end their children and remove their partial files.
const GRACE: Duration = Duration::from_millis(700);

/// What a turn needs in order to do more than replay.
pub(crate) struct LiveRun {
    pub(crate) recorder: Recorder,
    pub(crate) controls: Controls,
    /// How the turn had ended, if it was waiting for a person.
    pub(crate) waited_on: Option<Outcome>,
    /// Distinguishes this session from any other of the same name.
    pub(super) origin: String,
    pub(super) context: ToolContext,
    pub(super) budget: BudgetUsage,
    pub(super) report_builder: ReportBuilder,
    /// The turn is another session's over again, so any `external` call may be a second one.
    pub(super) is_repeated: bool,
    /// This field and the next are as in [`Forked`](crate::Forked).
    pub(super) parents_calls: Vec<ToolCall>,
    pub(super) parent_began: Option<Timestamp>,
    tasks: JoinSet<Payload>,
    running: HashMap<task::Id, RunningEffect>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct RunningEffect {
    pub(super) id: CallId,
    pub(super) work: EffectKind,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum EffectKind {
    Tool {
        effect: Effect,
        is_timed: bool,
    },
    /// A form is a reply that is to be parsed as JSON.
    Model {
        is_form: bool,
    },
    Memory,
}

impl LiveRun {
    pub(crate) fn new(gate: &Gate, recorder: Recorder, controls: Controls, waited_on: Option<Outcome>) -> Result<Self> {
        let (agent, history) = (&gate.agent, &recorder.history);
        let requests = gate.earlier_turns().iter().map(|turn| &turn.request).chain([gate.request.as_ref()]);
        let reveal = |file: &Attachment| Attachment {
            path: recorder.masks.reveal(Reader::Tool, file.path.clone()),
            ..file.clone()
        };
        let context = ToolContext {
            request: Arc::default(),
            attachments: requests.flat_map(|request| &request.files).map(reveal).collect(),
            masks: recorder.masks.clone(),
            operations: Arc::new(recorder.masks.reveal(Reader::Tool, gate.earlier.operations.clone())),
            turn_ends: gate.earlier.turn_ends.as_slice().into(),
            brief: None,
            branch: None,
            folder: agent.store.folder_of(&history.session)?,
            hooks: agent.hooks.as_slice().into(),
            cancel: controls.cancel.child_token(),
            idempotency_key: String::new(),
            callback: None,
            callback_due: Arc::default(),
        };
        let turns = history.turn_cut_short_for(gate.number).into_iter().chain([gate.number]);
        gate.state().already_started = turns.flat_map(|turn| history.effects_started(turn)).collect();
        let report_builder =
            ReportBuilder::of(&gate.state().journal.unreplayed, history.totals(gate.number).token_usage);
        let forked = history.forked().map(|(_, forked)| forked);
        let is_repeated = forked.is_some_and(|forked| forked.repeated_by(gate.number).is_some());
        let redoes_parent = forked.filter(|forked| is_repeated || forked.turn == gate.number);
        Ok(Self {
            report_builder,
            is_repeated,
            parents_calls: forked.map(|forked| forked.parents_calls.clone()).unwrap_or_default(),
            parent_began: redoes_parent.and_then(|forked| forked.parent_began),
            origin: format!("{} {:?}", history.session, history.events.first().map(|event| event.ts)),
            budget: BudgetUsage::in_events(history.events.iter().filter(|event| event.turn == gate.number), agent),
            recorder,
            controls,
            waited_on,
            context,
            tasks: JoinSet::new(),
            running: HashMap::new(),
        })
    }

    pub(super) async fn next_answer(&mut self, gate: &Gate) -> Result<Payload, Stop> {
        if self.controls.cancel.is_cancelled() {
            return Err(cancelled());
        }
        let time_left = self.budget.time_left(&gate.agent.limits).map_err(Stop::Halt)?;
        let (mut starting, mut answer, mut held) = (Vec::new(), None, None);
        if self.controls.pause.is_cancelled() {
            held = Some(paused(&self.controls));
        } else {
            let state = &mut *gate.state();
            let waiting: Vec<_> = state.open.iter().filter(|(_, open)| !open.is_running).map(|(id, _)| *id).collect();
            for id in waiting {
                match self.admit(id, gate, state)? {
                    Admission::Start(running, work) => {
                        state.open.entry(id).and_modify(|open| open.is_running = true);
                        starting.push((running, work));
                    }
                    Admission::Answer(settled) => {
                        answer = Some(settled);
                        break;
                    }
                    Admission::Later => {}
                    Admission::Hold(outcome) => held = held.or(Some(outcome)),
                }
            }
        }
        self.commit(gate).await?;
        for (running, work) in starting {
            self.running.insert(self.tasks.spawn(work).id(), running);
        }
        match (answer, held) {
            (Some(answer), _) => Ok(answer),
            (None, Some(outcome)) if self.tasks.is_empty() => Err(Stop::Halt(outcome)),
            _ => self.first_to_end(time_left, gate).await,
        }
    }

    async fn first_to_end(&mut self, time_left: Duration, gate: &Gate) -> Result<Payload, Stop> {
        let (began, is_timed) = (Instant::now(), self.running.values().all(RunningEffect::is_timed));
        let may_be_left = |running: &RunningEffect| matches!(running.work, EffectKind::Tool { effect, is_timed: false } if effect != Effect::External);
        let may_leave = self.running.values().all(may_be_left);
        let joined = tokio::select! {
            biased;
            () = self.controls.cancel.cancelled() => return Err(cancelled()),
            Some(joined) = self.tasks.join_next_with_id() => joined,
            () = self.controls.pause.cancelled(), if may_leave => return Err(Stop::Halt(paused(&self.controls))),
            () = sleep(time_left), if is_timed => return Err(Stop::Halt(out_of_time(&gate.agent.limits))),
        };
        self.budget.time += if is_timed { began.elapsed() } else { Duration::ZERO };
        let running = self.running.remove(&joined.as_ref().map_or_else(task::JoinError::id, |(task, _)| *task));
        let answer = joined.map(|(_, answer)| answer).unwrap_or_else(|crash| match running {
            Some(RunningEffect { id, work: EffectKind::Memory }) => {
                Payload::MemoryAnswered { id, answer: Err(crash.to_string()) }
            }
            Some(RunningEffect { id, work: EffectKind::Tool { effect: Effect::External, .. } }) => {
                let unknown = format!("outcome unknown: {crash}, and the call is not run twice");
                Payload::ToolResult { id, result: ToolError::new(ErrorKind::OutcomeUnknown, unknown).into() }
            }
            Some(RunningEffect { id, work: EffectKind::Tool { .. } }) => {
                Payload::ToolResult { id, result: ToolError::failed(crash).into() }
            }
            other => {
                let id = other.map_or(CallId(u32::MAX), |running| running.id);
                Payload::ModelResponse { id, reply: Err(ModelError::Rejected { message: crash.to_string() }) }
            }
        });
        self.budget.count(&answer);
        let masks = &self.recorder.masks;
        Ok(match (answer, running) {
            // Its call is already masked.
            (deferred @ Payload::CallDeferred { .. }, _) => deferred,
            (answer, Some(RunningEffect { work: EffectKind::Model { is_form: true }, .. })) => masks.hide_form(answer),
            (answer, _) => masks.hide(answer),
        })
    }

    pub(super) async fn commit(&mut self, gate: &Gate) -> Result<()> {
        let unsaved = std::mem::take(&mut gate.state().journal.unsaved);
        unsaved.iter().for_each(|event| self.report_builder.follow(event));
        self.recorder.commit_and_unload(unsaved).await
    }

    /// Tools that take their time are asked to stop; anything else is dropped at once.
    pub(super) async fn stop_tasks(&mut self) {
        self.context.cancel.cancel();
        if self.running.values().any(|running| !running.is_timed()) {
            let _ = timeout(GRACE, async { while self.tasks.join_next().await.is_some() {} }).await;
        }
        self.tasks.shutdown().await;
    }
}

impl RunningEffect {
    fn is_timed(&self) -> bool {
        !matches!(self.work, EffectKind::Tool { is_timed: false, .. })
    }
}

fn paused(controls: &Controls) -> Outcome {
    Outcome::of(Status::Paused, controls.pause_reason.get().map_or("paused", String::as_str))
}

pub(super) fn cancelled() -> Stop {
    Stop::Halt(Outcome::of(Status::Cancelled, "cancelled"))
}
