//! Mistyped names, where a source of tools might bring any name.

use std::sync::Arc;

use clipwright_harness::policy::{React, Team};
use clipwright_harness::*;
use serde_json::{Value, json};

use crate::crew::{hand_in, spawn};
use crate::script::{calls, item, says};
use crate::shop::{Shop, approving};

/// Lists `send`. If it was told which tools to take, it may bring only that one.
struct Post(Option<&'static str>);

struct Sending;

#[async_trait]
impl ToolSource for Post {
    fn name(&self) -> &str {
        self.0.unwrap_or("post")
    }

    async fn list(&self) -> Result<Vec<ListedTool>, String> {
        Ok(vec![ListedTool { spec: Sending.spec(), claimed_effect: Effect::External }])
    }

    fn tool(&self, _: &ListedTool) -> Option<Arc<dyn Tool>> {
        Some(Arc::new(Sending))
    }

    fn may_offer(&self, tool: &str) -> bool {
        self.0.is_none_or(|only| only == tool)
    }
}

#[async_trait]
impl Tool for Sending {
    fn spec(&self) -> ToolSpec {
        ToolSpec { name: "send".to_owned(), description: String::new(), parameters: json!({}) }
    }

    async fn call(&self, _: Value, _: ToolContext) -> ToolResult {
        ToolResult::default()
    }
}

#[tokio::test(start_paused = true)]
async fn a_mistyped_part_is_refused_when_it_is_built_or_else_before_any_part_runs() {
    let (mut shop, model) = Shop::reciting(React::default(), []);
    shop.agent.tools.add_source(Post(None)).unwrap();
    let refusal = shop.try_to_compose("own", json!([{"tool": "prices"}])).unwrap_err();
    assert!(refusal.starts_with("steps.0.tool") && refusal.contains("the nearest is price."), "{refusal}");
    shop.agent.tools.add_source(Post(Some("prices"))).unwrap();
    shop.compose("own", json!([{"tool": "prices"}]));

    for (name, last) in [("wrong", "sned"), ("right", "send")] {
        shop.compose(name, json!([{"tool": "charge", "args": item("fee")}, {"tool": last}]));
    }
    shop.delegate(&["sned"]);
    for (tool, args) in [("wrong", json!({})), ("clerk", json!({"task": "Send it."}))] {
        let output = shop.call(tool, args, approving()).await.output;
        assert!(output.contains("no tool named sned; the nearest is send"), "{output}");
    }
    assert!(shop.ledger.entries().is_empty() && model.seen().is_empty());
    assert_eq!(shop.call("right", json!({}), approving()).await.status, Status::Completed);
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test(start_paused = true)]
async fn no_member_is_spawned_in_a_role_that_mistypes_a_tool() {
    for (key, cause) in [("except", "excepts sned, which is no tool"), ("tools", "no tool named sned")] {
        let (mut shop, model) = Shop::team(json!({}), |name, seen| match (name, seen.replies().len()) {
            ("lead", 0) => calls([spawn("ann")]),
            ("lead", _) => hand_in(&[]),
            _ => says("Sent."),
        });
        shop.agent.tools.add_source(Post(None)).unwrap();
        let params = serde_json::from_value(json!({"roles": {"worker": {key: ["sned"]}}})).unwrap();
        shop.agent.policy = Arc::new(Team::new(params, &shop.agent.tools).unwrap());
        assert_eq!(shop.run("go").await.output, "Done.");
        assert!(model.last().latest().contains(cause), "{}", model.last().latest());
        assert!(model.seen().iter().all(|seen| seen.speaker() == "lead"));
    }
}
