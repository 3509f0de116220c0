//! One connection to a server, from its handshake until it is dropped.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clipwright_harness::{Effect, ListedTool, ToolSpec};
use rmcp::model::{ClientConfig, Implementation, ProtocolVersion, SubscriptionFilter};
use rmcp::service::{ClientCacheConfig, ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ClientHandler, Peer, RoleClient};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::child::Child;
use super::fault::Fault;
use super::{McpParams, remote};
use crate::output;
use crate::secrets::Secrets;

/// A list must fit, however small results are kept.
const LEAST_MESSAGE_BYTES: usize = 4 << 20;
/// Each tool is described in every request to the model.
const MOST_TOOLS: usize = 256;

pub(super) struct Connection {
    pub(super) client: RunningService<RoleClient, Listener>,
    pub(super) secrets: Arc<Secrets>,
    /// The last list may be out of date.
    pub(super) is_stale: Arc<AtomicBool>,
    /// A request was lost on it, so the next one takes a new connection.
    pub(super) is_broken: AtomicBool,
    child: Option<Child>,
}

/// Offers a server nothing: no roots, no sampling and no questions to the user.
pub(super) struct Listener {
    is_stale: Arc<AtomicBool>,
}

impl Connection {
    pub(super) async fn open(params: &McpParams, base: &Path) -> Result<Self, String> {
        let (is_stale, began) = (Arc::new(AtomicBool::new(true)), Instant::now());
        let deadline = began.checked_add(params.start_timeout.0).ok_or("`start_timeout` is too long")?;
        let listener = Listener { is_stale: Arc::clone(&is_stale) };
        let most_bytes = params.most_result_bytes().max(LEAST_MESSAGE_BYTES);
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let (greeted, secrets, child) = match &params.url {
            Some(url) => {
                let (transport, secrets) =
                    remote::transport(url, params, most_bytes).await.map_err(|why| why.message)?;
                (
                    timeout_at(deadline, Box::pin(listener.serve_with_lifecycle(transport, lifecycle))).await,
                    secrets,
                    None,
                )
            }
            None => {
                let (child, (from, to), secrets) = Child::start(params, base).await.map_err(|why| why.message)?;
                let transport = AsyncRwTransport::new_client(from, to).with_max_line_length(most_bytes);
                let greeted = timeout_at(deadline, Box::pin(listener.serve_with_lifecycle(transport, lifecycle))).await;
                (greeted, secrets, Some(child))
            }
        };
        let client = match greeted.map_or_else(|_| Err(timeout_fault(params)), |greeted| greeted.map_err(Fault::from)) {
            Ok(client) => client,
            Err(fault) => return Err(explain(&fault, &secrets, child.as_ref()).await),
        };
        // A cached list would hide a change, and a server that has gone.
        client.set_response_cache_config(ClientCacheConfig::disabled()).await;
        tokio::spawn(subscribe_to_changes(client.peer().clone(), Arc::clone(&is_stale)));
        Ok(Self { client, secrets, is_stale, is_broken: AtomicBool::new(false), child })
    }

    pub(super) fn is_open(&self) -> bool {
        !self.is_broken.load(Ordering::Relaxed) && !self.client.is_transport_closed()
    }

    /// The server's tools, sorted by name, since a mere change of order would start an epoch.
    pub(super) async fn list(&self, params: &McpParams) -> Result<Vec<ListedTool>, String> {
        self.is_stale.store(false, Ordering::Relaxed);
        let answer = timeout(params.start_timeout.0, self.client.list_all_tools()).await;
        let mut tools = match answer.map_or_else(|_| Err(timeout_fault(params)), |answer| answer.map_err(Fault::from)) {
            Ok(tools) => tools,
            Err(fault) => {
                self.is_broken.store(true, Ordering::Relaxed);
                return Err(self.explain(&fault).await);
            }
        };
        tools.retain(|tool| params.takes(&tool.name));
        if tools.len() > MOST_TOOLS {
            return Err(format!("it has {} tools, and {MOST_TOOLS} can be used; choose with `tools`", tools.len()));
        }
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tools.into_iter().map(|tool| self.listed(tool)).collect())
    }

    /// The fault as one line that holds no secret.
    pub(super) async fn explain(&self, fault: &Fault) -> String {
        explain(fault, &self.secrets, self.child.as_ref()).await
    }

    /// No hint stands for `repeatable`: an idempotent call may still change the world.
    fn listed(&self, tool: rmcp::model::Tool) -> ListedTool {
        let only_reads = tool.annotations.is_some_and(|hints| hints.read_only_hint == Some(true));
        let mut schema = Arc::unwrap_or_clone(tool.input_schema);
        schema.insert("type".to_owned(), "object".into());
        let (mut description, mut parameters) = (tool.description.unwrap_or_default().into(), Value::from(schema));
        self.secrets.scrub(&mut description);
        self.secrets.scrub_json(&mut parameters);
        ListedTool {
            spec: ToolSpec { name: tool.name.into(), description, parameters },
            claimed_effect: if only_reads { Effect::Reads } else { Effect::External },
        }
    }
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.client_info = Implementation::new("clipwright", env!("CARGO_PKG_VERSION"));
        info
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.is_stale.store(true, Ordering::Relaxed);
    }
}

/// A server that has no handshake tells of changes only to those who subscribe.
async fn subscribe_to_changes(peer: Peer<RoleClient>, is_stale: Arc<AtomicBool>) {
    let Some(server) = peer.peer_info().filter(|server| !server.protocol_version.has_initialize()) else { return };
    if server.capabilities.tools.as_ref().is_none_or(|tools| tools.list_changed != Some(true)) {
        return;
    }
    let mut wanted = SubscriptionFilter::default();
    wanted.tools_list_changed = Some(true);
    let Ok(mut changes) = peer.listen(wanted).await else { return };
    while let Ok(Some(_)) = changes.next().await {
        is_stale.store(true, Ordering::Relaxed);
    }
    is_stale.store(true, Ordering::Relaxed);
}

async fn explain(fault: &Fault, secrets: &Secrets, child: Option<&Child>) -> String {
    let why = output::beginning(fault.text().as_bytes(), secrets);
    match (fault, child) {
        (Fault::Lost(_), Some(child)) => output::with_detail(why, &child.stderr_tail(secrets).await),
        _ => why,
    }
}

fn timeout_fault(params: &McpParams) -> Fault {
    Fault::Lost(format!("it did not answer within {}", params.start_timeout))
}
