//! `react_loop`, with its permissions and budgets.

use std::sync::Arc;

use clipwright_harness::policy::React;
use clipwright_harness::*;
use futures_util::StreamExt;
use serde_json::json;

use crate::script::{calls, item, says};
use crate::shop::{Shop, approving};

fn answering(text: &str) -> Controls {
    Controls { answer: Some(text.to_owned()), ..Controls::default() }
}

#[tokio::test]
async fn adjacent_reads_run_together_up_to_the_limit_and_others_in_order() {
    let round = ["price a", "price b", "price c", "charge d", "price e"].map(|call| call.split_once(' ').unwrap());
    let (mut shop, model) =
        Shop::reciting(React::default(), [calls(round.map(|(tool, name)| (tool, item(name)))), says("Done.")]);
    shop.agent.limits.max_parallel_reads = 2;
    assert_eq!(shop.run("go").await.output, "Done.");
    assert_eq!(shop.ledger.entries(), ["price a", "price b", "price c", "charge", "price e"]);
    assert_eq!(shop.ledger.most_at_once(), 2);
    assert_eq!(
        model.last().texts()[2..].iter().map(|text| text.lines().next().unwrap()).collect::<Vec<_>>(),
        ["priced", "priced", "priced", "charged", "priced"]
    );
    assert_eq!(model.last().tools, ["price", "label", "charge", "read_result", "ask_user"]);
}

#[tokio::test]
async fn errors_go_back_to_the_model() {
    let mut cut_off = calls([
        ("charge", json!({})),
        ("prise", item("tea")),
        ("price", json!({"item": 1})),
        ("price", item("cursed")),
    ]);
    cut_off.as_mut().unwrap().said.calls[0].unusable = Some("it was cut off".to_owned());
    let (shop, model) = Shop::reciting(React::default(), [cut_off, says("Sorry.")]);
    assert_eq!(shop.run("go").await.status, Status::Completed);
    for (text, part) in model.last().texts()[2..].iter().zip([
        "it was cut off",
        "the nearest is price",
        "bad arguments",
        "a tool's own bug",
    ]) {
        assert!(text.contains(part), "{text}");
    }
    assert_eq!((shop.ledger.count("charge"), shop.divergence().await), (0, None));
}

#[tokio::test(start_paused = true)]
async fn a_call_is_retried_only_where_its_effect_allows_until_its_breaker_opens() {
    let hanging = || calls([("charge", item("hanging"))]);
    let rounds = [
        calls([("price", item("flaky"))]),
        hanging(),
        hanging(),
        calls((0..6).map(|n| ("label", item(format!("down {n}"))))),
        says("Done."),
    ];
    let (shop, model) = Shop::reciting(React::default(), rounds);
    shop.run("go").await;
    assert_eq!(["price flaky", "charge", "label"].map(|entry| shop.ledger.count(entry)), [3, 1, 15]);
    let seen = model.last();
    let texts = seen.texts();
    assert!(
        texts[2].starts_with("priced") && texts[4].starts_with("outcome unknown") && texts[6] == texts[4],
        "{texts:?}"
    );
    assert!(seen.latest().contains("label has failed 5 times in a row"), "{texts:?}");
}

#[tokio::test]
async fn a_loop_is_told_once_and_then_stopped_but_polling_goes_on() {
    let (shop, model) = Shop::thinking(React::default(), 128_000, |seen| {
        calls([("price", item(["a", "b"][seen.text().matches("priced").count() % 2]))])
    });
    let report = shop.run("go").await;
    assert!(report.status == Status::Failed && report.output.starts_with("stopped a loop"), "{report:?}");
    assert_eq!((model.seen().len(), model.last().text().matches("going in a circle").count()), (6, 1));

    let (shop, _) =
        Shop::thinking(React::default(), 128_000, |seen| match seen.latest().contains(r#""earlier_labels":9"#) {
            true => says("Ready."),
            false => calls([("label", item("same"))]),
        });
    assert_eq!(shop.run("go").await.output, "Ready.");
}

#[tokio::test]
async fn a_cut_off_answer_is_continued_and_an_empty_one_asked_for_again() {
    let cut = says("The first half, ").map(|reply| ModelReply { finish: Finish::Length, ..reply });
    let (shop, _) = Shop::reciting(React::default(), [says(""), cut, says("and the second.")]);
    assert_eq!(shop.run("go").await.output, "The first half, and the second.");
    let (shop, model) = Shop::thinking(React::default(), 128_000, |_| says(" "));
    assert_eq!((shop.run("go").await.status, model.seen().len()), (Status::Failed, 4));
}

