//! `worker` and `move-in`, and what other commands need in order to use a cluster.

use std::time::Duration;

use clipwright::cluster::{Bucket, Database, Node, Temporal, TemporalSettings, move_in};
use clipwright::server::{Service, Settings};
use clipwright::{Catalogue, Config, Error, Result};

use super::cluster_args::{ClusterArgs, DatabaseUrl, StoreArgs, Worker};
use super::serve::{allow_many_files, bind, secret};
use super::turns::cancel_on_signal;
use super::{App, Exit, local_user, say};

/// How long a worker has after the drain to report to Temporal how each attempt ended.
const REPORT_GRACE: Duration = Duration::from_secs(3);

impl App {
    pub(super) async fn worker(&self, Worker { runs, listen, shared }: Worker) -> Result<Exit> {
        allow_many_files();
        let (stop, config) = (cancel_on_signal(), self.config_of(&shared.choices)?);
        let unset = || missing("--public-url or CLIPWRIGHT_PUBLIC_URL, where tools call back to the servers");
        let settings =
            Settings { retention: None, ..self.settings(&shared, shared.public_url.clone().ok_or_else(unset)?)? };
        let listener = listen.map(bind).transpose()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runs = runs.map_or_else(|| self.catalogue.clone().host(config.clone()).runs_a_worker(cores), usize::from);
        let (service, node) = self.join(&shared.cluster, config, settings).await?;
        let address = listener.as_ref().and_then(|listener| listener.local_addr().ok());
        let probes = address.map(|address| format!(", and listening on http://{address}/")).unwrap_or_default();
        say(format_args!("Taking {runs} at a time from the queue {}{probes}", shared.cluster.temporal_queue));
        let draining = async {
            match listener {
                Some(listener) => drop(service.serve_probes(listener, stop.cancelled()).await),
                None => stop.cancelled().await,
            }
            service.drain().await;
            tokio::time::sleep(REPORT_GRACE).await;
        };
        tokio::select! {
            worked = node.work(&service, runs, stop.cancelled()) => worked?,
            () = draining => {}
        }
        service.drain().await;
        Ok(Exit::Done)
    }

    pub(super) async fn move_in(&self, stores: &StoreArgs) -> Result<Exit> {
        let ((database, bucket), host) = (open(stores).await?, self.catalogue.clone().host(Config::video()));
        let moved = move_in(database, bucket, &self.catalogue.home, &local_user(), &*host).await?;
        let home = self.catalogue.home.display();
        match self.json {
            true => say(serde_json::json!(moved)),
            false => say(format_args!(
                "Users: {}\nSessions: {}\nFiles: {}\nEntries of memory and knowledge: {}\n\
                 {home} is as it was. Give every server and worker an empty folder at that path as its home.",
                moved.users, moved.sessions, moved.files, moved.entries
            )),
        }
        Ok(Exit::Done)
    }

    pub(super) async fn join(
        &self,
        parts: &ClusterArgs,
        config: Config,
        settings: Settings,
    ) -> Result<(Service, Node)> {
        let temporal = TemporalSettings {
            url: parts.temporal_url.clone().ok_or_else(|| missing("--temporal-url or CLIPWRIGHT_TEMPORAL_URL"))?,
            namespace: parts.temporal_namespace.clone(),
            queue: parts.temporal_queue.clone(),
            api_key: secret("CLIPWRIGHT_TEMPORAL_API_KEY"),
        };
        let ((database, bucket), mut catalogue) = (open(&parts.stores).await?, self.catalogue.clone());
        catalogue.database = Some(database.clone());
        let connected = (database, bucket, Temporal::connect(temporal).await?);
        let node = Node::join(connected, &settings.home, &settings.owner, parts.disk_limit.as_u64()).await?;
        catalogue.home = settings.home.canonicalize().map_err(Error::at(&settings.home))?;
        let service =
            Service::in_cluster(catalogue.host(config), settings, self.telemetry.clone(), node.cluster.clone());
        Ok((service.await?, node))
    }

    /// The catalogue with the owner's memory and the knowledge of a cluster, if one is named.
    pub(super) async fn catalogue_on(&self, database: &DatabaseUrl) -> Result<Catalogue> {
        let mut catalogue = self.catalogue.clone();
        if let Some(url) = database.given() {
            catalogue.database = Some(Database::connect(url).await?);
        }
        Ok(catalogue)
    }
}

async fn open(StoreArgs { database, bucket_url }: &StoreArgs) -> Result<(Database, Bucket)> {
    let database = database.given().ok_or_else(|| missing("--database-url or CLIPWRIGHT_DATABASE_URL"))?;
    let bucket = bucket_url.as_ref().ok_or_else(|| missing("--bucket-url or CLIPWRIGHT_BUCKET_URL"))?;
    tokio::try_join!(Database::connect(database), Bucket::open(bucket))
}

fn missing(setting: &str) -> Error {
    Error::BadInput(format!("a cluster needs {setting}"))
}
