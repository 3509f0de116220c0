//! Calls whose results are sent later. Meanwhile the turn ends, so it holds nothing.

use jiff::Timestamp;

use super::admission::Admission;
use super::live::LiveRun;
use super::{State, Stop};
use crate::event::Deferral;
use crate::history::Started;
use crate::{CallId, ErrorKind, Outcome, Payload, Status, ToolCall, ToolError};

impl State {
    /// Logs that the call waits for its callback, and puts it back among those to be admitted.
    pub(super) fn defer(&mut self, id: CallId, call: ToolCall, deferral: Deferral) -> Result<(), Stop> {
        let asked = self.open.get_mut(&id).map(|open| {
            open.is_running = false;
            open.seq
        });
        self.journal.append(asked, Payload::CallDeferred { id, call: call.clone(), deferral: deferral.clone() })?;
        self.already_started.push(Started { id, call, result: None, deferral: Some(deferral) });
        Ok(())
    }
}

impl LiveRun {
    /// The admission of a deferred call that has had no result; `None` for any other call.
    pub(super) fn admit_deferred(&self, id: CallId, call: &ToolCall, state: &mut State) -> Option<Admission> {
        let index = state.already_started.iter().position(|started| started.call == *call)?;
        let started = Some(&state.already_started[index]).filter(|started| started.result.is_none())?;
        let Deferral { key, due } = started.deferral.as_ref()?;
        let result = match self.controls.callbacks.as_ref().and_then(|callbacks| callbacks.arrived.get(key)) {
            Some(result) => self.recorder.masks.hide(result.clone()),
            None if Timestamp::now() < *due => {
                let waiting = Outcome::of(Status::Waiting, format!("waiting for {} to call back", call.tool));
                return Some(Admission::Hold(Outcome { callback_due: Some(*due), ..waiting }));
            }
            None => {
                let late = format!("outcome unknown: {} did not call back in time, and is not run twice", call.tool);
                ToolError::new(ErrorKind::OutcomeUnknown, late).into()
            }
        };
        state.already_started.remove(index);
        Some(Admission::Answer(Payload::ToolResult { id, result }))
    }
}
