//! What an operator decides.

use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use crate::Page;

#[derive(Clone)]
pub struct Settings {
    /// Holds all that the service stores. The owner's sessions are those that the command line has in it. Absolute.
    pub home: PathBuf,
    /// The absolute path of the served folder. Its files can be named, but for hidden ones and `home`.
    pub folder: PathBuf,
    /// Every user can name them, and not the owner alone.
    pub shares_folder: bool,
    /// The owner's name, as tools and the long-term memory know it.
    pub owner: String,
    /// The owner's token. Without one, the first start makes one and keeps it in `home`.
    pub token: Option<String>,
    /// Where clients reach the router, with the path at which it is mounted. Its host is accepted, and tools call
    /// back to it.
    pub public_url: Url,
    /// Other names that requests may have as `Host`. Addresses and `localhost` are always accepted.
    pub hosts: Vec<String>,
    /// Where registered tools may send requests: hosts, addresses and networks.
    pub tool_hosts: Vec<String>,
    /// The environment variables that registered tools may send as headers.
    pub tool_secrets: Vec<String>,
    /// The URL that is notified of each run that waits for a person.
    pub webhook: Option<Url>,
    /// The secret sent to the webhook as a bearer token.
    pub webhook_token: Option<String>,
    /// Sessions and files that have not been used for this long are removed.
    pub retention: Option<Duration>,
    /// How many runs may be active or queued. By default [`Host::most_runs`](crate::Host::most_runs).
    pub most_runs: Option<usize>,
    pub largest_upload_bytes: u64,
    /// What each user but the owner may store, unless they have a limit of their own.
    pub storage_quota_bytes: u64,
    /// How long runs get to finish at shutdown. The rest go on at the next start.
    pub drain: Duration,
    /// How long an MCP call may take before it is answered with `running`.
    pub mcp_answer_within: Duration,
    /// The web page served at `/`, if any.
    pub page: Option<Page>,
}

impl Settings {
    pub fn new(home: PathBuf, folder: PathBuf, public_url: Url) -> Self {
        Self {
            home,
            folder,
            shares_folder: false,
            owner: crate::users::OWNER.to_owned(),
            token: None,
            public_url,
            hosts: Vec::new(),
            tool_hosts: Vec::new(),
            tool_secrets: Vec::new(),
            webhook: None,
            webhook_token: None,
            retention: None,
            most_runs: None,
            largest_upload_bytes: 20_000_000_000,
            storage_quota_bytes: 50_000_000_000,
            drain: Duration::from_secs(20),
            mcp_answer_within: Duration::from_secs(45),
            page: None,
        }
    }

    /// The path at which clients find this route.
    pub(crate) fn path_of(&self, route: &[&str]) -> String {
        self.url_of(route).path().to_owned()
    }

    pub(crate) fn url_of(&self, route: &[&str]) -> Url {
        let mut url = self.public_url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(["api", "v1"]).extend(route);
        }
        url
    }
}
