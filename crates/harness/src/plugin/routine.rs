//! Tools that are made of other tools and of model calls.

use async_trait::async_trait;
use serde_json::Value;

use crate::{Effect, Gate, Tool, ToolContext, ToolError, ToolResult, ToolSpec};

/// How deep routines may lie within one another.
pub(crate) const MOST_NESTING: usize = 8;

/// A tool that works as a [`Policy`](crate::Policy) does: with no I/O, awaiting only the gate. So each call that it makes
/// is logged, checked and approved by itself, and a resume goes on in the middle of it.
#[async_trait]
pub trait Routine: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// The strongest of its parts'. The gate refuses it any call that is stronger.
    fn effect(&self) -> Effect;

    /// The nesting depth: one more than that of the routine's deepest part. A plain tool's is 0.
    fn depth(&self) -> usize {
        1
    }

    /// `args` fit the schema. The result needs no operations or artifacts: those of the inner calls count.
    async fn run(&self, args: Value, gate: &Gate) -> ToolResult;
}

/// A routine as a registry holds it.
pub(crate) struct RoutineTool(pub(crate) Box<dyn Routine>);

#[async_trait]
impl Tool for RoutineTool {
    fn spec(&self) -> ToolSpec {
        self.0.spec()
    }

    fn effect(&self, _args: &Value) -> Effect {
        self.0.effect()
    }

    fn routine(&self) -> Option<&dyn Routine> {
        Some(self.0.as_ref())
    }

    async fn call(&self, _args: Value, _context: ToolContext) -> ToolResult {
        ToolError::failed(format!("{} runs only within a turn", self.0.spec().name)).into()
    }
}
