//! `react_loop`: the model calls tools and sees their results until it answers.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::loops::{Finding, LoopDetector};
use super::on_demand::Loaded;
use super::recap::{MAIN, earlier_messages, with_context};
use super::round::{self, PolicyTools, ToolScope};
use crate::context::Conversation;
use crate::text::prompt;
use crate::{Answered, ErrorKind, Failure, Finish, Gate, Message, ModelReply, Outcome, Policy, Registry, Role, Said};

/// How often in a row a reply that is cut off, empty or refused by a check is sent back.
const MOST_REPAIRS: u32 = 3;

/// The model calls tools and sees their results until it answers.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct React {
    /// The most replies that the model may give in one turn.
    pub max_rounds: u32,
    /// Plan mode: only look, propose a plan, and act once the user approves it.
    pub plan_first: bool,
}

/// A conversation on its way to an answer.
pub(super) struct AgentLoop<'a> {
    pub(super) conversation: Conversation<'a>,
    gate: &'a Gate,
    max_rounds: u32,
    rounds: u32,
    loops: LoopDetector,
    /// The tools that the model was last offered.
    offered: Option<&'a Registry>,
    loaded: Loaded,
}

/// What a model's last words are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The last reply, and all text before it, is said to the user.
    Answer,
    /// The last reply goes to the caller: a proposed plan, or the result of a plan's step.
    Report,
}

impl Default for React {
    fn default() -> Self {
        Self { max_rounds: 50, plan_first: false }
    }
}

#[async_trait]
impl Policy for React {
    async fn run(&self, gate: &Gate) -> Outcome {
        self.converse(gate).await.map_or_else(|ended| ended, Outcome::completed)
    }
}

impl React {
    async fn converse(&self, gate: &Gate) -> Result<String, Outcome> {
        let (mut talk, next) = AgentLoop::of_turn(gate, self.max_rounds, self.plan_first).await?;
        talk.run(next, ToolScope::All, Ending::Answer).await
    }
}

impl<'a> AgentLoop<'a> {
    pub(super) fn new(gate: &'a Gate, role: Role, thread: String, max_rounds: u32) -> Self {
        Self {
            conversation: Conversation::new(gate, role, thread),
            gate,
            max_rounds,
            rounds: 0,
            loops: LoopDetector::default(),
            offered: None,
            loaded: Loaded::default(),
        }
    }

    /// Goes on with the session's conversation, and gives what to say next: the request, or in plan mode the approval.
    pub(super) async fn of_turn(gate: &'a Gate, max_rounds: u32, plan_first: bool) -> Result<(Self, String), Outcome> {
        let mut talk = Self::new(gate, Role::Act, MAIN.to_owned(), max_rounds);
        talk.conversation.load_thread();
        earlier_messages(gate, talk.conversation.budget)
            .into_iter()
            .for_each(|message| talk.conversation.push(message));
        let mut next = with_context(&gate.request().text, gate.request());
        talk.conversation.remember(&next);
        if plan_first {
            next = prompt("react.plan_first", &[("text", &next)]);
            loop {
                let plan = talk.run(next, ToolScope::Reading, Ending::Report).await?;
                let Err(answer) =
                    gate.approve(&format!("{plan}\n\nCarry out this plan? (yes, or say what to change)")).await
                else {
                    gate.note("plan", &plan);
                    break;
                };
                talk.conversation.remember(&answer);
                next = prompt("react.not_approved", &[("answer", &answer)]);
            }
            next = prompt("react.approved", &[]);
        }
        Ok((talk, next))
    }

