//! Which answers decide a call, and what is said of a call that a turn's end cut off.

use std::time::Duration;

use clipwright_harness::policy::React;
use clipwright_harness::travel::Branch;
use clipwright_harness::*;
use serde_json::json;

use crate::script::{calls, item, says};
use crate::shop::{Shop, approving, as_logged};

fn answering(answer: &str, hash: Option<&str>) -> Controls {
    Controls { answer: Some(answer.to_owned()), approval_hash: hash.map(str::to_owned), ..Controls::default() }
}

async fn ask(shop: &Shop) -> Report {
    as_logged(shop.agent.run(&shop.session, Request::new("go"), Controls::default()).await.unwrap(), &shop.agent).await
}

async fn cancel(shop: &Shop) -> Report {
    let controls = Controls::default();
    controls.cancel.cancel();
    as_logged(shop.agent.resume(&shop.session, controls).await.unwrap(), &shop.agent).await
}

#[tokio::test]
async fn an_answer_that_is_neither_yes_nor_no_is_refused_and_the_call_still_waits() {
    let (shop, _) = Shop::reciting(React::default(), [calls([("charge", item("tea"))]), says("Done.")]);
    ask(&shop).await;
    let log = shop.log();
    for answer in ["sure?", "可以吗", "yes, but half", "also order some jam"] {
        let controls = Controls { approve_all: true, ..answering(answer, None) };
        let refusal = shop.agent.resume(&shop.session, controls).await.unwrap_err();
        assert!(refusal.to_string().contains("charge still waits") && shop.log() == log, "{answer}: {refusal}");
    }
    shop.agent.resume(&shop.session, answering("好的", None)).await.unwrap();
    assert_eq!(shop.ledger.count("charge"), 1);
}

#[tokio::test]
async fn an_approval_that_is_sent_twice_does_not_approve_the_next_equal_call() {
    let twice = calls([("charge", item("tea")), ("charge", item("tea"))]);
    let (shop, _) = Shop::reciting(React::default(), [twice, says("Done.")]);
    let first = ask(&shop).await.approval.unwrap().hash;
    let second = shop.agent.resume(&shop.session, answering("yes", Some(&first))).await.unwrap().approval.unwrap().hash;
    assert!(shop.agent.resume(&shop.session, answering("yes", Some(&first))).await.is_err());
    assert_eq!(shop.ledger.count("charge"), 1);
    let asked_again = shop.agent.resume(&shop.session, Controls::default()).await.unwrap();
    assert_eq!(asked_again.approval.unwrap().hash, second);
    shop.agent.resume(&shop.session, answering("yes", Some(&second))).await.unwrap();
    assert_eq!((shop.ledger.count("charge"), shop.divergence().await), (2, None));
}

#[tokio::test]
async fn the_question_shows_every_argument() {
    let mut amounts = vec![1; 3000];
    amounts[1500] = 98765;
    let args = json!({"item": "x".repeat(5000), "amounts": amounts});
    let (shop, _) = Shop::reciting(React::default(), [calls([("charge", args.clone())])]);
    let asked = ask(&shop).await;
    assert!(asked.output.contains("98765") && asked.output.contains(&"x".repeat(5000)));
    assert_eq!(asked.approval.unwrap().call.unwrap().args, args);
}

