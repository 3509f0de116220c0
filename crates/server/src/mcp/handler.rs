//! Speaks the protocol with one host.

use std::sync::Arc;

use clipwright_harness::{Effect, ToolSpec};
use rmcp::model::{CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation};
use rmcp::model::{ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::calls::Current;
use super::desk::{Desk, Host};
use super::offer::offered;
use super::progress::Progress;
use super::reply::Reply;
use super::wording::WORDING;
use crate::problem::Problem;

/// Where the protocol has no sessions, each request is a connection.
pub(super) struct Connection {
    desk: Arc<Desk>,
    current: Arc<Current>,
}

impl Connection {
    pub(super) fn at(desk: &Arc<Desk>) -> Self {
        Self { desk: Arc::clone(desk), current: Arc::default() }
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
        let agent = self.desk.service.agent_of(&self.desk.caller.account).await;
        let agent = agent.map_err(|problem| ErrorData::internal_error(problem.detail, None))?;
        let tools = ListToolsResult::with_all_items(offered(&agent).into_iter().map(described).collect());
        // An admin may register a tool at any time.
        Ok(tools.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        CallToolRequestParams { name, arguments, .. }: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (desk, current, cancel) =
            (Arc::clone(&self.desk), Arc::clone(&self.current), self.desk.closed.child_token());
        let mut host = Host { progress: Progress::of(&context), cancel: cancel.clone() };
        // The call has a task of its own, so that it still stops its run if this future is dropped.
        let _cancels_when_left = cancel.drop_guard();
        let call =
            tokio::spawn(async move { desk.call(&name, arguments.unwrap_or_default(), &current, &mut host).await });
        let ended =
            context.ct.run_until_cancelled(call).await.unwrap_or_else(|| Ok(Err(Problem::conflict("cancelled"))));
        Ok(CallToolResponse::Complete(result_of(ended.map_err(Problem::from).flatten().unwrap_or_else(Reply::from))))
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
    let schema = spec.parameters.as_object().cloned().unwrap_or_default();
    Tool::new(spec.name, spec.description, schema).with_annotations(hints)
}

fn result_of(Reply { paragraphs, data, images, is_error }: Reply) -> CallToolResult {
    let images = images.into_iter().map(|image| ContentBlock::image(image.base64, image.media_type));
    let content = [ContentBlock::text(paragraphs.join("\n\n"))].into_iter().chain(images).collect();
    let mut result = if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = Some(data);
    result
}