#[tokio::test(start_paused = true)]
async fn each_budget_stops_the_turn_and_a_higher_one_resumes_it() {
    type Set = fn(&mut Agent, u32);
    let budgets: [(&str, Set); 5] = [
        ("max_tokens", |agent, scale| agent.limits.max_tokens = 700 * u64::from(scale)),
        ("max_tool_calls", |agent, scale| agent.limits.max_tool_calls = 3 * u64::from(scale)),
        ("max_cost", |agent, scale| agent.limits.max_cost = Some(0.065 * f64::from(scale))),
        ("timeout", |agent, scale| agent.limits.timeout = Period(std::time::Duration::from_millis(20) * scale * scale)),
        ("max_rounds", |agent, scale| agent.policy = Arc::new(React { max_rounds: 3 * scale, ..React::default() })),
    ];
    for (limit, set) in budgets {
        let (mut shop, model) =
            Shop::thinking(React::default(), 128_000, |seen| match seen.text().matches("priced").count() {
                8 => says("Done."),
                count => calls([("price", item(format!("no. {count}")))]),
            });
        set(&mut shop.agent, 1);
        let stopped = shop.run("go").await;
        assert!(stopped.error_kind == Some(ErrorKind::OverBudget) && stopped.output.contains(limit), "{stopped:?}");
        let (usage, limits) = (stopped.token_usage, shop.agent.limits);
        assert!(
            usage.total() <= limits.max_tokens && usage.cost.unwrap() <= limits.max_cost.unwrap_or(1.0),
            "{usage:?}"
        );
        assert!(shop.ledger.entries().len() as u64 <= limits.max_tool_calls && shop.divergence().await.is_none());
        assert_eq!(model.last().output_limit.is_some(), ["max_tokens", "max_cost"].contains(&limit), "{limit}");
        set(&mut shop.agent, 100);
        assert_eq!((shop.resume().await.output.as_str(), shop.ledger.count("price no. 0")), ("Done.", 1), "{limit}");
    }
}

