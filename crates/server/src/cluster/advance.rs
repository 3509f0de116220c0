//! A worker's part in a run: it claims the session and resumes it from the log, so trying again is always safe.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clipwright_harness::{CancellationToken, Error, Event, Payload, Report, SessionId, Status};
use serde::{Deserialize, Serialize};

use super::stock::Stock;
use super::{Claim, Cluster, Stop, attend};
use crate::Service;
use crate::access::random_text;
use crate::problem::{Problem, Result};
use crate::runs::{Launch, WEBHOOK_DELAYS, was_cut_off};
use crate::users::Account;

/// A run that takes its worker down must not go round them all for ever.
const MOST_TRIES: u32 = 20;
/// When to look again at a session that someone else holds.
const HELD: Duration = Duration::from_secs(5);

/// One try of the scheduler's. The default is a server's, which only stops a run that is queued.
#[derive(Default)]
pub struct Attempt {
    /// Greater than that of any earlier attempt.
    pub lease: Option<u64>,
    pub is_retry: bool,
    /// How often in a row the run has just been left [`Rest::Untold`].
    pub times_untold: usize,
    /// Cancelled when the run's user has stopped it, or the scheduler has given up on this attempt.
    pub told: CancellationToken,
}

/// How a run stands once no worker is needed for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rest {
    Ended,
    /// Advance it again after a signal, or after this long.
    Waits(Option<Duration>),
    /// The same, since it waits for a person and the webhook could not be told.
    Untold(Duration),
}

impl Service {
    /// Works on the session until it ends or waits. After an error, try again, here or elsewhere.
    pub async fn advance(&self, user: &str, session: &SessionId, attempt: Attempt) -> Result<Rest, Error> {
        let _at_work = self.tasks.token();
        let cluster = self.cluster.as_ref().ok_or_else(|| Error::BadInput("this service is in no cluster".into()))?;
        self.attempt(cluster, user, session, attempt).await.map_err(|problem| Error::Unavailable(problem.detail))
    }

    async fn attempt(&self, cluster: &Cluster, user: &str, session: &SessionId, attempt: Attempt) -> Result<Rest> {
        self.catch_up().await?;
        let Ok(account) = self.users.named(user) else { return Ok(Rest::Ended) };
        let claim = cluster.board.claim(user, session, &random_text(8), attempt.lease).await?;
        let report = match &claim {
            Some(claim) => self.see_through(cluster, &account, claim, &attempt.told).await?,
            None if self.is_at_work(&account, session).await? => return Ok(Rest::Waits(Some(HELD))),
            None => account.history_if_any(session).await?.and_then(|history| account.last_report(&history)),
        };
        let Some(report) = report.filter(|report| report.status == Status::Waiting) else { return Ok(Rest::Ended) };
        let due = report.callback_due.map(|due| jiff::Timestamp::now().duration_until(due).try_into());
        let may_be_untold = claim.is_some() || attempt.is_retry || attempt.times_untold > 0;
        if due.is_none()
            && may_be_untold
            && !self.try_webhook(user, &report).await
            && let Some(delay) = WEBHOOK_DELAYS.get(attempt.times_untold)
        {
            return Ok(Rest::Untold(*delay));
        }
        Ok(Rest::Waits(due.map(Result::unwrap_or_default)))
    }

    async fn see_through(
        &self,
        cluster: &Cluster,
        account: &Arc<Account>,
        claim: &Claim,
        told: &CancellationToken,
    ) -> Result<Option<Report>> {
        let end = match claim.tries > MOST_TRIES && claim.errand.stop.is_none() {
            true => Err(Problem::conflict(format!("{MOST_TRIES} workers in a row failed at the run; see their logs"))),
            false => self.go_on(cluster, account, claim, told).await,
        };
        let report = match end {
            Err(problem) if problem.status < 500 => {
                tracing::error!(session_id = %claim.mark.session, "the run cannot go on: {}", problem.detail);
                cluster.board.note_failure(&claim.mark, &problem.detail).await.map(|()| None)?
            }
            Err(problem) => {
                let _ = cluster.board.hand_over(&claim.mark).await;
                return Err(problem);
            }
            Ok(report) => report,
        };
        self.ledger.unmark(&claim.mark, report.as_ref().and_then(|report| report.callback_due)).await?;
        Ok(report)
    }

    async fn go_on(
        &self,
        cluster: &Cluster,
        account: &Arc<Account>,
        Claim { mark, errand, .. }: &Claim,
        told: &CancellationToken,
    ) -> Result<Option<Report>> {
        let history = account.history_if_any(&mark.session).await?;
        let has_logged = history.as_ref().is_some_and(|history| history.events.len() as u64 > mark.first_seq);
        if !has_logged && !errand.resumes && errand.stop.is_none() {
            self.ledger.release_key(mark).await?;
        }
        let Some(history) = history else { return Ok(None) };
        let (last, answer) = (
            account.last_report(&history),
            errand.answer.clone().filter(|_| is_still_asked(&history.events, mark.first_seq)),
        );
        let (stop, pause) =
            (errand.stop.filter(|stop| *stop == Stop::Cancel || answer.is_none()), CancellationToken::new());
        if stop != errand.stop {
            pause.cancel();
        }
        let goes_on = match (stop, &last) {
            (_, None) => true,
            (Some(Stop::Pause), _) => false,
            (Some(Stop::Cancel), Some(last)) => matches!(last.status, Status::Waiting | Status::Paused),
            (None, _) if errand.resumes && !has_logged => true,
            (None, Some(last)) => answer.is_some() && last.status == Status::Waiting || was_cut_off(last, has_logged),
        };
        if !goes_on {
            return Ok(last);
        }
        // An earlier attempt may still be here, as after this process was paused. It can write no more.
        if let Some(earlier) = account.run_on(&mark.session) {
            earlier.cancel.cancel();
            earlier.ended().await;
        }
        let slot = self.reserve(account, &mark.session).map_err(|problem| Problem::unavailable(problem.detail))?;
        stop.inspect(|stop| slot.run.obey(*stop));
        let (files, stock) = (cluster.storage.files(&mark.user), Stock::of(&history, account, &*self.host));
        // An answer is taken only by a turn that waits. One that was cut off on its way there must first ask again.
        let (given, withheld) = match last.is_some_and(|last| last.status == Status::Waiting) {
            true => (answer, None),
            false => (None, answer),
        };
        let work = async {
            let is_stocked = stop.is_none()
                && slot.run.cancel.run_until_cancelled(stock.restore(&*files)).await.transpose()?.is_some();
            let mut agent = self.agent_of(account).await?;
            agent.store = cluster.storage.sessions_for(mark, if is_stocked { stock.written.clone() } else { vec![] });
            let _ = self.check_tokens(account).await;
            let report = slot.work(agent, Launch::Resume { answer: given }, Some(history), mark.approve_all).await?;
            if is_stocked {
                stock.share_analyses(&*files).await;
            }
            Ok::<_, Problem>(report)
        };
        let report = tokio::select! {
            report = work => report?,
            never = attend::relay(cluster, mark, &slot.run) => match never {},
            never = attend::listen(cluster, (mark, &slot.run), told, &pause) => match never {},
            never = attend::pause_once_accepted(&slot.run, &pause) => match never {},
            never = attend::keep_stocked(&stock, &*files) => match never {},
        };
        let is_stopped = slot.run.is_stopped.load(Ordering::Relaxed);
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
