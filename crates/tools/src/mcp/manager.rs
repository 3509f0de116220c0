//! Keeps a connection to a server, and makes another when that is lost.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clipwright_harness::ListedTool;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::McpParams;
use super::connection::Connection;
use crate::safety::Domains;

/// A server that gave no list is left alone for this many times as long as that took, so a hanging one slows a run little.
const BACKOFF_FACTOR: u32 = 4;
const SHORTEST_BACKOFF: Duration = Duration::from_secs(1);

type List = Result<Vec<ListedTool>, String>;

pub(super) struct ConnectionManager {
    pub(super) params: McpParams,
    pub(super) base: PathBuf,
    /// Where URL arguments may point.
    pub(super) domains: Domains,
    /// Calls that are under way keep theirs, so replacing it cuts none of them off.
    connection: Mutex<Option<Arc<Connection>>>,
    last: Mutex<Option<LastListing>>,
}

struct LastListing {
    list: List,
    ended: Instant,
    took: Duration,
}

impl ConnectionManager {
    pub(super) fn new(params: McpParams, base: &Path) -> Result<Self, String> {
        let domains = params.safety.clone().unwrap_or_default().parsed_domains()?;
        Ok(Self { params, base: base.to_owned(), domains, connection: Mutex::default(), last: Mutex::default() })
    }

    pub(super) async fn connection(&self) -> Result<Arc<Connection>, String> {
        let mut kept = self.connection.lock().await;
        let connection = match kept.take().filter(|connection| connection.is_open()) {
            Some(open) => open,
            None => Arc::new(Connection::open(&self.params, &self.base).await?),
        };
        Ok(Arc::clone(kept.insert(connection)))
    }

    pub(super) async fn list(&self) -> List {
        let asked = Instant::now();
        // Runs that waited for the same attempt share its end.
        self.list_unless(async |last| last.ended > asked).await
    }

    pub(super) async fn list_again(&self) -> List {
        self.list_unless(async |last| match (&last.list, self.open_connection().await) {
            (_, Some(connection)) => !connection.is_stale.load(Ordering::Relaxed),
            (Err(_), None) => last.ended.elapsed() < SHORTEST_BACKOFF.max(last.took * BACKOFF_FACTOR),
            (Ok(_), None) => false,
        })
        .await
    }

    async fn list_unless(&self, stands: impl AsyncFnOnce(&LastListing) -> bool) -> List {
        let mut kept = self.last.lock().await;
        // Taken, so that an attempt which is dropped half-way leaves no old list to pass for a new one.
        if let Some(last) = kept.take()
            && stands(&last).await
        {
            return kept.insert(last).list.clone();
        }
        let began = Instant::now();
        let list = self.fetch().await;
        kept.insert(LastListing { list, ended: Instant::now(), took: began.elapsed() }).list.clone()
    }

    /// A connection may have died unnoticed, so only a new one's failure counts.
    async fn fetch(&self) -> List {
        if let Some(old) = self.open_connection().await {
            let list = old.list(&self.params).await;
            if list.is_ok() || old.is_open() {
                return list;
            }
        }
        self.connection().await?.list(&self.params).await
    }

    async fn open_connection(&self) -> Option<Arc<Connection>> {
        self.connection.lock().await.clone().filter(|connection| connection.is_open())
    }
}
