//! `serve` and `mcp`.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::Args;
use clipwright::server::{Service, Settings, mcp};
use clipwright::{Error, Period, Result};
use tokio::net::{TcpListener, TcpSocket};
use url::Url;

use super::choices::Choices;
use super::cluster_args::ClusterArgs;
use super::turns::cancel_on_signal;
use super::{App, Exit, local_user, note, say};

/// Connections that may wait to be accepted.
const BACKLOG: u32 = 4096;

#[derive(Debug, Args)]
pub struct Serve {
    /// The address to listen on. Port 0 takes any that is free.
    #[arg(long, env = "CLIPWRIGHT_LISTEN", default_value = "127.0.0.1:8080", value_parser = address, value_name = "HOST:PORT")]
    listen: SocketAddr,
    #[command(flatten)]
    shared: ServiceArgs,
}

#[derive(Debug, Args)]
pub struct Mcp {
    /// Serve streamable HTTP at /mcp on this address, as `serve` does, in place of standard input and output.
    #[arg(long, value_parser = address, value_name = "HOST:PORT")]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    shared: ServiceArgs,
}

#[derive(Debug, Args)]
pub(super) struct ServiceArgs {
    /// A folder whose files every user can name [default: the working folder, for the owner alone]
    #[arg(long, env = "CLIPWRIGHT_FOLDER", value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Where clients and tools reach the service, if that is through a proxy.
    #[arg(long, env = "CLIPWRIGHT_PUBLIC_URL", value_parser = web_url, value_name = "URL")]
    pub(super) public_url: Option<Url>,
    /// Another name that the service answers to.
    #[arg(long = "host", env = "CLIPWRIGHT_HOSTS", value_delimiter = ',', value_name = "NAME")]
    hosts: Vec<String>,
    /// A host, address or network that registered tools may call.
    #[arg(long = "tool-host", env = "CLIPWRIGHT_TOOL_HOSTS", value_delimiter = ',', value_name = "HOST|CIDR")]
    tool_hosts: Vec<String>,
    /// An environment variable that registered tools may send as a header.
    #[arg(long = "tool-secret", env = "CLIPWRIGHT_TOOL_SECRETS", value_delimiter = ',', value_name = "VARIABLE")]
    tool_secrets: Vec<String>,
    /// Told of each run that waits for a person, with CLIPWRIGHT_WEBHOOK_TOKEN as its bearer token.
    #[arg(long, env = "CLIPWRIGHT_WEBHOOK", hide_env_values = true, value_parser = web_url, value_name = "URL")]
    webhook: Option<Url>,
    /// Remove the service's sessions and files once unused for this long, such as 30d [default: never]
    #[arg(long, env = "CLIPWRIGHT_RETENTION", value_parser = retention, value_name = "TIME")]
    retention: Option<Period>,
    /// The most runs at work or queued [default: 4 a core with the video tools, else 2000, as in a cluster]
    #[arg(long, env = "CLIPWRIGHT_MAX_RUNS", value_name = "N")]
    max_runs: Option<std::num::NonZeroUsize>,
    /// The largest upload [default: 20GB]
    #[arg(long, env = "CLIPWRIGHT_MAX_UPLOAD", value_name = "SIZE")]
    max_upload: Option<bytesize::ByteSize>,
    /// What each user but the owner may store, unless they have a limit of their own [default: 50GB]
    #[arg(long, env = "CLIPWRIGHT_STORAGE_QUOTA", value_name = "SIZE")]
    storage_quota: Option<bytesize::ByteSize>,
    /// How long runs get to finish at shutdown. The rest go on at the next start [default: 20s]
    #[arg(long, env = "CLIPWRIGHT_DRAIN", value_name = "TIME")]
    drain: Option<Period>,
    /// How long an MCP call may take before it is answered with `running`, and goes on [default: 45s]
    #[arg(long, env = "CLIPWRIGHT_MCP_ANSWER_WITHIN", value_name = "TIME")]
    mcp_answer_within: Option<Period>,
    #[command(flatten)]
    pub(super) choices: Choices,
    #[command(flatten)]
    pub(super) cluster: ClusterArgs,
}

