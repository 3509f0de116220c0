//! A team under the gate: replay, resume, budget, permissions, cancelling and standstill.

use std::collections::BTreeSet;
use std::time::Duration;

use clipwright_harness::*;
use serde_json::json;

use crate::crew::{hand_in, spawn, three_tasks};
use crate::script::{calls, item, says};
use crate::shop::{Shop, approving};

/// The tasks whose charge really began, in order.
fn charged(history: &History) -> Vec<u64> {
    let task = |event: &Event| match &event.payload {
        Payload::EffectStarted { call, .. } => call.args["amounts"][0].as_u64(),
        _ => None,
    };
    history.events.iter().filter_map(task).collect()
}

#[track_caller]
fn assert_each_task_was_done_once(history: &History) {
    assert!([[1, 2, 3], [2, 1, 3]].iter().any(|order| charged(history) == order), "{:?}", charged(history));
    let board = history.turns()[0].noted("board").unwrap().clone();
    assert!(board.as_array().unwrap().iter().all(|task| task["status"] == "completed"), "{board}");
}

#[tokio::test(start_paused = true)]
async fn fifty_runs_whose_answers_come_in_random_order_each_replay_identically() {
    let mut orders = BTreeSet::new();
    for _ in 0..50 {
        let (shop, _) = Shop::team(json!({}), three_tasks);
        assert_eq!(shop.run("go").await.output, "Done.");
        assert_eq!(shop.divergence().await, None);
        let history = shop.history().await;
        assert_each_task_was_done_once(&history);
        orders.insert(history.events.iter().filter_map(|event| event.payload.answers()).collect::<Vec<_>>());
    }
    assert!(orders.len() > 40, "{}", orders.len());
}

#[tokio::test(start_paused = true)]
async fn a_team_resumes_from_any_event_with_no_task_done_twice() {
    let (whole, _) = Shop::team(json!({}), three_tasks);
    whole.run("go").await;
    let log = whole.log();
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    for kept in 2..lines.len() {
        let (shop, _) = Shop::team(json!({}), three_tasks);
        shop.restore(&lines[..kept].concat());
        assert_eq!(shop.resume().await.output, "Done.", "cut after {kept}");
        assert_each_task_was_done_once(&shop.history().await);
        let before = lines[..kept].iter().filter(|line| line.contains("effect_started")).count();
        assert_eq!(before + shop.ledger.count("charge"), 3, "cut after {kept}");
        assert!(!shop.log().contains("no longer does"), "cut after {kept}");
    }
}

#[tokio::test(start_paused = true)]
async fn members_draw_on_one_budget_and_go_on_when_it_is_raised() {
    let (whole, _) = Shop::team(json!({}), three_tasks);
    let half = whole.run("go").await.token_usage.total() / 2;
    for limits in [Limits { max_tokens: half, ..Limits::default() }, Limits { max_tool_calls: 12, ..Limits::default() }]
    {
        let (mut shop, _) = Shop::team(json!({}), three_tasks);
        shop.agent.limits = limits;
        let report = shop.run("go").await;
        assert_eq!(report.error_kind, Some(ErrorKind::OverBudget));
        assert!(report.token_usage.total() <= limits.max_tokens);
        assert!(report.steps.iter().all(|step| step.tool != "hand_in"));
        shop.agent.limits = Limits::default();
        assert_eq!(shop.resume().await.output, "Done.");
        assert_each_task_was_done_once(&shop.history().await);
    }
}

#[tokio::test(start_paused = true)]
async fn the_turn_waits_for_each_approval_that_a_member_needs() {
    let (shop, _) = Shop::team(json!({}), three_tasks);
    let mut report = shop.agent.run(&shop.session, Request::new("go"), Controls::default()).await.unwrap();
    for approved in 0..3 {
        assert!(report.asks_approval && shop.ledger.count("charge") == approved, "{report:?}");
        let yes = Controls { answer: Some("yes".to_owned()), ..Controls::default() };
        report = shop.agent.resume(&shop.session, yes).await.unwrap();
    }
    assert_eq!(report.output, "Done.");
    assert_each_task_was_done_once(&shop.history().await);
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test(start_paused = true)]
async fn nobody_exceeds_the_agents_permissions_or_its_own_role() {
    let params = json!({"roles": {"worker": {"except": ["label"]}}, "max_members": 1});
    let (mut shop, model) = Shop::team(params, |name, seen| match (name, seen.replies().len()) {
        ("lead", 0) => calls([("price", item("lead")), spawn("ann"), spawn("bob")]),
        ("lead", _) if seen.text().contains("Tried.") => hand_in(&[]),
        ("ann", 0) => calls([("price", item("ann")), ("label", item("x")), ("charge", item("x")), spawn("eve")]),
        ("ann", _) => says("Tried."),
        _ => says("Waiting."),
    });
    shop.agent.permissions.external = Permission::Deny;
    let report = shop.run("go").await;
    assert_eq!((report.output.as_str(), shop.ledger.entries()), ("Done.", vec!["price ann".to_owned()]));
    assert_eq!(report.steps.iter().filter(|step| step.error == Some(ErrorKind::Denied)).count(), 4);
    assert!(model.last().text().contains("the team has its most, 1 members"));
    let own =
        "task_create task_get task_list task_update send_message spawn_member stop_member hand_in disband read_result";
    assert_eq!(model.last().tools.join(" "), own);
}

