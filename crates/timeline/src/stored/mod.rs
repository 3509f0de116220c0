//! The revisions of a timeline, as a session's log stores them.
//!
//! An operation is a JSON object with an `op`. `version_2` is the form that is written, and `version_1` upgrades the
//! earlier one, for logs and OTIO metadata alike.

pub(crate) mod check;
mod delta;
mod phrases;
pub(crate) mod version_1;
pub(crate) mod version_2;

use clipwright_messages::{Argument, Message, message};
use serde::Deserialize;
use serde_json::{Value, json};

use self::version_2::{Change, Operation, VERSION};
use crate::Timeline;

/// The timeline after this many of the session's operations.
pub type Revision = usize;

/// A session's operations. Values without an `op` are other tools', and count only as numbers.
#[derive(Debug, Clone, Default)]
pub struct EditLog<'a> {
    operations: Vec<&'a Value>,
    /// The revision at the end of each finished turn.
    turn_ends: Vec<Revision>,
}

/// Where undoing and redoing lead, the nearest last. All that one turn changed is one step.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct UndoStack {
    pub undo: Vec<Revision>,
    pub redo: Vec<Revision>,
}

impl<'a> EditLog<'a> {
    pub fn new(operations: &'a [Value], turn_ends: &[Revision]) -> Self {
        Self { operations: operations.iter().collect(), turn_ends: turn_ends.to_vec() }
    }

    pub fn push_turn(&mut self, operations: impl IntoIterator<Item = &'a Value>) {
        self.operations.extend(operations);
        self.turn_ends.push(self.latest());
    }

    pub fn latest(&self) -> Revision {
        self.operations.len()
    }

    /// `None` until footage has been opened.
    pub fn timeline(&self) -> Result<Option<Timeline>, Message> {
        self.at(self.latest())
    }

    pub fn at(&self, revision: Revision) -> Result<Option<Timeline>, Message> {
        let lineage = self.lineage(revision)?;
        let (old, new) = lineage.split_at(lineage.iter().take_while(|index| self.is_version_1(**index)).count());
        let mut state = None;
        for &index in old {
            let operation = version_1::Operation::deserialize(self.operations[index]);
            version_1::apply(&mut state, operation.map_err(|why| unreadable(index, why.to_string()))?);
        }
        let upgraded = state.map(version_1::State::upgraded).transpose();
        let mut timeline = upgraded.map_err(|why| unreadable(old[old.len() - 1], why))?;
        for &index in new {
            let (Operation::Open(change) | Operation::Change(change)) = self.read(index)? else { continue };
            timeline = Some(change.applied_to(timeline).map_err(|why| unreadable(index, why))?);
        }
        if let Some((timeline, &index)) = timeline.as_ref().zip(lineage.last()) {
            check::check_revision(timeline).map_err(|why| unreadable(index, why))?;
        }
        Ok(timeline)
    }

    /// The revision that this turn's request speaks of: the one that it began with, opened or went back to.
    pub fn seen(&self) -> Revision {
        let turn_start = self.turn_ends.last().copied().unwrap_or(0);
        let is_new_start = |index: &usize| matches!(self.name(*index), Some("open" | "undo" | "redo" | "revert"));
        (turn_start..self.latest()).rfind(is_new_start).map_or(turn_start, |index| index + 1)
    }

    pub fn opens_a_timeline(&self) -> bool {
        (0..self.latest()).any(|index| self.name(index) == Some("open"))
    }

    /// Undoing a session's first request leaves its footage uncut.
    pub fn undo_stack(&self) -> UndoStack {
        let (mut stack, mut step_turn, mut opening_turn) = (UndoStack::default(), None, None);
        for index in 0..self.latest() {
            let turn = Some(self.turn_ends.partition_point(|end| *end <= index));
            match self.name(index) {
                None => continue,
                Some("open")
                    if opening_turn.is_none_or(|first| Some(first) == turn) && stack == UndoStack::default() =>
                {
                    opening_turn = turn;
                }
                Some("undo") => {
                    stack.undo.pop();
                    stack.redo.push(index);
                    step_turn = None;
                }
                Some("redo") => {
                    stack.redo.pop();
                    stack.undo.push(index);
                    step_turn = None;
                }
                Some(_) if step_turn == turn => {}
                Some(_) => {
                    stack.undo.push(index);
                    stack.redo.clear();
                    step_turn = turn;
                }
            }
        }
        stack
    }

    /// Whether an earlier release made all of it, which kept export settings off the timeline.
    pub fn is_all_version_1(&self) -> bool {
        self.operations.iter().all(|operation| operation.get("version").is_none())
    }

    /// The operation that makes `after` of `before`, or that starts afresh with it. It is as small as the change.
    pub fn change(before: Option<&Timeline>, after: &Timeline) -> Value {
        let change = Change::between(before, after);
        stored(&if before.is_some() { Operation::Change(change) } else { Operation::Open(change) })
    }

    /// The operation that takes the last step off [`UndoStack::undo`].
    pub fn undo(to: Revision) -> Value {
        stored(&Operation::Undo { to })
    }

    pub fn redo(to: Revision) -> Value {
        stored(&Operation::Redo { to })
    }

    /// The operation that goes back to any revision, as a change of its own.
    pub fn revert(to: Revision) -> Value {
        stored(&Operation::Revert { to })
    }

    /// The indices of the operations that build a revision, from the one that opened its footage. Those that were
    /// undone are not read at all.
    fn lineage(&self, revision: Revision) -> Result<Vec<usize>, Message> {
        let (mut lineage, mut next) = (Vec::new(), revision.min(self.latest()));
        while let Some(index) = next.checked_sub(1) {
            next = match self.name(index) {
                None => index,
                Some("undo" | "redo" | "revert") => match self.read(index)? {
                    Operation::Undo { to } | Operation::Redo { to } | Operation::Revert { to } if to <= index => to,
                    _ => return Err(unreadable(index, message!("stored.later_revision"))),
                },
                Some(name) => {
                    lineage.push(index);
                    if name == "open" { 0 } else { index }
                }
            };
        }
        lineage.reverse();
        Ok(lineage)
    }

    fn read(&self, index: usize) -> Result<Operation, Message> {
        let operation = self.operations[index];
        match operation["version"].as_u64() {
            Some(VERSION) => Operation::deserialize(operation).map_err(|why| unreadable(index, why.to_string())),
            Some(later) if later > VERSION => Err(message!("log.later_release")),
            _ => Err(unreadable(index, message!("stored.earlier_release"))),
        }
    }

    fn name(&self, index: usize) -> Option<&str> {
        self.operations[index].get("op").map(|name| name.as_str().unwrap_or_default())
    }

    fn is_version_1(&self, index: usize) -> bool {
        self.operations[index].get("version").is_none()
    }
}

fn stored(operation: &Operation) -> Value {
    let mut value = json!(operation);
    value["version"] = VERSION.into();
    value
}

fn unreadable(index: usize, why: impl Into<Argument>) -> Message {
    message!("log.unreadable", number = index + 1, why)
}
