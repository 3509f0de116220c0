//! Turns a session's events into what its user is shown. The same events always give the same frames.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use clipwright_harness::{Agent, Artifact, CallId, Event, Payload, SessionId, Stage, Status, Totals};
use percent_encoding::{CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use super::Until;
use crate::Service;
use crate::views::{Published, WaitingFor};

/// A larger result is only summed up in a stream.
const LARGEST_DATA_BYTES: usize = 4096;

/// One message of a stream.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    /// Text and progress are not logged, and have none.
    pub(crate) position: Option<StreamPosition>,
    pub(crate) name: &'static str,
    pub(crate) data: Arc<str>,
}

/// Where a frame stands in its session.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StreamPosition {
    pub(crate) seq: u64,
    /// A turn's last event gives its answer, and then its end.
    pub(crate) is_end: bool,
}

pub(crate) struct FrameEncoder {
    service: Service,
    session: SessionId,
    /// The session's own folder, whose files are not published.
    private: PathBuf,
    /// Results and replies are logged before a guardrail has seen them.
    hides_results: bool,
    hides_thoughts: bool,
    /// The state of each turn, since after an undo an earlier turn can go on.
    turns: BTreeMap<u32, TurnSoFar>,
}

#[derive(Default)]
struct TurnSoFar {
    tools: BTreeMap<CallId, String>,
    artifacts: Vec<Artifact>,
    totals: Totals,
}

impl FrameEncoder {
    pub(crate) fn new(service: &Service, agent: &Agent, session: &SessionId) -> Self {
        let reviews = |stage| agent.hooks.iter().any(|hook| hook.stages().contains(&stage));
        Self {
            service: service.clone(),
            session: session.clone(),
            private: agent.store.folder_path(session),
            hides_results: reviews(Stage::Result),
            hides_thoughts: reviews(Stage::Output) || reviews(Stage::Answer),
            turns: BTreeMap::new(),
        }
    }

    /// Encodes an event for a reader of the log. A run that was paused and has since gone on, as over a restart, did
    /// not end there.
    pub(crate) fn encode_until(&mut self, until: Until, event: &Event, next: Option<&Event>) -> Vec<Frame> {
        let is_pause = matches!(&event.payload, Payload::SessionEnded(outcome) if outcome.status == Status::Paused);
        let went_on = next.is_some_and(|next| matches!(next.payload, Payload::SessionResumed { .. }));
        Some(self.encode(event)).filter(|_| !(until == Until::FirstEnd && is_pause && went_on)).unwrap_or_default()
    }

    /// The frames for one event. Call it with every event, in order.
    pub(crate) fn encode(&mut self, event: &Event) -> Vec<Frame> {
        let turn = self.turns.entry(event.turn).or_default();
        turn.follow(event);
        let frame = |name, is_end, mut data: Value| {
            data["turn"] = event.turn.into();
            Frame { position: Some(StreamPosition { seq: event.seq, is_end }), ..Frame::unlogged(name, &data) }
        };
        let step = |data| vec![frame("step", false, data)];
        match &event.payload {
            Payload::UserMessage(_) => vec![frame("accepted", false, json!({"session_id": self.session}))],
            Payload::SessionResumed { reason, .. } if reason != Payload::NOT_BEGUN => {
                vec![frame("resumed", false, json!({"session_id": self.session, "reason": reason}))]
            }
            Payload::PolicyStateChanged { name, state } if name == "plan" => {
                step(json!({"type": "plan", "plan": state}))
            }
            Payload::ModelResponse { reply: Ok(reply), .. }
                if !self.hides_thoughts && !reply.said.calls.is_empty() && !reply.said.text.is_empty() =>
            {
                step(json!({"type": "thought", "content": reply.said.text}))
            }
            Payload::ToolCall { id, call, .. } => {
                step(json!({"type": "action", "call": id, "tool": call.tool, "args": call.args}))
            }
            Payload::ToolResult { id, result } => step(json!({
                "type": "observation",
                "call": id,
                "tool": turn.tools.get(id),
                "content": (!self.hides_results).then_some(&result.content),
                "data": Some(&result.data).filter(|data| !self.hides_results && data.to_string().len() <= LARGEST_DATA_BYTES),
                "error": result.error.as_ref().map(|error| error.kind),
            })),
            Payload::SessionEnded(outcome) => {
                let published = |made| Published::of(made, &self.session, &self.service.settings);
                let mut end = json!({
                    "session_id": self.session,
                    "status": outcome.status,
                    "waiting_for": WaitingFor::of(outcome),
                    "output": outcome.output,
                    "artifacts": Vec::from_iter(turn.artifacts.iter().filter(|made| !made.path.starts_with(&self.private)).map(published)),
                    "token_usage": turn.totals.token_usage,
                    "duration": turn.totals.time_at_work.as_secs_f64(),
                });
                if let Some(approval) = &outcome.approval {
                    end["approval"] = json!(approval);
                }
                let answer = json!({"type": "final_answer", "content": outcome.output});
                let answer = (outcome.status == Status::Completed).then(|| frame("step", false, answer));
                let name = if outcome.status == Status::Failed { "error" } else { "done" };
                answer.into_iter().chain([frame(name, true, end)]).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl TurnSoFar {
    fn follow(&mut self, event: &Event) {
        match &event.payload {
            Payload::ToolCall { id, call, .. } => drop(self.tools.insert(*id, call.tool.clone())),
            Payload::ToolResult { result, .. } => {
                self.artifacts.retain(|earlier| !result.artifacts.contains(earlier));
                self.artifacts.extend(result.artifacts.iter().cloned());
            }
            _ => {}
        }
        self.totals.follow(event);
    }
}

impl Frame {
    pub(crate) fn unlogged(name: &'static str, data: &Value) -> Self {
        Self { position: None, name, data: data.to_string().into() }
    }

    pub(crate) fn is_end(&self) -> bool {
        self.position.is_some_and(|position| position.is_end)
    }
}

impl StreamPosition {
    /// The place of all that was logged before event `seq`.
    pub(crate) fn before(seq: u64) -> Self {
        Self { seq: seq.saturating_sub(1), is_end: true }
    }

    /// The log's `event_id`, with `:end` after it for a turn's end. It is ASCII, since it comes back in a header.
    pub(crate) fn id(self, session: &SessionId) -> String {
        format!(
            "{}:{}{}",
            utf8_percent_encode(session.as_str(), CONTROLS),
            self.seq,
            if self.is_end { ":end" } else { "" }
        )
    }

    pub(crate) fn parse(id: &str) -> Option<(SessionId, Self)> {
        let (session, seq) = id.strip_suffix(":end").unwrap_or(id).split_once(':')?;
        Some((
            percent_decode_str(session).decode_utf8().ok()?.parse().ok()?,
            Self { seq: seq.parse().ok()?, is_end: id.ends_with(":end") },
        ))
    }
}
