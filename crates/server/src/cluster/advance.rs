//! A worker's part in a run: it claims the session and resumes it from the log, so trying again is always safe.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clipwright_harness::{CancellationToken, Error, Event, Payload, Report, SessionId, Status};
use serde::{Deserialize, Serialize};

use super::working_set::WorkingSet;
use super::{Claim, Cluster, Stop, background};
use crate::Service;
use crate::access::random_text;
use crate::problem::{Problem, Result};
use crate::runs::{Launch, WEBHOOK_DELAYS, was_cut_off};
use crate::users::Account;

/// A run that takes its worker down must not go round them all for ever.
const MOST_TRIES: u32 = 20;
/// How long to wait before retrying a session that someone else holds.
const HELD_RETRY_DELAY: Duration = Duration::from_secs(5);

/// One attempt by the scheduler. The default is a server's attempt, which only stops a run that is queued.
#[derive(Default)]
pub struct Attempt {
    /// The attempt's lease, greater than that of any earlier attempt.
    pub lease: Option<u64>,
    pub is_retry: bool,
    /// How often in a row the run has just been left [`AdvanceOutcome::Untold`].
    pub times_untold: usize,
    /// Cancelled when the run's user has stopped it, or the scheduler has given up on this attempt.
    pub stop_requested: CancellationToken,
}

/// How a run stands once no worker is needed for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdvanceOutcome {
    Ended,
    /// Advance it again after a signal, or after this long.
    Waits(Option<Duration>),
    /// Like `Waits`, but the run waits for a person and the webhook could not be notified.
    Untold(Duration),
}

impl Service {
    /// Works on the session until it ends or waits. After an error, try again, here or elsewhere.
    pub async fn advance(&self, user: &str, session: &SessionId, attempt: Attempt) -> Result<AdvanceOutcome, Error> {
        let _at_work = self.tasks.token();
        let cluster = self.cluster.as_ref().ok_or_else(|| Error::BadInput("this service is in no cluster".into()))?;
        self.attempt(cluster, user, session, attempt).await.map_err(|problem| Error::Unavailable(problem.detail))
    }

    async fn attempt(
        &self,
        cluster: &Cluster,
        user: &str,
        session: &SessionId,
        attempt: Attempt,
    ) -> Result<AdvanceOutcome> {
        self.catch_up().await?;
        let Ok(account) = self.users.named(user) else { return Ok(AdvanceOutcome::Ended) };
        let claim = cluster.coordinator.claim(user, session, &random_text(8), attempt.lease).await?;
        let report = match &claim {
            Some(claim) => self.run_to_end(cluster, &account, claim, &attempt.stop_requested).await?,
            None if self.has_active_run(&account, session).await? => {
                return Ok(AdvanceOutcome::Waits(Some(HELD_RETRY_DELAY)));
            }
            None => account.history_if_any(session).await?.and_then(|history| account.last_report(&history)),
        };
        let Some(report) = report.filter(|report| report.status == Status::Waiting) else {
            return Ok(AdvanceOutcome::Ended);
        };
        let due = report.callback_due.map(|due| jiff::Timestamp::now().duration_until(due).try_into());
        let may_be_untold = claim.is_some() || attempt.is_retry || attempt.times_untold > 0;
        if due.is_none()
            && may_be_untold
            && !self.try_webhook(user, &report).await
            && let Some(delay) = WEBHOOK_DELAYS.get(attempt.times_untold)
        {
            return Ok(AdvanceOutcome::Untold(*delay));
        }
        Ok(AdvanceOutcome::Waits(due.map(Result::unwrap_or_default)))
    }

    async fn run_to_end(
        &self,
        cluster: &Cluster,
        account: &Arc<Account>,
        claim: &Claim,
        stop_requested: &CancellationToken,
    ) -> Result<Option<Report>> {
        let end = match claim.tries > MOST_TRIES && claim.instructions.stop.is_none() {
            true => Err(Problem::conflict(format!("{MOST_TRIES} workers in a row failed at the run; see their logs"))),
            false => self.resume_run(cluster, account, claim, stop_requested).await,
        };
        let report = match end {
            Err(problem) if problem.status < 500 => {
                tracing::error!(session_id = %claim.marker.session, "the run cannot go on: {}", problem.detail);
                cluster.coordinator.note_failure(&claim.marker, &problem.detail).await.map(|()| None)?
            }
            Err(problem) => {
                let _ = cluster.coordinator.hand_over(&claim.marker).await;
                return Err(problem);
            }
            Ok(report) => report,
        };
        self.ledger.clear_marker(&claim.marker, report.as_ref().and_then(|report| report.callback_due)).await?;
        Ok(report)
    }

