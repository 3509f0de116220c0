//! The cluster's stores, against a real PostgreSQL and a real bucket. `make test-cluster` starts those.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use clipwright_cluster::{Bucket, Database, Node, PostgresStore, Stores, Temporal, TemporalSettings};
use clipwright_harness::store::Record;
use clipwright_harness::{Error, Event, Payload, Result, SessionId, ToolResult};
use clipwright_server::cluster::{RunInstructions, Stop, Storage};
use clipwright_server::ledger::{Allowance, Ledger, RunMarker};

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
        clipwright_memory::store::contract::check(&PostgresStore::new(&database, user, collection))?;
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
    files.upload(&first).await?;
    files.upload(&twin).await?;
    stores.evict(0, SystemTime::UNIX_EPOCH).await?;
    assert!(first.exists() && twin.exists() && unlisted.exists());
    stores.evict(20, SystemTime::now()).await?;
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
    stores.evict(u64::MAX, SystemTime::UNIX_EPOCH).await?;
    assert!(!home.exists());
    Ok(())
}

async fn a_later_claim_shuts_out_the_writer_and_its_files(
    node: &Node,
    stores: &Stores,
) -> Result<(), Box<dyn std::error::Error>> {
    let (coordinator, session): (_, SessionId) = (Arc::clone(&node.cluster.coordinator), "fenced".parse()?);
    let marker =
        RunMarker { user: "ann".into(), session: session.clone(), run: "new".into(), first_seq: 0, approve_all: false };
    assert!(
        !coordinator.reserve(&RunMarker { first_seq: 1, ..marker.clone() }, &RunInstructions::default(), None).await?
    );
    assert!(coordinator.reserve(&marker, &RunInstructions::default(), None).await?);
    assert!(
        !coordinator
            .reserve(&RunMarker { run: "second".into(), ..marker.clone() }, &RunInstructions::default(), None)
            .await?
    );
    assert!(coordinator.claim("ann", &session, "too soon", Some(10)).await?.is_none());
    coordinator.hand_over(&marker).await?;
    assert!(coordinator.claim("ann", &session, "a server", None).await?.is_none());

    let folder = stores.sessions("ann").folder_path(&session);
    let first = coordinator.claim("ann", &session, "first", Some(10)).await?.ok_or("not claimed")?.marker;
    let store = stores.sessions_for(&first, vec![folder.clone()]);
    let mut writer = store.logs.lock(&session).await?;
    let [kept, gone, late, unfinished] = ["kept", "gone", "late", ".tmp-render/part"].map(|name| folder.join(name));
    [&kept, &gone, &unfinished].into_iter().try_for_each(|path| write(path, "first"))?;
    writer.append(&[result(&session, 0)?]).await?;
    fs::remove_file(&gone)?;
    writer.append(&[result(&session, 1)?]).await?;

    assert!(
        coordinator.stop("ann", &session, Stop::Cancel).await?
            && coordinator.stop("ann", &session, Stop::Pause).await?
    );
    let second = coordinator.claim("ann", &session, "second", Some(20)).await?.ok_or("not claimed")?;
    assert_eq!((second.tries, second.instructions.stop), (2, Some(Stop::Cancel)));
    assert!(coordinator.claim("ann", &session, "overtaken", Some(15)).await?.is_none());
    [&kept, &late].into_iter().try_for_each(|path| write(path, "too late"))?;
    assert!(matches!(writer.append(&[result(&session, 2)?]).await, Err(Error::Unavailable(_))));
    assert!(writer.append_masks(b"late").await.is_err() && store.logs.lock(&session).await.is_err());
    stores.database.clear_marker(&first, None).await?;
    assert_eq!(coordinator.run_status("ann", &session).await?.marker, Some(second.marker));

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
