//! The guardrails that come with the harness. Each is a [`Hook`](crate::Hook), and its fields are its parameters.

mod answer;
mod content;
mod judge;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Gate, Hook, Registry, Stage, Subject, Verdict};
pub use answer::AnswerCheck;
pub use content::{ContentGuardrail, ContentParams};
pub use judge::JudgeGuardrail;

/// What a guardrail does about what it finds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    #[default]
    Block,
    Warn,
    Rewrite,
}

/// Lets only these tools be called.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolAllowlist {
    pub tools: Vec<String>,
    /// `block` or `warn`.
    #[serde(default)]
    pub action: Action,
}

impl Action {
    /// Where there is no `rewritten` text to put in its place, a rewrite blocks.
    fn verdict(self, reason: String, rewritten: Option<String>) -> Verdict {
        match (self, rewritten) {
            (Self::Warn, _) => Verdict::Warn(reason),
            (Self::Rewrite, Some(text)) => Verdict::Rewrite(text),
            (Self::Block | Self::Rewrite, _) => Verdict::Block(reason),
        }
    }
}

impl ToolAllowlist {
    /// Refuses a name that is none of the agent's tools.
    pub fn checked(self, tools: &Registry) -> Result<Self, String> {
        let mut unknown = self.tools.iter().filter(|name| !tools.may_have(name));
        unknown.try_for_each(|name| tools.spec(name).map(|_| ()).map_err(|error| error.message))?;
        Ok(self)
    }
}

#[async_trait]
impl Hook for ToolAllowlist {
    fn stages(&self) -> &[Stage] {
        &[Stage::Call]
    }

    async fn review(&self, subject: Subject<'_>, _: &Gate) -> Verdict {
        match subject.tool.filter(|tool| !self.tools.iter().any(|allowed| allowed == tool)) {
            Some(tool) => self.action.verdict(format!("{tool} is not among the allowed tools"), None),
            None => Verdict::Allow,
        }
    }
}