#[tokio::test]
async fn a_log_without_approval_hashes_still_takes_a_yes() {
    let (shop, _) = Shop::reciting(React::default(), [calls([("charge", item("tea"))]), says("Done.")]);
    ask(&shop).await;
    std::fs::write(shop.log_path(), shop.log().replace(r#""approval":"#, r#""unknown":"#)).unwrap();
    assert_eq!(shop.agent.resume(&shop.session, answering("yes", None)).await.unwrap().output, "Done.");
}

#[tokio::test]
async fn a_call_that_is_cancelled_while_it_waits_for_approval_was_not_run() {
    for tool in ["charge", "price"] {
        let (mut shop, model) = Shop::reciting(React::default(), [calls([(tool, item("tea"))]), says("No.")]);
        shop.agent.permissions.reads = Permission::Ask;
        assert_eq!(ask(&shop).await.steps[0].unfinished, Some(Unfinished::Waiting));
        let step = cancel(&shop).await.steps.remove(0);
        assert_eq!((step.unfinished, step.error), (Some(Unfinished::NotRun), None));
        shop.run("Did it?").await;
        assert!(model.last().texts()[2].contains("was not run"), "{:?}", model.last());
        assert_eq!(shop.divergence().await, None);
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_cancelled_after_it_began_has_an_unknown_outcome() {
    let cases = [
        ("charge", "hanging", Unfinished::OutcomeUnknown, "may or may not"),
        ("price", "slow", Unfinished::Stopped, "can be made again"),
    ];
    for (tool, name, unfinished, told) in cases {
        let round = calls([(tool, item(name)), ("charge", item("jam"))]);
        let (shop, model) = Shop::reciting(React::default(), [round, says("Hm.")]);
        let controls = approving();
        let cancel = async {
            while shop.ledger.entries().is_empty() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            controls.cancel.cancel();
        };
        let (report, ()) = tokio::join!(shop.agent.run(&shop.session, Request::new("go"), controls.clone()), cancel);
        let steps = as_logged(report.unwrap(), &shop.agent).await.steps;
        assert_eq!([steps[0].unfinished, steps[1].unfinished], [Some(unfinished), Some(Unfinished::NotRun)]);
        assert_eq!(steps[0].error == Some(ErrorKind::OutcomeUnknown), tool == "charge");
        assert_eq!(shop.log().contains(r#""outcome_unknown":[1]"#), tool == "charge");
        shop.run("Did it?").await;
        let seen = model.last();
        assert!(seen.texts()[2].contains(told) && seen.texts()[3].contains("was not run"), "{seen:?}");
        assert_eq!(shop.divergence().await, None);
    }
}

#[tokio::test]
async fn a_call_that_began_before_a_crash_has_an_unknown_outcome_when_the_turn_is_cancelled() {
    let (shop, _) = Shop::reciting(React::default(), [calls([("charge", item("tea"))]), says("Done.")]);
    shop.run("go").await;
    let log = shop.log();
    let began = log.split_inclusive('\n').take_while(|line| !line.contains(r#""type":"tool_result""#));
    std::fs::write(shop.log_path(), began.collect::<String>()).unwrap();
    assert_eq!(shop.history().await.turns()[0].unfinished(CallId(1)), Unfinished::OutcomeUnknown);
    assert_eq!(cancel(&shop).await.steps[0].error, Some(ErrorKind::OutcomeUnknown));
}

#[tokio::test]
async fn a_fork_asks_before_an_allowed_call_that_an_ancestor_made() {
    let (mut shop, _) = Shop::thinking(React::default(), 128_000, |seen| match seen.latest() {
        latest if latest.starts_with("charged") => says("Done."),
        wanted => calls([("charge", item(wanted))]),
    });
    shop.agent.permissions.external = Permission::Allow;
    shop.agent.masking = Masking::new(&MaskingParams { email: true, ..MaskingParams::default() }, vec![]).unwrap();
    shop.run("ann@example.com").await;
    shop.run("bob@example.com").await;
    let fork = async |parent: &str, name: &str, text: Option<&str>| {
        let parent = shop.agent.store.history(&parent.parse().unwrap()).await.unwrap();
        let branch = Branch { parent: &parent, session: &name.parse().unwrap(), redirect: &Ok };
        shop.agent.fork(branch, 1, text.map(str::to_owned), Controls::default()).await.unwrap()
    };
    assert!(fork("order", "same", None).await.output.contains("has already made this call"));
    assert!(fork("order", "later", Some("bob@example.com")).await.asks_approval);
    assert!(fork("same", "grandchild", None).await.asks_approval);
    assert!(fork("order", "reworded", Some("Ann")).await.output.contains("has already called this tool"));
    assert!(fork("reworded", "reworded-again", Some("ANN")).await.asks_approval);
    assert_eq!(shop.ledger.count("charge"), 2);
    let (parent, session) = (shop.history().await, "follow-up".parse().unwrap());
    let (branch, end) = (Branch { parent: &parent, session: &session, redirect: &Ok }, parent.events.len() as u64 - 1);
    let follow_up = shop.agent.fork(branch, end, Some("cy@example.com".to_owned()), Controls::default()).await;
    assert_eq!(follow_up.unwrap().output, "Done.");
    shop.agent.resume(&"same".parse().unwrap(), answering("yes", None)).await.unwrap();
    assert_eq!(shop.ledger.count("charge"), 4);
}

#[tokio::test]
async fn arguments_that_come_as_strings_reach_the_tool_as_its_schema_has_them() {
    let round = calls([("label", json!({"item": "12", "amounts": r#"[3, "4"]"#}))]);
    let (shop, model) = Shop::reciting(React::default(), [round, says("Done.")]);
    shop.run("go").await;
    assert!(model.last().latest().contains(r#""amount":7"#), "{:?}", model.last());
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test]
async fn a_session_stays_with_its_end_user() {
    let shop = Shop::new();
    let run = async |end_user: Option<&str>| {
        let request = Request { end_user: end_user.map(str::to_owned), ..Request::new("tea") };
        shop.agent.run(&shop.session, request, approving()).await
    };
    assert!(run(Some("ann")).await.is_ok() && run(None).await.is_ok() && run(Some("bob")).await.is_err());
    assert_eq!(shop.history().await.turns()[1].request.end_user.as_deref(), Some("ann"));
}
