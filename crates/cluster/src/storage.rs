//! Each user's stores.

use std::path::PathBuf;
use std::sync::Arc;

use clipwright_harness::store::Store;
use clipwright_harness::{Error, Result};
use clipwright_server::cluster::{Files, Storage};
use clipwright_server::home_of;
use clipwright_server::ledger::RunMarker;

use crate::files::UserFiles;
use crate::logs::{UserLogs, WritingRun};
use crate::{Bucket, Database};

#[derive(Clone)]
pub struct Stores {
    pub database: Database,
    pub bucket: Bucket,
    /// The home's absolute path, with links resolved.
    pub home: PathBuf,
}

impl Stores {
    /// A machine with another bucket would lose files, and two clusters in one would remove each other's.
    pub(crate) async fn claim_bucket(&self) -> Result<()> {
        let cluster = self.database.first("SELECT id, has_bucket FROM cluster", &[]).await?;
        let (id, has_bucket): (String, bool) = cluster.map(|row| (row.get(0), row.get(1))).unwrap_or_default();
        let refuse = |why: &str| Err(Error::BadInput(format!("the bucket, with this prefix, {why}")));
        match self.bucket.holder().await? {
            Some(holder) if holder == id => {}
            Some(_) => return refuse("belongs to a cluster with another database; give another prefix"),
            None if has_bucket => return refuse("is not the one that this cluster keeps its files in; check its URL"),
            None => self.bucket.set_holder(id).await?,
        }
        self.database.execute("UPDATE cluster SET has_bucket = true", &[]).await
    }

    pub(crate) fn files_of(&self, user: &str) -> UserFiles {
        let (database, bucket) = (self.database.clone(), self.bucket.clone());
        UserFiles { database, bucket, user: user.to_owned(), home: home_of(user, &self.home) }
    }

    fn store(&self, user: &str, run: Option<WritingRun>) -> Store {
        let logs = Arc::new(UserLogs { database: self.database.clone(), user: user.to_owned(), run });
        Store { logs: logs.clone(), blobs: logs, ..Store::on_disk(&home_of(user, &self.home)) }
    }
}

impl Storage for Stores {
    fn sessions(&self, user: &str) -> Store {
        self.store(user, None)
    }

    fn sessions_for(&self, marker: &RunMarker, folders: Vec<PathBuf>) -> Store {
        self.store(
            &marker.user,
            Some(WritingRun { name: marker.run.clone(), files: self.files_of(&marker.user), folders }),
        )
    }

    fn files(&self, user: &str) -> Arc<dyn Files> {
        Arc::new(self.files_of(user))
    }
}
