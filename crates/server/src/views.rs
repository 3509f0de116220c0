//! Sessions and turns as the API shows them.

use std::collections::{BTreeMap, BTreeSet};

use clipwright_harness::{
    Agent, Artifact, CallId, History, Outcome, Payload, Report, SessionId, Stage, Status, Turn, Unfinished,
};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::problem::Result;
use crate::runs::StreamPosition;
use crate::users::Account;
use crate::{Service, Settings};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Running,
    Completed,
    Failed,
    Waiting,
    Paused,
    Cancelled,
    /// The run's process died, and no service has resumed it.
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WaitingFor {
    Answer,
    Approval,
    Callback,
}

/// What `clipwright run --json` prints, with a URL for each artifact.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct RunReport {
    session_id: String,
    status: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<WaitingFor>,
    /// The reply, the question, or what went wrong.
    output: String,
    artifacts: Vec<Published>,
    /// The tool calls, each with `tool`, `args`, `observation`, `error` and `duration_ms`, and `unfinished` if it has
    /// no result.
    steps: Vec<Value>,
    /// `input_tokens`, `output_tokens`, `cached_tokens` and, with prices, `cost`.
    token_usage: Value,
    tool_calls: usize,
    duration_ms: u64,
    #[serde(skip_serializing_if = "Value::is_null")]
    #[schema(value_type = Option<String>)]
    error_kind: Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    asks_approval: bool,
    /// What waits to be approved: its `hash`, and unless it is a plan the `call` with all of its arguments, and any
    /// `preview` of what it would do.
    #[serde(skip_serializing_if = "Value::is_null")]
    #[schema(value_type = Option<Object>)]
    approval: Value,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Published {
    kind: String,
    path: String,
    name: String,
    url: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct SessionSummary {
    session_id: String,
    /// The status of the session's last turn.
    status: State,
    waiting_for: Option<WaitingFor>,
    /// The session's first request.
    title: String,
    #[schema(value_type = Option<String>)]
    updated: Option<Timestamp>,
    forked_from: Option<String>,
    /// A stream that resumes after it misses nothing that this does not show.
    last_event_id: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct SessionView {
    #[serde(flatten)]
    summary: SessionSummary,
    turns: Vec<TurnView>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct TurnView {
    turn: u32,
    /// The `seq` of the turn's request. Its steps are the stream's frames after `<session_id>:<seq>`.
    seq: u64,
    #[schema(value_type = String)]
    started_at: Timestamp,
    input: String,
    files: Vec<String>,
    /// `tool` and `args`, if the turn is one call made by hand.
    call: Value,
    /// The questions that were answered on the way, each as `question` and `answer`.
    questions: Vec<Value>,
    plan: Value,
    /// By `call`, what became of each call that has no result: `outcome_unknown`, `stopped`, `not_run` or `waiting`. It
    /// is empty while the turn runs.
    #[schema(value_type = Object)]
    unfinished: BTreeMap<CallId, Unfinished>,
    /// `null` until the turn has ended.
    report: Option<RunReport>,
}

impl Service {
    pub(crate) async fn summary_of(&self, account: &Account, session: &SessionId) -> Result<SessionSummary> {
        let is_running = self.has_active_run(account, session).await?;
        let history = account.history(session).await?;
        let is_running = is_running || self.has_active_run(account, session).await?;
        Ok(SessionSummary::of(&history, &history.turns(), is_running))
    }

    pub(crate) async fn view_of(&self, account: &Account, session: &SessionId) -> Result<SessionView> {
        let is_running = self.has_active_run(account, session).await?;
        let (history, agent) = (account.history(session).await?, self.agent_of(account).await?);
        let is_running = is_running || self.has_active_run(account, session).await?;
        let turns = history.turns();
        let running = turns.last().filter(|_| is_running).map(|turn| turn.opening.turn);
        let view = |turn: &Turn| TurnView {
            turn: turn.opening.turn,
            seq: turn.opening.seq,
            started_at: turn.opening.ts,
            input: turn.request.text.clone(),
            files: turn.request.files.iter().map(|file| file.path.display().to_string()).collect(),
            call: json!(turn.request.call),
            questions: questions_in(turn),
            plan: json!(turn.noted("plan")),
            unfinished: if running == Some(turn.opening.turn) { BTreeMap::new() } else { unfinished_in(turn) },
            report: account
                .store
                .report_of(&history, turn)
                .map(|report| RunReport::of(&report, &agent, &self.settings)),
        };
        let summary = SessionSummary::of(&history, &turns, is_running);
        Ok(SessionView { summary, turns: turns.iter().map(view).collect() })
    }
}

impl RunReport {
    pub(crate) fn of(report: &Report, agent: &Agent, settings: &Settings) -> Self {
        let mut steps: Vec<_> = report.steps.iter().map(|step| json!(step)).collect();
        // A turn that was cut short may hold a result that no guardrail has seen yet.
        if report.status != Status::Completed && agent.hooks.iter().any(|hook| hook.stages().contains(&Stage::Result)) {
            steps.iter_mut().for_each(|step| step["observation"] = Value::Null);
        }
        Self {
            session_id: report.session_id.to_string(),
            status: report.status.into(),
            waiting_for: WaitingFor::in_report(report),
            output: report.output.clone(),
            artifacts: report.artifacts.iter().map(|made| Published::of(made, &report.session_id, settings)).collect(),
            steps,
            token_usage: json!(report.token_usage),
            tool_calls: report.tool_calls,
            duration_ms: report.duration_ms as u64,
            error_kind: json!(report.error_kind),
            asks_approval: report.asks_approval,
            approval: json!(report.approval),
        }
    }
}

impl Published {
    pub(crate) fn of(artifact: &Artifact, session: &SessionId, settings: &Settings) -> Self {
        let name = artifact.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let url = settings.path_of(&["agent", "sessions", session.as_str(), "artifacts", &name]);
        Self { kind: artifact.kind.clone(), path: artifact.path.display().to_string(), name, url }
    }
}

impl SessionSummary {
    fn of(history: &History, turns: &[Turn], has_run: bool) -> Self {
        let (outcome, last) = (turns.last().and_then(Turn::outcome), history.events.last());
        let position = StreamPosition { seq: last.map_or(0, |event| event.seq), is_end: outcome.is_some() };
        Self {
            session_id: history.session.to_string(),
            // Until its run has let go of it, it could not be gone on with.
            status: if has_run {
                State::Running
            } else {
                outcome.map_or(State::Interrupted, |outcome| outcome.status.into())
            },
            waiting_for: outcome.filter(|_| !has_run).and_then(WaitingFor::of),
            title: turns.first().map(|turn| turn.request.text.chars().take(200).collect()).unwrap_or_default(),
            updated: last.map(|event| event.ts),
            forked_from: history.forked().map(|(_, forked)| forked.parent.to_string()),
            last_event_id: position.id(&history.session),
        }
    }
}

impl WaitingFor {
    pub(crate) fn of(outcome: &Outcome) -> Option<Self> {
        Self::when(outcome.status, outcome.asks_approval, outcome.callback_due)
    }

    pub(crate) fn in_report(report: &Report) -> Option<Self> {
        Self::when(report.status, report.asks_approval, report.callback_due)
    }

    fn when(status: Status, asks_approval: bool, callback_due: Option<Timestamp>) -> Option<Self> {
        let of_a_person = if asks_approval { Self::Approval } else { Self::Answer };
        (status == Status::Waiting).then_some(callback_due.map_or(of_a_person, |_| Self::Callback))
    }
}

impl From<Status> for State {
    fn from(status: Status) -> Self {
        match status {
            Status::Completed => Self::Completed,
            Status::Failed => Self::Failed,
            Status::Waiting => Self::Waiting,
            Status::Paused => Self::Paused,
            Status::Cancelled => Self::Cancelled,
        }
    }
}

fn unfinished_in(turn: &Turn) -> BTreeMap<CallId, Unfinished> {
    let mut calls = BTreeSet::new();
    for event in &turn.events {
        match &event.payload {
            Payload::ToolCall { id, .. } => drop(calls.insert(*id)),
            Payload::ToolResult { id, .. } => drop(calls.remove(id)),
            _ => {}
        }
    }
    calls.into_iter().map(|id| (id, turn.unfinished(id))).collect()
}

fn questions_in(turn: &Turn) -> Vec<Value> {
    let question = |asked| {
        turn.events.iter().find_map(|event| match &event.payload {
            Payload::QuestionAsked { id, text } if id == asked => Some(text),
            _ => None,
        })
    };
    let answered = turn.events.iter().filter_map(|event| match &event.payload {
        Payload::UserAnswered { id, text } => Some(json!({"question": question(id), "answer": text})),
        _ => None,
    });
    answered.collect()
}
