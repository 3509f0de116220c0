//! Brings the tables up to date. A migration that has been released never changes.

use clipwright_harness::{Error, Result};
use tokio_postgres::Client;

use super::failure;

const MIGRATIONS: &[&str] = &[include_str!("../../migrations/1.sql"), include_str!("../../migrations/2.sql")];

/// Machines that start together take turns, and each migration is made whole or not at all.
pub(super) async fn run(client: &mut Client) -> Result<()> {
    let migrate = async {
        let transaction = client.transaction().await?;
        let begin = "SELECT pg_advisory_xact_lock(hashtext('clipwright migrations'));
            CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, made timestamptz NOT NULL DEFAULT now())";
        transaction.batch_execute(begin).await?;
        let made = transaction.query_one("SELECT count(*) FROM migrations", &[]).await?.get::<_, i64>(0) as usize;
        for (version, migration) in (1_i32..).zip(MIGRATIONS).skip(made) {
            transaction.batch_execute(migration).await?;
            transaction.execute("INSERT INTO migrations VALUES ($1)", &[&version]).await?;
        }
        transaction.commit().await.map(|()| made)
    };
    match migrate.await.map_err(failure)? > MIGRATIONS.len() {
        true => Err(Error::BadInput("the database was set up by a later release; upgrade to use it".to_owned())),
        false => Ok(()),
    }
}