impl App {
    pub(super) async fn serve(&self, Serve { listen, shared }: Serve) -> Result<Exit> {
        allow_many_files();
        let (listener, stop) = (bind(listen)?, cancel_on_signal());
        let mut address = listener.local_addr().unwrap_or(listen);
        if !address.ip().is_loopback() {
            note("warning: other machines can reach this address, and it is not encrypted; put a TLS proxy before it");
        }
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let (config, settings) = (self.config_of(&shared.choices)?, self.settings(&shared, shared.url_or(address)?)?);
        let (url, token_file) = (settings.public_url.clone(), settings.home.join("service").join("token"));
        let is_given = settings.token.is_some();
        let (service, _node) = match shared.cluster.is_named() {
            true => self.join(&shared.cluster, config, settings).await.map(|(service, node)| (service, Some(node)))?,
            false => {
                (Service::open(self.catalogue.clone().host(config), settings, self.telemetry.clone()).await?, None)
            }
        };
        say(format_args!("Listening on {url}"));
        // A log that outlives the terminal gets the token only the once that it must.
        if !is_given && (service.is_first_start() || std::io::stdout().is_terminal()) {
            say(format_args!("Token: {}\nOpen {url}#token={0}", service.token()));
        } else if !is_given {
            say(format_args!("The token is in {}", token_file.display()));
        }
        let served = service.serve(listener, stop.cancelled()).await;
        served.map(|()| Exit::Done).map_err(|source| Error::Io { path: address.to_string().into(), source })
    }

    pub(super) async fn mcp(&self, Mcp { listen, shared }: Mcp) -> Result<Exit> {
        if let Some(listen) = listen {
            return self.serve(Serve { listen, shared }).await;
        }
        let host = self.catalogue.clone().host(self.config_of(&shared.choices)?);
        let settings = self.settings(&shared, shared.url_or((Ipv4Addr::LOCALHOST, 0).into())?)?;
        let service = Service::private(host, settings, self.telemetry.clone()).await?;
        cancel_on_signal().run_until_cancelled(mcp::serve_stdio(&service)).await.transpose()?;
        Ok(Exit::Done)
    }

    pub(super) fn settings(&self, shared: &ServiceArgs, url: Url) -> Result<Settings> {
        let defaults = Settings::new(
            self.catalogue.home.clone(),
            self.folder.join(shared.folder.clone().unwrap_or_default()),
            url,
        );
        Ok(Settings {
            shares_folder: shared.folder.is_some(),
            owner: local_user(),
            token: secret("CLIPWRIGHT_TOKEN"),
            hosts: shared.hosts.clone(),
            tool_hosts: shared
                .tool_hosts
                .iter()
                .map(|host| host.trim().to_owned())
                .filter(|host| !host.is_empty())
                .collect(),
            tool_secrets: shared.tool_secrets.clone(),
            webhook: shared.webhook.clone(),
            webhook_token: secret("CLIPWRIGHT_WEBHOOK_TOKEN"),
            retention: shared.retention.map(|retention| retention.0),
            most_runs: shared.max_runs.map(usize::from),
            largest_upload_bytes: shared.max_upload.map_or(defaults.largest_upload_bytes, |size| size.as_u64()),
            storage_quota_bytes: shared.storage_quota.map_or(defaults.storage_quota_bytes, |size| size.as_u64()),
            drain: shared.drain.map_or(defaults.drain, |drain| drain.0),
            mcp_answer_within: shared.mcp_answer_within.map_or(defaults.mcp_answer_within, |time| time.0),
            ..defaults
        })
    }
}

impl ServiceArgs {
    fn url_or(&self, address: SocketAddr) -> Result<Url> {
        self.public_url.clone().map_or_else(|| web_url(&format!("http://{address}")), Ok).map_err(Error::BadInput)
    }
}

pub(super) fn secret(variable: &str) -> Option<String> {
    std::env::var(variable).ok().filter(|secret| !secret.trim().is_empty())
}

pub(super) fn bind(address: SocketAddr) -> Result<TcpListener> {
    let bound = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let another program take the port over.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    bound()
        .map_err(|error| Error::BadInput(format!("cannot listen on {address} ({error}); choose another with --listen")))
}

/// Raises the limit on open files. Each run holds its log, its lock and some connections, and the usual limit is 1,024.
pub(super) fn allow_many_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: current.max(maximum.or(Some(10_240))), maximum });
    }
}

pub(super) fn address(text: &str) -> Result<SocketAddr, String> {
    let port = text.trim_start_matches("localhost").trim_start_matches(':').parse();
    let on_loopback = port.map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| "give an address and a port, such as 127.0.0.1:8080".to_owned())
}

pub(super) fn web_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "give a URL that starts with http:// or https://".to_owned())
}

/// Someone who types `30` or `6m` most likely means days or months, and would lose everything within the hour.
fn retention(text: &str) -> Result<Period, String> {
    let unit = text.trim_start_matches(|letter: char| !letter.is_alphabetic());
    match text.parse::<Period>()? {
        period if period.0.is_zero() => Err("that would remove everything; leave it out to keep all".to_owned()),
        _ if ["", "m"].contains(&unit.trim()) => {
            Err("say whether it is days or minutes, as in 30d or 30min".to_owned())
        }
        period => Ok(period),
    }
}

#[test]
fn a_retention_needs_a_unit_that_cannot_be_misread() {
    let seconds = |text| retention(text).ok().map(|period| period.0.as_secs());
    assert_eq!(["30", "6m", "0s", "2d", "6min"].map(seconds), [None, None, None, Some(172_800), Some(360)]);
}
