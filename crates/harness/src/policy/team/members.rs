//! A member's life: spawned, working or waiting for mail, and stopped.

use super::commands::Spawn;
use super::policy_tools::TeamTools;
use super::shared::{Member, MemberStatus};
use super::{LEAD, TeamRun};
use crate::policy::executor::whole_request;
use crate::policy::flaw::{check_listed, is_plain_name, strongest};
use crate::policy::react::{AgentLoop, Ending};
use crate::policy::round::ToolScope;
use crate::policy::sub_agent::is_model_down;
use crate::text::prompt;
use crate::{Effect, Gate, Outcome, Role, ToolError};

/// A member that has yet to begin.
pub(super) struct NewMember {
    name: String,
    scoped_gate: Gate,
    tools: Vec<String>,
    instructions: String,
}

impl TeamRun<'_> {
    pub(super) async fn spawn(&self, Spawn { name, role, instructions, from }: Spawn) -> Result<String, ToolError> {
        let (roles, gate) = (&self.params.roles, self.gate);
        let part = roles.get(&role).ok_or_else(|| {
            let known: Vec<_> = roles.keys().map(String::as_str).collect();
            ToolError::bad_input(format!("there is no role named {role}; use one of: {}", known.join(", ")))
        })?;
        // Names that a server may bring could not be checked when the team was built.
        if let Some(unknown) = part.except.iter().find(|name| gate.tools().spec(name).is_err()) {
            return Err(ToolError::failed(format!(
                "the role {role} excepts {unknown}, which is no tool; mend the agent file"
            )));
        }
        check_listed(part.tools.iter().flatten(), gate.tools())?;
        let base = self.base_of(&name, from.as_deref()).map_err(ToolError::bad_input)?;
        let (tools, own) = (part.tools_among(gate.tools()), gate.masked_params(&part.system_prompt));
        let system = prompt("team.member", &[("agent", &gate.system_prompt()), ("name", &name), ("own", &own)]);
        let effect = strongest(&tools, gate.tools());
        let mut scoped_gate =
            gate.scoped(&name).beside(&base).with_max_effect(effect).with_system_prompt(system.trim_start());
        // One that changes nothing needs no copy.
        if effect != Effect::Reads && !gate.request().dry_run {
            scoped_gate = scoped_gate.branched(&name).await?;
        }
        let earlier = self.shared.look(|team_state| Some(team_state.members.get(from.as_ref()?)?.began_with.clone()));
        let began_with = earlier.into_iter().flatten().chain(base.branch().map(str::to_owned)).collect();
        let member = Member { scoped_gate: scoped_gate.clone(), status: MemberStatus::Working, began_with };
        self.shared.change(|team_state| team_state.members.insert(name.clone(), member));
        let started = format!("{name} is at work.");
        self.new_members
            .unbounded_send(NewMember { name, scoped_gate, tools, instructions })
            .map_err(ToolError::failed)?;
        Ok(started)
    }

    pub(super) async fn stop(&self, name: &str) -> Result<String, ToolError> {
        self.shared.look(|team_state| team_state.member(name).map(drop)).map_err(ToolError::bad_input)?;
        self.shared.stop_members(|member| member == name).await;
        Ok(format!("{name} has stopped. Its unfinished tasks are free again."))
    }

    pub(super) async fn run_member(&self, new_member: NewMember) {
        let (name, ended) = (&new_member.name, self.work(&new_member).await);
        self.shared.change(|team_state| {
            team_state.set_status(name, MemberStatus::Gone);
            team_state.change_board(self.gate, |board| board.release(name));
            match ended.err().filter(|_| !new_member.scoped_gate.is_stopped()) {
                Some(outcome) if is_model_down(&outcome) => team_state.end(outcome),
                Some(outcome) => team_state.post(name, LEAD, &prompt("team.failed", &[("why", &outcome.output)])),
                None => {}
            }
        });
    }

    /// The scoped gate whose work a new member starts from, if there is room for one of this name.
    fn base_of(&self, name: &str, from: Option<&str>) -> Result<Gate, String> {
        self.shared.look(|team_state| {
            // It names a folder too, and some file systems ignore case.
            if !is_plain_name(name) || name != name.to_lowercase() {
                return Err(format!("{name:?} cannot name a member; use lower-case letters, digits, '_' and '-'"));
            }
            if name == LEAD || team_state.members.contains_key(name) {
                return Err(format!("the name {name} is taken; choose another"));
            }
            if team_state.present().count() >= self.params.max_members {
                return Err(format!("the team has its most, {} members; stop one first", self.params.max_members));
            }
            Ok(from
                .map(|from| team_state.member(from))
                .transpose()?
                .map_or(self.gate, |member| &member.scoped_gate)
                .clone())
        })
    }

    /// Runs a member. Each reply without calls goes to the lead, and the member then waits for mail.
    async fn work(&self, NewMember { name, scoped_gate, tools, instructions }: &NewMember) -> Result<(), Outcome> {
        let policy_tools = TeamTools { team_run: self, name };
        let scope = ToolScope::Delegated { tools, may_ask: false, policy_tools: Some(&policy_tools) };
        let mut talk = AgentLoop::new(scoped_gate, Role::Act, "work".to_owned(), self.params.max_rounds);
        let mut next = prompt("team.instructions", &[("request", &whole_request(self.gate)), ("text", instructions)]);
        talk.conversation.remember(&next);
        loop {
            let report = talk.run(next, scope, Ending::Report).await?;
            if scope.is_over(scoped_gate) {
                return Ok(());
            }
            self.shared.change(|team_state| {
                team_state.post(name, LEAD, &report);
                if !team_state.has_mail(name) {
                    team_state.set_status(name, MemberStatus::Waiting);
                }
            });
            self.shared.until(|team_state| team_state.has_mail(name) || scoped_gate.is_stopped()).await;
            next = self.shared.change(|team_state| team_state.take_mail(name)).unwrap_or_default();
        }
    }
}
