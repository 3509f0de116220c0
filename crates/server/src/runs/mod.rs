//! Begins runs. A run belongs to the service, not to the connection that asked for it.

mod admission;
mod end_user;
mod execute;
mod feed_hook;
mod follow;
mod frame_encoder;
mod precondition;
mod recovery;
mod run;
mod stopping;
mod webhook;
mod work;

use std::sync::Arc;

use axum::http::StatusCode;
use clipwright_harness::{Report, SessionId};

use crate::Service;
use crate::ledger::Idempotency;
use crate::problem::{Problem, Result};
use crate::users::{Caller, Right};
use end_user::{end_user_of, mark_if_anonymous};
pub(crate) use follow::{FrameReader, Until};
pub(crate) use frame_encoder::{Frame, FrameEncoder, StreamPosition};
pub(crate) use precondition::Precondition;
pub(crate) use recovery::was_cut_off;
pub(crate) use run::{Run, SessionLock, busy};
pub(crate) use webhook::WEBHOOK_DELAYS;
pub(crate) use work::{Launch, RunCommand, TurnParams};

pub(crate) struct Start {
    /// The session to add to; `None` begins a new one.
    pub(crate) session: Option<SessionId>,
    pub(crate) work: RunCommand,
    pub(crate) approve_all: bool,
    pub(crate) idempotency: Option<Idempotency>,
    pub(crate) precondition: Precondition,
    /// The request's `user`.
    pub(crate) end_user: Option<String>,
}

/// A run whose request is on disk.
pub(crate) struct Accepted {
    pub(crate) session: SessionId,
    /// The `seq` of the first event that the run logged.
    pub(crate) first_seq: u64,
    service: Service,
    caller: Caller,
    /// The local run; `None` if a worker has it, or if an earlier request with the same key began it.
    run: Option<Arc<Run>>,
}

impl Start {
    pub(crate) fn new(session: Option<SessionId>, work: RunCommand) -> Self {
        Self {
            session,
            work,
            approve_all: false,
            idempotency: None,
            precondition: Precondition::default(),
            end_user: None,
        }
    }
}

impl Service {
    /// Starts a run. The start completes even if the caller disconnects meanwhile.
    pub(crate) async fn start(&self, caller: &Caller, start: Start) -> Result<Accepted> {
        let (service, caller) = (self.clone(), caller.clone());
        self.tasks.spawn(async move { service.start_once(&caller, start).await }).await?
    }

    async fn start_once(&self, caller: &Caller, start: Start) -> Result<Accepted> {
        let Some(asked) = start.idempotency.clone() else { return self.start_anew(caller, start).await };
        let turn = usize::from(blake3::hash(asked.key.as_bytes()).as_bytes()[0]) % self.keyed.len();
        let _turn = self.keyed[turn].lock().await;
        if let Some(first) = self.begun_by(caller, &asked).await? {
            return Ok(first);
        }
        match self.start_anew(caller, start).await {
            // Another server may have had the same request just then.
            Err(problem) => self.begun_by(caller, &asked).await?.ok_or(problem),
            accepted => accepted,
        }
    }

    async fn begun_by(&self, caller: &Caller, Idempotency { key, request }: &Idempotency) -> Result<Option<Accepted>> {
        let Some((first, session, first_seq)) = self.ledger.keyed(&caller.account.name, key).await? else {
            return Ok(None);
        };
        if first != *request {
            let reused = "this Idempotency-Key was sent with another request";
            return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, reused));
        }
        Ok(Some(Accepted { session, first_seq, service: self.clone(), caller: caller.clone(), run: None }))
    }

    async fn start_anew(
        &self,
        caller: &Caller,
        Start { session, work, approve_all, idempotency, precondition, end_user }: Start,
    ) -> Result<Accepted> {
        let (account, is_named) = (&caller.account, session.is_some());
        if approve_all {
            caller.needs(Right::Approve)?;
        }
        let session = session.unwrap_or_else(SessionId::random);
        let session_lock = self.reserve(account, &session)?;
        // On one machine the slot has settled that.
        if is_named && self.cluster.is_some() && self.has_active_run(account, &session).await? {
            return Err(busy(&session));
        }
        let history = match (is_named, &work) {
            (false, _) => None,
            (true, RunCommand::Turn(_) | RunCommand::Say(_)) => account.history_if_any(&session).await?,
            (true, _) => Some(account.history(&session).await?),
        };
        let last_turn = history.as_ref().and_then(|history| history.turns().pop());
        self.admit(account, &work, last_turn.as_ref().and_then(|turn| turn.outcome())).await?;
        drop(last_turn);
        let agent = self.agent_of(account).await?;
        let end_user = end_user_of(end_user, history.as_ref())?;
        let mut launch = self.launch_of(work, &precondition, caller, &agent, history.as_ref()).await?;
        if let Launch::Run(request) = &mut launch {
            request.end_user = end_user;
            mark_if_anonymous(request, caller.is_personal);
        }
        let (marker, run) = (session_lock.marker(history.as_ref(), approve_all), Arc::clone(&session_lock.run));
        let accepted =
            Accepted { session, first_seq: marker.first_seq, service: self.clone(), caller: caller.clone(), run: None };
        if let Some(cluster) = &self.cluster {
            Box::pin(self.hand_over(cluster, (session_lock, marker), (agent, launch), idempotency.as_ref())).await?;
            return Ok(accepted);
        }
        self.ledger.set_marker(&marker, idempotency.as_ref()).await?;
        session_lock.execute(agent, launch, history, marker);
        run.accepted().await?;
        Ok(Accepted { run: Some(run), ..accepted })
    }
}

impl Accepted {
    pub(crate) fn follow(&self) -> FrameReader {
        let position = StreamPosition::before(self.first_seq);
        let reader = FrameReader::after(position, Until::FirstEnd, &self.service, &self.caller, &self.session);
        match &self.run {
            Some(run) => reader.on(run),
            None => reader,
        }
    }

    /// Waits for the run's end, and returns its report.
    pub(crate) async fn report(&self) -> Result<Arc<Report>> {
        if let Some(run) = &self.run {
            return run.report().await;
        }
        if let Some(cluster) = &self.service.cluster {
            // A server that drains gives its callers the time that it would give their runs.
            let _waiting = self.service.tasks.token();
            cluster.end_of(&self.caller.account.name, &self.session, self.first_seq).await?;
        }
        loop {
            let run = self.caller.account.run_on(&self.session);
            let history = self.caller.account.history(&self.session).await?;
            let forked = history.forked().filter(|_| self.first_seq == 0).map(|(_, forked)| forked.turn);
            let own = forked.or(history.events.get(self.first_seq as usize).map(|event| event.turn.max(1)));
            let turn = history.turns().into_iter().rfind(|turn| own.is_none_or(|own| turn.opening.turn == own));
            match (turn.and_then(|turn| self.caller.account.store.report_of(&history, &turn)), run) {
                (Some(report), _) => return Ok(Arc::new(report)),
                (None, Some(run)) => run.ended().await,
                (None, None) => {
                    return Err(Problem::conflict(format!("the run was cut off; resume session {}", self.session)));
                }
            }
        }
    }
}
