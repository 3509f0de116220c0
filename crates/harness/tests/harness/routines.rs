//! Composite tools and sub-agents.

use clipwright_harness::policy::{Composite, PlanExecute, React, SubAgent};
use clipwright_harness::*;
use serde_json::{Value, json};

use crate::planning::plan;
use crate::script::{Reply, Seen, calls, item, says};
use crate::shop::Shop;

impl Shop {
    pub fn compose(&mut self, name: &str, steps: Value) {
        self.try_to_compose(name, steps).unwrap();
    }

    pub fn try_to_compose(&mut self, name: &str, steps: Value) -> Result<(), String> {
        let parameters = json!({"properties": {"item": {"type": "string"}}});
        let params = json!({"name": name, "description": "", "parameters": parameters, "steps": steps});
        let composite = Composite::new(serde_json::from_value(params).unwrap(), &self.agent.tools);
        self.agent.tools.add_routine(composite.map_err(|flaw| flaw.to_string())?).map_err(|error| error.to_string())
    }

    pub fn delegate(&mut self, tools: &[&str]) {
        let params = json!({"name": "clerk", "description": "", "system_prompt": "Be a clerk.", "tools": tools});
        let clerk = SubAgent::new(serde_json::from_value(params).unwrap(), &self.agent.tools).unwrap();
        self.agent.tools.add_routine(clerk).unwrap();
    }

    pub async fn call(&self, tool: &str, args: Value, controls: Controls) -> Report {
        let request = Request { call: Some(ToolCall { tool: tool.to_owned(), args }), ..Request::new("") };
        self.agent.run(&self.session, request, controls).await.unwrap()
    }
}

fn checkout() -> Value {
    json!([
        {"id": "goods", "tool": "price", "args": {"item": "${input.item}"}},
        {"id": "post", "tool": "price", "args": {"item": "post"}, "needs": []},
        {"tool": "label", "args": {"item": "for ${input.item}", "amounts": ["${goods.amount}", "${post.amount}"]}},
        {"tool": "charge", "args": {"item": "${input.item}", "amounts": ["${label.amount}"]}},
    ])
}

