//! What every [`Ledger`] must do, for its tests to call.

use clipwright_harness::{Result, SessionId, ToolResult};
use jiff::civil::date;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{Allowance, Grant, Idempotency, Ledger, Right, RunMarker};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

/// Panics where the ledger, which must be new, breaks the contract.
pub async fn check(ledger: &dyn Ledger) -> Result<()> {
    limits_are_counted(ledger).await?;
    tools_keep_their_order(ledger).await?;
    only_the_latest_run_takes_its_mark_away(ledger).await?;
    callbacks_wake_their_session_once(ledger).await?;
    a_user_takes_all_with_them(ledger).await
}

async fn limits_are_counted(ledger: &dyn Ledger) -> Result<()> {
    let allowance =
        Allowance { runs_per_minute: Some(2), tokens_per_day: Some(u32::MAX), storage_bytes: Some(u64::MAX) };
    ledger.put_user("ann", Allowance::default()).await?;
    ledger.put_user("ann", allowance).await?;
    assert_eq!(ledger.users().await?, [("ann".to_owned(), allowance), ("owner".to_owned(), Allowance::default())]);
    let (first, second) = (date(2027, 1, 31), date(2027, 2, 1));
    assert_eq!([ledger.spend("ann", first, 5).await?, ledger.spend("ann", first, 6).await?], [5, 11]);
    assert_eq!([ledger.spent("ann", second).await?, ledger.spend("ann", second, 7).await?], [0, 7]);
    ledger.spend("ann", first, 100).await?;
    assert_eq!([ledger.spent("ann", second).await?, ledger.spent("owner", second).await?], [7, 0]);
    assert_eq!([ledger.count_request("ann", 2).await?, ledger.count_request("ann", 2).await?], [None, None]);
    assert!(ledger.count_request("ann", 2).await?.is_some_and(|wait| wait.as_secs() <= 30));
    assert_eq!(ledger.count_request("owner", 2).await?, None);
    Ok(())
}

async fn tools_keep_their_order(ledger: &dyn Ledger) -> Result<()> {
    for (name, is_new) in [("z", true), ("m", true), ("a", true), ("z", false)] {
        let tool = json!({"name": name, "description": "\0", "url": "http://127.0.0.1/"});
        assert_eq!(ledger.add_tool(&serde_json::from_value(tool)?).await?, is_new);
    }
    ledger.remove_tool("m").await?;
    assert_eq!(Vec::from_iter(ledger.tools().await?.into_iter().map(|tool| tool.name)), ["z", "a"]);
    Ok(())
}

async fn only_the_latest_run_takes_its_mark_away(ledger: &dyn Ledger) -> Result<()> {
    let (first, key) = (marker("s", "first")?, Idempotency { key: "k".to_owned(), request: "hash".to_owned() });
    let second = RunMarker { first_seq: 9, ..marker("s", "second")? };
    ledger.set_marker(&first, Some(&key)).await?;
    ledger.note_stopped("ann", &first.session).await?;
    assert_eq!(ledger.markers().await?, []);
    ledger.set_marker(&second, None).await?;
    ledger.clear_marker(&first, None).await?;
    ledger.release_key(&second).await?;
    assert_eq!(ledger.markers().await?, std::slice::from_ref(&second));
    assert_eq!(ledger.keyed("ann", "k").await?, Some((key.request, first.session.clone(), 3)));
    assert_eq!(ledger.keyed("owner", "k").await?, None);
    ledger.release_key(&first).await?;
    ledger.clear_marker(&second, None).await?;
    assert_eq!((ledger.keyed("ann", "k").await?, ledger.markers().await?), (None, Vec::new()));
    assert_eq!(ledger.unused_since("ann", Timestamp::now() - HOUR).await?, []);
    assert_eq!(ledger.unused_since("ann", Timestamp::now() + HOUR).await?, [first.session]);
    Ok(())
}

async fn callbacks_wake_their_session_once(ledger: &dyn Ledger) -> Result<()> {
    let (waiting, overdue) = (marker("waiting", "run")?, marker("overdue", "run")?);
    let (session, result) = (&waiting.session, |text: &str| ToolResult { content: text.into(), ..Default::default() });
    for (marker, due) in [(&waiting, Timestamp::now() + HOUR), (&overdue, Timestamp::now() - HOUR)] {
        ledger.set_marker(marker, None).await?;
        ledger.clear_marker(marker, Some(due)).await?;
    }
    assert_eq!(ledger.called_back().await?, [("ann".to_owned(), overdue.session.clone(), true)]);
    assert!(!ledger.unused_since("ann", Timestamp::now() + HOUR).await?.contains(session));
    ledger.remove_sessions("ann", std::slice::from_ref(&overdue.session)).await?;
    assert!(!ledger.add_callback("ann", &overdue.session, "a", &result("late")).await?);
    for text in ["first\0", "second"] {
        assert!(ledger.add_callback("ann", session, "a", &result(text)).await?);
    }
    assert_eq!(ledger.called_back().await?.len(), 1);
    assert_eq!(ledger.take_callbacks("ann", session).await?["a"].content, "first\0");
    assert_eq!(ledger.called_back().await?, []);
    ledger.add_callback("ann", session, "b", &result("unseen")).await?;
    ledger.forget_callbacks("ann", session).await?;
    assert_eq!(Vec::from_iter(ledger.take_callbacks("ann", session).await?.into_keys()), ["b"]);
    Ok(())
}

async fn a_user_takes_all_with_them(ledger: &dyn Ledger) -> Result<()> {
    for (id, user) in [("1", "ann"), ("2", "owner"), ("3", "owner")] {
        let grant = Grant::new(id.to_owned(), user.to_owned(), vec![Right::Approve]);
        ledger.add_grant(&format!("hash {id}"), &grant).await?;
    }
    let (working, waiting): (_, SessionId) = (marker("working", "run")?, "waiting".parse()?);
    ledger.set_marker(&working, Some(&Idempotency { key: "k".to_owned(), request: String::new() })).await?;
    ledger.remove_grant("2").await?;
    ledger.remove_user("ann").await?;
    ledger.put_user("ann", Allowance::default()).await?;
    let grants = ledger.grants().await?;
    assert!(matches!(&grants[..], [(hash, grant)] if hash == "hash 3" && grant.rights == [Right::Approve]));
    assert!(ledger.markers().await?.is_empty() && ledger.keyed("ann", "k").await?.is_none());
    assert!(ledger.take_callbacks("ann", &waiting).await?.is_empty());
    assert_eq!((ledger.spent("ann", date(2027, 2, 1)).await?, ledger.count_request("ann", 2).await?), (0, None));
    Ok(())
}

fn marker(session: &str, run: &str) -> Result<RunMarker> {
    Ok(RunMarker {
        user: "ann".to_owned(),
        session: session.parse()?,
        run: run.to_owned(),
        first_seq: 3,
        approve_all: true,
    })
}
