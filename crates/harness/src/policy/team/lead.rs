//! The lead: it shares out the work, waits for it, and adopts what is to be kept.

use serde_json::Value;

use super::commands::HandIn;
use super::policy_tools::TeamTools;
use super::shared::{Member, MemberStatus, TeamState};
use super::{LEAD, TeamRun};
use crate::policy::flaw::check_listed;
use crate::policy::react::{AgentLoop, Ending};
use crate::policy::round::ToolScope;
use crate::text::{is_chinese, prompt};
use crate::{ErrorKind, Failure, Gate, Outcome, ToolCall, ToolError};

impl TeamRun<'_> {
    /// Runs the lead. Both `Ok` and `Err` say how the turn ends.
    pub(super) async fn lead(&self) -> Result<Outcome, Outcome> {
        let (params, shared) = (self.params, &self.shared);
        let gate = self.gate.clone().with_system_prompt(self.lead_prompt().trim_start());
        let (mut talk, mut next) = AgentLoop::of_turn(&gate, params.max_rounds, params.plan_first).await?;
        let tools: Vec<_> =
            gate.tools().specs().map(|spec| spec.name.clone()).filter(|_| !params.coordinator).collect();
        let policy_tools = TeamTools { team_run: self, name: LEAD };
        let scope =
            ToolScope::Delegated { tools: &tools, may_ask: !params.coordinator, policy_tools: Some(&policy_tools) };
        // How many calls the lead had made when it was last told that nothing moves.
        let mut told_at = None;
        loop {
            let said = talk.run(next, scope, Ending::Report).await?;
            let has_team = shared.look(|team_state| team_state.present().next().is_some());
            shared
                .until(|team_state| {
                    team_state.outcome.is_some() || team_state.has_mail(LEAD) || !team_state.is_anyone_working()
                })
                .await;
            if let Some(outcome) = shared.look(|team_state| team_state.outcome.clone()) {
                return Ok(outcome);
            }
            next = match shared.change(|team_state| team_state.take_mail(LEAD)) {
                Some(mail) => mail,
                None if has_team || params.result.is_some() => self.handle_deadlock(has_team, &mut told_at)?,
                None => match gate.answer(self.with_dropped_work(&said)).await {
                    Ok(answer) => return Ok(Outcome::completed(answer)),
                    Err(why) => prompt("react.redo", &[("why", &why)]),
                },
            };
        }
    }

    pub(super) async fn hand_in(&self, HandIn { result, adopt, deliver }: HandIn) -> Result<String, ToolError> {
        if !self.gate.holds_of_values(&result, |result| self.form.is_valid(result)) {
            let faults =
                self.form.iter_errors(&result).map(|fault| format!("result{}: {fault}", fault.instance_path()));
            let faults = faults.collect::<Vec<_>>().join("; ");
            return Err(ToolError::bad_input(format!("the result does not fit its schema: {faults}")));
        }
        let is_undecided = adopt.is_empty()
            && self.shared.look(|team_state| team_state.adopted.is_empty() && !team_state.is_disbanded);
        let unadopted = self.shared.look(TeamState::unadopted);
        if is_undecided && !unadopted.is_empty() {
            return Err(ToolError::bad_input(prompt("team.adopt_first", &[("members", &unadopted.join(", "))])));
        }
        let is_wanted = deliver.is_some() || !adopt.is_empty();
        let delivery = self.params.deliver.clone().filter(|_| is_wanted);
        check_listed(&delivery, self.gate.tools())?;
        let mut report = self.disband(&adopt).await?;
        // A structured result stays as it is, for a program to read.
        let (mut output, is_prose) = match result {
            Value::String(text) => (text, self.params.result.is_none()),
            structured => (structured.to_string(), false),
        };
        if let Some(tool) = delivery {
            let delivered = self.gate.call(ToolCall { tool, args: deliver.unwrap_or_default().into() }).await.value;
            let failed = |error: ToolError| format!("{report} But nothing is handed in: {error}");
            delivered.error.map_or(Ok(()), |error| Err(ToolError::new(error.kind, failed(error))))?;
            report = format!("{report} {}", delivered.content);
            output.extend((is_prose && !delivered.simulated).then(|| format!("\n{}", delivered.content)));
        }
        let told = if is_prose { &mut output } else { &mut report };
        *told = self.with_dropped_work(told);
        let refused = |why| ToolError::failed(format!("{report} But the result cannot be accepted: {why}"));
        let output = self.gate.answer(output).await.map_err(refused)?;
        self.shared.change(|team_state| team_state.end(Outcome::completed(output)));
        Ok(report)
    }

    pub(super) async fn disband(&self, adopt: &[String]) -> Result<String, ToolError> {
        let gates = self.gates_to_adopt(adopt).map_err(ToolError::bad_input)?;
        self.shared.stop_members(|_| true).await;
        for (name, scoped_gate) in adopt.iter().zip(&gates) {
            if !self.shared.look(|team_state| team_state.adopted.contains(name)) {
                let refused =
                    |error: ToolError| format!("the team has stopped, but {name}'s work is not adopted: {error}");
                self.gate.adopt(scoped_gate).await.map_err(|error| ToolError::new(error.kind, refused(error)))?;
                self.shared.change(|team_state| team_state.adopted.insert(name.clone()));
            }
        }
        let adopted = if adopt.is_empty() { "nobody".to_owned() } else { adopt.join(", ") };
        Ok(format!("The team has stopped, and the work of {adopted} is adopted."))
    }

    /// The reply with what the user must be told of dropped work, whatever the lead claims.
    fn with_dropped_work(&self, reply: &str) -> String {
        let (members, is_all) =
            self.shared.look(|team_state| (team_state.unadopted().join(", "), team_state.adopted.is_empty()));
        if members.is_empty() {
            return reply.to_owned();
        }
        let (notice, language) = (if is_all { "all" } else { "some" }, if is_chinese(reply) { "zh" } else { "en" });
        format!("{reply}\n{}", prompt(&format!("team.dropped_{notice}.{language}"), &[("members", &members)]))
    }

    /// The gates of the members to adopt. Any refusal comes before a member is stopped.
    fn gates_to_adopt(&self, names: &[String]) -> Result<Vec<Gate>, String> {
        let mut gates = Vec::<Gate>::new();
        for name in names {
            let scoped_gate = self.shared.look(|team_state| {
                let member = team_state.member(name)?;
                let is_its_work = |other: &Member| member.scoped_gate.branch().is_some_and(|branch| other.owns(branch));
                let mut at_work = team_state.members.iter().filter(|(_, other)| other.status == MemberStatus::Working);
                if let Some((busy, _)) = at_work.find(|(other, its)| *other == name || is_its_work(its)) {
                    return Err(format!("{busy} is still at work; wait for its report, or stop it"));
                }
                // Adopting the base too would bring back what was done away with since.
                let is_base =
                    |other: &Member| member.began_with.iter().any(|base| other.owns(base)) && !is_its_work(other);
                match names.iter().find(|other| team_state.members.get(*other).is_some_and(is_base)) {
                    Some(base) => {
                        Err(format!("{name} started from {base} and brings that work with it; adopt {name} alone"))
                    }
                    None => Ok(member.scoped_gate.clone()),
                }
            })?;
            if let Some((other, _)) = names.iter().zip(&gates).find(|(_, other)| scoped_gate.has_diverged_from(other)) {
                return Err(format!(
                    "the edits of {other} and {name} conflict; adopt one, or spawn a member from one to add the rest"
                ));
            }
            gates.push(scoped_gate);
        }
        Ok(gates)
    }

    /// Nobody works and no mail is on its way. The lead is told; if it then does nothing, the turn fails.
    fn handle_deadlock(&self, has_team: bool, told_at: &mut Option<usize>) -> Result<String, Outcome> {
        let (lead_calls, tasks) = self.shared.look(|team_state| (team_state.lead_calls, team_state.board.listing()));
        let (state, advice) = match has_team {
            true => ("everyone in the team waits for someone else", "team.standstill"),
            false => ("the lead hands in no result", "team.no_result"),
        };
        self.gate.note("standstill", &state);
        if told_at.replace(lead_calls) == Some(lead_calls) {
            let message = format!("stopped the team: {state}; ask again in other words, or with another model");
            return Err(Outcome::failed(message, Failure::of(ErrorKind::Failed)));
        }
        Ok(prompt(advice, &[("tasks", &tasks)]))
    }

    fn lead_prompt(&self) -> String {
        let (params, gate) = (self.params, self.gate);
        let roles =
            params.roles.iter().map(|(name, role)| format!("- {name}: {}", gate.masked_params(&role.description)));
        prompt(
            "team.lead",
            &[
                ("agent", &gate.system_prompt()),
                ("roles", &roles.collect::<Vec<_>>().join("\n")),
                ("most", &params.max_members),
                ("own", &gate.masked_params(&params.system_prompt)),
            ],
        )
    }
}
