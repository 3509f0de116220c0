//! A copy of a session for sharing holds no personal data, and replays.

use std::sync::Arc;

use clipwright_harness::context::SlidingWindow;
use clipwright_harness::guardrails::ContentGuardrail;
use clipwright_harness::policy::{PlanExecute, React};
use clipwright_harness::travel::redact;
use clipwright_harness::*;
use serde_json::{Value, json};

use crate::script::{calls, item, says};
use crate::shop::Shop;

const CUSTOMER: &str = "ann.lee@example.com, 138 1234 5678, 110101199003074477, 4111 1111 1111 1111";

/// Lists `count` customers.
struct Customers;

#[async_trait]
impl Tool for Customers {
    fn spec(&self) -> ToolSpec {
        ToolSpec { name: "customers".to_owned(), description: String::new(), parameters: json!({"type": "object"}) }
    }

    fn effect(&self, _: &Value) -> Effect {
        Effect::Reads
    }

    async fn call(&self, args: Value, _: ToolContext) -> ToolResult {
        let customer =
            |number| json!([format!("{}{number}@example.com", "long.name.".repeat(16)), 13_812_340_000 + number]);
        let data = (0..args["count"].as_u64().unwrap()).map(customer).collect();
        ToolResult { content: "found".to_owned(), data, ..ToolResult::default() }
    }
}

/// The copy, as it is read back from its file.
async fn shared(shop: &Shop) -> String {
    let redacted = redact(&shop.history().await, |_| Ok(shop.agent.clone())).await.unwrap();
    let (log, file) = (redacted.history.export().unwrap(), shop.home.path().join("shared.jsonl"));
    std::fs::write(&file, &log).unwrap();
    let copy = shop.agent.store.history_in_file(&file).await.unwrap();
    assert_eq!(replay(&copy, |_| Ok(shop.agent.clone())).await.unwrap().divergence, None);
    assert!(!redacted.has_lost_replay && shop.agent.store.masks_of(&copy).await.is_err());
    for value in ["ann.lee", "long.name", "@example", "1234 5678", "1381234", "19900307", "4111 1"] {
        assert!(!log.contains(value), "{value} is in {log}");
    }
    log
}

#[tokio::test]
async fn previews_pages_approvals_and_undone_turns_replay() {
    let replies = [
        calls([("customers", json!({"count": 300}))]),
        calls([("read_result", json!({"id": "1.1", "offset": 2001})), ("charge", item(CUSTOMER))]),
        says(format!("Charged {CUSTOMER}.")),
        says("Two."),
        says("Three."),
    ];
    let (mut shop, _) = Shop::reciting(React::default(), replies);
    shop.agent.tools.add(Customers).unwrap();
    let asked = shop.agent.run(&shop.session, Request::new(CUSTOMER), Controls::default()).await.unwrap();
    shop.resume().await;
    shop.run("And 13812345678?").await;
    shop.agent.undo(&shop.session).await.unwrap();
    shop.run("Thanks.").await;
    let log = shared(&shop).await;
    assert!(
        log.contains("Charged ⟦email_1⟧, ⟦phone_1⟧, ⟦id_1⟧, ⟦card_1⟧.") && !log.contains(&asked.approval.unwrap().hash)
    );
}

#[tokio::test]
async fn a_guardrail_that_fired_on_a_value_still_fires() {
    let (mut shop, _) = Shop::reciting(React::default(), [calls([("charge", item(CUSTOMER))]), says("Done.")]);
    shop.agent.masking = Masking::new(&MaskingParams { phone: true, ..MaskingParams::default() }, vec![]).unwrap();
    let rules =
        json!({"rules": [{"pattern": "4111[ 1]+", "action": "rewrite"}, {"pattern": "bob@", "action": "block"}]});
    shop.agent.hooks.push(Arc::new(ContentGuardrail::new(serde_json::from_value(rules).unwrap()).unwrap()));
    shop.agent.run(&shop.session, Request::new("Use 4111 1111 1111 1111"), Controls::default()).await.unwrap();
    shop.resume().await;
    assert_eq!(shop.run("Write to bob@example.com").await.status, Status::Failed);
    assert!(shared(&shop).await.contains("stopped by a guardrail"));
}

#[tokio::test]
async fn a_conversation_is_compacted_where_it_was_although_it_is_shorter() {
    let rounds = (0..12).map(|round| calls([("customers", json!({"count": 10 + round}))]));
    let replies = std::sync::Mutex::new(rounds.chain([says("Done.")]).collect::<Vec<_>>().into_iter());
    let (mut shop, model) = Shop::thinking(React::default(), 6000, move |_| replies.lock().unwrap().next().unwrap());
    shop.agent.memory = Arc::new(SlidingWindow {});
    shop.agent.tools.add(Customers).unwrap();
    assert_eq!(shop.run("List them.").await.output, "Done.");
    assert!(model.last().text().contains("were dropped"));
    assert!(shared(&shop).await.contains("decided on the unmasked length"));
}

#[tokio::test]
async fn a_plan_with_a_number_in_it_is_still_json() {
    let step = json!({"id": "a", "tool": "customers", "args": {"count": 1, "phone": 13_812_345_678_u64},
        "success": [{"goal": "it works", "test": "succeeds"}]});
    let (mut shop, _) = Shop::reciting(PlanExecute::default(), [says(json!({"steps": [step]})), says("Done.")]);
    shop.agent.tools.add(Customers).unwrap();
    assert_eq!(shop.run("Find her.").await.output, "Done.");
    shared(&shop).await;
}

#[tokio::test]
async fn a_log_that_no_longer_replays_keeps_the_prompt_that_it_had() {
    let (mut shop, _) = Shop::reciting(React::default(), [says("Hello.")]);
    shop.agent.system_prompt = "Be kind.".to_owned();
    shop.run(CUSTOMER).await;
    shop.agent.system_prompt = "Be brief.".to_owned();
    let log = redact(&shop.history().await, |_| Ok(shop.agent.clone())).await.unwrap().history.export().unwrap();
    assert!(log.contains("Be kind.") && !log.contains("Be brief.") && !log.contains("ann.lee"), "{log}");
}
