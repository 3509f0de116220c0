//! Temporal decides which worker advances a run, and when. It receives the user's name and the session's id, and no
//! more.

mod activity;
mod workflow;

use std::time::Duration;

use clipwright_harness::{Error, Result, SessionId};
use clipwright_server::Service;
use clipwright_server::cluster::Signal;
use temporalio_client::errors::WorkflowInteractionError;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, TlsOptions};
use temporalio_client::{WorkflowSignalOptions, WorkflowStartOptions};
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio::time::timeout;
use url::Url;

use crate::database::topic;
use activity::{Activities, HEARTBEAT, RunName};
use workflow::Run;

/// A signal that takes longer is sent again later, so that its caller is not kept waiting.
const SIGNAL_TIMEOUT: Duration = Duration::from_secs(3);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Workflow tasks only decide what comes next, which takes no time.
const WORKFLOW_TASKS_AT_ONCE: usize = 8;

pub struct TemporalSettings {
    /// Temporal's address. With `https`, the platform's certificates are trusted.
    pub url: Url,
    pub namespace: String,
    /// Two clusters in one namespace need a queue each.
    pub queue: String,
    pub api_key: Option<String>,
}

#[derive(Clone)]
pub struct Temporal {
    client: Client,
    namespace: String,
    queue: String,
}

impl Temporal {
    pub async fn connect(TemporalSettings { url, namespace, queue, api_key }: TemporalSettings) -> Result<Self> {
        let tls = (url.scheme() == "https").then(TlsOptions::default);
        let options = ConnectionOptions::new(url).maybe_tls_options(tls).maybe_api_key(api_key).build();
        let connection =
            timeout(CONNECT_TIMEOUT, Connection::connect(options)).await.map_err(failure)?.map_err(failure)?;
        let client = Client::new(connection, ClientOptions::new(&namespace).build()).map_err(failure)?;
        // Connecting does not show that the namespace exists.
        let counted = client.count_workflows("WorkflowId = ''", Default::default());
        timeout(CONNECT_TIMEOUT, counted).await.map_err(failure)?.map_err(failure)?;
        Ok(Self { client, namespace, queue })
    }

    pub(crate) fn queue_name(&self) -> String {
        format!("{}/{}", self.namespace, self.queue)
    }

    /// Starts the run's workflow if the session has none.
    pub(crate) async fn signal(&self, user: &str, session: &SessionId, signal: Signal) -> Result<()> {
        let name = RunName { user: user.to_owned(), session: session.clone() };
        let options = WorkflowStartOptions::new(&self.queue, self.id_of(user, session)).build();
        let sent = self.client.signal_with_start_workflow(Run::run, name, Run::tell, signal, options);
        timeout(SIGNAL_TIMEOUT, sent).await.map_err(failure)?.map(drop).map_err(failure)
    }

    pub(crate) async fn signal_if_running(&self, user: &str, session: &SessionId, signal: Signal) -> Result<()> {
        let workflow = self.client.get_workflow_handle::<Run>(self.id_of(user, session));
        let sent = workflow.signal(Run::tell, signal, WorkflowSignalOptions::default());
        match timeout(SIGNAL_TIMEOUT, sent).await.map_err(failure)? {
            Err(WorkflowInteractionError::NotFound(_)) => Ok(()),
            sent => sent.map_err(failure),
        }
    }

    /// Advances so many runs at a time. Once `stop` has ended it takes no more, and returns when those are done.
    pub(crate) async fn work(&self, service: Service, runs: usize, stop: impl Future<Output = ()>) -> Result<()> {
        let runtime = Runtime::from_current_tokio(Default::default()).map_err(failure)?;
        let slots = TunerHolder::builder()
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(runs))
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_TASKS_AT_ONCE))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        let options = WorkerOptions::new(&self.queue)
            .tuner(slots.build())
            // A history is a few events. With none cached, no workflow waits for a worker that has died.
            .max_cached_workflows(0)
            .max_heartbeat_throttle_interval(HEARTBEAT)
            .register_workflow::<Run>()
            .map_err(failure)?
            .register_activities(Activities { service });
        let mut worker = Worker::new(&runtime, self.client.clone(), options.build()).map_err(failure)?;
        let shut_down = worker.shutdown_handle();
        let stopping = async {
            stop.await;
            shut_down();
            std::future::pending().await
        };
        tokio::select! {
            worked = worker.run() => worked.map_err(failure),
            never = stopping => never,
        }
    }

    fn id_of(&self, user: &str, session: &SessionId) -> String {
        format!("{}/{}", self.queue, topic(user, session))
    }
}

fn failure(error: impl std::error::Error) -> Error {
    let root = std::iter::successors(error.source(), |cause| cause.source()).last();
    Error::Unavailable(format!("cannot use Temporal: {}", root.map_or_else(|| error.to_string(), ToString::to_string)))
}
