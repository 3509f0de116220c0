//! Carries out the team's own tools, for the lead or for one member.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::orders::{EVERYONES, LEADS, Letter, Order, everyones_specs, leads_specs};
use super::{Crew, LEAD};
use crate::policy::round::Desk;
use crate::{ToolCall, ToolError, ToolResult, ToolSpec};

pub(super) struct TeamDesk<'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) name: &'a str,
}

#[async_trait]
impl Desk for TeamDesk<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        if self.name == LEAD { leads_specs(self.crew.params, self.crew.gate) } else { everyones_specs() }
    }

    fn serves(&self, tool: &str) -> bool {
        EVERYONES.contains(&tool) || self.name == LEAD && LEADS.contains(&tool)
    }

    async fn serve(&self, call: &ToolCall) -> ToolResult {
        self.crew.office.change(|affairs| affairs.moves += usize::from(self.name == LEAD));
        let served = match Order::deserialize(json!(call)) {
            _ if self.is_closed() => Err(ToolError::failed("your part in the team has ended")),
            Ok(order) => self.carry_out(order).await,
            Err(why) => Err(ToolError::bad_input(format!("{} cannot take these arguments: {why}", call.tool))),
        };
        served.unwrap_or_else(ToolResult::from)
    }

    fn news(&self) -> Option<String> {
        self.crew.office.change(|affairs| affairs.take_mail(self.name))
    }

    fn is_closed(&self) -> bool {
        self.crew.office.look(|affairs| {
            affairs.outcome.is_some() || affairs.members.get(self.name).is_some_and(|member| member.seat.is_stopped())
        })
    }
}

impl TeamDesk<'_> {
    async fn carry_out(&self, order: Order) -> Result<ToolResult, ToolError> {
        let (Self { crew, name }, office) = (self, &self.crew.office);
        let said = |content: String| ToolResult { content, ..ToolResult::default() };
        let shown = |content: &str, data| ToolResult { data, ..said(content.to_owned()) };
        let check_owner = |owner: &Option<String>| {
            office.look(|affairs| owner.iter().try_for_each(|owner| affairs.check_reachable(owner)))
        };
        let done = match order {
            Order::TaskCreate(task) => check_owner(&task.owner)
                .and_then(|()| office.change(|affairs| affairs.change_board(crew.gate, |board| board.create(task))))
                .map(|task| said(format!("Created task {}.", task.id))),
            Order::TaskUpdate(change) => check_owner(&change.owner)
                .and_then(|()| {
                    office.change(|affairs| affairs.change_board(crew.gate, |board| board.update(name, change)))
                })
                .map(|task| shown(&format!("Updated task {}.", task.id), json!(task))),
            Order::TaskGet(task) => office.look(|affairs| Ok(shown("The task:", json!(affairs.board.get(task.id)?)))),
            Order::TaskList(_) => Ok(shown("The tasks:", office.look(|affairs| affairs.board.listing()).into())),
            Order::SendMessage(Letter { to, .. }) if to == *name => Err("that is you; write to another".to_owned()),
            Order::SendMessage(Letter { to, text }) => office.change(|affairs| {
                affairs.check_reachable(&to)?;
                affairs.post(name, &to, &text);
                Ok(said(format!("Sent to {to}.")))
            }),
            Order::SpawnMember(spawn) => Ok(said(crew.spawn(spawn).await?)),
            Order::StopMember(member) => Ok(said(crew.stop(&member.name).await?)),
            Order::HandIn(handed) => Ok(said(crew.hand_in(handed).await?)),
            Order::Disband(disband) => {
                let report = crew.disband(&disband.adopt).await?;
                office.change(|affairs| affairs.is_disbanded = true);
                Ok(said(report))
            }
        };
        done.map_err(ToolError::bad_input)
    }
}
