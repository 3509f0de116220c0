//! A replay runs no tool, but still checks each call's arguments and permission.

use super::admission::denial;
use super::{EffectRequest, Gate, Mode, OpenEffect, ReplayMismatch, Stop};
use crate::masking::Maskable;
use crate::registry::BAD_ARGUMENTS;
use crate::{Event, Payload, Permission, ToolResult};

impl Gate {
    /// The logged answer, unless it is that of a call which ran then and would be refused now, or the other way round.
    pub(super) fn recheck(&self, logged: Event) -> Result<Payload, Stop> {
        let state = self.state();
        let entered = ToolResult::default();
        let (config_since, id, result) = match (state.journal.mode, &logged.payload) {
            (Mode::Replay { config_since }, Payload::ToolResult { id, result }) => (config_since, id, result),
            (Mode::Replay { config_since }, Payload::CallEntered { id }) => (config_since, id, &entered),
            _ => return Ok(logged.payload),
        };
        // Otherwise the log does not say under which list the call was let in.
        let is_under_same_tools = |open: &OpenEffect| self.tool_list.latest().since < Some(open.seq);
        let Some(OpenEffect { want: EffectRequest::Tool { call, effect, settled: None }, .. }) =
            state.open.get(id).map(Box::as_ref).filter(|open| logged.seq >= config_since && is_under_same_tools(open))
        else {
            return Ok(logged.payload);
        };
        let was_refused = |start: &str| result.error.as_ref().is_some_and(|error| error.message.starts_with(start));
        let had_bad_arguments = was_refused(BAD_ARGUMENTS);
        // A placeholder need not fit the schema that its value did.
        let fault = match self.tools().checked(call).err() {
            _ if call.holds_placeholder() && had_bad_arguments => return Ok(logged.payload),
            Some(_) if call.holds_placeholder() => self.tools().spec(&call.tool).err(),
            fault => fault,
        };
        let is_denied = self.permission(&call.tool, *effect) == Permission::Deny;
        let now = match fault.or(is_denied.then(|| denial(&call.tool))) {
            Some(refusal) if result.error.as_ref().is_none_or(|error| error.kind != refusal.kind) => refusal.into(),
            None if had_bad_arguments || was_refused(&denial(&call.tool).message) => {
                ToolResult { content: format!("{} would run", call.tool), ..ToolResult::default() }
            }
            _ => return Ok(logged.payload),
        };
        let now = Some(Payload::ToolResult { id: *id, result: now });
        Err(Stop::Diverged(Box::new(ReplayMismatch { logged, now })))
    }
}
