//! Calls that the gate carries out itself, by way of further calls.

use super::{Answered, Gate};
use crate::plugin::routine::MOST_NESTING;
use crate::{CallId, Effect, Payload, Permission, ToolCall, ToolError, ToolResult};

impl Gate {
    /// A routine does nothing by itself, so only a rule that names it holds it back. Its calls each have their own.
    pub(super) fn permission(&self, tool: &str, effect: Effect) -> Permission {
        let permissions = &self.agent.permissions;
        match self.tools().depth(tool) {
            0 => permissions.of(tool, effect),
            _ => permissions.tools.get(tool).copied().unwrap_or(Permission::Allow),
        }
    }

    /// Runs an admitted routine call. Its result is computed rather than awaited, so a replay checks it.
    pub(super) async fn run_routine(&self, id: CallId, call: ToolCall) -> Answered<ToolResult> {
        let tool = self.tools().tool(&call.tool);
        let result = match tool.as_deref().and_then(|tool| tool.routine()) {
            Some(routine) if self.scope.depth < MOST_NESTING => {
                let mut inner = self.scoped(&format!("{} {}", call.tool, id.0)).with_max_effect(routine.effect());
                inner.scope.depth += 1;
                self.state().entered.insert(id, routine.effect());
                let result = routine.run(self.tools().coerced(call.clone()).args, &inner).await;
                self.state().entered.remove(&id);
                ToolResult { operations: Vec::new(), ..result }
            }
            Some(_) => ToolError::failed(format!("{} lies more than {MOST_NESTING} tools deep", call.tool)).into(),
            None => ToolError::failed(format!("{} is no longer made of other tools", call.tool)).into(),
        };
        let mut state = self.state();
        state.record(Payload::ToolResult { id, result: result.clone() });
        state.finished.push((id, call, result.clone()));
        Answered { id, value: result }
    }
}
