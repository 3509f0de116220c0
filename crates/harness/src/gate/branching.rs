//! Opens branches for scopes to work on, and adopts them.

use serde_json::json;

use super::Gate;
use crate::{BranchCall, ErrorKind, Payload, SessionId, ToolCall, ToolError};

impl Gate {
    /// The branch that this scope's calls work on; `None` is the trunk.
    pub fn branch(&self) -> Option<&str> {
        self.scope.branch.as_deref()
    }

    /// Moves this scope to the branch that `other` works on.
    #[must_use]
    pub fn beside(mut self, other: &Self) -> Self {
        self.scope.branch.clone_from(&other.scope.branch);
        self
    }

    /// Moves this scope to a new branch, which starts as a copy of the one that it was on. `name` is new in the turn.
    pub async fn branched(mut self, name: &str) -> Result<Self, ToolError> {
        let (branch, from) = (format!("{}-{name}", self.number), self.scope.branch.take());
        branch.parse::<SessionId>().map_err(|_| ToolError::bad_input(format!("{name:?} cannot name a branch")))?;
        self.notify_branch_tools(&BranchCall::Open { branch: branch.clone(), from: from.clone() }).await?;
        {
            let mut state = self.state();
            state.operations.open(&branch, from.as_deref());
            state.record(Payload::BranchOpened { branch: branch.clone(), from });
        }
        self.scope.branch = Some(branch);
        Ok(self)
    }

    /// Whether the two scopes' branches both hold operations that the other lacks, so that only one can be adopted.
    pub fn has_diverged_from(&self, other: &Self) -> bool {
        self.state().operations.have_diverged(self.branch(), other.branch())
    }

    /// Whether this scope's branch has operations that the trunk lacks.
    pub(crate) fn has_own_operations(&self) -> bool {
        let operations = &self.state().operations;
        !operations.on(None).starts_with(operations.on(self.branch()))
    }

    /// Whether a call may have changed what a tool keeps for this scope's branch, such as its copy of a folder.
    pub(crate) fn may_have_own_files(&self) -> bool {
        let was_written = self.branch().is_some_and(|branch| self.state().written_branches.contains(branch));
        was_written && !self.tools().branch_tools().is_empty()
    }

    /// Makes the work of a scope, whose calls have all ended, a part of the trunk.
    pub async fn adopt(&self, worker: &Self) -> Result<(), ToolError> {
        let Some(branch) = worker.scope.branch.clone() else { return Ok(()) };
        let check = || match self.state().operations.have_diverged(None, Some(&branch)) {
            true => Err(ToolError::new(
                ErrorKind::Failed,
                format!("{branch} conflicts with changes made since it began; do its work again on top of them"),
            )),
            false => Ok(()),
        };
        check()?;
        self.notify_branch_tools(&BranchCall::Adopt { branch: branch.clone() }).await?;
        // Other calls may have ended meanwhile.
        check()?;
        let mut state = self.state();
        state.operations.adopt(&branch);
        state.record(Payload::BranchAdopted { branch });
        Ok(())
    }

    /// No model wrote these calls, so they pass no guardrail. Permissions hold as for any other.
    async fn notify_branch_tools(&self, news: &BranchCall) -> Result<(), ToolError> {
        for tool in self.tools().branch_tools() {
            let told = self.call_unless(ToolCall { tool, args: json!(news) }, None).await;
            told.value.error.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}