#[tokio::test]
async fn permissions_allow_ask_and_deny_by_tool_and_effect() {
    let (mut shop, model) = Shop::reciting(
        React::default(),
        [calls(["charge", "price", "label"].map(|tool| (tool, item("tea")))), says("Done.")],
    );
    shop.agent.permissions = Permissions {
        reads: Permission::Ask,
        repeatable: Permission::Deny,
        tools: [("charge".to_owned(), Permission::Allow)].into(),
        ..Permissions::default()
    };
    let asked = shop.agent.run(&shop.session, Request::new("go"), Controls::default()).await.unwrap();
    assert_eq!((asked.output.as_str(), asked.asks_approval), (r#"Run price with {"item":"tea"}? (yes or no)"#, true));
    shop.agent.resume(&shop.session, answering("no, too dear")).await.unwrap();
    assert_eq!(shop.ledger.entries(), ["charge"]);
    assert_eq!(
        model.last().texts()[3..],
        ["the user did not approve price, and said: no, too dear", "the agent's permissions deny label"]
    );
}

#[tokio::test]
async fn a_waiting_session_resumes_after_its_prompt_has_changed() {
    let rounds =
        [calls([("charge", item("first"))]), calls([("ask_user", json!({"question": "And then?"}))]), says("Done.")];
    let (mut shop, model) = Shop::reciting(React::default(), rounds);
    assert_eq!(shop.run("go").await.output, "And then?");
    (shop.agent.system_prompt, shop.agent.config) = ("Be brief.".to_owned(), json!("changed").into());
    assert_eq!(shop.agent.resume(&shop.session, answering("Stop.")).await.unwrap().output, "Done.");
    let last = model.last();
    assert_eq!((last.system.as_str(), last.latest(), last.messages.len()), ("Be brief.", "Stop.", 5));
    assert!(
        model.seen()[1].text().contains("signed") && !last.text().contains("signed"),
        "a signature stays in its epoch"
    );
    assert_eq!((shop.ledger.count("charge"), shop.divergence().await), (1, None));
}

#[tokio::test]
async fn plan_mode_only_looks_until_its_plan_is_approved() {
    let rounds = [
        calls([("price", item("tea")), ("charge", item("tea"))]),
        says("Plan A."),
        says("Plan B."),
        calls([("label", item("tea"))]),
        says("Done."),
    ];
    let (shop, model) = Shop::reciting(React { plan_first: true, ..React::default() }, rounds);
    let proposed = shop.agent.run(&shop.session, Request::new("go"), Controls::default()).await.unwrap();
    assert!(proposed.output.starts_with("Plan A.") && model.last().latest().contains("charge may not be used here"));
    assert_eq!(model.last().tools, ["price", "read_result", "ask_user"]);
    assert!(shop.agent.resume(&shop.session, answering("Cheaper.")).await.unwrap().output.starts_with("Plan B."));
    assert_eq!(shop.ledger.entries(), ["price tea"]);
    assert_eq!(shop.agent.resume(&shop.session, answering("好的")).await.unwrap().output, "Done.");
    assert_eq!(shop.ledger.entries(), ["price tea", "label"]);
}

#[tokio::test]
async fn a_dry_run_records_effects_without_causing_them() {
    let (shop, _) = Shop::reciting(
        React::default(),
        [calls(["price", "label", "charge"].map(|tool| (tool, item("tea")))), says("Done.")],
    );
    let report = shop
        .agent
        .run(&shop.session, Request { dry_run: true, ..Request::new("go") }, Controls::default())
        .await
        .unwrap();
    assert_eq!(
        report.output,
        "Done.\n\nDry run: these calls were recorded, not run:\n  label {\"item\":\"tea\"}\n  charge {\"item\":\"tea\"}"
    );
    assert_eq!(shop.ledger.entries(), ["price tea"]);
}

#[tokio::test]
async fn a_model_that_was_down_is_asked_again_by_a_resume() {
    let down = Err(ModelError::Retry { message: "no connection".to_owned(), after: None });
    let (shop, _) = Shop::reciting(React::default(), [calls([("charge", item("tea"))]), down, says("Done.")]);
    assert_eq!(shop.run("go").await.error_kind, Some(ErrorKind::Unavailable));
    assert_eq!((shop.resume().await.output.as_str(), shop.ledger.count("charge")), ("Done.", 1));
}

#[tokio::test]
async fn a_chat_extends_its_history_closes_cut_off_calls_and_forgets_what_is_undone() {
    let rounds = [
        says("One."),
        calls([("price", item("tea")), ("charge", item("tea"))]),
        says("Three."),
        says("Four."),
        says("Five."),
    ];
    let (shop, model) = Shop::reciting(React::default(), rounds);
    let chat = shop.agent.chat(shop.session.clone());
    chat.send(Request::new("first"), Controls::default()).await.unwrap();
    chat.send(Request::new("second"), Controls::default()).await.unwrap();
    assert!(chat.question().await.unwrap().unwrap().starts_with("Run charge"));
    shop.run("third").await;
    let seen = model.last();
    assert_eq!(seen.texts()[..5], ["first", "One.", "second", "", "priced\n{\"amount\":3}"]);
    assert!(seen.texts()[5].contains("was not run") && seen.messages.starts_with(&model.seen()[1].messages));
    assert_eq!(shop.log().matches(r#""header""#).count(), 1, "all of it is one epoch");

    shop.run("fourth").await;
    assert_eq!(chat.undo().await.unwrap().request.text, "fourth");
    shop.run("fifth").await;
    assert_eq!(model.last().texts()[6..], ["third", "Three.", "fifth"]);
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test]
async fn a_stream_gives_text_and_events_and_ends_with_the_report() {
    let (shop, _) = Shop::reciting(React::default(), [calls([("price", item("tea"))]), says("It costs three.")]);
    let (mut text, mut events, mut updates) =
        (Vec::new(), 0, shop.agent.stream(&shop.session, Request::new("go"), approving()));
    let report = loop {
        match updates.next().await.unwrap() {
            Update::Text(word) => text.push(word),
            Update::Event(_) => events += 1,
            Update::Done(report) => break report.unwrap(),
            Update::Reset | Update::Progress { .. } => {}
        }
    };
    assert_eq!(
        (text, events),
        (vec!["It ".to_owned(), "costs ".to_owned(), "three.".to_owned()], shop.log().lines().count())
    );
    assert!(report.output == "It costs three." && updates.next().await.is_none());
}

#[tokio::test]
async fn an_explicit_no_wins_over_approving_all() {
    for (answer, charges) in [("no", 0), ("no, only half", 0), ("Yes please!", 1)] {
        let (shop, _) = Shop::reciting(React::default(), [calls([("charge", item("tea"))]), says("Done.")]);
        shop.agent.run(&shop.session, Request::new("go"), Controls::default()).await.unwrap();
        shop.agent.resume(&shop.session, Controls { approve_all: true, ..answering(answer) }).await.unwrap();
        assert_eq!(shop.ledger.count("charge"), charges, "{answer}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_with_an_unknown_outcome_is_not_made_again_in_the_same_round() {
    let (shop, _) = Shop::reciting(
        React::default(),
        [calls([("charge", item("hanging")), ("charge", item("hanging"))]), says("Hm.")],
    );
    shop.run("go").await;
    assert_eq!(shop.ledger.count("charge"), 1);
}

#[tokio::test]
async fn a_model_that_must_start_over_is_told_what_was_already_done() {
    struct Noting(React);
    #[async_trait]
    impl Policy for Noting {
        async fn run(&self, gate: &Gate) -> Outcome {
            gate.note("something", &"new");
            self.0.run(gate).await
        }
    }
    let rounds = [calls([("charge", item("tea"))]), calls([("ask_user", json!({"question": "More?"}))]), says("Done.")];
    let (mut shop, model) = Shop::reciting(React::default(), rounds);
    shop.run("go").await;
    shop.agent.policy = Arc::new(Noting(React::default()));
    assert_eq!(shop.resume().await.output, "Done.");
    assert!(model.last().latest().ends_with("Do not make them again:\n- charge {\"item\":\"tea\"} (succeeded)"));
    assert_eq!(shop.divergence().await, None);
}
