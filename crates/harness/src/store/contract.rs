//! What every [`Store`] must do, for its tests to call.

use std::ops::Range;

use jiff::Timestamp;

use super::{Record, Store};
use crate::{Error, Event, Payload, Request, Result, SessionId};

/// Panics where the store, which must be empty, breaks the contract.
pub async fn check(store: &Store) -> Result<()> {
    a_session_has_one_writer(store).await?;
    appends_name_their_place_and_are_whole(store).await?;
    the_latest_is_listed_first(store).await?;
    a_removal_leaves_nothing(store).await
}

async fn a_session_has_one_writer(store: &Store) -> Result<()> {
    let session: SessionId = "locked".parse()?;
    let writer = store.logs.lock(&session).await?;
    assert!(matches!(store.logs.lock(&session).await, Err(Error::Busy(_))));
    drop(store.logs.lock(&"another".parse()?).await?);
    drop(writer);
    drop(store.logs.lock(&session).await?);
    assert!(store.logs.read(&session).await?.is_none() && store.logs.list().await?.is_empty());
    Ok(())
}

async fn appends_name_their_place_and_are_whole(store: &Store) -> Result<()> {
    let session: SessionId = "第一".parse()?;
    let first = records(&session, 0..2)?;
    let mut writer = store.logs.lock(&session).await?;
    writer.append(&first).await?;
    assert!(writer.append(&first).await.is_err() && writer.append(&records(&session, 3..4)?).await.is_err());
    assert!(writer.append(&[records(&session, 2..3)?, records(&session, 4..5)?].concat()).await.is_err());
    drop(writer);
    store.logs.lock(&session).await?.append(&records(&session, 2..4)?).await?;

    let read = store.logs.read(&session).await?.unwrap_or_default();
    assert_eq!((read.records.len(), read.damage), (4, Vec::new()));
    assert_eq!(serde_json::to_string(&read.records[..2])?, serde_json::to_string(&first)?);
    for (from, expected) in [(2, vec![2, 3]), (4, vec![])] {
        let rest = store.history_from(&session, from).await?;
        assert_eq!((Vec::from_iter(rest.events.iter().map(|event| event.seq)), rest.damage), (expected, Vec::new()));
    }
    Ok(())
}

async fn the_latest_is_listed_first(store: &Store) -> Result<()> {
    let [a, b]: [SessionId; 2] = ["a".parse()?, "b".parse()?];
    for (session, seq) in [(&a, 0), (&b, 0), (&a, 1)] {
        // A disk's clock ticks coarsely.
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        store.logs.lock(session).await?.append(&records(session, seq..seq + 1)?).await?;
    }
    assert_eq!(store.logs.list().await?[..2], [a, b]);
    Ok(())
}

async fn a_removal_leaves_nothing(store: &Store) -> Result<()> {
    let [gone, kept]: [SessionId; 2] = ["gone".parse()?, "kept".parse()?];
    for session in [&gone, &kept] {
        let mut writer = store.logs.lock(session).await?;
        writer.append_masks(b"one\0").await?;
        writer.append_masks(b"two").await?;
        store.blobs.put(session, "hash", b"\xff blob").await?;
        store.blobs.put(session, "hash", b"\xff blob").await?;
        writer.append(&records(session, 0..1)?).await?;
    }
    store.remove(&gone).await?;
    assert!(matches!(store.remove(&gone).await, Err(Error::NoSuchSession(_))));
    assert!(store.logs.read_masks(&gone).await?.is_empty() && store.blobs.get(&gone, "hash").await.is_err());
    assert_eq!(store.logs.read_masks(&kept).await?, b"one\0two");
    assert_eq!(store.blobs.get(&kept, "hash").await?, b"\xff blob");
    store.logs.lock(&gone).await?.append(&records(&gone, 0..1)?).await
}

/// Test records, whose text has what a database's JSON would refuse or put in another order.
fn records(session: &SessionId, seqs: Range<u64>) -> Result<Vec<Record>> {
    let request = Request { options: serde_json::json!({"z": 1.10, "a": 1e300}), ..Request::new("\0 '剪' \n") };
    let event = |seq| Event {
        seq,
        ts: Timestamp::now(),
        turn: 1,
        parent: None,
        payload: Payload::UserMessage(request.clone()),
    };
    seqs.map(|seq| Record::whole(session, &event(seq))).collect()
}
