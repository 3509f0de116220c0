//! Lines of work within a turn. Each has operations of its own, which count for the session only once it is adopted.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Event, Payload};

/// The arguments of a tool that [keeps branches](crate::Tool::keeps_branches). A branch's name is safe as a file name, and
/// no other turn of the session has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum BranchCall {
    /// Start `branch` as a copy of `from`, or of the trunk, in place of anything that has its name.
    Open { branch: String, from: Option<String> },
    /// Bring into the trunk all that `branch` has changed, with what it took over from another. On a conflict, change
    /// nothing and fail.
    Adopt { branch: String },
}

/// One turn's operations. The trunk only grows.
#[derive(Debug)]
pub(crate) struct Branches<Operation> {
    trunk: Vec<Operation>,
    others: BTreeMap<String, Vec<Operation>>,
}

impl<Operation> Default for Branches<Operation> {
    fn default() -> Self {
        Self { trunk: Vec::new(), others: BTreeMap::new() }
    }
}

impl<Operation: Clone + PartialEq> Branches<Operation> {
    /// The operations on a branch. In all these methods `None` is the trunk.
    pub(crate) fn on(&self, branch: Option<&str>) -> &[Operation] {
        branch.and_then(|branch| self.others.get(branch)).unwrap_or(&self.trunk)
    }

    pub(crate) fn add(&mut self, branch: Option<&str>, operations: impl IntoIterator<Item = Operation>) {
        match branch {
            Some(branch) => self.others.entry(branch.to_owned()).or_default().extend(operations),
            None => self.trunk.extend(operations),
        }
    }

    pub(crate) fn open(&mut self, branch: &str, from: Option<&str>) {
        self.others.insert(branch.to_owned(), self.on(from).to_vec());
    }

    /// Whether each has operations that the other lacks. An operation means something only after those that its tool saw,
    /// so two such lines cannot be joined.
    pub(crate) fn have_diverged(&self, one: Option<&str>, other: Option<&str>) -> bool {
        self.on(one).iter().zip(self.on(other)).any(|(left, right)| left != right)
    }

    pub(crate) fn adopt(&mut self, branch: &str) {
        let new = self.on(Some(branch)).get(self.trunk.len()..).unwrap_or_default().to_vec();
        self.trunk.extend(new);
    }
}

/// What a turn's events have left on the trunk.
pub(crate) fn trunk_after(events: &[Event]) -> Vec<&Value> {
    let (mut branches, mut branch_of) = (Branches::default(), BTreeMap::new());
    for event in events {
        match &event.payload {
            Payload::ToolCall { id, branch: Some(branch), .. } => drop(branch_of.insert(id, branch.as_str())),
            Payload::ToolResult { id, result } => branches.add(branch_of.remove(id), &result.operations),
            Payload::BranchOpened { branch, from } => branches.open(branch, from.as_deref()),
            Payload::BranchAdopted { branch } => branches.adopt(branch),
            _ => {}
        }
    }
    branches.trunk
}
