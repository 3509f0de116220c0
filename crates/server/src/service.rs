//! The service as a whole, from start to shutdown.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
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

use crate::access::{Seal, random_text};
use crate::ledger::Ledger;
use crate::problem::Problem;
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
    pub(crate) ledger: Ledger,
    pub(crate) users: Users,
    pub(crate) seal: Seal,
    pub(crate) registered: watch::Sender<Arc<[HttpParams]>>,
    pub(crate) registering: Mutex<()>,
    /// Requests with the same idempotency key take turns at one of these.
    pub(crate) keyed: [Mutex<()>; 32],
    pub(crate) runs_at_work: AtomicUsize,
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

/// What a service keeps in its home, or makes up if it is private.
struct Kept {
    ledger: Ledger,
    secret: String,
    token: String,
    is_first_start: bool,
    lock: Option<File>,
}

impl Service {
    /// Goes on with the runs that the last process left unfinished. A home has one service at a time.
    pub async fn open(host: Arc<dyn Host>, settings: Settings, telemetry: Telemetry) -> Result<Self> {
        let kept = Kept::in_home(&settings)?;
        let service = Self::assemble(host, settings, telemetry, kept).await?;
        service.users.all().iter().for_each(|account| account.remove_partial_uploads());
        service.recover().await.map_err(refusal)?;
        tokio::spawn(service.clone().keep_up());
        Ok(service)
    }

    /// For one person at their own machine, with no listener. It may share its home with any other process, and leaves
    /// nothing there but sessions.
    pub async fn private(host: Arc<dyn Host>, settings: Settings, telemetry: Telemetry) -> Result<Self> {
        let ledger = Ledger::open(":memory:".as_ref()).map_err(Error::BadInput)?;
        let kept = Kept { ledger, secret: random_text(32), token: random_text(24), is_first_start: false, lock: None };
        Self::assemble(host, settings, telemetry, kept).await
    }

    /// The API, the MCP endpoint and the studio.
    pub fn router(&self) -> Router {
        crate::api::router(self)
    }

    /// The owner's.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Whether this start made the owner's token, which nobody has then seen.
    pub fn is_first_start(&self) -> bool {
        self.is_first_start
    }

    /// Until `stop` ends, and then drains.
    pub async fn serve(&self, listener: TcpListener, stop: impl Future<Output = ()>) -> io::Result<()> {
        // Given the router itself, axum would copy every route for each connection.
        let routes = self.router().into_make_service();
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

    /// Takes no more runs, and lets those at work finish. Any that take too long go on at the next start.
    pub async fn drain(&self) {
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

    async fn assemble(host: Arc<dyn Host>, mut settings: Settings, telemetry: Telemetry, kept: Kept) -> Result<Self> {
        AllowList::parse(&settings.tool_hosts).map_err(Error::BadInput)?;
        create_private_folder(&settings.home)?;
        settings.home = settings.home.canonicalize().map_err(at(&settings.home))?;
        let no_folder =
            || Error::BadInput(format!("{} is no folder, so it cannot be served", settings.folder.display()));
        settings.folder = settings.folder.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(no_folder)?;
        let Kept { ledger, secret, token, is_first_start, lock } = kept;
        let service = Self(Arc::new(Shared {
            users: Users::load(&ledger, &token, &settings).await.map_err(refusal)?,
            registered: watch::Sender::new(ledger.tools().await.map_err(refusal)?.into()),
            settings,
            host,
            telemetry,
            ledger,
            seal: Seal::new(&secret),
            registering: Mutex::default(),
            keyed: Default::default(),
            runs_at_work: AtomicUsize::new(0),
            webhook_clients: Clients::new(WEBHOOK_TIMEOUT),
            called_back: Notify::new(),
            tasks: TaskTracker::new(),
            interrupt: CancellationToken::new(),
            stopped: CancellationToken::new(),
            is_private: lock.is_none(),
            token,
            is_first_start,
            _lock: lock,
        }));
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

impl Kept {
    fn in_home(settings: &Settings) -> Result<Self> {
        let folder = settings.home.join("service");
        create_private_folder(&folder)?;
        let lock = File::create(folder.join("lock")).map_err(at(&folder))?;
        let taken = |_| {
            Error::BadInput(format!(
                "another service runs in {}; stop it, or name another home",
                settings.home.display()
            ))
        };
        lock.try_lock().map_err(taken)?;
        let given = settings.token.as_deref().map(str::trim).filter(|token| !token.is_empty());
        if given.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::BadInput(
                "the token must be ASCII without spaces, since it goes in a header".to_owned(),
            ));
        }
        Ok(Self {
            ledger: Ledger::open(&folder.join("ledger.sqlite")).map_err(Error::BadInput)?,
            secret: secret_in(&folder, "secret")?,
            is_first_start: given.is_none() && !folder.join("token").exists(),
            token: given.map_or_else(|| secret_in(&folder, "token"), |token| Ok(token.to_owned()))?,
            lock: Some(lock),
        })
    }
}

/// Runs work that may block, such as reading logs, off the runtime's threads.
pub(crate) async fn aside<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<T, Problem> {
    let runtime = tokio::runtime::Handle::current();
    Ok(tokio::task::spawn_blocking(move || runtime.block_on(work)).await?)
}

/// Made if it is missing or empty.
fn secret_in(folder: &Path, name: &str) -> Result<String> {
    let path = folder.join(name);
    let kept = if path.exists() { fs::read_to_string(&path).map_err(at(&path))? } else { String::new() };
    if !kept.trim().is_empty() {
        return Ok(kept.trim().to_owned());
    }
    let secret = random_text(24);
    let write = || {
        // A temporary file is its owner's alone.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{secret}")?;
        file.persist(&path)?.sync_all()
    };
    write().map_err(at(&path))?;
    Ok(secret)
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}

fn refusal(problem: Problem) -> Error {
    Error::BadInput(problem.detail)
}
