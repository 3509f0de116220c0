//! Runs one live effect: a tool with its time-out, retries and breaker, or a model with its stream.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::models::PreparedRequest;
use crate::masking::Requester;
use crate::{Delta, Effect, ErrorKind, Hook, Message, Model, ModelError, ModelReply, ModelRequest, Period, Tool};
use crate::{ToolCall, ToolContext, ToolError, ToolResult};

const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];
const BREAKER_FAILURES: u32 = 5;
const BREAKER_COOLDOWN: Duration = Duration::from_secs(30);

/// Spares a tool that keeps failing. After the cool-down one call is let through to try it.
#[derive(Debug, Default)]
pub(crate) struct Breaker(Mutex<(u32, Option<Instant>)>);

impl Breaker {
    pub(super) fn check(&self, tool: &str) -> Result<(), ToolError> {
        let (failures, last) = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if failures < BREAKER_FAILURES || last.is_none_or(|last| last.elapsed() >= BREAKER_COOLDOWN) {
            return Ok(());
        }
        let message =
            format!("{tool} has failed {failures} times in a row, and is not called for {}", Period(BREAKER_COOLDOWN));
        Err(ToolError::new(ErrorKind::Unavailable, message))
    }

    /// Counts a result. Only signs of an unreachable tool are failures: one that answers with an error is up.
    fn count(&self, result: &ToolResult) {
        let is_down = result
            .error
            .as_ref()
            .is_some_and(|error| matches!(error.kind, ErrorKind::Transient | ErrorKind::OutcomeUnknown));
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *state = if is_down { (state.0 + 1, Some(Instant::now())) } else { (0, None) };
    }
}

pub(super) async fn tool(
    tool: Arc<dyn Tool>,
    breaker: Arc<Breaker>,
    call: ToolCall,
    effect: Effect,
    context: ToolContext,
) -> ToolResult {
    let mut delays = RETRY_DELAYS.into_iter().filter(|_| effect != Effect::External);
    loop {
        // An attempt has a token of its own, so that work on other threads learns of a time-out.
        let attempt = ToolContext { cancel: context.cancel.child_token(), ..context.clone() };
        let (ended, limit) = (attempt.cancel.clone().drop_guard(), tool.timeout().unwrap_or(Duration::MAX));
        let (answer, may_drop) =
            (tool.call(call.args.clone(), attempt), effect == Effect::Reads && tool.timeout().is_some());
        let answer = tokio::select! {
            answer = timeout(limit, answer) => answer,
            () = context.cancel.cancelled(), if may_drop => return ToolError::failed("it was stopped").into(),
        };
        let result = answer.unwrap_or_else(|_| {
            let late = format!("{} did not answer within {}", call.tool, Period(limit));
            match effect {
                Effect::External => {
                    ToolError::new(ErrorKind::OutcomeUnknown, format!("outcome unknown: {late}, and is not run twice"))
                        .into()
                }
                Effect::Reads | Effect::Repeatable => ToolError::new(ErrorKind::Transient, late).into(),
            }
        });
        drop(ended);
        match delays.next().filter(|_| result.error.as_ref().is_some_and(|error| error.kind == ErrorKind::Transient)) {
            Some(delay) => sleep(delay.mul_f64(0.5 + fastrand::f64())).await,
            None => {
                breaker.count(&result);
                return result;
            }
        }
    }
}

/// Passes a scope's `stop` on to its call as `cancel`, and still waits for the result.
pub(super) async fn until_stopped(
    call: impl Future<Output = ToolResult>,
    stop: Option<CancellationToken>,
    cancel: CancellationToken,
) -> ToolResult {
    let mut call = std::pin::pin!(call);
    if let Some(result) = stop.unwrap_or_default().run_until_cancelled(&mut call).await {
        return result;
    }
    cancel.cancel();
    call.await
}

/// `tag` is unique in the session, and goes into the ids that have to be made up.
pub(super) async fn model(
    model: Arc<dyn Model>,
    prepared: PreparedRequest,
    output_limit: Option<u64>,
    hooks: Arc<[Arc<dyn Hook>]>,
    requester: Requester,
    tag: u64,
) -> Result<ModelReply, ModelError> {
    let PreparedRequest { header, messages, streams, .. } = prepared;
    let request = ModelRequest {
        system: &header.system,
        messages: &messages,
        tools: &header.tools,
        schema: header.schema.as_ref(),
        output_limit,
        requester: Some(&requester),
    };
    let tell = |delta: Delta<'_>| {
        let is_changed = streams && !matches!(delta, Delta::Text("") | Delta::Reasoning(""));
        hooks.iter().filter(|_| is_changed).for_each(|hook| hook.on_delta(delta));
    };
    let keys = requester.masks.key_filter();
    let filters = Mutex::new((keys.clone(), keys));
    let on_delta = |delta: Delta<'_>| {
        let (text, reasoning) = &mut *filters.lock().unwrap_or_else(PoisonError::into_inner);
        match delta {
            Delta::Text(more) => tell(Delta::Text(&text.pass(more))),
            Delta::Reasoning(more) => tell(Delta::Reasoning(&reasoning.pass(more))),
            Delta::Reset => {
                let _ = (text.finish(), reasoning.finish());
                tell(Delta::Reset);
            }
        }
    };
    let mut reply = model.complete(request, &on_delta).await?;
    let (mut text, mut reasoning) = filters.into_inner().unwrap_or_else(PoisonError::into_inner);
    tell(Delta::Reasoning(&reasoning.finish()));
    tell(Delta::Text(&text.finish()));
    let mut taken: BTreeSet<&str> = (messages.iter())
        .filter_map(|message| match message {
            Message::Tool { id, .. } => Some(id.as_str()),
            _ => None,
        })
        .collect();
    for (index, call) in reply.said.calls.iter_mut().enumerate() {
        if call.id.is_empty() || taken.contains(call.id.as_str()) {
            call.id = format!("call_{tag}_{index}");
        }
        taken.insert(&call.id);
    }
    Ok(reply)
}