#[tokio::test(start_paused = true)]
async fn a_composite_asks_for_its_external_part_alone_and_resumes_in_the_middle() {
    let mut shop = Shop::new();
    shop.compose("buy", checkout());
    shop.compose("buy_tea", json!([{"tool": "buy", "args": {"item": "tea"}}]));
    let waiting = shop.call("buy_tea", json!({}), Controls::default()).await;
    assert_eq!(waiting.output, r#"Run charge with {"item":"tea","amounts":[7]}? (yes or no)"#);
    assert_eq!(shop.ledger.most_at_once(), 2);

    let yes = Controls { answer: Some("yes".to_owned()), ..Controls::default() };
    let report = shop.agent.resume(&shop.session, yes).await.unwrap();
    assert_eq!(report.steps[0].result.as_ref().unwrap().data, json!({"amount": 7}));
    assert_eq!(shop.ledger.entries(), ["price tea", "price post", "label", "charge"]);
    assert_eq!(shop.history().await.turns()[0].operations().count(), 1);
    assert_eq!(shop.divergence().await, None);

    shop.agent.permissions.tools.insert("buy".to_owned(), Permission::Deny);
    assert!(shop.divergence().await.is_some());
    assert_eq!(shop.call("buy_tea", json!({}), Controls::default()).await.error_kind, Some(ErrorKind::Denied));
    assert_eq!(shop.ledger.entries().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn calls_keep_their_order_around_a_composite_and_it_can_be_called_again() {
    let round = calls([("buy", item("tea")), ("price", item("after")), ("buy", item("tea"))]);
    let (mut shop, _) = Shop::reciting(React::default(), [round, says("Done.")]);
    shop.compose("buy", checkout());
    shop.run("go").await;
    let bought = ["price tea", "price post", "label", "charge"];
    assert_eq!(shop.ledger.entries(), [&bought[..], &["price after"], &bought].concat());
}

#[tokio::test(start_paused = true)]
async fn a_composite_that_fails_after_an_external_part_is_not_run_again() {
    let again = || calls([("risky", json!({}))]);
    let (mut shop, model) = Shop::reciting(React::default(), [again(), again(), says("No.")]);
    shop.compose("risky", json!([{"tool": "charge", "args": item("fee")}, {"tool": "price", "args": item("scarce")}]));
    shop.run("go").await;
    assert_eq!(model.last().latest(), "risky failed at step price: sold out; what charge did stands");
    assert_eq!(shop.ledger.count("charge"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_reads_through_a_composite_and_changes_nothing() {
    let (mut shop, _) = Shop::reciting(React::default(), [calls([("buy", item("tea"))]), says("Done.")]);
    shop.compose("buy", checkout());
    let request = Request { dry_run: true, ..Request::new("go") };
    let report = shop.agent.run(&shop.session, request, Controls::default()).await.unwrap();
    assert!(report.output.contains(r#"label {"item":"for tea","amounts":[3,4]}"#), "{}", report.output);
    assert_eq!(shop.ledger.entries(), ["price tea", "price post"]);
}

#[test]
fn a_faulty_composite_is_refused_when_it_is_built() {
    let price = |args: Value| json!({"tool": "price", "args": args});
    for (steps, expected) in [
        (json!([]), "steps: there must be at least one"),
        (json!([{"tool": "own"}]), "steps.0.tool: no tool named own is listed before this"),
        (json!([price(item("${input.itme}"))]), "steps.0.args.item: `parameters` has no property named itme"),
        (json!([price(item("${price.amount}"))]), "steps.0.args.item: no earlier step has the id price"),
        (json!([price(item("a")), price(item("b"))]), "steps.1.id: the id price is taken"),
        (json!([price(json!({"item": 3}))]), "steps.0.args: bad arguments for price"),
        (json!([price(json!({"amounts": "${input}"}))]), "steps.0.args: price needs the argument item"),
        (json!([price(json!({"name": "${input.item}"}))]), "steps.0.args.name: price takes no argument named name"),
    ] {
        let refusal = Shop::new().try_to_compose("own", steps).unwrap_err();
        assert!(refusal.starts_with(expected), "{refusal}");
    }
    let (mut shop, mut inner) = (Shop::new(), "price".to_owned());
    let refused_at = (1..20).find(|depth| {
        let steps = json!([{"tool": std::mem::replace(&mut inner, format!("n{depth}")), "args": item("tea")}]);
        shop.try_to_compose(&inner, steps).is_err()
    });
    assert_eq!(refused_at, Some(9));
}

/// The clerk looks up the price of its task, tries what it may not, and concludes.
fn clerking(seen: &Seen) -> Reply {
    match (seen.system.starts_with("Be a clerk."), seen.messages.len()) {
        (true, 1) => {
            calls([("price", item(seen.latest())), ("charge", item("x")), ("ask_user", json!({"question": "?"}))])
        }
        (true, _) => says(format!("{} is in stock", seen.texts()[0])),
        (false, 1) => calls(["lemon", "tea"].map(|task| ("clerk", json!({"task": task})))),
        (false, _) => says("Done."),
    }
}

#[tokio::test(start_paused = true)]
async fn sub_agents_work_side_by_side_in_their_own_contexts_with_their_own_tools() {
    let (mut shop, model) = Shop::thinking(React::default(), 128_000, clerking);
    shop.delegate(&["price"]);
    assert_eq!(shop.run("a private matter").await.output, "Done.");
    assert_eq!((shop.ledger.entries().len(), shop.ledger.most_at_once()), (2, 2));
    assert_eq!(model.last().texts()[2..], ["clerk concludes:\nlemon is in stock", "clerk concludes:\ntea is in stock"]);
    let clerks: Vec<_> = model.seen().into_iter().filter(|seen| seen.system.starts_with("Be a clerk.")).collect();
    assert_eq!(clerks.len(), 4);
    assert!(clerks.iter().all(|seen| seen.tools == ["price", "read_result"] && !seen.text().contains("private")));
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_plan_can_call_a_sub_agent_whose_model_fails_and_comes_back() {
    let is_down = std::sync::atomic::AtomicBool::new(true);
    let step = json!({"id": "a", "tool": "clerk", "args": {"task": "tea"}, "success": [{"goal": "", "test": {"contains": "stock"}}]});
    let (mut shop, _) = Shop::thinking(PlanExecute::default(), 128_000, move |seen| match seen.messages.len() {
        _ if seen.has_schema => plan([step.clone()]),
        _ if !seen.system.starts_with("Be a clerk.") => says("Done."),
        2.. if is_down.swap(false, std::sync::atomic::Ordering::SeqCst) => {
            Err(ModelError::QuotaGone { message: "no credit".to_owned() })
        }
        _ => clerking(seen),
    });
    shop.delegate(&["price"]);
    assert_eq!(shop.run("go").await.error_kind, Some(ErrorKind::Unavailable));
    assert_eq!(shop.resume().await.output, "Done.");
    assert_eq!(shop.ledger.entries(), ["price tea"]);
}
