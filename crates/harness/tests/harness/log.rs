//! The log on disk.

use clipwright_harness::{Error, SessionId};
use serde_json::Value;

use crate::shop::{Shop, approving};

#[tokio::test]
async fn every_line_has_the_documented_fields() {
    let shop = Shop::new();
    shop.run("tea").await;
    let events: Vec<Value> = shop.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (seq, event) in events.iter().enumerate() {
        let fields: Vec<_> = event.as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(fields.join(" "), "seq ts session_id turn_id event_id parent_event_id type schema_version payload");
        assert_eq!(event["seq"], seq);
    }
    let result = events.iter().find(|event| event["type"] == "tool_result").unwrap();
    let parent = events.iter().find(|event| event["event_id"] == result["parent_event_id"]).unwrap();
    assert_eq!((&parent["type"], &parent["payload"]["id"]), (&"tool_call".into(), &result["payload"]["id"]));
}

#[tokio::test]
async fn damage_is_reported_by_line_and_the_rest_stays_readable() {
    let shop = Shop::new();
    shop.run("tea").await;
    let mut lines: Vec<_> = shop.log().lines().map(str::to_owned).collect();
    lines[4].truncate(30);
    std::fs::write(shop.log_path(), lines.join("\n") + "\n").unwrap();
    let history = shop.history().await;
    assert_eq!((history.damage.len(), history.damage[0].line, history.events.len()), (1, 5, lines.len() - 1));
    assert!(matches!(shop.agent.resume(&shop.session, approving()).await, Err(Error::Damaged { .. })));
}

#[tokio::test]
async fn a_log_saved_by_an_editor_still_grows_rightly() {
    let shop = Shop::new();
    shop.run("tea").await;
    std::fs::write(shop.log_path(), shop.log().trim_end().replace('\n', "\r\n")).unwrap();
    shop.run("again").await;
    let history = shop.history().await;
    assert_eq!((history.damage.len(), history.turns().len(), shop.divergence().await), (0, 2, None));
}

#[tokio::test]
async fn large_payloads_go_to_blobs_and_leave_with_the_session() {
    let shop = Shop::new();
    let item = "tea ".repeat(100_000);
    shop.run(&item).await;
    assert!(shop.log().len() < 20_000);
    assert_eq!((&shop.history().await.turns()[0].request.text, shop.divergence().await), (&item, None));
    shop.agent.store.remove(&shop.session).await.unwrap();
    assert!(!shop.log_path().exists() && !shop.home.path().join("sessions/order").exists());
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_a_session() {
    use std::os::unix::fs::PermissionsExt;
    let shop = Shop::new();
    shop.run("tea").await;
    for path in [shop.log_path(), shop.home.path().join("sessions/order")] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_session_id_cannot_name_a_path() {
    for name in ["", "..", "../other", "a/b", "-rf", "a b"] {
        assert!(name.parse::<SessionId>().is_err(), "{name}");
    }
    assert!("旅行-2026.v2".parse::<SessionId>().is_ok());
}

#[tokio::test]
async fn the_disk_keeps_the_stores_contract() {
    let home = tempfile::tempdir().unwrap();
    clipwright_harness::store::contract::check(&clipwright_harness::store::Store::on_disk(home.path())).await.unwrap();
}
