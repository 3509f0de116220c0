//! Resuming and replaying.

use std::sync::Arc;

use clipwright_harness::policy::Workflow;
use clipwright_harness::{Attachment, Controls, Divergence, Error, ErrorKind, Gate, Outcome, Policy, Request, Status};

use crate::shop::{Orders, Shop, approving, checkout};

#[tokio::test]
async fn a_log_cut_anywhere_resumes_and_never_charges_twice() {
    let whole = Shop::new();
    whole.run("marmalade").await;
    let log = whole.log();
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    for kept in 2..=lines.len() {
        let shop = Shop::new();
        let (prefix, torn) = (lines[..kept].concat(), lines.get(kept).map_or("", |line| &line[..line.len() / 2]));
        shop.restore(&format!("{prefix}{torn}"));
        assert_eq!(shop.divergence().await, None, "cut after {kept} events");

        let report = shop.resume().await;
        let (started, answered) = (prefix.contains("effect_started"), prefix.contains("charged"));
        assert_eq!(shop.ledger.count("charge"), usize::from(!started), "cut after {kept} events");
        assert_eq!(
            shop.ledger.count("price post") + shop.ledger.count("price marmalade"),
            2 - prefix.matches("priced").count()
        );
        if started && !answered {
            assert_eq!(report.error_kind, Some(ErrorKind::OutcomeUnknown));
            assert_eq!((shop.resume().await.error_kind, shop.ledger.count("charge")), (report.error_kind, 0));
        } else {
            assert_eq!(report.output, "marmalade: 13");
        }
        assert_eq!(shop.divergence().await, None, "cut after {kept} events");
    }
}

#[tokio::test]
async fn replay_runs_nothing_and_points_at_the_first_difference() {
    let mut shop = Shop::new();
    shop.run("tea").await;
    let (done, log) = (shop.ledger.entries(), shop.log());
    assert_eq!(shop.divergence().await, None);
    shop.agent.policy = Arc::new(Workflow(Orders(|_| checkout("coffee"))));
    let divergence = shop.divergence().await.unwrap();
    assert_eq!(divergence.seq, 3);
    assert!(divergence.logged.contains("tea") && divergence.now.contains("coffee"));
    assert_eq!((shop.ledger.entries(), shop.log()), (done, log));
}

