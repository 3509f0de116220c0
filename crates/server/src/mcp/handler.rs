//! Speaks the protocol with one host.

use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Effect, ToolSpec, plain_schema};
use rmcp::model::{CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation};
use rmcp::model::{ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::time::Instant;

use super::calls::CurrentSession;
use super::dispatcher::Dispatcher;
use super::offer::offered;
use super::progress::Progress;
use super::reply::Reply;
use super::running::HostRequest;
use super::wording::WORDING;
use crate::problem::Problem;

/// The share of the time limit spent waiting. The rest is for the answer to reach the host.
const SHARE_TO_WAIT: f64 = 0.97;
/// Keeps a deadline within what a clock can hold.
const LONGEST_LIMIT: Duration = Duration::from_secs(7 * 24 * 3600);

/// Where the protocol has no sessions, each request is a connection.
pub(super) struct Connection {
    dispatcher: Arc<Dispatcher>,
    current: CurrentSession,
}

impl Connection {
    pub(super) fn at(dispatcher: &Arc<Dispatcher>) -> Self {
        Self { dispatcher: Arc::clone(dispatcher), current: CurrentSession::default() }
    }
}

impl ServerHandler for Connection {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("clipwright", env!("CARGO_PKG_VERSION")))
            .with_instructions(&WORDING.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let agent = self.dispatcher.service.agent_of(&self.dispatcher.caller.account).await;
        let agent = agent.map_err(|problem| ErrorData::internal_error(problem.detail, None))?;
        let profile = self.dispatcher.service.host.mcp_profile(&agent);
        let tools = ListToolsResult::with_all_items(offered(&agent, &profile).into_iter().map(described).collect());
        // An admin may register a tool at any time.
        Ok(tools.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        CallToolRequestParams { name, arguments, .. }: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (now, limit) = (Instant::now(), self.dispatcher.service.settings.mcp_answer_within.min(LONGEST_LIMIT));
        let mut request =
            HostRequest { progress: Progress::of(&context), deadline: now + limit.mul_f64(SHARE_TO_WAIT) };
        let call = self.dispatcher.call(&name, arguments.unwrap_or_default(), &self.current, &mut request);
        let ended = context.ct.run_until_cancelled(call).await.unwrap_or_else(|| Err(Problem::conflict("cancelled")));
        Ok(CallToolResponse::Complete(result_of(ended.unwrap_or_else(Reply::from))))
    }
}

/// A `repeatable` call is not idempotent as hosts mean it: a second trim cuts again.
fn described((spec, effect): (ToolSpec, Effect)) -> Tool {
    let is_external = effect == Effect::External;
    let hints = ToolAnnotations::new()
        .read_only(effect == Effect::Reads)
        .idempotent(effect == Effect::Reads)
        .destructive(is_external)
        .open_world(is_external);
    // A host may hand the schema to any vendor's model.
    let schema = plain_schema(&spec.parameters).as_object().cloned().unwrap_or_default();
    Tool::new(spec.name, spec.description, schema).with_annotations(hints)
}

/// Some hosts show their model nothing but the structured content if there is any. So a result with images has none,
/// and ends with the same JSON as text.
fn result_of(Reply { paragraphs, data, images, is_error }: Reply) -> CallToolResult {
    let mut content = vec![ContentBlock::text(paragraphs.join("\n\n"))];
    let has_images = !images.is_empty();
    content.extend(images.into_iter().map(|image| ContentBlock::image(image.base64, image.media_type)));
    content.extend(has_images.then(|| ContentBlock::text(data.to_string())));
    let mut result = if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = (!has_images).then_some(data);
    result
}
