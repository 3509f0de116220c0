//! Connections to PostgreSQL, which outlast its restart.

mod migrations;
mod notifications;

use std::error::Error as _;
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Error, Result, SessionId};
use deadpool_postgres::{Manager, Object, Pool, PoolError};
use rustls_platform_verifier::ConfigVerifierExt;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep};
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Config, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

pub(crate) use notifications::{CHANNEL, NODE_LOCK, Notifications, topic};

const CONNECTIONS: usize = 8;
/// How long a statement is retried while the server is unreachable.
const RETRY_WINDOW: Duration = Duration::from_secs(30);
const RETRY_DELAY: Duration = Duration::from_millis(250);
/// A process that is paused in a transaction must not keep its locks.
const OPTIONS: &str = "-c idle_in_transaction_session_timeout=5s";

pub(crate) type Values<'a> = [&'a (dyn ToSql + Sync)];

#[derive(Clone)]
pub struct Database {
    config: Arc<Config>,
    tls: MakeRustlsConnect,
    pool: Pool,
    /// The pool for callers that block. Its connections live on a runtime of their own.
    blocking_pool: Pool,
}

impl Database {
    /// Makes the tables, or brings them up to date.
    pub async fn connect(url: &str) -> Result<Self> {
        let unusable =
            |error| format!("the database's URL cannot be used ({}); give one such as {EXAMPLE}", cause(&error));
        const EXAMPLE: &str = "postgres://USER:PASSWORD@HOST/NAME";
        let mut config: Config = url.trim().parse().map_err(|error| Error::BadInput(unusable(error)))?;
        let options = format!("{OPTIONS} {}", config.get_options().unwrap_or_default());
        config
            .options(options)
            .connect_timeout(Duration::from_secs(5))
            .tcp_user_timeout(RETRY_WINDOW)
            .keepalives_idle(RETRY_WINDOW);
        crate::choose_tls_provider();
        let tls = MakeRustlsConnect::new(rustls::ClientConfig::with_platform_verifier().map_err(unavailable)?);
        let pool = || Pool::builder(Manager::new(config.clone(), tls.clone())).max_size(CONNECTIONS).build();
        let (pool, blocking_pool) = (pool().map_err(unavailable)?, pool().map_err(unavailable)?);
        let database = Self { config: Arc::new(config), tls, pool, blocking_pool };
        migrations::run(&mut database.connection().await?).await?;
        Ok(database)
    }

    pub(crate) fn for_blocking(&self) -> Self {
        Self { pool: self.blocking_pool.clone(), ..self.clone() }
    }

    /// Runs one statement. As with [`Self::run`], it may be executed twice.
    pub(crate) async fn query(&self, sql: &str, values: &Values<'_>) -> Result<Vec<Row>> {
        self.run(|client| async move { client.query(&client.prepare_cached(sql).await?, values).await }).await
    }

    pub(crate) async fn first(&self, sql: &str, values: &Values<'_>) -> Result<Option<Row>> {
        Ok(self.query(sql, values).await?.into_iter().next())
    }

    pub(crate) async fn execute(&self, sql: &str, values: &Values<'_>) -> Result<()> {
        self.query(sql, values).await.map(drop)
    }

    /// Runs `work` on a pooled connection. If the connection is lost, `work` is done again, though it may have been
    /// committed.
    pub(crate) async fn run<T, F>(&self, work: impl Fn(Object) -> F) -> Result<T>
    where
        F: Future<Output = Result<T, tokio_postgres::Error>>,
    {
        let deadline = Instant::now() + RETRY_WINDOW;
        loop {
            let error = match self.pool.get().await {
                Ok(client) => match work(client).await {
                    Ok(done) => return Ok(done),
                    Err(error) => error,
                },
                Err(PoolError::Backend(error)) => error,
                Err(error) => return Err(unavailable(error)),
            };
            if !is_transient(&error) || Instant::now() > deadline {
                return Err(failure(error));
            }
            sleep(RETRY_DELAY).await;
        }
    }

    /// A dedicated connection, whose locks are released when it is dropped.
    pub(crate) async fn connection(&self) -> Result<Client> {
        let (client, connection) = self.config.connect(self.tls.clone()).await.map_err(failure)?;
        tokio::spawn(connection);
        Ok(client)
    }
}

pub(crate) fn failure(error: tokio_postgres::Error) -> Error {
    unavailable(cause(&error))
}

pub(crate) fn session_in(row: &Row, column: &str) -> Result<SessionId> {
    row.get::<_, &str>(column).parse()
}

pub(crate) fn number_in(row: &Row, column: &str) -> u64 {
    row.get::<_, i64>(column) as u64
}

/// JSON is kept as text, since jsonb refuses some strings.
pub(crate) fn json_in<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    Ok(serde_json::from_str(row.get::<_, Option<&str>>(column).unwrap_or("null"))?)
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("cannot use PostgreSQL: {cause}"))
}

/// The error's message without the server's detail, which may quote a row.
fn cause(error: &tokio_postgres::Error) -> String {
    let own = || error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}"));
    error.as_db_error().map_or_else(own, |refusal| refusal.message().to_owned())
}

/// A lost connection, a server that is stopping or starting, too many connections, or a deadlock.
fn is_transient(error: &tokio_postgres::Error) -> bool {
    error
        .code()
        .is_none_or(|code| ["08", "25P03", "40", "53300", "57P"].iter().any(|kind| code.code().starts_with(kind)))
}
