//! What is evaluated: anything that takes a turn and tells how it went.

use std::path::{Path, PathBuf};

use clipwright_harness::{Agent, Artifact, CancellationToken, Controls, Error, ErrorKind, Payload, Request, Result};
use clipwright_harness::{Masking, Masks, SessionId, Status, TokenUsage, async_trait};
use clipwright_tools::Cassette;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::expect::TurnStatus;
use crate::{Case, Turn};

#[async_trait(?Send)]
pub trait Subject {
    fn name(&self) -> &str;

    /// Why it cannot be given this case, if it cannot.
    fn cannot_take(&self, case: &Case) -> Option<String>;

    /// An error counts as the turn's end: `BadInput` as a refusal, and any other as a failure.
    async fn take(&self, turn_input: &TurnInput<'_>) -> Result<Reply>;

    /// What is kept out of the report of a turn that has been taken. Keys always are.
    async fn masks(&self, _turn_input: &TurnInput<'_>) -> Result<Masks> {
        Ok(Masks::of(&Masking::default()))
    }

    /// Removes what a trial left outside its folder, however it ended.
    async fn clean_up(&self) {}
}

/// One turn of a case, with its files in place. All paths are absolute.
pub struct TurnInput<'a> {
    pub turn: &'a Turn,
    pub files: Vec<PathBuf>,
    pub music: Option<PathBuf>,
    pub cassette: Option<PathBuf>,
    /// The case's own folder.
    pub folder: &'a Path,
    /// The home for sessions and caches. The cases of one repeat share it.
    pub home: &'a Path,
    pub session: &'a SessionId,
    /// The reply to the turn before.
    pub earlier: Option<&'a Reply>,
    pub cancel: &'a CancellationToken,
}

/// The object that `--json` prints, and what the log adds where there is one to read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reply {
    pub session_id: Option<String>,
    pub status: Status,
    pub error_kind: Option<ErrorKind>,
    #[serde(default)]
    pub output: String,
    #[serde(default)]
    pub artifacts: Vec<Artifact>,
    #[serde(default)]
    pub steps: Vec<Step>,
    #[serde(default)]
    pub token_usage: TokenUsage,
    #[serde(default)]
    pub asks_approval: bool,
    pub logged: Option<LogDetails>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    pub tool: String,
    #[serde(default)]
    pub args: Value,
    /// The result's summary; `None` if the turn ended first.
    pub observation: Option<String>,
    pub error: Option<ErrorKind>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LogDetails {
    pub plan: Option<Value>,
    /// The questions to the user, without requests for approval.
    pub questions: Vec<String>,
    pub guardrail_hits: Vec<String>,
    /// What the model said on the way.
    pub remarks: Vec<String>,
}

/// Runs the turn on an agent in this process, and gives it the case's answers while it waits for one.
pub async fn converse(agent: &Agent, mut request: Request, turn_input: &TurnInput<'_>) -> Result<Reply> {
    // Trials share a home, and must not share a memory.
    request.user = format!("eval-{}", turn_input.session);
    turn_input.cassette.iter().for_each(|path| Cassette::play_in(&mut request, path));
    let controls = |answer: Option<&String>| Controls {
        cancel: turn_input.cancel.clone(),
        answer: answer.cloned(),
        ..Controls::default()
    };
    let (mut logged, mut answers) = (LogDetails::default(), turn_input.turn.answers.iter());
    let mut report = agent.run(turn_input.session, request, controls(None)).await?;
    while report.status == Status::Waiting {
        logged.questions.extend((!report.asks_approval).then(|| report.output.clone()));
        let Some(answer) = answers.next() else { break };
        report = agent.resume(turn_input.session, controls(Some(answer))).await?;
    }
    if let Some(turn) = agent.store.history(turn_input.session).await?.turns().pop() {
        logged.plan = turn.noted("plan").cloned();
        for event in turn.events {
            match event.payload {
                Payload::GuardrailFired { stage, verdict } => {
                    logged.guardrail_hits.push(format!("{stage:?}: {verdict:?}"))
                }
                Payload::ModelResponse { reply: Ok(reply), .. } if !reply.said.text.is_empty() => {
                    logged.remarks.push(reply.said.text);
                }
                Payload::ModelResponse { reply: Err(error), .. } => logged.remarks.push(format!("(no reply: {error})")),
                _ => {}
            }
        }
    }
    Ok(Reply { logged: Some(logged), ..serde_json::from_value(json!(report))? })
}

impl Reply {
    /// Masks the reply. The parts that were read from the log are masked already.
    pub(crate) fn masked(mut self, masks: &Masks) -> Self {
        for step in &mut self.steps {
            step.args = masks.mask_json(&step.args);
        }
        let observations = self.steps.iter_mut().filter_map(|step| step.observation.as_mut());
        let questions = self.logged.iter_mut().flat_map(|logged| &mut logged.questions);
        observations.chain(questions).chain([&mut self.output]).for_each(|text| *text = masks.mask_text(text));
        for artifact in &mut self.artifacts {
            artifact.path = masks.mask_text(&artifact.path.to_string_lossy()).into();
        }
        self
    }

    pub(crate) fn ending(&self) -> TurnStatus {
        match self.status {
            Status::Completed => TurnStatus::Completed,
            Status::Waiting => TurnStatus::Waiting,
            Status::Failed if self.error_kind == Some(ErrorKind::BadInput) => TurnStatus::Refused,
            Status::Failed => TurnStatus::Failed,
            Status::Cancelled | Status::Paused => TurnStatus::Cancelled,
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self {
            session_id: None,
            status: Status::Failed,
            error_kind: Some(if matches!(error, Error::BadInput(_)) { ErrorKind::BadInput } else { ErrorKind::Failed }),
            output: error.to_string(),
            artifacts: Vec::new(),
            steps: Vec::new(),
            token_usage: TokenUsage::default(),
            asks_approval: false,
            logged: None,
        }
    }
}

impl Step {
    pub(crate) fn has_succeeded(&self) -> bool {
        self.observation.is_some() && self.error.is_none()
    }
}