#[tokio::test(start_paused = true)]
async fn cancelling_stops_every_member() {
    let (shop, model) = Shop::team(json!({}), |name, seen| match (name, seen.replies().len()) {
        ("lead", 0) => calls([spawn("ann"), spawn("bob")]),
        ("lead", _) => says("Waiting."),
        ("ann", _) => calls([("price", item("slow"))]),
        (_, round) => calls([("price", item(round))]),
    });
    let controls = approving();
    let cancel = async {
        while shop.ledger.count("price slow") == 0 || shop.ledger.count("price 1") == 0 {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        controls.cancel.cancel();
    };
    let (report, ()) = tokio::join!(shop.agent.run(&shop.session, Request::new("go"), controls.clone()), cancel);
    assert_eq!(report.unwrap().status, Status::Cancelled);
    let then = (shop.ledger.entries(), model.seen().len());
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert_eq!((shop.ledger.entries(), model.seen().len()), then);
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_stopped_members_call_is_cancelled_its_next_never_starts_and_its_task_is_free() {
    let (shop, _) = Shop::team(json!({}), |name, seen| match (name, seen.replies().len()) {
        ("lead", 0) => calls([("task_create", json!({"subject": "Pay"})), spawn("ann")]),
        ("lead", _) if seen.has_called("stop_member") > 0 => hand_in(&[]),
        ("lead", _) if seen.text().contains("Starting.") => calls([("stop_member", json!({"name": "ann"}))]),
        ("lead", _) => says("Waiting."),
        _ => calls([
            ("task_update", json!({"id": 1, "status": "in_progress"})),
            ("send_message", json!({"to": "lead", "text": "Starting."})),
            ("price", item("slow")),
            ("charge", item("x")),
        ]),
    });
    let report = shop.run("go").await;
    assert_eq!((report.output.as_str(), shop.ledger.entries()), ("Done.", vec!["price slow".to_owned()]));
    assert!(report.steps.iter().all(|step| step.observation.is_some()));
    assert_eq!(shop.history().await.turns()[0].noted("board").unwrap()[0]["status"], "pending");
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_team_in_which_everyone_waits_is_told_and_then_ended() {
    for heeds in [true, false] {
        let (shop, model) = Shop::team(json!({}), move |name, seen| match (name, seen.replies().len()) {
            ("lead", 0) => calls([spawn("ann"), spawn("bob")]),
            ("lead", _) if seen.text().contains("Went on.") => hand_in(&[]),
            ("lead", _) if heeds && seen.latest().starts_with("Everyone is waiting") => {
                calls([("send_message", json!({"to": "ann", "text": "You first."}))])
            }
            ("ann", 1) => says("Went on."),
            _ => says("After you."),
        });
        let output = shop.run("go").await.output;
        assert!(
            output.starts_with(if heeds { "Done." } else { "stopped the team: everyone in the team waits" }),
            "{output}"
        );
        assert_eq!(model.last().text().matches("Everyone is waiting").count(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_members_model_that_fails_ends_the_turn_so_that_it_resumes() {
    let is_down = std::sync::atomic::AtomicBool::new(true);
    let (shop, _) = Shop::team(json!({}), move |name, seen| {
        if name == "bob" && seen.has_called("charge") > 0 && is_down.swap(false, std::sync::atomic::Ordering::SeqCst) {
            return Err(ModelError::QuotaGone { message: "no credit".to_owned() });
        }
        three_tasks(name, seen)
    });
    assert_eq!(shop.run("go").await.error_kind, Some(ErrorKind::Unavailable));
    assert_eq!(shop.resume().await.output, "Done.");
    assert_eq!(shop.ledger.count("charge"), 3);
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_structured_result_must_fit_its_schema() {
    let schema = json!({"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]});
    let (shop, model) = Shop::team(json!({"result": schema}), |_, seen| match seen.replies().len() {
        0 => says("Seven."),
        1 => calls([("hand_in", json!({"result": {"total": "seven"}}))]),
        _ => calls([("hand_in", json!({"result": {"total": 7}}))]),
    });
    assert_eq!(shop.run("go").await.output, r#"{"total":7}"#);
    assert!(model.last().latest().contains(r#"result/total: "seven" is not of type "integer""#));
}

#[tokio::test]
async fn a_member_and_the_one_that_it_started_from_are_not_both_adopted() {
    let (shop, script) = Shop::team(json!({"roles": {"worker": {}}}), |name, seen| {
        let child = json!({"name": "bob", "role": "worker", "instructions": "Work.", "from": "ann"});
        let (text, spawned) = (seen.text(), seen.has_called("spawn_member"));
        match name {
            "lead" if spawned == 0 => calls([spawn("ann")]),
            "lead" if spawned == 1 && text.contains("ann is through") => calls([("spawn_member", child)]),
            "lead" if !text.contains("bob is through") => says("Waiting."),
            "lead" => hand_in(if seen.has_called("hand_in") == 0 { &["bob", "ann"] } else { &["bob"] }),
            _ => says(format!("{name} is through.")),
        }
    });
    assert_eq!(shop.run("Go.").await.status, Status::Completed);
    assert!(script.last().text().contains("adopt bob alone"));
}
