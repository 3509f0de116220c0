//! Writes a turn's events, or checks them against the ones already written.

use std::collections::VecDeque;

use super::{Amendments, Stop};
use crate::{Event, Payload, Turn};

pub(crate) struct Journal {
    /// The turn's logged events that the policy has yet to reach.
    pub(super) unreplayed: VecDeque<Event>,
    turn: u32,
    opening: u64,
    pub(super) mode: Mode,
    /// Whether some model request was not the logged one.
    pub(super) has_differed: bool,
    /// The events not yet written. The driver takes them before every wait, so events are written in groups and each
    /// effect follows its intent.
    pub(super) unsaved: Vec<Event>,
    pub(super) amendments: Amendments,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Mode {
    /// Goes live where the log ends or no longer fits.
    Live { next_seq: u64 },
    /// The journal never goes live. Model requests from before `config_since` were made under another config.
    Replay { config_since: u64 },
}

/// The first event that a replay did not come to.
#[derive(Debug)]
pub(crate) struct ReplayMismatch {
    pub(crate) logged: Event,
    /// What came in its place; `None` if the policy waits for an answer instead.
    pub(crate) now: Option<Payload>,
}

/// How something that the policy did stands to the log.
#[derive(Debug, Clone, Copy)]
pub(super) struct Recorded {
    pub(super) seq: u64,
    /// The log holds another model request in this place, whose reply is used all the same.
    pub(super) differs: bool,
}

impl Journal {
    pub(super) fn new(turn: Turn, mode: Mode) -> Self {
        Self {
            unreplayed: turn.events.into(),
            turn: turn.opening.turn,
            opening: turn.opening.seq,
            mode,
            has_differed: false,
            unsaved: Vec::new(),
            amendments: Amendments::default(),
        }
    }

    /// Whether what happens now happens for the first time.
    pub(super) fn is_live(&self) -> bool {
        self.unreplayed.is_empty() && matches!(self.mode, Mode::Live { .. })
    }

    /// What the log notes next, if it has this name.
    pub(super) fn upcoming_note(&self, wanted: &str) -> Option<serde_json::Value> {
        match &self.unreplayed.front()?.payload {
            Payload::PolicyStateChanged { name, state } if name == wanted => Some(state.clone()),
            _ => None,
        }
    }

    /// What the log asks next, in a resume.
    pub(super) fn upcoming_question(&self) -> Option<String> {
        match (&self.unreplayed.front()?.payload, self.mode) {
            (Payload::QuestionAsked { text, .. }, Mode::Live { .. }) => Some(text.clone()),
            _ => None,
        }
    }

    /// The log's next event, if it is a source's list.
    pub(super) fn logged_list(&mut self) -> Option<Event> {
        self.unreplayed.pop_front_if(|logged| matches!(logged.payload, Payload::ToolsListed { .. }))
    }

    pub(super) fn record(&mut self, payload: Payload) -> Result<Recorded, Stop> {
        if let Some(amended) = self.amend(&payload) {
            return Ok(amended);
        }
        if let Some((seq, differs)) =
            self.unreplayed.front().and_then(|logged| Some((logged.seq, self.compare(logged, &payload)?)))
        {
            self.unreplayed.pop_front();
            self.has_differed |= differs;
            return Ok(Recorded { seq, differs });
        }
        self.go_live(Some(&payload))?;
        Ok(Recorded { seq: self.append(None, payload)?, differs: false })
    }

    /// The logged answer to an effect that `is_open`, or `None` when the next answer must come live.
    pub(super) fn logged_answer(&mut self, is_open: impl Fn(&Payload) -> bool) -> Result<Option<Event>, Stop> {
        if let Some(answer) = self.unreplayed.pop_front_if(|logged| is_open(&logged.payload)) {
            return Ok(Some(answer));
        }
        match self.unreplayed.front().map(|event| &event.payload) {
            Some(Payload::SessionEnded(outcome)) => Err(Stop::Halt(outcome.clone())),
            _ => self.go_live(None).map(|()| None),
        }
    }

    /// Records what came live. A `parent` of `None` is the turn's request.
    pub(super) fn append(&mut self, parent: Option<u64>, payload: Payload) -> Result<u64, Stop> {
        let Mode::Live { next_seq } = &mut self.mode else { return Err(Stop::LogEnded) };
        let seq = std::mem::replace(next_seq, *next_seq + 1);
        self.unsaved.push(Event::now(seq, self.turn, parent.or(Some(self.opening)), payload));
        Ok(seq)
    }

    /// Compares a logged event with the new one: `None` if the policy did something else, and otherwise whether it
    /// worded a model request differently. After a change of prompt, what the model already decided stands: asking
    /// again could do a thing twice.
    fn compare(&self, logged: &Event, now: &Payload) -> Option<bool> {
        let (
            Payload::ModelRequest { id, thread, fingerprint, .. },
            Payload::ModelRequest { id: new_id, thread: new_thread, fingerprint: new_fingerprint, .. },
        ) = (&logged.payload, now)
        else {
            return (logged.payload == *now).then_some(false);
        };
        let may_differ = match self.mode {
            Mode::Live { .. } => true,
            Mode::Replay { config_since } => logged.seq < config_since,
        };
        let differs = fingerprint != new_fingerprint;
        let was_answered = || self.unreplayed.iter().any(|later| later.payload.answers() == Some(*id));
        ((id, thread) == (new_id, new_thread) && (!differs || may_differ && was_answered())).then_some(differs)
    }

    /// Switches to live mode, if no logged event is left to replay.
    fn go_live(&mut self, now: Option<&Payload>) -> Result<(), Stop> {
        match (self.unreplayed.front(), self.mode) {
            (None, Mode::Live { .. }) => Ok(()),
            (None, Mode::Replay { .. }) => Err(Stop::LogEnded),
            (Some(expected), Mode::Replay { .. }) => {
                Err(Stop::Diverged(Box::new(ReplayMismatch { logged: expected.clone(), now: now.cloned() })))
            }
            (Some(expected), Mode::Live { .. }) => {
                let reason = "the agent no longer does what the log holds".to_owned();
                let resumed = Payload::SessionResumed { discarded_from: expected.seq, reason };
                self.append(None, resumed).and(Err(Stop::Rewound))
            }
        }
    }
}
