//! `undo_edit`, `redo_edit` and `revert_timeline`.

use clipwright_harness::Output;
use clipwright_messages::message;
use clipwright_timeline::{EditLog, Revision};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, Reply, Result, Stage};

/// Takes back all that the last request or call by hand changed on the timeline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct UndoEdit {
    /// How many to take back; 1 by default.
    #[schemars(range(min = 1))]
    pub(crate) steps: Option<usize>,
}

/// Brings back what undo_edit took back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RedoEdit {
    #[schemars(range(min = 1))]
    pub(crate) steps: Option<usize>,
}

/// Makes the timeline what it was at an earlier revision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RevertTimeline {
    /// How many of the session's operations had been made by then.
    revision: usize,
}

impl Command for UndoEdit {
    const NAME: &'static str = "undo_edit";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Open;
    type Data = ();

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<()>> {
        let (stack, steps) = (context.log().undo_stack().undo, self.steps.unwrap_or(1));
        match stack.len() {
            0 => Err(message!("undo.nothing").into()),
            count if count < steps => Err(message!("undo.too_many", count).into()),
            count => go(&stack[count - steps..], EditLog::undo, edit, context),
        }
    }

    fn reply(&self, _: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        reply.say(
            self.steps.filter(|steps| *steps > 1).map_or(message!("undone"), |count| message!("undone.several", count)),
        );
        // Any other change in the request has emptied the redo stack.
        if reply.request.commands.iter().all(|it| matches!(it.stage(), Stage::Open | Stage::Export)) {
            reply.say(message!("undone.redo_hint"));
        }
        Ok(())
    }
}

impl Command for RedoEdit {
    const NAME: &'static str = "redo_edit";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Open;
    type Data = ();

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<()>> {
        let (stack, steps) = (context.log().undo_stack().redo, self.steps.unwrap_or(1));
        if stack.len() < steps {
            return Err(message!("redo.nothing").into());
        }
        go(&stack[stack.len() - steps..], EditLog::redo, edit, context)
    }

    fn reply(&self, _: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        reply.say(message!("redone"));
        Ok(())
    }
}

impl Command for RevertTimeline {
    const NAME: &'static str = "revert_timeline";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Open;
    type Data = ();

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<()>> {
        let is_an_undo = context.log().undo_stack().undo.last() == Some(&self.revision);
        go(&[self.revision], if is_an_undo { EditLog::undo } else { EditLog::revert }, edit, context)
    }
}

/// To each revision in turn, from the top of the stack.
fn go(stack: &[Revision], operation: fn(Revision) -> Value, edit: &mut Edit, context: &Context) -> Result<Output<()>> {
    let log = context.log();
    for &revision in stack.iter().rev() {
        let timeline = log.at(revision)?.filter(|_| revision <= log.latest());
        let timeline = timeline.ok_or_else(|| message!("revision.unknown", revision, latest = log.latest()))?;
        edit.jump(operation(revision), timeline);
    }
    Ok(Output::new("", ()))
}
