//! An assembled agent, and the ways to run it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use crate::approval::is_approval;
use crate::context::SummaryCompress;
use crate::gate::{EarlierTurns, LiveRun, Mode, Stop, drive};
use crate::masking::Reader;
use crate::store::{Recorder, Store};
use crate::{Attachment, Controls, LongTermMemory, Outcome, Report, Request, Result, Role, SessionId, Status, Turn};
use crate::{Effect, Error, Gate, Hook, Limits, Masking, Memory, Model, Payload, Permissions, Policy, Registry};

#[derive(Clone)]
pub struct Agent {
    /// How the plugins were chosen. It is logged, masked like all else. Clones share it, since it is large.
    pub config: Arc<Value>,
    pub system_prompt: String,
    pub policy: Arc<dyn Policy>,
    pub tools: Registry,
    pub hooks: Vec<Arc<dyn Hook>>,
    /// The model for [`Role::Act`] stands in for any role that has none.
    pub models: BTreeMap<Role, Arc<dyn Model>>,
    /// Each model's sampling settings. They are a part of each request's fingerprint.
    pub sampling: BTreeMap<Role, Value>,
    pub memory: Arc<dyn Memory>,
    /// What lasts from one session to the next.
    pub long_term: Option<Arc<dyn LongTermMemory>>,
    pub masking: Masking,
    pub limits: Limits,
    pub permissions: Permissions,
    pub store: Store,
}

impl Agent {
    pub fn new(policy: Arc<dyn Policy>, tools: Registry, store: Store) -> Self {
        Self {
            config: Arc::new(json!({})),
            system_prompt: String::new(),
            policy,
            tools,
            hooks: Vec::new(),
            models: BTreeMap::new(),
            sampling: BTreeMap::new(),
            masking: Masking::default(),
            memory: Arc::new(SummaryCompress::default()),
            long_term: None,
            limits: Limits::default(),
            permissions: Permissions::default(),
            store,
        }
    }

    /// Starts the session, or adds a turn to it.
    pub async fn run(&self, session: &SessionId, request: Request, controls: Controls) -> Result<Report> {
        let began = Instant::now();
        self.add_turn(Recorder::open(self, session).await?, request, controls, began).await
    }

    /// Goes on with the session's last turn: its logged part is replayed, and the rest runs live. A failed call is
    /// tried again, and so is one whose files have gone.
    pub async fn resume(&self, session: &SessionId, controls: Controls) -> Result<Report> {
        let began = Instant::now();
        let (mut recorder, turn) = self.reopen(session).await?;
        let waited_on = turn.outcome().filter(|outcome| outcome.question().is_some()).cloned();
        match &waited_on {
            Some(asking) => asking.check_answer(controls.answer.as_deref(), controls.approval_hash.as_deref())?,
            None if controls.answer.is_none() && controls.approval_hash.is_none() => {}
            None => {
                return Err(Error::BadInput(format!(
                    "session {session} has asked nothing; resume it without an answer"
                )));
            }
        }
        let is_stopped = controls.is_stopped();
        let has_gone = |path: &Path| !is_stopped && !recorder.masks.reveal(Reader::Tool, path.to_owned()).exists();
        let Some((discarded_from, reason)) = resume_point(&turn, recorder.next_seq(), &controls, has_gone) else {
            return self.report(&recorder, began);
        };
        if !is_stopped {
            check_unchanged(recorder.masks.reveal(Reader::Tool, turn.request).files).await?;
        }
        let is_unbegun = recorder.history.events.last().is_some_and(|last| last.payload.is_opening());
        let reason = if is_unbegun { Payload::NOT_BEGUN } else { reason };
        let resumed = Payload::SessionResumed { discarded_from, reason: reason.to_owned() };
        recorder.append(turn.opening.turn, Some(turn.opening.seq), resumed);
        self.masked(&recorder.masks).continue_turn(recorder, controls, waited_on, began).await
    }

    /// Takes the last turn out of what later turns see, and returns it. What it did to the world stays done.
    pub async fn undo(&self, session: &SessionId) -> Result<Turn> {
        let (mut recorder, turn) = self.reopen(session).await?;
        recorder.append(turn.opening.turn, Some(turn.opening.seq), Payload::TurnUndone { turn: turn.opening.turn });
        recorder.commit().await?;
        Ok(recorder.masks.reveal(Reader::User, turn))
    }

    /// Opens an existing session for writing, and returns its last turn too.
    async fn reopen(&self, session: &SessionId) -> Result<(Recorder, Turn)> {
        self.store.logs.read(session).await?.ok_or_else(|| Error::NoSuchSession(session.clone()))?;
        let recorder = Recorder::open(self, session).await?;
        let turn = recorder
            .history
            .turns()
            .pop()
            .ok_or_else(|| Error::BadInput(format!("session {session} has no turn left")))?;
        Ok((recorder, turn))
    }

