//! Wakes those who follow a session when it changes. A notice says nothing but which session that is.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use clipwright_harness::SessionId;
use futures::{StreamExt, stream};
use tokio::sync::watch;
use tokio_postgres::AsyncMessage;

use super::Database;

pub(crate) const CHANNEL: &str = "clipwright";
/// Every server and worker has a share of this lock.
pub(crate) const NODE_LOCK: &str = "hashtext('clipwright nodes')";

#[derive(Clone, Default)]
pub(crate) struct Notifications(Arc<Mutex<HashMap<String, watch::Sender<()>>>>);

pub(crate) fn topic(user: &str, session: &SessionId) -> String {
    format!("{user}/{session}")
}

impl Notifications {
    pub(crate) fn watch(&self, user: &str, session: &SessionId) -> watch::Receiver<()> {
        let mut watched = self.watched();
        watched.retain(|_, watchers| !watchers.is_closed());
        watched.entry(topic(user, session)).or_default().subscribe()
    }

    pub(crate) async fn listen(self, database: Database) {
        loop {
            if let Err(error) = self.listen_once(&database).await {
                tracing::warn!("streams are slow until PostgreSQL is back: {}", super::cause(&error));
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn listen_once(&self, database: &Database) -> Result<(), tokio_postgres::Error> {
        let (client, mut connection) = database.config.connect(database.tls.clone()).await?;
        let mut messages = stream::poll_fn(|context| connection.poll_message(context));
        let reading = async {
            while let Some(message) = messages.next().await.transpose()? {
                if let AsyncMessage::Notification(notice) = message {
                    self.watched().get(notice.payload()).inspect(|watchers| watchers.send_replace(()));
                }
            }
            Ok(())
        };
        let begin = format!("LISTEN {CHANNEL}; SELECT pg_advisory_lock_shared({NODE_LOCK})");
        tokio::try_join!(reading, client.batch_execute(&begin)).map(drop)
    }

    fn watched(&self) -> MutexGuard<'_, HashMap<String, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
