//! Carries out the team's own tools, for the lead or for one member.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::commands::{COMMON_TOOLS, LEAD_TOOLS, SendMessageArgs, TeamCommand, common_specs, lead_specs};
use super::{LEAD, TeamRun};
use crate::policy::round::PolicyTools;
use crate::{ToolCall, ToolError, ToolResult, ToolSpec};

pub(super) struct TeamTools<'a> {
    pub(super) team_run: &'a TeamRun<'a>,
    pub(super) name: &'a str,
}

#[async_trait]
impl PolicyTools for TeamTools<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        if self.name == LEAD { lead_specs(self.team_run.params, self.team_run.gate) } else { common_specs() }
    }

    fn serves(&self, tool: &str) -> bool {
        COMMON_TOOLS.contains(&tool) || self.name == LEAD && LEAD_TOOLS.contains(&tool)
    }

    async fn serve(&self, call: &ToolCall) -> ToolResult {
        self.team_run.shared.change(|team_state| team_state.lead_calls += usize::from(self.name == LEAD));
        let served = match TeamCommand::deserialize(json!(call)) {
            _ if self.is_closed() => Err(ToolError::failed("your part in the team has ended")),
            Ok(command) => self.execute(command).await,
            Err(why) => Err(ToolError::bad_input(format!("{} cannot take these arguments: {why}", call.tool))),
        };
        served.unwrap_or_else(ToolResult::from)
    }

    fn pending_notice(&self) -> Option<String> {
        self.team_run.shared.change(|team_state| team_state.take_mail(self.name))
    }

    fn is_closed(&self) -> bool {
        self.team_run.shared.look(|team_state| {
            team_state.outcome.is_some()
                || team_state.members.get(self.name).is_some_and(|member| member.scoped_gate.is_stopped())
        })
    }
}

impl TeamTools<'_> {
    async fn execute(&self, command: TeamCommand) -> Result<ToolResult, ToolError> {
        let (Self { team_run, name }, shared) = (self, &self.team_run.shared);
        let said = |content: String| ToolResult { content, ..ToolResult::default() };
        let shown = |content: &str, data| ToolResult { data, ..said(content.to_owned()) };
        let check_owner = |owner: &Option<String>| {
            shared.look(|team_state| owner.iter().try_for_each(|owner| team_state.check_reachable(owner)))
        };
        let done = match command {
            TeamCommand::TaskCreate(task) => check_owner(&task.owner)
                .and_then(|()| {
                    shared.change(|team_state| team_state.change_board(team_run.gate, |board| board.create(task)))
                })
                .map(|task| said(format!("Created task {}.", task.id))),
            TeamCommand::TaskUpdate(change) => check_owner(&change.owner)
                .and_then(|()| {
                    shared
                        .change(|team_state| team_state.change_board(team_run.gate, |board| board.update(name, change)))
                })
                .map(|task| shown(&format!("Updated task {}.", task.id), json!(task))),
            TeamCommand::TaskGet(task) => {
                shared.look(|team_state| Ok(shown("The task:", json!(team_state.board.get(task.id)?))))
            }
            TeamCommand::TaskList(_) => {
                Ok(shown("The tasks:", shared.look(|team_state| team_state.board.listing()).into()))
            }
            TeamCommand::SendMessage(SendMessageArgs { to, .. }) if to == *name => {
                Err("that is you; write to another".to_owned())
            }
            TeamCommand::SendMessage(SendMessageArgs { to, text }) => shared.change(|team_state| {
                team_state.check_reachable(&to)?;
                team_state.post(name, &to, &text);
                Ok(said(format!("Sent to {to}.")))
            }),
            TeamCommand::SpawnMember(spawn) => Ok(said(team_run.spawn(spawn).await?)),
            TeamCommand::StopMember(member) => Ok(said(team_run.stop(&member.name).await?)),
            TeamCommand::HandIn(handed) => Ok(said(team_run.hand_in(handed).await?)),
            TeamCommand::Disband(disband) => {
                let report = team_run.disband(&disband.adopt).await?;
                shared.change(|team_state| team_state.is_disbanded = true);
                Ok(said(report))
            }
        };
        done.map_err(ToolError::bad_input)
    }
}