    /// Says `task` to the model, and returns its last words or how the turn ends without them. There are none once the
    /// scope is over.
    pub(super) async fn run(&mut self, task: String, scope: ToolScope<'_>, ending: Ending) -> Result<String, Outcome> {
        self.loaded.extend(&self.conversation.messages(), self.gate.tools());
        self.offer_tools(scope);
        self.conversation.is_spoken = ending == Ending::Answer;
        self.conversation.push(Message::user(task));
        // The parts of an answer that the length limit cut off.
        let (mut begun, mut repairs) = (String::new(), 0);
        loop {
            if scope.is_over(self.gate) {
                return Ok(String::new());
            }
            if self.rounds >= self.max_rounds {
                let message =
                    format!("stopped by the budget: no answer after {} rounds; raise max_rounds", self.rounds);
                return Err(Outcome::failed(message, Failure::of(ErrorKind::OverBudget)));
            }
            self.rounds += 1;
            self.follow_tools(scope);
            scope
                .policy_tools()
                .and_then(PolicyTools::pending_notice)
                .into_iter()
                .for_each(|pending_notice| self.conversation.push(Message::user(pending_notice)));
            let Answered { id, value: ModelReply { said, finish, .. } } = self.conversation.ask().await?;
            if scope.is_over(self.gate) {
                return Ok(String::new());
            }
            let failed =
                |message: String| Outcome::failed(message, Failure { kind: ErrorKind::Failed, call: Some(id) });
            if finish == Finish::Refusal {
                return Err(failed("the model or its provider refused to answer".to_owned()));
            }
            if !said.calls.is_empty() {
                (begun, repairs) = (String::new(), 0);
                self.act(said, scope, ending).await?;
                continue;
            }
            begun += &said.text;
            let (fault, advice) = match finish {
                Finish::Pause if !said.text.is_empty() || said.reasoning.is_some() => (String::new(), None),
                Finish::Length => ("it is cut off by the length limit".to_owned(), Some(prompt("react.go_on", &[]))),
                _ if begun.trim().is_empty() => ("it is empty".to_owned(), Some(prompt("react.empty", &[]))),
                _ => match self.conclude(std::mem::take(&mut begun), ending).await {
                    Ok(text) => {
                        self.conversation.push(Message::Assistant(said));
                        return Ok(text);
                    }
                    Err(why) => (why.clone(), Some(prompt("react.redo", &[("why", &why)]))),
                },
            };
            self.conversation.push(Message::Assistant(said));
            if let Some(advice) = advice {
                repairs += 1;
                if repairs > MOST_REPAIRS {
                    return Err(failed(format!("the model's answer cannot be accepted: {fault}")));
                }
                self.conversation.push(Message::user(advice));
            }
        }
    }

    fn offer_tools(&mut self, scope: ToolScope<'_>) {
        self.conversation.tools = self.loaded.offer(scope.specs(self.gate), self.gate.tools());
    }

    /// Why a source is down is its own text, so the model reads that only as a call's result.
    fn follow_tools(&mut self, scope: ToolScope<'_>) {
        let now = self.gate.tools();
        let before = self.offered.replace(now);
        if before.is_some_and(|before| std::ptr::eq(before, now)) {
            return;
        }
        if before.is_some() {
            self.offer_tools(scope);
        }
        let (was_down, is_down) = (before.map(Registry::unreachable).unwrap_or_default(), now.unreachable());
        for (name, sources, others) in [("source.down", &is_down, &was_down), ("source.back", &was_down, &is_down)] {
            for source in sources.iter().filter(|source| !others.contains(source)) {
                self.conversation.push(Message::user(prompt(name, &[("source", source)])));
            }
        }
    }

    async fn act(&mut self, mut said: Said, scope: ToolScope<'_>, ending: Ending) -> Result<(), Outcome> {
        if ending == Ending::Answer {
            said.text = self.gate.say(said.text).await;
        }
        let (calls, said) = (said.calls.clone(), Message::Assistant(said));
        if self.loaded.extend(std::slice::from_ref(&said), self.gate.tools()) {
            self.offer_tools(scope);
        }
        self.conversation.push(said);
        match self.loops.after(round::run(&calls, scope, &mut self.conversation, self.gate).await) {
            Finding::Progress => {}
            Finding::WarnModel => {
                self.gate.note("loop", &calls.iter().map(|call| &call.tool).collect::<Vec<_>>());
                self.conversation.push(Message::user(prompt("react.loop", &[])));
            }
            Finding::Stop => {
                let message = format!("stopped a loop: the model kept calling {} with no new result", calls[0].tool);
                return Err(Outcome::failed(message, Failure::of(ErrorKind::Denied)));
            }
        }
        Ok(())
    }

    /// Accepts the model's last reply. The error says what the model should correct.
    async fn conclude(&self, text: String, ending: Ending) -> Result<String, String> {
        if ending == Ending::Answer { self.gate.answer(text).await } else { Ok(text) }
    }
}
