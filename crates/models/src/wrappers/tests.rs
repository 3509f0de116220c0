//! Each wrapper around a scripted model, on a paused clock.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use clipwright_harness::{
    Delta, Finish, Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta, Said, TokenUsage,
};
use tokio::time::{Instant, advance};

use super::*;
use crate::{BreakerParams, RetryParams};

type Outcome = Result<ModelReply, ModelError>;

/// Panics when it is called more often than its script allows.
struct Scripted {
    script: Mutex<VecDeque<Outcome>>,
    called_at: Mutex<Vec<Instant>>,
}

#[async_trait]
impl Model for Scripted {
    fn info(&self) -> ModelInfo {
        ModelInfo { name: "scripted:m".into(), window: 1, ..ModelInfo::default() }
    }

    async fn complete(&self, _: ModelRequest<'_>, _: OnDelta<'_>) -> Outcome {
        self.called_at.lock().unwrap().push(Instant::now());
        self.script.lock().unwrap().pop_front().expect("no call is left in the script")
    }
}

impl Scripted {
    fn new(script: impl IntoIterator<Item = Outcome>) -> Arc<Self> {
        Arc::new(Self { script: Mutex::new(script.into_iter().collect()), called_at: Mutex::default() })
    }

    fn gaps_in_milliseconds(&self) -> Vec<u128> {
        self.called_at.lock().unwrap().windows(2).map(|pair| (pair[1] - pair[0]).as_millis()).collect()
    }
}

fn says(text: &str) -> Outcome {
    let usage = TokenUsage { input_tokens: 7, cost: Some(1.0), ..TokenUsage::default() };
    Ok(ModelReply { said: Said { text: text.into(), ..Said::default() }, usage, ..ModelReply::default() })
}

fn busy(after_seconds: Option<u64>) -> Outcome {
    Err(ModelError::Retry { message: "busy".into(), after: after_seconds.map(Duration::from_secs) })
}

fn full() -> Outcome {
    Err(ModelError::ContextFull { message: "full".into(), window: None })
}

fn unpaid() -> Outcome {
    Err(ModelError::QuotaGone { message: "unpaid".into() })
}

/// The outcome, and the deltas with `!` for a reset.
async fn ask(model: &dyn Model, system: &str) -> (Outcome, String) {
    let seen = Mutex::new(String::new());
    let on_delta =
        |delta: Delta<'_>| seen.lock().unwrap().push_str(if let Delta::Text(text) = delta { text } else { "!" });
    let outcome = model.complete(ModelRequest { system, ..ModelRequest::default() }, &on_delta).await;
    (outcome, seen.into_inner().unwrap())
}

#[tokio::test(start_paused = true)]
async fn waits_double_until_the_attempts_are_used_up() {
    let inner = Scripted::new(vec![busy(None); 5]);
    let (outcome, deltas) = ask(&Retrying::new(inner.clone(), RetryParams::default()), "").await;
    assert_eq!((&*outcome.unwrap_err().to_string(), &*deltas), ("busy (tried 5 times)", "!!!!"));
    let (gaps, without_jitter) = (inner.gaps_in_milliseconds(), [500, 1000, 2000, 4000]);
    assert!(gaps.iter().zip(without_jitter).all(|(gap, least)| (least..=least * 5 / 4 + 1).contains(gap)), "{gaps:?}");
    assert_ne!(gaps, without_jitter);
}

#[tokio::test(start_paused = true)]
async fn the_provider_s_wait_is_kept_unless_it_is_too_long() {
    let inner = Scripted::new([busy(Some(20)), busy(Some(3600))]);
    let error = ask(&Retrying::new(inner.clone(), RetryParams::default()), "").await.0.unwrap_err();
    assert_eq!(error.to_string(), "busy (a wait of 1h is over `retry.max_delay`)");
    assert!(matches!(inner.gaps_in_milliseconds()[..], [20_000..=25_001]));
}

#[tokio::test(start_paused = true)]
async fn lasting_errors_are_not_retried() {
    for error in [full(), unpaid(), Err(ModelError::Rejected { message: "no".into() })] {
        let model = Retrying::new(Scripted::new([error.clone()]), RetryParams::default());
        assert_eq!(ask(&model, "").await, (error, String::new()));
    }
}

#[tokio::test(start_paused = true)]
async fn parallel_calls_are_spaced_out() {
    let inner = Scripted::new(vec![says("a"); 3]);
    let model = RateLimited::new(inner.clone(), 30.try_into().unwrap());
    let _ = tokio::join!(ask(&model, ""), ask(&model, ""), ask(&model, ""));
    assert_eq!(inner.gaps_in_milliseconds(), [2000, 2000]);
}

#[tokio::test(start_paused = true)]
async fn the_breaker_opens_probes_and_closes() {
    let inner = Scripted::new([busy(None), busy(None), busy(None), busy(None), says("up"), busy(None), says("still")]);
    let model = Breaker::new(inner, BreakerParams::default());
    for _ in 0..3 {
        assert_eq!(ask(&model, "").await.0, busy(None));
    }
    let error = ask(&model, "").await.0.unwrap_err();
    assert_eq!(error.to_string(), "busy (left alone for 30s after 3 failed calls)");
    advance(Duration::from_secs(30)).await;
    assert_eq!(ask(&model, "").await.0, busy(None));
    assert!(ask(&model, "").await.0.is_err_and(|error| error.to_string().contains("after 4 failed")));
    advance(Duration::from_secs(30)).await;
    for expected in [says("up"), busy(None), says("still")] {
        assert_eq!(ask(&model, "").await.0, expected);
    }
}

#[tokio::test]
async fn the_fallback_answers_for_all_but_a_full_context() {
    let model = Fallback::new(Scripted::new([full(), unpaid(), unpaid()]), Scripted::new([says("second"), busy(None)]));
    assert_eq!(ask(&model, "").await, (full(), String::new()));
    assert_eq!(ask(&model, "").await, (says("second"), "!".into()));
    assert_eq!(ask(&model, "").await.0.unwrap_err().to_string(), "unpaid. The fallback failed too: busy");
}

#[tokio::test]
async fn the_cache_keeps_good_replies_for_their_owner() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("replies");
    let cut = says("cut").map(|reply| ModelReply { finish: Finish::Length, ..reply });
    let inner = Scripted::new([cut.clone(), says(""), says("kept"), says("other question"), says("other model")]);
    let model = Cached::new(inner.clone(), "one".into(), &folder);
    for expected in [cut, says(""), says("kept")] {
        assert_eq!(ask(&model, "q").await.0, expected);
    }
    let free = TokenUsage { cost: Some(0.0), ..TokenUsage::default() };
    assert_eq!(ask(&model, "q").await, (says("kept").map(|reply| ModelReply { usage: free, ..reply }), "kept".into()));
    assert_eq!(ask(&model, "r").await.0, says("other question"));
    assert_eq!(ask(&Cached::new(inner, "two".into(), &folder), "q").await.0, says("other model"));

    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().metadata().unwrap());
        let modes: Vec<_> = files.chain(folder.metadata()).map(|metadata| metadata.mode() & 0o777).collect();
        assert_eq!(modes, [0o600, 0o600, 0o600, 0o700]);
    }
}
