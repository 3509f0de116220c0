//! Any agent as a service, by itself or inside another application.
//!
//! ```no_run
//! use clipwright::server::{Service, Settings, Telemetry};
//! use clipwright::{Catalogue, Config};
//!
//! # async fn mount() -> Result<axum::Router, Box<dyn std::error::Error>> {
//! let catalogue = Catalogue::new("/srv/clipwright".into());
//! let settings = Settings::new(catalogue.home.clone(), "/srv/footage".into(), "https://example.com/agent/".parse()?);
//! let service = Service::open(catalogue.host(Config::read("agent.yaml".as_ref())?), settings, Telemetry::default()).await?;
//! let application = axum::Router::new().nest_service("/agent", service.router());
//! # Ok(application)
//! # }
//! ```

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use clipwright_server::*;
pub use clipwright_telemetry::Telemetry;
use clipwright_tools::HttpParams;

use crate::store::Store;
use crate::studio::STUDIO;
use crate::{Agent, Catalogue, Config, Model, Plugin, Result, Role, SessionId, async_trait};

/// [`clipwright_server::Service`] with the studio as its web page, unless [`Settings::page`] gives another.
#[derive(Clone)]
pub struct Service(clipwright_server::Service);

impl Service {
    /// See [`clipwright_server::Service::open`].
    pub async fn open(host: Arc<dyn Host>, settings: Settings, telemetry: Telemetry) -> Result<Self> {
        clipwright_server::Service::open(host, with_studio(settings), telemetry).await.map(Self)
    }

    /// See [`clipwright_server::Service::private`].
    pub async fn private(host: Arc<dyn Host>, settings: Settings, telemetry: Telemetry) -> Result<Self> {
        clipwright_server::Service::private(host, with_studio(settings), telemetry).await.map(Self)
    }

    /// See [`clipwright_server::Service::in_cluster`].
    pub async fn in_cluster(
        host: Arc<dyn Host>,
        settings: Settings,
        telemetry: Telemetry,
        cluster: cluster::Cluster,
    ) -> Result<Self> {
        clipwright_server::Service::in_cluster(host, with_studio(settings), telemetry, cluster).await.map(Self)
    }
}

impl std::ops::Deref for Service {
    type Target = clipwright_server::Service;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

fn with_studio(settings: Settings) -> Settings {
    Settings { page: settings.page.or(Some(STUDIO)), ..settings }
}

/// The agent of one config.
pub(crate) struct ConfiguredHost {
    pub(crate) catalogue: Catalogue,
    config: Config,
    /// All users share the models, so that a provider's rate limit and breaker hold for the service as a whole.
    models: OnceLock<BTreeMap<Role, Arc<dyn Model>>>,
}

impl Catalogue {
    pub fn host(self, config: Config) -> Arc<dyn Host> {
        let configured = ConfiguredHost { catalogue: self, config, models: OnceLock::new() };
        #[cfg(feature = "video")]
        if configured.config.agent.tools.iter().any(|tools| tools.provider == crate::video::PROVIDER) {
            return Arc::new(crate::video_host::VideoHost(configured));
        }
        Arc::new(configured)
    }
}

impl ConfiguredHost {
    fn build(&self, catalogue: &Catalogue, registered: &[HttpParams]) -> Result<Agent> {
        let mut config = self.config.clone();
        for tool in registered {
            config
                .agent
                .tools
                .push(Plugin { params: serde_json::from_value(serde_json::to_value(tool)?)?, ..Plugin::named("http") });
        }
        let agent = catalogue.build(&config)?;
        Ok(Agent { models: self.models.get_or_init(|| agent.models.clone()).clone(), ..agent })
    }
}

#[async_trait]
impl Host for ConfiguredHost {
    fn agent(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent> {
        self.build(&self.catalogue.of_user(home), registered)
    }

    fn agent_among_users(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent> {
        let mut catalogue = self.catalogue.of_user(home);
        catalogue.has_several_users = true;
        self.build(&catalogue, registered)
    }

    async fn remove_sessions(&self, home: &Path, store: &Store, sessions: &[SessionId]) -> Result<()> {
        self.catalogue.of_user(home).remove_from(store, sessions).await
    }
}
