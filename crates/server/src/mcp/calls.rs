//! Makes turns of a host's calls.

use std::sync::{Arc, Mutex, PoisonError};

use clipwright_harness::{Agent, ErrorKind, Image, SessionId, ToolCall, coerce, fill, schema_of};
use serde_json::{Map, Value};

use super::Preview;
use super::dispatcher::Dispatcher;
use super::offer::{SESSION, WholeRequest, session_argument};
use super::reply::{Reply, result_of};
use super::running::{CallContext, HostRequest};
use super::wording::WORDING;
use crate::TurnInput;
use crate::problem::{Problem, Result};
use crate::runs::{RunCommand, TurnParams};

/// The session that a connection used last. It serves the calls that name none.
#[derive(Default)]
pub(super) struct CurrentSession(Mutex<Option<SessionId>>);

impl Dispatcher {
    pub(super) async fn call(
        self: &Arc<Self>,
        tool: &str,
        mut args: Map<String, Value>,
        current: &CurrentSession,
        host: &mut HostRequest,
    ) -> Result<Reply> {
        let agent = self.service.agent_of(&self.caller.account).await?;
        if tool == self.service.host.mcp_profile(&agent).request_tool.name {
            let (session, params) = whole_request(args, current)?;
            let own_session = session.clone();
            let turn = move |dispatcher: Arc<Self>, call| async move {
                dispatcher.request(&own_session, params, &agent, &call).await
            };
            return Ok(self.answer_in_time(&session, host, turn).await);
        }
        if tool == WORDING.wait.name || tool == WORDING.cancel.name {
            let session = take_session(&mut args, SESSION)?.or_else(|| current.last());
            let session =
                session.ok_or_else(|| Problem::bad_input("give the `session_id` of the call that is running"))?;
            if tool == WORDING.cancel.name {
                self.cancel(&session).await?;
            }
            return self.wait(&session, &agent, host).await;
        }
        let argument = session_argument(agent.tools.spec(tool).map_err(Problem::bad_input)?);
        let named = take_session(&mut args, argument)?;
        let ((session, is_unasked_for), work) =
            (current.choose(named), direct_call(ToolCall { tool: tool.to_owned(), args: args.into() }));
        let own_session = session.clone();
        let turn = move |dispatcher: Arc<Self>, call| async move {
            let report = dispatcher.run(&own_session, work, &call).await?;
            let mut reply = Reply::of_turn(&report, &agent, &dispatcher.service).with_result_of(&report);
            if is_unasked_for && report.error_kind == Some(ErrorKind::BadInput) {
                reply.note(WORDING.began_anew.clone());
            }
            Ok(reply)
        };
        Ok(self.answer_in_time(&session, host, turn).await)
    }

    async fn request(
        &self,
        session: &SessionId,
        params: TurnParams,
        agent: &Agent,
        call: &CallContext,
    ) -> Result<Reply> {
        let report = self.run(session, RunCommand::Say(params), call).await?;
        let mut reply = Reply::of_turn(&report, agent, &self.service);
        if let Some(Preview { call: preview, caption, failure_note }) = self.service.host.mcp_preview(agent, &report) {
            match self.preview_images(preview, call).await {
                Ok(images) => {
                    reply.images = images;
                    reply.note(caption);
                }
                Err(problem) => reply.note(fill(&failure_note, &[("why", &problem.detail)])),
            }
        }
        Ok(reply)
    }

    /// The preview runs in a temporary session. In the user's session, a follow-up would take it for the last thing that
    /// the user did.
    async fn preview_images(&self, preview: ToolCall, call: &CallContext) -> Result<Vec<Image>> {
        let (service, account, session) = (self.service.clone(), self.caller.account.clone(), SessionId::random());
        let report = self.run(&session, direct_call(preview), call).await?;
        self.service.tasks.spawn(async move { service.erase_sessions(&account, vec![session]).await });
        result_of(&report).map(|result| result.images.clone()).ok_or_else(|| Problem::conflict(&report.output))
    }
}

impl CurrentSession {
    fn last(&self) -> Option<SessionId> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The session to use, and whether it is a new one.
    fn choose(&self, named: Option<SessionId>) -> (SessionId, bool) {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = named.or(current.take());
        let is_new = known.is_none();
        (current.insert(known.unwrap_or_else(SessionId::random)).clone(), is_new)
    }
}

fn whole_request(mut args: Map<String, Value>, current: &CurrentSession) -> Result<(SessionId, TurnParams)> {
    let named = take_session(&mut args, SESSION)?;
    args.retain(|_, value| !value.is_null());
    let mut args = Value::from(args);
    coerce(&mut args, &schema_of::<WholeRequest>());
    let WholeRequest { request, files, music } = serde_path_to_error::deserialize(args).map_err(Problem::bad_input)?;
    if request.trim().is_empty() {
        return Err(Problem::bad_input("`request` is empty; say what to do"));
    }
    let (session, _) = current.choose(named.or_else(|| (!files.is_empty()).then(SessionId::random)));
    Ok((session, TurnParams { input: TurnInput::Text(request), files, music, dry_run: false }))
}

fn direct_call(call: ToolCall) -> RunCommand {
    RunCommand::Turn(TurnParams { input: TurnInput::Call(call), files: Vec::new(), music: None, dry_run: false })
}

/// Models often fill an argument that they do not need with null or nothing.
fn take_session(args: &mut Map<String, Value>, argument: &str) -> Result<Option<SessionId>> {
    let given = args.shift_remove(argument).filter(|given| *given != "").unwrap_or_default();
    serde_json::from_value(given).map_err(|error| Problem::bad_input(format!("{argument}: {error}")))
}
