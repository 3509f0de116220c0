//! The commands of one request.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{AnyCommand, Command, NAMES, Stage, Variant};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub(crate) struct Commands(Vec<AnyCommand>);

impl Commands {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &AnyCommand> {
        self.0.iter()
    }

    pub(crate) fn push(&mut self, command: impl Into<AnyCommand>) {
        self.0.push(command.into());
    }

    pub(crate) fn get<C: Variant>(&self) -> Option<&C> {
        self.0.iter().find_map(C::of)
    }

    pub(crate) fn get_mut<C: Variant>(&mut self) -> Option<&mut C> {
        self.0.iter_mut().find_map(C::of_mut)
    }

    pub(crate) fn has<C: Variant>(&self) -> bool {
        self.get::<C>().is_some()
    }

    /// Whether there is such a command, and it passes the test.
    pub(crate) fn any<C: Variant>(&self, test: impl Fn(&C) -> bool) -> bool {
        self.0.iter().filter_map(C::of).any(test)
    }

    /// It is added, with its defaults, if there is none.
    pub(crate) fn entry<C: Variant>(&mut self) -> &mut C {
        if !self.has::<C>() {
            self.push(C::default());
        }
        self.get_mut().expect("it has just been added")
    }

    pub(crate) fn take<C: Variant>(&mut self) -> Option<C> {
        let index = self.0.iter().position(|command| C::of(command).is_some())?;
        C::of_mut(&mut self.0.remove(index)).map(std::mem::take)
    }

    /// Lets `keep` change each command, and drops those that it does not keep.
    pub(crate) fn retain_mut(&mut self, keep: impl FnMut(&mut AnyCommand) -> bool) {
        self.0.retain_mut(keep);
    }

    /// Gives a tool's command one argument. Nothing changes if the tool does not take that value.
    pub(crate) fn set(&mut self, tool: &str, argument: Option<(&str, &Value)>) {
        let index = self.0.iter().position(|command| command.name() == tool);
        let mut args = index.map(|index| self.0[index].args()).unwrap_or_default();
        args.extend(argument.map(|(name, value)| (name.to_owned(), value.clone())));
        let Ok(command) = serde_json::from_value(json!({"tool": tool, "args": args})) else { return };
        match index {
            Some(index) => self.0[index] = command,
            None => self.0.push(command),
        }
    }

    /// A model's commands join these. Where both use a tool, lists add up and the model's other arguments win.
    pub(crate) fn merge(&mut self, others: &Self) {
        let own = self.clone();
        for other in others.iter().filter(|other| !own.0.contains(other)) {
            // Each of these has a target of its own.
            let may_repeat =
                matches!(other, AnyCommand::SetVolume(_) | AnyCommand::MoveShot(_) | AnyCommand::IncludeFootage(_));
            let Some(index) = own.iter().position(|it| it.name() == other.name() && !may_repeat) else {
                self.0.push(other.clone());
                continue;
            };
            for (name, value) in other.args() {
                let value = match (self.0[index].args().get(&name), value) {
                    (Some(Value::Array(ours)), Value::Array(more)) => {
                        ours.iter().chain(more.iter().filter(|item| !ours.contains(item))).cloned().collect()
                    }
                    (_, value) => value,
                };
                self.set(other.name(), Some((&name, &value)));
            }
        }
    }

    pub(crate) fn asks_for_work(&self) -> bool {
        self.0.iter().any(AnyCommand::is_work)
    }

    /// `stage_of` may move a command from its own stage.
    pub(crate) fn sort(&mut self, stage_of: impl Fn(&AnyCommand) -> Stage) {
        self.0.sort_by_cached_key(|command| (stage_of(command), NAMES.iter().position(|name| *name == command.name())));
    }

    /// Each with the id of its step in the plan: its tool's name, and a number after all but the last of that tool.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (String, &AnyCommand)> {
        self.0.iter().enumerate().map(|(index, command)| {
            let is_last = self.0[index + 1..].iter().all(|later| later.name() != command.name());
            (if is_last { command.name().to_owned() } else { format!("{}_{}", command.name(), index + 1) }, command)
        })
    }
}

pub(super) fn given_args<C: Command>(command: &C) -> Map<String, Value> {
    let (Value::Object(mut args), defaults) = (json!(command), json!(C::default())) else { return Map::new() };
    args.retain(|name, value| defaults[name] != *value);
    args
}
