//! The service as a whole, from start to shutdown.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use clipwright_harness::store::create_private_folder;
use clipwright_harness::{CancellationToken, Error, Result};
use clipwright_telemetry::Telemetry;
use clipwright_tools::{AllowList, Clients, HttpParams};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, Notify, watch};
use tokio::time::timeout;
use tokio_util::task::TaskTracker;

use crate::access::TokenSigner;
use crate::cluster::Cluster;
use crate::ledger::Ledger;
use crate::problem::Problem;
use crate::startup::StartupState;
use crate::users::{Caller, OWNER, Users};
use crate::{Host, Settings};

/// How long paused runs get to end their step, and then how long clients get to read the last of their streams.
const GRACE: Duration = Duration::from_secs(4);
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Service(Arc<Shared>);

pub struct Shared {
    pub(crate) settings: Settings,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) telemetry: Telemetry,
    pub(crate) ledger: Arc<dyn Ledger>,
    pub(crate) cluster: Option<Cluster>,
    /// The revision of the cluster's users and tools, as they are known here.
    pub(crate) revision: AtomicU64,
    pub(crate) users: Users,
    pub(crate) signer: TokenSigner,
    pub(crate) registered: watch::Sender<Arc<[HttpParams]>>,
    pub(crate) registering: Mutex<()>,
    /// Requests with the same idempotency key take turns at one of these.
    pub(crate) keyed: [Mutex<()>; 32],
    pub(crate) webhook_clients: Clients,
    pub(crate) called_back: Notify,
    /// Runs, and what follows from them. Closed once the service drains.
    pub(crate) tasks: TaskTracker,
    /// Pauses every run until the next start.
    pub(crate) interrupt: CancellationToken,
    pub(crate) stopped: CancellationToken,
    /// Outputs go to the folder being served, which is then one person's own.
    pub(crate) is_private: bool,
    token: String,
    is_first_start: bool,
    _lock: Option<File>,
}

impl Service {
    /// Resumes the runs that the last process left unfinished. A home has one service at a time.
    pub async fn open(host: Arc<dyn Host>, settings: Settings, telemetry: Telemetry) -> Result<Self> {
        let startup = StartupState::in_home(&settings)?;
        let service = Self::assemble(host, settings, telemetry, startup, None).await?;
        service.users.all().iter().for_each(|account| account.remove_partial_uploads());
        service.recover().await.map_err(refusal)?;
        tokio::spawn(service.clone().run_maintenance());
        Ok(service)
    }

    /// A service for one person at their own machine, with no listener. It may share its home with any other process,
    /// and leaves nothing there but sessions.
    pub async fn private(host: Arc<dyn Host>, settings: Settings, telemetry: Telemetry) -> Result<Self> {
        Self::assemble(host, settings, telemetry, StartupState::ephemeral()?, None).await
    }

    /// One of a cluster's servers or workers. It runs nothing but what [`Self::advance`] is called for.
    pub async fn in_cluster(
        host: Arc<dyn Host>,
        settings: Settings,
        telemetry: Telemetry,
        cluster: Cluster,
    ) -> Result<Self> {
        let (startup, settings) =
            (StartupState::of(&cluster, &settings)?, Settings { owner: cluster.owner.clone(), ..settings });
        let service = Self::assemble(host, settings, telemetry, startup, Some(cluster)).await?;
        tokio::spawn(service.clone().run_maintenance());
        Ok(service)
    }

    /// The API, the MCP endpoint and the web page.
    pub fn router(&self) -> Router {
        crate::api::router(self)
    }

    /// The owner's token.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Whether this start made the owner's token, which nobody has then seen.
    pub fn is_first_start(&self) -> bool {
        self.is_first_start
    }

    /// Serves until `stop` ends, and then drains.
    pub async fn serve(&self, listener: TcpListener, stop: impl Future<Output = ()>) -> io::Result<()> {
        self.serve_routes(self.router(), listener, stop).await
    }

    /// Like [`Self::serve`], for a worker, which answers only for its health and metrics.
    pub async fn serve_probes(&self, listener: TcpListener, stop: impl Future<Output = ()>) -> io::Result<()> {
        self.serve_routes(crate::api::probes(self), listener, stop).await
    }

    async fn serve_routes(
        &self,
        routes: Router,
        listener: TcpListener,
        stop: impl Future<Output = ()>,
    ) -> io::Result<()> {
        // Given the router itself, axum would copy every route for each connection.
        let routes = routes.into_make_service();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, routes).with_graceful_shutdown(self.stopped.clone().cancelled_owned());
        let ending = async {
            stop.await;
            self.drain().await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            served = serving => served,
            () = ending => Ok(()),
        }
    }

    /// Takes no more runs, and lets the active ones finish. Any that take too long go on at the next start.
    pub async fn drain(&self) {
        if self.stopped.is_cancelled() {
            return;
        }
        self.tasks.close();
        if timeout(self.settings.drain, self.tasks.wait()).await.is_err() {
            self.interrupt.cancel();
            let _ = timeout(GRACE, self.tasks.wait()).await;
        }
        self.stopped.cancel();
    }

    pub(crate) fn owner(&self) -> Caller {
        self.users.holder_of(&self.token).expect("the owner cannot be removed")
    }

    async fn assemble(
        host: Arc<dyn Host>,
        mut settings: Settings,
        telemetry: Telemetry,
        startup: StartupState,
        cluster: Option<Cluster>,
    ) -> Result<Self> {
        AllowList::parse(&settings.tool_hosts).map_err(Error::BadInput)?;
        create_private_folder(&settings.home)?;
        settings.home = settings.home.canonicalize().map_err(Error::at(&settings.home))?;
        let no_folder =
            || Error::BadInput(format!("{} is no folder, so it cannot be served", settings.folder.display()));
        settings.folder = settings.folder.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(no_folder)?;
        let StartupState { ledger, secret, token, is_first_start, lock } = startup;
        let service = Self(Arc::new(Shared {
            users: Users::default(),
            registered: watch::Sender::default(),
            revision: AtomicU64::new(0),
            settings,
            host,
            telemetry,
            ledger,
            signer: TokenSigner::new(&secret),
            registering: Mutex::default(),
            keyed: Default::default(),
            webhook_clients: Clients::new(WEBHOOK_TIMEOUT),
            called_back: Notify::new(),
            tasks: TaskTracker::new(),
            interrupt: CancellationToken::new(),
            stopped: CancellationToken::new(),
            is_private: lock.is_none() && cluster.is_none(),
            cluster,
            token,
            is_first_start,
            _lock: lock,
        }));
        service.load_users().await.map_err(refusal)?;
        service.load_tools().await.map_err(refusal)?;
        // A fault in the agent file is the operator's to see now, not a user's later.
        service.agent_of(&*service.users.named(OWNER).map_err(refusal)?).await.map_err(refusal)?;
        Ok(service)
    }
}

impl std::ops::Deref for Service {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// Runs work that may block, such as reading logs, off the runtime's threads.
pub(crate) async fn run_blocking<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T, Problem> {
    let runtime = tokio::runtime::Handle::current();
    Ok(tokio::task::spawn_blocking(move || runtime.block_on(work)).await?)
}

fn refusal(problem: Problem) -> Error {
    Error::BadInput(problem.detail)
}
