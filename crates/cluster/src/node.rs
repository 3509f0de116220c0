//! A server or a worker, as a member of its cluster.

use std::path::Path;
use std::sync::Arc;

use clipwright_harness::{Error, Result};
use clipwright_server::Service;
use clipwright_server::cluster::Cluster;
use tokio::task::JoinSet;

use crate::coordinator::PostgresCoordinator;
use crate::database::Notifications;
use crate::files::{claim_for_copies, keep_tidy};
use crate::{Bucket, Database, Stores, Temporal};

/// Keep it for as long as its service runs.
pub struct Node {
    pub cluster: Cluster,
    temporal: Temporal,
    _maintenance: JoinSet<()>,
}

impl Node {
    /// The first to join settles the cluster's home, bucket, queue and owner's name. Past `disk_limit_bytes`, the copies in `home`
    /// that were used longest ago are removed.
    pub async fn join(
        (database, bucket, temporal): (Database, Bucket, Temporal),
        home: &Path,
        owner: &str,
        disk_limit_bytes: u64,
    ) -> Result<Self> {
        claim_for_copies(home)?;
        let home = home.canonicalize().map_err(Error::at(home))?;
        let sql =
            "UPDATE cluster SET home = coalesce(home, $1), owner = coalesce(owner, $2), queue = coalesce(queue, $3)
            RETURNING *";
        let settled = database.first(sql, &[&home.to_string_lossy(), &owner, &temporal.queue_name()]).await?;
        let settled = settled.ok_or_else(|| Error::BadInput("the table `cluster` is empty; restore it".to_owned()))?;
        if settled.get("is_moving_in") {
            return Err(Error::BadInput(
                "a home is being moved in; wait, or run `clipwright move-in` again".to_owned(),
            ));
        }
        let agreed: &str = settled.get("home");
        if Path::new(agreed) != home {
            return Err(Error::BadInput(format!(
                "this cluster's logs name their files under {agreed}, so every machine must have its home there, not at \
                 {}; set CLIPWRIGHT_HOME",
                home.display()
            )));
        }
        let queue: &str = settled.get("queue");
        if queue != temporal.queue_name() {
            return Err(Error::BadInput(format!(
                "this cluster's namespace and queue are {queue}, not {}; give those, or stop every machine and clear \
                 `queue` in the table `cluster`",
                temporal.queue_name()
            )));
        }
        let stores = Stores { database: database.clone(), bucket, home };
        stores.claim_bucket().await?;
        let coordinator = PostgresCoordinator {
            database: database.clone(),
            temporal: temporal.clone(),
            notifications: Notifications::default(),
        };
        let mut maintenance = JoinSet::new();
        maintenance.spawn(coordinator.notifications.clone().listen(database.clone()));
        maintenance.spawn(coordinator.clone().resend_pending_signals());
        maintenance.spawn(keep_tidy(stores.clone(), disk_limit_bytes));
        let cluster = Cluster {
            ledger: Arc::new(database),
            coordinator: Arc::new(coordinator),
            storage: Arc::new(stores),
            secret: settled.get("secret"),
            owner: settled.get("owner"),
        };
        Ok(Self { cluster, temporal, _maintenance: maintenance })
    }

    /// Advances so many runs at a time. Once `stop` has ended it takes no more, and returns when those have ended or
    /// the service's drain has paused them.
    pub async fn work(&self, service: &Service, runs: usize, stop: impl Future<Output = ()>) -> Result<()> {
        self.temporal.work(service.clone(), runs, stop).await
    }
}
