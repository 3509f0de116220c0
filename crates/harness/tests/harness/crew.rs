//! Scripted teams, whose replies take a random time.

use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::policy::Team;
use clipwright_harness::*;
use serde_json::{Value, json};

use crate::script::{Reply, Script, Seen, calls, item, says};
use crate::shop::Shop;

struct Unhurried(Arc<Script>);

#[async_trait]
impl Model for Unhurried {
    fn info(&self) -> ModelInfo {
        self.0.info()
    }

    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Reply {
        tokio::time::sleep(Duration::from_millis(fastrand::u64(1..40))).await;
        self.0.complete(request, on_delta).await
    }
}

impl Shop {
    /// `respond` is told whose request it is.
    pub fn team(params: Value, respond: impl Fn(&str, &Seen) -> Reply + Send + Sync + 'static) -> (Self, Arc<Script>) {
        let team = Team::new(serde_json::from_value(params).unwrap(), &Self::new().agent.tools).unwrap();
        let (mut shop, script) = Self::thinking(team, 128_000, move |seen| respond(seen.speaker(), seen));
        shop.agent.models.insert(Role::Act, Arc::new(Unhurried(Arc::clone(&script))));
        (shop, script)
    }
}

impl Seen {
    pub fn speaker(&self) -> &str {
        self.system.strip_prefix("You are ").and_then(|rest| rest.split(',').next()).unwrap_or("lead")
    }

    pub fn replies(&self) -> Vec<&Said> {
        let replies = self.messages.iter().filter_map(|message| match message {
            Message::Assistant(said) => Some(said),
            _ => None,
        });
        replies.collect()
    }

    pub fn has_called(&self, tool: &str) -> usize {
        self.replies().iter().flat_map(|said| &said.calls).filter(|call| call.tool == tool).count()
    }
}

pub fn spawn(name: &str) -> (&'static str, Value) {
    ("spawn_member", json!({"name": name, "role": "worker", "instructions": "Work."}))
}

pub fn hand_in(adopt: &[&str]) -> Reply {
    calls([("hand_in", json!({"result": "Done.", "adopt": adopt}))])
}

/// Ann and Bob race for task 1, and the loser takes task 2. Cat's task 3 needs both. Each task is one label and one charge.
pub fn three_tasks(name: &str, seen: &Seen) -> Reply {
    let text = seen.text();
    if name == "lead" {
        let task = |needs: &[u32], owner: Option<&str>| {
            ("task_create", json!({"subject": "Pay", "needs": needs, "owner": owner}))
        };
        return match seen.replies().len() {
            0 => calls([
                task(&[], None),
                task(&[], None),
                spawn("cat"),
                task(&[1, 2], Some("cat")),
                spawn("ann"),
                spawn("bob"),
            ]),
            _ if text.matches("Finished task").count() == 3 => hand_in(&["cat"]),
            _ => says("Waiting."),
        };
    }
    let update = |id: u64, status: &str| calls([("task_update", json!({"id": id, "status": status}))]);
    let last = seen.replies().last().and_then(|said| said.calls.last());
    let was_refused = matches!(
        seen.messages.iter().rfind(|message| matches!(message, Message::Tool { .. })),
        Some(Message::Tool { is_error: true, .. })
    );
    let Some(RequestedCall { tool, args, .. }) = last else {
        return match name {
            "cat" if text.contains("Task 3 is yours") => update(3, "in_progress"),
            "cat" => says("Waiting."),
            _ => update(1, "in_progress"),
        };
    };
    match (tool.as_str(), args["id"].as_u64()) {
        ("task_update", Some(id)) if was_refused => update(id + 1, "in_progress"),
        ("task_update", Some(id)) if args["status"] == "completed" => says(format!("Finished task {id}.")),
        ("task_update", Some(id)) => {
            calls([("price", item(name)), ("label", item(name)), ("charge", json!({"item": "task", "amounts": [id]}))])
        }
        _ => update(args["amounts"][0].as_u64().unwrap(), "completed"),
    }
}
