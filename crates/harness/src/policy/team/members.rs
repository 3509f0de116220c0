//! A member's life: spawned, at work or waiting for mail, and stopped.

use super::desk::TeamDesk;
use super::office::{Member, Presence};
use super::orders::Spawn;
use super::{Crew, LEAD};
use crate::policy::executor::whole_request;
use crate::policy::flaw::{check_listed, is_plain_name, strongest};
use crate::policy::react::{Ending, Loop};
use crate::policy::round::Scope;
use crate::policy::sub_agent::is_model_down;
use crate::text::prompt;
use crate::{Effect, Gate, Outcome, Role, ToolError};

/// A member that has yet to begin.
pub(super) struct Recruit {
    name: String,
    seat: Gate,
    tools: Vec<String>,
    instructions: String,
}

impl Crew<'_> {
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
        let mut seat = gate.seat(&name).beside(&base).with_ceiling(effect).with_system_prompt(system.trim_start());
        // One that changes nothing needs no copy.
        if effect != Effect::Reads && !gate.request().dry_run {
            seat = seat.branched(&name).await?;
        }
        let earlier = self.office.look(|affairs| Some(affairs.members.get(from.as_ref()?)?.began_with.clone()));
        let began_with = earlier.into_iter().flatten().chain(base.branch().map(str::to_owned)).collect();
        let member = Member { seat: seat.clone(), presence: Presence::Working, began_with };
        self.office.change(|affairs| affairs.members.insert(name.clone(), member));
        let started = format!("{name} is at work.");
        self.recruits.unbounded_send(Recruit { name, seat, tools, instructions }).map_err(ToolError::failed)?;
        Ok(started)
    }

    pub(super) async fn stop(&self, name: &str) -> Result<String, ToolError> {
        self.office.look(|affairs| affairs.member(name).map(drop)).map_err(ToolError::bad_input)?;
        self.office.dismiss(|member| member == name).await;
        Ok(format!("{name} has stopped. Its unfinished tasks are free again."))
    }

    pub(super) async fn employ(&self, recruit: Recruit) {
        let (name, ended) = (&recruit.name, self.work(&recruit).await);
        self.office.change(|affairs| {
            affairs.set_presence(name, Presence::Gone);
            affairs.change_board(self.gate, |board| board.release(name));
            match ended.err().filter(|_| !recruit.seat.is_stopped()) {
                Some(outcome) if is_model_down(&outcome) => affairs.end(outcome),
                Some(outcome) => affairs.post(name, LEAD, &prompt("team.failed", &[("why", &outcome.output)])),
                None => {}
            }
        });
    }

    /// The seat whose work a new member starts from, if there is room for one of this name.
    fn base_of(&self, name: &str, from: Option<&str>) -> Result<Gate, String> {
        self.office.look(|affairs| {
            // It names a folder too, and some file systems ignore case.
            if !is_plain_name(name) || name != name.to_lowercase() {
                return Err(format!("{name:?} cannot name a member; use lower-case letters, digits, '_' and '-'"));
            }
            if name == LEAD || affairs.members.contains_key(name) {
                return Err(format!("the name {name} is taken; choose another"));
            }
            if affairs.present().count() >= self.params.max_members {
                return Err(format!("the team has its most, {} members; stop one first", self.params.max_members));
            }
            Ok(from.map(|from| affairs.member(from)).transpose()?.map_or(self.gate, |member| &member.seat).clone())
        })
    }

    /// Each reply without calls goes to the lead, and the member then waits for mail.
    async fn work(&self, Recruit { name, seat, tools, instructions }: &Recruit) -> Result<(), Outcome> {
        let desk = TeamDesk { crew: self, name };
        let scope = Scope::Delegated { tools, may_ask: false, desk: Some(&desk) };
        let mut talk = Loop::new(seat, Role::Act, "work".to_owned(), self.params.max_rounds);
        let mut next = prompt("team.instructions", &[("request", &whole_request(self.gate)), ("text", instructions)]);
        talk.conversation.remember(&next);
        loop {
            let report = talk.run(next, scope, Ending::Report).await?;
            if scope.is_over(seat) {
                return Ok(());
            }
            self.office.change(|affairs| {
                affairs.post(name, LEAD, &report);
                if !affairs.has_mail(name) {
                    affairs.set_presence(name, Presence::Waiting);
                }
            });
            self.office.until(|affairs| affairs.has_mail(name) || seat.is_stopped()).await;
            next = self.office.change(|affairs| affairs.take_mail(name)).unwrap_or_default();
        }
    }
}