#[tokio::test]
async fn an_altered_result_shows_in_replay() {
    let shop = Shop::new();
    shop.run("tea").await;
    std::fs::write(shop.log_path(), shop.log().replacen(r#""amount":3"#, r#""amount":30"#, 1)).unwrap();
    let Divergence { at, logged, now, .. } = shop.divergence().await.unwrap();
    assert_eq!([at, logged, now], ["tool_call.args.amounts[0]", "3", "30"]);
}

#[tokio::test]
async fn a_question_waits_for_its_answer() {
    let shop = Shop::new();
    let asked = shop.run("").await;
    assert_eq!((asked.status, asked.output.as_str()), (Status::Waiting, "Which item?"));
    assert_eq!(shop.divergence().await, None);
    assert_eq!(shop.resume().await.status, Status::Waiting);
    let answering = || Controls { answer: Some("tea".to_owned()), ..approving() };
    assert_eq!(shop.agent.resume(&shop.session, answering()).await.unwrap().output, "tea: 7");
    assert_eq!(shop.divergence().await, None);
    assert!(matches!(shop.agent.resume(&shop.session, answering()).await, Err(Error::BadInput(_))));
}

#[tokio::test]
async fn a_failed_call_is_tried_again_and_finished_ones_are_not() {
    let shop = Shop::new();
    assert_eq!(shop.run("scarce").await.error_kind, Some(ErrorKind::Unavailable));
    assert_eq!(shop.resume().await.output, "scarce: 10");
    assert_eq!(shop.ledger.count("price scarce"), 2);
    let done = shop.ledger.entries();
    assert_eq!((shop.resume().await.status, shop.ledger.entries()), (Status::Completed, done));
}

#[tokio::test]
async fn a_cancelled_turn_holds_its_lock_until_it_ends_and_then_resumes() {
    let shop = Shop::new();
    let controls = approving();
    let interrupt = async {
        while shop.ledger.count("price slow") == 0 {
            tokio::task::yield_now().await;
        }
        assert!(matches!(shop.agent.resume(&shop.session, approving()).await, Err(Error::Busy(_))));
        assert!(matches!(shop.agent.store.remove(&shop.session).await, Err(Error::Busy(_))));
        controls.cancel.cancel();
    };
    let (report, ()) = tokio::join!(shop.agent.run(&shop.session, Request::new("slow"), controls.clone()), interrupt);
    assert_eq!(report.unwrap().status, Status::Cancelled);
    assert_eq!(shop.divergence().await, None);
    assert_eq!(shop.resume().await.output, "slow: 8");
}

#[tokio::test]
async fn changed_code_goes_on_without_repeating_an_external_call() {
    let mut shop = Shop::new();
    shop.run("tea").await;
    let log = shop.log();
    std::fs::write(shop.log_path(), &log[..=log.trim_end().rfind('\n').unwrap()]).unwrap();
    shop.agent.policy = Arc::new(Workflow(Orders(|item| {
        let mut plan = checkout(item);
        plan.steps.swap(0, 1);
        plan
    })));
    assert_eq!(shop.resume().await.output, "tea: 7");
    assert_eq!((shop.ledger.count("label"), shop.ledger.count("charge")), (2, 1));
    assert!(shop.log().contains("no longer does what the log holds"));
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test]
async fn changed_code_that_ends_before_its_log_does_is_rewound() {
    struct Closed;
    #[clipwright_harness::async_trait]
    impl Policy for Closed {
        async fn run(&self, _: &Gate) -> Outcome {
            Outcome::completed("closed")
        }
    }
    let mut shop = Shop::new();
    assert_eq!(shop.run("scarce").await.status, Status::Failed);
    shop.agent.policy = Arc::new(Closed);
    let report = shop.resume().await;
    assert_eq!((report.output.as_str(), report.tool_calls), ("closed", 0));
}

#[tokio::test]
async fn a_lost_file_is_made_again_but_a_changed_source_is_refused() {
    let shop = Shop::new();
    let source = shop.home.path().join("list.txt");
    std::fs::write(&source, "tea").unwrap();
    let with_source = Request { files: vec![Attachment::new(&source).unwrap()], ..Request::new("tea") };
    shop.agent.run(&shop.session, with_source, approving()).await.unwrap();
    let label = shop.home.path().join("sessions/order/files/label.txt");

    std::fs::remove_file(&label).unwrap();
    assert_eq!(shop.resume().await.status, Status::Completed);
    assert_eq!((label.exists(), shop.ledger.count("charge")), (true, 1));

    std::fs::remove_file(&label).unwrap();
    std::fs::write(&source, "coffee").unwrap();
    let refusal = shop.agent.resume(&shop.session, approving()).await.unwrap_err();
    assert!(refusal.to_string().contains("list.txt has changed"), "{refusal}");
}

#[tokio::test]
async fn a_later_turn_sees_the_earlier_brief_and_operations() {
    let shop = Shop::new();
    shop.run("tea").await;
    let report = shop.run("again").await;
    assert_eq!(report.output, "tea: 7");
    assert_eq!(report.steps[2].result.as_ref().unwrap().data["earlier_labels"], 1);
    assert_eq!((shop.ledger.count("charge"), shop.divergence().await), (2, None));
}

#[tokio::test]
async fn a_turn_that_is_handed_over_does_nothing_until_it_is_resumed() {
    let shop = Shop::new();
    let controls = Controls { hands_over: true, ..approving() };
    shop.agent.run(&shop.session, Request::new("marmalade"), controls).await.unwrap();
    assert!(shop.ledger.entries().is_empty() && shop.log().lines().count() == 2);
    assert_eq!(shop.resume().await.output, "marmalade: 13");
    assert!(shop.log().contains("it had not begun") && !shop.log().contains("died"));
    assert_eq!(shop.divergence().await, None);
}

#[tokio::test]
async fn a_turn_whose_source_has_gone_can_still_be_cancelled() {
    let (shop, source) = (Shop::new(), tempfile::NamedTempFile::new().unwrap());
    let request = Request { files: vec![Attachment::new(source.path()).unwrap()], ..Request::new("tea") };
    assert_eq!(shop.agent.run(&shop.session, request, Controls::default()).await.unwrap().status, Status::Waiting);
    drop(source);
    let controls = Controls::default();
    controls.cancel.cancel();
    assert_eq!(shop.agent.resume(&shop.session, controls).await.unwrap().status, Status::Cancelled);
}
