//! Events as lines for a person, and going through them one at a time.

use clipwright::{Event, History, Payload};
use serde_json::json;

use super::{note, print_error, say};

const KEYS: &str =
    "Enter: next · a number: that event · e: the event whole · r: the request · s: the state · c: to the end · q: quit";

pub(super) fn described(event: &Event) -> String {
    let line = match &event.payload {
        Payload::SessionStarted { config_hash, .. } | Payload::ConfigChanged { config_hash, .. } => {
            format!("config  {config_hash:.12}")
        }
        Payload::SessionForked(forked) => format!("forked  from {}", forked.parent),
        Payload::UserMessage(request) => format!("user    {}", request.text),
        Payload::ModelRequest { thread, header, kept, added, estimated_tokens, .. } => {
            let epoch = if header.is_some() { ", a new epoch" } else { "" };
            format!("request {thread}: {} message(s), about {estimated_tokens} tokens{epoch}", kept + added.len())
        }
        Payload::ModelResponse { reply: Ok(reply), .. } => {
            format!("model   {} ({} tokens) {:.200}", reply.model, reply.usage.total(), reply.said.text)
        }
        Payload::ModelResponse { reply: Err(error), .. } => format!("model   failed: {error}"),
        Payload::ToolCall { call, branch: None, .. } => format!("call    {} {}", call.tool, call.args),
        Payload::ToolCall { call, branch: Some(branch), .. } => {
            format!("call    [{branch}] {} {}", call.tool, call.args)
        }
        Payload::CallEntered { id } => format!("entered call {}", id.0),
        Payload::BranchOpened { branch, from } => {
            format!("branch  {branch}, from {}", from.as_deref().unwrap_or("the trunk"))
        }
        Payload::BranchAdopted { branch } => format!("adopted {branch}"),
        Payload::ApprovalDecided { approved, .. } => {
            format!("user    {}", if *approved { "approved" } else { "refused" })
        }
        Payload::EffectStarted { call, .. } => format!("started {}", call.tool),
        Payload::CallDeferred { call, deferral, .. } => {
            format!("waits   for {} to call back by {:.0}", call.tool, deferral.due)
        }
        Payload::ToolsListed { source, tools: Ok(tools) } => {
            let names: Vec<_> = tools.iter().map(|tool| tool.spec.name.as_str()).collect();
            format!("tools   {source} has {}: {:.200}", tools.len(), names.join(", "))
        }
        Payload::ToolsListed { source, tools: Err(why) } => format!("tools   {source} cannot be reached: {why}"),
        Payload::MemoryAsked { ask, .. } => format!("memory  {:.200}", ask.to_string()),
        Payload::MemoryAnswered { answer: Ok(answer), .. } => format!("recalls {:.200}", answer.to_string()),
        Payload::MemoryAnswered { answer: Err(why), .. } => format!("memory  failed: {why}"),
        Payload::ToolResult { result, .. } if result.error.is_some() => format!("error   {}", result.content),
        Payload::ToolResult { result, .. } => format!("result  {}", result.content),
        Payload::ResultReplaced { result, .. } => format!("guard   left the result as: {:.200}", result.content),
        Payload::PolicyStateChanged { name, state } => format!("state   {name} {:.200}", state.to_string()),
        Payload::GuardrailFired { stage, verdict } => {
            format!("guard   {} {:.200}", json!(stage), json!(verdict).to_string())
        }
        Payload::QuestionAsked { text, .. } => format!("asked   {text}"),
        Payload::UserAnswered { text, .. } => format!("answer  {text}"),
        Payload::TurnUndone { turn } => format!("undone  turn {turn}"),
        Payload::SessionResumed { discarded_from, reason } => format!("resumed from event {discarded_from}: {reason}"),
        Payload::SessionEnded(outcome) => format!("ended   {}: {:.200}", outcome.status.name(), outcome.output),
    };
    one_line(&line)
}

/// Logged text must not steer the terminal.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Reads its commands from standard input, and runs on to `last` once that ends.
pub(super) fn step_through(history: &History, last: Option<u64>) {
    let events = &history.events[..last.map_or(history.events.len(), |last| last as usize + 1)];
    let (mut commands, mut at) = (Some(std::io::stdin().lines()), 0);
    note(KEYS);
    while let Some(event) = events.get(at) {
        say(format_args!("{:>5}  {}", event.seq, described(event)));
        at = loop {
            let command = commands.as_mut().and_then(|lines| lines.next()?.ok()).unwrap_or_else(|| "c".to_owned());
            let shown = match command.trim() {
                "" | "n" => break at + 1,
                "c" => {
                    commands = None;
                    break at + 1;
                }
                "q" => return,
                "e" => Ok(json!(event.payload)),
                "r" => history.request_at(event.seq).map(|request| json!(request)),
                "s" => history.state_at(event.seq).map(|state| json!(state)),
                other => match other.parse() {
                    Ok(wanted) if wanted < events.len() => break wanted,
                    _ => {
                        note(format_args!("The last event is {}. {KEYS}", events.len() - 1));
                        continue;
                    }
                },
            };
            shown.map_or_else(print_error, |value| say(format_args!("{value:#}")));
        };
    }
}
