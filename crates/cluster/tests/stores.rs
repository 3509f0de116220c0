//! The cluster's stores, against a real PostgreSQL and a real bucket. `make test-cluster` starts those.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use clipwright_cluster::{Bucket, Database, Entries, Node, Stores, Temporal, TemporalSettings};
use clipwright_harness::store::Record;
use clipwright_harness::{Error, Event, Payload, Result, SessionId, ToolResult};
use clipwright_server::cluster::{Errand, Stop, Storage};
use clipwright_server::ledger::{Allowance, Ledger, Mark};

/// They share one database, and the ledger's contract needs it new.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the cluster's parts"]
async fn on_a_cluster_the_stores_keep_their_contracts() -> Result<(), Box<dyn std::error::Error>> {
    let (url, home) = (std::env::var("CLIPWRIGHT_DATABASE_URL")?, tempfile::tempdir()?);
    let (database, _) = tokio::try_join!(Database::connect(&url), Database::connect(&url))?;
    let bucket = Bucket::open(&std::env::var("CLIPWRIGHT_BUCKET_URL")?.parse()?).await?;
    let stores = Stores { database: database.clone(), bucket: bucket.clone(), home: home.path().canonicalize()? };

    clipwright_server::ledger::contract::check(&database).await?;
    for user in ["owner", "ann"] {
        clipwright_harness::store::contract::check(&stores.sessions(user)).await?;
    }
    for (user, collection) in [("owner", "memory"), ("owner", "knowledge"), ("ann", "memory")] {
        clipwright_memory::store::contract::check(&Entries::new(&database, user, collection))?;
    }
    let url = std::env::var("CLIPWRIGHT_TEMPORAL_URL")?.parse()?;
    let settings = TemporalSettings { url, namespace: "default".into(), queue: "stores".into(), api_key: None };
    let node = Node::join((database, bucket, Temporal::connect(settings).await?), home.path(), "me", u64::MAX).await?;
    copies_go_when_spare_and_come_back_by_content(&stores).await?;
    a_later_claim_shuts_out_the_writer_and_its_files(&node, &stores).await
}

async fn copies_go_when_spare_and_come_back_by_content(stores: &Stores) -> Result<(), Box<dyn std::error::Error>> {
    stores.database.put_user("cy", Allowance::default()).await?;
    let (files, home) = (stores.files("cy"), stores.home.join("users/cy"));
    let [first, twin, unlisted, beside] = ["1/a", "2/a", "3/a", "2/b"].map(|name| home.join("files").join(name));
    for path in [&first, &twin, &unlisted, &beside] {
        write(path, "footage")?;
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    files.keep(&first).await?;
    files.keep(&twin).await?;
    stores.tidy(0, SystemTime::UNIX_EPOCH).await?;
    assert!(first.exists() && twin.exists() && unlisted.exists());
    stores.tidy(20, SystemTime::now()).await?;
    assert!(!first.exists() && twin.exists() && !unlisted.exists() && !beside.exists());

    // With another bucket, only the copy that is here can give it.
    let elsewhere = format!("{}-empty", std::env::var("CLIPWRIGHT_BUCKET_URL")?);
    let cut_off = Stores { bucket: Bucket::open(&elsewhere.parse()?).await?, ..stores.clone() };
    assert!(cut_off.files("cy").fetch(&first).await?);
    assert_eq!(fs::read_to_string(&first)?, "footage");
    fs::remove_dir_all(&home)?;
    assert!(cut_off.files("cy").fetch(&first).await.is_err() && !first.exists());
    write(&first, "altered")?;
    assert!(files.fetch(&first).await? && !stores.files("ann").fetch(&first).await?);
    assert_eq!(fs::read_to_string(&first)?, "footage");
    stores.database.remove_user("cy").await?;
    stores.tidy(u64::MAX, SystemTime::UNIX_EPOCH).await?;
    assert!(!home.exists());
    Ok(())
}

async fn a_later_claim_shuts_out_the_writer_and_its_files(
    node: &Node,
    stores: &Stores,
) -> Result<(), Box<dyn std::error::Error>> {
    let (board, session): (_, SessionId) = (Arc::clone(&node.cluster.board), "fenced".parse()?);
    let mark =
        Mark { user: "ann".into(), session: session.clone(), run: "new".into(), first_seq: 0, approve_all: false };
    assert!(!board.reserve(&Mark { first_seq: 1, ..mark.clone() }, &Errand::default(), None).await?);
    assert!(board.reserve(&mark, &Errand::default(), None).await?);
    assert!(!board.reserve(&Mark { run: "second".into(), ..mark.clone() }, &Errand::default(), None).await?);
    assert!(board.claim("ann", &session, "too soon", Some(10)).await?.is_none());
    board.hand_over(&mark).await?;
    assert!(board.claim("ann", &session, "a server", None).await?.is_none());

    let folder = stores.sessions("ann").folder_path(&session);
    let first = board.claim("ann", &session, "first", Some(10)).await?.ok_or("not claimed")?.mark;
    let store = stores.sessions_for(&first, vec![folder.clone()]);
    let mut writer = store.logs.lock(&session).await?;
    let [kept, gone, late, unfinished] = ["kept", "gone", "late", ".tmp-render/part"].map(|name| folder.join(name));
    [&kept, &gone, &unfinished].into_iter().try_for_each(|path| write(path, "first"))?;
    writer.append(&[result(&session, 0)?]).await?;
    fs::remove_file(&gone)?;
    writer.append(&[result(&session, 1)?]).await?;

    assert!(board.stop("ann", &session, Stop::Cancel).await? && board.stop("ann", &session, Stop::Pause).await?);
    let second = board.claim("ann", &session, "second", Some(20)).await?.ok_or("not claimed")?;
    assert_eq!((second.tries, second.errand.stop), (2, Some(Stop::Cancel)));
    assert!(board.claim("ann", &session, "overtaken", Some(15)).await?.is_none());
    [&kept, &late].into_iter().try_for_each(|path| write(path, "too late"))?;
    assert!(matches!(writer.append(&[result(&session, 2)?]).await, Err(Error::Unavailable(_))));
    assert!(writer.append_masks(b"late").await.is_err() && store.logs.lock(&session).await.is_err());
    stores.database.unmark(&first, None).await?;
    assert_eq!(board.standing("ann", &session).await?.mark, Some(second.mark));

    stores.files("ann").restore(&folder, None).await?;
    assert_eq!((fs::read_to_string(&kept)?.as_str(), gone.exists(), late.exists()), ("first", false, false));
    assert_eq!(stores.files("ann").list(&folder).await?.len(), 1);
    Ok(())
}

fn result(session: &SessionId, seq: u64) -> Result<Record> {
    let payload = Payload::ToolResult { id: serde_json::from_str("1")?, result: ToolResult::default() };
    Record::whole(session, &Event { seq, ts: jiff::Timestamp::now(), turn: 1, parent: None, payload })
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)
}
