//! Members' branches, and their adoption.

use std::sync::{Arc, Mutex};

use clipwright_harness::*;
use serde_json::{Value, json};

use crate::crew::{hand_in, spawn};
use crate::script::{Reply, Seen, calls, item, says};
use crate::shop::Shop;

/// Adds its branch's name to the state, and shows what was there.
struct Sign;

/// Notes what it is told, and finds a conflict in the first adoption.
#[derive(Clone, Default)]
struct Keeper(Arc<Mutex<Vec<String>>>);

#[async_trait]
impl Tool for Sign {
    fn spec(&self) -> ToolSpec {
        ToolSpec { name: "sign".to_owned(), description: String::new(), parameters: json!({}) }
    }

    fn effect(&self, _: &Value) -> Effect {
        Effect::Repeatable
    }

    async fn call(&self, _: Value, context: ToolContext) -> ToolResult {
        let operations = vec![json!(context.branch().unwrap_or("trunk"))];
        ToolResult { content: format!("after {}", json!(context.operations())), operations, ..ToolResult::default() }
    }
}

#[async_trait]
impl Tool for Keeper {
    fn spec(&self) -> ToolSpec {
        ToolSpec { name: "copies".to_owned(), description: String::new(), parameters: schema_of::<BranchCall>() }
    }

    fn effect(&self, args: &Value) -> Effect {
        if args["action"] == "open" { Effect::Repeatable } else { Effect::External }
    }

    fn keeps_branches(&self) -> bool {
        true
    }

    async fn call(&self, args: Value, _: ToolContext) -> ToolResult {
        let mut told = self.0.lock().unwrap();
        told.push(match serde_json::from_value(args).unwrap() {
            BranchCall::Open { branch, from } => format!("{branch} from {}", from.as_deref().unwrap_or("trunk")),
            BranchCall::Adopt { branch } => format!("adopt {branch}"),
        });
        let is_first = told.iter().filter(|news| news.starts_with("adopt")).count() == 1;
        if is_first && told.last().unwrap().starts_with("adopt") {
            return ToolError::failed("a.txt has changed").into();
        }
        ToolResult::default()
    }
}