    pub(crate) async fn add_turn(
        &self,
        mut recorder: Recorder,
        request: Request,
        controls: Controls,
        began: Instant,
    ) -> Result<Report> {
        let end_user = recorder.history.end_user_for(request.end_user.clone(), Some(&recorder.masks))?;
        let request = recorder.masks.hide(Request { end_user, ..request });
        let agent = self.masked(&recorder.masks);
        if recorder.history.events.is_empty() {
            recorder.append(0, None, agent.start());
        }
        recorder.append(recorder.history.next_turn(), Some(0), Payload::UserMessage(request));
        agent.continue_turn(recorder, controls, None, began).await
    }

    /// Runs the open turn to its end. The agent must already be masked.
    pub(crate) async fn continue_turn(
        &self,
        mut recorder: Recorder,
        mut controls: Controls,
        waited_on: Option<Outcome>,
        began: Instant,
    ) -> Result<Report> {
        let turn = recorder.history.events.last().map_or(0, |event| event.turn);
        self.note_config(&mut recorder, turn);
        recorder.commit().await?;
        if controls.hands_over {
            return Ok(Report::handed_over(recorder.history.session));
        }
        controls.answer =
            controls.answer.map(|answer| if is_approval(&answer) { answer } else { recorder.masks.hide(answer) });
        let mut resumed = (recorder, controls, waited_on);
        loop {
            let (recorder, controls, waited_on) = resumed;
            let (mut turns, mode) = (recorder.history.turns(), Mode::Live { next_seq: recorder.next_seq() });
            let turn = turns.pop().ok_or_else(|| Error::BadInput("the session has no request in it".to_owned()))?;
            let gate = Gate::open(self, EarlierTurns::of(turns), turn, mode, Some(recorder.masks.clone()));
            let mut live = LiveRun::new(&gate, recorder, controls, waited_on)?;
            match drive(&gate, Some(&mut live)).await {
                Err(Stop::Broken(error)) => return Err(error),
                Err(Stop::Rewound) => live.recorder.reload().await?,
                _ => return Ok(Report { duration_ms: began.elapsed().as_millis(), ..live.into_report(&gate)? }),
            }
            resumed = (live.recorder, live.controls, live.waited_on);
        }
    }

    pub(crate) fn note_config(&self, recorder: &mut Recorder, turn: u32) {
        if recorder.history.config() != Some(&*self.config) {
            let changed =
                Payload::ConfigChanged { config: Value::clone(&self.config), config_hash: self.config_hash() };
            recorder.append(turn, Some(0), changed);
        }
    }

    pub(crate) fn start(&self) -> Payload {
        Payload::SessionStarted { config: Value::clone(&self.config), config_hash: self.config_hash() }
    }

    pub(crate) fn report(&self, Recorder { history, masks, .. }: &Recorder, began: Instant) -> Result<Report> {
        let turn = history.turns().pop().map(|turn| masks.reveal(Reader::User, turn));
        let report = turn.and_then(|turn| self.store.report_of(history, &turn));
        let report = report.ok_or(Error::NoSuchSession(history.session.clone()))?;
        Ok(Report { duration_ms: began.elapsed().as_millis(), ..report })
    }

    fn config_hash(&self) -> String {
        blake3::hash(self.config.to_string().as_bytes()).to_string()
    }
}

pub(crate) async fn check_unchanged(files: Vec<Attachment>) -> Result<()> {
    let unchanged = tokio::task::spawn_blocking(move || files.iter().try_for_each(Attachment::check_unchanged));
    unchanged.await.map_err(|crash| Error::BadInput(crash.to_string()))?
}

/// The event from which the turn runs again, and why; `None` if it is complete.
pub(crate) fn resume_point(
    turn: &Turn,
    next_seq: u64,
    controls: &Controls,
    has_gone: impl Fn(&Path) -> bool,
) -> Option<(u64, &'static str)> {
    let exchanges = turn.exchanges();
    let may_repeat = |id| !exchanges.iter().any(|exchange| exchange.id == id && exchange.effect == Effect::External);
    let failed = turn.outcome().and_then(|outcome| outcome.failure?.call).filter(|id| may_repeat(*id));
    let is_waiting = turn.outcome().is_some_and(|outcome| outcome.question().is_some());
    // The rules asked their question only because the model was down, and now it may be back.
    let is_unanswered = controls.answer.is_none() && exchanges.is_empty();
    let again = turn.events.iter().filter_map(|event| match &event.payload {
        answer if failed.is_some() && answer.answers() == failed => Some((event.seq, "a call failed")),
        Payload::ToolResult { id, result } if result.artifacts.iter().any(|artifact| has_gone(&artifact.path)) => {
            may_repeat(*id).then_some((event.seq, "a file has gone"))
        }
        Payload::ModelResponse { reply: Err(_), .. } if is_unanswered && is_waiting => {
            Some((event.seq, "a call failed"))
        }
        _ => None,
    });
    let end = match turn.outcome().zip(turn.events.last()) {
        None => Some((next_seq, "the process died")),
        Some((outcome, _)) if outcome.status == Status::Completed => None,
        Some((outcome, event)) => Some((event.seq, outcome.status.name())),
    };
    again.chain(end).min()
}