    async fn resume_run(
        &self,
        cluster: &Cluster,
        account: &Arc<Account>,
        Claim { marker, instructions, .. }: &Claim,
        stop_requested: &CancellationToken,
    ) -> Result<Option<Report>> {
        let history = account.history_if_any(&marker.session).await?;
        let has_logged = history.as_ref().is_some_and(|history| history.events.len() as u64 > marker.first_seq);
        if !has_logged && !instructions.resumes && instructions.stop.is_none() {
            self.ledger.release_key(marker).await?;
        }
        let Some(history) = history else { return Ok(None) };
        let (last, answer) = (
            account.last_report(&history),
            instructions.answer.clone().filter(|_| is_still_asked(&history.events, marker.first_seq)),
        );
        let (stop, pause) =
            (instructions.stop.filter(|stop| *stop == Stop::Cancel || answer.is_none()), CancellationToken::new());
        if stop != instructions.stop {
            pause.cancel();
        }
        let goes_on = match (stop, &last) {
            (_, None) => true,
            (Some(Stop::Pause), _) => false,
            (Some(Stop::Cancel), Some(last)) => matches!(last.status, Status::Waiting | Status::Paused),
            (None, _) if instructions.resumes && !has_logged => true,
            (None, Some(last)) => answer.is_some() && last.status == Status::Waiting || was_cut_off(last, has_logged),
        };
        if !goes_on {
            return Ok(last);
        }
        // An earlier attempt may still be here, as after this process was paused. It can write no more.
        if let Some(earlier) = account.run_on(&marker.session) {
            earlier.cancel.cancel();
            earlier.ended().await;
        }
        let session_lock =
            self.reserve(account, &marker.session).map_err(|problem| Problem::unavailable(problem.detail))?;
        stop.inspect(|stop| session_lock.run.request_stop(*stop));
        let (files, working_set) =
            (cluster.storage.files(&marker.user), WorkingSet::of(&history, account, &*self.host));
        // An answer is taken only by a turn that waits. One that was cut off on its way there must first ask again.
        let (given, withheld) = match last.is_some_and(|last| last.status == Status::Waiting) {
            true => (answer, None),
            false => (None, answer),
        };
        let work = async {
            let is_stocked = stop.is_none()
                && session_lock
                    .run
                    .cancel
                    .run_until_cancelled(working_set.restore(&*files))
                    .await
                    .transpose()?
                    .is_some();
            let mut agent = self.agent_of(account).await?;
            agent.store =
                cluster.storage.sessions_for(marker, if is_stocked { working_set.written.clone() } else { vec![] });
            let _ = self.check_tokens(account).await;
            let report =
                session_lock.work(agent, Launch::Resume { answer: given }, Some(history), marker.approve_all).await?;
            if is_stocked {
                working_set.share_analyses(&*files).await;
            }
            Ok::<_, Problem>(report)
        };
        let report = tokio::select! {
            report = work => report?,
            never = background::relay(cluster, marker, &session_lock.run) => match never {},
            never = background::listen(cluster, (marker, &session_lock.run), stop_requested, &pause) => match never {},
            never = background::pause_once_accepted(&session_lock.run, &pause) => match never {},
            never = background::keep_in_use(&working_set, &*files) => match never {},
        };
        let is_stopped = session_lock.run.is_stopped.load(Ordering::Relaxed);
        match report.status {
            Status::Paused if self.interrupt.is_cancelled() && !is_stopped => {
                Err(Problem::unavailable("the worker is stopping"))
            }
            Status::Waiting if withheld.is_some() && !is_stopped => {
                Err(Problem::unavailable("the answer is yet to be given"))
            }
            _ => Ok(Some(report)),
        }
    }
}

/// Whether the question that stood before event `first_seq` has had no answer logged, and no other has taken its place.
fn is_still_asked(events: &[Event], first_seq: u64) -> bool {
    let Some(([.., Event { payload: Payload::SessionEnded(asked), .. }], since)) =
        events.split_at_checked(first_seq as usize)
    else {
        return false;
    };
    since.iter().all(|event| match &event.payload {
        Payload::UserAnswered { .. } | Payload::ApprovalDecided { .. } => false,
        Payload::SessionEnded(outcome) => outcome.status == Status::Paused || outcome.question() == asked.question(),
        _ => true,
    })
}

#[test]
fn an_answer_is_given_once_and_only_to_its_own_question() {
    use clipwright_harness::CallId;
    use serde_json::{from_value, json};

    let ended = |status: Status, output: &str| {
        Payload::SessionEnded(from_value(json!({"status": status, "output": output})).unwrap())
    };
    let (pay, id) = (ended(Status::Waiting, "Pay?"), from_value::<CallId>(json!(1)).unwrap());
    let resumed = Payload::SessionResumed { discarded_from: 0, reason: String::new() };
    for (since, expected) in [
        (vec![], true),
        (vec![resumed.clone(), ended(Status::Paused, "paused")], true),
        (vec![resumed.clone(), pay.clone()], true),
        (vec![resumed.clone(), ended(Status::Waiting, "Pay more?")], false),
        (vec![resumed.clone(), Payload::ApprovalDecided { id, approved: true }, pay.clone()], false),
        (vec![resumed, Payload::UserAnswered { id, text: "yes".to_owned() }], false),
    ] {
        let event = |payload| Event { seq: 0, ts: jiff::Timestamp::now(), turn: 1, parent: None, payload };
        let events = Vec::from_iter([pay.clone()].into_iter().chain(since).map(event));
        assert_eq!(is_still_asked(&events, 1), expected, "{events:?}");
    }
}
