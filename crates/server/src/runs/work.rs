//! What a caller can ask of a session, and what that comes to once the session's state and the caller's rights are known.

use std::path::PathBuf;
use std::sync::Arc;

use clipwright_harness::{Agent, Decision, History, Outcome, Permission, Request, SessionId, Status, ToolCall};

use super::Precondition;
use crate::Service;
use crate::cluster::file_folders_in;
use crate::host::{TurnInput, TurnRequest};
use crate::problem::{Problem, Result};
use crate::users::{Account, Caller, Right};

pub(crate) enum RunCommand {
    /// Opens a turn.
    Turn(TurnParams),
    /// Answers the question that the session waits on, and else opens a turn.
    Say(TurnParams),
    Resume {
        answer: Option<String>,
    },
    Decide {
        is_approved: bool,
        reason: Option<String>,
    },
    /// Ends a turn that waits or is paused.
    Cancel,
    Fork {
        parent: SessionId,
        at: u64,
        input: Option<String>,
    },
}

pub(crate) struct TurnParams {
    pub(crate) input: TurnInput,
    pub(crate) files: Vec<String>,
    pub(crate) music: Option<String>,
    pub(crate) dry_run: bool,
}

/// What the agent is launched to do.
pub(crate) enum Launch {
    Run(Box<Request>),
    Resume {
        answer: Option<String>,
    },
    Cancel,
    /// `shown` is `parent` with its real values.
    Fork {
        parent: History,
        shown: History,
        at: u64,
        input: Option<String>,
        /// See [`Caller::is_personal`].
        is_personal: bool,
    },
}

impl RunCommand {
    /// The text that it gives as an answer, to a session whose last turn ended with `outcome`.
    pub(super) fn answer(&self, outcome: Option<&Outcome>) -> Option<&str> {
        match self {
            Self::Resume { answer } => answer.as_deref(),
            Self::Say(TurnParams { input: TurnInput::Text(text), files, music: None, dry_run: false })
                if files.is_empty() && outcome.and_then(Outcome::question).is_some() =>
            {
                Some(text)
            }
            _ => None,
        }
    }

    pub(super) fn is_denial(&self, outcome: Option<&Outcome>) -> bool {
        let says_no = self.answer(outcome).and_then(Decision::of) == Some(Decision::No);
        matches!(self, Self::Decide { is_approved: false, .. })
            || says_no && outcome.is_some_and(|outcome| outcome.asks_approval)
    }
}

impl Service {
    /// `history` is `None` for a session that has not begun.
    pub(super) async fn launch_of(
        &self,
        work: RunCommand,
        precondition: &Precondition,
        caller: &Caller,
        agent: &Agent,
        history: Option<&History>,
    ) -> Result<Launch> {
        let turn = history.and_then(|history| history.turns().pop());
        let outcome = turn.as_ref().and_then(|turn| turn.outcome());
        precondition.check(turn.as_ref())?;
        let answer = |answer: String| {
            let asking = outcome.filter(|outcome| outcome.question().is_some());
            let asking = asking.ok_or_else(|| Problem::conflict("the session has asked nothing"))?;
            if asking.asks_approval {
                caller.needs(Right::Approve)?;
            }
            asking.check_answer(Some(&answer), None).map_err(Problem::conflict)?;
            Ok(Launch::Resume { answer: Some(answer) })
        };
        if let Some(text) = work.answer(outcome) {
            return answer(text.to_owned());
        }
        match work {
            RunCommand::Turn(_) | RunCommand::Say(_) | RunCommand::Resume { .. }
                if outcome.is_some_and(|outcome| outcome.callback_due.is_some()) =>
            {
                Err(Problem::conflict("the session waits for a tool to call back; wait for it, or cancel it"))
            }
            RunCommand::Turn(params) | RunCommand::Say(params) => {
                Ok(Launch::Run(Box::new(self.request_of(params, caller, agent).await?)))
            }
            RunCommand::Resume { .. } => Ok(Launch::Resume { answer: None }),
            RunCommand::Decide { is_approved, reason } => {
                caller.needs(Right::Approve)?;
                if !outcome.is_some_and(|outcome| outcome.asks_approval) {
                    return Err(Problem::conflict("the session waits for no approval"));
                }
                answer(match (is_approved, reason) {
                    (true, _) => "yes".to_owned(),
                    (false, None) => "no".to_owned(),
                    (false, Some(reason)) => format!("no: {reason}"),
                })
            }
            RunCommand::Cancel => match outcome.map(|outcome| outcome.status) {
                None | Some(Status::Waiting | Status::Paused) => Ok(Launch::Cancel),
                Some(ended) => Err(Problem::conflict(format!("the session's last turn has ended as {}", ended.name()))),
            },
            RunCommand::Fork { parent, at, input } => {
                let (parent, shown) =
                    (caller.account.masked_history(&parent).await?, caller.account.history(&parent).await?);
                // A call that its user wrote is taken as approved, in a fork too.
                let kept = shown.until(at)?.turns().pop().or(shown.turns().into_iter().next());
                let again = kept.filter(|turn| input.is_none() && !turn.is_completed());
                again
                    .and_then(|turn| turn.request.call)
                    .map_or(Ok(()), |call| check_direct_call(&call, caller, agent))?;
                Ok(Launch::Fork { parent, shown, at, input, is_personal: caller.is_personal })
            }
        }
    }

    pub(super) fn outputs_of(&self, account: &Account) -> PathBuf {
        if self.is_private { self.settings.folder.join("output") } else { account.new_outputs() }
    }

    async fn request_of(
        &self,
        TurnParams { input, files, music, dry_run }: TurnParams,
        caller: &Caller,
        agent: &Agent,
    ) -> Result<Request> {
        let input = match input {
            TurnInput::Call(call) => TurnInput::Call(agent.tools.coerced(call)),
            words => words,
        };
        match &input {
            TurnInput::Call(call) => check_direct_call(call, caller, agent)?,
            TurnInput::Text(text) if text.trim().is_empty() => {
                return Err(Problem::bad_input("`input` is empty; say what to do"));
            }
            TurnInput::Text(_) => {}
        }
        let (host, file_access, outputs) =
            (Arc::clone(&self.host), caller.account.file_access.clone(), self.outputs_of(&caller.account));
        if let (TurnInput::Call(call), Some(shared)) = (&input, file_access.shared()) {
            for file_folder in file_folders_in(&call.args, &file_access) {
                shared.fetch(&file_folder).await?;
            }
        }
        let made = tokio::task::spawn_blocking(move || {
            let resolve = |named: &String| file_access.resolve(named.as_ref());
            let (files, music) =
                (files.iter().map(resolve).collect::<Result<_, _>>()?, music.as_ref().map(resolve).transpose()?);
            let request =
                host.request(TurnRequest { input, files, music, outputs, file_access: file_access.clone() })?;
            // Tools can read whatever is attached, so no host is trusted to have checked.
            request.files.iter().try_for_each(|file| file_access.resolve(&file.path).map(drop)).map(|()| request)
        });
        Ok(Request { user: caller.account.known_as.clone(), dry_run, ..made.await?? })
    }
}

/// Writing a call is approving it.
fn check_direct_call(call: &ToolCall, caller: &Caller, agent: &Agent) -> Result<()> {
    agent.tools.spec(&call.tool).map_err(Problem::bad_input)?;
    match agent.permissions.of(&call.tool, agent.tools.effect(call)) {
        Permission::Ask => caller.needs(Right::Approve),
        Permission::Allow | Permission::Deny => Ok(()),
    }
}
