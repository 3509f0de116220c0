//! Begins runs. A run belongs to the service, not to the connection that asked for it.

mod carry_out;
mod follow;
mod narrator;
mod recovery;
mod run;
mod watcher;
mod webhook;
mod work;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::http::StatusCode;
use clipwright_harness::{Report, SessionId};

use crate::Service;
use crate::ledger::Idempotency;
use crate::problem::{Problem, Result};
use crate::users::{Account, Caller, Right};
pub(crate) use follow::{Follower, Until};
pub(crate) use narrator::{Frame, Narrator, Place};
pub(crate) use run::Run;
pub(crate) use work::{Wish, Work};

/// What a client that was turned away is told to wait.
const RETRY_AFTER: Duration = Duration::from_secs(10);

pub(crate) struct Start {
    /// `None` begins a session.
    pub(crate) session: Option<SessionId>,
    pub(crate) work: Work,
    pub(crate) approve_all: bool,
    pub(crate) idempotency: Option<Idempotency>,
}

/// A run whose request is on disk.
pub(crate) struct Accepted {
    pub(crate) session: SessionId,
    /// That of the first event that it logged.
    pub(crate) first_seq: u64,
    service: Service,
    caller: Caller,
    /// `None` if an earlier request with the same key began it.
    pub(crate) run: Option<Arc<Run>>,
}

impl Start {
    pub(crate) fn new(session: Option<SessionId>, work: Work) -> Self {
        Self { session, work, approve_all: false, idempotency: None }
    }
}

impl Service {
    /// It goes through even if its caller leaves meanwhile.
    pub(crate) async fn start(&self, caller: &Caller, start: Start) -> Result<Accepted> {
        let (service, caller) = (self.clone(), caller.clone());
        self.tasks.spawn(async move { service.start_once(&caller, start).await }).await?
    }

    /// Tells the session's run to stop, so that no restart takes it up. The caller then pauses or cancels it.
    pub(crate) async fn note_stopped(&self, account: &Account, session: &SessionId) -> Result<Option<Arc<Run>>> {
        let Some(run) = account.run_on(session) else { return Ok(None) };
        run.is_stopped.store(true, Ordering::Relaxed);
        self.ledger.note_stopped(account.name.clone(), session.clone()).await?;
        Ok(Some(run))
    }

    async fn start_once(&self, caller: &Caller, start: Start) -> Result<Accepted> {
        let Some(Idempotency { key, request }) = start.idempotency.clone() else {
            return self.start_anew(caller, start).await;
        };
        let _turn = self.keyed[usize::from(blake3::hash(key.as_bytes()).as_bytes()[0]) % self.keyed.len()].lock().await;
        match self.ledger.keyed(caller.account.name.clone(), key).await? {
            None => self.start_anew(caller, start).await,
            Some((first, session, first_seq)) if first == request => {
                Ok(Accepted { session, first_seq, service: self.clone(), caller: caller.clone(), run: None })
            }
            Some(_) => Err(Problem::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "this Idempotency-Key was sent with another request",
            )),
        }
    }

    async fn start_anew(
        &self,
        caller: &Caller,
        Start { session, work, approve_all, idempotency }: Start,
    ) -> Result<Accepted> {
        let (account, is_named) = (&caller.account, session.is_some());
        if approve_all {
            caller.needs(Right::Approve)?;
        }
        let session = session.unwrap_or_else(SessionId::random);
        let slot = self.reserve(account, &session)?;
        self.admit(account, &work)?;
        let history = match is_named {
            true => match account.history(&session).await {
                Err(missing)
                    if missing.status == StatusCode::NOT_FOUND && matches!(work, Work::Turn(_) | Work::Say(_)) =>
                {
                    None
                }
                history => Some(history?),
            },
            false => None,
        };
        let agent = self.agent_of(account).await?;
        let launch = self.launch_of(work, caller, &agent, history.as_ref()).await?;
        let (mark, run) = (slot.mark(history.as_ref(), approve_all), Arc::clone(&slot.run));
        let first_seq = mark.first_seq;
        self.ledger.mark(mark.clone(), idempotency).await?;
        slot.carry_out(agent, launch, history, mark);
        run.accepted().await?;
        Ok(Accepted { session, first_seq, service: self.clone(), caller: caller.clone(), run: Some(run) })
    }

    /// The run that asks is already counted.
    fn admit(&self, account: &Account, work: &Work) -> Result<()> {
        if matches!(work, Work::Cancel) {
            return Ok(());
        }
        if self.tasks.is_closed() {
            return Err(
                Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the service is shutting down").after(RETRY_AFTER)
            );
        }
        let mut meter = account.meter();
        meter.check_tokens()?;
        // A person's word is not turned away: the run that asked for it was admitted.
        if matches!(work, Work::Decide { .. } | Work::Resume { answer: Some(_) }) {
            return Ok(());
        }
        let most = self.settings.most_runs.unwrap_or_else(|| self.host.most_runs());
        if self.runs_at_work.load(Ordering::Relaxed) > most {
            return Err(Problem::too_many(format!("{most} runs are at work or queued; try again later"), RETRY_AFTER));
        }
        meter.count_request()
    }
}

impl Accepted {
    pub(crate) fn follow(&self) -> Follower {
        let place = Place::before(self.first_seq);
        let follower = Follower::after(place, Until::FirstEnd, &self.service, &self.caller, &self.session);
        match &self.run {
            Some(run) => follower.on(run),
            None => follower,
        }
    }

    /// Waits for its end.
    pub(crate) async fn report(&self) -> Result<Arc<Report>> {
        if let Some(run) = &self.run {
            return run.report().await;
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