/// The lead signs, Ann and Bob sign after it, and Cat after Ann.
fn signing(name: &str, seen: &Seen) -> Reply {
    let from_ann = json!({"name": "cat", "role": "worker", "instructions": "Work.", "from": "ann"});
    match (name, seen.replies().len(), seen.text().matches("Signed.").count()) {
        ("lead", 0, _) => calls([("sign", json!({})), spawn("ann"), spawn("bob")]),
        ("lead", _, 2) if seen.has_called("spawn_member") == 2 => calls([("spawn_member", from_ann)]),
        ("lead", _, 3) if seen.has_called("hand_in") == 0 => hand_in(&["bob", "cat"]),
        ("lead", _, 3) => hand_in(&["cat"]),
        ("lead", ..) => says("Waiting."),
        (_, 0, _) => calls([("sign", json!({})), ("copies", json!({"action": "adopt", "branch": "1-ann"}))]),
        _ => says("Signed."),
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_adopted_line_of_work_counts() {
    let ((mut shop, model), keeper) = (Shop::team(json!({"coordinator": false}), signing), Keeper::default());
    shop.agent.tools.add(Sign).unwrap();
    shop.agent.tools.add(keeper.clone()).unwrap();
    let mut report = shop.agent.run(&shop.session, Request::new("go"), Controls::default()).await.unwrap();
    let signed = report.steps.iter().filter(|step| step.tool == "sign");
    let saw: Vec<_> = signed.map(|step| step.observation.as_deref().unwrap()).collect();
    assert_eq!(saw, ["after []", r#"after ["trunk"]"#, r#"after ["trunk"]"#, r#"after ["trunk","1-ann"]"#]);
    assert!(model.last().latest().starts_with("the edits of bob and cat conflict"));

    for _ in 0..2 {
        assert!(report.output.starts_with(r#"Run copies with {"action":"adopt","branch":"1-cat"}"#), "{report:?}");
        let history = shop.history().await;
        assert_eq!(history.state_at(history.events.last().unwrap().seq).unwrap().operations, ["trunk"]);
        let yes = Controls { answer: Some("yes".to_owned()), ..Controls::default() };
        report = shop.agent.resume(&shop.session, yes).await.unwrap();
    }
    assert_eq!(report.output, "Done.\nThe work of bob was not adopted, so its changes were not kept.");
    assert!(model.last().latest().ends_with("cat's work is not adopted: a.txt has changed"));
    let told = ["1-ann from trunk", "1-bob from trunk", "1-cat from 1-ann", "adopt 1-cat", "adopt 1-cat"];
    assert_eq!(*keeper.0.lock().unwrap(), told);

    let call = Some(ToolCall { tool: "sign".to_owned(), args: json!({}) });
    let next =
        shop.agent.run(&shop.session, Request { call, ..Request::default() }, Controls::default()).await.unwrap();
    assert_eq!(next.output, r#"after ["trunk","1-ann","1-cat"]"#);
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test(start_paused = true)]
async fn an_adoption_that_a_crash_cut_off_can_be_made_again() {
    let team = |told: &[&str]| {
        let (mut shop, model) = Shop::team(json!({}), |name, seen| match (name, seen.replies().len()) {
            ("lead", 0) => calls([spawn("ann")]),
            ("lead", _) if seen.text().contains("Through.") => hand_in(&["ann"]),
            ("lead", _) => says("Waiting."),
            _ => says("Through."),
        });
        let keeper = Keeper(Arc::new(Mutex::new(told.iter().map(|news| (*news).to_owned()).collect())));
        shop.agent.tools.add(keeper.clone()).unwrap();
        (shop, model, keeper)
    };
    let ((whole, ..), (shop, model, keeper)) = (team(&[]), team(&["adopt 1-ann"]));
    whole.run("go").await;
    let log = whole.log();
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    shop.restore(&lines[..=lines.iter().position(|line| line.contains("effect_started")).unwrap()].concat());

    assert_eq!(shop.resume().await.output, "Done.");
    assert!(model.last().latest().contains("copies was interrupted"));
    assert_eq!(*keeper.0.lock().unwrap(), ["adopt 1-ann"; 2]);
}

#[tokio::test(start_paused = true)]
async fn a_reader_is_not_adopted_while_the_member_whose_work_it_reads_is_at_it() {
    let params = json!({"roles": {"worker": {}, "reader": {"tools": ["price"]}}});
    let (shop, model) = Shop::team(params, |name, seen| {
        let reader = json!({"name": "bob", "role": "reader", "instructions": "Look.", "from": "ann"});
        match (name, seen.replies().len()) {
            ("lead", 0) => calls([spawn("ann"), ("spawn_member", reader)]),
            ("lead", _) if seen.has_called("hand_in") > seen.has_called("stop_member") => {
                calls([("stop_member", json!({"name": "ann"}))])
            }
            ("lead", _) if seen.text().contains("Looked.") => hand_in(&["bob"]),
            ("lead", _) => says("Waiting."),
            ("ann", _) => calls([("price", item("slow"))]),
            _ => says("Looked."),
        }
    });
    assert_eq!(shop.run("go").await.output, "Done.");
    assert!(model.last().text().contains("ann is still at work"));
    assert_eq!(shop.log().matches("branch_adopted").count(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_lead_cannot_hand_in_past_work_that_it_has_not_adopted() {
    let endings = [
        (Some(&["ann"][..]), "Done.\nThe work of bob was not adopted, so its changes were not kept."),
        (None, "Done.\nNone of the team's changes were kept: the work of ann, bob was not adopted."),
    ];
    for (adopted, output) in endings {
        let (mut shop, _) = Shop::team(json!({}), move |who, seen| match (who, seen.replies().len()) {
            ("lead", 0) => calls([spawn("ann"), spawn("bob")]),
            ("lead", _) if seen.latest().contains("Nothing is handed in: the changes of ann, bob") => {
                adopted.map_or_else(|| calls([("disband", json!({}))]), hand_in)
            }
            ("lead", _) if seen.text().matches("Signed.").count() == 2 => hand_in(&[]),
            ("lead", _) => says("Waiting."),
            (_, 0) => calls([("sign", json!({}))]),
            _ => says("Signed."),
        });
        shop.agent.tools.add(Sign).unwrap();
        assert_eq!((shop.run("Sign.").await.output.as_str(), shop.divergence().await), (output, None));
    }
}

/// Writes, and then gives no answer in time.
struct Stall;

#[async_trait]
impl Tool for Stall {
    fn spec(&self) -> ToolSpec {
        ToolSpec { name: "stall".to_owned(), description: String::new(), parameters: json!({}) }
    }

    fn effect(&self, _: &Value) -> Effect {
        Effect::External
    }

    fn timeout(&self) -> Option<std::time::Duration> {
        Some(std::time::Duration::from_secs(1))
    }

    async fn call(&self, _: Value, _: ToolContext) -> ToolResult {
        std::future::pending().await
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_that_timed_out_is_dropped_work_and_is_told_in_the_replys_language() {
    let (mut shop, _) = Shop::team(json!({}), |who, seen| match (who, seen.replies().len()) {
        ("lead", 0) => calls([spawn("ann")]),
        ("lead", _) if seen.has_called("disband") > 0 => says("已经修好了。"),
        ("lead", _) if seen.text().contains("Through.") => calls([("disband", json!({}))]),
        ("lead", _) => says("Waiting."),
        (_, 0) => calls([("stall", json!({}))]),
        _ => says("Through."),
    });
    shop.agent.permissions.external = Permission::Allow;
    shop.agent.tools.add(Stall).unwrap();
    shop.agent.tools.add(Keeper::default()).unwrap();
    assert_eq!(shop.run("修好它").await.output, "已经修好了。\n团队的改动都没有保留：ann 的工作未被采纳。");
}
